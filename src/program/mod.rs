//! `gepsink-plan`, the program in the Python wheel. Only the package in `python/` runs it.
//!
//! It reads one request as JSON, and writes its answers as lines of JSON. On an error it writes
//! the cause to standard error and exits with 1.

mod file;
mod triton;

use std::io;
use std::path::Path;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};

use crate::trial::Figures;

#[derive(Deserialize)]
#[serde(tag = "request", rename_all = "lowercase")]
enum Request {
    /// Its paths are the program's arguments, because JSON can't hold every path.
    File(file::Request),
    Intrinsics {
        declarations: Vec<String>,
    },
    Plans(triton::Plans),
    Judge(triton::Judge),
}

/// Figures as a report shows them.
#[derive(Serialize)]
struct Shown {
    registers: u32,
    spill_bytes: u32,
    /// The waves that really are resident, for each of a compute unit's four SIMDs.
    occupancy: f64,
    instructions: u32,
    loop_instructions: u32,
}

impl From<Figures> for Shown {
    fn from(figures: Figures) -> Self {
        let Figures { registers, spill_bytes, instructions, loop_instructions, .. } = figures;
        let occupancy = f64::from(figures.resident_waves) / 4.0;
        Self { registers, spill_bytes, occupancy, instructions, loop_instructions }
    }
}

fn answer(value: &impl Serialize) {
    println!("{}", serde_json::to_string(value).expect("answers are plain data"));
}

fn serve() -> Result<(), String> {
    let text = io::read_to_string(io::stdin()).map_err(|error| error.to_string())?;
    let request = serde_json::from_str(&text).map_err(|error| {
        format!("gepsink-plan is a part of the gepsink package; use the gepsink command ({error})")
    })?;
    match request {
        Request::File(request) => {
            let paths: Vec<_> = std::env::args_os().skip(1).collect();
            let input = paths.first().ok_or("no file is named")?;
            file::plan(&request, Path::new(input), paths.get(1).map(Path::new))?
        }
        Request::Intrinsics { declarations } => answer(&triton::intrinsics(declarations)),
        Request::Plans(request) => answer(&triton::plans(request)?),
        Request::Judge(request) => answer(&triton::judge(&request)?),
    }
    Ok(())
}

pub fn main() -> ExitCode {
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("{cause}");
            ExitCode::FAILURE
        }
    }
}
