//! AMDGPU: a buffer's lane offset must not be negative beside an instruction offset.
//!
//! ```text
//!   %o = add %base, 128      ; %base is -128        buffer_load v(%base) offset:128      ; reads zero
//! ```
//!
//! By LLVM's maintainers, the range check adds the two without wrapping (llvm-project pull requests 169230
//! and 207796), so that lane is out of range. AMD's emulator does wrap before gfx1250 (rocm-systems pull
//! request 10928), so no plan relies on either. An atomic also needs each of the two to be aligned
//! (LLVM's `splitMUBUFOffset`).
//!
//! LLVM moves a constant into the instruction even if its sum wraps. It finds one deep in an offset, and
//! in an offset that has none it makes one, by computing it from a neighbour. So every offset that is
//! computed is hidden, but for a last constant whose sum is known not to wrap. Under `assume-no-wrap`
//! no term is negative, so no sum wraps that subtracts nothing.

use super::{Shield, Sight};
use crate::facts::{NARROW, as_unsigned};
use crate::ir::{Binary, Callee, Flags, NodeId, Op};

pub fn protect(sight: &Sight, shield: &mut Shield) {
    let body = sight.body;
    for &call in sight.facts.order.iter().filter(|&&id| body[id].flags.contains(Flags::BUFFER)) {
        let (node, count, place) = (&body[call], body[call].operands.len(), body.place(call));
        let is_raw = node.op == Op::Call(Callee::Buffer);
        let may_be_atomic = !is_raw || count > 4;
        let alignment =
            body.types[node.ty].bytes.filter(|_| may_be_atomic).unwrap_or(1).clamp(1, 8);
        // Where the other kinds have their offset is not known here.
        for index in if is_raw { count - 3..count - 2 } else { 0..count } {
            let offset = node.operands[index];
            if sight.is_integer(offset)
                && sight.width(offset) == NARROW
                && !matches!(body[offset].op, Op::Argument | Op::Constant(_))
            {
                let step = last_step(sight, offset).filter(|it| it.1 % i128::from(alignment) == 0);
                let (base, constant) = step.unwrap_or((offset, 0));
                let base = shield.hidden(base, place);
                let safe = shield.builder.offset(base, constant, place);
                shield.set_operand(call, index, safe);
            }
        }
    }
}

/// An offset's base and last constant, if their sum doesn't wrap as unsigned.
fn last_step(sight: &Sight, offset: NodeId) -> Option<(NodeId, i128)> {
    let node = &sight.body[offset];
    let (Op::Binary(op @ (Binary::Add | Binary::Or)), &[base, last]) =
        (node.op, &node.operands[..])
    else {
        return None;
    };
    let constant = sight.body.constant_value(last).filter(|&it| it > 0)?;
    let is_exact = node.flags.intersects(Flags::NUW | Flags::DISJOINT)
        || op == Binary::Add && sight.no_wrap && !sight.parts(base).subtracts
        || op == Binary::Add && (most(sight, offset) + constant) >> NARROW == 0;
    is_exact.then_some((base, constant))
}

/// The largest unsigned value of a sum's base. A signed range can't tell that of a masked one.
fn most(sight: &Sight, sum: NodeId) -> i128 {
    let base = sight.body[sum].operands[0];
    let most = |user, index| as_unsigned(sight.facts.operand(user, index), NARROW).max;
    match sight.body[base].op {
        Op::Select => most(base, 1).max(most(base, 2)),
        _ => most(sum, 0),
    }
}
