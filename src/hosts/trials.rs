//! Trials in the host's own back end, each in a child process.
//!
//! On NVPTX a trial ends with a listing, and one run of nvdisasm lists the trials of many functions.
//! So a batch first answers with failures, and leaves its function *waiting*. After [`list`], the
//! chooser is run again from its start, and gets the batch's machine code.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::store::Store;
use super::{Parameters, toolkit};
use crate::choose::{Backend, Failure, Reason};
use crate::ir::{Oracle, Target};
use crate::llvm::{Callers, Finished, Mirror, TrialModule, in_child};
use crate::machine::{Assembled, MachineCode, Ptxas};
use crate::plan::Plan;
use crate::project::stamp;

/// A function is tried with all the kernels that reach it, so with more it is left alone.
const MAX_KERNELS: u32 = 8;

const BACK_END_FAILED: &str = "the back end stopped with an error";
const STOCK_FAILED: &str = "stock did not compile";

/// What a trial's child gives back.
#[derive(Serialize, Deserialize)]
enum Made {
    Stored(MachineCode),
    /// With its key, if there is a store.
    New(Assembled, Option<String>),
}

/// What a function's trials have given so far, by the numbers of their plans.
#[derive(Default)]
pub struct Compiled {
    /// For NVPTX, once it is found.
    ptxas: Option<Ptxas>,
    store: Option<Store>,
    timeout: Duration,
    finished: BTreeMap<usize, Result<MachineCode, Failure>>,
    unlisted: Vec<(usize, Assembled, Option<String>)>,
}

impl Compiled {
    pub fn is_waiting(&self) -> bool {
        !self.unlisted.is_empty()
    }

    fn finish(&mut self, number: usize, code: Result<MachineCode, Failure>, key: Option<String>) {
        let keep = |code| match self.store.as_ref().zip(key) {
            Some((store, key)) => store.put(&key, &code).map(|()| code).map_err(Failure::Failed),
            None => Ok(code),
        };
        self.finished.insert(number, code.and_then(keep));
    }

    fn add(&mut self, number: usize, made: Result<Made, Failure>) {
        match made {
            Ok(Made::New(it, key)) if self.ptxas.is_some() => self.unlisted.push((number, it, key)),
            Ok(Made::New(it, key)) => self.finish(number, Ok(it.code), key),
            Ok(Made::Stored(code)) => self.finish(number, Ok(code), None),
            Err(failure) => self.finish(number, Err(failure), None),
        }
    }
}

/// Ends the waiting of these functions, which must have one processor and the same tools.
pub fn list(waiting: &mut [&mut Compiled]) {
    let Some(ptxas) = waiting.first().and_then(|first| first.ptxas.as_ref()) else { return };
    let all: Vec<_> = waiting.iter().flat_map(|it| &it.unlisted).map(|it| &it.1).collect();
    let limit = waiting.iter().map(|it| it.timeout).fold(Duration::ZERO, Duration::saturating_add);
    let listings = outcome(in_child(limit, || (), |()| Ok(ptxas.list(&all))));
    let mut listings = listings.map(Vec::into_iter);
    for compiled in waiting {
        for (number, Assembled { code, .. }, key) in std::mem::take(&mut compiled.unlisted) {
            let listing = match &mut listings {
                Ok(all) => all.next().expect("each has one").map_err(Failure::Failed),
                Err(failure) => Err(failure.clone()),
            };
            compiled.finish(number, listing.map(|nvdisasm| MachineCode { nvdisasm, ..code }), key);
        }
    }
}

fn outcome<R>(finished: Finished<Result<R, String>>) -> Result<R, Failure> {
    match finished {
        Ok(Some(result)) => result.map_err(Failure::Failed),
        Ok(None) => Err(Failure::Failed(BACK_END_FAILED.to_owned())),
        Err(error) if error.kind() == ErrorKind::TimedOut => Err(Failure::Hung),
        Err(error) => Err(Failure::Failed(format!("cannot start a process: {error}"))),
    }
}

fn describe(ptxas: Option<&Ptxas>) -> String {
    format!("{:?}", ptxas.map(|it| (stamp(&it.ptxas), &it.options, stamp(&it.nvdisasm))))
}

