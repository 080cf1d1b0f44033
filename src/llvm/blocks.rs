//! Numbers a function's blocks, and reads its dominators and loops.

use inkwell::basic_block::BasicBlock;
use rustc_hash::{FxHashMap, FxHashSet};

use super::value::successors;
use super::{Function, ffi};
use crate::ir::{Block, BlockId, Loop, LoopId};

pub struct Blocks<'a> {
    /// Indexed by `BlockId`.
    pub originals: Vec<BasicBlock<'a>>,
    pub ids: FxHashMap<BasicBlock<'a>, BlockId>,
    /// Their `nodes` are still empty.
    pub blocks: Vec<Block>,
    pub loops: Vec<Loop>,
}

fn info<'a>(function: &Function, block: BasicBlock<'a>) -> ffi::BlockInfo<'a> {
    let mut info = ffi::BlockInfo::default();
    unsafe { ffi::gepsink_block_info(function.run, block, &mut info) };
    info
}

fn postorder(entry: BasicBlock<'_>) -> Vec<BasicBlock<'_>> {
    let mut seen = FxHashSet::from_iter([entry]);
    let mut path = vec![(entry, successors(entry))];
    let mut order = Vec::new();
    while let Some((block, rest)) = path.last_mut() {
        match rest.rfind(|&next| seen.insert(next)) {
            Some(next) => path.push((next, successors(next))),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order
}

/// Reverse postorder, with the blocks of each loop pulled up behind its header.
fn order<'a>(function: &Function, entry: BasicBlock<'a>) -> Vec<BasicBlock<'a>> {
    // The blocks and inner headers under each header, last first. None is the function.
    let mut members: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for block in postorder(entry) {
        let info = info(function, block);
        let owner = if info.header == Some(block) { info.outer_header } else { info.header };
        members.entry(owner).or_default().push(block);
    }
    let mut pending = members.remove(&None).unwrap_or_default();
    let mut order = Vec::new();
    while let Some(block) = pending.pop() {
        order.push(block);
        pending.extend(members.remove(&Some(block)).unwrap_or_default());
    }
    order
}

impl<'a> Blocks<'a> {
    pub fn read(function: &Function<'a>) -> Self {
        let all = function.value.get_basic_blocks();
        let mut originals = order(function, all[0]);
        originals.extend(all.iter().filter(|&&block| info(function, block).subtree_end == 0));
        let ids: FxHashMap<_, _> = originals
            .iter()
            .enumerate()
            .map(|(index, &block)| (block, BlockId::new(index)))
            .collect();

        let mut blocks: Vec<Block> = Vec::new();
        let mut loops: Vec<Loop> = Vec::new();
        for &block in &originals {
            let (id, info) = (ids[&block], info(function, block));
            let loop_of = |header: Option<_>| blocks[ids.get(&header?)?.index()].innermost;
            let innermost = if info.header == Some(block) {
                let parent = loop_of(info.outer_header);
                let depth = parent.map_or(1, |outer| loops[outer.index()].depth + 1);
                loops.push(Loop { header: id, last: id, parent, depth });
                Some(LoopId::new(loops.len() - 1))
            } else {
                loop_of(info.header)
            };
            if let Some(inner) = innermost {
                loops[inner.index()].last = id;
            }
            blocks.push(Block {
                nodes: 0..0,
                predecessors: Vec::new(),
                dominator: info.dominator.map(|dominator| ids[&dominator]),
                post_dominator: info.post_dominator.map(|below| ids[&below]),
                subtree: info.subtree_start..info.subtree_end,
                innermost,
            });
        }
        for inner in (0..loops.len()).rev() {
            if let Some(outer) = loops[inner].parent {
                loops[outer.index()].last = loops[outer.index()].last.max(loops[inner].last);
            }
        }
        for &block in &originals {
            for next in successors(block) {
                blocks[ids[&next].index()].predecessors.push(ids[&block]);
            }
        }
        Self { originals, ids, blocks, loops }
    }
}
