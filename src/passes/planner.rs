//! `gepsink` and `print<gepsink>`.
//!
//! ```text
//! opt -load-pass-plugin=libgepsink.so -passes='gepsink<trials=2;assume-no-wrap>' kernel.ll
//! clang -O2 -fpass-plugin=libgepsink.so kernel.hip
//! ```

use std::fmt::Write;

use super::Parameters;
use crate::ir::Target;
use crate::llvm::{Function, Mirror};
use crate::plan::{Estimate, Plan, Planner};
use crate::remark::Remark;
use crate::trial::{Change, Failure, Rule, Search, Trials};

fn mirror<'a>(function: &'a Function, parameters: &Parameters) -> Option<Mirror<'a>> {
    (!parameters.off && (function.target() != Target::Other || parameters.any_target))
        .then(|| Mirror::new(function, true))?
}

pub fn run(function: &Function, parameters: &Parameters) -> bool {
    let Some(mirror) = mirror(function, parameters) else { return false };
    let mut planner = Planner::new(&mirror.body, &mirror, parameters.assume_no_wrap);
    let mut remarks = Vec::new();
    let plan = match parameters.plan {
        Some(number) => number.checked_sub(1).and_then(|index| planner.plans().nth(index)),
        None if parameters.trials() == 0 => planner.guess(),
        None => choose_by_trial(function, &mirror, &mut planner, parameters, &mut remarks),
    };
    if function.wants_remarks() {
        let done = plan.iter().flat_map(|plan| plan.remarks.clone());
        let mut all: Vec<_> = planner.obstacles().into_iter().chain(done).chain(remarks).collect();
        planner.name_shapes(&mut all);
        all.iter().for_each(|remark| mirror.remark(remark));
    }
    plan.is_some_and(|plan| mirror.apply(&plan.body))
}

fn choose_by_trial(
    function: &Function,
    mirror: &Mirror,
    planner: &mut Planner,
    parameters: &Parameters,
    remarks: &mut Vec<Remark>,
) -> Option<Plan> {
    let mut plans: Vec<_> = planner.plans().collect();
    if !plans.iter().any(|plan| plan.estimate.may_beat(&planner.stock)) {
        return None;
    }
    let name = function.name();
    let trials = match Trials::new(mirror, parameters.ptxas.as_deref(), parameters.timeout()) {
        Ok(trials) => trials,
        Err(cause) => {
            remarks.push(Remark::missed(
                "NoTrial",
                None,
                format!("{name} is planned from the estimate, without trials: {cause}"),
            ));
            return planner.guess();
        }
    };
    let mut measure = |what: String, body| {
        let failure = match trials.measure(body) {
            Ok(figures) => return Some(figures),
            Err(Failure::Failed(cause)) => cause,
            Err(Failure::Hung) => {
                let seconds = parameters.timeout().as_secs();
                function.warn(&format!("gepsink stopped a trial of {name} after {seconds} s, so this build may not be reproducible"));
                "it did not finish".to_owned()
            }
        };
        remarks.push(Remark::missed(
            "TrialFailed",
            None,
            format!("{what} could not be measured: {failure}"),
        ));
        None
    };

    let stock = measure(format!("{name} is left unchanged, because it"), &mirror.body)?;
    let rule = Rule { stock, dynamic_shared_memory: mirror.has_dynamic_shared_memory() };
    let mut search = Search { plans: &plans, stock: &planner.stock, rule, tried: Vec::new() };
    while let Some(index) = search.next().filter(|_| search.tried.len() < parameters.trials()) {
        search
            .tried
            .push((index, measure(format!("plan {} of {name}", index + 1), &plans[index].body)));
    }
    let count = search.tried.len();
    let Some((index, figures)) = search.best() else {
        remarks.push(Remark::missed(
            "StockIsBest",
            None,
            format!("{name} is left unchanged: no plan beat it (trials: {count})"),
        ));
        return None;
    };
    let message =
        format!("{name} uses plan {} (trials: {count}): {}", index + 1, Change(stock, figures));
    remarks.push(Remark::passed("Chosen", None, message));
    Some(plans.swap_remove(index))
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
    let guess = planner
        .guess()
        .and_then(|guess| plans.iter().position(|plan| plan.estimate == guess.estimate));
    eprintln!("{text}  without trials: plan {}", guess.map_or(0, |index| index + 1));
}
