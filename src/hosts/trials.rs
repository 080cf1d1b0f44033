//! Trials in the host's own back end, each in a child process.

use std::io::ErrorKind;

use super::{Parameters, toolkit};
use crate::choose::{Backend, Failure, Reason};
use crate::gpu::{MachineCode, Ptxas};
use crate::ir::{Oracle, Target};
use crate::llvm::{Callers, Mirror};
use crate::plan::Plan;

/// A function is tried with all the kernels that reach it, so with more it is left alone.
const MAX_KERNELS: u32 = 8;

pub struct Trials<'a> {
    mirror: &'a Mirror<'a>,
    parameters: &'a Parameters,
    /// For NVPTX, once it is found.
    ptxas: Option<Ptxas>,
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
    fn prepare(&mut self) -> Result<(), Reason> {
        let no_trial = |cause: &str| Reason::NoTrial { cause: cause.to_owned() };
        let unseen = |cause: &str| Err(Reason::UnseenCalls { cause: cause.to_owned() });
        let Callers { kernels, is_exported, is_address_taken, calls_through_pointer } =
            self.mirror.function.callers();
        if is_address_taken {
            return unseen("it may be called through a pointer");
        } else if calls_through_pointer {
            return unseen("its kernel makes a call through a pointer");
        } else if kernels == 0 {
            return unseen("no kernel of this module calls it");
        } else if kernels > MAX_KERNELS {
            return unseen(&format!("a trial would take more than {MAX_KERNELS} kernels"));
        }
        let mut is_whole_program = false;
        match self.mirror.target() {
            _ if !self.mirror.has_back_end() => {
                return Err(no_trial("the host has no back end for this target"));
            }
            Target::Nvptx => {
                let real = toolkit::real_ptxas(&self.mirror.function.processor());
                let real = real.map_err(|cause| no_trial(&cause))?;
                is_whole_program = real.is_whole_program();
                let ptxas = toolkit::for_trials(real, self.parameters);
                self.ptxas = Some(ptxas.map_err(|cause| no_trial(&cause))?);
            }
            Target::Amdgpu | Target::Other => {}
        }
        if is_exported && !is_whole_program {
            return unseen("other modules may call it");
        }
        Ok(())
    }

    fn compile(&mut self, plans: &[Plan]) -> Vec<Result<MachineCode, Failure>> {
        plans.iter().map(|plan| self.compile_one(plan)).collect()
    }
}
