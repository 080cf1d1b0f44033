//! Builds a [`Body`] from LLVM's IR.

use super::sys::LLVMOpcode::{self, *};
use super::sys::core::*;
use super::sys::prelude::{LLVMBasicBlockRef, LLVMTypeRef, LLVMValueRef};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::blocks::Blocks;
use super::ffi::{self, Text};
use super::types::TypeReader;
use super::{Function, opcodes};
use crate::ir::{
    Binary, BlockId, Body, Callee, Cfg, Flags, Node, NodeId, Op, Place, Shape, TypeId,
};

/// The LLVM objects behind a body's original nodes, types and blocks.
pub struct Originals {
    pub values: Vec<LLVMValueRef>,
    pub types: Vec<LLVMTypeRef>,
    pub blocks: Vec<LLVMBasicBlockRef>,
}

struct Reader<'a> {
    blocks: Blocks,
    types: TypeReader<'a>,
    values: Vec<LLVMValueRef>,
    ids: FxHashMap<LLVMValueRef, NodeId>,
}

/// None if the function has funclets, before whose pads nothing may be put.
pub fn read<'a>(function: &'a Function<'a>, with_divergence: bool) -> Option<(Body, Originals)> {
    let mut reader = Reader {
        blocks: Blocks::read(function),
        types: TypeReader::new(function),
        values: Vec::new(),
        ids: FxHashMap::default(),
    };
    let places = reader.number_instructions()?;
    let mut nodes = Vec::new();
    // Reading a node numbers the arguments and constants that it uses.
    while let Some(&value) = reader.values.get(nodes.len()) {
        let mut node = reader.node(value, places.get(nodes.len()).copied());
        node.divergent = with_divergence
            && (node.place.is_some() || node.op == Op::Argument)
            && unsafe { ffi::gepsink_is_divergent(function.run, value) };
        nodes.push(node);
    }
    // A rewrite may step over these, and only the data layout knows their sizes.
    for width in [8, 16, 32, 64] {
        reader
            .types
            .read(unsafe { LLVMIntTypeInContext(LLVMGetModuleContext(function.module()), width) });
    }
    let Reader { blocks, types, values, .. } = reader;
    let body = Body::new(Cfg::new(blocks.blocks, blocks.loops), types.types, nodes);
    Some((body, Originals { values, types: types.raw, blocks: blocks.raw }))
}

fn operand(user: LLVMValueRef, index: u32) -> LLVMValueRef {
    unsafe { LLVMGetOperand(user, index) }
}

fn constant_value(value: LLVMValueRef) -> i128 {
    let mut wide = ffi::Wide::default();
    unsafe { ffi::gepsink_constant_value(value, &mut wide) };
    wide.into()
}

