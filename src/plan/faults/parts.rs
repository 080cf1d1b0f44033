//! The constants that the back end may take out of an integer, to add them last.
//!
//! It sums again in another order, and distributes shifts, products and casts. It looks through a `freeze`,
//! into the arms of a select, and at the start and the step of a counter. It can't see into a barrier.

use super::Sight;
use crate::ir::{Binary, NodeId, Op};

#[derive(Clone, Copy, Default)]
pub struct Parts {
    /// The fewest low zero bits that such a constant has. None if there is no constant.
    pub zeros: Option<u32>,
    /// Something is subtracted, or a constant is negative.
    pub subtracts: bool,
}

impl Parts {
    pub fn has_constant(self) -> bool {
        self.zeros.is_some()
    }

    fn and(self, other: Self) -> Self {
        Self {
            zeros: self.zeros.into_iter().chain(other.zeros).min(),
            subtracts: self.subtracts || other.subtracts,
        }
    }

    fn scaled(self, factor: i128) -> Self {
        let zeros = self.zeros.map(|zeros| zeros.saturating_add(factor.trailing_zeros()));
        Self { zeros, subtracts: self.subtracts || factor < 0 }
    }
}

impl Sight<'_> {
    pub(super) fn parts(&self, id: NodeId) -> Parts {
        self.parts.get_or_init(|| self.find_parts())[id.index()]
    }

    fn find_parts(&self) -> Vec<Parts> {
        let body = self.body;
        let of_constant = |id| {
            let value = body.constant_value(id).filter(|&value| value != 0);
            let zeros = value.map(i128::trailing_zeros);
            Parts { zeros, subtracts: value.is_some_and(|it| it < 0) }
        };
        let mut found: Vec<_> = body.ids().map(of_constant).collect();
        for &id in self.facts.order.iter().filter(|&&id| self.is_integer(id)) {
            found[id.index()] = self.parts_of_operands(id, &found);
        }
        found
    }

    fn parts_of_operands(&self, id: NodeId, found: &[Parts]) -> Parts {
        let (body, operands) = (self.body, &self.body[id].operands);
        let part = |index: usize| found[operands[index].index()];
        let constant = |index: usize| body.constant_value(operands[index]);
        // A negative constant that is chosen, such as the one that masks a lane, is no part of a sum.
        let choices = |from| {
            let is_part = |&index: &usize| constant(index).is_none_or(|value| value >= 0);
            (from..operands.len()).filter(is_part).map(part).fold(Parts::default(), Parts::and)
        };
        let subtraction = Parts { subtracts: true, ..Parts::default() };
        match body[id].op {
            Op::Binary(Binary::Add | Binary::Or | Binary::Xor) => part(0).and(part(1)),
            Op::Binary(Binary::Sub) => part(0).and(part(1)).and(subtraction),
            Op::Binary(Binary::Shl) => match constant(1) {
                Some(bits @ 0..64) => part(0).scaled(1 << bits),
                _ => Parts { zeros: None, ..part(0) },
            },
            Op::Binary(Binary::Mul) => match [0, 1].map(constant) {
                [_, Some(factor)] => part(0).scaled(factor),
                [Some(factor), _] => part(1).scaled(factor),
                _ => Parts { zeros: None, ..part(0).and(part(1)) },
            },
            Op::Cast(_) | Op::Freeze | Op::Tested { .. } => part(0),
            Op::Select => choices(1),
            Op::Phi if self.is_counter(id) => {
                let zeros = Some(self.low_zeros(id));
                choices(0).and(Parts { zeros, ..Parts::default() })
            }
            Op::Phi => choices(0),
            _ => Parts::default(),
        }
    }

    fn is_counter(&self, phi: NodeId) -> bool {
        let block = self.body.place(phi).block;
        self.body.cfg[block].predecessors.iter().any(|&from| from >= block)
    }
}
