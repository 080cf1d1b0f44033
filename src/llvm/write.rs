//! Applies the edits of a [`Body`] to LLVM's IR.

use std::num::NonZero;

use inkwell::builder::{Builder, BuilderError};
use inkwell::intrinsics::Intrinsic;
use inkwell::llvm_sys::core::{LLVMBuildFreeze, LLVMBuildGEP2};
use inkwell::types::{BasicType, BasicTypeEnum, IntType};
use inkwell::values::{AsValueRef, BasicValueEnum, CallSiteValue, InstructionValue, PhiValue};
use rustc_hash::FxHashMap;

use super::value::{RawType, RawValue, incoming_blocks};
use super::{Mirror, ffi, guard, opcodes};
use crate::ir::{Body, Diff, Node, NodeId, Op, Oracle, Shape, Target, TypeId};

/// Ends the name of an instruction that is made from another and does not replace it.
const NAME_SUFFIX: &str = ".base";
const VERIFIED: &str = "the diff was verified";
const POSITIONED: &str = "the builder has a position";
const LISTED: &str = "the tables list every operation";

struct Writer<'a> {
    mirror: &'a Mirror<'a>,
    edited: &'a Body,
    builder: Builder<'a>,
    created: FxHashMap<NodeId, InstructionValue<'a>>,
    /// The guard's, and for each node whether it goes just before that.
    branch: Option<(InstructionValue<'a>, Vec<bool>)>,
    /// The loads that have gone below it.
    sunk: Vec<NodeId>,
}

/// inkwell has no `freeze`.
fn freeze<'a>(builder: &Builder<'a>, value: BasicValueEnum<'a>) -> BasicValueEnum<'a> {
    let (builder, value) = (builder.as_mut_ptr(), value.as_value_ref());
    unsafe { BasicValueEnum::new(LLVMBuildFreeze(builder, value, c"".as_ptr())) }
}

pub fn apply(mirror: &Mirror, edited: &Body) -> bool {
    let diff = Diff::new(&mirror.body, edited);
    if diff.is_empty() && edited.alignments.is_empty() {
        return false;
    }
    let builder = mirror.function.context().create_builder();
    let mut writer = Writer {
        mirror,
        edited,
        builder,
        created: FxHashMap::default(),
        branch: None,
        sunk: guard::sunk(mirror, edited),
    };
    writer.verify(&diff);
    assert!(!ffi::gepsink_must_fail(mirror.function.run), "-gepsink-fail-on names it");

    writer.branch = edited
        .guard
        .as_ref()
        .map(|it| (guard::add_version(mirror, it, &writer.sunk), edited.before_guard()));
    let is_trap = |&&id: &&NodeId| edited[id].op == Op::TrapUnless;
    for &id in diff.created.iter().filter(|id| !is_trap(id)) {
        writer.create(id).expect(POSITIONED);
    }
    writer.test(&diff).expect(POSITIONED);
    for &id in diff.created.iter().filter(|&&id| edited[id].op == Op::Phi) {
        writer.connect_phi(id);
    }
    for (&id, &bytes) in &edited.alignments {
        // The C API would clear LLVM's largest alignment, which no plan raises anything to.
        let Ok(bytes) = u32::try_from(bytes) else { continue };
        match writer.value(id).variable() {
            Some(variable) => variable.set_alignment(bytes),
            None => writer.instruction(id).set_alignment(bytes).expect(VERIFIED),
        }
    }
    for changes in diff.changed.chunk_by(|a, b| a.0 == b.0) {
        writer.set_operands(changes[0].0, changes.iter().map(|change| change.1));
    }
    for &(old, new) in &diff.replaced {
        writer.value(old).replace_uses(writer.value(new));
        if let Some(&created) = writer.created.get(&new) {
            ffi::gepsink_take_name(created, writer.instruction(old));
        }
    }
    diff.weakened.iter().for_each(|&id| ffi::gepsink_drop_flags(writer.instruction(id)));
    // These split blocks, which phis were found by.
    for &id in diff.created.iter().filter(is_trap) {
        ffi::gepsink_trap_unless(
            mirror.function.run,
            writer.value(edited[id].operands[0]),
            writer.instruction(edited.origin(id).expect(VERIFIED)),
            writer.anchor(id),
        );
    }
    for &id in &diff.deleted {
        let (instruction, value) = (writer.instruction(id), writer.value(id));
        ffi::gepsink_salvage_debug_info(instruction);
        // The only users left are about to be deleted too.
        if value.basic().is_some() {
            value.replace_uses(value.ty().poison());
        }
        instruction.erase_from_basic_block();
    }
    writer.branch.iter().for_each(|it| ffi::gepsink_sink_into_general(it.0));
    true
}

