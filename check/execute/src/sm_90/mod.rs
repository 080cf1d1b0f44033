//! NVIDIA's sm_90, as in an H100 SXM.

mod abi;
mod cubin;
mod model;

use std::ffi::c_void;
use std::path::Path;
use std::process::Command;
use std::ptr::NonNull;

use anyhow::{Context, Result};

pub use cubin::Cubin;

use crate::interpreter::{Dispatch, Receiver, Slice, receive};
use crate::kernel::{Description, Kernel, disassemble};
use crate::launch::Launch;
use crate::outcome::Outcome;
use model::Traffic;

const WARP_SIZE: u32 = 32;
const BANK_COUNT: usize = 32;
/// Shared memory, of which every block reserves the first part.
const MAX_SHARED: u32 = 228 * 1024;
const RESERVED_SHARED: u32 = 1024;

#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Program(NonNull<c_void>);

#[expect(improper_ctypes, reason = "the interpreter only hands `Memory` back")]
unsafe extern "C" {
    safe fn gepsink_decode_sm_90(listing: Slice<u8>) -> Option<Program>;
    fn gepsink_run_sm_90(
        program: Program,
        dispatch: &Dispatch,
        banks: &[Slice<u8>; BANK_COUNT],
        receiver: Receiver<Traffic>,
        context: *mut c_void,
    );
}

impl Kernel for Cubin {
    type Program = Program;

    fn description(&self) -> &Description {
        &self.description
    }

    fn decode(&self, file: &Path, disassembler: Option<&Path>) -> Result<Program> {
        let mut command = Command::new(disassembler.unwrap_or("nvdisasm".as_ref()));
        command.args(["--print-code", "--print-instruction-encoding", "--no-dataflow"]);
        command.arg("--cuda-function-index").arg(self.symbol_index.to_string());
        let listing = disassemble(command.arg(file))?;
        gepsink_decode_sm_90(Slice::of(listing.as_bytes())).context("cannot read the listing")
    }

    fn run(&self, program: &Program, launch: &Launch) -> Result<Outcome> {
        let abi::Prepared { memory, shared, parameters, image } = abi::prepare(self, launch)?;
        let banks = std::array::from_fn(|number| match number {
            0 => Slice::of(&parameters),
            _ => Slice::of(&image[self.banks[number].clone()]),
        });
        let dispatch = Dispatch::new(launch, &memory, shared.size(), self.stack_bytes);
        // SAFETY: the context is the receiver's own.
        let run =
            |to, context| unsafe { gepsink_run_sm_90(*program, &dispatch, &banks, to, context) };
        receive(run, |report| {
            let mut outcome = Outcome::of(report, launch, &memory, WARP_SIZE)?;
            let is_timed = launch.time && outcome.fault.is_empty();
            outcome.time = is_timed.then(|| model::time(self, launch, shared, report));
            outcome.scatter = report.traffic.scatter();
            Ok(outcome)
        })
    }
}
