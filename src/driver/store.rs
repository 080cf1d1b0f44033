//! Keeps the machine code of each trial, in the folder that `GEPSINK_TRIAL_STORE` names.
//!
//! A key is what the back end and NVIDIA's tools are given, and which tools they are. The plugin's own
//! build is no part of it, so after a change of the model or the rule the benchmark compiles only the
//! modules that are new.

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::machine::MachineCode;
use crate::project::{Cache, digest};

const VARIABLE: &str = "GEPSINK_TRIAL_STORE";

/// Raise it when the same module gets another [`MachineCode`] from the same tools: if
/// `llvm/shim/backend.cpp`, `machine/nvidia` or Python's `triton` package runs them differently, or if
/// `machine/nvidia/cubin.rs` lists differently.
const VERSION: u32 = 1;

static FOLDER: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| env::var_os(VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from));

/// The store, as one function's trials use it.
pub struct Store {
    cache: Cache<'static>,
    /// The part of the key that is the same for all of them.
    setting: String,
}

impl Store {
    /// None if no store is asked for. `back_end` describes its build and its settings, and `tools` those
    /// that run after it.
    pub fn new(back_end: impl FnOnce() -> Option<[String; 2]>, tools: &str) -> Option<Self> {
        let cache = Cache { folder: FOLDER.as_ref()?, suffix: ".gepsink-trial", most_bytes: None };
        let [build, settings] = back_end()?;
        Some(Self { cache, setting: format!("{:?}", (VERSION, build, settings, tools)) })
    }

    pub fn key(&self, module: &[u8]) -> String {
        digest([self.setting.as_bytes(), module].concat())
    }

    pub fn get(&self, key: &str) -> Option<MachineCode> {
        self.cache.get(key)
    }

    pub fn put(&self, key: &str, code: &MachineCode) -> Result<(), String> {
        let folder = self.cache.folder.display();
        (self.cache.put(key, code))
            .map_err(|error| format!("cannot write to {folder}, which {VARIABLE} names: {error}"))
    }
}
