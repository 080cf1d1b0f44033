//! The boundary with LLVM. All `unsafe` code, all use of llvm-sys and every difference between
//! LLVM's versions is here.
//!
//! Every raw value in this module belongs to the function that the host handed to the running
//! pass, or to its module, and is used only during that run. That is why the calls are safe.

mod backend;
mod blocks;
mod child;
mod declaration;
mod entry;
mod ffi;
mod function;
pub mod host;
mod mirror;
#[cfg(feature = "program")]
mod module;
mod opcodes;
mod read;
mod trips;
mod types;
mod write;

#[cfg(llvm = "18")]
use llvm_sys_180 as sys;
#[cfg(llvm = "19")]
use llvm_sys_191 as sys;
#[cfg(llvm = "20")]
use llvm_sys_201 as sys;
#[cfg(llvm = "21")]
use llvm_sys_211 as sys;
#[cfg(llvm = "22")]
use llvm_sys_221 as sys;

pub use ffi::gepsink_sink_is_disabled as sink_is_disabled;
pub use function::Function;
pub use mirror::Mirror;
#[cfg(feature = "program")]
pub use module::Module;
