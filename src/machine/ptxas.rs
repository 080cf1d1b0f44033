//! Runs NVIDIA's ptxas and nvdisasm.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use rustix::fs::{MemfdFlags, memfd_create};
use serde::{Deserialize, Serialize};

use super::MachineCode;
use super::cubin::{Code, cut_apart};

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

/// A file in memory needs no folder, and is gone however this process ends.
struct Scratch(File);

impl Scratch {
    fn new(contents: &[u8]) -> Result<Self, String> {
        let create = || {
            let mut file = File::from(memfd_create("gepsink", MemfdFlags::CLOEXEC)?);
            file.write_all(contents).map(|()| Self(file))
        };
        create().map_err(|error: io::Error| format!("cannot write a temporary file: {error}"))
    }

    fn path(&self) -> String {
        format!("/proc/{}/fd/{}", process::id(), self.0.as_raw_fd())
    }
}

impl Ptxas {
    pub fn assemble(&self, ptx: String) -> Result<Assembled, String> {
        let (source, object) = (Scratch::new(ptx.as_bytes())?, Scratch::new(&[])?);
        let mut ptxas = Command::new(&self.ptxas);
        ptxas.args(&self.options).args(["-v", "-arch", processor(&ptx)?]);
        let report = run(ptxas.args([&source.path(), "-o", &object.path()]))?;
        let cubin = fs::read(object.path()).map_err(|error| format!("no cubin: {error}"))?;
        let code = MachineCode { assembly: ptx, ptxas: report, nvdisasm: String::new() };
        Ok(Assembled { code, cubin })
    }

    fn disassemble(&self, bytes: &[u8], options: &[&str]) -> Result<String, String> {
        let (file, mut nvdisasm) = (Scratch::new(bytes)?, Command::new(&self.nvdisasm));
        run(nvdisasm.args(options).args(["--no-dataflow", "-hex", &file.path()]))
    }

    /// The listing of each. nvdisasm takes longer to start than a small kernel takes to compile, so
    /// one run lists all that can be read as raw code. They must be for one processor.
    pub fn list(&self, all: &[&Assembled]) -> Vec<Result<String, String>> {
        let codes: Vec<_> = all.iter().map(|it| Code::read(&it.cubin)).collect();
        let raw: Vec<_> = codes.iter().flatten().flatten().collect();
        let together = || {
            let name = processor(&all.first()?.code.assembly).ok()?.strip_prefix("sm_")?;
            // Older code has a word of control for every three instructions.
            let number: u32 = name.trim_end_matches(char::is_alphabetic).parse().ok()?;
            (number >= 70 && !raw.is_empty()).then_some(())?;
            let bytes: Vec<u8> = raw.iter().flat_map(|code| code.bytes).copied().collect();
            let listing = self.disassemble(&bytes, &["--binary", &format!("SM{name}")]);
            Some(cut_apart(&listing.ok()?, &raw))
        };
        let mut parts = together().into_iter().flatten();
        let list = |(it, sections): (&&Assembled, &Option<Vec<Code>>)| {
            let own: Vec<_> = sections.iter().flatten().map(|_| parts.next().flatten()).collect();
            let whole = own.into_iter().collect::<Option<String>>().filter(|it| !it.is_empty());
            whole.map_or_else(|| self.disassemble(&it.cubin, &["--print-code"]), Ok)
        };
        all.iter().zip(&codes).map(list).collect()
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
