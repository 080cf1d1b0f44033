//! The bits that are clear in an integer.
//!
//! LLVM knows those of the untouched function. Those of a touched node follow from its operands', and rest on
//! no flag and no test.

use super::counter::Counter;
use super::{Facts, Interval, as_unsigned, binary};
use crate::ir::{Binary, Cast, Flags, NodeId, Op, low_bits};

/// The values that lack these bits.
fn range(zeros: i128, width: u32) -> Interval {
    let most = low_bits(!zeros, width);
    match zeros >> (width - 1) & 1 {
        _ if most == 0 => Interval::point(0),
        0 => Interval::signed(width),
        _ => Interval { min: 0, max: most },
    }
}

/// Each operand is its clear bits, and its values.
fn of_binary(op: Binary, [(a, left), (b, right)]: [(i128, Interval); 2], width: u32) -> i128 {
    let low = |bits: u32| (1 << bits.min(width)) - 1;
    let by_range = binary(op, Flags::empty(), left, right, width).map_or(0, Interval::clear_above);
    let shift = right.as_point().filter(|bits| (0..width.into()).contains(bits));
    let by_bits = match (op, shift) {
        (Binary::Add | Binary::Sub, _) => low(a.trailing_ones().min(b.trailing_ones())),
        (Binary::Mul, _) => low(a.trailing_ones() + b.trailing_ones()),
        (Binary::Shl, Some(bits)) => a << bits | low(bits as u32),
        (Binary::LShr, Some(bits)) => a >> bits,
        (Binary::And, _) => a | b,
        (Binary::Or | Binary::Xor, _) => a & b,
        _ => 0,
    };
    low_bits(by_range | by_bits, width)
}

impl Facts<'_> {
    /// Those that show in how it is computed.
    pub fn zeros(&self, id: NodeId) -> i128 {
        match self.body.constant_value(id) {
            Some(value) => low_bits(!value, self.width(id)),
            None => self.asked(id).map(|it| it.zeros).or(self.zeros.get(&id).copied()).unwrap_or(0),
        }
    }

    /// Those, and the ones that its range rules out.
    pub fn clear_bits(&self, id: NodeId) -> i128 {
        self.zeros(id) | low_bits(self.of(id).clear_above(), self.width(id))
    }

    pub(super) fn find_zeros(&mut self) {
        for &id in &self.order {
            if self.is_touched(id) && self.is_ranged(id) {
                self.zeros.insert(id, low_bits(self.derived_zeros(id), self.width(id)));
            }
        }
    }

    fn derived_zeros(&self, id: NodeId) -> i128 {
        let values = |id| {
            let constant = self.body.constant_value(id).map(Interval::point);
            constant.unwrap_or_else(|| range(self.zeros(id), self.width(id)))
        };
        match (self.body[id].op, &self.body[id].operands[..]) {
            (Op::Binary(op), &[a, b]) => {
                of_binary(op, [a, b].map(|it| (self.zeros(it), values(it))), self.width(id))
            }
            (Op::Cast(Cast::ZExt), &[a]) => {
                self.zeros(a) | as_unsigned(values(a), self.width(a)).clear_above()
            }
            (Op::Cast(Cast::SExt | Cast::Trunc) | Op::Barrier | Op::Tested { .. }, &[a]) => {
                self.zeros(a) | values(a).clear_above()
            }
            (Op::Select, &[_, a, b]) => self.zeros(a) & self.zeros(b),
            // A value that comes later has none yet.
            (Op::Phi, inputs) => match Counter::of(&self.body, id) {
                Some(it) => (1 << (self.zeros(it.start) & self.zeros(it.step)).trailing_ones()) - 1,
                None => inputs.iter().fold(-1, |all, &input| all & self.zeros(input)),
            },
            _ => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::rules::tests::{OPERATIONS, WIDTH, evaluate};

    #[test]
    fn no_result_of_small_operands_has_a_bit_that_is_called_clear() {
        let masks = (0..16).map(|zeros| (zeros, range(zeros, WIDTH)));
        let constants = (-8..8).map(|it| (low_bits(!it, WIDTH), Interval::point(it)));
        let all: Vec<_> = masks.chain(constants).collect();
        let values = |(zeros, range): (i128, Interval)| {
            (range.min..=range.max).filter(move |value| value & zeros == 0)
        };
        assert!((0..16).all(|it: i128| values(all[it as usize]).count() == 16 >> it.count_ones()));
        for op in OPERATIONS {
            let mut found = 0;
            for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
                let zeros = of_binary(op, [a, b], WIDTH);
                found |= zeros;
                for (x, y) in values(a).flat_map(|x| values(b).map(move |y| (x, y))) {
                    let result = evaluate(op, Flags::empty(), x, y).unwrap_or(0);
                    assert_eq!(result & zeros, 0, "{op:?} {x} {y}");
                }
            }
            assert_ne!(found, 0, "{op:?}");
        }
    }
}
