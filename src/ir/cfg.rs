//! Blocks, dominators and loops, as LLVM found them.

use std::ops::{Index, Range};

use super::{NodeId, id};

id!(
    /// Blocks are numbered so that every loop is a range and only back edges (and edges of
    /// irreducible cycles) go down. Unreachable blocks come last.
    BlockId
);
id!(LoopId);

#[derive(Clone, Debug)]
pub struct Block {
    /// The indices of its original instructions.
    pub nodes: Range<usize>,
    /// One entry for each edge.
    pub predecessors: Vec<BlockId>,
    pub dominator: Option<BlockId>,
    /// The first block that every path from it to an exit passes.
    pub post_dominator: Option<BlockId>,
    /// Its span in a walk of the dominator tree; empty if the block is unreachable.
    pub subtree: Range<u32>,
    pub innermost: Option<LoopId>,
}

impl Block {
    pub fn is_reachable(&self) -> bool {
        !self.subtree.is_empty()
    }

    pub fn terminator(&self) -> NodeId {
        NodeId::new(self.nodes.end - 1)
    }
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    pub last: BlockId,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
}

impl Loop {
    pub fn contains(&self, block: BlockId) -> bool {
        (self.header..=self.last).contains(&block)
    }
}

#[derive(Debug)]
pub struct Cfg {
    pub blocks: Vec<Block>,
    /// In the order of their headers.
    pub loops: Vec<Loop>,
    /// A far dominator of each block, so that climbing the tree takes logarithmic time.
    shortcuts: Vec<BlockId>,
}

impl Cfg {
    pub fn new(blocks: Vec<Block>, loops: Vec<Loop>) -> Self {
        let mut depths: Vec<usize> = Vec::new();
        let mut shortcuts: Vec<BlockId> = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            let (depth, shortcut) = block.dominator.map_or((0, BlockId::new(index)), |parent| {
                // Two jumps of equal length merge into one, as in a skew-binary list.
                let once = shortcuts[parent.index()];
                let twice = shortcuts[once.index()];
                let [near, middle, far] = [parent, once, twice].map(|id| depths[id.index()]);
                (near + 1, if near - middle == middle - far { twice } else { parent })
            });
            depths.push(depth);
            shortcuts.push(shortcut);
        }
        Self { blocks, loops, shortcuts }
    }

    /// A block dominates itself. Both blocks must be reachable.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self[above].subtree.contains(&self[below].subtree.start)
    }

    pub fn common_dominator(&self, mut block: BlockId, other: BlockId) -> BlockId {
        while !self.dominates(block, other) {
            let far = self.shortcuts[block.index()];
            block = if self.dominates(far, other) {
                self[block].dominator.expect("the entry dominates every block")
            } else {
                far
            };
        }
        block
    }

    /// The loops that hold `block`, innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self[block].innermost, |&inner| self[inner].parent)
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self[block].innermost.map_or(0, |inner| self[inner].depth)
    }
}

impl Index<BlockId> for Cfg {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl Index<LoopId> for Cfg {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.index()]
    }
}
