//! Moves the constants in a GEP's indices into one GEP after it: `p + (i + C) * size` is
//! `(p + i * size) + C * size`.
//!
//! ```text
//! %j = add i64 %i, 5              %x.base = gep float, %p, %i
//! %x = gep float, %p, %j     =>   %x      = gep i8, %x.base, 20
//! ```
//!
//! The constant of an index is the offset of its form, so it has only come out of extensions
//! under which nothing wraps.

use rustc_hash::FxHashMap;

use super::constant::byte_offset;
use super::gep::{Gep, Step};
use super::strip::{Stripper, View};
use crate::address::Decomposer;
use crate::emit::flags::{self, Moved};
use crate::ir::{Body, NodeId, Op, TypeId, wrap};

pub fn split(decomposer: &mut Decomposer) -> Body {
    let (body, oracle) = (decomposer.body, decomposer.oracle);
    let accessed = accessed_types(body);
    // This decomposes every index before any is rewritten, as a phi that they share requires.
    let geps = Gep::all(decomposer);
    let mut stripper = Stripper::new(decomposer);
    let mut replacements = Vec::new();
    for (id, mut gep) in geps {
        if gep.is_constant() || body[id].place.is_none() {
            continue;
        }
        let constants: Vec<_> =
            gep.steps.iter().map(|step| constant(stripper.decomposer, step, gep.width)).collect();
        let parts = || gep.steps.iter().zip(constants.iter().copied());
        let bytes = parts().map(|(step, constant)| constant.wrapping_mul(step.stride));
        let offset = wrap(bytes.fold(0, i128::wrapping_add), gep.width);

        let element = [gep.steps.last().expect("a variable GEP has an index").ty];
        let types = accessed.get(&id).map_or(&element[..], Vec::as_slice);
        let space = body.space(id).expect("a GEP is a pointer");
        let is_legal = || types.iter().all(|&ty| oracle.is_legal_offset(ty, space, offset));
        if parts().all(|part| part.1 == 0) || offset != 0 && !is_legal() {
            continue;
        }

        let moved: Vec<_> =
            parts().map(|(step, constant)| moved(stripper.decomposer, step, constant)).collect();
        gep.flags = flags::split(&gep.passage(), &moved);
        for (step, _) in gep.steps.iter_mut().zip(constants).filter(|part| part.1 != 0) {
            step.index = stripper.index(view(body, step, gep.width), body.place(id));
        }
        let edited = &mut stripper.builder.body;
        let base = gep.emit(edited, id);
        replacements.push((id, byte_offset(edited, base, offset, gep.flags).emit(edited, id)));
    }
    let mut edited = stripper.builder.body;
    edited.replace_all(replacements);
    edited
}

/// The index as the GEP extends it. A wider index keeps its width, because the flags speak of
/// the bits that the GEP cuts off.
fn view(body: &Body, step: &Step, index_width: u32) -> View {
    let own = body.width(step.index).expect("an index is an integer");
    View { node: step.index, width: own.max(index_width), signed: true }
}

/// What can be taken out of the index. A member stays, since it decides the types after it.
fn constant(decomposer: &mut Decomposer, step: &Step, index_width: u32) -> i128 {
    if step.is_member || step.stride == 0 {
        return 0;
    }
    view(decomposer.body, step, index_width).form(decomposer).offset
}

fn moved(decomposer: &mut Decomposer, step: &Step, constant: i128) -> Moved {
    let mut is_at_least_constant = || {
        let unsigned = decomposer.exact(step.index, false);
        step.count.min >= constant
            || decomposer.terms.bounds(&unsigned).is_some_and(|bounds| bounds.min >= constant)
    };
    Moved {
        bytes: constant.checked_mul(step.stride),
        is_unsigned_part: constant == 0 || constant > 0 && is_at_least_constant(),
    }
}

/// The types that are loaded or stored through each pointer.
fn accessed_types(body: &Body) -> FxHashMap<NodeId, Vec<TypeId>> {
    let mut types: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for node in body.ids().map(|id| &body[id]) {
        let (pointer, ty) = match (node.op, &node.operands[..]) {
            (Op::Load, &[pointer]) => (pointer, node.ty),
            (Op::Store, &[value, pointer]) | (Op::Atomic, &[pointer, value, ..]) => {
                (pointer, body[value].ty)
            }
            _ => continue,
        };
        types.entry(pointer).or_default().push(ty);
    }
    types
}
