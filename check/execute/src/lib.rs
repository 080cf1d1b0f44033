//! The executor: runs some workgroups of a kernel's machine code on the CPU, and models their time.
//! It shares no code with the plugin. docs/checking.md has its formats and its model.
//!
//! The loaders, the ABIs and the models are here, a folder for each processor. What instructions do
//! is in C++, in `../interpreter`.

mod arguments;
mod contents;
mod gfx942;
mod interpreter;
mod kernel;
mod launch;
mod memory;
mod outcome;
mod sm_90;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::Parser;
use object::elf::{EM_AMDGPU, EM_CUDA};
use serde::Serialize;

use crate::kernel::{Elf, Kernel};
use crate::launch::Launch;

/// Runs a gfx942 or sm_90 kernel on the CPU. For each launch, it prints a line of JSON with the
/// outputs, the counts and, if the launch asks for it, the modelled time.
#[derive(Parser)]
#[command(name = "gepsink-execute")]
struct Options {
    /// A linked code object, or a cubin
    code: PathBuf,
    /// A file of launches in JSON [default: standard input]
    launches: Option<PathBuf>,
    /// Which kernel, if the file has several
    #[arg(long, value_name = "SYMBOL")]
    kernel: Option<String>,
    /// LLVM 22's llvm-objdump, or nvdisasm [default: from PATH]
    #[arg(long, value_name = "PATH")]
    disassembler: Option<PathBuf>,
    /// Print what a launch must know of the kernel, and run nothing
    #[arg(long, conflicts_with = "launches")]
    describe: bool,
}

fn print(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(value)?)?)
}

fn serve(kernel: &impl Kernel, options: &Options) -> Result<()> {
    if options.describe {
        return print(kernel.description());
    }
    let input: Box<dyn BufRead> = match &options.launches {
        Some(file) => Box::new(BufReader::new(
            File::open(file).with_context(|| format!("cannot read {}", file.display()))?,
        )),
        None => Box::new(io::stdin().lock()),
    };
    // So that no disassembler takes the name for an option.
    let file = std::path::absolute(&options.code)?;
    let program = kernel.decode(&file, options.disassembler.as_deref())?;
    for launch in serde_json::Deserializer::from_reader(input).into_iter::<Launch>() {
        let launch = launch.context("bad launch")?.completed(kernel.description())?;
        print(&kernel.run(&program, &launch)?)?;
    }
    Ok(())
}

fn execute(options: &Options) -> Result<()> {
    let (file, wanted) = (options.code.display(), options.kernel.as_deref());
    let data = fs::read(&options.code).with_context(|| format!("cannot read {file}"))?;
    let elf = Elf::parse(&*data).with_context(|| format!("{file} is no code object or cubin"))?;
    match elf.elf_header().e_machine.get(elf.endian()) {
        EM_AMDGPU => serve(&gfx942::CodeObject::load(&elf, wanted)?, options),
        EM_CUDA => serve(&sm_90::Cubin::load(&elf, wanted)?, options),
        _ => bail!("{file} is no code object or cubin: it is not for a GPU"),
    }
}

pub fn main() -> ExitCode {
    match execute(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