impl Reader<'_> {
    fn id(&mut self, value: LLVMValueRef) -> NodeId {
        *self.ids.entry(value).or_insert_with(|| {
            self.values.push(value);
            NodeId::new(self.values.len() - 1)
        })
    }

    fn number_instructions(&mut self) -> Option<Vec<Place>> {
        let mut places = Vec::new();
        for index in 0..self.blocks.raw.len() {
            let start = places.len();
            let mut next = unsafe { LLVMGetFirstInstruction(self.blocks.raw[index]) };
            while !next.is_null() {
                if matches!(
                    unsafe { LLVMGetInstructionOpcode(next) },
                    LLVMCatchSwitch | LLVMCleanupPad
                ) {
                    return None;
                }
                places.push(Place { before: self.id(next), block: BlockId::new(index) });
                next = unsafe { LLVMGetNextInstruction(next) };
            }
            self.blocks.blocks[index].nodes = start..places.len();
        }
        Some(places)
    }

    fn type_of(&mut self, value: LLVMValueRef) -> TypeId {
        self.types.read(unsafe { LLVMTypeOf(value) })
    }

    fn is_scalar(&mut self, value: LLVMValueRef) -> bool {
        let ty = self.type_of(value);
        self.types.types.width(ty).is_some()
    }

    fn node(&mut self, value: LLVMValueRef, place: Option<Place>) -> Node {
        let op = match place {
            // Unreachable code may use its own result, so none of it is looked into.
            Some(place) if !self.blocks.blocks[place.block.index()].is_reachable() => Op::Other,
            Some(_) => self.operation(value, unsafe { LLVMGetInstructionOpcode(value) }),
            None => self.outside(value),
        };
        let operands = match (op, place) {
            (Op::Phi, Some(place)) => self.incoming(value, place.block),
            (Op::Constant(_) | Op::Argument | Op::Global(_) | Op::Other, None) => SmallVec::new(),
            _ => {
                let count = unsafe {
                    match op == Op::Other || LLVMIsACallInst(value).is_null() {
                        true => LLVMGetNumOperands(value).cast_unsigned(),
                        false => LLVMGetNumArgOperands(value),
                    }
                };
                (0..count).map(|index| self.id(operand(value, index))).collect()
            }
        };
        Node {
            op,
            ty: self.type_of(value),
            operands,
            flags: Flags::from_bits_retain(unsafe { ffi::gepsink_flags(value) }),
            place,
            divergent: false,
        }
    }

    fn incoming(&mut self, phi: LLVMValueRef, block: BlockId) -> SmallVec<[NodeId; 3]> {
        let by_block: FxHashMap<_, _> = (0..unsafe { LLVMCountIncoming(phi) })
            .map(|index| {
                (self.blocks.ids[&unsafe { LLVMGetIncomingBlock(phi, index) }], operand(phi, index))
            })
            .collect();
        let predecessors = self.blocks.blocks[block.index()].predecessors.clone();
        predecessors.iter().map(|from| self.id(by_block[from])).collect()
    }

    fn outside(&mut self, value: LLVMValueRef) -> Op {
        unsafe {
            if !LLVMIsAConstantInt(value).is_null() && self.is_scalar(value) {
                Op::Constant(constant_value(value))
            } else if !LLVMIsAArgument(value).is_null() {
                Op::Argument
            } else if !LLVMIsAGlobalVariable(value).is_null() {
                Op::Global(self.types.read(LLVMGlobalGetValueType(value)))
            } else if !LLVMIsAConstantExpr(value).is_null() {
                self.operation(value, LLVMGetConstOpcode(value))
            } else {
                Op::Other
            }
        }
    }

    fn operation(&mut self, value: LLVMValueRef, opcode: LLVMOpcode) -> Op {
        let op = match opcode {
            LLVMLoad => return Op::Load,
            LLVMStore => return Op::Store,
            LLVMAtomicRMW | LLVMAtomicCmpXchg => return Op::Atomic,
            LLVMPHI => return Op::Phi,
            LLVMBr if unsafe { LLVMIsConditional(value) } != 0 => {
                return Op::Branch(
                    [0, 1].map(|way| self.blocks.ids[&unsafe { LLVMGetSuccessor(value, way) }]),
                );
            }
            LLVMCall => return self.call(value),
            LLVMSelect => Some(Op::Select),
            LLVMICmp => opcodes::ours(opcodes::PREDICATES, &unsafe { LLVMGetICmpPredicate(value) })
                .map(Op::Compare),
            LLVMGetElementPtr => {
                Some(Op::Gep(self.types.read(unsafe { LLVMGetGEPSourceElementType(value) })))
            }
            _ => (opcodes::ours(opcodes::BINARY, &opcode).map(Op::Binary)).or(opcodes::ours(
                opcodes::CASTS,
                &opcode,
            )
            .map(Op::Cast)),
        };
        op.filter(|&op| self.is_understood(value, op)).unwrap_or(Op::Other)
    }

    fn is_understood(&mut self, value: LLVMValueRef, op: Op) -> bool {
        let count = unsafe { LLVMGetNumOperands(value) }.cast_unsigned();
        if !self.is_scalar(value) || !(0..count).all(|index| self.is_scalar(operand(value, index)))
        {
            return false;
        }
        // Each use of undef may see another value, so no form can read it twice.
        if (0..count).any(|index| unsafe { LLVMIsUndef(operand(value, index)) } != 0) {
            return false;
        }
        let constant = |index| {
            let value = operand(value, index);
            (!unsafe { LLVMIsAConstantInt(value) }.is_null()).then(|| constant_value(value))
        };
        match op {
            Op::Binary(Binary::UDiv | Binary::URem | Binary::SDiv | Binary::SRem) => {
                constant(1).is_some_and(|divisor| divisor > 0)
            }
            // Every index must step over a fixed number of bytes in an array or a struct.
            Op::Gep(source) => {
                let types = &self.types.types;
                let inner = |ty: TypeId, index| match &types[ty].shape {
                    Shape::Array { element, .. } => Some(*element),
                    Shape::Struct(members) => {
                        Some(members[usize::try_from(constant(index)?).ok()?].1)
                    }
                    _ => None,
                };
                types[source].bytes.is_some() && (2..count).try_fold(source, inner).is_some()
            }
            _ => true,
        }
    }

    fn call(&mut self, call: LLVMValueRef) -> Op {
        let callee = unsafe { LLVMGetCalledValue(call) };
        if unsafe { ffi::gepsink_has_operand_bundles(call) } {
            return Op::Other;
        }
        if !unsafe { LLVMIsAInlineAsm(callee) }.is_null()
            || unsafe { ffi::gepsink_is_memory_intrinsic(call) }
        {
            return Op::Call(Callee::Accessor);
        }
        if unsafe { LLVMIsAFunction(callee) }.is_null() {
            return Op::Other;
        }
        let mut size = 0;
        let name = unsafe { Text::new(LLVMGetValueName2(callee, &mut size), size).to_text() };
        if unsafe { ffi::gepsink_is_target_intrinsic(callee) } {
            let is_raw = ["llvm.amdgcn.raw.buffer.", "llvm.amdgcn.raw.ptr.buffer."]
                .iter()
                .any(|family| name.starts_with(family));
            return Op::Call(if is_raw && !name.contains(".lds") {
                Callee::Buffer
            } else if name.starts_with("llvm.amdgcn.make.buffer.rsrc") {
                Callee::MakeBuffer
            } else if name.contains(".workitem.id.") || name.contains(".sreg.tid.") {
                Callee::ThreadId
            } else {
                Callee::Accessor
            });
        }
        let stem = name.rsplit_once('.').map_or("", |(stem, _)| stem);
        match opcodes::ours(opcodes::INTRINSICS, &stem) {
            Some(binary) if self.is_scalar(call) => Op::Binary(binary),
            _ if name == "llvm.assume" => Op::Call(Callee::Assume),
            _ => Op::Other,
        }
    }
}
