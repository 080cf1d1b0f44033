//! What is known of every integer: its range at every place, and its clear bits.
//!
//! > Wherever control reaches the place and the value is not poison, its signed value is in the range.
//!
//! LLVM is asked first, for what holds everywhere. Its `LazyValueInfo` can't be: it knows no edited
//! body, no guard and no launch bounds, and gives up on a loop's phis.
//!
//! One pass goes over the blocks in order. It derives each value from its operands, narrows those by
//! the tests that dominate it, and leaves out the edges that no branch can take. What comes back to a
//! loop's header is at first taken to be nothing. Passes repeat, with that widened, until one finds
//! nothing coming back that it had not assumed. Its ranges then hold by induction over the steps of a run.

mod bits;
pub mod counter;
mod flags;
mod follow;
mod interval;
mod relation;
mod rules;
mod scope;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ir::{BlockId, Body, Callee, NodeId, Op, Oracle, Place, Stated, Test};
pub use interval::Interval;
pub use relation::{Atoms, Sum};
pub use rules::{as_unsigned, binary, exact};
use scope::{Scope, Scopes};

/// Of wider integers, only what LLVM states is known.
pub const WIDE: u32 = 64;
/// The width of a GPU's registers.
pub const NARROW: u32 = 32;
/// How many operations deep a value is derived again, under the tests that follow it.
const DEPTH: u32 = 4;
/// After so many passes, anything may come back to a header.
const MAX_PASSES: usize = 8;

pub struct Facts<'a> {
    pub body: Rc<Body>,
    pub untouched: Rc<Body>,
    /// It answers for the untouched function.
    pub oracle: &'a dyn Oracle,
    /// The instructions that are needed, in an order in which they can run.
    pub order: Vec<NodeId>,
    scopes: Scopes,
    /// For each node, whether it is new or computed from something that an edit has changed.
    is_touched: Vec<bool>,
    /// The clear bits of the nodes that are touched.
    zeros: FxHashMap<NodeId, i128>,
    /// Where each value is computed. None for one that is not ranged, not needed, or never runs.
    own: Vec<Option<Interval>>,
    is_live: Vec<bool>,
    /// What is assumed to come back to each phi.
    carried: FxHashMap<NodeId, Interval>,
    /// The answers of `under`. None depends on what was asked before it.
    known: RefCell<FxHashMap<(NodeId, Scope, u32), Interval>>,
}

impl<'a> Facts<'a> {
    /// Those of the untouched function.
    pub fn new(body: &Body, oracle: &'a dyn Oracle) -> Self {
        Self::of_untouched(body, oracle, |_| true)
    }

    /// The same, but of values that no GEP or compare reads only what LLVM states is known.
    pub fn of_indices(body: &Body, oracle: &'a dyn Oracle) -> Self {
        let is_read = body
            .indices(body.ids().filter(|&id| matches!(body[id].op, Op::Gep(_) | Op::Compare(_))));
        Self::of_untouched(body, oracle, |id| is_read[id.index()])
    }

    fn of_untouched(
        body: &Body,
        oracle: &'a dyn Oracle,
        is_wanted: impl Fn(NodeId) -> bool,
    ) -> Self {
        let (body, count) = (Rc::new(body.clone()), body.len());
        Self::complete(
            [body.clone(), body],
            oracle,
            vec![false; count],
            vec![None; count],
            is_wanted,
        )
    }

    /// Finds the ranges that are wanted, and that `own` lacks.
    fn complete(
        [untouched, body]: [Rc<Body>; 2],
        oracle: &'a dyn Oracle,
        is_touched: Vec<bool>,
        own: Vec<Option<Interval>>,
        is_wanted: impl Fn(NodeId) -> bool,
    ) -> Self {
        let (zeros, is_live, carried, known) = Default::default();
        let order = body.schedule(&body.needed());
        let scopes = Scopes::new(&body, &order);
        let mut facts = Self {
            body,
            untouched,
            oracle,
            order,
            scopes,
            is_touched,
            zeros,
            own,
            is_live,
            carried,
            known,
        };
        facts.find_zeros();
        for id in facts.body.ids() {
            if facts.body[id].place.is_none() && facts.is_ranged(id) {
                facts.own[id.index()] = Some(facts.of(id));
            }
        }
        let is_missing =
            |&id: &NodeId| facts.is_ranged(id) && facts.own[id.index()].is_none() && is_wanted(id);
        facts.solve(&facts.order.iter().copied().filter(is_missing).collect::<Vec<_>>());
        facts
    }

