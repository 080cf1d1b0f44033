//! A function's trials, whichever compiler runs them: the store before it, and the listings after it.
//!
//! On NVPTX a trial ends with a listing, and one run of nvdisasm lists the trials of many functions.
//! So a batch first answers with failures, and leaves its function *waiting*. After [`list`], the
//! chooser is run again from its start, and gets the batch's machine code.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::store::Store;
use crate::choose::{Backend, Failure, Reason};
use crate::llvm::{Finished, in_child};
use crate::machine::{Assembled, MachineCode, listings, ptx_processor};
use crate::plan::Plan;

pub const BACK_END_FAILED: &str = "the back end stopped with an error";
const STOCK_FAILED: &str = "stock did not compile";
const WAITING: &str = "its listing is still to come";

pub trait Compiler {
    /// The error says why nothing can be compiled.
    fn prepare(&mut self) -> Result<Toolset, Reason>;

    /// In the order of the plans. If the first is stock and fails, the others need no results.
    fn run(&self, plans: &[&Plan], store: Option<&Store>) -> Vec<Result<Made, Failure>>;
}

pub struct Toolset {
    /// For NVPTX.
    pub nvdisasm: Option<PathBuf>,
    /// Tells apart the programs that run after the back end.
    pub stamps: String,
    pub store: Option<Store>,
}

#[derive(Serialize, Deserialize)]
pub enum Made {
    Stored(MachineCode),
    /// With its key, if there is a store.
    New(Assembled, Option<String>),
}

impl Made {
    pub fn stored(store: Option<&Store>, key: &Option<String>) -> Option<Self> {
        store?.get(key.as_ref()?).map(Self::Stored)
    }
}

pub fn of_child<R>(finished: Finished<Result<R, String>>) -> Result<R, Failure> {
    match finished {
        Ok(Some(result)) => result.map_err(Failure::Failed),
        Ok(None) => Err(Failure::Failed(BACK_END_FAILED.to_owned())),
        Err(error) if error.kind() == ErrorKind::TimedOut => Err(Failure::Hung),
        Err(error) => Err(Failure::Failed(format!("cannot start a process: {error}"))),
    }
}

/// What a function's trials have given so far, by the numbers of their plans.
#[derive(Default)]
pub struct Progress {
    /// Once it has been asked for.
    toolset: Option<Result<Toolset, Reason>>,
    timeout: Duration,
    /// What choosing has taken.
    pub spent: Duration,
    finished: BTreeMap<usize, Result<MachineCode, Failure>>,
    unlisted: Vec<(usize, Assembled, Option<String>)>,
}

impl Progress {
    pub fn is_waiting(&self) -> bool {
        !self.unlisted.is_empty()
    }

    fn toolset(&self) -> &Toolset {
        self.toolset.iter().flatten().next().expect("the chooser has prepared its back end")
    }

    fn finish(&mut self, number: usize, code: Result<MachineCode, Failure>, key: Option<String>) {
        let keep = |code| match self.toolset().store.as_ref().zip(key) {
            Some((store, key)) => store.put(&key, &code).map(|()| code).map_err(Failure::Failed),
            None => Ok(code),
        };
        self.finished.insert(number, code.and_then(keep));
    }

    fn add(&mut self, number: usize, made: Result<Made, Failure>) {
        let needs_listing = self.toolset().nvdisasm.is_some();
        match made {
            Ok(Made::New(it, key)) if needs_listing => self.unlisted.push((number, it, key)),
            Ok(Made::New(it, key)) => self.finish(number, Ok(it.code), key),
            Ok(Made::Stored(code)) => self.finish(number, Ok(code), None),
            Err(failure) => self.finish(number, Err(failure), None),
        }
    }
}

/// Ends the waiting of these functions, which share the time that it takes. There must be one at least,
/// and they must have one processor and the same tools.
pub fn list(waiting: &mut [&mut Progress]) {
    let (start, first) = (Instant::now(), &*waiting[0]);
    let nvdisasm = first.toolset().nvdisasm.as_ref().expect("only a listing is waited for");
    let all = waiting.iter().flat_map(|it| &it.unlisted);
    let cubins: Vec<_> = all.map(|it| &it.1.cubin[..]).collect();
    let list =
        |()| Ok(listings(nvdisasm, ptx_processor(&first.unlisted[0].1.code.assembly)?, &cubins));
    let limit = waiting.iter().map(|it| it.timeout).fold(Duration::ZERO, Duration::saturating_add);
    let mut listings = of_child(in_child(limit, || (), list)).map(Vec::into_iter);
    let share = start.elapsed().div_f64(waiting.len() as f64);
    for progress in waiting {
        progress.spent += share;
        for (number, Assembled { code, .. }, key) in std::mem::take(&mut progress.unlisted) {
            let listing = match &mut listings {
                Ok(all) => all.next().expect("each has one").map_err(Failure::Failed),
                Err(failure) => Err(failure.clone()),
            };
            progress.finish(number, listing.map(|nvdisasm| MachineCode { nvdisasm, ..code }), key);
        }
    }
}

pub struct Trials<'a> {
    compiler: Box<dyn Compiler + 'a>,
    pub progress: Progress,
}

impl<'a> Trials<'a> {
    pub fn new(compiler: Box<dyn Compiler + 'a>, timeout: Duration) -> Self {
        Self { compiler, progress: Progress { timeout, ..Progress::default() } }
    }

    fn toolset(&mut self) -> Result<&Toolset, &Reason> {
        self.progress.toolset.get_or_insert_with(|| self.compiler.prepare()).as_ref()
    }

    /// Tells apart all tools that trials could run, and all reasons why they can't.
    pub fn tools(&mut self) -> String {
        format!("{:?}", self.toolset().map(|it| &it.stamps))
    }

    pub fn is_prepared(&self) -> bool {
        self.progress.toolset.is_some()
    }
}

impl Backend for Trials<'_> {
    fn prepare(&mut self) -> Result<(), Reason> {
        self.toolset().map(drop).map_err(Reason::clone)
    }

    fn compile(&mut self, plans: &[Plan]) -> Vec<Result<MachineCode, Failure>> {
        let (progress, failed) = (&mut self.progress, |cause: &str| Failure::Failed(cause.into()));
        let is_new = |plan: &&Plan| !progress.finished.contains_key(&plan.number);
        let new: Vec<_> = plans.iter().filter(is_new).collect();
        // What a chooser asks for after failures that were only a wait, it may not want in the end.
        if !new.is_empty() && !progress.is_waiting() {
            let mut made = self.compiler.run(&new, progress.toolset().store.as_ref()).into_iter();
            for plan in new {
                progress.add(plan.number, made.next().unwrap_or_else(|| Err(failed(STOCK_FAILED))));
            }
        }
        let code = |plan: &Plan| progress.finished.get(&plan.number).cloned();
        plans.iter().map(|plan| code(plan).unwrap_or_else(|| Err(failed(WAITING)))).collect()
    }
}
