//! Removes a `freeze` of a value that need not be poison, since no range or form sees through one.
//! LLVM adds them wherever it spells a remainder with its quotient.
//!
//! ```text
//!   %i = add nsw %block, %lane        %i = add %block, %lane
//!   %f = freeze %i               =>
//!   %q = udiv %f, %n                  %q = udiv %i, %n
//! ```
//!
//! With no flags, arithmetic on values that are not poison is not poison either. Where the old value
//! was, the `freeze` could have given any number, and so the one that is now computed.

use rustc_hash::FxHashSet;

use crate::emit::Edits;
use crate::ir::{Body, NodeId, Op, Oracle};
use crate::plan::stage::{Draft, Stage};

/// A value that is computed from more instructions stays frozen.
const MAX_INPUTS: usize = 32;

pub fn thaw(stage: &Stage) -> Draft {
    let Stage { body, oracle, .. } = *stage;
    let tested: FxHashSet<_> = body.guard.iter().flat_map(|guard| guard.inputs(body)).collect();
    let (mut edited, mut edits) = (body.clone(), Edits::default());
    let freezes = body.ids().filter(|&id| body[id].op == Op::Freeze && body.space(id).is_none());
    for freeze in freezes {
        let is_defined = |id| {
            matches!(body[id].op, Op::Constant(_) | Op::Freeze)
                || tested.contains(&id)
                || oracle.is_defined(id, freeze)
                || is_tested_phi(body, oracle, id)
        };
        let value = body[freeze].operands[0];
        if let Some(inputs) = inputs(body, value, is_defined) {
            inputs.into_iter().for_each(|id| edited.drop_flags(id));
            edits.replace(freeze, value);
        }
    }
    edits.apply(edited).into()
}

/// Whether it is a phi that comes by each edge as a value that is defined, or that a branch has tested.
fn is_tested_phi(body: &Body, oracle: &dyn Oracle, id: NodeId) -> bool {
    let is_defined = |(index, &value): (usize, &NodeId)| {
        let end = body.place_of_use(id, index);
        let tests = body.tests_on_edge(end.block, body.place(id).block);
        tests.iter().any(|test| [test.left, test.right].contains(&value))
            || oracle.is_defined(value, end.before)
    };
    body[id].op == Op::Phi && body[id].operands.iter().enumerate().all(is_defined)
}

/// The instructions between a value and defined ones, if only their flags can make poison.
fn inputs(body: &Body, value: NodeId, is_defined: impl Fn(NodeId) -> bool) -> Option<Vec<NodeId>> {
    let (mut found, mut pending) = (Vec::new(), vec![value]);
    while let Some(id) = pending.pop() {
        if found.contains(&id) || is_defined(id) {
            continue;
        }
        let is_plain = body.is_total(id) || matches!(body[id].op, Op::Divide(_));
        if !is_plain || found.len() == MAX_INPUTS {
            return None;
        }
        found.push(id);
        pending.extend(&body[id].operands);
    }
    Some(found)
}
