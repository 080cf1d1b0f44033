//! Spells two shifts that extend a word as the casts that they stand for.
//!
//! ```text
//!   %s = shl i64 %j, 32                        %w = trunc %j to i32
//!   %t = add %s, 4294967296            =>      %n = add i32 %w, 1
//!   %k = ashr %t, 32                           %k = sext %n to i64
//! ```
//!
//! The low word of `%s` is zero, so nothing carries out of it, and the high word of `%t` is the low word of
//! `%j + 1`. A mask that keeps the low word of `%j` becomes a `zext` of `%w`, so that a test of it tells of `%k` too.

use rustc_hash::FxHashSet;

use crate::emit::Edits;
use crate::facts::{NARROW, WIDE};
use crate::ir::{Binary, Body, NodeId, Op};
use crate::plan::stage::{Draft, Stage};

pub fn respell(stage: &Stage) -> Draft {
    let body = stage.body;
    let (mut builder, mut edits) = (stage.builder(), Edits::default());
    let mut cut = FxHashSet::default();
    for &id in stage.order.iter().filter(|&&id| body.width(id) == Some(WIDE)) {
        if let Some((value, constant)) = extended(body, id) {
            let (place, Some(first)) = (body.place(id), body.after(value)) else { continue };
            let word = builder.resize(value, NARROW, true, first);
            cut.insert(value);
            let sum = builder.shift(word, constant, place);
            edits.replace(id, builder.resize(sum, WIDE, true, place));
        }
    }
    for &id in stage.order.iter().filter(|&&id| body[id].op == Op::Binary(Binary::And)) {
        let (value, place) = (body[id].operands[0], body.place(id));
        if cut.contains(&value)
            && body.constant_value(body[id].operands[1]) == Some(u32::MAX.into())
        {
            let word = builder.resize(value, NARROW, false, place);
            edits.replace(id, builder.resize(word, WIDE, false, place));
        }
    }
    edits.apply(builder.body).into()
}

/// The value whose low word is extended, and what is added to that first.
fn extended(body: &Body, id: NodeId) -> Option<(NodeId, i128)> {
    let with_constant =
        |id: NodeId, op| match (body[id].op == Op::Binary(op), &body[id].operands[..]) {
            (true, &[value, constant]) => Some((value, body.constant_value(constant)?)),
            _ => None,
        };
    let by_a_word =
        |id, op| with_constant(id, op).filter(|it| it.1 == NARROW.into()).map(|it| it.0);
    let sum = by_a_word(id, Binary::AShr)?;
    let (shifted, constant) = with_constant(sum, Binary::Add).unwrap_or((sum, 0));
    Some((by_a_word(shifted, Binary::Shl)?, constant >> NARROW))
}
