//! The range of an operation's result, from those of its operands. There are no other such rules.

use super::scope::Scope;
use super::{Facts, Interval, WIDE};
use crate::ir::{Binary, Cast, Flags, NodeId, Op, Predicate};

/// The unsigned values of the bits that have these signed ones.
pub fn as_unsigned(range: Interval, width: u32) -> Interval {
    match range {
        Interval { min: 0.., .. } => range,
        Interval { min, max: max @ ..0 } => {
            Interval { min: min + (1 << width), max: max + (1 << width) }
        }
        _ => Interval { min: 0, max: (1 << width) - 1 },
    }
}

/// The signed values of the low bits of these integers.
pub fn as_signed(range: Interval, width: u32) -> Interval {
    let [min, max] = [range.min, range.max].map(|end| crate::ir::wrap(end, width));
    let is_whole = range.max.checked_sub(range.min) == Some(max - min);
    if is_whole { Interval { min, max } } else { Interval::signed(width) }
}

fn truth(is_true: bool, is_false: bool) -> Interval {
    Interval { min: -i128::from(!is_false), max: -i128::from(is_true && !is_false) }
}

fn compare(predicate: Predicate, a: Interval, b: Interval, width: u32) -> Interval {
    let (signed, gap, a, b) = match predicate {
        Predicate::Equal | Predicate::Unequal => {
            let (same, apart) = (a.as_point().is_some() && a == b, a.max < b.min || b.max < a.min);
            let is_equal = predicate == Predicate::Equal;
            return if is_equal { truth(same, apart) } else { truth(apart, same) };
        }
        Predicate::Less { signed } => (signed, 1, a, b),
        Predicate::LessOrEqual { signed } => (signed, 0, a, b),
        Predicate::Greater { signed } => (signed, 1, b, a),
        Predicate::GreaterOrEqual { signed } => (signed, 0, b, a),
    };
    let [a, b] = [a, b].map(|it| if signed { it } else { as_unsigned(it, width) });
    truth(a.max + gap <= b.min, a.min + gap > b.max)
}

/// A divisor of zero is undefined behaviour, and so is a quotient that overflows.
fn divide(op: Binary, a: Interval, b: Interval, width: u32) -> Interval {
    let [a, b] = [a, b].map(|it| if op.is_signed() { it } else { as_unsigned(it, width) });
    let largest = |range: Interval| range.max.max(-range.min).max(1);
    match op.is_remainder() {
        true => {
            Interval { min: a.min.clamp(1 - largest(b), 0), max: a.max.clamp(0, largest(b) - 1) }
        }
        false if b.min < 0 => Interval { min: -largest(a), max: largest(a) },
        false => {
            let by = |divisor: i128| Interval { min: a.min / divisor, max: a.max / divisor };
            by(b.min.max(1)).union(by(b.max.max(1)))
        }
    }
}

/// The shifts that are not poison.
fn shifts(by: Interval, width: u32) -> Option<Interval> {
    let bits = as_unsigned(by, width).within(Interval { min: 0, max: i128::from(width) - 1 });
    Some(bits).filter(|bits| bits.max < width.into())
}

/// A sum, a difference, a product or a left shift, as an integer that doesn't wrap.
pub fn exact(op: Binary, a: Interval, b: Interval, width: u32) -> Option<Interval> {
    match op {
        Binary::Add => a.add(b),
        Binary::Sub => a.sub(b),
        Binary::Mul => a.mul(b),
        Binary::Shl if width <= WIDE => shifts(b, width)
            .and_then(|bits| a.mul(Interval { min: 1 << bits.min, max: 1 << bits.max })),
        _ => None,
    }
}

