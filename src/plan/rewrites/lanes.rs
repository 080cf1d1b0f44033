//! Corrects two things that LLVM says of lanes. It changes no instruction, only what the rewrites after
//! it see.
//!
//! On NVPTX, LLVM takes every load through a generic pointer to differ between lanes, even one from a
//! struct that a kernel is passed by value. The extents and strides of a view are such loads, so no two
//! rows would seem a uniform distance apart.
//!
//! In OpenCL, a call of `llvm.fabs` or the like may keep the `convergent` of the function that it stands
//! for. It reads no other lane for all that.

use crate::ir::{Flags, Op};
use crate::plan::stage::{Draft, Stage};

pub fn mark(stage: &Stage) -> Draft {
    let Stage { body, oracle, .. } = *stage;
    let mut edited = body.clone();
    body.ids()
        .filter(|&id| body[id].flags.contains(Flags::GENERIC))
        .for_each(|id| edited.set_lanewise(id));
    for id in stage.facts.order.iter().copied().filter(|&id| body[id].divergent) {
        let block = body.place(id).block;
        let is_uniform = match body[id].op {
            Op::Load => oracle.is_kernel() && oracle.is_launch_constant(id),
            Op::Phi | Op::Barrier => false,
            op => {
                op.is_pure()
                    && !body[id].operands.iter().any(|&it| edited.is_divergent_at(it, block))
            }
        };
        if is_uniform {
            edited.set_uniform(id);
        }
    }
    edited.into()
}
