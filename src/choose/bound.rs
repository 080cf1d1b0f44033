//! What a launch bound would gain, for a kernel that spills for want of one. Only the user can give it.
//!
//! AMDGPU's back end leaves room for the largest block unless it is told of a smaller one. ptxas does not.

use std::rc::Rc;

use super::Chooser;
use super::rule::MARGIN;
use crate::gpu::{Bounds, Vendor};
use crate::plan::Plan;
use crate::remark::Remark;

/// The number of the trial, which no plan has.
const BOUNDED: usize = usize::MAX;

impl Chooser<'_> {
    /// It compiles nothing for a kernel that is far from spilling, by its estimate.
    pub fn advise_bound(mut self) -> Option<Remark> {
        let (stock, processor, bounds) =
            (self.plans.stock(), self.subject.processor, self.subject.bounds);
        let (threads, budget) = (processor.usual_threads, processor.register_budget(bounds));
        let may_gain = processor.vendor == Vendor::Amd
            && self.subject.launch.is_none()
            && self.subject.unchecked.is_none()
            && budget == processor.register_budget(Bounds::default())
            && 2 * stock.estimate.registers > budget;
        may_gain.then(|| self.backend.prepare().ok())??;
        self.try_all(std::slice::from_ref(&stock));
        let before = self.trials[0].kernel().filter(|it| it.1.spill_bytes > 0)?.1;

        let mut draft = Rc::unwrap_or_clone(stock.draft.clone());
        draft.body.trial_threads = Some(threads);
        self.try_all(&[Plan { number: BOUNDED, draft: draft.into(), ..stock }]);
        let (after, time) = (self.trials[1].kernel()?.1, self.trials[1].verdict?.modelled_time);
        let message = format!(
            "it spills for want of a launch bound; if no block has over {threads} threads, write \
             __launch_bounds__({threads}), or __attribute__((amdgpu_flat_work_group_size(1, {threads}))): \
             spill bytes {} -> {}, occupancy {} -> {}; modelled time {time:.3} of stock's",
            before.spill_bytes, after.spill_bytes, before.occupancy, after.occupancy
        );
        (time <= MARGIN).then(|| Remark::missed("NeedsBound", None, message))
    }
}
