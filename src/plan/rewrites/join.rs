//! Joins again what a division has split.
//!
//! ```text
//!   %row = udiv %i, %n
//!   %column = urem %i, %n                   =>
//!   %p = gep float %a, %row * %n + %column        %p = gep float %a, %i
//! ```
//!
//! The form of a remainder is `i - n * (i / n)`, so the quotient cancels out of such a sum, in any
//! number of dimensions and under any scale. A value from whose form a quotient has gone is computed
//! from that form, which equals it wherever it is not poison.

use indexmap::IndexMap;

use crate::address::{Decomposer, TermId};
use crate::emit::{Defined, Edits, Expander};
use crate::ir::{Binary, Body, NodeId, Op};
use crate::plan::stage::{Draft, Stage};

/// Only so many divisions with the same operands are tried for one that dominates.
const MAX_TWINS: usize = 8;

pub fn join(stage: &Stage) -> Draft {
    with_quotients(stage).map_or_else(|| sums(stage), |body| stage.after(body, sums))
}

/// Spells a remainder by a run-time divisor with its quotient, where that is computed too. The two are
/// undefined for the same operands, so the quotient can be had wherever either is.
fn with_quotients(stage: &Stage) -> Option<Body> {
    let body = stage.body;
    let mut classes: IndexMap<_, Vec<_>> = IndexMap::new();
    for &id in &stage.order {
        if let Op::Divide(op) = body[id].op {
            classes.entry((op.is_signed(), &body[id].operands[..])).or_default().push((id, op));
        }
    }
    classes.retain(|_, all| all.iter().any(|it| it.1 != all[0].1));
    let (mut builder, mut edits) = (classes.first().map(|_| stage.builder())?, Edits::default());
    for ((is_signed, operands), all) in classes {
        let (op, mut made) = (if is_signed { Binary::SDiv } else { Binary::UDiv }, Vec::new());
        for (id, own) in all {
            let place = body.place(id);
            let mut nearest = made.iter().rev().take(MAX_TWINS).copied();
            let quotient =
                nearest.find(|&it| builder.body.is_available(it, place)).unwrap_or_else(|| {
                    made.push(builder.divide(op, operands[0], operands[1], place));
                    made[made.len() - 1]
                });
            let product = builder.binary(Binary::Mul, quotient, operands[1], place);
            let remainder = builder.binary(Binary::Sub, operands[0], product, place);
            edits.replace(id, if own.is_remainder() { remainder } else { quotient });
        }
    }
    Some(edits.apply(builder.body))
}

fn sums(stage: &Stage) -> Draft {
    let body = stage.body;
    let decomposer = &mut Decomposer::joining(stage.facts);
    let (mut builder, mut edits, mut joined) = (stage.builder(), Edits::default(), Vec::new());
    let mut follows_division = vec![false; body.len()];
    for &id in &stage.order {
        let node = &body[id];
        let follows = node.operands.iter().filter(|it| follows_division[it.index()]).count();
        follows_division[id.index()] =
            node.op.division().is_some() || node.op.is_arithmetic() && follows > 0;
        let is_sum =
            matches!(node.op, Op::Gep(_) | Op::Binary(Binary::Add | Binary::Sub | Binary::Or));
        if !is_sum || follows < 2 || body.quotient_behind(id).is_some() {
            continue;
        }
        let (form, kept) = (decomposer.form(id), quotients(decomposer, id, stage.width(id)));
        let mut before = node.operands.iter().flat_map(|&it| quotients(decomposer, it, form.width));
        if before.any(|quotient| !kept.contains(&quotient)) {
            let defined = Defined::under(decomposer, [id]);
            let value =
                Expander::new(&mut builder, decomposer, &defined, body.place(id)).emit(&form);
            edits.replace(id, value);
            joined.push(id);
        }
    }
    let remarks = stage.remark("Joined", &joined, "sums that join what a division has split");
    Draft { body: edits.apply(builder.body), remarks }
}

fn quotients(decomposer: &mut Decomposer, id: NodeId, width: u32) -> Vec<TermId> {
    let form = decomposer.resized(id, width, true);
    form.terms.iter().flat_map(|entry| decomposer.quotients(entry.0)).collect()
}
