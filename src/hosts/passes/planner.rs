//! `gepsink` and `print<gepsink>`.
//!
//! ```text
//! opt -load-pass-plugin=libgepsink.so -passes='gepsink<trials=2;assume-no-wrap>' kernel.ll
//! clang -O2 -fpass-plugin=libgepsink.so kernel.hip
//! ```

use std::fmt::Write;

use super::remarks::remarks;
use crate::choose::{Decision, Method, Reason};
use crate::driver::{Decided, Driver, Parameter, Parameters, Planning, Task};
use crate::ir::Target;
use crate::plan::{Estimate, Plan, Plans};

/// Whether the plans were there to be tried, even if none was.
fn was_for_trials(Decision { reason, .. }: &Decision, parameters: &Parameters) -> bool {
    let is_settled = matches!(reason, Reason::Locked | Reason::UncheckedProcessor { .. });
    parameters.plan().is_none() && parameters.trials() > 0 && !is_settled && !reason.needs_refresh()
}

fn explain(Task { function, parameters, .. }: &Task, decided: &mut Decided) {
    let decision = &decided.outcome.decision;
    let outcome = remarks(function, decision, parameters);
    let Some((planning, plan)) = &mut decided.planned else {
        return outcome.iter().for_each(|remark| function.remark(remark));
    };
    let mut all = Vec::new();
    if function.wants_missed_remarks() {
        // An earlier outcome may have spared making the plans, of which some may be dropped.
        if was_for_trials(decision, parameters) {
            planning.planner.all();
        }
        all = planning.missed(decision);
    }
    all.extend(plan.draft.remarks.iter().cloned().chain(outcome));
    planning.planner.analysis.name_shapes(&mut all);
    all.iter().for_each(|remark| planning.mirror.remark(remark));
}

/// Returns whether the function changed.
pub fn run(driver: &Driver, task: &Task) -> bool {
    let Task { function, parameters, .. } = task;
    let is_wanted = parameters.has(Parameter::AnyTarget) && !parameters.has(Parameter::Off);
    if function.target() == Target::Other && !is_wanted {
        return false;
    }
    match driver.decide(task) {
        Ok(mut decided) => {
            if function.wants_remarks() {
                explain(task, &mut decided);
            }
            decided.apply()
        }
        Err(cause) => {
            if driver.warnings.is_news(&cause) {
                function.error(&format!("gepsink: {cause}"));
            }
            false
        }
    }
}

pub fn print(task: &Task) {
    let (Some(mut planning), function) = (Planning::new(task), task.function) else { return };
    let planner = &mut planning.planner;
    let mut text =
        format!("gepsink for {}:\n{}", function.name(), planner.analysis.describe_groups());
    for Plan { number, recipe, estimate, .. } in [vec![planner.stock()], planner.all()].concat() {
        let Estimate { registers, instructions, loop_instructions, executed, .. } = estimate;
        let name = if number > 0 { format!(" [{}]", recipe.name) } else { String::new() };
        writeln!(
            text,
            "  plan {number}: {recipe}{name}\n    \
             estimate: {registers} registers, {instructions} instructions, {loop_instructions} in loops, \
             {executed} executed"
        )
        .expect("a string takes any text");
    }
    let guess = planning.chooser().choose(Method::Guess).plan;
    eprintln!("{text}  without trials: plan {}", guess.number);
}