/// The signed result, where it is not poison.
pub fn binary(op: Binary, flags: Flags, a: Interval, b: Interval, width: u32) -> Option<Interval> {
    let all = (width <= WIDE).then(|| Interval::signed(width))?;
    let shifted = |a: Interval| {
        let by = |bits: i128| Interval { min: a.min >> bits, max: a.max >> bits };
        shifts(b, width).map(|bits| by(bits.min).union(by(bits.max)))
    };
    let unsigned = [a, b].map(|it| as_unsigned(it, width));
    let ends = |[a, b]: [Interval; 2], pick: fn(i128, i128) -> i128| Interval {
        min: pick(a.min, b.min),
        max: pick(a.max, b.max),
    };
    let result = match op {
        Binary::Sub if flags.contains(Flags::NUW) && a.min >= 0 => {
            Interval { min: 0, max: a.max }.within(a.sub(b)?)
        }
        Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl => exact(op, a, b, width)?,
        Binary::LShr => shifted(unsigned[0])?,
        Binary::AShr => shifted(a)?,
        Binary::UDiv | Binary::URem | Binary::SDiv | Binary::SRem => divide(op, a, b, width),
        Binary::UMin => ends(unsigned, i128::min),
        Binary::UMax => ends(unsigned, i128::max),
        Binary::SMin => ends([a, b], i128::min),
        Binary::SMax => ends([a, b], i128::max),
        Binary::And | Binary::Or | Binary::Xor => {
            let sum = a.add(b).filter(|_| flags.contains(Flags::DISJOINT));
            [bitwise(op, a, b), bitwise(op, b, a), sum]
                .into_iter()
                .flatten()
                .fold(all, Interval::within)
        }
        Binary::SSubSat | Binary::USubSat => return None,
    };
    Some(if flags.contains(Flags::NSW) { all.within(result) } else { as_signed(result, width) })
}

/// What the second operand can do to the first.
fn bitwise(op: Binary, a: Interval, b: Interval) -> Option<Interval> {
    match (op, b.as_point()) {
        (Binary::And, Some(-1)) => Some(a),
        (Binary::Or, Some(-1)) => Some(b),
        (Binary::Xor, Some(-1)) => Some(Interval { min: !a.max, max: !a.min }),
        _ if b.min < 0 => None,
        (Binary::And, _) => Some(Interval { min: 0, max: b.max }),
        _ => Some(Interval { min: a.min & b.clear_above(), max: a.max | !b.clear_above() }),
    }
}

