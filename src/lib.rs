//! An LLVM pass plugin that makes GPU kernels spend fewer registers and instructions on
//! addresses. `docs/design.md` describes the parts.

#![deny(unsafe_code)]

mod address;
mod choose;
mod driver;
mod emit;
mod facts;
mod gpu;
mod hosts;
mod ir;
#[allow(unsafe_code)]
mod llvm;
mod machine;
mod names;
mod plan;
mod project;
mod remark;
mod simple;
mod subscripts;

#[cfg(feature = "program")]
pub use hosts::program;
