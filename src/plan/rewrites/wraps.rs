//! Divides with a compare where the dividend is below twice the divisor, as on a periodic grid, in a ring
//! buffer or in a hash table's probe.
//!
//! ```text
//!   %t = add (%x - 1), %n         ; %x < %n
//!   %left = urem %t, %n                          =>     %left = umin(%t, %t - %n)
//! ```
//!
//! The dividend is a sum of the divisor, of values below that, and of others with known ranges. Say that as
//! integers they come to between 0 and `2n - 1`, for every divisor `n` from 1 on. The dividend is that sum
//! or has wrapped to less, so its quotient is whether it reaches `n`. If not, `t - n` wraps to more than `t`.
//! A neighbour that is two away has such bounds only from `n = 2` on. But by 1 every remainder is `n - 1`, so
//! it is enough to take no more than that.
//!
//! LLVM moves a probe's remainder to the top of its loop, where the first dividend may be anything. Then
//! only that one is divided, before the loop, and each later remainder is found where its dividend is.

use rustc_hash::FxHashMap;

use crate::emit::{Builder, Edits};
use crate::facts::counter::ends;
use crate::facts::{Sum, as_unsigned};
use crate::ir::{Binary, NodeId, Op, Place, Predicate};
use crate::plan::stage::{Draft, Stage};

/// How far a dividend goes.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Below,
    ToTheDivisor,
    BelowTwice,
    /// The same, unless the divisor is 1.
    MostlyBelowTwice,
}

pub fn compare(stage: &Stage) -> Draft {
    let body = stage.body;
    let (mut builder, mut edits, mut served) = (stage.builder(), Edits::default(), Vec::new());
    let mut reaches = FxHashMap::default();
    for &id in &stage.order {
        let (division, place) = (body.quotient_behind(id).unwrap_or(id), body.place(id));
        let (Op::Divide(op @ (Binary::UDiv | Binary::URem)), &[dividend, divisor]) =
            (body[division].op, &body[division].operands[..])
        else {
            continue;
        };
        let is_remainder = division != id || op.is_remainder();
        let value = match *reaches
            .entry(division)
            .or_insert_with(|| reach(stage, dividend, divisor, body.place(division)))
        {
            Some(reach) if is_remainder => {
                remainder(&mut builder, [dividend, divisor], reach, place)
            }
            Some(Reach::MostlyBelowTwice) => id,
            Some(_) => {
                let reaches = builder.compare(
                    Predicate::GreaterOrEqual { signed: false },
                    dividend,
                    divisor,
                    place,
                );
                builder.resize(reaches, stage.width(id), false, place)
            }
            None if op.is_remainder() => carried(stage, &mut builder, id).unwrap_or(id),
            None => id,
        };
        edits.replace(id, value);
        served.extend((value != id).then_some(id));
    }
    let remarks = stage.remark("Wrapped", &served, "divisions that take only a compare");
    Draft { body: edits.apply(builder.body), remarks }
}

fn reach(stage: &Stage, dividend: NodeId, divisor: NodeId, place: Place) -> Option<Reach> {
    let facts = stage.facts;
    facts.is_ranged(dividend).then_some(())?;
    let is_related = |id| facts.is_same(id, divisor) || facts.is_below(id, divisor, place);
    let (Sum { atoms, offset, .. }, width) =
        (facts.sum_until(dividend, is_related), stage.width(dividend));
    // The sum's least and most, each as so many divisors and a constant.
    let mut bounds = [(0, offset); 2];
    for (atom, is_negated) in atoms {
        let range = facts.at(atom, place);
        let [low, high] = match () {
            () if facts.is_same(atom, divisor) => [(1, 0); 2],
            () if facts.is_below(atom, divisor, place) => [(0, range.min.max(0)), (1, -1)],
            () => [(0, range.min), (0, range.max)],
        };
        let own = if is_negated { [high, low].map(|it| (-it.0, -it.1)) } else { [low, high] };
        bounds = [0, 1].map(|it| (bounds[it].0 + own[it].0, bounds[it].1 + own[it].1));
    }
    let least = as_unsigned(facts.at(divisor, place), width).min.max(1);
    let holds = |least: i128, (times, constant): (i128, i128)| {
        let margins = [bounds[0], (times - bounds[1].0, constant - bounds[1].1)];
        margins.iter().all(|&(times, constant)| times >= 0 && times * least + constant >= 0)
    };
    let all = [
        (Reach::Below, least, (1, -1)),
        (Reach::ToTheDivisor, least, (1, 0)),
        (Reach::BelowTwice, least, (2, -1)),
        (Reach::MostlyBelowTwice, 2, (2, -1)),
    ];
    all.into_iter().find(|it| holds(it.1, it.2)).map(|it| it.0)
}

fn remainder(
    builder: &mut Builder,
    [dividend, divisor]: [NodeId; 2],
    reach: Reach,
    place: Place,
) -> NodeId {
    match reach {
        Reach::Below => dividend,
        Reach::ToTheDivisor => builder.wrapped(dividend, divisor, place).0,
        Reach::BelowTwice => {
            let less = builder.binary(Binary::Sub, dividend, divisor, place);
            builder.binary(Binary::UMin, dividend, less, place)
        }
        Reach::MostlyBelowTwice => {
            let usual = remainder(builder, [dividend, divisor], Reach::BelowTwice, place);
            let most = builder.shift(divisor, -1, place);
            builder.binary(Binary::UMin, usual, most, place)
        }
    }
}

/// A phi that is the remainder of another. The first division may run where the old one doesn't, so its divisor
/// is frozen and is at least 1. That changes it only where the old one is undefined behaviour.
fn carried(stage: &Stage, builder: &mut Builder, id: NodeId) -> Option<NodeId> {
    let (body, header) = (stage.body, stage.body.place(id).block);
    let [phi, divisor] = body[id].operands[..].try_into().ok()?;
    let cycle = body.cfg[header].innermost?;
    let [one, other] = body.cfg[header].predecessors[..].try_into().ok()?;
    let [entry, latch] = [one.min(other), one.max(other)].map(|it| body.end_of(it));
    let is_first = body.cfg[cycle].header == header
        && body[phi].op == Op::Phi
        && body.place(phi).block == header
        && body.is_available(divisor, entry);
    let [start, next] = is_first.then(|| ends(body, phi, &body.cfg[cycle]))??;
    let reach = reach(stage, next, divisor, latch)
        .filter(|_| next != latch.before && start != entry.before)?;

    let new = builder.body.add_phi_beside(phi, stage.width(phi));
    let positive = builder.positive(divisor, entry);
    let first = builder.divide(Binary::URem, start, positive, entry);
    let later = remainder(builder, [next, divisor], reach, latch);
    builder.body.set_operand(new, usize::from(one > other), first);
    builder.body.set_operand(new, usize::from(one < other), later);
    Some(new)
}
