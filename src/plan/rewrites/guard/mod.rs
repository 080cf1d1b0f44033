//! Keeps two versions of a kernel, or of its end: one for small sizes and subscripts, and a general one.
//!
//! ```text
//!   %n = load %view
//!   if ((%n | %stride | %block * %threads) < 2^30)       ; once
//!     the rest of the kernel, for the rewrites that follow to narrow
//!   else
//!     the rest as it was
//! ```
//!
//! Each value that is tested gets a node with the test's range, which stands for it from there on.
//! `test.rs` shows that this is the same number. The rest of this folder only chooses where the guard
//! stands and what it tests.
//!
//! Threads that wait for each other must run the same version. They do if the guard is in the entry block
//! and tests only what is the same for a whole block. Any other guard is made only where nothing after it
//! is collective, so that no thread can tell which version another runs. The threads that call the body of an
//! OpenMP loop need agree on nothing, so it gets a guard only if nothing in it is collective.
//! A frozen poison counts as the same for a block too, since all its waves compute it with the same instructions.

mod borders;
mod candidates;
mod neighbours;
mod shares;
mod test;

use std::cmp::Reverse;

use super::thaw::freeze_sizes;
use crate::address::{Decomposer, Options};
use crate::facts::Interval;
use crate::ir::{BlockId, Flags, Limit, NodeId, Op, Place, Target};
use crate::plan::access::{Access, accesses};
use crate::plan::addresses::can_narrow;
use crate::plan::cost::Costs;
use crate::plan::stage::{Draft, Stage};
use crate::remark::Remark;
use candidates::Candidate;

/// The limits that are tried. Lower ones leave room to count bytes in 32 bits. A limit that real
/// problems often exceed would only slow those.
const BITS: [u32; 3] = [30, 28, 26];
/// A higher limit is taken if it saves this share of what the best one does, in percent.
const NEARLY: u64 = 85;
/// A guard must promise to save this share of all instructions, in percent.
const MIN_SAVING: u64 = 3;
/// The tests of a lean guard take at most this share, in percent, unless that would lose most of its saving.
const LEAN: u64 = 3;
/// The instructions that compare the union of bits, and jump.
const BRANCH: u64 = 2;
/// Besides the entry and the first exit, so many places are tried.
const PLACES: usize = 3;

pub fn guard(stage: &Stage) -> Draft {
    make(stage, false)
}

/// A launch that fails a guard pays for its tests too, which may be too much for a short kernel.
pub fn lean(stage: &Stage) -> Draft {
    make(stage, true)
}

fn make(stage: &Stage, is_lean: bool) -> Draft {
    let Stage { body, oracle, .. } = *stage;
    let is_plain = || body.ids().all(|id| !body[id].flags.contains(Flags::COLLECTIVE));
    // The general version would miss the stores that are dropped.
    let can_guard = body.guard.is_none()
        && !body.has_dropped()
        && (oracle.is_kernel() || oracle.is_callback() && is_plain())
        && oracle.can_be_copied();
    let guarded =
        can_guard.then(|| stage.after(freeze_sizes(stage), |it| choose(it, is_lean))).flatten();
    guarded.unwrap_or_else(|| stage.body.clone().into())
}

/// One way to guard a kernel.
#[derive(Clone)]
struct Choice<'a> {
    place: Place,
    tests: Vec<&'a Candidate>,
    bits: u32,
}

impl Choice<'_> {
    fn without(&self, test: &Candidate) -> Self {
        let tests = self.tests.iter().copied().filter(|&it| !std::ptr::eq(it, test));
        Self { tests: tests.collect(), ..*self }
    }
}

/// The instructions that a lane runs, once all is narrowed that the ranges allow.
#[derive(Clone, Copy)]
struct Cost {
    work: u64,
    /// The same if outermost loops run once.
    in_one_trip: u64,
    tests: u64,
}

impl Cost {
    fn all(self) -> u64 {
        self.work + self.tests
    }
}

