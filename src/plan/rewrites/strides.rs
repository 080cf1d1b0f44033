//! NVPTX: counts a uniform stride in bytes, so that one `IMAD.WIDE` multiplies and adds the pointer.
//!
//! ```text
//!   gep float, %p, zext %row * zext %n    ; 4 * %n fits   =>   gep i8, %p, zext %row * zext (4 * %n)
//! ```
//!
//! The stride's bytes fit in a word at that place, so they don't wrap, and both offsets are the same modulo
//! 2^64. The new instructions have no flags.

use crate::emit::Edits;
use crate::facts::{Interval, NARROW, WIDE};
use crate::ir::{Binary, Cast, NodeId, Op, Target};
use crate::plan::stage::{Draft, Stage};

pub fn scale(stage: &Stage) -> Draft {
    let Stage { body, oracle, facts, .. } = *stage;
    let (mut builder, mut edits, mut scaled) = (stage.builder(), Edits::default(), Vec::new());
    let word = |id: NodeId| {
        let narrow = *body[id].operands.first().filter(|_| body[id].op == Op::Cast(Cast::ZExt))?;
        (body.width(narrow) == Some(NARROW)).then_some(narrow)
    };
    for &id in stage.order.iter().filter(|_| oracle.target() == Target::Nvptx) {
        if let (Op::Gep(element), &[pointer, index]) = (body[id].op, &body[id].operands[..])
            && let Some(bytes @ 2..) = body.types[element].bytes.map(i128::from)
            && let (Op::Binary(Binary::Mul), &[a, b]) = (body[index].op, &body[index].operands[..])
            && [id, index].iter().all(|&it| body.width(it) == Some(WIDE))
            && let side = usize::from(body[a].divergent)
            && let (Some(stride), Some(_)) = (word([a, b][side]), word([b, a][side]))
            && !body[stride].divergent
            && let Some(range) = facts.operand(index, side).mul(Interval::point(bytes))
            && range.fits(NARROW, false)
        {
            let place = body.place(id);
            let stride = builder.scale(stride, bytes, place);
            let stride = builder.resize(stride, WIDE, false, place);
            let offset = builder.binary(Binary::Mul, [b, a][side], stride, place);
            edits.replace(id, builder.add(pointer, offset, place));
            scaled.push(id);
        }
    }
    let remarks = stage.remark("Strides", &scaled, "strides that count bytes");
    Draft { body: edits.apply(builder.body), remarks }
}
