//! Which plans get a trial, and in which batch. It is decided from the IR, before anything is compiled.

use super::Subject;
use super::rule::MARGIN;
use crate::gpu::Vendor;
use crate::plan::{Estimate, Plan, Plans, Wanted};

/// The most plans in a batch.
const BATCH: usize = 2;
pub const DEFAULT_TRIALS: usize = 2 * BATCH;
/// A plan saves registers if it leaves this share of them, by its estimate.
const FEWER_REGISTERS: f64 = 0.85;
/// Estimates are alike if they differ by no more than half the margin, as a share of stock's work, and
/// the usual granule of registers. On gfx942, of the kernels that are not held out, none loses 5% of
/// modelled time at 2% of work or at 10 registers. One does at 2.5%, and one at 11.
const ALIKE_WORK: f64 = (1.0 - MARGIN) / 2.0;
const ALIKE_REGISTERS: u32 = 8;
/// A plan is leaner than one with so many times its registers. On either vendor, none of those kernels
/// loses modelled time at 1.5, and some do at 1.25.
const LEANER: u32 = 2;

/// Those that win most often come first.
const FOR_TIME: &[&str] = &[
    "narrow+guard",
    "narrow+guard+rows",
    "narrow+rows+arrays",
    "narrow+scalar",
    "narrow+rows",
    "narrow+rows+walk",
    "narrow+guard+unpromised",
    "narrow",
    "share+rows+scalar",
    "share+rows",
    "rebuild+rows",
    "share",
    "once+rows",
    "flags",
    "narrow+rows+recompute4",
];
const LEAN: &str = "narrow+lean+rows";
const FOR_REGISTERS: &[&str] = &[
    "share+rows+recompute16",
    "share+rows+recompute4",
    "rebuild+rows+recompute2",
    "share+rows+recompute2",
    "share+rows+scalar+recompute4",
];

#[derive(Default)]
pub struct Batches {
    /// Beside stock. If there are none, nothing is compiled.
    pub first: Vec<Plan>,
    /// Only if the best so far spills, or [lacks registers](lacks_registers).
    pub second: Vec<Plan>,
    /// Only if a guarded plan would gain much, but is refused.
    pub fallback: Vec<Plan>,
}

/// Whether a kernel with so many can't have the most waves.
pub fn lacks_registers(registers: u32, Subject { processor, .. }: &Subject) -> bool {
    processor.wave_limit(registers) < processor.waves
}

/// Whether it would have the margin if the estimates were its machine code, and if all that it adds to a
/// unit were free. They count too much of that, since they don't know what the back end shares.
fn saves_time(stock: &Estimate, plan: &Estimate, subject: &Subject) -> bool {
    let (timing, dispatch) = (subject.processor.timing, subject.dispatch()[0]);
    let time = |it: &Estimate| {
        let lane_work = it.lane_work.min(stock.lane_work);
        let scalar_work = it.scalar_work.min(stock.scalar_work);
        Estimate { lane_work, scalar_work, ..stock.clone() }.cycles(&timing).time(1.0, dispatch)
    };
    // Many registers leave few waves. Then waits bind, which no estimate sees, so half will do.
    let is_heavy = stock.registers >= subject.processor.many_registers;
    time(plan) < if is_heavy { MARGIN.sqrt() } else { MARGIN } * time(stock)
}

fn saves_registers(stock: &Estimate, plan: &Estimate, subject: &Subject) -> bool {
    lacks_registers(stock.registers, subject)
        && f64::from(plan.registers) <= FEWER_REGISTERS * f64::from(stock.registers)
}

