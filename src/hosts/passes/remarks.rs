//! A decision as remarks and warnings.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use crate::choose::{Decision, Failure, Label, Reason};
use crate::gpu::{DEFINED_ELSEWHERE, Figures};
use crate::hosts::Parameters;
use crate::llvm::Function;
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

pub fn remarks(function: &Function, decision: &Decision) -> Vec<Remark> {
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
        Some(Remark::missed(kind, None, format!("{unchanged}: {}", decision.reason.words(count))))
    };
    let outcome = match decision.reason {
        Reason::Won => decision.kernel(0).zip(decision.after()).map(|((kernel, before), after)| {
            let (Label { number, name: plan }, change) = (&decision.plan, change(*before, after));
            let mut text =
                format!("{name} uses plan {number} (trials: {count}): {change}; plan={plan}");
            if !function.is_kernel() {
                text += &format!("; in kernel {kernel}");
            }
            Remark::passed("Chosen", None, text)
        }),
        Reason::StockIsBest => missed("StockIsBest"),
        Reason::NoTrial { .. } => missed("NoTrial"),
        Reason::NoSuchPlan { .. } => missed("NoSuchPlan"),
        Reason::UnseenCalls { .. } => missed("UnseenCalls"),
        Reason::UncheckedProcessor { .. } => missed("UncheckedProcessor"),
        _ => None,
    };
    decision.failures().map(failed).chain(outcome).collect()
}

/// Whether this process has not warned of the cause before.
fn is_news(cause: &str) -> bool {
    static HEARD: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    HEARD.lock().unwrap_or_else(PoisonError::into_inner).insert(cause.to_owned())
}

/// What must be heard even if no one reads remarks: whatever is not the code's own doing.
pub fn warn(function: &Function, decision: &Decision, parameters: &Parameters) {
    let name = function.name();
    if let Reason::NoTrial { .. } | Reason::UncheckedProcessor { .. } = decision.reason
        && let words = decision.reason.words(0)
        && is_news(&words)
    {
        function
            .warn(&format!("gepsink leaves {name}, and all functions like it, unplanned: {words}"));
    }
    for (_, failure) in decision.failures() {
        match failure {
            Failure::Hung => function.warn(&format!(
                "gepsink stopped a trial of {name} after {} s, so this build may not be reproducible",
                parameters.timeout().as_secs()
            )),
            Failure::Failed(cause) if cause != DEFINED_ELSEWHERE && is_news(cause) => {
                function.warn(&format!("gepsink lost a trial of {name}, and maybe of others: {cause}"))
            }
            Failure::Failed(_) => {}
        }
    }
}
