//! Where the lanes of a wave part.
//!
//! A *split* is a branch on which lanes may disagree. The blocks between it and its post-dominator
//! run under fewer lanes than it does. So does every trip but the first of a loop that lanes leave
//! at different times, and a value that is uniform in such a loop is not uniform after it. An assertion is
//! no split: if any lane fails it, the launch has no result.

use super::{BlockId, Callee, Cfg, LoopId, Node, NodeId, Op};

#[derive(Debug)]
pub struct Lanes {
    /// For each block, the last split above it that may keep lanes from it.
    splits: Vec<Option<BlockId>>,
    /// For each loop, whether lanes may leave it at different times.
    is_ragged: Vec<bool>,
    /// For each block, whether it ends in an assertion.
    asserts: Vec<bool>,
}

impl Lanes {
    pub(super) fn new(cfg: &Cfg, nodes: &[Node]) -> Self {
        let mut lanes = Self {
            splits: vec![None; cfg.blocks.len()],
            is_ragged: vec![false; cfg.loops.len()],
            asserts: Vec::new(),
        };
        let mut edges: Vec<_> = (0..cfg.blocks.len())
            .map(BlockId::new)
            .flat_map(|to| cfg[to].predecessors.iter().map(move |&from| (from, to)))
            .filter(|&(from, _)| cfg[from].is_reachable())
            .collect();
        edges.sort_unstable();
        edges.dedup();
        let aborts = |block: BlockId| nodes[cfg[block].nodes.start].op == Op::Call(Callee::Abort);
        let asserts = |from: BlockId| match nodes[cfg[from].terminator().index()].op {
            Op::Branch(ways) => ways.into_iter().any(aborts),
            _ => false,
        };
        lanes.asserts = (0..cfg.blocks.len()).map(BlockId::new).map(asserts).collect();
        if !nodes.iter().any(|node| node.divergent) {
            return lanes;
        }
        // Nothing is known of the lanes in a cycle that has several entries.
        if edges.iter().any(|&(from, to)| to <= from && !cfg.dominates(to, from)) {
            lanes.splits.fill(Some(BlockId::new(cfg.blocks.len() - 1)));
            lanes.is_ragged.fill(true);
            return lanes;
        }
        // A loop that turns out to be ragged makes splits of the branches that leave it.
        loop {
            let known = lanes.is_ragged.clone();
            edges.iter().for_each(|&(from, to)| lanes.follow(cfg, nodes, from, to));
            if lanes.is_ragged == known {
                return lanes;
            }
        }
    }

    /// Passes a split on to the blocks that run only if this edge is taken.
    fn follow(&mut self, cfg: &Cfg, nodes: &[Node], from: BlockId, to: BlockId) {
        let differs = |&operand: &NodeId| self.is_divergent_at(cfg, &nodes[operand.index()], from);
        let is_split = nodes[cfg[from].terminator().index()].operands.iter().any(differs)
            || self.leaves_ragged_loop(cfg, from, to);
        let Some(split) =
            (is_split && !self.asserts[from.index()]).then_some(from).or(self.splits[from.index()])
        else {
            return;
        };
        let path = std::iter::successors(Some(to), |&block| cfg[block].post_dominator);
        for block in path.take_while(|&block| Some(block) != cfg[from].post_dominator) {
            if block > from {
                self.splits[block.index()] = self.splits[block.index()].max(Some(split));
            } else if let Some(inner) = cfg[block].innermost
                && cfg[inner].header == block
                && block <= split
            {
                self.is_ragged[inner.index()] = true;
            }
        }
    }

    fn leaves_ragged_loop(&self, cfg: &Cfg, from: BlockId, to: BlockId) -> bool {
        let is_left = |&cycle: &LoopId| !cfg[cycle].contains(to);
        cfg.loops_around(from).take_while(is_left).any(|cycle| self.is_ragged(cycle))
    }

    pub(super) fn is_divergent_at(&self, cfg: &Cfg, node: &Node, block: BlockId) -> bool {
        node.divergent
            || node.place.is_some_and(|own| self.leaves_ragged_loop(cfg, own.block, block))
    }

    pub fn is_ragged(&self, cycle: LoopId) -> bool {
        self.is_ragged[cycle.index()]
    }

    /// Whether some of the lanes that entered the function may be missing from a block.
    pub fn is_partial(&self, cfg: &Cfg, block: BlockId) -> bool {
        self.splits[block.index()].is_some() || cfg.loops_around(block).any(|it| self.is_ragged(it))
    }
}
