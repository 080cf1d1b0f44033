//! Trials: compiling a plan with the real back end, in a child process, to read its figures.

pub mod amdgpu;
mod figures;
pub mod nvptx;
mod sass;
mod search;

use std::io::ErrorKind;
use std::time::Duration;

pub use figures::{Change, Figures, Rule};
pub use search::Search;

use crate::ir::{Body, Oracle, Target};
use crate::llvm::Mirror;

pub enum Failure {
    /// The guard against a hung child fired.
    Hung,
    Failed(String),
}

/// How a kernel will be launched, where that is known.
#[derive(Clone, Copy)]
pub struct Launch {
    pub threads: u32,
    /// Beside the kernel's static shared memory.
    pub shared_bytes: u32,
}

pub struct Trials<'a> {
    mirror: &'a Mirror<'a>,
    nvidia: Option<nvptx::Tools>,
    timeout: Duration,
}

/// The number that follows the first `label`, if a number is all that follows.
fn number_after(text: &str, label: &str) -> Option<u32> {
    text.split_once(label)?.1.split_whitespace().next()?.parse().ok()
}

impl<'a> Trials<'a> {
    /// The error says why there can be none.
    pub fn new(
        mirror: &'a Mirror<'a>,
        ptxas: Option<&str>,
        timeout: Duration,
    ) -> Result<Self, String> {
        let nvidia = match mirror.target() {
            _ if !mirror.has_back_end() => {
                return Err("the host has no back end for this target".to_owned());
            }
            Target::Other => return Err("the target is no GPU".to_owned()),
            Target::Amdgpu => None,
            Target::Nvptx => Some(nvptx::Tools::find(ptxas)?),
        };
        Ok(Self { mirror, nvidia, timeout })
    }

    pub fn measure(&self, body: &Body) -> Result<Figures, Failure> {
        let read = |assembly: &str| match &self.nvidia {
            _ if assembly.is_empty() => Err(String::new()),
            Some(tools) => tools.figures(assembly),
            None => amdgpu::figures(assembly)
                .ok_or("its figures depend on a function that is defined elsewhere".to_owned()),
        };
        let reply = self.mirror.compile(body, self.timeout, |assembly| match read(assembly) {
            Ok(figures) => figures.to_numbers().map(|number| number.to_string()).join(" "),
            Err(cause) => cause,
        });
        let reply = reply.map_err(|error| match error.kind() {
            ErrorKind::TimedOut => Failure::Hung,
            _ => Failure::Failed(format!("cannot start a process: {error}")),
        })?;
        let numbers: Option<Vec<u32>> =
            reply.split(' ').map(|number| number.parse().ok()).collect();
        match numbers.and_then(|numbers| numbers.try_into().ok()) {
            Some(numbers) => Ok(Figures::from_numbers(numbers)),
            None if reply.is_empty() => {
                Err(Failure::Failed("the back end stopped with an error".to_owned()))
            }
            None => Err(Failure::Failed(reply)),
        }
    }
}