    fn solve(&mut self, missing: &[NodeId]) {
        let phis: Vec<_> =
            missing.iter().copied().filter(|&id| self.body[id].op == Op::Phi).collect();
        for pass in 0..=MAX_PASSES {
            if pass == MAX_PASSES {
                self.carried = phis.iter().map(|&phi| (phi, self.stated(phi))).collect();
            }
            self.pass(missing);
            let grown: Vec<_> = phis.iter().filter_map(|&phi| self.widened(phi)).collect();
            if grown.is_empty() || pass == MAX_PASSES {
                break;
            }
            self.carried.extend(grown);
        }
        // These are right, so what follows from them is, and may be less than was assumed.
        let found = phis.iter().filter_map(|&phi| Some((phi, self.incoming(phi, true)?)));
        let found: FxHashMap<_, _> = found.collect();
        if found.iter().any(|(phi, range)| self.carried.get(phi).is_some_and(|it| it != range)) {
            self.carried = found;
            self.pass(missing);
        }
    }

    pub fn is_ranged(&self, id: NodeId) -> bool {
        self.body.space(id).is_none() && self.body.width(id).is_some_and(|width| width <= WIDE)
    }

    pub fn at(&self, id: NodeId, place: Place) -> Interval {
        self.under(id, self.scopes.at(place), DEPTH)
    }

    /// Where the value is computed, and so wherever it is used.
    pub fn of(&self, id: NodeId) -> Interval {
        self.own[id.index()].unwrap_or_else(|| self.stated(id))
    }

    /// Of an operand, where its user reads it.
    pub fn operand(&self, user: NodeId, index: usize) -> Interval {
        let (node, value) = (&self.body[user], self.body[user].operands[index]);
        match (node.op, node.place) {
            (Op::Phi, _) => self.given(
                value,
                self.body.place_of_use(user, index),
                &self.tests_on_way(user, index),
            ),
            (_, Some(_)) => self.under(value, self.scopes.of_node(&self.body, user), DEPTH),
            (_, None) => self.of(value),
        }
    }

    /// False if the block never runs.
    pub fn is_live(&self, block: BlockId) -> bool {
        self.is_live[block.index()]
    }

    /// False if control never goes from one block straight to the other.
    pub fn can_take(&self, from: BlockId, to: BlockId) -> bool {
        let end = self.body.end_of(from);
        let last = &self.body[end.before];
        self.is_live(from)
            && match last.op {
                Op::Branch(ways) => (self.at(last.operands[0], end).as_point())
                    .is_none_or(|truth| ways[usize::from(truth == 0)] == to),
                _ => true,
            }
    }

    /// None if LLVM does not know the node as it is now.
    fn asked(&self, id: NodeId) -> Option<Stated> {
        let id = self.body.moved_from(id).unwrap_or(id);
        (!self.is_touched(id)).then(|| self.oracle.stated(id))
    }

    /// What LLVM, the launch bounds and the guard say of a value.
    fn stated(&self, id: NodeId) -> Interval {
        let below = |limit: i128| Interval { min: 0, max: limit - 1 };
        let range = match (self.body[id].op, &self.body.guard) {
            (Op::Constant(value), _) => Interval::point(value),
            (Op::Tested { signed: true }, Some(guard)) => Interval::signed(guard.bits),
            (Op::Tested { signed: false }, Some(guard)) => below(1 << guard.bits),
            _ => self.asked(id).map_or(Interval::signed(self.width(id)), Interval::from),
        };
        let is_id = self.body[id].op == Op::Call(Callee::ThreadId);
        match is_id.then(|| self.oracle.threads()).flatten() {
            Some(threads @ 1..) => range.within(below(threads.into())),
            _ => range,
        }
    }

