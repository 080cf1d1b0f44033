//! The readers of machine code and the rule's gates, for the benchmark and `gepsink compare`.

use serde::Deserialize;

use crate::choose::failed_gate;
use crate::gpu::{Launch, Processor, Vendor};
use crate::machine::{Figures, MachineCode};

#[derive(Deserialize)]
pub struct Printed {
    processor: String,
    launch: Option<Launch>,
    code: MachineCode,
}

impl Printed {
    pub fn figures(&self) -> Result<Figures, String> {
        let vendor = if self.processor.starts_with("sm_") { Vendor::Nvidia } else { Vendor::Amd };
        let mut kernels = self.code.parse(Processor::new(vendor, &self.processor))?.kernels;
        Ok(kernels.pop().ok_or("the code has no kernel")?.figures(self.launch))
    }
}

#[derive(Deserialize)]
pub struct Pair {
    stock: Figures,
    plan: Figures,
}

impl Pair {
    pub fn is_worse(&self) -> bool {
        failed_gate(&self.stock, &self.plan).is_some()
    }
}
