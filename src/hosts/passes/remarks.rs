//! A decision as remarks.

use crate::choose::{Decision, Failure, Label, Reason, Verdict};
use crate::driver::{Parameter, Parameters};
use crate::llvm::Function;
use crate::machine::{CALLBACK, Figures};
use crate::remark::Remark;

fn change(before: Figures, after: Figures) -> String {
    let mut text = format!("registers {} -> {}", before.registers, after.registers);
    text += &format!(", spill bytes {} -> {}", before.spill_bytes, after.spill_bytes);
    text += &format!(", occupancy {} -> {}", before.occupancy, after.occupancy);
    text += &format!(", instructions {} -> {}", before.instructions, after.instructions);
    text + &format!(
        ", loop instructions {} -> {}",
        before.loop_instructions, after.loop_instructions
    )
}

fn chosen(function: &Function, decision: &Decision) -> Option<Remark> {
    let ((kernel, before), Label { number, name: plan }) = (decision.kernel(0)?, &decision.plan);
    let (name, count) = (function.name(), decision.plans_tried());
    let change = change(*before, decision.after()?);
    let mut text = format!("{name} uses plan {number} (trials: {count}): {change}; plan={plan}");
    if !function.is_kernel() && kernel != CALLBACK {
        text += &format!("; in kernel {kernel}");
    }
    text += &format!("; modelled time {:.3} of stock's", decision.modelled_time()?);
    Some(Remark::passed("Chosen", None, text))
}

/// What was wrong with the plan that the model liked best.
fn closest(decision: &Decision) -> Option<String> {
    let by_time =
        decision.verdicts().min_by(|a, b| a.1.modelled_time.total_cmp(&b.1.modelled_time));
    let (Label { name, .. }, Verdict { modelled_time, objection }) = by_time?;
    Some(format!("; {name} {}; modelled time {modelled_time:.3} of stock's", objection?))
}

/// For a function of a GPU that the planner did not look at.
fn passed_over(function: &Function, parameters: &Parameters) -> Remark {
    let (kind, cause) = match parameters.has(Parameter::Off) {
        true => ("NotOptimized", "an attribute turns gepsink off for it"),
        false => ("Exceptions", "it handles exceptions"),
    };
    Remark::missed(kind, None, format!("{} is left unchanged: {cause}", function.name()))
}

pub fn remarks(function: &Function, decision: &Decision, parameters: &Parameters) -> Vec<Remark> {
    let (name, count) = (function.name(), decision.plans_tried());
    let unchanged = format!("{name} is left unchanged");
    let failed = |(plan, failure): (&Label, &Failure)| {
        let what = match plan.number {
            0 => format!("{unchanged}, because it"),
            number => format!("plan {number} of {name}"),
        };
        Remark::missed("TrialFailed", None, format!("{what} could not be measured: {failure}"))
    };
    let missed = |kind| {
        let (words, closest) =
            (decision.reason.words(count), closest(decision).unwrap_or_default());
        Some(Remark::missed(kind, None, format!("{unchanged}: {words}{closest}")))
    };
    let outcome = match decision.reason {
        Reason::Won => chosen(function, decision),
        Reason::StockIsBest => missed("StockIsBest"),
        Reason::NoPromise => missed("NoPromise"),
        Reason::Asked { .. } if decision.plan.number == 0 => missed("Asked"),
        Reason::NoTrial { .. } => missed("NoTrial"),
        Reason::NoSuchPlan { .. } => missed("NoSuchPlan"),
        Reason::UnseenCalls { .. } => missed("UnseenCalls"),
        Reason::UncheckedProcessor { .. } => missed("UncheckedProcessor"),
        Reason::NotOptimized => Some(passed_over(function, parameters)),
        Reason::Skipped | Reason::Cold => missed("Skipped"),
        Reason::Changed | Reason::NotInLock | Reason::NoEdits { .. } => missed("NotLocked"),
        Reason::Locked if decision.plan.number == 0 => missed("Locked"),
        Reason::Locked => {
            let Label { number, name: plan } = &decision.plan;
            Some(Remark::passed(
                "Locked",
                None,
                format!("{name} uses plan {number} (locked); plan={plan}"),
            ))
        }
        // The failed trial says why, or the rewrites say what they did.
        Reason::StockUnmeasured | Reason::Asked { .. } | Reason::Guessed => None,
    };
    decision.failures().map(failed).chain(outcome).collect()
}
