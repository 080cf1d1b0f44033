//! Removes what the ranges of its operands decide, and makes signed division unsigned.
//!
//! ```text
//!   %wraps = icmp slt %j, 0          ; %j is in [0, n)
//!   %k = select %wraps, %j + %n, %j        =>    %j
//!   %q = sdiv %j, %m                 ; %m > 0    udiv %j, %m
//! ```
//!
//! Each new value equals the old one for all operands in their ranges. If an operand is poison
//! instead, so was the old value, or it was not chosen. A new division has the old one's place and
//! operands, and an unsigned one is defined wherever a signed one is.

use crate::emit::{Builder, Edits};
use crate::facts::{Interval, NARROW};
use crate::ir::{Binary, Cast, NodeId, Op, Place};
use crate::plan::stage::{Draft, Stage};

pub fn decide(stage: &Stage) -> Draft {
    let Stage { body, facts, .. } = *stage;
    let (mut builder, mut edits) = (stage.builder(), Edits::default());
    let mut decided = Vec::new();
    for &id in &stage.order {
        let place = body.place(id);
        match body[id].op {
            Op::Branch(_) => {
                let condition = body[id].operands[0];
                if let Some(truth) = facts.at(condition, place).as_point() {
                    edits.set_operand(id, 0, builder.body.constant(1, truth));
                }
            }
            // What comes by an edge that is never taken need not be computed.
            Op::Phi if facts.is_ranged(id) && !body.is_trivial_phi(id) => {
                let zero = builder.body.constant(stage.width(id), 0);
                for (index, &from) in body.cfg[place.block].predecessors.iter().enumerate() {
                    if !facts.can_take(from, place.block) {
                        edits.set_operand(id, index, zero);
                    }
                }
            }
            _ => {}
        }
        if let Some(value) = simpler(stage, &mut builder, id) {
            edits.replace(id, value);
            decided.push(id);
        }
    }
    let remark = stage.remark("Decided", &decided, "operations that their ranges simplify");
    Draft { body: edits.apply(builder.body), remarks: remark }
}

fn simpler(stage: &Stage, builder: &mut Builder, id: NodeId) -> Option<NodeId> {
    let Stage { body, facts, .. } = *stage;
    let node = &body[id];
    let place = body.place(id);
    if node.op == Op::Select
        && let Some(truth) = facts.operand(id, 0).as_point()
    {
        return Some(node.operands[if truth == 0 { 2 } else { 1 }]);
    }
    if !facts.is_ranged(id) || !node.op.is_arithmetic() && node.op.division().is_none() {
        return None;
    }
    let width = stage.width(id);
    if let Some(value) = facts.of(id).as_point() {
        return Some(builder.body.constant(width, value));
    }
    if let Some((value, bits)) = facts.low_part(id) {
        return facts.at(value, place).fits(bits, true).then_some(value);
    }
    if let Op::Compare(how) = node.op {
        let [a, b] = [0, 1].map(|index| whole(stage, node.operands[index], place));
        let (a, b) = a.zip(b).filter(|&(a, b)| body[a].ty == body[b].ty)?;
        return Some(builder.compare(how, a, b, place));
    }
    let (Op::Binary(op) | Op::Divide(op)) = node.op else { return None };
    let [a, b] = [0, 1].map(|index| facts.operand(id, index));
    if let Some(index) = unchanged(op, a, b) {
        return Some(node.operands[index]);
    }
    if let Some(value) = within_a_run(stage, builder, id) {
        return Some(value);
    }
    let unsigned = if op.is_remainder() { Binary::URem } else { Binary::UDiv };
    (op.is_signed() && a.min >= 0 && b.min >= 0)
        .then(|| builder.divide(unsigned, node.operands[0], node.operands[1], place))
}

/// Divides `x + k` as `x`, where `x` and the divisor are multiples of a power of two that is above `k`. No multiple
/// of the divisor then lies in `(x, x + k]`, and the sum does not wrap. So `(8i + 3) % 96` is `8i % 96 + 3`.
fn within_a_run(stage: &Stage, builder: &mut Builder, id: NodeId) -> Option<NodeId> {
    let (&Stage { body, facts, .. }, place) = (stage, stage.body.place(id));
    let division = body.quotient_behind(id).unwrap_or(id);
    let (op, &[sum, divisor]) = (body[division].op.division()?, &body[division].operands[..])
    else {
        return None;
    };
    let (Op::Binary(Binary::Add | Binary::Or), &[x, k]) = (body[sum].op, &body[sum].operands[..])
    else {
        return None;
    };
    let by = body.constant_value(divisor).filter(|&it| it > 0 && it.count_ones() > 1)?;
    let run = 1 << by.trailing_zeros().min(facts.zeros(x).trailing_ones());
    ((0..run).contains(&body.constant_value(k)?) && facts.at(x, place).min >= 0).then_some(())?;
    if division == id && !op.is_remainder() {
        return Some(builder.divide(Binary::UDiv, x, divisor, place));
    }
    let remainder = builder.divide(Binary::URem, x, divisor, place);
    Some(builder.add(remainder, k, place))
}

/// What a word is cut from, if that is its extension with a sign, which keeps every order. A test of it then
/// bounds its other uses, such as a remainder. `narrow` makes the compare one of words again.
fn whole(Stage { body, facts, .. }: &Stage, word: NodeId, place: Place) -> Option<NodeId> {
    let is_cut = body[word].op == Op::Cast(Cast::Trunc) && body.width(word) == Some(NARROW);
    let value = is_cut.then(|| body[word].operands[0])?;
    (facts.is_ranged(value) && facts.at(value, place).fits(NARROW, true)).then_some(value)
}

/// Which operand the result always equals.
fn unchanged(op: Binary, a: Interval, b: Interval) -> Option<usize> {
    let is_unsigned = a.min >= 0 && b.min >= 0;
    let lesser = [a.max <= b.min, b.max <= a.min].iter().position(|&is| is);
    let is_mask = |mask: i128| mask >= 0 && mask & (mask + 1) == 0 && a.min >= 0 && a.max <= mask;
    let zero = [b, a].iter().position(|it| it.as_point() == Some(0));
    match op {
        Binary::SMin => lesser,
        Binary::SMax => lesser.map(|index| 1 - index),
        Binary::UMin if is_unsigned => lesser,
        Binary::UMax if is_unsigned => lesser.map(|index| 1 - index),
        Binary::URem | Binary::SRem => (a.min >= 0 && a.max < b.min).then_some(0),
        Binary::And => b.as_point().is_some_and(is_mask).then_some(0),
        Binary::Add | Binary::Or | Binary::Xor => zero,
        Binary::Sub => zero.filter(|&index| index == 0),
        _ => None,
    }
}
