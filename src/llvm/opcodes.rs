//! How a [`Body`](crate::ir::Body)'s operations are spelled in LLVM.

use super::sys::LLVMIntPredicate::{self, *};
use super::sys::LLVMOpcode::{self, *};

use crate::ir::{Binary, Cast, Predicate};

pub const BINARY: &[(Binary, LLVMOpcode)] = &[
    (Binary::Add, LLVMAdd),
    (Binary::Sub, LLVMSub),
    (Binary::Mul, LLVMMul),
    (Binary::Shl, LLVMShl),
    (Binary::LShr, LLVMLShr),
    (Binary::AShr, LLVMAShr),
    (Binary::And, LLVMAnd),
    (Binary::Or, LLVMOr),
    (Binary::Xor, LLVMXor),
    (Binary::UDiv, LLVMUDiv),
    (Binary::URem, LLVMURem),
    (Binary::SDiv, LLVMSDiv),
    (Binary::SRem, LLVMSRem),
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

pub const CASTS: &[(Cast, LLVMOpcode)] = &[
    (Cast::SExt, LLVMSExt),
    (Cast::ZExt, LLVMZExt),
    (Cast::Trunc, LLVMTrunc),
    (Cast::AddressSpace, LLVMAddrSpaceCast),
];

pub const PREDICATES: &[(Predicate, LLVMIntPredicate)] = &[
    (Predicate::Equal, LLVMIntEQ),
    (Predicate::Unequal, LLVMIntNE),
    (Predicate::Less { signed: true }, LLVMIntSLT),
    (Predicate::Less { signed: false }, LLVMIntULT),
    (Predicate::LessOrEqual { signed: true }, LLVMIntSLE),
    (Predicate::LessOrEqual { signed: false }, LLVMIntULE),
    (Predicate::Greater { signed: true }, LLVMIntSGT),
    (Predicate::Greater { signed: false }, LLVMIntUGT),
    (Predicate::GreaterOrEqual { signed: true }, LLVMIntSGE),
    (Predicate::GreaterOrEqual { signed: false }, LLVMIntUGE),
];

pub fn ours<A: Copy, B: PartialEq>(table: &[(A, B)], theirs: &B) -> Option<A> {
    table.iter().find(|entry| entry.1 == *theirs).map(|entry| entry.0)
}

pub fn theirs<A: PartialEq, B: Copy>(table: &[(A, B)], ours: &A) -> Option<B> {
    table.iter().find(|entry| entry.0 == *ours).map(|entry| entry.1)
}
