//! The readers of machine code, and the model of time.

mod amdgpu;
mod cubin;
mod figures;
mod nvdisasm;
mod nvptx;
mod ptx;
mod ptxas;
mod report;
mod sass;
mod symbols;
mod time;
mod tool;

use serde::{Deserialize, Serialize};

use crate::target::{Launch, Processor, Vendor};

pub use figures::Figures;
pub use nvdisasm::listings;
pub use ptxas::{Assembled, Ptxas, ptx_processor};
pub use time::{
    Cycles, GENERAL_BLOCK, GENERAL_SUFFIX, MANY_TRIPS, NARROW_BLOCK, Pipe, Scenario,
    loop_block_name, with_divisions,
};

/// The error for code that calls a function which is not in it.
pub const DEFINED_ELSEWHERE: &str = "its figures depend on a function that is defined elsewhere";

/// What the tools printed when they compiled a module.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MachineCode {
    /// AMDGPU assembly with its comments, or PTX.
    pub assembly: String,
    /// The report of `ptxas -v`.
    pub ptxas: String,
    pub nvdisasm: String,
}

impl MachineCode {
    /// The name and figures of each kernel, sorted by name. Registers, spills and occupancy are the
    /// kernel's own, with what it calls. Instructions are those of the whole code.
    pub fn kernels(
        &self,
        processor: &Processor,
        launch: Option<Launch>,
    ) -> Result<Vec<(String, Figures)>, String> {
        let mut kernels = match processor.vendor {
            Vendor::Amd => amdgpu::kernels(&self.assembly, processor, launch)?,
            Vendor::Nvidia => nvptx::kernels(self, processor, launch)?,
        };
        kernels.sort_by(|(one, _), (other, _)| one.cmp(other));
        Ok(kernels)
    }

    /// What the model of time makes of each of these kernels, in each of [`Scenario::all`].
    pub fn times(&self, processor: &Processor, kernels: &[&str]) -> Vec<Vec<Cycles>> {
        time::times(self, processor, kernels)
    }
}

/// The number that follows the first `label`, if a number is all that follows.
fn number_after(text: &str, label: &str) -> Option<u32> {
    text.split_once(label)?.1.split_whitespace().next()?.parse().ok()
}
