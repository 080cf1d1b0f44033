//! The program behind `python/gepsink/_execute`. It shares no code with the plugin.
//!
//! ```text
//! gepsink-execute                  interprets; interpreter/main.cpp lists its commands
//! gepsink-execute metadata FILE    prints a kernel's metadata, which is MessagePack, as JSON
//! ```

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

unsafe extern "C" {
    /// Serves standard input to its end, and returns an exit status.
    safe fn gepsink_interpret() -> u8;
}

fn interpret() -> Result<ExitCode, Box<dyn Error>> {
    #[cfg(avx2)]
    if !is_x86_feature_detected!("avx2") {
        return Err("this processor lacks AVX2: build the wheel on this machine".into());
    }
    Ok(gepsink_interpret().into())
}

fn print_metadata(file: &Path) -> Result<ExitCode, Box<dyn Error>> {
    println!("{}", rmp_serde::from_slice::<serde_json::Value>(&fs::read(file)?)?);
    Ok(ExitCode::SUCCESS)
}

pub fn main() -> ExitCode {
    let result = match &env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => interpret(),
        [command, file] if command == "metadata" => print_metadata(file.as_ref()),
        _ => Err("this program is a part of `gepsink check`, which starts it".into()),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}
