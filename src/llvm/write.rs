//! Applies the edits of a [`Body`] to LLVM's IR.

use super::sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
use super::sys::core::*;
use super::sys::debuginfo::{LLVMInstructionGetDebugLoc, LLVMInstructionSetDebugLoc};
use super::sys::prelude::{LLVMBuilderRef, LLVMContextRef, LLVMTypeRef, LLVMValueRef};
use rustc_hash::FxHashMap;

use super::{Mirror, ffi, opcodes};
use crate::ir::{Binary, Body, Diff, Node, NodeId, Op, Oracle, Shape, Target, TypeId};

/// Ends the name of an instruction that is made from another and does not replace it.
const NAME_SUFFIX: &str = ".base";

struct Writer<'a> {
    mirror: &'a Mirror<'a>,
    edited: &'a Body,
    context: LLVMContextRef,
    builder: LLVMBuilderRef,
    created: FxHashMap<NodeId, LLVMValueRef>,
}

pub fn apply(mirror: &Mirror, edited: &Body) -> bool {
    let diff = Diff::new(&mirror.body, edited);
    if diff.is_empty() && edited.alignments.is_empty() {
        return false;
    }
    diff.verify(&mirror.body, edited);
    assert!(!unsafe { ffi::gepsink_must_fail(mirror.function.run) }, "-gepsink-fail-on names it");

    let context = unsafe { LLVMGetModuleContext(mirror.function.module()) };
    let builder = unsafe { LLVMCreateBuilderInContext(context) };
    let mut writer = Writer { mirror, edited, context, builder, created: FxHashMap::default() };
    for &id in &diff.created {
        writer.create(id);
    }
    for &id in diff.created.iter().filter(|&&id| edited[id].op == Op::Phi) {
        writer.connect_phi(id);
    }
    for (&id, &bytes) in &edited.alignments {
        unsafe { LLVMSetAlignment(writer.value(id), bytes as u32) };
    }
    for changes in diff.changed.chunk_by(|a, b| a.0 == b.0) {
        writer.set_operands(changes[0].0, changes.iter().map(|change| change.1));
    }
    for &(old, new) in &diff.replaced {
        let (instruction, value) = (writer.value(old), writer.value(new));
        unsafe {
            LLVMReplaceAllUsesWith(instruction, value);
            if writer.created.contains_key(&new) {
                ffi::gepsink_take_name(value, instruction);
            }
        }
    }
    for &id in &diff.deleted {
        let instruction = writer.value(id);
        unsafe {
            ffi::gepsink_salvage_debug_info(instruction);
            // The only users left are about to be deleted too.
            LLVMReplaceAllUsesWith(instruction, LLVMGetPoison(LLVMTypeOf(instruction)));
            LLVMInstructionEraseFromParent(instruction);
        }
    }
    true
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        unsafe { LLVMDisposeBuilder(self.builder) }
    }
}

