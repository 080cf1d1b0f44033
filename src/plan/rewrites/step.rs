//! Steps a quotient and a remainder through a loop, instead of dividing on each trip.
//!
//! ```text
//!   for %k from %start:              %q, %r = %start / %n, %start % %n
//!     %row = %k / %n          =>     for %k from %start:
//!     %column = %k % %n                %row, %column = %q, %r
//!                                      %q, %r = %r + 1 == %n ? (%q + 1, 0) : (%q, %r + 1)
//! ```
//!
//! The dividend is a counter that goes up by one, or that plus an invariant. Neither is ever negative, so
//! as unsigned it never wraps, and by induction it is `q * n + r` with `r < n` on every trip. Any other
//! step would need a second division before the loop, and then a multiplier is cheaper.
//!
//! The first division may run where the old one doesn't. So its divisor is frozen and is at least 1,
//! which changes it only where the old division has undefined behaviour. A signed division goes by the
//! divisor's magnitude, and then takes its sign.

use indexmap::IndexMap;

use crate::emit::{Builder, Edits};
use crate::facts::counter::Counter;
use crate::ir::{Binary, LoopId, NodeId, Op, Place};
use crate::plan::stage::{Draft, Stage};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Stepping {
    phi: NodeId,
    start: NodeId,
    /// What is added to the counter.
    addend: Option<NodeId>,
    divisor: NodeId,
    has_sign: bool,
    cycle: LoopId,
}

pub fn step(stage: &Stage) -> Draft {
    let body = stage.body;
    let (mut builder, mut edits, mut stepped) = (stage.builder(), Edits::default(), Vec::new());
    let mut made = IndexMap::new();
    for &id in &stage.order {
        let Op::Divide(op) = body[id].op else { continue };
        let Some(stepping) = stepping(stage, id, op) else { continue };
        let ([quotient, remainder], sign) =
            *made.entry(stepping).or_insert_with(|| make(stage, &mut builder, stepping));
        let place = body.place(id);
        edits.replace(
            id,
            if op.is_remainder() { remainder } else { builder.with_sign(quotient, sign, place) },
        );
        stepped.push(id);
    }
    let remarks = stage.remark("Stepped", &stepped, "divisions that are stepped through a loop");
    Draft { body: edits.apply(builder.body), remarks }
}

fn stepping(stage: &Stage, division: NodeId, op: Binary) -> Option<Stepping> {
    let (Stage { body, facts, .. }, cfg) = (stage, &stage.body.cfg);
    let [dividend, divisor] = body[division].operands[..].try_into().ok()?;
    let parts = match (body[dividend].op, &body[dividend].operands[..]) {
        (Op::Binary(Binary::Add), &[a, b]) => vec![(a, Some(b)), (b, Some(a))],
        _ => vec![(dividend, None)],
    };
    parts.into_iter().find_map(|(phi, addend): (NodeId, Option<NodeId>)| {
        let Counter { start, step, subtracts, .. } = Counter::of(body, phi)?;
        let (header, block) = (body.place(phi).block, body.place(division).block);
        let cycle = cfg[header].innermost?;
        let is_fixed = |id| body.is_available(id, body.before_loop(cycle));
        let is_natural = |id| facts.is_ranged(id) && facts.at(id, body.start_of(header)).min >= 0;
        let is_stepped = !subtracts
            && body.constant_value(step) == Some(1)
            && stage.width(phi) > 1
            && cfg[cycle].contains(block)
            && [start, divisor].into_iter().chain(addend).all(is_fixed)
            && addend.into_iter().chain([phi]).all(is_natural)
            && (!op.is_signed() || facts.operand(division, 0).min >= 0);
        let has_sign = is_stepped && op.is_signed() && facts.operand(division, 1).min < 0;
        is_stepped.then_some(Stepping { phi, start, addend, divisor, has_sign, cycle })
    })
}

/// The phis of the quotient and the remainder, and the divisor's sign.
fn make(stage: &Stage, builder: &mut Builder, stepping: Stepping) -> ([NodeId; 2], Option<NodeId>) {
    let (body, width) = (stage.body, stage.width(stepping.phi));
    let (before, ty) = (body.before_loop(stepping.cycle), body[stepping.phi].ty);
    let [zero, one, top] = [0, 1, i128::from(width) - 1].map(|it| builder.body.constant(width, it));
    let frozen = builder.make(Op::Freeze, ty, &[stepping.divisor], before);
    let sign = stepping.has_sign.then(|| builder.binary(Binary::AShr, frozen, top, before));
    let magnitude = builder.with_sign(frozen, sign, before);
    let divisor = builder.binary(Binary::UMax, magnitude, one, before);

    let first = stepping
        .addend
        .map_or(stepping.start, |addend| builder.add(addend, stepping.start, before));
    let starts = if builder.body.constant_value(first) == Some(0) {
        [zero; 2]
    } else {
        let quotient = builder.divide(Binary::UDiv, first, divisor, before);
        let product = builder.binary(Binary::Mul, quotient, divisor, before);
        [quotient, builder.binary(Binary::Sub, first, product, before)]
    };
    let phis = [(); 2].map(|()| builder.body.add_phi_beside(stepping.phi, width));
    let header = body.place(stepping.phi).block;
    // Lanes that differ in any of these differ in both phis, on every trip.
    for phi in phis {
        [first, divisor].into_iter().for_each(|input| builder.body.set_operand(phi, 0, input));
    }
    for (edge, &from) in body.cfg[header].predecessors.iter().enumerate() {
        let is_back = body.cfg[stepping.cycle].contains(from);
        let values = if is_back { next(builder, phis, divisor, body.end_of(from)) } else { starts };
        phis.into_iter()
            .zip(values)
            .for_each(|(phi, value)| builder.body.set_operand(phi, edge, value));
    }
    (phis, sign)
}

fn next(
    builder: &mut Builder,
    [quotient, remainder]: [NodeId; 2],
    divisor: NodeId,
    place: Place,
) -> [NodeId; 2] {
    let more = builder.shift(remainder, 1, place);
    let (remainder, carry) = builder.wrapped(more, divisor, place);
    [builder.add(quotient, carry, place), remainder]
}
