//! Runs one of NVIDIA's programs.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::process::{self, Command};

use rustix::fs::{MemfdFlags, memfd_create};

/// A file in memory needs no folder, and is gone however this process ends.
pub struct Scratch(File);

impl Scratch {
    pub fn new(contents: &[u8]) -> Result<Self, String> {
        let create = || {
            let mut file = File::from(memfd_create("gepsink", MemfdFlags::CLOEXEC)?);
            file.write_all(contents).map(|()| Self(file))
        };
        create().map_err(|error: io::Error| format!("cannot write a temporary file: {error}"))
    }

    pub fn path(&self) -> String {
        format!("/proc/{}/fd/{}", process::id(), self.0.as_raw_fd())
    }
}

/// Everything that the program printed.
pub fn run(command: &mut Command) -> Result<String, String> {
    let name = Path::new(command.get_program()).display().to_string();
    let output = command.output().map_err(|error| format!("cannot run {name}: {error}"))?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() {
        return Ok(text);
    }
    // The name of the temporary file would make the message differ from run to run.
    let cause =
        text.lines().next().and_then(|line| line.rsplit("; ").next()).unwrap_or("no message");
    Err(format!("{name} failed: {cause}"))
}
