//! The callers of `choose`: the passes, the `gepsink` command and Triton. Each shows its
//! `Decision` in its own way.

mod ahead;
mod build;
mod compiler_cache;
mod memory;
mod obstacles;
mod parameters;
pub mod passes;
mod planning;
#[cfg(feature = "program")]
pub mod program;
mod record;
mod row;
mod settings;
mod store;
mod toolkit;
mod trials;
mod warnings;

use build::Build;
use parameters::Parameters;
use settings::Settings;
