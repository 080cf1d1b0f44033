//! Asks which kernels take a profile's time.
//!
//! Both vendors' profilers write SQLite, which Python reads with no further package. So the reader of
//! `gepsink report --profile` serves here too, and the two agree on which kernel is which.

use std::collections::BTreeSet;
use std::io::Seek;
use std::path::Path;
use std::process::Command;

const READER: &str = include_str!("../../python/gepsink/_project/profile.py");

/// Of some functions, with their symbols and signatures, the symbols of those that are worth planning.
pub fn hot_symbols(path: &str, functions: &[(String, String)]) -> Result<BTreeSet<String>, String> {
    // A compiler cache can hash only a file.
    if Path::new(path).is_dir() {
        return Err(format!("the profile {path} is a folder: name one rank's file"));
    }
    let ask = || {
        let mut question = tempfile::tempfile()?;
        serde_json::to_writer(&question, functions)?;
        question.rewind()?;
        Command::new("python3").args(["-I", "-S", "-c", READER, path]).stdin(question).output()
    };
    let output = ask().map_err(|error| format!("cannot run python3 to read {path}: {error}"))?;
    serde_json::from_slice(&output.stdout)
        .map_err(|_| String::from_utf8_lossy(&output.stderr).trim_end().to_owned())
}
