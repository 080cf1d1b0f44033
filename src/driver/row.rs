//! A decision as a row of the table, and of its JSON.

use serde::Serialize;

use crate::choose::{Binds, Decision, Label, Reason, Verdict};
use crate::gpu::Occupancy;
use crate::machine::Figures;

#[derive(Serialize)]
struct Shown {
    registers: u32,
    spill_bytes: u32,
    occupancy: Occupancy,
    instructions: u32,
    loop_instructions: u32,
}

impl From<Figures> for Shown {
    fn from(figures: Figures) -> Self {
        let Figures { registers, spill_bytes, occupancy, instructions, loop_instructions, .. } =
            figures;
        Self { registers, spill_bytes, occupancy, instructions, loop_instructions }
    }
}

#[derive(Serialize)]
struct Tried {
    plan: usize,
    plan_name: String,
    #[serde(flatten)]
    verdict: Verdict,
}

#[derive(Serialize)]
pub struct Row {
    kernel: String,
    target: String,
    /// 0 is stock.
    plan: usize,
    before: Option<Shown>,
    after: Option<Shown>,
    /// Why the function is unchanged, or lacks figures.
    pub reason: String,
    plan_name: String,
    why: Reason,
    /// Over stock's.
    modelled_time: Option<f64>,
    bound_by: Option<Binds>,
    /// In the order of their trials.
    tried: Vec<Tried>,
}

fn reason(decision: &Decision) -> String {
    let words = decision.reason.words(decision.plans_tried());
    let is_measured = decision.before().and(decision.after()).is_some();
    let no_figures = decision.no_figures.as_ref().filter(|&cause| *cause != decision.reason);
    let cause = no_figures.map(|reason| match reason {
        Reason::NoTrial { cause } => cause.clone(),
        other => other.words(0),
    });
    match (cause, decision.failures().last()) {
        (_, Some((_, failure))) if !is_measured => format!("it could not be measured: {failure}"),
        (Some(cause), _) if decision.plan.number > 0 => format!("no figures: {cause}"),
        (Some(cause), _) => format!("{words}; no figures: {cause}"),
        _ if decision.plan.number > 0 => String::new(),
        _ => words,
    }
}

impl Row {
    pub fn new(kernel: String, target: String, decision: &Decision) -> Self {
        let tried = |(label, verdict): (&Label, _)| Tried {
            plan: label.number,
            plan_name: label.name.clone(),
            verdict,
        };
        Self {
            kernel,
            target,
            plan: decision.plan.number,
            before: decision.before().map(Shown::from),
            after: decision.after().map(Shown::from),
            reason: reason(decision),
            plan_name: decision.plan.name.clone(),
            why: decision.reason.clone(),
            modelled_time: decision.modelled_time(),
            bound_by: decision.binds,
            tried: decision.verdicts().map(tried).collect(),
        }
    }
}
