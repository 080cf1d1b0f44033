//! Chooses for a module's later functions ahead of their turn, so that they share each run of nvdisasm.
//!
//! nvdisasm takes longer to start than a small kernel takes to compile. So when a function's trials wait
//! for it, the later functions make their trials too, and all are listed together, batch by batch.
//!
//! Those functions are not changed or spoken of until the pass reaches them. Each then takes its outcome
//! only if its question is still the same, by the cache's own key. So the choices are those that one
//! function after another would get, and a wrong guess here only wastes time.

use std::cell::{OnceCell, RefCell};
use std::panic::{self, AssertUnwindSafe};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Outcome, Planning, Task, trials};
use crate::llvm::FunctionId;

/// No more functions are taken once they have so many values. That bounds the memory for their plans
/// and listings, and their trials outweigh another start of nvdisasm a hundred times.
const MOST_VALUES: usize = 100_000;

/// What the pass will do with a later function.
pub enum Later {
    Stays,
    /// It gets a plan that needs no choosing.
    MayChange,
    Chooses,
}

/// For each function that was taken ahead, its question and its outcome. There are none while it waits,
/// or after a panic, which will come again in the function's own turn and under its own name.
#[derive(Default)]
pub struct Ahead(RefCell<FxHashMap<FunctionId, Option<(String, Outcome)>>>);

fn quietly<R>(work: impl FnOnce() -> Option<R>) -> Option<R> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or(None)
}

/// None if its trials wait.
fn begin(planning: &mut Planning) -> Option<Outcome> {
    planning.recall().or_else(|| planning.attempt())
}

impl Ahead {
    pub fn forget(&self) {
        self.0.take();
    }

    /// For the function whose turn it is.
    pub fn outcome(&self, first: &mut Planning, foresee: &dyn Fn(&Task) -> Later) -> Outcome {
        let (function, host) = (first.mirror.function, first.host);
        let early = self.0.borrow_mut().remove(&function.id()).flatten();
        let early = early.filter(|it| first.question().as_ref() == Some(&it.0)).map(|it| it.1);
        if let Some(outcome) = early.or_else(|| begin(first)) {
            return outcome;
        }
        function.with_later(|later| {
            let tasks: Vec<_> = later.iter().map(|_| OnceCell::new()).collect();
            let (mut waiting, mut values) = (Vec::new(), 0);
            let mut may_change = FxHashSet::from_iter([function.id()]);
            for (next, task) in later.iter().zip(&tasks) {
                let id = next.id();
                if !self.0.borrow().contains_key(&id) {
                    let Some(parameters) = host.foresee(next) else { continue };
                    let task = task.get_or_init(|| Task::new(next, parameters, host));
                    // Its trials must hold no function that may change before its turn.
                    let is_free = || next.compiled_with().iter().all(|it| !may_change.contains(it));
                    match foresee(task) {
                        Later::Stays => continue,
                        Later::Chooses if next.processor() == function.processor() && is_free() => {
                            self.0.borrow_mut().insert(id, None);
                            waiting.extend(quietly(|| {
                                let planning = Planning::new(task)?;
                                values += planning.mirror.body.len();
                                self.advance(planning, begin)
                            }));
                        }
                        Later::Chooses | Later::MayChange => {}
                    }
                }
                if !self.stays_stock(id) {
                    may_change.insert(id);
                }
                if values >= MOST_VALUES {
                    break;
                }
            }
            self.finish(first, waiting)
        })
    }

    /// Runs a step for a later function, and keeps its outcome. Returns its planning if that has to wait.
    fn advance<'a>(
        &self,
        mut planning: Planning<'a>,
        step: fn(&mut Planning<'a>) -> Option<Outcome>,
    ) -> Option<Planning<'a>> {
        let Some(outcome) = step(&mut planning) else { return Some(planning) };
        let answered = planning.question().zip(Some(outcome));
        self.0.borrow_mut().insert(planning.mirror.function.id(), answered);
        None
    }

    fn stays_stock(&self, id: FunctionId) -> bool {
        matches!(self.0.borrow().get(&id), Some(Some((_, it))) if it.decision.plan.number == 0)
    }

    /// Lists one batch of each function that waits, until none does.
    fn finish(&self, first: &mut Planning, mut others: Vec<Planning>) -> Outcome {
        let mut outcome = None;
        loop {
            let own = outcome.is_none().then_some(&mut first.trials.progress);
            let theirs = others.iter_mut().map(|it| &mut it.trials.progress);
            trials::list(&mut Vec::from_iter(own.into_iter().chain(theirs)));
            outcome = outcome.or_else(|| first.attempt());
            let go_on = |planning| quietly(|| self.advance(planning, Planning::attempt));
            others = others.into_iter().filter_map(go_on).collect();
            if let Some(outcome) = outcome.take_if(|_| others.is_empty()) {
                return outcome;
            }
        }
    }
}
