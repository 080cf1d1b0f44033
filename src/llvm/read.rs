//! Builds a [`Body`] from LLVM's IR.

use inkwell::basic_block::BasicBlock;
use inkwell::values::{BasicValueEnum, CallSiteValue, InstructionOpcode as Opcode};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::blocks::Blocks;
use super::types::TypeReader;
use super::value::{RawType, RawValue, incoming_blocks, successors};
use super::{Function, asm, ffi, opcodes};
use crate::ir::{
    Binary, BlockId, Body, Callee, Cfg, Flags, Node, NodeId, Op, Place, Shape, Target, TypeId,
    VectorOp,
};

/// The LLVM objects behind a body's original nodes, types and blocks.
pub struct Originals<'a> {
    pub values: Vec<RawValue<'a>>,
    pub types: FxHashMap<TypeId, RawType<'a>>,
    pub blocks: Vec<BasicBlock<'a>>,
}

struct BodyReader<'a> {
    blocks: Blocks<'a>,
    types: TypeReader<'a>,
    values: Vec<RawValue<'a>>,
    ids: FxHashMap<RawValue<'a>, NodeId>,
}

/// None if the function has funclets, before whose pads nothing may be put.
pub fn read<'a>(
    function: &'a Function<'a>,
    with_divergence: bool,
) -> Option<(Body, Originals<'a>)> {
    let mut reader = BodyReader {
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
            && ffi::gepsink_is_divergent(function.run, value);
        node.flags.set(Flags::CROSS_LANE, reads_other_lanes(value, function.target()));
        node.flags.set(Flags::COLLECTIVE, is_collective(value));
        node.flags.set(Flags::BUFFER, is_buffer_access(value));
        node.flags.set(Flags::WIDE_ARITHMETIC, is_wide_arithmetic(value));
        nodes.push(node);
    }
    // A rewrite may step over these, and only the data layout knows their sizes.
    let context = function.context();
    for ty in [context.i8_type(), context.i16_type(), context.i32_type(), context.i64_type()] {
        reader.types.read(ty.into());
    }
    let BodyReader { blocks, types, values, .. } = reader;
    let body = Body::new(Cfg::new(blocks.blocks, blocks.loops), types.types, nodes);
    let types = types.ids.into_iter().map(|(ty, id)| (id, ty)).collect();
    Some((body, Originals { values, types, blocks: blocks.originals }))
}

/// Whether it is a call that may see what an operand is in another lane.
fn reads_other_lanes(value: RawValue, target: Target) -> bool {
    let call = ffi::gepsink_call_info(value);
    match target {
        // Any instruction can read another lane through DPP.
        Target::Amdgpu if call.is_asm => !call.name.bytes().is_empty(),
        // IntrinsicsAMDGPU.td marks the others convergent. Of the accesses that are, transposed loads
        // need all lanes on (CDNA4 ISA, 11.4).
        Target::Amdgpu => call.is_convergent && !(call.is_intrinsic && call.is_access),
        // In PTX's other collective instructions, every lane that is read takes part.
        _ if call.is_asm || call.is_intrinsic => call.name.to_text().contains("shfl"),
        _ => call.is_convergent,
    }
}

/// Triton does not mark its asm convergent.
fn is_collective(value: RawValue) -> bool {
    let call = ffi::gepsink_call_info(value);
    if call.is_asm { !call.name.bytes().is_empty() } else { ffi::gepsink_is_collective(value) }
}

fn is_buffer_access(value: RawValue) -> bool {
    let name = ffi::gepsink_call_info(value).name.to_text();
    name.starts_with("llvm.amdgcn.") && name.contains("buffer.") && !name.contains("make.buffer")
}

fn is_wide_arithmetic(value: RawValue) -> bool {
    let is_wide = match value.basic() {
        Some(BasicValueEnum::VectorValue(vector)) => {
            let element = vector.get_type().get_element_type();
            element.is_int_type() && element.into_int_type().get_bit_width() > 32
        }
        Some(BasicValueEnum::IntValue(integer)) if integer.get_type().get_bit_width() > 64 => true,
        _ => return false,
    };
    match value.opcode().and_then(|opcode| opcodes::ours(opcodes::BINARY, &opcode)) {
        Some(Binary::Mul) => is_wide,
        op => op.is_some_and(|op| Op::Binary(op).division().is_some()),
    }
}

/// Whether it is an integer or a pointer that is `undef` or `poison`.
fn is_undef(value: RawValue) -> bool {
    match value.basic() {
        Some(BasicValueEnum::IntValue(integer)) => integer.is_undef(),
        Some(BasicValueEnum::PointerValue(pointer)) => pointer.is_undef(),
        _ => false,
    }
}

