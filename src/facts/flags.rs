//! The flags that an instruction's operands justify.

use super::{Facts, exact};
use crate::ir::{Binary, Cast, Flags, NodeId, Op, low_bits};

impl Facts<'_> {
    /// Those that could be added, wherever the operands can be had.
    pub fn proved_flags(&self, id: NodeId) -> Flags {
        let (node, Some(width)) = (&self.body[id], self.body.width(id)) else {
            return Flags::empty();
        };
        let range = |index: usize| self.of(node.operands[index]);
        let clear = |index: usize| self.clear_bits(node.operands[index]);
        let is_exact = |bits| (0..=clear(0).trailing_ones().min(width - 1).into()).contains(&bits);
        let result = match node.op {
            Op::Binary(Binary::Or | Binary::Xor) if clear(0) | clear(1) == low_bits(-1, width) => {
                return Flags::DISJOINT;
            }
            Op::Binary(Binary::LShr | Binary::AShr)
                if self.body.constant_value(node.operands[1]).is_some_and(is_exact) =>
            {
                return Flags::EXACT;
            }
            Op::Cast(Cast::ZExt) if range(0).min >= 0 => return Flags::NNEG,
            Op::Cast(Cast::Trunc) => Some(range(0)),
            Op::Binary(op) => exact(op, range(0), range(1), width),
            _ => None,
        };
        let mut flags = Flags::empty();
        if let Some(result) = result {
            // The ranges are signed, so they are also unsigned ones only if they aren't negative.
            let is_unsigned = (0..node.operands.len()).all(|index| range(index).min >= 0);
            flags.set(Flags::NSW, result.fits(width, true));
            flags.set(Flags::NUW, is_unsigned && result.fits(width, false));
        }
        flags
    }

    /// Whether an instruction would be no less poisonous without its flags.
    pub fn flags_always_hold(&self, id: NodeId) -> bool {
        self.body[id].flags.is_empty() || self.proved_flags(id).contains(self.body[id].flags)
    }
}
