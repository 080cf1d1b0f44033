//! The questions that only LLVM can answer.

use super::{Limit, LoopId, NodeId, TypeId, Types};
use crate::gpu::Processor;

/// What LLVM knows of an integer, wherever it is not poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stated {
    /// The bits known to be clear, within the integer's width.
    pub zeros: i128,
    /// Inclusive signed bounds.
    pub min: i128,
    pub max: i128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Amdgpu,
    Nvptx,
    Other,
}

/// What the faults of a function's back end depend on, besides its target.
#[derive(Clone, Copy, Debug)]
pub struct BackEnd {
    /// The major version.
    pub llvm: u32,
    pub minimizes_size: bool,
}

/// How often a loop runs each time that it is entered. This guides costs, and no proof rests on
/// it: `facts/counter.rs` says why.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trips {
    pub exact: Option<u32>,
    pub most: Option<u32>,
}

/// The variables that a pointer may be in.
pub struct Declaration {
    pub types: Types,
    /// The type of each, and the pointer's offset in it. An array of length 0 has any length.
    pub objects: Vec<(TypeId, i128)>,
}

/// What a value has to do with memory that no other thread sees, or that none writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A static `alloca` of so many bytes.
    Variable(u64),
    /// An argument that points to so many bytes, which nothing but the function may write.
    Parameter { bytes: u64, alignment: u64, is_written: bool },
    /// `llvm.lifetime.start` or its end.
    Lifetime,
    /// `llvm.memcpy`.
    Copy,
    /// `llvm.memset`.
    Fill,
}

/// It answers for the untouched function. It calls no new node defined, a launch constant or declared, and
/// must be asked nothing else of one.
pub trait Oracle {
    fn target(&self) -> Target;

    /// If not, its caller may have turned lanes off.
    fn is_kernel(&self) -> bool;

    /// Whether it is NVPTX code that only OpenMP's run time calls, such as the body of a loop.
    fn is_callback(&self) -> bool {
        false
    }

    fn processor(&self) -> &'static Processor;

    fn back_end(&self) -> BackEnd;

    fn stated(&self, integer: NodeId) -> Stated;

    /// The most threads that a block may have, by the kernel's launch bounds.
    fn threads(&self) -> Option<u32>;

    /// Whether LLVM can show that a value is not poison at an instruction. No edit makes it so.
    fn is_defined(&self, value: NodeId, at: NodeId) -> bool;

    /// Whether a value is the same for all of a block's threads, and can be had at the kernel's
    /// entry with no other: an argument, a block's number or size, or a load of one of those.
    fn is_launch_constant(&self, value: NodeId) -> bool;

    /// The elements of a constant vector of integers, or the mask of a shuffle. None stands for `undef`
    /// or poison.
    fn elements(&self, node: NodeId) -> Option<Vec<Option<i128>>>;

    fn role(&self, node: NodeId) -> Option<Role>;

    /// Whether the function may hold two copies of its code.
    fn can_be_copied(&self) -> bool;

    /// Whether either of two original calls can stand for both: they have the same callee, operands
    /// and attributes, and may be merged.
    fn can_merge_calls(&self, calls: [NodeId; 2]) -> bool;

    fn trips(&self, cycle: LoopId) -> Trips;

    /// Whether an access of this type can add `offset` to a register for free.
    fn is_legal_offset(&self, accessed: TypeId, space: u32, offset: i128) -> bool;

    /// The alignment that a load or a store states, or LLVM takes a global variable to have, in bytes.
    fn alignment(&self, node: NodeId) -> u64;

    /// Whether this module alone decides where a global variable lies.
    fn can_raise_alignment(&self, global: NodeId) -> bool;

    /// Whether a cast between these address spaces keeps every bit.
    fn is_noop_cast(&self, from: u32, to: u32) -> bool;

    /// How the value is written as an operand in LLVM's text, such as `%row` or `@tile`.
    fn name(&self, node: NodeId) -> String;

    fn declaration(&self, pointer: NodeId) -> Option<Declaration>;

    /// Tells the user, once for each function.
    fn report(&self, limit: Limit);

    /// Whether `count` is within a limit. If not, it is reported.
    fn allows(&self, limit: Limit, count: usize) -> bool {
        if count > limit.most() {
            self.report(limit);
        }
        count <= limit.most()
    }
}
