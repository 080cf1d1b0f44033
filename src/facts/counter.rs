//! Bounds on a loop's counters, from the tests that end the loop.
//!
//! Proofs rest on these bounds, so ScalarEvolution is not asked for them. It gives two phis with
//! one start and one step the `nsw` of either, though the other may wrap.
//!
//! A *counter* is a header's phi that comes back as itself plus a step. Say that its steps go up,
//! and that every way back has passed the test `counter < limit` or `counter + step < limit`. By
//! induction it is then at most its start or the limit plus a step, so long as one step more
//! doesn't wrap. That bounds the trips, and the trips bound every other counter.

use rustc_hash::FxHashMap;

use super::{Facts, Interval};
use crate::ir::{Binary, BlockId, Body, Flags, Loop, LoopId, NodeId, Op, Place, Relation, Test};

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

    /// Those of the loop that a block heads.
    pub fn all(body: &Body, header: BlockId) -> impl Iterator<Item = Self> {
        let nodes = body.cfg[header].nodes.clone().map(NodeId::new);
        nodes.take_while(|&id| body[id].op == Op::Phi).filter_map(|phi| Self::of(body, phi))
    }

    /// What a test says of it, if its steps have this sign. None unless that may stop them.
    pub fn stop(&self, test: &Test, sign: i128) -> Option<Stop> {
        let is_left = [self.phi, self.next].contains(&test.left);
        let (tested, limit) =
            if is_left { (test.left, test.right) } else { (test.right, test.left) };
        let stops_it = match test.relation {
            Relation::Equal => false,
            Relation::Unequal => true,
            Relation::Less { signed } | Relation::LessOrEqual { signed } => {
                is_left == (sign > 0) && (signed || sign > 0)
            }
        };
        let stop = Stop { limit, relation: test.relation, is_ahead: tested == self.next };
        (stops_it && (stop.is_ahead || tested == self.phi)).then_some(stop)
    }
}

/// A counter is short of a limit, or else differs from it.
#[derive(Clone, Copy)]
pub struct Stop {
    pub limit: NodeId,
    pub relation: Relation,
    /// It is tested with the step added.
    pub is_ahead: bool,
}

