//! AMDGPU: divisions and wide products of vectors, and of integers of more than 64 bits.
//!
//! The back end takes them apart, and then sees the integers that they were made from, through memory
//! too. No range is known of them here, so whatever has changed is hidden on its way in.

use super::{Shield, Sight};
use crate::facts::WIDE;
use crate::ir::{Binary, Flags, Op};

pub fn protect(sight: &Sight, shield: &mut Shield) {
    let body = sight.body;
    let is_new_product = |id| body[id].op == Op::Binary(Binary::Mul) && body.width(id) > Some(WIDE);
    let is_wide = |id| body[id].flags.contains(Flags::WIDE_ARITHMETIC) || is_new_product(id);
    let mut leads_there: Vec<_> = body.ids().map(is_wide).collect();
    let mut pending: Vec<_> =
        sight.facts.order.iter().copied().filter(|id| leads_there[id.index()]).collect();
    let mut stores: Vec<_> = sight.with_op(|op| op == Op::Store).collect();
    while let Some(user) = pending.pop() {
        if body[user].op == Op::Load {
            pending.append(&mut stores);
        }
        for (index, &value) in body[user].operands.iter().enumerate() {
            if sight.is_integer(value) {
                let is_new =
                    body.is_original(user) && value != sight.original[user].operands[index];
                if is_new || sight.facts.is_touched(value) {
                    shield.hide_operand(user, index);
                }
            } else if body.space(value).is_none()
                && body[value].place.is_some()
                && !matches!(body[value].op, Op::Call(_))
                && !std::mem::replace(&mut leads_there[value.index()], true)
            {
                pending.push(value);
            }
        }
    }
}
