//! What is particular to a vendor: the table of processors, and the readers of machine code.

mod amdgpu;
mod figures;
mod nvptx;
mod occupancy;
mod processor;
mod ptxas;
mod sass;
mod table;

use serde::{Deserialize, Serialize};

pub use figures::{Figures, Occupancy};
pub use occupancy::{Bounds, Launch};
pub use processor::{Processor, Vendor};
pub use ptxas::Ptxas;

/// The error for code that calls a function which is not in it.
pub const DEFINED_ELSEWHERE: &str = "its figures depend on a function that is defined elsewhere";

/// What the tools printed when they compiled one function.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MachineCode {
    /// AMDGPU assembly with its comments, or PTX.
    pub assembly: String,
    /// The report of `ptxas -v`.
    pub ptxas: String,
    pub nvdisasm: String,
}

impl MachineCode {
    /// The error says why the code gives none.
    pub fn figures(
        &self,
        processor: &Processor,
        launch: Option<Launch>,
    ) -> Result<Figures, String> {
        match processor.vendor {
            Vendor::Amd => amdgpu::figures(&self.assembly, processor, launch)
                .ok_or_else(|| DEFINED_ELSEWHERE.to_owned()),
            Vendor::Nvidia => nvptx::figures(self, processor, launch),
        }
    }

    /// The name and figures of the kernel in the code.
    pub fn kernels(
        &self,
        processor: &Processor,
        launch: Option<Launch>,
    ) -> Result<Vec<(String, Figures)>, String> {
        let label = if processor.vendor == Vendor::Amd { ".amdhsa_kernel " } else { ".entry " };
        let name =
            self.assembly.rsplit_once(label).and_then(|(_, rest)| rest.split(['(', '\n']).next());
        name.map(|name| Ok((name.to_owned(), self.figures(processor, launch)?)))
            .into_iter()
            .collect()
    }
}

/// The number that follows the first `label`, if a number is all that follows.
fn number_after(text: &str, label: &str) -> Option<u32> {
    text.split_once(label)?.1.split_whitespace().next()?.parse().ok()
}
