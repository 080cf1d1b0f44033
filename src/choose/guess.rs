//! Chooses a plan from estimates alone.
//!
//! The back end's scheduler moves real figures by a few percent either way, so a plan is taken
//! only if its estimate is better by more than that.

use super::Subject;
use crate::plan::{Plan, Plans, Wanted};

/// What sharing must save in a function that has not many registers, in percent.
const MIN_INSTRUCTION_SAVING: u64 = 8;
const MIN_REGISTER_SAVING: u64 = 30;
/// The estimate runs high, so spills are expected only this far over the budget, in percent.
const SPILL_MARGIN: u64 = 20;

fn saves(before: u32, after: u32, percent: u64) -> bool {
    100 * u64::from(after) <= (100 - percent) * u64::from(before) && after < before
}

/// None if no plan is clearly better than the untouched function.
pub fn guess(plans: &mut dyn Plans, subject: &Subject) -> Option<Plan> {
    let budget = subject.processor.register_budget(subject.bounds);
    let spills = |plan: &Plan| saves(plan.estimate.registers, budget, SPILL_MARGIN);
    let shared = plans.find(Wanted::Name("share+rows"))?;
    if spills(&shared) {
        // As little recomputing as ends the spills, or else all that is worth much.
        let mut plan = plans.find(Wanted::Name("share+rows+recompute2"))?;
        if spills(&plan) {
            plan = plans.find(Wanted::Name("share+rows+recompute4"))?;
        }
        if !spills(&plan)
            || saves(shared.estimate.registers, plan.estimate.registers, MIN_REGISTER_SAVING)
        {
            return Some(plan);
        }
    }
    let (before, after) = (&plans.stock().estimate, &shared.estimate);
    let pays = saves(before.instructions, after.instructions, MIN_INSTRUCTION_SAVING)
        || saves(before.registers, after.registers, MIN_REGISTER_SAVING)
        || before.registers >= subject.processor.many_registers;
    (pays && after.instructions <= before.instructions).then_some(shared)
}
