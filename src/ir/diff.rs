//! What it takes to turn a function into an edited copy of its body.

use super::{Body, NodeId, Op, VectorOp};

#[derive(Debug, Default)]
pub struct Diff {
    /// New instructions, each after its operands unless it is a phi.
    pub created: Vec<NodeId>,
    /// Original instructions, with the index of an operand that changed.
    pub changed: Vec<(NodeId, usize)>,
    /// Original instructions, with the value that takes over all their uses.
    pub replaced: Vec<(NodeId, NodeId)>,
    /// Original instructions that lose their poison flags.
    pub weakened: Vec<NodeId>,
    /// Original instructions that the edits left unused, users first.
    pub deleted: Vec<NodeId>,
}

impl Diff {
    pub fn new(original: &Body, edited: &Body) -> Self {
        let needed = edited.needed();
        let dead = dead_ends(original).into_iter().map(|id| edited.replacement(id));
        let kept = edited.ancestors(edited.ids().filter(|id| needed[id.index()]).chain(dead));

        let mut diff = Diff { created: edited.schedule(&kept), ..Diff::default() };
        diff.created.retain(|&id| !edited.is_original(id));
        for id in original.ids().filter(|&id| original[id].place.is_some()) {
            let replacement = edited.replacement(id);
            if replacement != id && kept[replacement.index()] {
                diff.replaced.push((id, replacement));
            }
            if kept[id.index()] {
                let differs = |&index: &usize| {
                    edited.replacement(original[id].operands[index]) != edited[id].operands[index]
                };
                diff.changed.extend(
                    (0..original[id].operands.len()).filter(differs).map(|index| (id, index)),
                );
                diff.weakened.extend(edited.is_weaker(id, original).then_some(id));
            } else if !edited.has_moved(id) {
                diff.deleted.push(id);
            }
        }
        diff.deleted.reverse();
        diff
    }

    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.replaced.is_empty() && self.weakened.is_empty()
    }

    /// Panics if applying the edits would give invalid IR. This runs before anything is
    /// changed, so that a fault in a pass leaves the function whole.
    pub fn verify(&self, original: &Body, edited: &Body) {
        let mut turns = vec![usize::MAX; edited.len()];
        self.created.iter().enumerate().for_each(|(turn, id)| turns[id.index()] = turn);
        let exists = |value: NodeId, turn: usize| {
            edited.is_original(value)
                || edited[value].place.is_none()
                || turns[value.index()] < turn
        };
        let check = |user: NodeId, index: usize| {
            let (value, place) = (edited[user].operands[index], edited.place_of_use(user, index));
            let turn = if edited[user].op == Op::Phi { usize::MAX } else { turns[user.index()] };
            assert!(exists(value, turn), "an operand is not created in time");
            let from_terminator = edited[user].op == Op::Phi && value == place.before;
            assert!(
                !edited.cfg[place.block].is_reachable()
                    || edited.is_available(value, place)
                    || from_terminator,
                "an operand does not dominate its user"
            );
        };
        let before_guard = edited.before_guard();
        for &id in &self.created {
            (0..edited[id].operands.len()).for_each(|index| check(id, index));
            let (node, anchor) = (&edited[id], edited.place(id).before);
            assert!(
                node.op == Op::Phi || original[anchor].op != Op::Phi,
                "an instruction among phis"
            );
            assert!(node.op != Op::TrapUnless || edited.origin(id).is_some(), "a trap has no call");
            let is_moved = edited.moved_from(id).is_some();
            let is_harmless = node.op.is_arithmetic()
                || is_moved
                || matches!(node.op, Op::Tested { .. } | Op::Freeze | Op::Opaque | Op::Barrier);
            assert!(is_harmless || !before_guard[id.index()], "a guard relies on itself");
            let same_type = match node.op {
                Op::Binary(_) | Op::Divide(_) | Op::LeadingZeros => &node.operands[..],
                Op::Phi | Op::Barrier | Op::Opaque | Op::Freeze => &node.operands[..],
                Op::Select => &node.operands[1..],
                Op::Gep(_) | Op::Tested { .. } | Op::Vector(VectorOp::Insert) => {
                    &node.operands[..1]
                }
                Op::Cast(_) | Op::Compare(_) | Op::TrapUnless => &[],
                Op::Vector(VectorOp::Extract) | Op::Read(_) => &[],
                _ if is_moved => &[],
                op => panic!("{op:?} cannot be created"),
            };
            assert!(
                same_type.iter().all(|&operand| edited[operand].ty == node.ty),
                "an operand has the wrong type"
            );
        }
        for &(user, index) in &self.changed {
            check(user, index);
            let [before, after] =
                [original, edited].map(|body| body[body[user].operands[index]].ty);
            assert_eq!(before, after, "an operand changes type");
        }
        for &(old, new) in &self.replaced {
            assert!(exists(new, usize::MAX), "a replacement is not created");
            assert!(edited.is_available(new, original.place(old)), "a replacement comes too late");
            assert_eq!(original[old].ty, edited[new].ty, "a replacement has another type");
        }
    }
}

/// Code that was dead to begin with is not ours to delete. These nodes hold it: those with no
/// user, and those that only feed a dead cycle.
fn dead_ends(body: &Body) -> Vec<NodeId> {
    let needed = body.needed();
    let dead = || body.ids().filter(|id| !needed[id.index()]);
    let mut is_used = vec![false; body.len()];
    for operand in dead().flat_map(|id| &body[id].operands) {
        is_used[operand.index()] = true;
    }
    let is_held = body.ancestors(dead().filter(|id| !is_used[id.index()]));
    dead().filter(|id| !is_used[id.index()] || !is_held[id.index()]).collect()
}
