//! Values: instructions, arguments and constants.

use smallvec::SmallVec;

use super::{BlockId, Place, TypeId, id};

id!(
    /// The function's own instructions come first, in the order of their blocks.
    NodeId
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    /// In `Op::Binary`, the divisions have a positive constant divisor, so they can run anywhere.
    UDiv,
    URem,
    SDiv,
    SRem,
    SMin,
    SMax,
    UMin,
    UMax,
    SSubSat,
    USubSat,
}

impl Binary {
    /// For a division.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::SDiv | Self::SRem)
    }

    pub fn is_remainder(self) -> bool {
        matches!(self, Self::URem | Self::SRem)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    SExt,
    ZExt,
    Trunc,
    AddressSpace,
}

/// How the left operand of a compare relates to the right one when the result is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    Equal,
    Unequal,
    Less { signed: bool },
    LessOrEqual { signed: bool },
    Greater { signed: bool },
    GreaterOrEqual { signed: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// Inline asm, a memory intrinsic or a target intrinsic: its pointers are addresses.
    Accessor,
    /// A raw AMDGPU buffer access. Its last four arguments are the resource, the lane offset,
    /// the scalar offset and the cache policy.
    Buffer,
    /// Makes a resource from a pointer, a stride, a size and format bits.
    MakeBuffer,
    /// Inline asm that only makes a cache policy. Those of one number make the same.
    Policy(u8),
    /// A thread's place in its block.
    ThreadId,
    Assume,
    Trap,
    /// CUDA's failed assertion, which ends the launch.
    Abort,
    /// Before LLVM 19, a debug record is a call.
    Debug,
}

/// What is done to a vector of integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    /// These five work on each element.
    Binary(Binary),
    Cast(Cast),
    Compare(Predicate),
    Select,
    Freeze,
    /// Their last operand is a constant, and less than the length.
    Extract,
    Insert,
    /// The oracle has its mask.
    Shuffle,
}

/// Operands are in LLVM's order. A call has only its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Sign-extended from the type's width.
    Constant(i128),
    /// All bits clear, in any type. One that was read is `Other`.
    Null,
    Argument,
    /// A global variable, with the type that it was declared with.
    Global(TypeId),
    Binary(Binary),
    /// One of the four divisions, by any other divisor. It must stay where it is.
    Divide(Binary),
    /// Poison if its operand is zero. One that was read is `Other`.
    LeadingZeros,
    Cast(Cast),
    Compare(Predicate),
    Select,
    /// One operand for each entry of the block's `predecessors`.
    Phi,
    /// A GEP of one pointer, with its source element type.
    Gep(TypeId),
    Load,
    /// A new load, with this alignment, of memory that can always be read and never changes.
    Read(u32),
    Store,
    /// An original instruction whose work others now do.
    Dropped,
    /// A read-modify-write or a compare-exchange.
    Atomic,
    Call(Callee),
    /// A conditional one: where it goes if its operand is true, and if it is false.
    Branch([BlockId; 2]),
    /// The identity, hidden from the back end in an empty asm that stays where it is.
    Barrier,
    /// The same in one that may move. Only a plan's last stage makes it.
    Opaque,
    /// Any one value in place of poison.
    Freeze,
    /// Traps if its operand is false, as its origin does. It has no result, and is never read: it is
    /// written as a branch.
    TrapUnless,
    /// Its operand, which is not poison, once a [guard](super::Guard) has found that small.
    Tested {
        signed: bool,
    },
    Vector(VectorOp),
    /// Also any of the above on types, or in places, that we don't understand.
    Other,
}

impl Op {
    /// Whether it only computes a value from its operands, and may do so anywhere.
    pub fn is_arithmetic(self) -> bool {
        use Op::*;
        matches!(self, Binary(_) | LeadingZeros | Cast(_) | Compare(_) | Select | Gep(_))
    }

    /// Whether it goes when nothing uses it.
    pub fn is_pure(self) -> bool {
        use Op::*;
        self.is_arithmetic()
            || matches!(
                self,
                Phi | Barrier | Opaque | Freeze | Divide(_) | Vector(_) | Read(_) | Dropped
            )
            || matches!(self, Call(Callee::Policy(_)))
    }

    /// Which of the four divisions it is, whatever its divisor.
    pub fn division(self) -> Option<Binary> {
        use Binary::{SDiv, SRem, UDiv, URem};
        match self {
            Op::Binary(op @ (UDiv | URem | SDiv | SRem)) | Op::Divide(op) => Some(op),
            _ => None,
        }
    }
}

bitflags::bitflags! {
    /// The values are shared with `Flag` in the shim.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1;
        /// On a GEP, `nusw`.
        const NSW = 2;
        const EXACT = 4;
        const DISJOINT = 8;
        const NNEG = 16;
        /// Always together with `NSW`.
        const INBOUNDS = 32;
        const SAME_SIGN = 64;
        const VOLATILE = 128;
        /// A call whose attributes or metadata can make its result poison. Never set anew.
        const ANNOTATED = 256;
        /// A call that may read the registers of other lanes. The reader sets it.
        const CROSS_LANE = 512;
        /// It may write, not return or wait for other lanes.
        const HAS_EFFECT = 1024;
        /// An intrinsic of no target. It reads no other lane, even if its call is marked convergent.
        const GENERIC = 2048;
        /// An argument of which the host knows what `assume-small-buffers` promises.
        const SMALL_BUFFER = 4096;
        /// An AMDGPU buffer access of any kind. The reader sets it.
        const BUFFER = 8192;
        /// A division or a wide product, of vectors or of over 64 bits. The reader sets it.
        const WIDE_ARITHMETIC = 16384;
        /// It may wait for other threads, or tell which of them run beside it. The reader sets it.
        const COLLECTIVE = 32768;
        /// A new load or call that is its origin, run before a guard instead.
        const MOVED = 65536;
        /// The flags that make arithmetic poison.
        const POISON = 127;
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub op: Op,
    pub ty: TypeId,
    pub operands: SmallVec<[NodeId; 3]>,
    pub flags: Flags,
    /// None for arguments and constants. An original instruction is its own place.
    pub place: Option<Place>,
    /// Whether lanes may disagree where it is computed. See also [`super::Body::is_divergent_at`].
    pub divergent: bool,
}