fn choose(stage: &Stage, is_lean: bool) -> Option<Draft> {
    let candidates = candidates::find(stage);
    if candidates.is_empty() || !stage.oracle.allows(Limit::Guarded, candidates.len()) {
        return None;
    }
    let (before, accesses) = (cost(stage), accesses(stage.body, stage.oracle));
    let cost = |choice: &Choice| {
        let body = (!choice.tests.is_empty()).then(|| test::guarded(stage, choice))?;
        stage.after(body, |narrow| {
            (!is_meant_for_more(stage, narrow, &accesses)).then(|| cost(narrow))
        })
    };
    let saving = |choice: &Choice| cost(choice).map_or(0, |it| before.work.saturating_sub(it.work));
    let placed: Vec<_> =
        places(stage, &candidates, &accesses).into_iter().map(|it| (saving(&it), it)).collect();
    let most = placed.iter().map(|it| it.0).max()?;
    // On NVPTX the test takes as long as other work, so the waves that leave early should not make it.
    let (most, first) = match stage.oracle.target() {
        Target::Nvptx => placed
            .into_iter()
            .filter(|it| 100 * it.0 >= NEARLY * most)
            .max_by_key(|it| (it.1.place.block, it.0)),
        _ => placed.into_iter().find(|it| it.0 == most),
    }?;
    let lower = BITS[1..].iter().map(|&bits| {
        let tests = first.tests.iter().copied().filter(|it| it.least < 1 << bits).collect();
        let choice = Choice { tests, bits, ..first };
        (saving(&choice), choice)
    });
    let savings: Vec<_> = lower.chain([(most, first.clone())]).collect();
    let best =
        savings.iter().map(|it| it.0).max().filter(|&it| 100 * it >= MIN_SAVING * before.work)?;
    let enough = savings.into_iter().filter(|it| 100 * it.0 >= NEARLY * best);
    let (_, mut choice) = enough.max_by_key(|it| it.1.bits)?;

    // Each test costs something, and may fail for some launch. So only those stay that gain more.
    let (mut least, mut gains) = (cost(&choice)?, Vec::new());
    for test in choice.tests.clone() {
        match cost(&choice.without(test)) {
            Some(cost) if cost.all() <= least.all() => {
                (least, choice) = (cost, choice.without(test))
            }
            cost => gains.push((cost.map_or(u64::MAX, |it| it.all() - least.all()), test)),
        }
    }
    gains.sort_by_key(|it| it.0);
    let saved = |cost: Cost| before.work.saturating_sub(cost.all());
    let most = saved(least);
    for (_, test) in gains {
        let is_too_much = is_lean && 100 * least.tests > LEAN * before.in_one_trip;
        let fewer = is_too_much.then(|| cost(&choice.without(test))).flatten();
        if let Some(cost) = fewer.filter(|&it| 2 * saved(it) >= most) {
            (least, choice) = (cost, choice.without(test));
        }
    }
    (100 * saved(least) >= MIN_SAVING * before.work).then_some(())?;
    let mut body = test::guarded(stage, &choice);
    body.guard.iter_mut().for_each(|guard| guard.is_lean = is_lean);
    Some(Draft { body, remarks: vec![remark(&choice)] })
}

fn remark(Choice { place, tests, bits }: &Choice) -> Remark {
    let is_launch = tests.iter().all(|it| it.is_agreed);
    let what = if is_launch { "values of the launch" } else { "sizes and subscripts" };
    let message = format!("a second version runs where {} {what} are below 2^{bits}", tests.len());
    Remark::passed("Guarded", (!is_launch).then_some(place.before), message)
}