/// Whether it is a division by anything but a positive constant.
fn may_trap(value: RawValue, op: Binary) -> bool {
    Op::Binary(op).division().is_some()
        && value.operands().nth(1).and_then(RawValue::integer).is_none_or(|divisor| divisor <= 0)
}

impl<'a> BodyReader<'a> {
    fn id(&mut self, value: RawValue<'a>) -> NodeId {
        *self.ids.entry(value).or_insert_with(|| {
            self.values.push(value);
            NodeId::new(self.values.len() - 1)
        })
    }

    fn number_instructions(&mut self) -> Option<Vec<Place>> {
        let mut places = Vec::new();
        for index in 0..self.blocks.originals.len() {
            let start = places.len();
            for instruction in self.blocks.originals[index].get_instructions() {
                if let Some(Opcode::CatchSwitch | Opcode::CleanupPad) =
                    RawValue::from(instruction).opcode()
                {
                    return None;
                }
                let before = self.id(instruction.into());
                places.push(Place { before, block: BlockId::new(index) });
            }
            self.blocks.blocks[index].nodes = start..places.len();
        }
        Some(places)
    }

    fn is_scalar(&mut self, value: RawValue<'a>) -> bool {
        let ty = self.types.read(value.ty());
        self.types.types.width(ty).is_some()
    }

    fn node(&mut self, value: RawValue<'a>, place: Option<Place>) -> Node {
        let op = match place {
            // Unreachable code may use its own result, so none of it is looked into.
            Some(place) if !self.blocks.blocks[place.block.index()].is_reachable() => None,
            Some(_) => self.operation(value),
            None => self.outside(value),
        };
        let op = op.unwrap_or(Op::Other);
        let operands = match (op, place) {
            (Op::Phi, Some(place)) => self.incoming(value, place.block),
            (Op::Other, None) => SmallVec::new(),
            _ => {
                let arguments =
                    value.call().filter(|_| op != Op::Other).map(|call| call.count_arguments());
                let count = arguments.map_or(usize::MAX, |count| count as usize);
                value.operands().take(count).map(|operand| self.id(operand)).collect()
            }
        };
        Node {
            op,
            ty: self.types.read(value.ty()),
            operands,
            flags: Flags::from_bits_retain(ffi::gepsink_flags(value)),
            place,
            divergent: false,
        }
    }

    fn incoming(&mut self, phi: RawValue<'a>, block: BlockId) -> SmallVec<[NodeId; 3]> {
        let from = incoming_blocks(phi).map(|from| self.blocks.ids[&from]);
        let by_block: FxHashMap<_, _> = from.zip(phi.operands()).collect();
        let predecessors = self.blocks.blocks[block.index()].predecessors.clone();
        predecessors.iter().map(|from| self.id(by_block[from])).collect()
    }

    fn outside(&mut self, value: RawValue<'a>) -> Option<Op> {
        if let Some(constant) = value.integer() {
            Some(Op::Constant(constant))
        } else if value.is_argument() {
            Some(Op::Argument)
        } else if value.variable().is_some() {
            Some(Op::Global(self.types.read(value.pointee()?)))
        } else {
            self.operation(value)
        }
    }

    /// None if it is opaque.
    fn operation(&mut self, value: RawValue<'a>) -> Option<Op> {
        let op = match value.opcode()? {
            Opcode::Load => return Some(Op::Load),
            Opcode::Store => return Some(Op::Store),
            Opcode::AtomicRMW | Opcode::AtomicCmpXchg => return Some(Op::Atomic),
            Opcode::Phi => return Some(Op::Phi),
            Opcode::Br => {
                let block = value.instruction()?.get_parent()?;
                let mut ways = successors(block).map(|way| self.blocks.ids[&way]);
                return Some(Op::Branch([ways.next()?, ways.next()?]));
            }
            Opcode::Call => return self.call(value.call()?),
            Opcode::ExtractElement => Op::Vector(VectorOp::Extract),
            Opcode::InsertElement => Op::Vector(VectorOp::Insert),
            Opcode::ShuffleVector => Op::Vector(VectorOp::Shuffle),
            Opcode::Select => Op::Select,
            Opcode::Freeze => Op::Freeze,
            Opcode::ICmp => Op::Compare(opcodes::ours(opcodes::PREDICATES, &value.predicate()?)?),
            Opcode::GetElementPtr => Op::Gep(self.types.read(value.pointee()?)),
            opcode => match opcodes::ours(opcodes::BINARY, &opcode) {
                Some(binary) if may_trap(value, binary) => Op::Divide(binary),
                Some(binary) => Op::Binary(binary),
                None => Op::Cast(opcodes::ours(opcodes::CASTS, &opcode)?),
            },
        };
        self.on_vectors(value, op).or_else(|| self.is_understood(value, op).then_some(op))
    }

