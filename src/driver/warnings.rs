//! What must be heard even if no one reads remarks: whatever is not the code's own doing.

use std::collections::BTreeSet;
use std::env;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::{Outcome, Parameter, Parameters, Task};
use crate::choose::{Failure, Reason};
use crate::llvm::Function;
use crate::machine::DEFINED_ELSEWHERE;

/// A run of one of these is one compilation, though it may have a pass for each of many modules, as with
/// ThinLTO. Any other host may be a program that compiles again and again, as with hipRTC.
const COMPILE_ONCE: [&str; 5] =
    ["lld", "opt", "rustc", "clang-linker-wrapper", "clang-nvlink-wrapper"];

static OF_PROCESS: LazyLock<Option<Warnings>> = LazyLock::new(|| {
    let program = env::current_exe().ok()?;
    let name = program.file_name()?.to_str()?.trim_start_matches("ld.");
    let unversioned = name.trim_end_matches(|letter: char| !letter.is_alphabetic());
    COMPILE_ONCE.contains(&unversioned).then(Warnings::default)
});

/// The causes that a compilation has told of.
#[derive(Default)]
pub struct Warnings(Mutex<BTreeSet<String>>);

pub fn how_to_refresh(lock: &str, parameters: &Parameters) -> String {
    let (options, report) = parameters
        .text(Parameter::Report)
        .map_or(("'refresh;report=DIR'", "DIR"), |it| ("refresh", it));
    let command = shlex::try_join(["gepsink", "lock", report, "-o", lock]).unwrap_or_default();
    format!("rebuild with {options} in GEPSINK_OPTIONS, and run: {command}")
}

impl Warnings {
    /// Whether this compilation has not told of the cause before.
    pub fn is_news(&self, cause: &str) -> bool {
        let heard = &OF_PROCESS.as_ref().unwrap_or(self).0;
        heard.lock().unwrap_or_else(PoisonError::into_inner).insert(cause.to_owned())
    }

    /// Another compilation may follow.
    pub fn forget(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    pub fn once(&self, function: &Function, cause: &str, message: &str) {
        if self.is_news(cause) {
            function.warn(message);
        }
    }

    pub fn about(&self, task: &Task, Outcome { decision, cache_error, .. }: &Outcome) {
        let Task { function, parameters, .. } = task;
        if let Some(cause) = cache_error {
            // Its subfolders may fail in different ways.
            self.once(function, "the cache", cause);
        }
        let (name, words) = (function.name(), decision.reason.words(0));
        if let Reason::NoTrial { .. } | Reason::UncheckedProcessor { .. } = decision.reason {
            let message =
                format!("gepsink leaves {name}, and all functions like it, unplanned: {words}");
            self.once(function, &words, &message);
        }
        if let Some(lock) =
            parameters.text(Parameter::Lock).filter(|_| decision.reason.needs_refresh())
        {
            let message = format!(
                "gepsink leaves {} stock, and any function like it: {words}. To refresh the file, {}",
                function.short_name(),
                how_to_refresh(lock, parameters),
            );
            self.once(function, lock, &message);
        }
        for (_, failure) in decision.failures() {
            match failure {
                Failure::Hung => function.warn(&format!(
                    "gepsink stopped a trial of {name} after {} s, so this build may not be reproducible",
                    parameters.timeout().as_secs()
                )),
                Failure::Failed(cause) if cause != DEFINED_ELSEWHERE => {
                    let message = format!("gepsink lost a trial of {name}, and maybe of others: {cause}");
                    self.once(function, cause, &message)
                }
                Failure::Failed(_) => {}
            }
        }
    }
}
