//! Removes a `freeze` of a value that need not be poison, since no range or form sees through one.
//! LLVM adds them wherever it spells a remainder with its quotient.
//!
//! ```text
//!   %i = add nsw %block, %lane        %i = add %block, %lane
//!   %f = freeze %i               =>
//!   %q = udiv %f, %n                  %q = udiv %i, %n
//! ```
//!
//! With no flags, arithmetic on values that are not poison is not poison either, nor is a phi of such. Where the
//! old value was, the `freeze` could have given any number, and so the one that is now computed.
//!
//! Of several that stay and have one operand, each can give what the first does. It takes that as its operand,
//! in case a guard's general version still reads it.

use indexmap::IndexMap;

use crate::emit::Edits;
use crate::facts::Interval;
use crate::facts::counter::Counter;
use crate::ir::{Body, NodeId, Op, Oracle};
use crate::plan::stage::{Draft, Stage};

/// A value that is computed from more instructions stays frozen.
const MAX_INPUTS: usize = 32;

pub fn thaw(stage: &Stage) -> Draft {
    with_leaves(stage, |_| false).into()
}

/// It also freezes the sizes that a `freeze` waits for, once and for all their uses, so that a guard
/// can test them. Nothing is known of these, so nothing is lost.
pub fn freeze_sizes(stage: &Stage) -> Body {
    let Stage { body, facts, .. } = *stage;
    with_leaves(stage, |id| {
        matches!(body[id].op, Op::Argument | Op::Load)
            && !body[id].divergent
            && facts.is_ranged(id)
            && (facts.of(id), facts.zeros(id)) == (Interval::signed(stage.width(id)), 0)
    })
}

fn with_leaves(stage: &Stage, may_freeze: impl Fn(NodeId) -> bool) -> Body {
    let Stage { body, oracle, .. } = *stage;
    let (mut edited, mut edits) = (body.clone(), Edits::default());
    let (mut leaves, mut firsts) = (IndexMap::new(), IndexMap::new());
    let is_freeze = |&id: &NodeId| body[id].op == Op::Freeze && body.space(id).is_none();
    for freeze in stage.facts.order.iter().copied().filter(is_freeze) {
        let (value, place) = (body[freeze].operands[0], body.place(freeze));
        // What a branch above the `freeze` shows of a value says nothing of an earlier trip's, which a phi holds.
        let found = [false, true].into_iter().find_map(|passes_phis| {
            let is_defined = |id: NodeId| {
                let at = body[id].place.filter(|_| passes_phis).unwrap_or(place);
                matches!(body[id].op, Op::Constant(_) | Op::Freeze | Op::Tested { .. })
                    || oracle.is_defined(id, at.before)
                    || is_tested_phi(body, oracle, id)
            };
            inputs(body, value, is_defined, &may_freeze, passes_phis)
        });
        let Some(inputs) = found else {
            let first = *firsts.entry(value).or_insert(freeze);
            if first != freeze
                && body.dominates(body.place(first), place)
                && body.is_available(first, place)
            {
                edits.replace(freeze, first);
                edits.set_operand(freeze, 0, first);
            }
            continue;
        };
        for id in inputs {
            if may_freeze(id) {
                let place = body.after(id).expect("it is no terminator");
                leaves
                    .entry(id)
                    .or_insert_with(|| edited.add(Op::Freeze, body[id].ty, &[id], place));
            } else {
                edited.drop_flags(id);
            }
        }
        edits.replace(freeze, value);
    }
    leaves.iter().for_each(|(&leaf, &frozen)| edits.replace(leaf, frozen));
    let mut edited = edits.apply(edited);
    leaves.into_iter().for_each(|(leaf, frozen)| edited.set_operand(frozen, 0, leaf));
    edited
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

/// The instructions between a value and defined ones, if only their flags can make poison, and the
/// leaves that are to be frozen.
fn inputs(
    body: &Body,
    value: NodeId,
    is_defined: impl Fn(NodeId) -> bool,
    may_freeze: impl Fn(NodeId) -> bool,
    passes_phis: bool,
) -> Option<Vec<NodeId>> {
    let (mut found, mut pending) = (Vec::new(), vec![value]);
    while let Some(id) = pending.pop() {
        if found.contains(&id) || is_defined(id) {
            continue;
        } else if may_freeze(id) {
            found.push(id);
            continue;
        }
        let is_plain = body.is_total(id)
            || matches!(body[id].op, Op::Divide(_))
            || passes_phis && body[id].op == Op::Phi;
        if !is_plain || found.len() >= MAX_INPUTS {
            return None;
        }
        found.push(id);
        pending.extend(&body[id].operands);
    }
    // The bounds of a counter may rest on its flags.
    let counts =
        |&id: &NodeId| Counter::of(body, id).is_some_and(|it| !body[it.next].flags.is_empty());
    (!found.iter().any(counts)).then_some(found)
}
