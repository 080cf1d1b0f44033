//! AMDGPU: a division must not look smaller than the back end can safely take it to be.
//!
//! | If it finds both operands to have | The back end | That is wrong for | llvm-project |
//! | --- | --- | --- | --- |
//! | 24 bits | divides in floats | dividends above 2^22 | 201186, 202753, 209711 |
//! | 24 bits, as signed | also cuts the quotient to their bits | the least dividend by -1 | 203436, 210348 |
//! | 24 bits, as signed | may do so for an unsigned division | negative operands | 196418, 116733, 119325 |
//! | 32 bits of 64 | divides in 32 bits, and in LLVM 18 in floats | -2^31 by -1, and the above | 204469, 80622 |
//!
//! A division that may look so small is left alone only if its ranges rule out all of these. Otherwise one
//! operand is hidden, which is enough. A divisor that is a power of two, or a constant of 32 bits, takes
//! another way, unless the function is compiled for size.

use super::{Shield, Sight};
use crate::facts::Interval;
use crate::facts::{NARROW, WIDE};
use crate::ir::{Binary, NodeId};

/// Floats divide these exactly, by any divisor.
const EXACT: Interval = Interval { min: -(1 << 22), max: (1 << 22) - 1 };
/// As signed, the bits of an operand that looks small in 32 bits, and in 64.
const SMALL: [u32; 2] = [25, 33];

pub fn protect(sight: &Sight, shield: &mut Shield) {
    let body = sight.body;
    for id in sight.with_op(|op| op.division().is_some()).filter(|&id| sight.is_integer(id)) {
        let op = body[id].op.division().expect("a division");
        if !may_go_wrong(sight, id, op) {
            continue;
        }
        // The divisor is more often uniform or invariant, but a constant one has a quicker way.
        let index = usize::from(body.constant_value(body[id].operands[1]).is_none());
        match sight.width(id) {
            NARROW | WIDE => shield.hide_operand(id, index),
            _ => widen(sight, shield, id, op, index),
        }
    }
}

/// A type of another width would show the bits again.
fn widen(sight: &Sight, shield: &mut Shield, id: NodeId, op: Binary, hidden: usize) {
    let (node, own, place) = (&sight.body[id], sight.width(id), sight.body.place(id));
    let width = own.next_multiple_of(NARROW);
    let mut operands =
        [0, 1].map(|it| shield.builder.resize(node.operands[it], width, op.is_signed(), place));
    operands[hidden] = shield.hidden(operands[hidden], place);
    let result = shield.builder.divide(op, operands[0], operands[1], place);
    let result = shield.builder.resize(result, own, false, place);
    shield.replace(id, result);
}

fn may_go_wrong(sight: &Sight, id: NodeId, op: Binary) -> bool {
    let (operands, is_wide) = (&sight.body[id].operands, sight.width(id) > NARROW);
    let is_quick = |divisor: i128| {
        divisor.count_ones() == 1 || !is_wide && !sight.oracle.back_end().minimizes_size
    };
    if sight.body.constant_value(operands[1]).is_some_and(is_quick) {
        return false;
    }
    let [a, b] = [0, 1].map(|index| sight.facts.operand(id, index));
    let is_exact = match op {
        Binary::SDiv => EXACT.contains(a) && (a.min >= 0 || !b.contains(Interval::point(-1))),
        Binary::SRem => EXACT.contains(a),
        // A narrow type's operands are extended with zeros first.
        _ => sight.width(id) <= 22 || EXACT.contains(a) && a.min >= 0 && b.min >= 0,
    };
    !is_exact && operands.iter().all(|&it| sight.may_fit(it, SMALL[usize::from(is_wide)]))
}
