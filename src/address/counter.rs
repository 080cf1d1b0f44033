//! Bounds on a loop's counters, from the tests that end the loop.
//!
//! Proofs rest on these bounds, so ScalarEvolution is not asked for them. It gives two phis with
//! one start and one step the `nsw` of either, though the other may wrap.
//!
//! A *counter* is a header's phi that comes back as itself plus a step. Say that its steps go up,
//! and that every way back has passed the test `counter < limit` or `counter + step < limit`. By
//! induction it is then at most its start or the limit plus a step, so long as one step more
//! doesn't wrap. That bounds the trips, and the trips bound every other counter.

use super::Interval;
use crate::ir::{Binary, Body, Flags, Loop, LoopId, NodeId, Op, Relation, Test};

/// Only so many of the blocks that every trip passes, the last ones, are searched for a test.
const MAX_BLOCKS: usize = 32;

pub struct Counter {
    pub phi: NodeId,
    pub start: NodeId,
    /// `phi + step` or `phi - step`.
    pub next: NodeId,
    pub step: NodeId,
    pub subtracts: bool,
}

impl Counter {
    pub fn of(body: &Body, phi: NodeId) -> Option<Self> {
        let block = body[phi].place.filter(|_| body[phi].op == Op::Phi)?.block;
        let cycle =
            Some(&body.cfg[body.cfg[block].innermost?]).filter(|cycle| cycle.header == block)?;
        let [start, next] = ends(body, phi, cycle)?;
        let (step, subtracts) = match (body[next].op, &body[next].operands[..]) {
            (Op::Binary(Binary::Add), &[a, b]) if a == phi || b == phi => {
                (if a == phi { b } else { a }, false)
            }
            (Op::Binary(Binary::Sub), &[a, b]) if a == phi => (b, true),
            _ => return None,
        };
        Some(Self { phi, start, next, step, subtracts })
    }
}

/// The one value with which a header's phi enters its loop, and the one with which it comes back.
pub fn ends(body: &Body, phi: NodeId, cycle: &Loop) -> Option<[NodeId; 2]> {
    let only_value = |inside: bool| {
        let edges = body[phi].operands.iter().zip(&body.cfg[cycle.header].predecessors);
        let mut values = edges.filter(|edge| cycle.contains(*edge.1) == inside).map(|edge| *edge.0);
        let first = values.next()?;
        values.all(|value| value == first).then_some(first)
    };
    Some([only_value(false)?, only_value(true)?])
}

/// Tests that a trip has passed whenever it goes back to the header.
pub fn tests_to_go_on(body: &Body, id: LoopId) -> Vec<Test> {
    let (cfg, header) = (&body.cfg, body.cfg[id].header);
    let latches: Vec<_> =
        cfg[header].predecessors.iter().copied().filter(|&from| cfg[id].contains(from)).collect();
    let mut tests =
        if let [only] = latches[..] { body.tests_on_edge(only, header) } else { Vec::new() };
    let last = latches.into_iter().reduce(|a, b| cfg.common_dominator(a, b));
    let passed = std::iter::successors(last, |&block| cfg[block].dominator);
    tests.extend(
        passed
            .take_while(|&block| block != header)
            .take(MAX_BLOCKS)
            .flat_map(|block| body.tests_on_entry(block)),
    );
    tests
}

