//! The constants through which a kernel sees its launch, as CUDA's driver fills them.

use anyhow::Result;

use super::{Cubin, MAX_SHARED};
use crate::arguments::{self, Shared};
use crate::kernel::{put, words_to_bytes};
use crate::launch::Launch;
use crate::memory::{ARGUMENTS, IMAGE, Memory, fill_variables};

/// The high words of generic addresses, as in `interpreter/sm_90/warp.h`.
const SHARED_WINDOW: u32 = 0x7f000;
const LOCAL_WINDOW: u32 = 0x7e000;
/// Where bank 0 has the generic addresses of `__constant__` variables, and of the parameters.
const CONSTANTS_ADDRESS: usize = 0xd0;
const PARAMETERS_ADDRESS: usize = 0x198;
const VARIABLES_BANK: usize = 3;
const FIRST_PARAMETER: usize = 0x210;
/// Loads may be widened past the last parameter.
const BANK_SLACK: usize = 16;

pub struct Prepared {
    pub memory: Memory,
    pub shared: Shared,
    /// Bank 0.
    pub parameters: Vec<u8>,
    pub image: Vec<u8>,
}

pub fn prepare(code: &Cubin, launch: &Launch) -> Result<Prepared> {
    let kernel = &code.description;
    let end = kernel.parameters.iter().map(|place| place.end).fold(FIRST_PARAMETER, usize::max);
    let mut parameters = vec![0; end + BANK_SLACK];
    let (mut memory, shared) =
        arguments::pass(launch, kernel, &mut parameters, [code.shared_bytes, MAX_SHARED])?;
    // The interpreter refuses code that reads any other of the driver's constants.
    let windows = [0, SHARED_WINDOW, 0, LOCAL_WINDOW];
    let head = [&launch.block[..], &launch.grid, &windows, &[code.stack_bytes, shared.dynamic()]];
    put(&mut parameters, 0, &words_to_bytes(&head.concat()));
    let constants = IMAGE + code.banks[VARIABLES_BANK].start as u64;
    put(&mut parameters, CONSTANTS_ADDRESS, &constants.to_le_bytes());
    put(&mut parameters, PARAMETERS_ADDRESS, &ARGUMENTS.to_le_bytes());
    let mut image = code.image.clone();
    fill_variables(&mut image, kernel, &launch.variables)?;
    memory.add_bytes("the arguments", ARGUMENTS, parameters[FIRST_PARAMETER..].into(), 0);
    memory.add_bytes("global variables", IMAGE, image.clone(), 0);
    Ok(Prepared { memory, shared, parameters, image })
}
