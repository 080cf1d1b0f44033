//! Writes a [`Guard`]: the test at the entry, and the general version.

use inkwell::IntPredicate;
use inkwell::builder::{Builder, BuilderError};
use inkwell::values::{BasicValueEnum, InstructionValue, IntValue};
use rustc_hash::FxHashMap;

use super::value::RawValue;
use super::write::freeze;
use super::{Mirror, ffi};
use crate::ir::{Guard, NodeId, Op, Oracle};
use crate::machine::{GENERAL_BLOCK, GENERAL_SUFFIX};

struct GuardTest<'a, 'b> {
    mirror: &'b Mirror<'a>,
    builder: &'b Builder<'a>,
    branch: InstructionValue<'a>,
    /// What stands for each node at the entry.
    copies: FxHashMap<NodeId, BasicValueEnum<'a>>,
}

/// Must run before any other edit. Returns each leaf with the value that the edited code is to
/// read in its place.
pub fn add<'a>(
    mirror: &Mirror<'a>,
    guard: &Guard,
    builder: &Builder<'a>,
) -> Vec<(RawValue<'a>, RawValue<'a>)> {
    let (body, run) = (&mirror.body, mirror.function.run);
    let inputs = guard.inputs(body);
    let leaves = || inputs.iter().copied().filter(|&id| !body[id].op.is_arithmetic());
    // LLVM's analyses don't outlive the new blocks.
    let doubtful: Vec<_> =
        leaves().filter(|&id| body[id].op == Op::Load || !mirror.is_defined(id, id)).collect();

    let branch = ffi::gepsink_add_version(run, GENERAL_SUFFIX.into(), GENERAL_BLOCK.into());
    builder.position_before(&branch);
    let mut test = GuardTest { mirror, builder, branch, copies: FxHashMap::default() };
    for &id in &inputs {
        let copy = test.copy(id);
        test.copies.insert(id, if doubtful.contains(&id) { freeze(builder, copy) } else { copy });
    }
    let fails = test.fails(guard).expect("the builder has a position");
    branch.set_operand(0, fails);
    leaves().map(|id| (mirror.originals.values[id.index()], test.copies[&id].into())).collect()
}

impl<'a> GuardTest<'a, '_> {
    /// It recurses only into a load's address.
    fn copy(&mut self, id: NodeId) -> BasicValueEnum<'a> {
        if let Some(&copy) = self.copies.get(&id) {
            return copy;
        }
        let original = self.mirror.originals.values[id.index()];
        let copy = original.instruction().map_or(original, |instruction| {
            let operands = &self.mirror.body[id].operands;
            let operands: Vec<_> = operands.iter().map(|&operand| self.copy(operand)).collect();
            let copy = ffi::gepsink_copy_before(instruction, self.branch);
            (0..).zip(operands).for_each(|(index, operand)| _ = copy.set_operand(index, operand));
            copy.into()
        });
        let copy = copy.basic().expect("an integer or a pointer");
        self.copies.insert(id, copy);
        copy
    }

    /// The values are all below a power of two if their union of bits is.
    fn fails(&self, guard: &Guard) -> Result<IntValue<'a>, BuilderError> {
        let builder = self.builder;
        let mut values: Vec<_> =
            guard.values.iter().map(|id| self.copies[id].into_int_value()).collect();
        values.sort_by_key(|value| value.get_type().get_bit_width());
        let mut all = values[0];
        for &value in &values[1..] {
            let before = builder.build_int_z_extend_or_bit_cast(all, value.get_type(), "")?;
            all = builder.build_or(before, value, "")?;
        }
        // AMD's scalar unit can't order two numbers of 64 bits, but it can test one for zero.
        let ty = all.get_type();
        let high =
            builder.build_right_shift(all, ty.const_int(guard.bits.into(), false), false, "")?;
        builder.build_int_compare(IntPredicate::NE, high, ty.const_zero(), "gepsink.large")
    }
}