    fn pass(&mut self, missing: &[NodeId]) {
        let body = &self.body.clone();
        let cfg = &body.cfg;
        missing.iter().for_each(|id| self.own[id.index()] = None);
        self.is_live = vec![false; cfg.blocks.len()];
        self.known.get_mut().clear();
        let mut rest = missing;
        for block in (0..cfg.blocks.len()).map(BlockId::new) {
            // An edge from below that is no loop's may be the only way in.
            let enters = |&from: &BlockId| match from < block {
                true => self.can_take(from, block),
                false => cfg[from].is_reachable() && !cfg.dominates(block, from),
            };
            let is_live = cfg[block].is_reachable()
                && (block.index() == 0 || cfg[block].predecessors.iter().any(enters));
            self.is_live[block.index()] = is_live;
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|&id| body.place(id).block <= block));
            let counted = if is_live && !own.is_empty() {
                self.counters(block)
            } else {
                FxHashMap::default()
            };
            for &id in own.iter().filter(|_| is_live) {
                let range = self.stated(id).within(self.computed(id));
                self.own[id.index()] = Some(counted.get(&id).map_or(range, |&it| range.within(it)));
            }
        }
    }

    fn computed(&self, id: NodeId) -> Interval {
        let all = Interval::signed(self.width(id));
        if self.body[id].op != Op::Phi {
            return self.derived(id, self.scopes.of_node(&self.body, id), DEPTH).unwrap_or(all);
        }
        let carried = self.carried.get(&id).copied();
        self.incoming(id, false).map_or(all, |it| carried.map_or(it, |other| it.union(other)))
    }

    pub fn width(&self, id: NodeId) -> u32 {
        self.body.width(id).expect("an integer or a pointer")
    }

    fn tests_on_way(&self, phi: NodeId, index: usize) -> Vec<Test> {
        let from = self.body.place_of_use(phi, index).block;
        self.body.tests_on_edge(from, self.body.place(phi).block)
    }

    /// A phi's operands on the live edges from below, or else on those from above.
    fn ways(&self, phi: NodeId, from_below: bool) -> impl Iterator<Item = usize> {
        let block = self.body.place(phi).block;
        let edges = self.body.cfg[block].predecessors.iter().enumerate();
        let is_taken = move |from| (from >= block) == from_below && self.can_take(from, block);
        edges.filter(move |edge| is_taken(*edge.1)).map(|edge| edge.0)
    }

    fn incoming(&self, phi: NodeId, from_below: bool) -> Option<Interval> {
        self.ways(phi, from_below).map(|index| self.operand(phi, index)).reduce(Interval::union)
    }

    /// What to assume of a phi next, if more comes back than this pass assumed. An end that has
    /// moved goes as far as the loop's tests let it, or to zero.
    fn widened(&self, phi: NodeId) -> Option<(NodeId, Interval)> {
        let (own, found) = (self.own[phi.index()]?, self.incoming(phi, true)?);
        let assumed = self.carried.get(&phi).map_or(own, |carried| carried.union(own));
        if assumed.contains(found) {
            return None;
        }
        let all = Interval::signed(self.width(phi));
        let tested = |index| {
            let scope = self.scopes.at(self.body.place_of_use(phi, index));
            let value = self.body[phi].operands[index];
            let range = self.tested(value, all, scope, DEPTH);
            self.passing(value, range, &self.tests_on_way(phi, index), scope, DEPTH)
        };
        let limit = self.ways(phi, true).map(tested).fold(found, Interval::union);
        let least = if found.min >= 0 { limit.min.max(0) } else { limit.min };
        let min = if found.min < assumed.min { least } else { assumed.min };
        let max = if found.max > assumed.max { limit.max } else { assumed.max };
        Some((phi, Interval { min, max }))
    }

    /// At a place where some further tests have passed.
    fn given(&self, id: NodeId, place: Place, tests: &[Test]) -> Interval {
        self.passing(id, self.at(id, place), tests, self.scopes.at(place), DEPTH)
    }

    /// The operands of a value that is used in a scope still hold what it was computed from: each
    /// dominates it, so none can be computed again on a way from it to the use.
    fn under(&self, id: NodeId, scope: Scope, depth: u32) -> Interval {
        let node = &self.body[id];
        if depth == 0 || matches!(node.op, Op::Constant(_)) || !self.is_ranged(id) {
            return self.of(id);
        }
        if let Some(&range) = self.known.borrow().get(&(id, scope, depth)) {
            return range;
        }
        let mut range = self.of(id);
        if node.place.is_some_and(|place| self.scopes.at(place) != scope) {
            range = self.derived(id, scope, depth - 1).map_or(range, |again| range.within(again));
        }
        range = self.tested(id, range, scope, depth - 1);
        self.known.borrow_mut().insert((id, scope, depth), range);
        range
    }
}
