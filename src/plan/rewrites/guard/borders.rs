//! Coordinates that are mirrored at a border, though nearly all are inside.
//!
//! ```text
//!   %r = srem (%y + 1), (2 * %n)                            ; where 0 <= %y - 1 and %y + 1 < %n
//!   %k = select (%r < %n), %r, 2 * %n - 1 - %r     =>       %k = %y + 1
//! ```
//!
//! The test finds that `n` is small, that the lowest coordinate is not negative, and that the highest is below
//! `n`, by a difference that is small too. So nothing has wrapped, and the divisor is at least `n`. Then each
//! remainder is its coordinate, and is below `n`. A wave at the border runs the general version.

use indexmap::IndexMap;

use super::neighbours::{MAX_OFFSET, Member, Neighbours};
use crate::facts::{NARROW, Sum};
use crate::ir::{Binary, Body, NodeId, Op, Predicate};
use crate::plan::stage::Stage;

pub struct Border {
    /// Each member is a remainder.
    pub coordinates: Neighbours,
    pub limit: NodeId,
    /// Each compare of a remainder with the limit, and its truth inside.
    pub compares: Vec<(NodeId, bool)>,
}

/// Looks through `i < 0 ? -1 - i : i`, which is `i` inside.
fn coordinate(body: &Body, dividend: NodeId) -> NodeId {
    let is_sign_of = |sign: NodeId, value| {
        body[sign].op == Op::Binary(Binary::AShr)
            && body[sign].operands[0] == value
            && body.constant_value(body[sign].operands[1]) == Some(i128::from(NARROW) - 1)
    };
    match (body[dividend].op, &body[dividend].operands[..]) {
        (Op::Binary(Binary::Xor), &[a, b]) if is_sign_of(a, b) => b,
        (Op::Binary(Binary::Xor), &[a, b]) if is_sign_of(b, a) => a,
        _ => dividend,
    }
}

/// What a divisor is about twice.
fn half(stage: &Stage, divisor: NodeId) -> Option<NodeId> {
    let Sum { atoms, offset: -2..=0, .. } = stage.facts.sum(divisor) else { return None };
    let &[(doubled, false)] = &atoms[..] else { return None };
    let node = &stage.body[doubled];
    (node.op == Op::Binary(Binary::Shl) && stage.body.constant_value(node.operands[1]) == Some(1))
        .then(|| node.operands[0])
}

/// A remainder is taken for a mirror's if its divisor is twice a size, and it is subtracted from something.
pub fn find(stage: &Stage) -> Vec<Border> {
    let body = stage.body;
    let (mut is_subtracted, mut compares) = (vec![false; body.len()], IndexMap::<_, Vec<_>>::new());
    for &id in &stage.order {
        match (body[id].op, &body[id].operands[..]) {
            (Op::Binary(Binary::Sub), &[_, value]) => is_subtracted[value.index()] = true,
            (Op::Binary(Binary::Xor), &[value, by]) if body.constant_value(by) == Some(-1) => {
                is_subtracted[value.index()] = true
            }
            (Op::Compare(Predicate::Less { .. }), &[a, b]) => {
                compares.entry((a, b)).or_default().push((id, true))
            }
            (Op::Compare(Predicate::GreaterOrEqual { .. }), &[a, b]) => {
                compares.entry((a, b)).or_default().push((id, false))
            }
            _ => {}
        }
    }
    let mut borders = IndexMap::new();
    for &user in stage
        .order
        .iter()
        .filter(|&&id| is_subtracted[id.index()] && body.width(id) == Some(NARROW))
    {
        let (Op::Divide(Binary::URem | Binary::SRem), &[dividend, divisor]) =
            (body[user].op, &body[user].operands[..])
        else {
            continue;
        };
        let Some(half) = half(stage, divisor).filter(|_| !body[divisor].divergent) else {
            continue;
        };
        let value = coordinate(body, dividend);
        let Sum { atoms, offset, .. } = stage.facts.sum(value);
        if atoms.is_empty() || offset.abs() > MAX_OFFSET {
            continue;
        }
        let border = borders.entry((atoms.clone(), half)).or_insert_with(|| Border {
            coordinates: Neighbours { atoms, members: Vec::new() },
            limit: half,
            compares: Vec::new(),
        });
        border.coordinates.members.push(Member {
            user,
            operand: 0,
            value,
            offset,
            is_signed: false,
        });
        border.compares.extend(compares.swap_remove(&(user, half)).into_iter().flatten());
    }
    borders.into_values().collect()
}
