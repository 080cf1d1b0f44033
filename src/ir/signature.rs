//! Tells whether two sets of edits come to the same thing.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Body, Diff, NodeId, Op};

impl Diff {
    /// Equal for edits that differ only in the numbers of their new nodes.
    pub fn signature(&self, edited: &Body) -> u64 {
        let ranks: FxHashMap<_, _> = self.created.iter().zip(0usize..).collect();
        let name = |id: &NodeId| match edited[*id].op {
            Op::Constant(value) => (0, value),
            Op::Null => (3, 0),
            _ => ranks.get(id).map_or((1, id.index() as i128), |&rank| (2, rank as i128)),
        };
        let describe = |&id: &NodeId| {
            let node = &edited[id];
            (node.op, node.place, node.operands.iter().map(name).collect::<Vec<_>>())
        };
        let users = self.changed.chunk_by(|a, b| a.0 == b.0).map(|changes| &changes[0].0);
        let nodes: Vec<_> = self.created.iter().chain(users).map(describe).collect();
        let guard = edited.guard.as_ref().map(|it| it.bits);
        FxBuildHasher.hash_one((nodes, &self.weakened, &edited.alignments, guard))
    }
}
