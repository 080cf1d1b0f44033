//! What the two processors' kernels have in common.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use crate::launch::{Launch, Triple};
use crate::outcome::Outcome;

pub type Elf<'data> = object::read::elf::ElfFile64<'data, object::LittleEndian>;

pub const MAX_BLOCK_THREADS: u32 = 1024;

/// What a launch must know of a kernel.
#[derive(Serialize)]
pub struct Description {
    pub processor: &'static str,
    pub symbol: String,
    /// The same for two files whose code and data are.
    pub digest: String,
    pub registers: u32,
    pub wave_size: u32,
    pub max_threads: u32,
    pub required_block: Option<Triple>,
    /// In one dimension of a grid.
    pub max_grid_threads: u64,
    /// The dimensions in which it reads its workgroup's id.
    pub group_axes: [bool; 3],
    pub is_opencl: bool,
    /// Where the explicit arguments lie among all.
    pub parameters: Vec<Range<usize>>,
    /// Where the module's variables lie in its image.
    pub variables: BTreeMap<String, Range<usize>>,
}

pub trait Kernel {
    type Program;

    fn description(&self) -> &Description;
    /// `file` is the one that it was loaded from.
    fn decode(&self, file: &Path, disassembler: Option<&Path>) -> Result<Self::Program>;
    /// What the kernel does wrong is part of the outcome. An error is the launch's.
    fn run(&self, program: &Self::Program, launch: &Launch) -> Result<Outcome>;
}

/// The position of the kernel that the user named, or of the only one.
pub fn choose(symbols: &[&str], wanted: Option<&str>) -> Result<usize> {
    let all = symbols.join(", ");
    match (wanted, symbols.len()) {
        (_, 0) => bail!("the file has no kernel"),
        (None, 1) => Ok(0),
        (None, _) => bail!("expected exactly one kernel, or --kernel with one of {all}"),
        (Some(wanted), _) => (symbols.iter().position(|symbol| *symbol == wanted))
            .with_context(|| format!("the file has no kernel {wanted}, only {all}")),
    }
}

pub fn disassemble(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = (command.stdin(Stdio::null()).output())
        .with_context(|| format!("cannot run {name}, which --disassembler may name"))?;
    let message = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{name} failed: {}", message.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Reads a little-endian number of up to 8 bytes.
pub fn number_at(bytes: &[u8], offset: usize, size: usize) -> Result<u64> {
    let field = bytes.get(offset..).and_then(|rest| rest.get(..size));
    Ok(field.context("the file is cut short")?.iter().rfold(0, |n, &byte| n << 8 | u64::from(byte)))
}

/// Overwrites some bytes, and says whether there was room for them.
pub fn put(bytes: &mut [u8], offset: usize, value: &[u8]) -> Option<()> {
    bytes.get_mut(offset..)?.get_mut(..value.len())?.copy_from_slice(value);
    Some(())
}

pub fn words_to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
