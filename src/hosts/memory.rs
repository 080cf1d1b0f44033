//! What earlier compilations have left: the lock file's pins, and the cache's decisions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Parameters;
use super::obstacles::Obstacle;
use crate::choose::{Decision, Failure, Reason};
use crate::llvm::{Function, llvm_library, own_path, stable_symbol};
use crate::machine::DEFINED_ELSEWHERE;
use crate::plan::{Plans, STOCK, Wanted};
use crate::project::{Cache, Entry, Lock, Pin, digest, stamp};

/// A decision, with what a report says of it besides.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub decision: Decision,
    /// Empty if no report or cache wanted them, or if the lock file decided.
    pub obstacles: Vec<Obstacle>,
    /// What choosing took, when it was done.
    pub seconds: f64,
    #[serde(skip)]
    pub is_remembered: bool,
}

impl From<Decision> for Outcome {
    fn from(decision: Decision) -> Self {
        Self { decision, obstacles: Vec::new(), seconds: 0.0, is_remembered: false }
    }
}

/// Tells apart the builds of the host and of its LLVM.
pub static HOST_BUILD: LazyLock<String> = LazyLock::new(|| {
    let llvm = llvm_library().map(|path| stamp(&path));
    format!("{:?} {llvm:?}", stamp(Path::new("/proc/self/exe")))
});

/// Those, and the builds of the plugin.
static BUILDS: LazyLock<String> = LazyLock::new(|| {
    let plugin = (!cfg!(feature = "program")).then(|| fs::read(own_path()).map(digest).ok());
    format!("{plugin:?} {}", *HOST_BUILD)
});

/// What a lock file knows the function by. A promise changes the code that a plan's name stands for.
/// `more` is whatever else a host knows to be part of the function.
pub fn entry(function: &Function, parameters: &Parameters, more: &str) -> Entry {
    let promises = [parameters.assume_no_wrap, parameters.assume_small_buffers];
    let code = format!("{}{promises:?}{more}", function.own_code());
    Entry::new(stable_symbol(&function.name()), function.processor_or_generic(), &code)
}

/// The lock files that a compilation has read, by their paths.
#[derive(Default)]
pub struct Locks(RefCell<BTreeMap<String, Result<Lock, String>>>);

/// How a function's plan is found, if that needs no choosing.
pub enum Settled {
    Stock(Reason),
    Pinned(Wanted),
}

impl Settled {
    pub fn pinned(&self) -> Option<Wanted> {
        match self {
            Self::Pinned(plan) => Some(*plan),
            Self::Stock(_) => None,
        }
    }
}

impl Locks {
    pub fn forget(&self) {
        self.0.take();
    }

    /// None if the plan is to be chosen. The error is that of a lock file that can't be read.
    pub fn settle(
        &self,
        function: &Function,
        parameters: &Parameters,
        entry: impl FnOnce() -> Entry,
    ) -> Result<Option<Settled>, String> {
        if !parameters.selects(&function.name(), &function.plain_name()) {
            return Ok(Some(Settled::Stock(Reason::Skipped)));
        }
        let Some(path) = parameters.lock.as_ref().filter(|_| parameters.plan.is_none()) else {
            return Ok(None);
        };
        let mut locks = self.0.borrow_mut();
        let lock = locks.entry(path.clone()).or_insert_with(|| Lock::read(Path::new(path)));
        Ok(match lock.as_ref().map_err(String::clone)?.pin(&entry()) {
            Pin::Plan(Wanted::Name(STOCK)) => Some(Settled::Stock(Reason::Locked)),
            Pin::Plan(plan) => Some(Settled::Pinned(plan)),
            _ if parameters.refresh => None,
            Pin::Changed => Some(Settled::Stock(Reason::Changed)),
            Pin::Missing => Some(Settled::Stock(Reason::NotInLock)),
        })
    }
}

/// Names all that a function's decision depends on, within one process and with one set of tools. `host`
/// describes what the host adds. None if some of it can't be read.
pub fn question(function: &Function, parameters: &Parameters, host: &str) -> Option<String> {
    let (trials, plan) = (parameters.trials(), parameters.plan);
    let rewrites = parameters.rewrites.as_ref().map(|recipe| &recipe.name);
    let switches = (parameters.promises(), parameters.any_processor, parameters.any_target);
    let options = format!("{:?}", (trials, plan, rewrites, switches));
    Some(digest([&options, &function.all_that_trials_see()?, host].join("\n")))
}

/// One function's place in the cache.
///
/// A decision that asked for NVIDIA's tools has a place for each set of them, and its own place only
/// says so. Thus no other function makes a build look for those tools.
pub struct Slot<'a> {
    cache: Cache<'a>,
    key: String,
}

impl<'a> Slot<'a> {
    /// None without a cache. `host` describes all that the host adds to the decision.
    #[cfg(feature = "program")]
    pub fn new(
        function: &Function,
        parameters: &'a Parameters,
        host: impl FnOnce() -> String,
    ) -> Option<Self> {
        Self::for_question(parameters, || question(function, parameters, &host()))
    }

    pub fn for_question(
        parameters: &'a Parameters,
        question: impl FnOnce() -> Option<String>,
    ) -> Option<Self> {
        let folder = Path::new(parameters.cache.as_ref()?);
        let most_bytes = Some(parameters.cache_bytes());
        let cache = Cache { folder, suffix: ".gepsink-decision", most_bytes };
        Some(Self { cache, key: digest(question()? + &BUILDS) })
    }

    pub fn with_tools(&self, tools: &str) -> Self {
        Self { cache: self.cache, key: digest(self.key.clone() + tools) }
    }

    pub fn depends_on_tools(&self) -> bool {
        self.cache.get::<()>(&self.key).is_some()
    }

    pub fn set_depends_on_tools(&self) -> Result<(), String> {
        self.write(&())
    }

    pub fn get(&self, plans: &mut dyn Plans) -> Option<Outcome> {
        let outcome: Outcome = self.cache.get(&self.key)?;
        let label = &outcome.decision.plan;
        let is_there = plans.find(Wanted::Number(label.number))?.recipe.name == label.name;
        is_there.then_some(Outcome { is_remembered: true, ..outcome })
    }

    /// A trial that failed may succeed the next time, so its decision is not kept.
    pub fn put(&self, outcome: &Outcome) -> Result<(), String> {
        let lasts = |failure: &Failure| matches!(failure, Failure::Failed(cause) if cause == DEFINED_ELSEWHERE);
        if !outcome.decision.failures().all(|(_, failure)| lasts(failure)) {
            return Ok(());
        }
        self.write(outcome)
    }

    fn write(&self, value: &impl Serialize) -> Result<(), String> {
        let folder = self.cache.folder.display();
        (self.cache.put(&self.key, value))
            .map_err(|error| format!("gepsink can't write its cache to {folder}: {error}"))
    }
}
