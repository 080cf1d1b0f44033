//! The cache of decisions.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{Parameter, Parameters};
use crate::choose::{Decision, Failure};
use crate::llvm::{llvm_library, own_path};
use crate::machine::DEFINED_ELSEWHERE;
use crate::plan::Wanted;
use crate::project::{Cache, LockKey, digest, stamp};

/// What kept a function from a better plan.
#[derive(Serialize, Deserialize)]
pub struct Obstacle {
    /// The name of its remark.
    pub kind: String,
    pub message: String,
    /// The index of a node. Its line is looked up anew, since lines move.
    pub at: Option<usize>,
    /// That of the array, if the source has names for all of it.
    pub shape: Option<String>,
}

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
    /// Why the cache could not be told of it.
    #[serde(skip)]
    pub cache_error: Option<String>,
    /// What the lock file named, unless that was stock.
    #[serde(skip)]
    pub pinned: Option<Wanted>,
    /// The lines of the lock file that it had under other symbols.
    #[serde(skip)]
    pub former: Vec<LockKey>,
}

impl From<Decision> for Outcome {
    fn from(decision: Decision) -> Self {
        let obstacles = Vec::new();
        Self {
            decision,
            obstacles,
            seconds: 0.0,
            is_remembered: false,
            cache_error: None,
            pinned: None,
            former: Vec::new(),
        }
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

/// One function's place in the cache.
///
/// A decision that asked for NVIDIA's tools has a place for each set of them, and its own place only
/// says so. Thus no other function makes a build look for those tools.
pub struct Slot<'a> {
    cache: Cache<'a>,
    key: String,
}

impl<'a> Slot<'a> {
    /// None without a cache.
    pub fn new(
        parameters: &'a Parameters,
        question: impl FnOnce() -> Option<String>,
    ) -> Option<Self> {
        let folder = Path::new(parameters.text(Parameter::Cache)?);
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

    pub fn get(&self) -> Option<Outcome> {
        Some(Outcome { is_remembered: true, ..self.cache.get(&self.key)? })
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