impl Writer<'_> {
    fn ty(&self, id: TypeId) -> LLVMTypeRef {
        match self.edited.types[id].shape {
            Shape::Integer(width) => unsafe { LLVMIntTypeInContext(self.context, width) },
            _ => self.mirror.originals.types[id.index()],
        }
    }

    fn value(&self, id: NodeId) -> LLVMValueRef {
        if let Some(&original) = self.mirror.originals.values.get(id.index()) {
            return original;
        }
        let Op::Constant(value) = self.edited[id].op else {
            return self.created[&id];
        };
        let words = [value as u64, (value >> 64) as u64];
        unsafe { LLVMConstIntOfArbitraryPrecision(self.ty(self.edited[id].ty), 2, words.as_ptr()) }
    }

    fn create(&mut self, id: NodeId) {
        let node = &self.edited[id];
        let (builder, ty) = (self.builder, self.ty(node.ty));
        let anchor = self.value(self.edited.place(id).before);
        let instruction = unsafe {
            if node.op == Op::Phi {
                ffi::gepsink_position_at_start(builder, LLVMGetInstructionParent(anchor));
                LLVMBuildPhi(builder, ty, c"".as_ptr())
            } else {
                LLVMPositionBuilderBefore(builder, anchor);
                let mut operands: Vec<_> =
                    node.operands.iter().map(|&operand| self.value(operand)).collect();
                let placeholder = ffi::gepsink_placeholder_new(LLVMTypeOf(operands[0]));
                let first = std::mem::replace(&mut operands[0], placeholder);
                let instruction = self.build(builder, node, ty, &mut operands);
                LLVMSetOperand(instruction, 0, first);
                ffi::gepsink_placeholder_drop(placeholder);
                instruction
            }
        };
        unsafe {
            ffi::gepsink_set_flags(instruction, node.flags.bits());
            LLVMInstructionSetDebugLoc(instruction, LLVMInstructionGetDebugLoc(anchor));
            if let Some(origin) = self.edited.origin(id) {
                ffi::gepsink_inherit(instruction, self.value(origin), NAME_SUFFIX.into());
            }
        }
        self.created.insert(id, instruction);
    }

    unsafe fn build(
        &self,
        builder: LLVMBuilderRef,
        node: &Node,
        ty: LLVMTypeRef,
        operands: &mut [LLVMValueRef],
    ) -> LLVMValueRef {
        const LISTED: &str = "the table lists every operation";
        let name = c"".as_ptr();
        let count = operands.len() as u32;
        unsafe {
            match node.op {
                Op::Binary(binary) => match opcodes::theirs(opcodes::BINARY, &binary) {
                    Some(opcode) => LLVMBuildBinOp(builder, opcode, operands[0], operands[1], name),
                    None => {
                        let callee = self.intrinsic(binary, ty);
                        LLVMBuildCall2(
                            builder,
                            LLVMGlobalGetValueType(callee),
                            callee,
                            operands.as_mut_ptr(),
                            count,
                            name,
                        )
                    }
                },
                Op::Cast(cast) => {
                    let opcode = opcodes::theirs(opcodes::CASTS, &cast).expect(LISTED);
                    LLVMBuildCast(builder, opcode, operands[0], ty, name)
                }
                Op::Compare(predicate) => {
                    let predicate = opcodes::theirs(opcodes::PREDICATES, &predicate).expect(LISTED);
                    LLVMBuildICmp(builder, predicate, operands[0], operands[1], name)
                }
                Op::Select => LLVMBuildSelect(builder, operands[0], operands[1], operands[2], name),
                Op::Gep(source) => LLVMBuildGEP2(
                    builder,
                    self.ty(source),
                    operands[0],
                    operands[1..].as_mut_ptr(),
                    count - 1,
                    name,
                ),
                Op::Freeze => LLVMBuildFreeze(builder, operands[0], name),
                Op::Barrier => self.barrier(
                    builder,
                    ty,
                    operands[0],
                    self.edited.constant_value(node.operands[0]).is_some(),
                ),
                _ => unreachable!("the diff was verified"),
            }
        }
    }

    fn intrinsic(&self, binary: Binary, mut ty: LLVMTypeRef) -> LLVMValueRef {
        let name = opcodes::theirs(opcodes::INTRINSICS, &binary)
            .expect("what is no instruction is an intrinsic");
        unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            LLVMGetIntrinsicDeclaration(self.mirror.function.module(), id, &mut ty, 1)
        }
    }

    /// An empty asm whose output is tied to its input.
    unsafe fn barrier(
        &self,
        builder: LLVMBuilderRef,
        mut ty: LLVMTypeRef,
        mut value: LLVMValueRef,
        is_constant: bool,
    ) -> LLVMValueRef {
        unsafe {
            let mut bytes = 0;
            ffi::gepsink_fixed_size(self.mirror.function.run, ty, &mut bytes);
            let constraints = match (self.mirror.target(), bytes) {
                (Target::Amdgpu, _) if is_constant => "=s,0",
                (Target::Amdgpu, _) => "=v,0",
                (Target::Nvptx, 8) => "=l,0",
                _ => "=r,0",
            };
            let signature = LLVMFunctionType(ty, &mut ty, 1, 0);
            let (text, size) = (constraints.as_ptr().cast(), constraints.len());
            let asm = LLVMGetInlineAsm(
                signature,
                c"".as_ptr(),
                0,
                text,
                size,
                1,
                0,
                LLVMInlineAsmDialectATT,
                0,
            );
            let call = LLVMBuildCall2(builder, signature, asm, &mut value, 1, c"".as_ptr());
            ffi::gepsink_mark_harmless(call);
            call
        }
    }

    fn connect_phi(&self, id: NodeId) {
        let predecessors = &self.edited.cfg[self.edited.place(id).block].predecessors;
        for (&operand, from) in self.edited[id].operands.iter().zip(predecessors) {
            let mut block = self.mirror.originals.blocks[from.index()];
            unsafe { LLVMAddIncoming(self.value(id), &mut self.value(operand), &mut block, 1) };
        }
    }

    fn set_operands(&self, user: NodeId, indices: impl Iterator<Item = usize>) {
        let instruction = self.value(user);
        let values = indices.map(|index| (index, self.value(self.edited[user].operands[index])));
        if self.edited[user].op != Op::Phi {
            return values.for_each(|(index, value)| unsafe {
                LLVMSetOperand(instruction, index as u32, value)
            });
        }
        let from = |index| {
            self.mirror.originals.blocks[self.edited.place_of_use(user, index).block.index()]
        };
        let by_block: FxHashMap<_, _> = values.map(|(index, value)| (from(index), value)).collect();
        for entry in 0..unsafe { LLVMCountIncoming(instruction) } {
            if let Some(&value) = by_block.get(&unsafe { LLVMGetIncomingBlock(instruction, entry) })
            {
                unsafe { LLVMSetOperand(instruction, entry, value) };
            }
        }
    }
}
