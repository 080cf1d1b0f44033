//! Which tests have passed at a place, and what they leave of a range.
//!
//! A branch on poison, or an `assume` of it, is undefined behaviour. So neither side of a test that
//! has passed is poison, and both are in their ranges. Past a guard, a value that it has tested, or whose
//! `freeze` it has, is as small as the node that stands for it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::rules::{as_signed, as_unsigned};
use super::{Facts, Interval};
use crate::ir::{Binary, BlockId, Body, Callee, Cast, NodeId, Op, Place, Relation, Test};

/// Only so many of a value's tests are used, the nearest first.
const MAX_TESTS: usize = 8;
/// And only so many are looked at to find those.
const MAX_SEARCHED: usize = 64;
/// A test of a value also tells of what that is an extension of, or a constant away from.
const MAX_STEPS: usize = 2;

/// The last place, among those that dominate another, where a test comes to hold.
pub type Scope = Option<Place>;

pub struct Scopes {
    /// At the start of each block.
    starts: Vec<Scope>,
    /// In their order, the places just after the assumptions.
    assumed: Vec<Place>,
    /// For each value, in their order, the tests that tell of it and the places from which they hold.
    tests: FxHashMap<NodeId, Vec<(Place, Test)>>,
    /// Just past the guard, whose own place has nodes that run before its branch.
    guarded: Option<Place>,
    /// For each node, whether it is one of those.
    is_early: Vec<bool>,
    /// For each value that the guard has tested, the node that stands for it.
    tested: FxHashMap<NodeId, NodeId>,
}

/// The operand from which a value follows one to one.
fn source(body: &Body, id: NodeId) -> Option<NodeId> {
    match (body[id].op, &body[id].operands[..]) {
        (Op::Cast(Cast::SExt | Cast::ZExt), &[value]) => Some(value),
        (Op::Binary(Binary::Add), &[value, by]) => body.constant_value(by).map(|_| value),
        _ => None,
    }
}

fn sources(body: &Body, id: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::successors(Some(id), |&id| source(body, id)).take(MAX_STEPS + 1)
}

impl Scopes {
    /// `order` has the instructions, as they run.
    pub fn new(body: &Body, order: &[NodeId]) -> Self {
        let assumes = order.iter().filter(|&&id| body[id].op == Op::Call(Callee::Assume));
        let after = |id: NodeId| Place { before: NodeId::new(id.index() + 1), ..body.place(id) };
        let mut found: Vec<_> =
            assumes.map(|&id| (after(id), body.tests(body[id].operands[0], true))).collect();
        let guarded = body.guard.as_ref().map(|guard| after(guard.place.before));
        let mut assumed: Vec<_> = found.iter().map(|it| it.0).chain(guarded).collect();
        assumed.sort_unstable();
        let (starts, tests, tested) = Default::default();
        let mut scopes =
            Self { starts, assumed, tests, guarded, is_early: body.before_guard(), tested };
        for &id in order.iter().filter(|&&id| matches!(body[id].op, Op::Tested { .. })) {
            let value = body[id].operands[0];
            let frozen = (body[value].op == Op::Freeze).then(|| body[value].operands[0]);
            scopes.tested.extend([value].into_iter().chain(frozen).map(|it| (it, id)));
        }
        for block in (0..body.cfg.blocks.len()).map(BlockId::new) {
            let is_reachable = body.cfg[block].is_reachable();
            let tests = if is_reachable { body.tests_on_entry(block) } else { Vec::new() };
            let above = body.cfg[block].dominator.and_then(|above| scopes.at(body.end_of(above)));
            scopes.starts.push(if tests.is_empty() { above } else { Some(body.start_of(block)) });
            found.extend((!tests.is_empty()).then(|| (body.start_of(block), tests)));
        }
        found.sort_by_key(|it| it.0);
        for (place, test) in found.iter().flat_map(|it| it.1.iter().map(|&test| (it.0, test))) {
            let told = sources(body, test.left).chain(sources(body, test.right));
            for id in told.filter(|&id| body.constant_value(id).is_none()) {
                scopes.tests.entry(id).or_default().push((place, test));
            }
        }
        scopes
    }

    /// Where an instruction reads its operands.
    pub fn of_node(&self, body: &Body, id: NodeId) -> Scope {
        let is_past = body.guard.as_ref().is_some_and(|it| it.place == body.place(id))
            && !self.is_early[id.index()];
        self.at(body.place(id)).max(self.guarded.filter(|_| is_past))
    }

    pub fn at(&self, place: Place) -> Scope {
        let before = &self.assumed[..self.assumed.partition_point(|&it| it <= place)];
        let own = before.last().filter(|it| it.block == place.block);
        own.copied().or(self.starts[place.block.index()])
    }

    /// The tests that have passed and tell of a value, each with the place from which it holds.
    pub fn of(
        &self,
        body: &Body,
        id: NodeId,
        scope: Scope,
    ) -> impl Iterator<Item = &(Place, Test)> {
        let all = self.tests.get(&id).map_or(&[][..], Vec::as_slice);
        let earlier = all[..all.partition_point(|it| Some(it.0) <= scope)].iter().rev();
        let holds = move |from| scope.is_some_and(|place| body.dominates(from, place));
        earlier.take(MAX_SEARCHED).filter(move |it| holds(it.0)).take(MAX_TESTS)
    }
}

