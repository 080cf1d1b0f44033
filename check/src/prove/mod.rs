//! The prover: shows that each changed operand refines the original's, for all inputs.
//!
//! Both versions have the same blocks and the same anchors (see `pairing`). If every anchor's
//! operands are refined, given that all that ran before did the same, then by induction over the
//! run the two do the same. A phi that both versions keep counts as an anchor on each edge.
//!
//! A guarded function is proved as two: each version, given that the guard has led to it.

mod algebra;
mod bounds;
mod division;
mod encode;
mod facts;
mod flow;
mod goals;
mod induction;
mod integers;
mod interval;
mod launch;
mod pairing;
mod polynomial;
mod reason;
mod refute;
mod semantics;
mod solver;
mod stand_in;
mod term;

use flow::Flow;
use goals::Proof;
use pairing::Pairing;
pub use solver::Solver;

use crate::ir::Function;
use crate::trace::has_dropped_accesses;
use crate::{guard, source};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Proved,
    /// With the inputs.
    Refuted(String),
    Undecided,
}

pub struct Finding {
    /// Otherwise it is a mask, an alignment, or a value that is stored, returned or passed on.
    pub is_access: bool,
    pub what: String,
    pub verdict: Verdict,
}

/// A finding for each thing that has changed.
pub fn prove(before: &Function, after: &Function, solver: &mut Solver) -> Vec<Finding> {
    let after = source::as_in_original(before, after);
    let versions = match guard::find(before, &after) {
        Some(_) => [true, false].map(|passes| guard::versions(before, &after, passes)).into(),
        None => vec![Some([before.clone(), after])],
    };
    let successors = |function: &Function| {
        function.blocks.iter().map(|block| block.successors.clone()).collect::<Vec<_>>()
    };
    let mut findings = Vec::new();
    for (both, prefix) in versions.into_iter().zip(["", "in the general version, "]) {
        let found = (both.filter(|[old, new]| successors(new) == successors(old)))
            .ok_or_else(|| "the control flow has changed".to_owned())
            .and_then(|[old, new]| prove_version(&old, &new, solver))
            .unwrap_or_else(|what| {
                vec![Finding { is_access: true, what, verdict: Verdict::Undecided }]
            });
        let named =
            |finding: Finding| Finding { what: format!("{prefix}{}", finding.what), ..finding };
        findings.extend(found.into_iter().map(named));
    }
    findings
}

fn prove_version(
    before: &Function,
    after: &Function,
    solver: &mut Solver,
) -> Result<Vec<Finding>, String> {
    if has_dropped_accesses(before, after) {
        return Err("a variable has left memory".to_owned());
    }
    let flow = Flow::new(after);
    let pairing = Pairing::new(before, after, &flow.order)?;
    Ok(Proof::run(before, after, flow, pairing, solver))
}
