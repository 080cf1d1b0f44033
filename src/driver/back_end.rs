//! Trials in the host's own back end, each in a child process.

use super::memory::HOST_BUILD;
use super::store::Store;
use super::trials::{BACK_END_FAILED, Compiler, Made, Toolset, of_child};
use super::{Parameters, toolkit};
use crate::choose::{Failure, Reason};
use crate::ir::{Oracle, Target};
use crate::llvm::{Callers, Finished, Mirror, TrialModule};
use crate::machine::{Assembled, MachineCode, Ptxas};
use crate::plan::Plan;
use crate::project::stamp;

/// A function is tried with all the kernels that reach it, so with more it is left alone.
const MAX_KERNELS: u32 = 8;

pub struct OwnBackEnd<'a> {
    mirror: &'a Mirror<'a>,
    parameters: &'a Parameters,
    /// For NVPTX, once it is found.
    ptxas: Option<Ptxas>,
}

impl<'a> OwnBackEnd<'a> {
    pub fn new(mirror: &'a Mirror<'a>, parameters: &'a Parameters) -> Self {
        Self { mirror, parameters, ptxas: None }
    }
}

impl Compiler for OwnBackEnd<'_> {
    fn prepare(&mut self) -> Result<Toolset, Reason> {
        let function = self.mirror.function;
        let no_trial = |cause| Reason::NoTrial { cause };
        let unseen = |cause: &str| Err(Reason::UnseenCalls { cause: cause.to_owned() });
        let Callers { kernels, is_exported, is_address_taken, calls_through_pointer } =
            function.callers();
        let is_callback = function.is_callback();
        if is_address_taken && !is_callback {
            return unseen("it may be called through a pointer");
        } else if calls_through_pointer {
            return unseen("its kernel makes a call through a pointer");
        } else if kernels == 0 && !is_callback {
            return unseen("no kernel of this module calls it");
        } else if kernels > MAX_KERNELS {
            return unseen(&format!("a trial would take more than {MAX_KERNELS} kernels"));
        } else if !function.has_back_end() {
            return Err(no_trial("the host has no back end for this target".to_owned()));
        }
        let mut is_whole_program = false;
        if self.mirror.target() == Target::Nvptx {
            let mut real = toolkit::real_ptxas(&function.processor()).map_err(no_trial)?;
            if function.needs_openmp_run_time() {
                real.expect_link();
            }
            is_whole_program = real.is_whole_program();
            self.ptxas = Some(toolkit::for_trials(real, self.parameters).map_err(no_trial)?);
        }
        if is_exported && !is_whole_program && !is_callback {
            return unseen("other modules may call it");
        }
        let ptxas = self.ptxas.as_ref();
        let stamps = ptxas.map(|it| (stamp(&it.ptxas), &it.options, stamp(&it.nvdisasm)));
        let stamps = format!("{stamps:?}");
        let store =
            Store::new(|| Some([HOST_BUILD.clone(), function.back_end_settings()?]), &stamps);
        Ok(Toolset { nvdisasm: ptxas.map(|it| it.nvdisasm.clone()), stamps, store })
    }

    fn run(&self, plans: &[&Plan], store: Option<&Store>) -> Vec<Result<Made, Failure>> {
        let compile = |module: TrialModule| {
            let key = store.map(|store| store.key(&module.identity()));
            Made::stored(store, &key).or_else(|| {
                let code = MachineCode { assembly: module.assembly()?, ..MachineCode::default() };
                Some(Made::New(Assembled { code, cubin: Vec::new() }, key))
            })
        };
        let assemble = |made| match (made, &self.ptxas) {
            (None, _) => Err(BACK_END_FAILED.to_owned()),
            (Some(Made::New(it, key)), Some(ptxas)) => {
                Ok(Made::New(ptxas.assemble(it.code.assembly)?, key))
            }
            (Some(made), _) => Ok(made),
        };
        let is_useful =
            |first: &Finished<_>| plans[0].number > 0 || matches!(first, Ok(Some(Ok(_))));
        let bodies: Vec<_> = plans.iter().map(|plan| &plan.draft.body).collect();
        let limit = self.parameters.timeout();
        let results = self.mirror.in_trials(&bodies, limit, compile, assemble, is_useful);
        results.into_iter().map(of_child).collect()
    }
}
