//! A decision as remarks and warnings.

use crate::choose::{Decision, Failure, Label, Reason};
use crate::gpu::Figures;
use crate::hosts::Parameters;
use crate::llvm::Function;
use crate::remark::Remark;

fn change(before: Figures, after: Figures) -> String {
    let mut text = format!("registers {} -> {}", before.registers, after.registers);
    text += &format!(", spill bytes {} -> {}", before.spill_bytes, after.spill_bytes);
    if before.wave_limit > 0 {
        text += &format!(", occupancy {} -> {}", before.occupancy, after.occupancy);
    }
    text += &format!(", instructions {} -> {}", before.instructions, after.instructions);
    text + &format!(
        ", loop instructions {} -> {}",
        before.loop_instructions, after.loop_instructions
    )
}

/// On the function that is called `name`.
pub fn remarks(name: &str, decision: &Decision) -> Vec<Remark> {
    let (unchanged, count) = (format!("{name} is left unchanged"), decision.plans_tried());
    let failed = |(plan, failure): (&Label, &Failure)| {
        let what = match plan.number {
            0 => format!("{unchanged}, because it"),
            number => format!("plan {number} of {name}"),
        };
        Remark::missed("TrialFailed", None, format!("{what} could not be measured: {failure}"))
    };
    let outcome = match (&decision.reason, decision.before().zip(decision.after())) {
        (Reason::Won, Some((before, after))) => {
            let (Label { number, name: plan }, change) = (&decision.plan, change(before, after));
            let message =
                format!("{name} uses plan {number} (trials: {count}): {change}; plan={plan}");
            Some(Remark::passed("Chosen", None, message))
        }
        (reason @ Reason::StockIsBest, _) => Some(Remark::missed(
            "StockIsBest",
            None,
            format!("{unchanged}: {}", reason.words(count)),
        )),
        (reason @ Reason::NoTrial { .. }, _) => {
            Some(Remark::missed("NoTrial", None, format!("{name} is {}", reason.words(count))))
        }
        _ => None,
    };
    decision.failures().map(failed).chain(outcome).collect()
}

/// What must be heard even if no one reads remarks.
pub fn warn(function: &Function, decision: &Decision, parameters: &Parameters) {
    for _ in decision.failures().filter(|(_, failure)| **failure == Failure::Hung) {
        function.warn(&format!(
            "gepsink stopped a trial of {} after {} s, so this build may not be reproducible",
            function.name(),
            parameters.timeout().as_secs()
        ));
    }
}
