//! Keeps the back end from carrying addresses round a grid-stride loop, which mostly runs once.
//!
//! ```text
//!   %i = phi [%lane, ...], [%i + %threads, ...]        %j = barrier %i
//!   %p = gep %a, %i * %n                          =>   %p = gep %a, %j * %n
//! ```
//!
//! Its strength reduction would give each address a phi, with a start and a step that are computed before
//! the loop. A barrier is the identity, and hides that its value is a counter.

use crate::facts::counter::Counter;
use crate::facts::{NARROW, WIDE};
use crate::ir::{NodeId, Op};
use crate::plan::stage::{Draft, Stage};

pub fn hide(stage: &Stage) -> Draft {
    let (body, order) = (stage.body, &stage.facts.order);
    let mut edited = body.clone();
    let mut hidden: Vec<Option<NodeId>> = vec![None; body.len()];
    for Counter { phi, start, step, .. } in order.iter().filter_map(|&id| Counter::of(body, id)) {
        // The barrier's operand must be one register or two.
        let fits = matches!(body.width(phi), Some(NARROW | WIDE));
        if fits
            && body[start].divergent
            && !body[step].divergent
            && body.constant_value(step).is_none()
        {
            let block = body.place(phi).block;
            hidden[phi.index()] = body
                .after_phis(block)
                .map(|place| edited.add(Op::Barrier, body[phi].ty, &[phi], place));
        }
    }
    for &user in order.iter().filter(|&&id| body[id].op != Op::Phi) {
        for (index, operand) in body[user].operands.iter().enumerate() {
            if let Some(barrier) = hidden[operand.index()] {
                edited.set_operand(user, index, barrier);
            }
        }
    }
    edited.into()
}
