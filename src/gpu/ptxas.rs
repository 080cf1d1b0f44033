//! Runs NVIDIA's ptxas and nvdisasm.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use rustix::fs::{MemfdFlags, memfd_create};

use super::MachineCode;

pub struct Ptxas {
    pub ptxas: PathBuf,
    /// All but the processor and the files.
    pub options: Vec<String>,
    pub nvdisasm: PathBuf,
}

impl Ptxas {
    pub fn assemble(&self, ptx: &str) -> Result<MachineCode, String> {
        // Files in memory need no folder, and are gone however this process ends.
        let file_error = |error: std::io::Error| format!("cannot write a temporary file: {error}");
        let new_file = || memfd_create("gepsink", MemfdFlags::CLOEXEC).map(File::from);
        let new_file = || new_file().map_err(|error| file_error(error.into()));
        let (mut source, cubin) = (new_file()?, new_file()?);
        source.write_all(ptx.as_bytes()).map_err(file_error)?;
        let path = |file: &File| format!("/proc/{}/fd/{}", process::id(), file.as_raw_fd());

        let mut ptxas = Command::new(&self.ptxas);
        ptxas.args(&self.options).args(["-v", "-arch", processor(ptx)?]);
        let report = run(ptxas.args([&path(&source), "-o", &path(&cubin)]))?;
        let mut nvdisasm = Command::new(&self.nvdisasm);
        let listing = run(nvdisasm.args(["--print-code", "--no-dataflow", "-hex", &path(&cubin)]))?;
        Ok(MachineCode { assembly: ptx.to_owned(), ptxas: report, nvdisasm: listing })
    }
}

fn processor(ptx: &str) -> Result<&str, String> {
    let target = ptx.lines().find_map(|line| line.strip_prefix(".target ")?.split(',').next());
    target.ok_or_else(|| "the PTX names no target".to_owned())
}

/// Everything that the program printed.
fn run(command: &mut Command) -> Result<String, String> {
    let name = Path::new(command.get_program()).display().to_string();
    let output = command.output().map_err(|error| format!("cannot run {name}: {error}"))?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() {
        return Ok(text);
    }
    // The name of the temporary file would make the message differ from run to run.
    let cause =
        text.lines().next().and_then(|line| line.rsplit("; ").next()).unwrap_or("no message");
    Err(format!("{name} failed: {cause}"))
}