    fn length(&mut self, value: RawValue<'a>) -> Option<u32> {
        let ty = self.types.read(value.ty());
        Some(self.types.types.vector(ty)?.1)
    }

    /// None unless it is an instruction on vectors of integers.
    fn on_vectors(&mut self, value: RawValue<'a>, op: Op) -> Option<Op> {
        value.instruction()?;
        let length = self.length(value.operands().nth(usize::from(op == Op::Select))?)?;
        let is_within = |index| (0..length.into()).contains(&index);
        Some(Op::Vector(match op {
            Op::Binary(op) | Op::Divide(op) => VectorOp::Binary(op),
            Op::Cast(cast) => VectorOp::Cast(cast),
            Op::Compare(how) => VectorOp::Compare(how),
            Op::Select => VectorOp::Select,
            Op::Freeze => VectorOp::Freeze,
            Op::Vector(VectorOp::Shuffle) => VectorOp::Shuffle,
            Op::Vector(op) => is_within(value.operands().next_back()?.integer()?).then_some(op)?,
            _ => return None,
        }))
    }

    fn is_understood(&mut self, value: RawValue<'a>, op: Op) -> bool {
        if !self.is_scalar(value) || !value.operands().all(|operand| self.is_scalar(operand)) {
            return false;
        }
        // Each use of undef may see another value, so no form can read it twice.
        if value.operands().any(is_undef) {
            return false;
        }
        match op {
            Op::Divide(_) => value.instruction().is_some(),
            // Every index must step over a fixed number of bytes in an array or a struct.
            Op::Gep(source) => {
                let types = &self.types.types;
                let inner = |ty: TypeId, index: RawValue| match &types[ty].shape {
                    Shape::Array { element, .. } => Some(*element),
                    Shape::Struct(members) => {
                        Some(members[usize::try_from(index.integer()?).ok()?].1)
                    }
                    _ => None,
                };
                types[source].bytes.is_some()
                    && value.operands().skip(2).try_fold(source, inner).is_some()
            }
            _ => true,
        }
    }

    fn call(&mut self, call: CallSiteValue<'a>) -> Option<Op> {
        if ffi::gepsink_has_operand_bundles(call) {
            return None;
        }
        let is_asm =
            RawValue::from(call).operands().next_back().is_some_and(RawValue::is_inline_asm);
        if is_asm
            && call.count_arguments() == 0
            && let Some(priority) = asm::policy(&ffi::gepsink_call_info(call.into()).name.to_text())
        {
            return Some(Op::Call(Callee::Policy(priority)));
        }
        if is_asm || ffi::gepsink_is_memory_intrinsic(call) {
            return Some(Op::Call(Callee::Accessor));
        }
        let callee = call.get_called_fn_value()?;
        let name = callee.get_name().to_string_lossy();
        if ffi::gepsink_is_target_intrinsic(callee) {
            let is_raw = ["llvm.amdgcn.raw.buffer.", "llvm.amdgcn.raw.ptr.buffer."]
                .iter()
                .any(|family| name.starts_with(family));
            return Some(Op::Call(if is_raw && !name.contains(".lds") {
                Callee::Buffer
            } else if name.starts_with("llvm.amdgcn.make.buffer.rsrc") {
                Callee::MakeBuffer
            } else if name.contains(".workitem.id.") || name.contains(".sreg.tid.") {
                Callee::ThreadId
            } else {
                Callee::Accessor
            }));
        }
        let stem = name.rsplit_once('.').map_or("", |(stem, _)| stem);
        match opcodes::ours(opcodes::INTRINSICS, &stem) {
            Some(binary) if self.is_scalar(call.into()) => Some(Op::Binary(binary)),
            Some(binary) => self.on_vectors(call.into(), Op::Binary(binary)),
            _ if stem == "llvm.dbg" => Some(Op::Call(Callee::Debug)),
            _ if name == "__assertfail" => Some(Op::Call(Callee::Abort)),
            _ if name == "llvm.trap" => Some(Op::Call(Callee::Trap)),
            _ => (name == "llvm.assume").then_some(Op::Call(Callee::Assume)),
        }
    }
}
