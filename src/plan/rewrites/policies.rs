//! NVPTX: makes a cache policy once, where Triton makes it again for each access. ptxas computes every one.
//!
//! ```text
//!   %a = asm "createpolicy.fractional.L2::evict_last.b64 $0, 1.0;"      %a = asm ...
//!   %b = asm "createpolicy.fractional.L2::evict_last.b64 $0, 1.0;"  =>  ; its users read %a
//! ```
//!
//! The instruction only writes its register, with a policy that its text describes. An access takes that as a
//! hint, which changes none of its results (PTX ISA, `createpolicy`, and `.L2::cache_hint` under `ld`).

use crate::emit::Edits;
use crate::ir::{Callee, NodeId, Op};
use crate::plan::stage::{Draft, Stage};

pub fn share(stage: &Stage) -> Draft {
    let (body, mut edits) = (stage.body, Edits::default());
    let (mut kept, mut shared) = (Vec::<NodeId>::new(), Vec::new());
    for &id in stage.order.iter().filter(|&&id| matches!(body[id].op, Op::Call(Callee::Policy(_))))
    {
        kept.retain(|&it| body.is_available(it, body.place(id)));
        match kept.iter().find(|&&it| (body[it].op, body[it].ty) == (body[id].op, body[id].ty)) {
            Some(&earlier) => {
                edits.replace(id, earlier);
                shared.push(id);
            }
            None => kept.push(id),
        }
    }
    let remarks = stage.remark("Policies", &shared, "cache policies that are made already");
    Draft { body: edits.apply(body.clone()), remarks }
}
