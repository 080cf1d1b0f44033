//! AMD's gfx942, as in an MI300X.

mod abi;
mod code_object;
mod model;

use std::ffi::c_void;
use std::path::Path;
use std::process::Command;
use std::ptr::NonNull;

use anyhow::{Context, Result};

pub use code_object::CodeObject;

use crate::arguments::Shared;
use crate::interpreter::{Dispatch, Receiver, Report, Slice, receive};
use crate::kernel::{Description, Kernel, disassemble};
use crate::launch::Launch;
use crate::memory::{IMAGE, Memory};
use crate::outcome::Outcome;
use model::Traffic;

const WAVE_SIZE: u32 = 64;
const LDS_BYTES: u32 = 65536;

#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Program(NonNull<c_void>);

/// As in `interpreter/gfx942/program.h`.
#[repr(C)]
struct Start<'a> {
    image_address: u64,
    entry: u64,
    user_scalars: Slice<'a, u32>,
    group_ids: [bool; 3],
    miss_latency: u32,
}

#[expect(improper_ctypes, reason = "the interpreter only hands `Memory` back")]
unsafe extern "C" {
    safe fn gepsink_decode_gfx942(listing: Slice<u8>) -> Option<Program>;
    fn gepsink_run_gfx942(
        program: Program,
        dispatch: &Dispatch,
        start: &Start,
        receiver: Receiver<Traffic>,
        context: *mut c_void,
    );
}

impl CodeObject {
    /// Traffic is counted only with a latency for lines that miss the caches.
    fn interpret<T>(
        &self,
        program: Program,
        launch: &Launch,
        miss_latency: Option<u32>,
        read: impl Fn(&Report<Traffic>, &Memory, Shared) -> Result<T>,
    ) -> Result<T> {
        let (memory, shared) = abi::prepare(self, launch)?;
        let dispatch = Dispatch::new(launch, &memory, shared.size(), self.scratch_bytes);
        let scalars = abi::user_scalars(self);
        let start = Start {
            image_address: IMAGE,
            entry: self.entry,
            user_scalars: Slice::of(&scalars),
            group_ids: self.description.group_axes,
            miss_latency: miss_latency.unwrap_or(0),
        };
        // SAFETY: the context is the receiver's own.
        let run =
            |to, context| unsafe { gepsink_run_gfx942(program, &dispatch, &start, to, context) };
        receive(run, |report| read(report, &memory, shared))
    }

    fn find_own_share(&self, program: Program, launch: &Launch, steps: u64) -> Result<f64> {
        let probe = model::neighbours(&self.description, launch, steps);
        self.interpret(program, &probe, Some(model::miss_latency(0.0)), |report, _, _| {
            Ok(model::own_share(&report.traffic))
        })
    }

    /// Other kernels' code would count as code that did not run.
    fn without_other_kernels(&self, listing: &str) -> String {
        let mut is_kept = true;
        let lines = listing.split_inclusive('\n').filter(|line| {
            if let Some((_, symbol)) = line.strip_suffix(">:\n").and_then(|it| it.split_once(" <"))
            {
                is_kept = !self.other_kernels.iter().any(|other| other == symbol);
            }
            is_kept
        });
        lines.collect()
    }
}

impl Kernel for CodeObject {
    type Program = Program;

    fn description(&self) -> &Description {
        &self.description
    }

    fn decode(&self, file: &Path, disassembler: Option<&Path>) -> Result<Program> {
        let mut command = Command::new(disassembler.unwrap_or("llvm-objdump".as_ref()));
        let listing = self.without_other_kernels(&disassemble(command.arg("-d").arg(file))?);
        gepsink_decode_gfx942(Slice::of(listing.as_bytes())).context("cannot read the listing")
    }

    fn run(&self, program: &Program, launch: &Launch) -> Result<Outcome> {
        let run = |own_share: Option<f64>| {
            let latency = own_share.map(model::miss_latency);
            self.interpret(*program, launch, latency, |report, memory, shared| {
                let mut outcome = Outcome::of(report, launch, memory, WAVE_SIZE)?;
                let own_share = own_share.filter(|_| outcome.fault.is_empty());
                outcome.time = own_share.map(|it| model::time(self, launch, shared, report, it));
                Ok(outcome)
            })
        };
        let outcome = run(launch.own_share.filter(|_| launch.time))?;
        if !launch.time || outcome.time.is_some() || !outcome.fault.is_empty() {
            return Ok(outcome);
        }
        run(Some(self.find_own_share(*program, launch, outcome.steps)?))
    }
}
