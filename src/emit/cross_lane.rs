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
//! A reader that runs under all of a kernel's lanes is safe, since whatever dominates it ran under
//! all of them too. For any other, its operands are *exposed*, and so is all that they are computed
//! from short of a load.
//!
//! The register that it reads must also last. A value's other uses keep it above a branch, and keep
//! the branch's other arm from taking its register. So the operands are *held*, with the values that
//! may be the same register, and all that is computed from any of these.
//!
//! | What could go wrong | Why it doesn't |
//! | --- | --- |
//! | A base or an offset is made at a reader | No operand of a reader or of an exposed call is an access |
//! | `recompute` copies an exposed value further down | Readers and exposed values keep their operands |
//! | Another rewrite or a simple pass replaces an exposed value | The new one is at the old one's place or dominates it, so it has at least its lanes |
//! | A held value loses a use, and is sunk or overwritten | A held address is no access, a held value is not recomputed, and [`is_safe`] refuses any other such edit |

use crate::ir::{Binary, Body, Callee, Flags, Node, NodeId, Op, Oracle, Target};

/// Why edits that are not safe are dropped.
pub const REFUSAL: &str = "the back end could then lose a value that other lanes read";

/// What the readers that may miss lanes depend on. Nodes that were added since are in neither set.
pub struct Exposed {
    exposed: Vec<bool>,
    held: Vec<bool>,
}

fn is_reader(node: &Node) -> bool {
    node.flags.contains(Flags::CROSS_LANE)
}

fn is_loaded(node: &Node, target: Target) -> bool {
    match node.op {
        Op::Load | Op::Atomic | Op::Call(Callee::Buffer) => true,
        // PTX has no intrinsic that is a mere copy, and Triton loads through inline asm.
        Op::Call(Callee::Accessor) => target != Target::Amdgpu && !is_reader(node),
        _ => false,
    }
}

/// Whether a node may be no instruction at all, and so share a register with an operand.
fn may_be_a_copy(body: &Body, id: NodeId) -> bool {
    use Binary::{AShr, And, LShr, Or, Shl};
    match body[id].op {
        // These take a pair of registers apart, or put one together.
        Op::Binary(And | Or | Shl | LShr | AShr) => body.width(id) > Some(32),
        Op::Binary(_) | Op::Compare(_) | Op::Select | Op::Gep(_) => false,
        _ => true,
    }
}

/// For each node, whether `next` leads to it from one of `pending`, or it is one of them.
fn closure(
    body: &Body,
    mut pending: Vec<NodeId>,
    mut next: impl FnMut(NodeId, &mut Vec<NodeId>),
) -> Vec<bool> {
    let mut found = vec![false; body.len()];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut found[id.index()], true) {
            next(id, &mut pending);
        }
    }
    found
}

impl Exposed {
    pub fn new(body: &Body, oracle: &dyn Oracle) -> Self {
        let may_miss_lanes =
            |id| !oracle.is_kernel() || body.lanes.is_partial(&body.cfg, body.place(id).block);
        let readers: Vec<_> =
            body.ids().filter(|&id| is_reader(&body[id]) && may_miss_lanes(id)).collect();
        if readers.is_empty() {
            return Self { exposed: Vec::new(), held: Vec::new() };
        }
        let is_computed = |id: &NodeId| !is_loaded(&body[*id], oracle.target());
        let exposed = closure(body, readers.clone(), |id, pending| {
            pending.extend(body[id].operands.iter().copied().filter(is_computed))
        });

        let read = readers.iter().flat_map(|&id| body[id].operands.iter().copied());
        let registers = closure(body, read.collect(), |id, pending| {
            if is_computed(&id) && may_be_a_copy(body, id) {
                pending.extend(&body[id].operands);
            }
        });
        let mut users = vec![Vec::new(); body.len()];
        for user in body.ids().filter(|id| is_computed(id) && !is_reader(&body[*id])) {
            body[user].operands.iter().for_each(|operand| users[operand.index()].push(user));
        }
        // All lanes have a uniform value, whichever of them computed it.
        let sources = body.ids().filter(|&id| registers[id.index()] && body[id].divergent);
        let held =
            closure(body, sources.collect(), |id, pending| pending.extend(&users[id.index()]));
        Self { exposed, held }
    }

    pub fn is_empty(&self) -> bool {
        self.exposed.is_empty()
    }

    /// Whether it is such a reader or an exposed value, whose operands must stay as they are.
    pub fn contains(&self, id: NodeId) -> bool {
        self.exposed.get(id.index()) == Some(&true)
    }

    /// Whether it must keep all its uses.
    pub fn holds(&self, id: NodeId) -> bool {
        self.held.get(id.index()) == Some(&true)
    }
}

/// Whether every held value has kept its uses. `oracle` answers for `original`.
pub fn is_safe(original: &Body, oracle: &dyn Oracle, edited: &Body) -> bool {
    let mut known = original.clone();
    original.ids().filter(|&id| !is_reader(&edited[id])).for_each(|id| known.set_lanewise(id));
    let exposed = Exposed::new(&known, oracle);
    let mut operands =
        original.ids().flat_map(|id| original[id].operands.iter().zip(&edited[id].operands));
    exposed.is_empty() || operands.all(|(&before, &now)| before == now || !exposed.holds(before))
}