impl Stop {
    /// If so, it holds of the signed values only where the limit is not negative.
    pub fn is_unsigned(self) -> bool {
        matches!(
            self.relation,
            Relation::Less { signed: false } | Relation::LessOrEqual { signed: false }
        )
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

/// A counter times `sign`, which makes its steps positive.
struct Climb {
    counter: Counter,
    sign: i128,
    start: Interval,
    step: Interval,
    /// The most that it can be without wrapping.
    most: i128,
}

impl Facts<'_> {
    /// Bounds on the counters of the loop that a block heads. All before the loop is ranged already.
    pub(super) fn counters(&self, header: BlockId) -> FxHashMap<NodeId, Interval> {
        let (body, place) = (&*self.body, self.body.start_of(header));
        let counters = Counter::all(body, header).filter(|it| self.is_ranged(it.phi));
        let climbs: Vec<_> = counters.filter_map(|it| self.climb(it, place)).collect();
        let cycle = body.cfg[header].innermost.filter(|_| !climbs.is_empty());
        let tests = cycle.map_or_else(Vec::new, |cycle| tests_to_go_on(body, cycle));
        let mirrored: Vec<_> =
            climbs.iter().filter_map(|it| self.mirrored(it, &tests, place)).collect();
        let ended = |climb: &Climb| {
            let stops = tests.iter().filter_map(|test| climb.counter.stop(test, climb.sign));
            let is_mirrored =
                (climb.sign, climb.step.max) == (1, 1) && mirrored.contains(&climb.counter.start);
            let ends = stops.filter_map(|stop| self.end(climb, stop, place));
            ends.chain(is_mirrored.then(|| climb.start.max.max(climb.most - 1))).min()
        };
        let ends: Vec<_> = climbs.iter().map(ended).collect();
        let counted = climbs.iter().zip(&ends);
        let trips =
            counted.filter_map(|(it, &end)| Some((end? - it.start.min) / it.step.min)).min();
        let bound = |(climb, end): (&Climb, Option<i128>)| {
            let by_trips = trips
                .and_then(|trips| climb.start.max.checked_add(trips.checked_mul(climb.step.max)?));
            let cannot_wrap =
                body[climb.counter.next].flags.contains(Flags::NSW).then_some(climb.most);
            let ends = [end, by_trips.filter(|&end| end <= climb.most), cannot_wrap];
            let range = Interval { min: climb.start.min, max: ends.into_iter().flatten().min()? };
            Some((climb.counter.phi, range.mul(Interval::point(climb.sign))?))
        };
        climbs.iter().zip(ends).filter_map(bound).collect()
    }

    /// Whether a value is the same on every trip of the loop that starts at a place.
    fn is_fixed(&self, id: NodeId, start: Place) -> bool {
        self.body[id]
            .place
            .is_none_or(|own| own.block < start.block && self.body.dominates(own, start))
    }

    /// A value's range on every trip, times a sign.
    fn throughout(&self, id: NodeId, start: Place, sign: i128) -> Option<Interval> {
        let range = if self.is_fixed(id, start) { self.at(id, start) } else { self.stated(id) };
        range.mul(Interval::point(sign))
    }

    fn climb(&self, counter: Counter, place: Place) -> Option<Climb> {
        let step = self.throughout(counter.step, place, if counter.subtracts { -1 } else { 1 })?;
        let sign = if step.min > 0 { 1 } else { (step.max < 0).then_some(-1)? };
        let turned = |range: Interval| range.mul(Interval::point(sign));
        let most = turned(Interval::signed(self.width(counter.phi)))?.max;
        let start = self.throughout(counter.start, place, sign)?;
        Some(Climb { sign, start, step: turned(step)?, most, counter })
    }

    /// The most that a counter can be, if this test keeps it from wrapping.
    fn end(&self, climb: &Climb, stop: Stop, place: Place) -> Option<i128> {
        let Climb { start, step, .. } = *climb;
        let limit = self.throughout(stop.limit, place, climb.sign)?;
        let passes = match stop.relation {
            _ if stop.is_unsigned() && limit.min < 0 => return None,
            Relation::LessOrEqual { .. } => limit.max,
            Relation::Less { .. } => limit.max - 1,
            _ => self.lands(climb, stop, limit, place).then_some(limit.max - step.max)?,
        };
        let end = start.max.max(if stop.is_ahead { passes } else { passes + step.max });
        // A sum that is tested is not poison.
        let may_wrap = stop.is_ahead && !self.body[climb.counter.next].flags.contains(Flags::NSW);
        let reach = if may_wrap { end + step.max } else { end };
        (reach <= climb.most).then_some(end)
    }

    /// Whether the steps are sure to land on a limit. One that changes could be stepped over.
    fn lands(&self, climb: &Climb, stop: Stop, limit: Interval, place: Place) -> bool {
        let Climb { start, step, .. } = *climb;
        let first = start.max + if stop.is_ahead { step.max } else { 0 };
        if step.max > 1 {
            let are_constants = [start, step, limit].iter().all(|it| it.as_point().is_some());
            return are_constants && first <= limit.min && (limit.min - first) % step.max == 0;
        }
        let starts_short = |(_, test): &(Place, Test)| {
            let sides =
                if climb.sign > 0 { [test.left, test.right] } else { [test.right, test.left] };
            test.relation == Relation::Less { signed: true }
                && sides == [climb.counter.start, stop.limit]
        };
        let mut tests = self.scopes.of(&self.body, stop.limit, self.scopes.at(place));
        (limit.as_point().is_some() || self.is_fixed(stop.limit, place))
            && (first <= limit.min || tests.any(starts_short))
    }

    /// Say that a counter goes down by one from `n - s` with no wrap, is positive then, and goes on only if
    /// it is above 1 or stays above 0. It is always positive. One that goes up by one from `s` is `n` less
    /// that, and so below `n`. This gives `s`.
    fn mirrored(&self, down: &Climb, tests: &[Test], place: Place) -> Option<NodeId> {
        let (body, left) = (&*self.body, &self.body[down.counter.start]);
        let stays_positive = |test: &Test| {
            let least = i128::from(test.right == down.counter.phi);
            matches!(test.relation, Relation::Less { .. })
                && [down.counter.phi, down.counter.next].contains(&test.right)
                && body.constant_value(test.left) == Some(least)
        };
        // If it is poison, so is the test, and there is no second trip.
        let is_rest = left.op == Op::Binary(Binary::Sub) && left.flags.contains(Flags::NSW);
        let is_positive =
            || self.at(down.counter.start, place).min > 0 && tests.iter().any(stays_positive);
        ((down.sign, down.step.max) == (-1, 1) && is_rest && is_positive())
            .then(|| left.operands[1])
    }
}
