//! `gepsink-plan`, the program in the Python wheel. Only the package in `python/` runs it.
//!
//! It reads requests and writes their answers, each as a line of JSON, until its input ends. On an
//! error it writes the cause to standard error and exits with 1.

mod file;
mod judge;
mod triton;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rustix::process::{Signal, set_parent_process_death_signal};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::driver::{Parameter, Parameters, read_lock};
use crate::machine::can_list;
use crate::project::hot_symbols;

#[derive(Deserialize)]
#[serde(tag = "request", rename_all = "lowercase")]
enum Request {
    /// Its paths are the program's arguments, because JSON can't hold every path.
    File(file::FileRequest),
    Intrinsics {
        declarations: Vec<String>,
    },
    /// The first of the programs that can list code for the processor.
    Nvdisasm {
        programs: Vec<PathBuf>,
        processor: String,
    },
    /// Checks parameters, and gives them in their usual spelling and with the defaults for trials.
    /// `forced` are stronger than `items`.
    Parameters {
        items: Vec<String>,
        forced: Vec<String>,
        reads_files: bool,
    },
    Choose(triton::KernelRequest),
    Figures(judge::Printed),
    Worse {
        pairs: Vec<judge::Pair>,
    },
}

fn answer(value: &impl Serialize) {
    println!("{}", serde_json::to_string(value).expect("answers are plain data"));
}

/// None at the end of the input.
fn receive<T: DeserializeOwned>() -> Result<Option<T>, String> {
    let line = io::stdin().lines().next().transpose().map_err(|error| error.to_string())?;
    line.map(|line| serde_json::from_str(&line)).transpose().map_err(|error| misused(&error))
}

fn misused(cause: &dyn Display) -> String {
    format!("gepsink-plan is a part of the gepsink package; use the gepsink command ({cause})")
}

fn serve(request: Request) -> Result<(), String> {
    match request {
        Request::File(request) => {
            let paths: Vec<_> = std::env::args_os().skip(1).collect();
            let input = paths.first().ok_or("no file is named")?;
            file::plan(&request, Path::new(input), paths.get(1).map(Path::new))?
        }
        Request::Intrinsics { declarations } => answer(&triton::intrinsics(declarations)),
        Request::Nvdisasm { programs, processor } => {
            answer(&programs.iter().find(|program| can_list(program, &processor)))
        }
        Request::Parameters { items, forced, reads_files } => {
            let given = Parameters::from_items(items)?.forced_by(&Parameters::from_items(forced)?);
            given.text(Parameter::Lock).filter(|_| reads_files).map(read_lock).transpose()?;
            let profile = given.text(Parameter::Profile).filter(|_| reads_files);
            profile.map(|path| hot_symbols(path, &[])).transpose()?;
            answer(&given.with_defaults().list())
        }
        Request::Choose(request) => triton::choose(&request)?,
        Request::Figures(printed) => answer(&printed.figures()?),
        Request::Worse { pairs } => {
            answer(&pairs.iter().map(judge::Pair::is_worse).collect::<Vec<_>>())
        }
    }
    Ok(())
}

fn serve_all() -> Result<(), String> {
    serve(receive()?.ok_or_else(|| misused(&"there is no request"))?)?;
    while let Some(request) = receive()? {
        serve(request)?;
    }
    Ok(())
}

pub fn main() -> ExitCode {
    // Its trials end with it, and it must not outlive a Python that is killed.
    _ = set_parent_process_death_signal(Some(Signal::KILL));
    match serve_all() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("{cause}");
            ExitCode::FAILURE
        }
    }
}
