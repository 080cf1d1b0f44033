//! The readers of machine code, and the model of time.
//!
//! Each text has one reader and is read once, into a [`ParsedCode`]. That has what each kernel takes
//! of a processor, for its figures, and the [flow](flow) of control, for its time.

mod amdgpu;
mod cycles;
mod flow;
mod kernel;
mod marks;
mod nvidia;
mod time;

use serde::{Deserialize, Serialize};

use crate::gpu::{Processor, Vendor};
use flow::Flow;

pub use cycles::{Cycles, Pipe};
pub use kernel::{Figures, KernelCode};
pub use marks::{
    GENERAL_BLOCK, GENERAL_SUFFIX, LONG_BLOCK, NARROW_BLOCK, loop_block_name, with_divisions,
};
#[cfg(feature = "program")]
pub use nvidia::can_list;
pub use nvidia::{Assembled, Ptxas, listings, ptx_limit, ptx_processor};
pub use time::{MANY_TRIPS, Scenario};

/// The error for code that calls a function which is not in it.
pub const DEFINED_ELSEWHERE: &str = "its figures depend on a function that is defined elsewhere";

/// In its trial, the name of a function that only OpenMP's run time calls. It is read as a kernel.
///
/// A link gives a kernel the most registers of all that it may call. So if the function alone holds no
/// fewer waves than before, neither does any kernel.
pub const CALLBACK: &str = "__gepsink_callback";

/// What the tools printed when they compiled a module.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MachineCode {
    /// AMDGPU assembly with its comments, or PTX.
    pub assembly: String,
    /// The report of `ptxas -v`.
    pub ptxas: String,
    pub nvdisasm: String,
}

pub struct ParsedCode<'a> {
    /// Sorted by name.
    pub kernels: Vec<KernelCode>,
    flow: Flow<'a>,
    /// That of the PTX, which has the trips of the loops.
    source: Option<Flow<'a>>,
    processor: &'a Processor,
}

impl MachineCode {
    pub fn parse<'a>(&'a self, processor: &'a Processor) -> Result<ParsedCode<'a>, String> {
        let mut parsed = match processor.vendor {
            Vendor::Amd => amdgpu::parse(&self.assembly, processor)?,
            Vendor::Nvidia => nvidia::parse(self, processor)?,
        };
        parsed.kernels.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(parsed)
    }
}

/// The number that follows the first `label`, if a number is all that follows.
fn number_after(text: &str, label: &str) -> Option<u32> {
    text.split_once(label)?.1.split_whitespace().next()?.parse().ok()
}
