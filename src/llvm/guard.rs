//! Writes a [`Guard`]: the general version, and the test that leads to it.

use inkwell::IntPredicate;
use inkwell::builder::{Builder, BuilderError};
use inkwell::intrinsics::Intrinsic;
use inkwell::values::{InstructionValue, IntValue};

use super::{Mirror, ffi};
use crate::ir::{Body, Guard, NodeId, Oracle, Target};
use crate::machine::{GENERAL_BLOCK, GENERAL_SUFFIX, ptx_limit};

/// The lanes that reach it together get one answer (PTX ISA, `activemask` and `vote.sync`).
const PTX_VOTE: &str =
    "{ .reg .b32 lanes; activemask.b32 lanes; vote.sync.any.pred $0, $1, lanes; }";
/// The checkers, which follow one lane, know a vote by this name.
const VOTE: &str = "gepsink.vote";

/// AMDGPU moves the load of an argument's field down to its uses, but not once two versions use it. Then all would
/// be live at once. So each version gets its own, which reads the same.
pub fn sunk(mirror: &Mirror, edited: &Body) -> Vec<NodeId> {
    let is_field = |id| edited.space(id).is_none() && mirror.is_launch_constant(id);
    edited
        .read_only_after_guard(&mirror.body, |id| mirror.target() == Target::Amdgpu && is_field(id))
}

/// Must run before any other edit. Returns the guard's branch, which still lacks its test.
pub fn add_version<'a>(
    mirror: &Mirror<'a>,
    guard: &Guard,
    sunk: &[NodeId],
) -> InstructionValue<'a> {
    let run = mirror.function.run;
    let instruction =
        |id: NodeId| mirror.originals.values[id.index()].instruction().expect("it has a place");
    let jump =
        ffi::gepsink_split_before(run, instruction(guard.place.before), "gepsink.guard".into());
    for load in sunk.iter().map(|&id| instruction(id)) {
        ffi::gepsink_prepare_to_move(run, load);
        ffi::gepsink_move_before(load, instruction(guard.place.before));
    }
    for moved in guard.moved.iter().map(|&id| instruction(id)) {
        ffi::gepsink_prepare_to_move(run, moved);
        ffi::gepsink_move_before(moved, jump);
    }
    ffi::gepsink_add_version(jump, GENERAL_SUFFIX.into(), GENERAL_BLOCK.into())
}

#[derive(Clone, Copy)]
pub struct Tested<'a> {
    pub value: IntValue<'a>,
    pub signed: bool,
    pub divergent: bool,
}

pub struct Test<'a, 'b> {
    pub mirror: &'b Mirror<'a>,
    pub builder: &'b Builder<'a>,
    pub bits: u32,
}

type Built<'a> = Result<IntValue<'a>, BuilderError>;

impl<'a> Test<'a, '_> {
    /// A wave in which any lane fails runs the general version, so that none runs both.
    pub fn fails(&self, tested: &[Tested<'a>]) -> Built<'a> {
        let (lanes, uniform): (Vec<_>, Vec<_>) = tested.iter().partition(|it| it.divergent);
        match self.mirror.target() {
            Target::Nvptx if lanes.is_empty() => self.is_large_in_ptx(tested),
            Target::Nvptx => self.vote_in_ptx(self.is_large_in_ptx(&[uniform, lanes].concat())?),
            Target::Amdgpu if uniform.is_empty() => self.ballot(self.is_large(&lanes)?),
            Target::Amdgpu if !lanes.is_empty() => {
                let (scalar, any) =
                    (self.is_large(&uniform)?, self.ballot(self.is_large(&lanes)?)?);
                self.builder.build_or(scalar, any, "")
            }
            _ => self.is_large(tested),
        }
    }

    /// The values are all below a power of two if their union of bits is.
    fn union(&self, tested: &[Tested<'a>]) -> Built<'a> {
        let (builder, mut all) = (self.builder, None);
        let mut tested = tested.to_vec();
        tested.sort_by_key(|it| it.value.get_type().get_bit_width());
        for Tested { mut value, signed, .. } in tested {
            let ty = value.get_type();
            if signed {
                value =
                    builder.build_int_add(value, ty.const_int(1 << (self.bits - 1), false), "")?;
            }
            if let Some(before) = all {
                let before = builder.build_int_z_extend_or_bit_cast(before, ty, "")?;
                value = builder.build_or(before, value, "")?;
            }
            all = Some(value);
        }
        Ok(all.expect("something is tested"))
    }

    /// AMD's scalar unit can't order two numbers of 64 bits, but it can test one for zero.
    fn is_large(&self, tested: &[Tested<'a>]) -> Built<'a> {
        let all = self.union(tested)?;
        let (ty, builder) = (all.get_type(), self.builder);
        let high =
            builder.build_right_shift(all, ty.const_int(self.bits.into(), false), false, "")?;
        builder.build_int_compare(IntPredicate::NE, high, ty.const_zero(), "gepsink.large")
    }

    fn is_large_in_ptx(&self, tested: &[Tested<'a>]) -> Built<'a> {
        let all = self.union(tested)?;
        let limit = all.get_type().const_int(ptx_limit(self.bits).into(), false);
        self.builder.build_int_compare(IntPredicate::UGE, all, limit, "gepsink.large")
    }

    /// It has a bit for each lane that is on, with any size of wave (AMDGPUUsage, `llvm.amdgcn.ballot`).
    fn ballot(&self, is_large: IntValue<'a>) -> Built<'a> {
        let (module, ty) =
            (self.mirror.function.module(), self.mirror.function.context().i64_type());
        let ballot = Intrinsic::find("llvm.amdgcn.ballot")
            .and_then(|it| it.get_declaration(&module, &[ty.into()]))
            .expect("every LLVM has it");
        let call = self.builder.build_call(ballot, &[is_large.into()], VOTE)?;
        let lanes = call.try_as_basic_value().unwrap_basic().into_int_value();
        self.builder.build_int_compare(IntPredicate::NE, lanes, ty.const_zero(), "")
    }

    fn vote_in_ptx(&self, is_large: IntValue<'a>) -> Built<'a> {
        let signature = is_large.get_type().fn_type(&[is_large.get_type().into()], false);
        let (text, constraints) = (PTX_VOTE.to_owned(), "=b,b".to_owned());
        let context = self.mirror.function.context();
        let asm = context.create_inline_asm(signature, text, constraints, true, false, None, false);
        let call = self.builder.build_indirect_call(signature, asm, &[is_large.into()], VOTE)?;
        ffi::gepsink_mark_harmless(call, true);
        ffi::gepsink_mark_convergent(call);
        Ok(call.try_as_basic_value().unwrap_basic().into_int_value())
    }
}