/// Whether a trial of `other` would hardly find a better plan than one of `plan`: their estimates are
/// alike, or `plan` is leaner and has no more work.
fn stands_for(plan: &Plan, other: &Plan, stock: &Estimate, vendor: Vendor) -> bool {
    let (own, others) = (&plan.estimate, &other.estimate);
    let slack = (ALIKE_WORK * stock.lane_work.max(stock.scalar_work) as f64) as u64;
    let work = [(own.lane_work, others.lane_work), (own.scalar_work, others.scalar_work)];
    // ptxas optimizes again, and may make much of what no estimate tells apart.
    let is_alike = vendor == Vendor::Amd
        && own.registers.abs_diff(others.registers) <= ALIKE_REGISTERS
        && work.iter().all(|it| it.0.abs_diff(it.1) <= slack);
    let is_leaner =
        LEANER * own.registers <= others.registers && work.iter().all(|it| it.0 <= it.1 + slack);
    let unestimated = |it: &Plan| (it.has_guard(), it.frees_scratch());
    (is_alike || is_leaner) && unestimated(plan) == unestimated(other)
}

/// Those of a batch for which no other stands, in it or in an `earlier` one.
fn distinct(batch: Vec<Plan>, earlier: &[Plan], stock: &Estimate, vendor: Vendor) -> Vec<Plan> {
    let mut kept = Vec::new();
    for plan in batch {
        if !earlier.iter().chain(&kept).any(|it| stands_for(it, &plan, stock, vendor)) {
            kept.retain(|it| !stands_for(&plan, it, stock, vendor));
            kept.push(plan);
        }
    }
    kept
}

/// Adds the first of `offered` that are new, until `tried` has so many.
fn fill<'a>(tried: &mut Vec<Plan>, count: usize, offered: impl Iterator<Item = &'a Plan>) {
    for plan in offered {
        if tried.len() < count && tried.iter().all(|it| it.number != plan.number) {
            tried.push(plan.clone());
        }
    }
}

/// At most so many plans. Whoever asks for more than the default gets them all in one batch, whatever
/// their estimates. So does one who gives the rewrites.
pub fn batches(plans: &mut dyn Plans, subject: &Subject, most: usize) -> Batches {
    let (stock, all) = (&plans.stock().estimate, plans.all());
    let is_given = plans.is_given();
    // A plan that makes the edits of an earlier one is tried under that one's name.
    let mut first_like = |name| {
        let edits = plans.find(Wanted::Name(name))?.edits;
        all.iter().find(|it| it.edits == edits).cloned()
    };
    let [for_time, for_registers] = [FOR_TIME, FOR_REGISTERS]
        .map(|names| Vec::from_iter(names.iter().filter_map(|&it| first_like(it))));
    let lean = first_like(LEAN);
    let is_quicker = |it: &&Plan| it.frees_scratch() || saves_time(stock, &it.estimate, subject);
    // A guard may be refused for what it costs where it fails, so the other trial goes to a plan with none.
    let (mut guarded, plain): (Vec<_>, Vec<_>) =
        for_time.iter().filter(is_quicker).partition(|it| it.has_guard());
    guarded.sort_by_key(|it| it.estimate.lane_work);
    let mut tried = Vec::new();
    fill(
        &mut tried,
        BATCH.min(most),
        guarded.iter().take(1).chain(&plain).chain(&guarded).copied(),
    );
    let first = if tried.is_empty() { BATCH } else { tried.len() };
    let leaner = for_registers.iter().chain(&for_time);
    let leaner = leaner.filter(|it| saves_registers(stock, &it.estimate, subject));
    fill(&mut tried, most.min(first + BATCH), leaner);

    if most > DEFAULT_TRIALS || is_given {
        fill(&mut tried, most, for_time.iter().chain(&for_registers).chain(&all));
        return Batches { first: tried, ..Batches::default() };
    }
    let count = tried.len();
    fill(&mut tried, count + 1, lean.iter().filter(|it| it.has_guard() && is_quicker(it)));
    let fallback = tried.split_off(count);
    let second = tried.split_off(first.min(count));
    let vendor = subject.processor.vendor;
    let first = distinct(tried, &[], stock, vendor);
    Batches { second: distinct(second, &first, stock, vendor), first, fallback }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_plan_has_one_place() {
        let mut listed = [FOR_TIME, FOR_REGISTERS, &[LEAN]].concat();
        let mut names: Vec<_> = Wanted::names().skip(1).collect();
        listed.sort();
        names.sort();
        assert_eq!(listed, names);
    }
}
