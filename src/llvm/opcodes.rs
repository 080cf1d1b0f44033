//! How a [`Body`](crate::ir::Body)'s operations are spelled in LLVM.

use inkwell::IntPredicate::{self, *};
use inkwell::values::InstructionOpcode as Opcode;

use crate::ir::{Binary, Cast, Predicate};

pub const BINARY: &[(Binary, Opcode)] = &[
    (Binary::Add, Opcode::Add),
    (Binary::Sub, Opcode::Sub),
    (Binary::Mul, Opcode::Mul),
    (Binary::Shl, Opcode::Shl),
    (Binary::LShr, Opcode::LShr),
    (Binary::AShr, Opcode::AShr),
    (Binary::And, Opcode::And),
    (Binary::Or, Opcode::Or),
    (Binary::Xor, Opcode::Xor),
    (Binary::UDiv, Opcode::UDiv),
    (Binary::URem, Opcode::URem),
    (Binary::SDiv, Opcode::SDiv),
    (Binary::SRem, Opcode::SRem),
];

/// Without the suffix that names the type.
pub const INTRINSICS: &[(Binary, &str)] = &[
    (Binary::SMin, "llvm.smin"),
    (Binary::SMax, "llvm.smax"),
    (Binary::UMin, "llvm.umin"),
    (Binary::UMax, "llvm.umax"),
    (Binary::SSubSat, "llvm.ssub.sat"),
    (Binary::USubSat, "llvm.usub.sat"),
];

pub const CASTS: &[(Cast, Opcode)] = &[
    (Cast::SExt, Opcode::SExt),
    (Cast::ZExt, Opcode::ZExt),
    (Cast::Trunc, Opcode::Trunc),
    (Cast::AddressSpace, Opcode::AddrSpaceCast),
];

pub const PREDICATES: &[(Predicate, IntPredicate)] = &[
    (Predicate::Equal, EQ),
    (Predicate::Unequal, NE),
    (Predicate::Less { signed: true }, SLT),
    (Predicate::Less { signed: false }, ULT),
    (Predicate::LessOrEqual { signed: true }, SLE),
    (Predicate::LessOrEqual { signed: false }, ULE),
    (Predicate::Greater { signed: true }, SGT),
    (Predicate::Greater { signed: false }, UGT),
    (Predicate::GreaterOrEqual { signed: true }, SGE),
    (Predicate::GreaterOrEqual { signed: false }, UGE),
];

pub fn ours<A: Copy, B: PartialEq>(table: &[(A, B)], theirs: &B) -> Option<A> {
    table.iter().find(|entry| entry.1 == *theirs).map(|entry| entry.0)
}

pub fn theirs<A: PartialEq, B: Copy>(table: &[(A, B)], ours: &A) -> Option<B> {
    table.iter().find(|entry| entry.0 == *ours).map(|entry| entry.1)
}
