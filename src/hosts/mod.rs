//! The callers of `choose`: the passes, the `gepsink` command and Triton. Each shows its
//! `Decision` in its own way.

mod parameters;
pub mod passes;
mod planning;
#[cfg(feature = "program")]
pub mod program;
mod settings;
mod toolkit;
mod trials;

use parameters::Parameters;
use settings::Settings;
