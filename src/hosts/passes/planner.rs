//! `gepsink` and `print<gepsink>`.
//!
//! ```text
//! opt -load-pass-plugin=libgepsink.so -passes='gepsink<trials=2;assume-no-wrap>' kernel.ll
//! clang -O2 -fpass-plugin=libgepsink.so kernel.hip
//! ```

use std::fmt::Write;

use super::remarks::remarks;
use crate::choose::{Decision, Method, Reason};
use crate::hosts::planning::{Planning, mirror};
use crate::hosts::{Build, Parameters, Settings};
use crate::ir::Target;
use crate::llvm::{Function, Mirror};
use crate::plan::{Estimate, Plan, Planner, Plans};

/// Whether the plans were there to be tried, even if none was.
fn was_for_trials(Decision { reason, .. }: &Decision, parameters: &Parameters) -> bool {
    let is_settled = matches!(reason, Reason::Locked | Reason::UncheckedProcessor { .. });
    parameters.plan.is_none() && parameters.trials() > 0 && !is_settled && !reason.needs_refresh()
}

/// Returns whether the function changed.
pub fn run(
    build: &Build,
    function: &Function,
    settings: &Settings,
    parameters: &Parameters,
) -> bool {
    if function.target() == Target::Other && (parameters.off || !parameters.any_target) {
        return false;
    }
    let explain = |decision: &Decision, planned: Option<(&Mirror, &mut Planner, &Plan)>| {
        let outcome = remarks(function, decision, parameters);
        let Some((mirror, planner, plan)) = planned.filter(|_| function.wants_remarks()) else {
            return outcome.iter().for_each(|remark| function.remark(remark));
        };
        let mut all = Vec::new();
        if function.wants_missed_remarks() {
            // An earlier answer may have spared making the plans, of which some may be dropped.
            planner.first(if was_for_trials(decision, parameters) { usize::MAX } else { 0 });
            all.extend(planner.obstacles().into_iter().chain(planner.advice()));
        }
        all.extend(plan.draft.remarks.iter().cloned().chain(outcome));
        planner.analysis.name_shapes(&mut all);
        all.iter().for_each(|remark| mirror.remark(remark));
    };
    match build.plan(
        function,
        settings,
        parameters,
        |chooser, method| chooser.choose(method),
        explain,
    ) {
        Ok((_, has_changed)) => has_changed,
        Err(cause) => {
            if build.warnings.is_news(&cause) {
                function.error(&format!("gepsink: {cause}"));
            }
            false
        }
    }
}

pub fn print(function: &Function, parameters: &Parameters) {
    let Some(mirror) = mirror(function, parameters) else { return };
    let mut planning = Planning::new(&mirror, parameters);
    let planner = &mut planning.planner;
    let mut text =
        format!("gepsink for {}:\n{}", function.name(), planner.analysis.describe_groups());
    for Plan { number, recipe, estimate, .. } in
        [vec![planner.stock()], planner.first(usize::MAX)].concat()
    {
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
