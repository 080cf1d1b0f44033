//! Runs NVIDIA's ptxas.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::tool::{Scratch, run};
use crate::machine::MachineCode;

pub struct Ptxas {
    pub ptxas: PathBuf,
    /// All but the processor and the files.
    pub options: Vec<String>,
    pub nvdisasm: PathBuf,
}

/// Machine code that has no listing yet.
#[derive(Default, Serialize, Deserialize)]
pub struct Assembled {
    pub code: MachineCode,
    pub cubin: Vec<u8>,
}

impl Ptxas {
    pub fn assemble(&self, ptx: String) -> Result<Assembled, String> {
        let (source, object) = (Scratch::new(ptx.as_bytes())?, Scratch::new(&[])?);
        let mut ptxas = Command::new(&self.ptxas);
        ptxas.args(&self.options).args(["-v", "-arch", ptx_processor(&ptx)?]);
        let report = run(ptxas.args([&source.path(), "-o", &object.path()]))?;
        let cubin = fs::read(object.path()).map_err(|error| format!("no cubin: {error}"))?;
        let code = MachineCode { assembly: ptx, ptxas: report, nvdisasm: String::new() };
        Ok(Assembled { code, cubin })
    }
}

/// The processor that PTX is for, such as `sm_90a`.
pub fn ptx_processor(ptx: &str) -> Result<&str, String> {
    let target = ptx.lines().find_map(|line| line.strip_prefix(".target ")?.split(',').next());
    target.ok_or_else(|| "the PTX names no target".to_owned())
}
