//! Keeps every value that another lane may read computed under the lanes that it had.
//!
//! Some operations read registers of lanes that are not active: `readlane`, a permute, DPP,
//! whole-wave mode, a matrix instruction, and whatever inline asm or an unknown convergent call
//! hides. Call them *readers*. LLVM's IR doesn't say what they see there, but programs rely on it
//! being the value that the lane computed earlier:
//!
//! ```text
//!   %row = xor %lane, 8          ; all lanes
//!   loop while %i < %lane:       ; ever fewer
//!     readlane(%row, %i)         ; lane %i has left
//! ```
//!
//! A reader that runs under all the function's lanes is safe, since whatever dominates it ran
//! under all of them too. For any other, its operands are *exposed*, and so is all that they are
//! computed from short of a load: a cast, a phi or a shift may be no instruction at all.
//!
//! | What could go wrong | Why it doesn't |
//! | --- | --- |
//! | A base or an offset is made at a reader | No operand of a reader or of an exposed call is an access |
//! | `recompute` copies an exposed value further down | Readers and exposed values keep their operands |
//! | `checks` or a simple pass replaces an exposed value | The new one is at the old one's place or dominates it, so it has at least its lanes |
//! | An exposed value loses the use that held it above a split, and the back end sinks it | [`is_safe`] drops such a plan, or the whole work of a simple pass |

use crate::ir::{BlockId, Body, Callee, Flags, NodeId, Op, Target};
use crate::remark::Remark;

/// The readers that may miss lanes, and the values that are exposed to them.
pub struct Exposed(Vec<bool>);

impl Exposed {
    pub fn new(body: &Body, target: Target) -> Self {
        let is_reader = |&id: &NodeId| {
            body[id].flags.contains(Flags::CROSS_LANE)
                && body.lanes.is_partial(&body.cfg, body.place(id).block)
        };
        let mut pending: Vec<_> = body.ids().filter(is_reader).collect();
        let mut found = vec![false; body.len()];
        while let Some(id) = pending.pop() {
            let is_loaded = match body[id].op {
                _ if body[id].flags.contains(Flags::CROSS_LANE) => false,
                Op::Load | Op::Atomic | Op::Call(Callee::Buffer) => true,
                // PTX has no intrinsic that is a mere copy, and Triton loads through inline asm.
                Op::Call(Callee::Accessor) => target != Target::Amdgpu,
                _ => false,
            };
            if !is_loaded && !std::mem::replace(&mut found[id.index()], true) {
                pending.extend(&body[id].operands);
            }
        }
        Self(found)
    }

    pub fn is_empty(&self) -> bool {
        !self.0.contains(&true)
    }

    /// Whether its operands must stay as they are. Nodes that were added since are not exposed.
    pub fn contains(&self, id: NodeId) -> bool {
        self.0.get(id.index()) == Some(&true)
    }
}

/// For each value, the last block that the back end can sink it to. Whether that moves loads and
/// instructions that we don't know is up to `moves_unknown`.
fn sunk_blocks(body: &Body, moves_unknown: bool) -> Vec<Option<BlockId>> {
    let (cfg, order) = (&body.cfg, body.schedule(&body.needed()));
    let mut blocks: Vec<Option<BlockId>> = vec![None; body.len()];
    let need = |blocks: &mut [Option<BlockId>], id: NodeId, block: BlockId| {
        let known = &mut blocks[id.index()];
        *known = Some(known.map_or(block, |known| cfg.common_dominator(known, block)));
    };
    for &phi in order.iter().filter(|&&id| body[id].op == Op::Phi) {
        for (index, &operand) in body[phi].operands.iter().enumerate() {
            let from = body.place_of_use(phi, index).block;
            if cfg[from].is_reachable() {
                need(&mut blocks, operand, from);
            }
        }
    }
    for &id in order.iter().rev() {
        let (node, own) = (&body[id], body.place(id).block);
        let stays = matches!(node.op, Op::Phi | Op::Store | Op::Atomic | Op::Barrier)
            || node.flags.intersects(Flags::CROSS_LANE | Flags::VOLATILE)
            || !moves_unknown && !node.op.is_arithmetic();
        let mut block = blocks[id.index()].filter(|_| !stays).unwrap_or(own);
        // Nothing is sunk into a loop.
        while let Some(inner) = cfg[block].innermost.filter(|&it| !cfg[it].contains(own)) {
            block = body.before_loop(inner).block;
        }
        blocks[id.index()] = Some(block);
        if node.op != Op::Phi {
            node.operands.iter().for_each(|&operand| need(&mut blocks, operand, block));
        }
    }
    blocks
}

/// Whether no value that a reader sees can sink past a split that it could not sink past before.
pub fn is_safe(original: &Body, edited: &Body, target: Target) -> bool {
    let exposed = Exposed::new(edited, target);
    // An exposed value's operands are exposed too, or are loaded.
    let readers = edited.ids().filter(|&id| exposed.contains(id));
    let is_old = |id: &&NodeId| edited.is_original(**id) && edited[**id].place.is_some();
    let seen: Vec<_> = readers.flat_map(|id| &edited[id].operands).filter(is_old).collect();
    let sinks_further = |moves_unknown| {
        let [before, after] = [original, edited].map(|body| sunk_blocks(body, moves_unknown));
        seen.iter().filter(|&&&id| edited[id].divergent).any(|id| {
            let blocks = before[id.index()].zip(after[id.index()]);
            blocks.is_some_and(|(old, new)| old < new && edited.lanes.part_between(old, new))
        })
    };
    seen.is_empty() || !sinks_further(false) && !sinks_further(true)
}

/// Says that edits were not safe.
pub fn remark(what: &str) -> Remark {
    let cause = "the back end could then compute a value that other lanes read under fewer lanes";
    Remark::missed("CrossLane", None, format!("{what} is dropped, because {cause}"))
}
