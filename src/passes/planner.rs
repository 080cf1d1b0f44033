//! `gepsink` and `print<gepsink>`.
//!
//! ```text
//! opt -load-pass-plugin=libgepsink.so -passes='gepsink<trials=2;assume-no-wrap>' kernel.ll
//! clang -O2 -fpass-plugin=libgepsink.so kernel.hip
//! ```

use std::fmt::Write;

use super::decision::Decider;
use super::{Decision, Parameters};
use crate::ir::Target;
use crate::llvm::{Function, Mirror};
use crate::plan::{Estimate, Planner};

fn mirror<'a>(function: &'a Function, parameters: &Parameters) -> Option<Mirror<'a>> {
    (!parameters.off && (function.target() != Target::Other || parameters.any_target))
        .then(|| Mirror::new(function, true))?
}

pub fn run(function: &Function, parameters: &Parameters) -> bool {
    plan(function, parameters, false).is_some_and(|(_, has_changed)| has_changed)
}

/// Plans the function, and measures it even where the choice needs no figures.
#[cfg(feature = "program")]
pub fn report(function: &Function, parameters: &Parameters) -> Decision {
    match (!function.is_optnone()).then(|| plan(function, parameters, true)).flatten() {
        Some((decision, _)) => decision,
        None => Decision { reason: "it is not to be optimized".to_owned(), ..Decision::default() },
    }
}

fn plan(function: &Function, parameters: &Parameters, measures: bool) -> Option<(Decision, bool)> {
    let mirror = mirror(function, parameters)?;
    let mut planner = Planner::new(&mirror.body, &mirror, parameters.assume_no_wrap);
    let (plan, decision, remarks) =
        Decider::new(function, &mirror, parameters).decide(&mut planner, measures);
    if function.wants_remarks() {
        let done = plan.iter().flat_map(|plan| plan.remarks.clone());
        let mut all: Vec<_> = planner.obstacles().into_iter().chain(done).chain(remarks).collect();
        planner.name_shapes(&mut all);
        all.iter().for_each(|remark| mirror.remark(remark));
    }
    Some((decision, plan.is_some_and(|plan| mirror.apply(&plan.body))))
}

pub fn print(function: &Function, parameters: &Parameters) {
    let Some(mirror) = mirror(function, parameters) else { return };
    let mut planner = Planner::new(&mirror.body, &mirror, parameters.assume_no_wrap);
    let mut text = format!("gepsink for {}:\n{}", function.name(), planner.describe_groups());
    let mut line = |number: usize, what: String, estimate: &Estimate| {
        let Estimate { registers, instructions, loop_instructions, .. } = estimate;
        writeln!(text, "  plan {number}: {what}\n    estimate: {registers} registers, {instructions} instructions, {loop_instructions} in loops").expect("a string takes any text");
    };
    line(0, "stock".to_owned(), &planner.stock);
    let plans: Vec<_> = planner.plans().collect();
    (1..)
        .zip(&plans)
        .for_each(|(number, plan)| line(number, plan.recipe.to_string(), &plan.estimate));
    let guess = planner.guess().and_then(|guess| guess.number_among(&plans));
    eprintln!("{text}  without trials: plan {}", guess.unwrap_or(0));
}
