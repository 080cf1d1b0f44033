//! Extends a lane offset in each block that uses it. Instruction selection sees one block at a time,
//! and must see the extension.

use rustc_hash::FxHashMap;

use crate::ir::{BlockId, Body, Cast, NodeId, Op, Place};

/// The extension of each lane offset to a width, in a block.
#[derive(Default)]
pub struct Widener(FxHashMap<(NodeId, u32, BlockId), NodeId>);

impl Widener {
    pub fn widen(
        &mut self,
        body: &mut Body,
        mut narrow: NodeId,
        width: u32,
        place: Place,
    ) -> NodeId {
        let key = (narrow, width, place.block);
        if let Some(&wide) = self.0.get(&key).filter(|&&wide| body.is_available(wide, place)) {
            return wide;
        }
        let (ty, block) = (body[narrow].ty, place.block);
        if body[narrow].place.is_none_or(|own| own.block != block) {
            let predecessors = body.cfg[block].predecessors.clone();
            // A barrier costs a copy if its operand stays live. Round a loop of one block, it needn't.
            let is_whole_loop = body.cfg[block]
                .innermost
                .is_some_and(|id| (body.cfg[id].header, body.cfg[id].last) == (block, block));
            let reaches = |&from: &BlockId| {
                body.cfg[from].is_reachable() && body.is_available(narrow, body.end_of(from))
            };
            if is_whole_loop && predecessors.iter().all(reaches) {
                let phi =
                    body.add(Op::Phi, ty, &vec![narrow; predecessors.len()], body.start_of(block));
                narrow = body.add(Op::Barrier, ty, &[phi], place);
                for edge in (0..predecessors.len()).filter(|&edge| predecessors[edge] == block) {
                    body.set_operand(phi, edge, narrow);
                }
            } else {
                narrow = body.add(Op::Barrier, ty, &[narrow], place);
            }
        }
        let wide = body.types.integer(width);
        let wide = body.add(Op::Cast(Cast::ZExt), wide, &[narrow], place);
        self.0.insert(key, wide);
        wide
    }
}