pub struct Trials<'a> {
    mirror: &'a Mirror<'a>,
    parameters: &'a Parameters,
    /// Whether trials can run, once that has been asked.
    readiness: Option<Result<(), Reason>>,
    pub compiled: Compiled,
}

impl<'a> Trials<'a> {
    pub fn new(mirror: &'a Mirror<'a>, parameters: &'a Parameters) -> Self {
        let compiled = Compiled { timeout: parameters.timeout(), ..Compiled::default() };
        Self { mirror, parameters, readiness: None, compiled }
    }

    /// Tells apart all tools that trials could run, and all reasons why they can't.
    pub fn tools(&mut self) -> String {
        format!("{:?} {}", self.prepare().err(), describe(self.compiled.ptxas.as_ref()))
    }

    /// Whether what has been asked so far may depend on other tools than the host.
    pub fn has_sought_tools(&self) -> bool {
        self.readiness.is_some() && self.mirror.target() == Target::Nvptx
    }

    fn set_up(&mut self) -> Result<(), Reason> {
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
            _ if !self.mirror.function.has_back_end() => {
                return Err(no_trial("the host has no back end for this target"));
            }
            Target::Nvptx => {
                let real = toolkit::real_ptxas(&self.mirror.function.processor());
                let real = real.map_err(|cause| no_trial(&cause))?;
                is_whole_program = real.is_whole_program();
                let ptxas = toolkit::for_trials(real, self.parameters);
                self.compiled.ptxas = Some(ptxas.map_err(|cause| no_trial(&cause))?);
            }
            Target::Amdgpu | Target::Other => {}
        }
        if is_exported && !is_whole_program {
            return unseen("other modules may call it");
        }
        let tools = || describe(self.compiled.ptxas.as_ref());
        self.compiled.store = Store::new(self.mirror.function, tools);
        Ok(())
    }

    /// If the first plan is stock and fails, the others have no results.
    fn run(&self, plans: &[&Plan]) -> Vec<Result<Made, Failure>> {
        let Compiled { ptxas, store, timeout, .. } = &self.compiled;
        let compile = |module: TrialModule| {
            let key = store.as_ref().map(|store| store.key(&module));
            if let Some(code) = store.as_ref().zip(key.as_ref()).and_then(|it| it.0.get(it.1)) {
                return Some(Made::Stored(code));
            }
            let code = MachineCode { assembly: module.assembly()?, ..MachineCode::default() };
            Some(Made::New(Assembled { code, cubin: Vec::new() }, key))
        };
        let assemble = |made| match (made, ptxas) {
            (None, _) => Err(BACK_END_FAILED.to_owned()),
            (Some(Made::New(it, key)), Some(ptxas)) => {
                Ok(Made::New(ptxas.assemble(it.code.assembly)?, key))
            }
            (Some(made), _) => Ok(made),
        };
        let is_useful =
            |first: &Finished<_>| plans[0].number > 0 || matches!(first, Ok(Some(Ok(_))));
        let bodies: Vec<_> = plans.iter().map(|plan| &plan.draft.body).collect();
        let results = self.mirror.in_trials(&bodies, *timeout, compile, assemble, is_useful);
        results.into_iter().map(outcome).collect()
    }
}

impl Backend for Trials<'_> {
    fn prepare(&mut self) -> Result<(), Reason> {
        let readiness = self.readiness.take().unwrap_or_else(|| self.set_up());
        self.readiness.insert(readiness).clone()
    }

    fn compile(&mut self, plans: &[Plan]) -> Vec<Result<MachineCode, Failure>> {
        let is_new = |plan: &&Plan| !self.compiled.finished.contains_key(&plan.number);
        let new: Vec<_> = plans.iter().filter(is_new).collect();
        // What a chooser asks for after failures that were only a wait, it may not want in the end.
        if !new.is_empty() && !self.compiled.is_waiting() {
            let lost = std::iter::repeat_with(|| Err(Failure::Failed(STOCK_FAILED.to_owned())));
            for (plan, made) in new.iter().zip(self.run(&new).into_iter().chain(lost)) {
                self.compiled.add(plan.number, made);
            }
        }
        let code = |plan: &Plan| self.compiled.finished.get(&plan.number).cloned();
        plans.iter().map(|plan| code(plan).unwrap_or(Err(Failure::Hung))).collect()
    }
}
