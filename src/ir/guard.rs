//! How a plan gives a kernel two versions, though a body has one CFG.

use super::{BlockId, Body, Flags, NodeId, Op, Place};

/// A test at a place that runs at most once. Where it passes, the edited body goes on. Elsewhere a copy
/// of all that follows in the untouched function does, the *general version*.
///
/// It passes only if the operand of each `Op::Tested` is in [0, 2^bits), or in the range as large around
/// zero for a signed one. Those nodes have the guard's place, and so has each that is `Flags::MOVED`. They run
/// before the branch, with what they are computed from. So that must be harmless even where a test fails.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Guard {
    pub place: Place,
    pub bits: u32,
    /// The original instructions before it that the general version reads.
    pub kept: Vec<NodeId>,
    /// The origins of the moved nodes, in their order. Both versions read those nodes instead.
    pub moved: Vec<NodeId>,
    /// Nothing is to be set up that pays only on a loop's later trips.
    pub is_lean: bool,
}

impl Body {
    /// For each block, whether control may go there from this one. None if it may come back.
    pub fn blocks_after(&self, first: BlockId) -> Option<Vec<bool>> {
        let mut successors = vec![Vec::new(); self.cfg.blocks.len()];
        for (to, block) in self.cfg.blocks.iter().enumerate() {
            block.predecessors.iter().for_each(|from| successors[from.index()].push(to));
        }
        let mut is_after = vec![false; successors.len()];
        let mut pending = successors[first.index()].clone();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_after[block], true) {
                pending.extend(&successors[block]);
            }
        }
        (!is_after[first.index()]).then_some(is_after)
    }

    /// Whether it is an original instruction for which a moved node stands.
    pub fn has_moved(&self, id: NodeId) -> bool {
        self.guard.as_ref().is_some_and(|guard| guard.moved.binary_search(&id).is_ok())
    }

    /// The node that the back end sees for a value, since a tested one is no instruction.
    pub fn written(&self, mut id: NodeId) -> NodeId {
        while let Op::Tested { .. } = self[id].op {
            id = self[id].operands[0];
        }
        id
    }

    /// The origin of a moved node.
    pub fn moved_from(&self, id: NodeId) -> Option<NodeId> {
        self[id].flags.contains(Flags::MOVED).then(|| self.origin(id).expect("it has one"))
    }

    /// Those of some original loads above the guard that only the two versions read, in their order. `original` is
    /// the untouched body.
    pub fn read_only_after_guard(
        &self,
        original: &Body,
        is_wanted: impl Fn(NodeId) -> bool,
    ) -> Vec<NodeId> {
        let Some(guard) = &self.guard else { return Vec::new() };
        let (is_before, mut is_early) = (self.before_guard(), vec![false; self.len()]);
        for body in [self, original] {
            for user in body.ids().filter(|&id| body[id].place.is_some()) {
                let is_tested = is_before[user.index()] || self.has_moved(user);
                for (index, operand) in body[user].operands.iter().enumerate() {
                    is_early[operand.index()] |=
                        is_tested || !body.dominates(guard.place, body.place_of_use(user, index));
                }
            }
        }
        let is_above = |id: NodeId| {
            self.place(id) < guard.place && self.dominates(self.place(id), guard.place)
        };
        // The general version copies a load with its old address, which must stay.
        let is_as_before =
            |id: NodeId| self[id].op == Op::Load && self[id].operands == original[id].operands;
        original
            .ids()
            .filter(|&id| {
                is_as_before(id) && is_above(id) && !is_early[id.index()] && is_wanted(id)
            })
            .collect()
    }

    /// For each node, whether it has the guard's place and runs before its branch.
    pub fn before_guard(&self) -> Vec<bool> {
        let Some(guard) = &self.guard else { return vec![false; self.len()] };
        let is_there = |id: NodeId| self[id].place == Some(guard.place) && self[id].op != Op::Phi;
        let first = self.ids().filter(|&id| {
            matches!(self[id].op, Op::Tested { .. }) || self.moved_from(id).is_some()
        });
        let reached = self.ancestors_while(first, is_there);
        self.ids().map(|id| reached[id.index()] && is_there(id)).collect()
    }
}