impl<'a> Writer<'a> {
    /// Panics, while the function is still whole, on an edit that is invalid or that inkwell
    /// would refuse.
    fn verify(&self, diff: &Diff) {
        let edited = self.edited;
        diff.verify(&self.mirror.body, edited);
        let operands = diff.created.iter().flat_map(|&id| &edited[id].operands);
        let changed = diff.changed.iter().map(|&(user, index)| &edited[user].operands[index]);
        for &id in diff.created.iter().chain(operands).chain(changed) {
            assert!(self.ty(edited[id].ty).basic().is_some(), "a value has an unusual type");
        }
        for (&id, &bytes) in &edited.alignments {
            assert!(
                matches!(edited[id].op, Op::Load | Op::Store | Op::Global(_))
                    && bytes.is_power_of_two(),
                "an alignment can't be set"
            );
        }
    }

    fn integer_type(&self, id: TypeId) -> Option<IntType<'a>> {
        let Shape::Integer(width) = self.edited.types[id].shape else { return None };
        self.mirror.function.context().custom_width_int_type(NonZero::new(width)?).ok()
    }

    fn ty(&self, id: TypeId) -> RawType<'a> {
        self.integer_type(id).map_or_else(|| self.mirror.originals.types[&id], RawType::from)
    }

    fn value(&self, id: NodeId) -> RawValue<'a> {
        if let Some(&original) = self.mirror.originals.values.get(id.index()) {
            return original;
        }
        let value = match self.edited[id].op {
            Op::Constant(value) => value,
            Op::Null => {
                return self.ty(self.edited[id].ty).basic().expect(VERIFIED).const_zero().into();
            }
            Op::Tested { .. } => return self.value(self.edited.written(id)),
            _ => return self.created[&id].into(),
        };
        let ty = self.integer_type(self.edited[id].ty).expect("a constant is an integer");
        ty.const_int_arbitrary_precision(&[value as u64, (value >> 64) as u64]).into()
    }

    fn operand(&self, id: NodeId) -> BasicValueEnum<'a> {
        self.value(id).basic().expect(VERIFIED)
    }

    fn instruction(&self, id: NodeId) -> InstructionValue<'a> {
        self.value(id).instruction().expect(VERIFIED)
    }

    /// The instruction that a new node goes before.
    fn anchor(&self, id: NodeId) -> InstructionValue<'a> {
        let (edited, place) = (self.edited, self.edited.place(id));
        let Some(((branch, is_before), guard)) = self.branch.as_ref().zip(edited.guard.as_ref())
        else {
            return self.instruction(place.before);
        };
        if is_before[id.index()] || place == guard.place && edited[id].op == Op::Phi {
            return *branch;
        }
        let later = (place.before.index()..).map(NodeId::new);
        if place < guard.place {
            let first = later
                .clone()
                .find(|it| self.sunk.binary_search(it).is_err())
                .expect("a terminator stays");
            return if first == guard.place.before { *branch } else { self.instruction(first) };
        }
        // Moved instructions have left their places, and so have variables.
        later
            .map(|it| self.instruction(it))
            .find(|it| it.get_parent() != branch.get_parent())
            .expect("a terminator stays")
    }

    /// Gives the guard's branch its condition.
    fn test(&self, diff: &Diff) -> Result<(), BuilderError> {
        let Some(((branch, _), guard)) = self.branch.as_ref().zip(self.edited.guard.as_ref())
        else {
            return Ok(());
        };
        let tested = diff.created.iter().filter_map(|&id| match self.edited[id] {
            Node { op: Op::Tested { signed }, divergent, .. } => {
                Some(guard::Tested { value: self.operand(id).into_int_value(), signed, divergent })
            }
            _ => None,
        });
        self.builder.position_before(branch);
        let test = guard::Test { mirror: self.mirror, builder: &self.builder, bits: guard.bits };
        branch.set_operand(0, test.fails(&Vec::from_iter(tested))?);
        Ok(())
    }

    fn create(&mut self, id: NodeId) -> Result<(), BuilderError> {
        let (node, anchor) = (&self.edited[id], self.anchor(id));
        let ty = self.ty(node.ty).basic().expect(VERIFIED);
        if let Op::Tested { .. } = node.op {
            return Ok(());
        } else if let Some(origin) = self.edited.moved_from(id) {
            let moved = self.instruction(origin);
            ffi::gepsink_move_before(moved, anchor);
            (0..)
                .zip(&node.operands)
                .for_each(|(at, &it)| _ = moved.set_operand(at, self.operand(it)));
            self.created.insert(id, moved);
            return Ok(());
        }
        self.builder.position_before(&anchor);
        let instruction = if node.op == Op::Phi {
            unsafe { ffi::gepsink_position_at_start(self.builder.as_mut_ptr()) };
            self.builder.build_phi(ty, "")?.as_instruction()
        } else {
            let mut operands: Vec<_> = node.operands.iter().map(|&id| self.operand(id)).collect();
            let first = operands[0];
            let placeholder = ffi::gepsink_placeholder_new(first.get_type().into());
            operands[0] = placeholder.basic().expect(VERIFIED);
            let built = self.build(node, ty, &operands)?.instruction().expect("it is not folded");
            built.set_operand(0, first);
            unsafe { ffi::gepsink_placeholder_drop(placeholder) };
            built
        };
        unsafe { ffi::gepsink_set_flags(instruction, node.flags.bits()) };
        ffi::gepsink_copy_location(instruction, anchor);
        if let Some(origin) = self.edited.origin(id).and_then(|id| self.value(id).instruction()) {
            ffi::gepsink_inherit(instruction, origin, NAME_SUFFIX.into());
        }
        self.created.insert(id, instruction);
        Ok(())
    }

    fn build(
        &self,
        node: &Node,
        ty: BasicTypeEnum<'a>,
        operands: &[BasicValueEnum<'a>],
    ) -> Result<RawValue<'a>, BuilderError> {
        use BasicValueEnum::{IntValue, PointerValue, VectorValue};
        let builder = &self.builder;
        let predicate = |ours| opcodes::theirs(opcodes::PREDICATES, &ours).expect(LISTED);
        Ok(match (node.op, operands) {
            (Op::LeadingZeros, &[value]) => {
                let zero_is_poison = self.mirror.function.context().bool_type().const_all_ones();
                self.intrinsic("llvm.ctlz", value, zero_is_poison.into())?.into()
            }
            (Op::Binary(binary) | Op::Divide(binary), &[a, b]) => {
                match opcodes::theirs(opcodes::BINARY, &binary) {
                    Some(opcode) => builder.build_binop(opcode, a, b, "")?.into(),
                    None => {
                        let name = opcodes::theirs(opcodes::INTRINSICS, &binary).expect(LISTED);
                        self.intrinsic(name, a, b)?.into()
                    }
                }
            }
            (Op::Cast(cast), &[value]) => {
                let opcode = opcodes::theirs(opcodes::CASTS, &cast).expect(LISTED);
                builder.build_cast(opcode, value, ty, "")?.into()
            }
            (Op::Compare(ours), &[IntValue(a), IntValue(b)]) => {
                builder.build_int_compare(predicate(ours), a, b, "")?.into()
            }
            (Op::Compare(ours), &[PointerValue(a), PointerValue(b)]) => {
                builder.build_int_compare(predicate(ours), a, b, "")?.into()
            }
            (Op::Select, &[IntValue(condition), a, b]) => {
                builder.build_select(condition, a, b, "")?.into()
            }
            // inkwell can't step over a target's own type.
            (Op::Gep(source), [base, indices @ ..]) => {
                let (source, base) = (self.ty(source).raw(), base.as_value_ref());
                let mut indices: Vec<_> = indices.iter().map(AsValueRef::as_value_ref).collect();
                let (first, count) = (indices.as_mut_ptr(), indices.len() as u32);
                let (builder, name) = (builder.as_mut_ptr(), c"".as_ptr());
                unsafe {
                    BasicValueEnum::new(LLVMBuildGEP2(builder, source, base, first, count, name))
                }
                .into()
            }
            (Op::Vector(_), &[VectorValue(vector), IntValue(index)]) => {
                builder.build_extract_element(vector, index, "")?.into()
            }
            (Op::Vector(_), &[VectorValue(vector), element, IntValue(index)]) => {
                builder.build_insert_element(vector, element, index, "")?.into()
            }
            (Op::Read(alignment), &[PointerValue(pointer)]) => {
                let load = RawValue::from(builder.build_load(ty, pointer, "")?);
                load.instruction().expect("it is one").set_alignment(alignment).expect(VERIFIED);
                load
            }
            (Op::Freeze, [value]) => freeze(builder, *value).into(),
            (Op::Barrier | Op::Opaque, &[value]) => {
                let is_constant = self.edited.constant_value(node.operands[0]).is_some();
                self.barrier(value, is_constant, node.op == Op::Barrier)?.into()
            }
            _ => unreachable!("{VERIFIED}"),
        })
    }

    fn intrinsic(
        &self,
        name: &str,
        a: BasicValueEnum<'a>,
        b: BasicValueEnum<'a>,
    ) -> Result<CallSiteValue<'a>, BuilderError> {
        let module = self.mirror.function.module();
        let callee =
            Intrinsic::find(name).and_then(|it| it.get_declaration(&module, &[a.get_type()]));
        self.builder.build_call(callee.expect(LISTED), &[a.into(), b.into()], "")
    }

    /// An empty asm whose output is tied to its input.
    fn barrier(
        &self,
        value: BasicValueEnum<'a>,
        is_constant: bool,
        has_side_effects: bool,
    ) -> Result<CallSiteValue<'a>, BuilderError> {
        let (function, ty) = (self.mirror.function, value.get_type());
        let mut bytes = 0;
        ffi::gepsink_fixed_size(function.run, ty.into(), &mut bytes);
        let constraints = match (self.mirror.target(), bytes) {
            (Target::Amdgpu, _) if is_constant => "=s,0",
            (Target::Amdgpu, _) => "=v,0",
            (Target::Nvptx, 8) => "=l,0",
            _ => "=r,0",
        };
        let signature = ty.fn_type(&[ty.into()], false);
        let (aligns_stack, dialect, can_throw) = (false, None, false);
        let asm = function.context().create_inline_asm(
            signature,
            String::new(),
            constraints.to_owned(),
            has_side_effects,
            aligns_stack,
            dialect,
            can_throw,
        );
        let call = self.builder.build_indirect_call(signature, asm, &[value.into()], "")?;
        ffi::gepsink_mark_harmless(call, has_side_effects);
        Ok(call)
    }

    fn connect_phi(&self, id: NodeId) {
        let phi = PhiValue::try_from(self.created[&id]).expect("it was built as one");
        let predecessors = &self.edited.cfg[self.edited.place(id).block].predecessors;
        for (&operand, from) in self.edited[id].operands.iter().zip(predecessors) {
            let block = self.mirror.originals.blocks[from.index()];
            phi.add_incoming(&[(&self.operand(operand), block)]);
        }
    }

    fn set_operands(&self, user: NodeId, indices: impl Iterator<Item = usize>) {
        let instruction = self.instruction(user);
        let values = indices.map(|index| (index, self.operand(self.edited[user].operands[index])));
        if self.edited[user].op != Op::Phi {
            for (index, value) in values {
                instruction.set_operand(index as u32, value);
            }
            return;
        }
        let from = |index| {
            self.mirror.originals.blocks[self.edited.place_of_use(user, index).block.index()]
        };
        let by_block: FxHashMap<_, _> = values.map(|(index, value)| (from(index), value)).collect();
        for (entry, block) in (0..).zip(incoming_blocks(instruction.into())) {
            if let Some(&value) = by_block.get(&block) {
                instruction.set_operand(entry, value);
            }
        }
    }
}
