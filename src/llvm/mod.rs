//! The boundary with LLVM. All `unsafe` blocks, all use of inkwell and every difference between
//! LLVM's versions is here. A call goes through inkwell if it can, else through llvm-sys, else
//! through the shim.
//!
//! Every value in this module belongs to the function that the host handed to the running pass,
//! or to its module, and is used only during that run. That is why the calls are safe.
//!
//! inkwell can be built for only one LLVM, and Cargo's features add up, so its bindings for LLVM 22
//! serve every host. Two rules make that sound:
//!
//! - Rust calls only C functions that LLVM 14 has, that have not changed since, and that are in
//!   `Core.cpp`. The build links that one object in, since a static host leaves it out.
//! - An enum that is read from the host has no value that LLVM 22 lacks. Two do: the kind of a type,
//!   for `x86_mmx` and LLVM 23's bytes, and an opcode, for LLVM 23's branches. So the shim is asked first,
//!   and only `RawValue::opcode` reads the opcode of an instruction that may be a branch.

mod asm;
mod backend;
mod blocks;
mod child;
mod cores;
mod declaration;
mod ffi;
mod function;
mod guard;
pub mod host;
mod identity;
mod later;
mod load;
mod marks;
mod mirror;
#[cfg(feature = "program")]
mod module;
mod opcodes;
mod plugin;
mod read;
mod source;
mod trips;
mod types;
mod value;
mod write;

pub use backend::TrialModule;
pub use child::{Finished, in_child};
pub use ffi::{
    Callers, Run, Stream, Text, gepsink_sink_is_disabled as sink_is_disabled,
    gepsink_write as write_to,
};
pub use function::Function;
pub use identity::stable_symbol;
pub use later::FunctionId;
pub use load::{llvm_library, own_path};
pub use mirror::Mirror;
#[cfg(feature = "program")]
pub use module::Module;
pub use plugin::bind_to_host;
pub use source::signature;
