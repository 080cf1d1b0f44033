//! Trials in the host's own back end, each in a child process.

use std::io::ErrorKind;
use std::path::PathBuf;

use super::Parameters;
use crate::choose::{Backend, Failure};
use crate::gpu::{MachineCode, Ptxas};
use crate::ir::{Oracle, Target};
use crate::llvm::{Mirror, host};
use crate::plan::Plan;

pub struct Trials<'a> {
    mirror: &'a Mirror<'a>,
    parameters: &'a Parameters,
    /// For NVPTX, once it is found.
    ptxas: Option<Ptxas>,
}

/// Those that the host was told to use itself, as a device link is. The last one counts most.
fn toolkits() -> impl Iterator<Item = PathBuf> {
    let named = |text: String| text.strip_prefix("--cuda-path=").map(PathBuf::from);
    host::arguments().into_iter().rev().filter_map(named)
}

impl<'a> Trials<'a> {
    pub fn new(mirror: &'a Mirror<'a>, parameters: &'a Parameters) -> Self {
        Self { mirror, parameters, ptxas: None }
    }

    fn compile_one(&self, plan: &Plan) -> Result<MachineCode, Failure> {
        let finish = |assembly: String| match &self.ptxas {
            Some(ptxas) => ptxas.assemble(&assembly),
            None => Ok(MachineCode { assembly, ..MachineCode::default() }),
        };
        match self.mirror.compile(&plan.draft.body, self.parameters.timeout(), finish) {
            Ok(Some(code)) => code.map_err(Failure::Failed),
            Ok(None) => Err(Failure::Failed("the back end stopped with an error".to_owned())),
            Err(error) if error.kind() == ErrorKind::TimedOut => Err(Failure::Hung),
            Err(error) => Err(Failure::Failed(format!("cannot start a process: {error}"))),
        }
    }
}

impl Backend for Trials<'_> {
    fn prepare(&mut self) -> Result<(), String> {
        self.ptxas = match self.mirror.target() {
            _ if !self.mirror.has_back_end() => {
                return Err("the host has no back end for this target".to_owned());
            }
            Target::Other => return Err("the target is no GPU".to_owned()),
            Target::Amdgpu => None,
            Target::Nvptx => Some(Ptxas::find(self.parameters.ptxas.as_deref(), toolkits())?),
        };
        Ok(())
    }

    fn compile(&mut self, plans: &[Plan]) -> Vec<Result<MachineCode, Failure>> {
        plans.iter().map(|plan| self.compile_one(plan)).collect()
    }
}
