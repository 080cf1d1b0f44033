//! Finds and runs NVIDIA's ptxas and nvdisasm.

use std::env;
use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use super::MachineCode;
use super::nvptx::is_kernel;

pub struct Ptxas {
    ptxas: PathBuf,
    nvdisasm: PathBuf,
}

impl Ptxas {
    /// `toolkits` are those that the host was told to use. The error says what is missing.
    pub fn find(
        ptxas: Option<&str>,
        toolkits: impl Iterator<Item = PathBuf>,
    ) -> Result<Self, String> {
        let ptxas = match ptxas {
            Some(given) => {
                which::which(given).map_err(|_| format!("'{given}' is not a program"))?
            }
            None => {
                let installs = ["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"]
                    .into_iter()
                    .filter_map(env::var_os)
                    .map(PathBuf::from);
                let installed = installs
                    .chain(["/usr/local/cuda".into()])
                    .map(|install| install.join("bin/ptxas"));
                let mut found = toolkits
                    .map(|toolkit| toolkit.join("bin/ptxas"))
                    .filter(|ptxas| ptxas.with_file_name("nvdisasm").exists())
                    .chain(["ptxas".into()])
                    .chain(installed)
                    .filter_map(|path: PathBuf| which::which(path).ok());
                found.next().ok_or("ptxas is neither on PATH nor in a CUDA install")?
            }
        };
        let beside = [Some(ptxas.clone()), ptxas.canonicalize().ok()].into_iter().flatten();
        let nvdisasm =
            beside.filter_map(|path| which::which(path.with_file_name("nvdisasm")).ok()).next();
        let nvdisasm =
            nvdisasm.ok_or_else(|| format!("there is no nvdisasm beside '{}'", ptxas.display()))?;
        Ok(Self { ptxas, nvdisasm })
    }

    pub fn assemble(&self, ptx: &str) -> Result<MachineCode, String> {
        let (processor, is_kernel) = (processor(ptx)?, is_kernel(ptx));
        // Files with no name are gone however this process ends.
        let file_error = |error| format!("cannot write a temporary file: {error}");
        let (mut source, cubin) =
            (tempfile::tempfile().map_err(file_error)?, tempfile::tempfile().map_err(file_error)?);
        source.write_all(ptx.as_bytes()).map_err(file_error)?;
        let path = |file: &File| format!("/proc/{}/fd/{}", process::id(), file.as_raw_fd());

        let mut ptxas = Command::new(&self.ptxas);
        ptxas.args(["-O3", "-v", "-arch", processor, &path(&source), "-o", &path(&cubin)]);
        let report = run(ptxas.args((!is_kernel).then_some("--compile-only")))?;
        let mut nvdisasm = Command::new(&self.nvdisasm);
        let listing = run(nvdisasm.args(["--print-code", "--no-dataflow", &path(&cubin)]))?;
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
