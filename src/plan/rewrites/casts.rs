//! NVPTX: casts a pointer before it is stepped, not after, so that the rewrites that follow see the whole
//! walk. Since LLVM 21, OpenMP casts each address just before its access.
//!
//! ```text
//!   %p = gep float, ptr %a, %i                     %b = addrspacecast %a to ptr addrspace(1)
//!   %q = addrspacecast %p to ptr addrspace(1)  =>  %q = gep float, ptr addrspace(1) %b, %i
//! ```
//!
//! The cast keeps every bit, and both spaces have one index width, so both give the same address. The new
//! GEPs have no flags.

use crate::emit::Edits;
use crate::ir::{Cast, Op, Target};
use crate::plan::stage::{Draft, Stage};

/// In a longer chain of GEPs, the cast stops part of the way.
const MAX_GEPS: usize = 16;

pub fn raise(stage: &Stage) -> Draft {
    let Stage { body, oracle, .. } = *stage;
    let (mut builder, mut edits) = (stage.builder(), Edits::default());
    let casts =
        stage.order.iter().copied().filter(|&id| body[id].op == Op::Cast(Cast::AddressSpace));
    for id in casts.filter(|_| oracle.target() == Target::Nvptx) {
        let (source, ty, place) = (body[id].operands[0], body[id].ty, body.place(id));
        let spaces = body.space(source).zip(body.space(id));
        let keeps_bits = spaces.is_some_and(|(from, to)| oracle.is_noop_cast(from, to))
            && body.width(source) == body.width(id);
        let (mut root, mut geps) = (source, Vec::new());
        while keeps_bits && matches!(body[root].op, Op::Gep(_)) && geps.len() < MAX_GEPS {
            geps.push(root);
            root = body[root].operands[0];
        }
        if geps.is_empty() {
            continue;
        }
        let mut pointer = builder.make(body[id].op, ty, &[root], place);
        for &gep in geps.iter().rev() {
            let mut operands = body[gep].operands.clone();
            operands[0] = pointer;
            pointer = builder.make(body[gep].op, ty, &operands, place);
        }
        edits.replace(id, pointer);
    }
    edits.apply(builder.body).into()
}