/// Bounds on the loop's counters, wherever they are not poison. `known` has those of other values.
pub fn bounds(
    body: &Body,
    id: LoopId,
    known: impl Fn(NodeId) -> Interval,
) -> Vec<(NodeId, Interval)> {
    let nodes = body.cfg[body.cfg[id].header].nodes.clone().map(NodeId::new);
    let phis = nodes.take_while(|&phi| body[phi].op == Op::Phi);
    let walks: Vec<_> =
        phis.filter_map(|phi| Walk::new(body, Counter::of(body, phi)?, &known)).collect();
    let tests = tests_to_go_on(body, id);
    let ended = |walk: &Walk| tests.iter().filter_map(|test| walk.end(body, test, &known)).min();
    let ends: Vec<_> = walks.iter().map(ended).collect();
    let trips = walks
        .iter()
        .zip(&ends)
        .filter_map(|(walk, &end)| Some(end?.checked_sub(walk.start.min)? / walk.step.min))
        .min();
    let bound = |(walk, end): (&Walk, Option<i128>)| {
        let by_trips =
            trips.and_then(|trips| walk.start.max.checked_add(trips.checked_mul(walk.step.max)?));
        let cannot_wrap = body[walk.counter.next].flags.contains(Flags::NSW).then_some(walk.most);
        let ends = [end, by_trips.filter(|&end| end <= walk.most), cannot_wrap];
        let range = Interval { min: walk.start.min, max: ends.into_iter().flatten().min()? };
        Some((walk.counter.phi, range.mul(Interval::point(walk.sign))?))
    };
    walks.iter().zip(ends).filter_map(bound).collect()
}

/// A counter times `sign`, which makes its steps positive.
struct Walk {
    counter: Counter,
    sign: i128,
    start: Interval,
    step: Interval,
    /// The most that it can be without wrapping.
    most: i128,
}

impl Walk {
    fn new(body: &Body, counter: Counter, known: impl Fn(NodeId) -> Interval) -> Option<Self> {
        let step =
            known(counter.step).mul(Interval::point(if counter.subtracts { -1 } else { 1 }))?;
        let sign = if step.min > 0 { 1 } else { (step.max < 0).then_some(-1)? };
        let turned = |bounds: Interval| bounds.mul(Interval::point(sign));
        let most = turned(Interval::signed(body.width(counter.phi)?))?.max;
        Some(Self {
            sign,
            start: turned(known(counter.start))?,
            step: turned(step)?,
            most,
            counter,
        })
    }

    /// The most that it can be, if this test keeps it from wrapping.
    fn end(&self, body: &Body, test: &Test, known: impl Fn(NodeId) -> Interval) -> Option<i128> {
        let Counter { phi, next, .. } = self.counter;
        let is_left = [phi, next].contains(&test.left);
        let (tested, limit) =
            if is_left { (test.left, test.right) } else { (test.right, test.left) };
        let (plain, is_ahead) = (known(limit), tested == next);
        let limit = plain.mul(Interval::point(self.sign)).filter(|_| is_ahead || tested == phi)?;
        let stops_it = is_left == (self.sign > 0);
        // What is below a limit that isn't negative, as unsigned, is below it as signed.
        let is_signed = |signed: bool| signed || self.sign > 0 && plain.min >= 0;
        let passes = match test.relation {
            Relation::Less { signed } if stops_it && is_signed(signed) => {
                limit.max.checked_sub(1)?
            }
            Relation::LessOrEqual { signed } if stops_it && is_signed(signed) => limit.max,
            Relation::Unequal => self.last_before(limit, is_ahead)?,
            _ => return None,
        };
        let end = self.start.max.max(if is_ahead {
            passes
        } else {
            passes.checked_add(self.step.max)?
        });
        // A sum that is tested is not poison.
        let is_tested_sum_exact = is_ahead && body[next].flags.contains(Flags::NSW);
        let reach =
            if is_ahead && !is_tested_sum_exact { end.checked_add(self.step.max)? } else { end };
        (reach <= self.most).then_some(end)
    }

    /// The last value before the limit, if the steps are sure to land on it.
    fn last_before(&self, limit: Interval, is_ahead: bool) -> Option<i128> {
        let first = if is_ahead { self.start.add(self.step)? } else { self.start };
        let is_fixed = [first, self.step, limit].iter().all(|bounds| bounds.min == bounds.max);
        // A limit that changes from trip to trip could be stepped over.
        let lands = limit.min == limit.max
            && (self.step.max == 1
                || is_fixed && limit.min.checked_sub(first.min)? % self.step.min == 0);
        (lands && first.max <= limit.min).then(|| limit.max.checked_sub(self.step.max))?
    }
}
