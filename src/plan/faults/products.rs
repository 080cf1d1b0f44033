//! AMDGPU: a product must not look like one of 24 bits where it is wide, nor like one of bytes.
//!
//! | The back end | llvm-project |
//! | --- | --- |
//! | Drops the masks of two factors of 24 bits, and then multiplies all 32 in `v_mad_u64_u32` | 198729 |
//! | In LLVM 18, takes the signed high half of such a product for the unsigned one | 105831 |
//! | In LLVM 18, turns `x * (y + 1)` into `x * y + x`, where the second `x` has lost its mask | 79110 |
//! | Turns products into `v_dot4`, which reads a byte of factors that have up to 15 bits | 220169 |
//! | Does so though they are not summed, or their sum has 64 bits | 198412, 216015 |
//!
//! Each needs to know of both factors, so one is hidden. A wide product that fits in a word is made narrow instead.
//!
//! The back end also makes products of its own: of two multiples of one value, it computes the second from
//! the first. Where one of them is a shift, that value is hidden from it.

use super::{Shield, Sight};
use crate::facts::NARROW;
use crate::ir::{Binary, Cast, NodeId, Op, low_bits};

/// As signed, the bits of a factor that `v_mul_u32_u24` takes.
const SHORT: u32 = 25;
/// How far the back end looks for the bytes of a factor.
const MAX_DEPTH: u32 = 6;

pub fn protect(sight: &Sight, shield: &mut Shield) {
    let body = sight.body;
    let mut has_new_user = vec![false; body.len()];
    for &user in sight.facts.order.iter().filter(|&&id| sight.facts.is_touched(id)) {
        body[user]
            .operands
            .iter()
            .for_each(|value| has_new_user[body.written(*value).index()] = true);
    }
    for id in sight.with_op(|op| op == Op::Binary(Binary::Mul)).filter(|&id| sight.is_integer(id)) {
        let (factors, is_wide) = (&body[id].operands, sight.width(id) > NARROW);
        let is_short = || body[id].divergent && factors.iter().all(|&it| sight.may_fit(it, SHORT));
        let adds_one =
            |&it: &NodeId| body.constant_value(it).is_none() && sight.parts(it).zeros == Some(0);
        let is_fragile = || {
            factors.iter().all(|&it| may_be_a_byte(sight, it, MAX_DEPTH))
                || sight.oracle.back_end().llvm == 18 && factors.iter().any(adds_one) && is_short()
        };
        if is_wide && is_short() {
            match !is_fragile() && sight.facts.of(id).fits(NARROW, false) {
                true => narrow(sight, shield, id),
                false => hide_a_factor(sight, shield, id),
            }
        } else if (sight.facts.is_touched(id) || has_new_user[id.index()]) && is_fragile() {
            hide_a_factor(sight, shield, id);
        }
    }
    protect_shifts(sight, shield);
}

fn protect_shifts(sight: &Sight, shield: &mut Shield) {
    let body = sight.body;
    let scales =
        |op| matches!(op, Op::Binary(Binary::Add | Binary::Mul | Binary::Shl) | Op::Gep(_));
    let mut multiples = vec![0_u32; body.len()];
    for user in sight.with_op(scales) {
        body[user].operands.iter().for_each(|value| multiples[body.written(*value).index()] += 1);
    }
    for id in sight.with_op(|op| op == Op::Binary(Binary::Shl)).filter(|&id| sight.is_integer(id)) {
        let (value, width) = (body[id].operands[0], sight.width(id));
        // A mask that also clears the last of the 24 bits can't be dropped.
        let keeps_its_mask = || low_bits(!sight.facts.zeros(value), width) >> (SHORT - 2) == 0;
        if width > NARROW
            && body[value].divergent
            && multiples[body.written(value).index()] > 1
            && !keeps_its_mask()
            && sight.may_fit(value, SHORT)
        {
            hide_wide(sight, shield, id, 0);
        }
    }
}

/// Whether the back end can tell where a factor's low byte comes from, and may find no second.
fn may_be_a_byte(sight: &Sight, id: NodeId, depth: u32) -> bool {
    let (body, node) = (sight.body, &sight.body[sight.body.written(id)]);
    let operand = |index: usize| depth > 0 && may_be_a_byte(sight, node.operands[index], depth - 1);
    match node.op {
        Op::Constant(_) => false,
        _ if body.width(id).is_some_and(|width| width <= 8) => true,
        Op::Binary(Binary::And) => body
            .constant_value(node.operands[1])
            .is_some_and(|mask| mask & 0xff == 0xff && (mask & 0xff00 != 0xff00 || operand(0))),
        Op::Binary(Binary::Or) => operand(0) || operand(1),
        Op::Binary(Binary::LShr | Binary::AShr) => body
            .constant_value(node.operands[1])
            .is_some_and(|by| by % 8 == 0 && (sight.may_fit(id, 16) || operand(0))),
        Op::Cast(Cast::SExt | Cast::ZExt | Cast::Trunc) | Op::Freeze => operand(0),
        _ => false,
    }
}

/// The low word of a product follows from those of its factors.
fn narrow(sight: &Sight, shield: &mut Shield, id: NodeId) {
    let (node, place) = (&sight.body[id], sight.body.place(id));
    let [a, b] = [0, 1].map(|it| shield.builder.resize(node.operands[it], NARROW, false, place));
    let product = shield.builder.binary(Binary::Mul, a, b, place);
    let product = shield.builder.resize(product, sight.width(id), false, place);
    shield.replace(id, product);
}

/// A uniform one costs no lane anything.
fn hide_a_factor(sight: &Sight, shield: &mut Shield, id: NodeId) {
    let second = sight.body[id].operands[1];
    hide_wide(sight, shield, id, usize::from(!sight.body[second].divergent));
}

/// An operand that fits in a word stays an extension of a word.
fn hide_wide(sight: &Sight, shield: &mut Shield, id: NodeId, index: usize) {
    let (factors, place, width) = (&sight.body[id].operands, sight.body.place(id), sight.width(id));
    let fits =
        |&signed: &bool| width > NARROW && sight.facts.of(factors[index]).fits(NARROW, signed);
    let Some(signed) = [false, true].into_iter().find(fits) else {
        return shield.hide_operand(id, index);
    };
    let word = shield.builder.resize(factors[index], NARROW, signed, place);
    let word = shield.hidden(word, place);
    let factor = shield.builder.resize(word, width, signed, place);
    shield.set_operand(id, index, factor);
}
