//! Gets figures for PTX from NVIDIA's ptxas and nvdisasm.

use std::env;
use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use super::{Figures, Launch, number_after, sass};
use crate::llvm::host;

const SCHEDULERS: u32 = 4;
const LANES: u32 = 32;
/// What a kernel with no launch bounds is taken to be launched with.
const USUAL_BLOCK: u32 = 256;

pub struct Tools {
    ptxas: PathBuf,
    nvdisasm: PathBuf,
}

/// The ptxas that the host was told to use itself, as a device link is, if it will do for trials.
fn named_by_host() -> impl Iterator<Item = PathBuf> {
    let ptxas =
        |text: String| Some(Path::new(text.strip_prefix("--cuda-path=")?).join("bin/ptxas"));
    let named = host::arguments().into_iter().rev().filter_map(ptxas);
    named.filter(|ptxas| ptxas.with_file_name("nvdisasm").exists())
}

impl Tools {
    /// The error says what is missing.
    pub fn find(ptxas: Option<&str>) -> Result<Self, String> {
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
                let mut found = named_by_host()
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

    pub fn figures(&self, ptx: &str) -> Result<Figures, String> {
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
        figures(ptx, &report, &listing, None)
    }
}

fn processor(ptx: &str) -> Result<&str, String> {
    let target = ptx.lines().find_map(|line| line.strip_prefix(".target ")?.split(',').next());
    target.ok_or_else(|| "the PTX names no target".to_owned())
}

fn is_kernel(ptx: &str) -> bool {
    ptx.lines().any(|line| line.starts_with(".visible .entry "))
}

/// From what `ptxas -v` and nvdisasm printed.
pub fn figures(
    ptx: &str,
    report: &str,
    listing: &str,
    launch: Option<Launch>,
) -> Result<Figures, String> {
    let counts = sass::count(listing);
    let spills = report
        .split(" bytes spill stores")
        .filter_map(|before| before.rsplit(' ').next()?.parse::<u32>().ok());
    let mut figures = Figures {
        registers: counts.registers,
        spill_bytes: spills.sum(),
        instructions: counts.instructions,
        loop_instructions: counts.loop_instructions,
        ..Figures::default()
    };
    if is_kernel(ptx) {
        figures.registers = number_after(report, "Used ").ok_or("ptxas reported no registers")?;
        // 512 registers a lane are shared out among up to 16 warps, in units of 8.
        figures.occupancy = (512 / figures.registers.max(1).next_multiple_of(8)).min(16);
        let fixed: Option<u32> = report
            .split_once(" bytes smem")
            .and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok());
        let shared =
            fixed.unwrap_or(0).saturating_add(launch.map_or(0, |launch| launch.shared_bytes));
        let threads = launch.map(|launch| launch.threads).or_else(|| block_size(ptx));
        figures.resident_waves =
            resident_warps(processor(ptx)?, figures.occupancy, threads, shared);
    }
    Ok(figures)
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

fn block_size(ptx: &str) -> Option<u32> {
    let bound = ptx
        .lines()
        .find_map(|line| line.strip_prefix(".reqntid ").or(line.strip_prefix(".maxntid ")))?;
    bound
        .split(',')
        .try_fold(1u32, |threads, extent| threads.checked_mul(extent.trim().parse().ok()?))
}

/// The warps that a multiprocessor holds, in whole blocks.
fn resident_warps(processor: &str, occupancy: u32, threads: Option<u32>, shared_bytes: u32) -> u32 {
    /// The driver keeps this much shared memory for each block.
    const RESERVED: u32 = 1024;
    let (warps, blocks, shared_kib) =
        match processor.trim_start_matches("sm_").trim_end_matches(['a', 'f']) {
            "90" | "100" | "103" => (64, 32, 228),
            "80" => (64, 32, 164),
            "75" => (32, 16, 64),
            "70" => (64, 32, 96),
            _ => (48, 16, 100),
        };
    let by_registers = (occupancy * SCHEDULERS).min(warps);
    let block = threads.unwrap_or(USUAL_BLOCK).div_ceil(LANES).max(1);
    let by_shared =
        (shared_kib * 1024 / shared_bytes.saturating_add(RESERVED)).clamp(1, blocks) * block;
    by_shared.min(if threads.is_some() { by_registers / block * block } else { by_registers })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_blocks_are_resident() {
        assert_eq!(block_size(".visible .entry k()\n.reqntid 32, 8, 1\n{"), Some(256));
        assert_eq!(resident_warps("sm_90a", 3, Some(256), 0), 8);
        assert_eq!(resident_warps("sm_90a", 4, Some(256), 0), 16);
        assert_eq!(resident_warps("sm_90a", 3, None, 0), 12);
    }

    #[test]
    fn shared_memory_caps_the_blocks() {
        assert_eq!(resident_warps("sm_90", 16, Some(64), 48 * 1024), 8);
        assert_eq!(resident_warps("sm_86", 16, Some(64), 48 * 1024), 4);
    }
}
