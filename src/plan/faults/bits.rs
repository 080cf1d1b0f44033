//! AMDGPU: two faults in bitwise operations, which are avoided where those have changed.
//!
//! - `v_bitop3` gets a wrong truth table if both sides of an operation are made from one other such
//!   operation (llvm-project 198556, 198419). Both sides are hidden.
//! - `id & m` is taken to be uniform if `m` has no bit below the wave's size, even where lanes differ
//!   in `m` (FuzzX's finding m099). The id is hidden.

use super::{Shield, Sight};
use crate::ir::{Binary, Callee, Cast, NodeId, Op};

/// One instruction takes three values, so it covers no deeper tree.
const MAX_DEPTH: u32 = 3;
/// The low bits of a thread's id that differ within the smallest wave.
const LANE_BITS: u32 = 5;

fn is_bitwise(op: Op) -> bool {
    matches!(op, Op::Binary(Binary::And | Binary::Or | Binary::Xor))
}

/// The bitwise operations that a value is, or is made of by such operations alone.
fn tree(sight: &Sight, id: NodeId, depth: u32) -> Vec<NodeId> {
    let id = sight.body.written(id);
    let node = &sight.body[id];
    if depth == 0 || !is_bitwise(node.op) {
        return Vec::new();
    }
    node.operands.iter().flat_map(|&it| tree(sight, it, depth - 1)).chain([id]).collect()
}

pub fn protect(sight: &Sight, shield: &mut Shield) {
    let body = sight.body;
    let is_thread = |id: NodeId| {
        let is_cast = matches!(body[id].op, Op::Cast(Cast::ZExt | Cast::Trunc));
        body[if is_cast { body[id].operands[0] } else { id }].op == Op::Call(Callee::ThreadId)
    };
    let is_wanted = |&id: &NodeId| {
        sight.is_integer(id)
            && sight.width(id) > 1
            && body[id].divergent
            && sight.facts.is_touched(id)
    };
    for id in sight.with_op(is_bitwise).filter(is_wanted) {
        let sides = &body[id].operands;
        let [left, right] = [0, 1].map(|index| tree(sight, sides[index], MAX_DEPTH));
        let is_shared = left.iter().any(|it| right.contains(it));
        for (index, other) in [(0, sides[1]), (1, sides[0])] {
            let masks_lanes = body[id].op == Op::Binary(Binary::And)
                && is_thread(sides[index])
                && body[other].divergent
                && sight.low_zeros(other) >= LANE_BITS;
            if is_shared || masks_lanes {
                shield.hide_operand(id, index);
            }
        }
    }
}
