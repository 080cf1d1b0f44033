//! An LLVM pass plugin that makes GPU kernels spend fewer registers and instructions on
//! addresses. `docs/design.md` describes the parts.

#![deny(unsafe_code)]

mod address;
mod ir;
#[allow(unsafe_code)]
mod llvm;
mod passes;
mod plan;
#[cfg(feature = "program")]
pub mod program;
mod remark;
mod rewrite;
mod simple;
mod subscripts;
mod trial;
