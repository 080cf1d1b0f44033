//! The callers of the driver: the passes, the `gepsink` command and Triton. Each shows a `Decision` in
//! its own way.

// For its exported symbols. It has no `unsafe` block.
#[allow(unsafe_code)]
mod entry;
mod passes;
#[cfg(feature = "program")]
pub mod program;
