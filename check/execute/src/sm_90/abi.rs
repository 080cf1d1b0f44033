//! The constants through which a kernel sees its launch, as CUDA's driver fills them.

use anyhow::Result;

use super::{Cubin, MAX_SHARED};
use crate::arguments::{self, Shared};
use crate::kernel::{put, words_to_bytes};
use crate::launch::Launch;
use crate::memory::{Memory, fill_variables};

/// The high words of generic addresses, as in `interpreter/sm_90/warp.h`.
const SHARED_WINDOW: u32 = 0x7f000;
const LOCAL_WINDOW: u32 = 0x7e000;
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
    let (memory, shared) =
        arguments::pass(launch, kernel, &mut parameters, [code.shared_bytes, MAX_SHARED])?;
    // The interpreter refuses code that reads any of the driver's later constants.
    let windows = [0, SHARED_WINDOW, 0, LOCAL_WINDOW];
    let head = [&launch.block[..], &launch.grid, &windows, &[code.stack_bytes, shared.dynamic()]];
    put(&mut parameters, 0, &words_to_bytes(&head.concat()));
    let mut image = code.image.clone();
    fill_variables(&mut image, kernel, &launch.variables)?;
    Ok(Prepared { memory, shared, parameters, image })
}
