//! AMDGPU: accesses whose base and offset must each be right, and not only their sum.
//!
//! | Access | Its rule | Source |
//! | --- | --- | --- |
//! | A scalar load | It drops the low two bits of its base and of each offset | CDNA3 ISA, 8.2.1.1; llvm-project 216269 |
//! | The same | No offset may be negative, which LLVM 18 overlooks | llvm-project 89165 |
//! | A flat one | The base alone picks the aperture, which LLVM overlooks before 22 | llvm-project 165427 |
//! | Through a buffer's pointer | The base must not be negative | `buffers.rs` |
//!
//! The back end may make an offset of any index on the way to such an access, through phis too. Those that
//! would break a rule are hidden. An aligned address less aligned offsets is an aligned base.

use super::{Refusal, Shield, Sight};
use crate::facts::NARROW;
use crate::ir::{Cast, Flags, NodeId, Op, Stride};
use crate::plan::access::space;

bitflags::bitflags! {
    /// What the offsets of a pointer must be.
    #[derive(Clone, Copy, Default)]
    struct Needs: u8 {
        const EVEN = 1;
        /// Multiples of four.
        const WORDS = 2;
        const NOT_NEGATIVE = 4;
        /// Those of a GEP that has changed must be known to stay in its object.
        const IN_BOUNDS = 8;
        /// Or not to wrap.
        const NO_WRAP = 16;
    }
}

const REFUSAL: Refusal =
    "the back end could then split an address where the hardware can't join it";

fn needs(sight: &Sight, access: NodeId, pointer: NodeId) -> Needs {
    let (body, llvm) = (sight.body, sight.oracle.back_end().llvm);
    let (mut needs, space) = (Needs::empty(), body.space(pointer));
    let may_be_scalar = matches!(space, Some(space::GLOBAL | space::CONSTANT | space::FLAT));
    if may_be_scalar
        && matches!(body[access].op, Op::Load | Op::Read(_))
        && !body[pointer].divergent
    {
        let own = match body[access].op {
            Op::Read(alignment) => Some(alignment.into()),
            _ => body.alignments.get(&access).copied(),
        };
        let alignment = own
            .unwrap_or_else(|| sight.oracle.alignment(body.moved_from(access).unwrap_or(access)));
        needs.set(Needs::EVEN, alignment >= 2);
        needs.set(Needs::WORDS, alignment >= 4);
        needs.set(Needs::NOT_NEGATIVE, llvm == 18);
    }
    needs.set(Needs::IN_BOUNDS, space == Some(space::FLAT) && llvm < 22);
    needs.set(Needs::NO_WRAP, matches!(space, Some(space::BUFFER | space::STRIDED_BUFFER)));
    needs
}

pub fn protect(sight: &Sight, shield: &mut Shield) -> Result<(), Refusal> {
    let body = sight.body;
    let mut all = vec![Needs::empty(); body.len()];
    let accesses =
        sight.with_op(|op| matches!(op, Op::Load | Op::Read(_) | Op::Store | Op::Atomic));
    let pointer = |id: NodeId| body[id].operands[usize::from(body[id].op == Op::Store)];
    let mut pending: Vec<_> =
        accesses.map(|id| (pointer(id), needs(sight, id, pointer(id)))).collect();
    while let Some((id, needs)) = pending.pop() {
        let passes = matches!(
            body[id].op,
            Op::Gep(_) | Op::Phi | Op::Select | Op::Freeze | Op::Cast(Cast::AddressSpace)
        );
        if passes && !all[id.index()].contains(needs) {
            all[id.index()] |= needs;
            let pointers = body[id].operands.iter().filter(|&&it| body.space(it).is_some());
            pending.extend(pointers.map(|&it| (it, needs)));
        }
    }
    for gep in body.ids().filter(|&id| matches!(body[id].op, Op::Gep(_))) {
        let (node, needs) = (&body[gep], all[gep.index()]);
        let is_wrong =
            |&(index, stride): &(NodeId, Stride)| breaks(sight, gep, index, stride, needs);
        if needs.is_empty() || !body.strides(gep).any(|step| is_wrong(&step)) {
            continue;
        }
        // Neither a constant expression nor a member can take a hidden index.
        let (place, mut operands) = (node.place.ok_or(REFUSAL)?, node.operands.clone());
        for (operand, step) in operands[1..].iter_mut().zip(body.strides(gep)) {
            if let (index, Stride::Element { .. }) = step {
                let whole = shield.builder.resize(index, sight.width(gep), true, place);
                *operand = shield.hidden(whole, place);
            } else if is_wrong(&step) {
                return Err(REFUSAL);
            }
        }
        let safe = shield.builder.body.add(node.op, node.ty, &operands, place);
        shield.replace(gep, safe);
    }
    Ok(())
}

fn breaks(sight: &Sight, gep: NodeId, index: NodeId, stride: Stride, needs: Needs) -> bool {
    let (body, parts) = (sight.body, sight.parts(index));
    let (zeros, subtracts) = match stride {
        Stride::Member { offset } => ((offset > 0).then(|| offset.trailing_zeros()), false),
        Stride::Element { bytes } => {
            (parts.zeros.map(|it| it.saturating_add(bytes.trailing_zeros())), parts.subtracts)
        }
    };
    let aligned = (needs & (Needs::EVEN | Needs::WORDS)).bits().count_ones();
    // One that is the extension of a word may go into a scalar register, whole.
    let is_odd_word = matches!(stride, Stride::Element { bytes } if sight.is_integer(index)
        && bytes.trailing_zeros() + sight.low_zeros(index) < aligned
        && sight.may_fit(index, NARROW + 1));
    let lacks = |need, flag| {
        let is_new = !body.is_original(gep) || sight.facts.is_touched(index);
        needs.contains(need) && is_new && !body[gep].flags.contains(flag)
    };
    is_odd_word
        || zeros.is_some_and(|zeros| {
            zeros < aligned
                || subtracts && needs.contains(Needs::NOT_NEGATIVE)
                || lacks(Needs::IN_BOUNDS, Flags::INBOUNDS)
                || lacks(Needs::NO_WRAP, Flags::NUW)
        })
}