/// What is left of a range whose value relates so to another, as the left side or as the right.
pub fn related(
    own: Interval,
    how: Relation,
    is_left: bool,
    other: Interval,
    width: u32,
) -> Interval {
    let (signed, gap) = match how {
        Relation::Equal => return own.within(other),
        Relation::Unequal => {
            let is = |end| i128::from(own.min < own.max && other.as_point() == Some(end));
            return Interval { min: own.min + is(own.min), max: own.max - is(own.max) };
        }
        Relation::Less { signed } => (signed, 1),
        Relation::LessOrEqual { signed } => (signed, 0),
    };
    let view = |range| if signed { range } else { as_unsigned(range, width) };
    let (seen, other) = (view(own), view(other));
    let left = seen.within(match is_left {
        true => Interval { min: seen.min, max: other.max - gap },
        false => Interval { min: other.min + gap, max: seen.max },
    });
    own.within(if signed { left } else { as_signed(left, width) })
}

impl Facts<'_> {
    /// No signed range can say that of a value with either sign.
    pub(super) fn is_nonzero(&self, id: NodeId, scope: Scope) -> bool {
        self.scopes.of(&self.body, id, scope).any(|&(_, Test { left, relation, right })| {
            match relation {
                Relation::Unequal => left == id && self.body.constant_value(right) == Some(0),
                Relation::Less { signed } => !signed && right == id,
                _ => false,
            }
        })
    }

    /// Narrows a value's range by the tests of a scope. The other side of each is ranged where the test is
    /// made, or at a guard after it, so that all later places share that work.
    pub(super) fn tested(&self, id: NodeId, range: Interval, scope: Scope, depth: u32) -> Interval {
        let is_past = |&guard: &Place| scope.is_some_and(|place| self.body.dominates(guard, place));
        let guarded = self.scopes.guarded.filter(is_past);
        let tested = self.scopes.tested.get(&id).filter(|_| guarded.is_some());
        let range = tested.map_or(range, |&it| range.within(self.stated(it)));
        let tests: SmallVec<[_; MAX_TESTS]> = self.scopes.of(&self.body, id, scope).collect();
        // The farthest come first: `x != 0` tells more once `x >= 0` is known.
        let pass = |range, &&(from, test)| {
            self.passing(id, range, &[test], Some(from).max(guarded), depth)
        };
        tests.iter().rev().fold(range, pass)
    }

    /// The same by these tests, of which some may tell nothing of the value.
    pub(super) fn passing(
        &self,
        id: NodeId,
        mut range: Interval,
        tests: &[Test],
        scope: Scope,
        depth: u32,
    ) -> Interval {
        for test in tests.iter().filter(|test| self.is_ranged(test.left)) {
            for (side, other) in [(test.left, test.right), (test.right, test.left)] {
                if sources(&self.body, side).any(|source| source == id) {
                    let (other, width) = (self.under(other, scope, depth), self.width(side));
                    let narrow = |own| related(own, test.relation, side == test.left, other, width);
                    range = self.through(side, id, range, &narrow);
                }
            }
        }
        range
    }

    /// Narrows the range of `id`, given a way to narrow that of `side`, which follows from it.
    fn through(
        &self,
        side: NodeId,
        id: NodeId,
        range: Interval,
        narrow: &dyn Fn(Interval) -> Interval,
    ) -> Interval {
        let Some(inner) = source(&self.body, side).filter(|_| side != id) else {
            return narrow(range);
        };
        let (node, width) = (&self.body[side], self.width(inner));
        let narrow_inner = |own: Interval| match node.op {
            Op::Cast(Cast::SExt) => own.within(narrow(own)),
            Op::Cast(_) => own.within(as_signed(narrow(as_unsigned(own, width)), width)),
            // If taking the constant off again doesn't wrap, that undoes the addition.
            _ => {
                let by = self.of(node.operands[1]);
                let fitting = |range: Option<Interval>| range.filter(|it| it.fits(width, true));
                let sum = narrow(fitting(own.add(by)).unwrap_or(Interval::signed(width)));
                fitting(sum.sub(by)).map_or(own, |back| own.within(back))
            }
        };
        self.through(inner, id, range, &narrow_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::low_bits;

    #[test]
    fn a_test_leaves_every_value_that_can_pass_it() {
        let ranges: Vec<_> =
            (-8..8).flat_map(|min| (min..8).map(move |max| Interval { min, max })).collect();
        let relations = [true, false]
            .into_iter()
            .flat_map(|signed| [Relation::Less { signed }, Relation::LessOrEqual { signed }]);
        for how in relations.chain([Relation::Equal, Relation::Unequal]) {
            let view = |signed: bool, value| if signed { value } else { low_bits(value, 4) };
            let holds = |a, b| match how {
                Relation::Equal => a == b,
                Relation::Unequal => a != b,
                Relation::Less { signed } => view(signed, a) < view(signed, b),
                Relation::LessOrEqual { signed } => view(signed, a) <= view(signed, b),
            };
            let mut narrowed = 0;
            for (&a, &b) in ranges.iter().flat_map(|a| ranges.iter().map(move |b| (a, b))) {
                let (left, right) = (related(a, how, true, b, 4), related(b, how, false, a, 4));
                narrowed += usize::from(left != a && right != b);
                for (x, y) in (a.min..=a.max).flat_map(|x| (b.min..=b.max).map(move |y| (x, y))) {
                    let kept =
                        left.contains(Interval::point(x)) && right.contains(Interval::point(y));
                    assert!(kept || !holds(x, y), "{how:?} {x} {y}");
                }
            }
            assert!(narrowed > 0 || how == Relation::Unequal, "{how:?}");
        }
    }
}