impl Facts<'_> {
    /// None if its operands say nothing of it.
    pub(super) fn derived(&self, id: NodeId, scope: Scope, depth: u32) -> Option<Interval> {
        let (body, node, width) = (&self.body, &self.body[id], self.width(id));
        let range = |id| self.is_ranged(id).then(|| self.under(id, scope, depth));
        let operand = |index: usize| range(node.operands[index]);
        match node.op {
            Op::Binary(op) | Op::Divide(op) => {
                if let Some(division) = body.quotient_behind(id) {
                    let is_signed = body[division].op.division()?.is_signed();
                    let op = if is_signed { Binary::SRem } else { Binary::URem };
                    let [a, b] = [0, 1].map(|index| range(body[division].operands[index]));
                    return binary(op, Flags::empty(), a?, b?, width);
                }
                let kept = self
                    .low_part(id)
                    .and_then(|(value, bits)| range(value).filter(|range| range.fits(bits, true)));
                kept.or_else(|| binary(op, node.flags, operand(0)?, operand(1)?, width))
            }
            Op::Cast(Cast::ZExt) => {
                let from = self.width(node.operands[0]);
                let range = if node.flags.contains(Flags::NNEG) {
                    operand(0)?
                } else {
                    as_unsigned(operand(0)?, from)
                };
                let min = self.is_nonzero(node.operands[0], scope).into();
                Some(Interval { min, max: (1 << from) - 1 }.within(range))
            }
            Op::Cast(Cast::SExt) | Op::Barrier | Op::Tested { .. } => operand(0),
            Op::Cast(Cast::Trunc) => Some(as_signed(operand(0)?, width)),
            Op::LeadingZeros => Some(Interval { min: 0, max: i128::from(width) - 1 }),
            Op::Compare(how) => {
                Some(compare(how, operand(0)?, operand(1)?, self.width(node.operands[0])))
            }
            Op::Select => {
                let condition = operand(0)?;
                let arm = |index: usize| {
                    let (value, tests) =
                        (node.operands[index], body.tests(node.operands[0], index == 1));
                    self.passing(value, self.under(value, scope, depth), &tests, scope, depth)
                };
                let chosen = [(1, condition.min < 0), (2, condition.max == 0)];
                chosen.into_iter().filter(|it| it.1).map(|it| arm(it.0)).reduce(Interval::union)
            }
            _ => None,
        }
    }

    /// For `ashr (shl x, k), k`: `x`, and how many of its bits are kept.
    pub fn low_part(&self, id: NodeId) -> Option<(NodeId, u32)> {
        let body = &self.body;
        let (Op::Binary(Binary::AShr), &[shifted, by]) = (body[id].op, &body[id].operands[..])
        else {
            return None;
        };
        let bits =
            body.constant_value(by).filter(|&bits| 0 < bits && bits < self.width(id).into())?;
        (body[shifted].op == Op::Binary(Binary::Shl) && body[shifted].operands[1] == by)
            .then(|| (body[shifted].operands[0], self.width(id) - bits as u32))
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::ir::{low_bits, wrap};

    pub const WIDTH: u32 = 4;
    pub const OPERATIONS: [Binary; 17] = {
        use Binary::*;
        [
            Add, Sub, Mul, Shl, LShr, AShr, And, Or, Xor, UDiv, URem, SDiv, SRem, UMin, UMax, SMin,
            SMax,
        ]
    };

    fn pairs() -> impl Iterator<Item = (Interval, Interval)> {
        let ranges = || (-8..8).flat_map(|min| (min..8).map(move |max| Interval { min, max }));
        ranges().flat_map(move |a| ranges().map(move |b| (a, b)))
    }

    fn values(a: Interval, b: Interval) -> impl Iterator<Item = (i128, i128)> {
        (a.min..=a.max).flat_map(move |x| (b.min..=b.max).map(move |y| (x, y)))
    }

    /// None for poison, and for undefined behaviour.
    pub fn evaluate(op: Binary, flags: Flags, x: i128, y: i128) -> Option<i128> {
        let (u, v) = (low_bits(x, WIDTH), low_bits(y, WIDTH));
        let bits = (v < WIDTH.into()).then_some(v);
        let result = match op {
            Binary::Add => x + y,
            Binary::Sub => (!flags.contains(Flags::NUW) || u >= v).then_some(x - y)?,
            Binary::Mul => x * y,
            Binary::Shl => x << bits?,
            Binary::LShr => u >> bits?,
            Binary::AShr => x >> bits?,
            Binary::And => x & y,
            Binary::Or => (!flags.contains(Flags::DISJOINT) || x & y == 0).then_some(x | y)?,
            Binary::Xor => x ^ y,
            Binary::UDiv => u.checked_div(v)?,
            Binary::URem => u.checked_rem(v)?,
            Binary::SDiv => x.checked_div(y).filter(|&it| it < 8)?,
            Binary::SRem => x.checked_rem(y)?,
            Binary::UMin => u.min(v),
            Binary::UMax => u.max(v),
            Binary::SMin => x.min(y),
            Binary::SMax => x.max(y),
            _ => unreachable!("it has no range"),
        };
        Some(wrap(result, WIDTH)).filter(|&it| it == result || !flags.contains(Flags::NSW))
    }

    #[test]
    fn every_result_of_small_operands_is_in_its_range() {
        use Binary::*;
        let flagged = [Add, Sub, Mul, Shl].map(|op| (op, Flags::NSW));
        let others = [(Sub, Flags::NUW), (Sub, Flags::NUW | Flags::NSW), (Or, Flags::DISJOINT)];
        for (op, flags) in
            OPERATIONS.map(|op| (op, Flags::empty())).into_iter().chain(flagged).chain(others)
        {
            let mut bounded = 0;
            for (a, b) in pairs() {
                let Some(range) = binary(op, flags, a, b, WIDTH) else { continue };
                bounded += usize::from(range != Interval::signed(WIDTH));
                for result in values(a, b).filter_map(|(x, y)| evaluate(op, flags, x, y)) {
                    assert!(
                        range.contains(Interval::point(result)),
                        "{op:?} {flags:?} {a:?} {b:?}"
                    );
                }
            }
            assert!(bounded > 0, "{op:?}");
        }
    }

    #[test]
    fn a_compare_is_decided_only_if_all_values_agree() {
        type Holds = fn(i128, i128) -> bool;
        let ordered = |signed| -> [(Predicate, bool, Holds); 6] {
            [
                (Predicate::Equal, signed, |x, y| x == y),
                (Predicate::Unequal, signed, |x, y| x != y),
                (Predicate::Less { signed }, signed, |x, y| x < y),
                (Predicate::LessOrEqual { signed }, signed, |x, y| x <= y),
                (Predicate::Greater { signed }, signed, |x, y| x > y),
                (Predicate::GreaterOrEqual { signed }, signed, |x, y| x >= y),
            ]
        };
        for (how, signed, holds) in [true, false].into_iter().flat_map(ordered) {
            let view = |value| if signed { value } else { low_bits(value, WIDTH) };
            for (a, b) in pairs() {
                let found = values(a, b).map(|(x, y)| -i128::from(holds(view(x), view(y))));
                let found = found.map(Interval::point).reduce(Interval::union).unwrap();
                let range = compare(how, a, b, WIDTH);
                assert!(range == found || !signed && range.contains(found), "{how:?} {a:?} {b:?}");
            }
        }
    }
}
