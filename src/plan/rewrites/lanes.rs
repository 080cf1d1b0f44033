//! Corrects two things that LLVM says of lanes. It changes no instruction, only what the rewrites after
//! it see.
//!
//! On NVPTX, LLVM takes a block's number and size to differ between lanes, and also every load through a
//! generic pointer, since that may point to each lane's own memory. The extents and strides of a view are such
//! loads, so no two rows would seem a uniform distance apart. But a pointer that a kernel is given, or finds
//! through one, is to memory that all lanes share, unless it is a struct that the kernel writes. Only costs and
//! the choice of a vote rest on that there. The same goes for the pointer that OpenMP's run time gives to the body of
//! a loop, and all that is found through it, but for the variables that the body writes: those are its counters.
//!
//! In OpenCL, a call of `llvm.fabs` or the like may keep the `convergent` of the function that it stands
//! for. It reads no other lane for all that.

use crate::ir::{Flags, Op, Role, Target};
use crate::plan::stage::{Draft, Stage};

pub fn mark(stage: &Stage) -> Draft {
    let Stage { body, oracle, .. } = *stage;
    let mut edited = body.clone();
    body.ids()
        .filter(|&id| body[id].flags.contains(Flags::GENERIC))
        .for_each(|id| edited.set_lanewise(id));
    // Whether a pointer may be to a variable of the function's.
    let is_written = |id| {
        body[id].op == Op::Argument
            && matches!(oracle.role(id), Some(Role::Parameter { is_written: true, .. }))
    };
    let mut is_own: Vec<_> = body.ids().map(is_written).collect();
    let mut is_stored_to = vec![false; body.len()];
    if oracle.is_callback() {
        let shared =
            body.ids().filter(|&id| body[id].op == Op::Argument && body.space(id).is_some());
        shared.for_each(|id| edited.set_divergent(id, false));
        let stores = body.ids().filter(|&id| body[id].op == Op::Store);
        stores.for_each(|id| is_stored_to[body[id].operands[1].index()] = true);
    }
    for id in stage.facts.order.iter().copied() {
        let (node, block) = (&body[id], body.place(id).block);
        is_own[id.index()] = match node.op {
            Op::Gep(_) | Op::Cast(_) | Op::Load => is_own[node.operands[0].index()],
            _ => true,
        };
        let agree = || !node.operands.iter().any(|&it| edited.is_divergent_at(it, block));
        let is_shared = || {
            oracle.target() == Target::Nvptx
                && !is_own[id.index()]
                && !node.flags.contains(Flags::HAS_EFFECT)
        };
        let is_uniform = match node.op {
            _ if !node.divergent => false,
            Op::Load if oracle.is_callback() => {
                is_shared() && agree() && !is_stored_to[node.operands[0].index()]
            }
            Op::Load => {
                oracle.is_kernel() && (oracle.is_launch_constant(id) || is_shared() && agree())
            }
            Op::Call(_) => oracle.is_launch_constant(id),
            Op::Phi | Op::Barrier => false,
            op => op.is_pure() && agree(),
        };
        if is_uniform {
            edited.set_divergent(id, false);
        }
    }
    edited.into()
}