/// The entry and the most promising other places, each with all that can be tested there.
fn places<'a>(stage: &Stage, candidates: &'a [Candidate], accesses: &[Access]) -> Vec<Choice<'a>> {
    let (body, entry) = (stage.body, stage.body.start_of(BlockId::new(0)));
    let collective: Vec<_> = body
        .ids()
        .filter(|&id| body[id].flags.contains(Flags::COLLECTIVE))
        .map(|id| body.place(id))
        .collect();
    let choice = |place: Place| {
        let is_after = body.blocks_after(place.block)?;
        let follows =
            |it: &Place| is_after[it.block.index()] || it.block == place.block && *it >= place;
        let is_plain = !collective.iter().any(follows);
        let is_allowed = |it: &&Candidate| {
            (is_plain || it.is_agreed && place.block == entry.block)
                && it.least < 1 << BITS[0]
                && it.can_stand_at(body, place)
        };
        Some(Choice { place, tests: candidates.iter().filter(is_allowed).collect(), bits: BITS[0] })
    };
    let mut later: Vec<_> =
        candidates.iter().map(|it| it.ready).filter(|&it| it != entry).collect();
    later.sort_unstable();
    later.dedup();
    let mut later: Vec<_> = later.into_iter().filter_map(choice).collect();
    later.sort_by_cached_key(|it| {
        let served = accesses.iter().filter(|access| body.dominates(it.place, access.place));
        Reverse(served.count() * it.tests.len())
    });
    // Where the lanes that have no work have left.
    let stores = accesses.iter().filter(|it| body[it.user].op != Op::Load).map(|it| it.place);
    let first = stores.reduce(|a, b| body.common_dominator(a, b));
    let above = std::iter::successors(first.map(|it| it.block), |&it| body.cfg[it].dominator);
    let is_past_exit = |&it: &BlockId| body.lanes.is_partial(&body.cfg, it);
    let past_exit = above.filter(is_past_exit).last().and_then(|it| choice(body.after_phis(it)?));
    choice(entry).into_iter().chain(past_exit).chain(later.into_iter().take(PLACES)).collect()
}

/// Whether the kernel's constants show that it is not launched with such small sizes: it would write
/// nothing, or divide an index by a size that this can't reach.
fn is_meant_for_more(general: &Stage, narrow: &Stage, accesses: &[Access]) -> bool {
    let body = general.body;
    let works = |stage: &Stage| {
        accesses
            .iter()
            .any(|it| body[it.user].op != Op::Load && stage.facts.is_live(it.place.block))
    };
    let mut divisions = general.order.iter().filter(|&&id| {
        body[id].op.division().is_some() && general.facts.is_ranged(id) && body[id].divergent
    });
    let is_out_of_reach = |&id: &NodeId| {
        let reaches = |stage: &Stage, size: i128| {
            !Interval { min: 1 - size, max: size - 1 }.contains(stage.facts.operand(id, 0))
        };
        let size = body.constant_value(body[id].operands[1]).filter(|&it| it > 0);
        size.is_some_and(|size| {
            narrow.facts.is_live(body.place(id).block)
                && reaches(general, size)
                && !reaches(narrow, size)
        })
    };
    works(general) && !works(narrow) || divisions.any(is_out_of_reach)
}

/// On AMDGPU, what the scalar unit does is free.
fn cost(stage: &Stage) -> Cost {
    let (body, costs) = (stage.body, Costs::once_narrowed(stage.facts));
    let (mut work, mut in_one_trip, mut tests, mut has_vote) = (0, 0, 0, false);
    for &id in stage.order.iter().filter(|&&id| !costs.is_scalar(id)) {
        let (own, place) = (u64::from(costs.of(id)), body.place(id));
        if let Op::Tested { .. } = body[id].op {
            tests += own;
            has_vote |= body[id].divergent;
        } else {
            work += own * costs.runs(place);
            in_one_trip += own * costs.runs_in_one_trip(place);
        }
    }
    let decomposer = &mut Decomposer::new(stage.facts, Options::default());
    work += neighbours::cost(stage, decomposer, &costs);
    if stage.oracle.target() == Target::Amdgpu {
        let narrow =
            accesses(body, stage.oracle).into_iter().filter(|it| can_narrow(stage, decomposer, it));
        work = work.saturating_sub(narrow.map(|access| costs.runs(access.place)).sum());
    }
    // One instruction joins the bits of two more words.
    Cost { work, in_one_trip, tests: tests.div_ceil(2) + 2 * u64::from(has_vote) + BRANCH }
}
