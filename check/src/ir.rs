//! A function as the checkers see it.

use indexmap::IndexSet;

use crate::number::{Binary, Relation};

/// An index into `Function::values`.
pub type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Integer,
    Pointer {
        space: u32,
    },
    Float,
    /// Aggregates, scalable vectors, integers above 128 bits, and void.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: Kind,
    /// Of one lane. For a pointer, of its index.
    pub width: u32,
    pub lanes: Option<u32>,
}

impl Type {
    pub fn bytes(self) -> u32 {
        self.width * self.lanes.unwrap_or(1) / 8
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.kind, Kind::Pointer { .. })
    }

    pub fn is_scalar(self) -> bool {
        self.lanes.is_none() && (self.kind == Kind::Integer || self.is_pointer())
    }
}

/// What one index of a GEP adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Elements { bytes: u64 },
    Member { offset: u64 },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Argument(usize),
    /// An integer, or null.
    Constant(u128),
    Poison,
    Global(String),
    /// A constant vector. Its operands are the lanes.
    Vector,
    /// Any other constant, `undef` too, as text.
    Literal(String),
    Binary(Binary),
    Compare {
        relation: Relation,
        swapped: bool,
        negated: bool,
    },
    Resize {
        signed: bool,
    },
    SpaceCast {
        keeps_bits: bool,
    },
    BitCast,
    Select,
    /// The block that each operand comes from.
    Phi(Vec<usize>),
    Gep(Vec<Step>),
    Freeze,
    /// An empty asm whose one output is tied to its one input.
    Barrier,
    /// One of those that `number::intrinsic` computes, on scalars.
    Intrinsic(String),
    Alloca,
    Extract,
    Insert,
    Shuffle(Vec<i32>),
    /// A load, a store or an atomic.
    Access {
        opcode: u32,
        pointer: usize,
        bytes: u64,
        volatile: bool,
    },
    /// The callee's name or the asm's text. A callee that is a value is the last operand.
    Call(String),
    Branch,
    /// In one version of a guarded function, the branch that has led to it, by this condition if that is known.
    Guard {
        truth: Option<bool>,
    },
    /// The value of each case. The default is the first successor.
    Switch(Vec<u128>),
    Return,
    Unreachable,
    Other {
        opcode: u32,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags {
    pub nuw: bool,
    /// On a GEP, `nusw`.
    pub nsw: bool,
    pub exact: bool,
    pub disjoint: bool,
    pub nneg: bool,
    pub in_bounds: bool,
    pub same_sign: bool,
}

/// Something that stays the same while a thread runs. The number is an axis.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    ThreadId(usize),
    BlockId(usize),
    BlockSize(usize),
    GridBlocks(usize),
    GridThreads(usize),
    /// The address of the implicit arguments or of the dispatch packet, by its intrinsic.
    Segment(String),
    /// Any other integer in those, or in a kernel's argument.
    Field {
        root: Op,
        offset: i128,
        width: u32,
    },
    /// The address of a static `alloca`, by its position among them.
    Variable(usize),
    /// A cache policy, by the asm that makes it from no input.
    Policy(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub op: Op,
    pub ty: Type,
    pub operands: Vec<Id>,
    pub flags: Flags,
    pub name: String,
    /// Half-open ranges that may wrap. Of each list, one holds the value unless it is poison.
    pub ranges: Vec<Vec<(u128, u128)>>,
    pub never_poison: bool,
    /// Of a global or an access.
    pub alignment: u64,
    /// The bytes of a static `alloca`, or of an argument that is passed in memory.
    pub extent: u64,
    /// Whether it is a global whose address this module decides.
    pub is_placed_here: bool,
    /// Whether another thread, or the host, could tell that it has run.
    pub has_effect: bool,
    /// Whether it may wait for other threads, or read their values.
    pub is_convergent: bool,
    /// The source line, or 0.
    pub line: u32,
    pub source: Option<Source>,
}

impl Value {
    pub fn is_trap(&self) -> bool {
        matches!(&self.op, Op::Call(name) if name == "llvm.trap")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub name: String,
    pub instructions: std::ops::Range<Id>,
    pub successors: Vec<usize>,
}

/// What a function's attributes say of the blocks that it is launched with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// In all dimensions together.
    pub threads: u32,
    pub block: Option<[u32; 3]>,
}

impl Bounds {
    pub fn most_threads(&self, axis: usize) -> u32 {
        self.block.map_or(self.threads, |block| block[axis]).clamp(1, 1024)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    pub name: String,
    pub processor: String,
    pub is_amdgpu: bool,
    pub is_kernel: bool,
    pub bounds: Bounds,
    /// Instructions in the order of their blocks, then arguments and constants.
    pub values: Vec<Value>,
    pub blocks: Vec<Block>,
}

/// A raw buffer access to a plain array of bytes, on gfx9. It touches nothing if the sum of its two
/// offsets, taken without wrapping, is not below the size (CDNA3 ISA, 9.1.5.1; for the scalar offset,
/// rocm-systems pull request 10928).
pub struct Buffer {
    /// The position of the lane offset. The scalar offset is next.
    pub offsets: usize,
    pub size: Id,
}

impl Function {
    /// How many of the values are instructions.
    pub fn length(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.instructions.end)
    }

    pub fn block_of(&self, instruction: Id) -> usize {
        self.blocks.partition_point(|block| block.instructions.end <= instruction)
    }

    /// A value, its operands if `is_open` says so of it, and so on.
    pub fn ancestors(&self, id: Id, is_open: impl Fn(Id) -> bool) -> Vec<Id> {
        let (mut found, mut next) = (IndexSet::from([id]), 0);
        while let Some(&id) = found.get_index(next) {
            next += 1;
            found.extend(self.values[id].operands.iter().filter(|_| is_open(id)));
        }
        found.into_iter().collect()
    }

    /// For each block, whether it is this one or may follow it.
    pub fn blocks_from(&self, first: usize) -> Vec<bool> {
        let (mut is_reached, mut pending) = (vec![false; self.blocks.len()], vec![first]);
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_reached[block], true) {
                pending.extend(&self.blocks[block].successors);
            }
        }
        is_reached
    }

    /// A function with these blocks, each of these instructions. `edit` gets each with its new block, and its old
    /// operands. None if one of those is then missing.
    pub fn rearranged(
        &self,
        contents: Vec<(Block, Vec<Id>)>,
        edit: impl Fn(usize, &mut Value),
    ) -> Option<Self> {
        let (mut ids, mut values, mut blocks) =
            (vec![None; self.values.len()], Vec::new(), Vec::new());
        let mut add = |id: Id, values: &mut Vec<Value>| {
            ids[id] = Some(values.len());
            values.push(self.values[id].clone());
        };
        for (block, instructions) in contents {
            let start = values.len();
            instructions.into_iter().for_each(|id| add(id, &mut values));
            values[start..].iter_mut().for_each(|value| edit(blocks.len(), value));
            blocks.push(Block { instructions: start..values.len(), ..block });
        }
        (self.length()..self.values.len()).for_each(|id| add(id, &mut values));
        for operand in values.iter_mut().flat_map(|value| &mut value.operands) {
            *operand = ids[*operand]?;
        }
        Some(Self { values, blocks, ..self.clone() })
    }

    pub fn constant(&self, id: Id) -> Option<u128> {
        match self.values[id].op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// Whether it is scalar arithmetic, which a pass may add or delete. Of that, only a division
    /// can be undefined behaviour.
    pub fn is_arithmetic(&self, id: Id) -> bool {
        let value = &self.values[id];
        let is_pure = matches!(
            value.op,
            Op::Binary(_) | Op::Compare { .. } | Op::Resize { .. } | Op::SpaceCast { .. }
        ) || matches!(value.op, Op::Select | Op::Gep(_) | Op::Barrier);
        is_pure && value.operands.iter().chain([&id]).all(|&id| self.values[id].ty.is_scalar())
    }

    /// Whether the first thing that a block does is to trap.
    pub fn traps(&self, block: usize) -> bool {
        self.values[self.blocks[block].instructions.start].is_trap()
    }

    pub fn buffer(&self, call: &Value) -> Option<Buffer> {
        const SWIZZLE_BITS: u128 = 0b100_1000;
        const ADD_LANE_BIT: u32 = 23;
        let is_call = |value: &Value, prefix| matches!(&value.op, Op::Call(name) if name.starts_with(prefix) && !name.contains(".lds"));
        let offsets = call.operands.len().checked_sub(3)?;
        let resource = &self.values[call.operands[offsets.checked_sub(1)?]];
        let is_plain = self.processor.starts_with("gfx9")
            && is_call(call, "llvm.amdgcn.raw.ptr.buffer.")
            && is_call(resource, "llvm.amdgcn.make.buffer.rsrc.")
            && self.constant(resource.operands[1])? == 0
            && self.constant(resource.operands[3])? >> ADD_LANE_BIT & 1 == 0
            && self.constant(call.operands[offsets + 2])? & SWIZZLE_BITS == 0;
        is_plain.then(|| Buffer { offsets, size: resource.operands[2] })
    }

    /// For a raw buffer access: the position of its lane offset, and the part of that which the back
    /// end may move into the instruction. The range check adds the two without wrapping (llvm-project
    /// pull request 207796), so a lane whose offset is less than that part is out of range.
    pub fn instruction_offset(&self, call: &Value) -> Option<(usize, u128)> {
        let Op::Call(name) = &call.op else { return None };
        let is_raw = name.starts_with("llvm.amdgcn.raw.") && !name.contains(".lds");
        let position = call.operands.len().checked_sub(3).filter(|_| is_raw)?;
        let bits = if self.processor.starts_with("gfx12") { 23 } else { 12 };
        let constant = self.constant_part(call.operands[position], 8);
        Some((position, if constant > 0 { (constant % (1 << bits)) as u128 } else { 0 }))
    }

    /// The sum of the constants that can be taken out of a word.
    fn constant_part(&self, id: Id, depth: u32) -> i32 {
        let value = &self.values[id];
        let part = |at: usize| self.constant_part(value.operands[at], depth - 1);
        let right = || self.constant(value.operands[1]).map(|bits| bits as i32);
        match value.op {
            Op::Constant(bits) => bits as i32,
            _ if depth == 0 => 0,
            Op::Freeze => part(0),
            Op::Binary(Binary::Add) => part(0).wrapping_add(part(1)),
            Op::Binary(Binary::Or) if value.flags.disjoint => part(0).wrapping_add(part(1)),
            Op::Binary(Binary::Shl) => right().map_or(0, |by| part(0).wrapping_shl(by as u32)),
            Op::Binary(Binary::Mul) => right().map_or(0, |by| part(0).wrapping_mul(by)),
            _ => 0,
        }
    }

    /// The alignment that the function's module gives a global. 1 if it doesn't use it.
    pub fn alignment_of(&self, global: &str) -> u64 {
        let is_it = |value: &&Value| matches!(&value.op, Op::Global(name) if name == global);
        self.values[self.length()..].iter().find(is_it).map_or(1, |value| value.alignment)
    }

    /// A global whose alignment in `after` is lower, or is not the module's to raise.
    pub fn misaligned_global<'a>(&'a self, after: &Self) -> Option<&'a str> {
        self.values[self.length()..].iter().find_map(|old| {
            let Op::Global(name) = &old.op else { return None };
            let new = after.values[after.length()..].iter().find(|new| new.op == old.op)?;
            (new.alignment < old.alignment || new.alignment > old.alignment && !old.is_placed_here)
                .then_some(&name[..])
        })
    }

    /// For example `%x (line 12)`.
    pub fn describe(&self, id: Id) -> String {
        let (value, block) = (&self.values[id], &self.blocks[self.block_of(id)]);
        let what = match value.name.as_str() {
            "" => format!("instruction {} of %{}", id - block.instructions.start + 1, block.name),
            name => format!("%{name}"),
        };
        if value.line > 0 { format!("{what} (line {})", value.line) } else { what }
    }
}
