//! Takes each function of a compilation from the lock file to the cache, to the choice and to the
//! report. Every host goes through [`Driver::decide`].

mod ahead;
mod back_end;
mod compiler_cache;
mod memory;
mod parameters;
mod planning;
mod record;
mod row;
mod settings;
mod store;
mod task;
mod toolkit;
mod trials;
mod warnings;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ahead::{Ahead, Later};
pub use memory::Outcome;
pub use parameters::{Parameter, Parameters};
pub use planning::Planning;
pub use record::Record;
pub use settings::Settings;
pub use task::{Host, Task};
use warnings::Warnings;
#[cfg(feature = "program")]
pub use {
    row::Row,
    store::Store,
    task::Caller,
    trials::{Compiler, Made, Toolset},
    warnings::how_to_refresh,
};

use crate::choose::{Decision, Reason};
use crate::llvm::{Function, signature, stable_symbol};
use crate::plan::{Plan, STOCK, Wanted};
use crate::project::{Lock, LockKey, Pin, Records, hot_symbols};

/// How a function's plan is found, if that needs no choosing.
enum Settled {
    Stock(Reason),
    Pinned(Wanted),
}

pub struct Decided<'a> {
    pub outcome: Outcome,
    /// None if the function was not looked at.
    pub planned: Option<(Planning<'a>, Plan)>,
}

impl Decided<'_> {
    /// Returns whether the function changed.
    pub fn apply(self) -> bool {
        let planned = self.planned.filter(|(_, plan)| plan.number > 0);
        planned.is_some_and(|(planning, plan)| planning.mirror.apply(&plan.draft.body))
    }
}

pub fn read_lock(path: &str) -> Result<Lock, String> {
    Lock::read(Path::new(path), &Vec::from_iter(Wanted::names()))
}

/// What a host keeps from one function of a compilation to the next.
#[derive(Default)]
pub struct Driver {
    /// By their paths.
    locks: RefCell<BTreeMap<String, Result<Lock, String>>>,
    /// Likewise, the hot kernels of the module.
    profiles: RefCell<BTreeMap<String, Result<BTreeSet<String>, String>>>,
    ahead: Ahead,
    records: RefCell<Records>,
    pub warnings: Warnings,
}

impl Driver {
    /// It leaves the function as it is. The error is that of a lock file or a profile that can't be read.
    pub fn decide<'a>(&self, task: &'a Task) -> Result<Decided<'a>, String> {
        let settled = self.settle(task)?;
        // A function that can't be planned needs no line, and only its mirror tells.
        let is_stock = matches!(&settled, Some(Settled::Stock(reason)) if !reason.needs_refresh());
        let mut planning = if is_stock { None } else { Planning::new(task) };
        let mut outcome = match (&settled, &mut planning) {
            (Some(Settled::Stock(reason)), planning) if is_stock || planning.is_some() => {
                Decision::stock(reason.clone()).into()
            }
            (_, None) => Decision::stock(Reason::NotOptimized).into(),
            (Some(Settled::Pinned(plan)), Some(planning)) => {
                let locked = planning.locked(*plan).map(Outcome::from);
                Outcome { pinned: Some(*plan), ..locked.unwrap_or_else(|| self.choose(planning)) }
            }
            (_, Some(planning)) => self.choose(planning),
        };
        outcome.former = self.former(task);
        if task.host.caller().is_none() {
            self.warnings.about(task, &outcome);
            self.report(task, &outcome);
        }
        let planned = planning.map(|mut planning| {
            let plan = planning.find(&outcome.decision.plan).expect("it was chosen");
            (planning, plan)
        });
        Ok(Decided { outcome, planned })
    }

    /// Call it after each function.
    pub fn finish(&self, function: &Function) {
        if !function.is_last() {
            return;
        }
        if let Err(cause) = self.records.borrow_mut().write() {
            self.warnings.once(function, &cause, &cause);
        }
        // A host may run the same pass on its next module.
        self.locks.take();
        self.profiles.take();
        self.ahead.forget();
        self.warnings.forget();
    }

    /// None if the plan is to be chosen.
    fn settle(&self, task: &Task) -> Result<Option<Settled>, String> {
        let Task { function, parameters, .. } = task;
        let is_selected =
            parameters.selects(|| [function.name(), function.plain_name(), function.short_name()]);
        let path = parameters.text(Parameter::Lock);
        let path = path.filter(|_| is_selected && !parameters.has(Parameter::Plan));
        let pin = |path| self.in_lock(path, |lock| lock.pin(&task.lock_key(), task.code()));
        let reason = match path.map(pin).transpose()? {
            _ if parameters.has(Parameter::Off) || function.is_optnone() => Reason::NotOptimized,
            _ if !is_selected => Reason::Skipped,
            Some(Pin::Plan(STOCK)) => Reason::Locked,
            Some(Pin::Plan(name)) => return Ok(Some(Settled::Pinned(Wanted::Name(name)))),
            _ if self.is_cold(task)? => Reason::Cold,
            None => return Ok(None),
            _ if parameters.has(Parameter::Refresh) => return Ok(None),
            Some(Pin::Changed) => Reason::Changed,
            Some(Pin::Missing) => Reason::NotInLock,
        };
        // No report lists it, so no lock file does.
        let is_unlisted = reason != Reason::NotOptimized && function.is_idle_twin();
        Ok(Some(Settled::Stock(if is_unlisted { Reason::Skipped } else { reason })))
    }

    fn in_lock<R>(&self, path: &str, look: impl FnOnce(&Lock) -> R) -> Result<R, String> {
        let mut locks = self.locks.borrow_mut();
        let lock = locks.entry(path.to_owned()).or_insert_with(|| read_lock(path));
        lock.as_ref().map(look).map_err(String::clone)
    }

    /// For its record, so that `gepsink lock` and `tune` can move its line.
    fn former(&self, task: &Task) -> Vec<LockKey> {
        let given = |parameter| task.parameters.text(parameter);
        let is_wanted = given(Parameter::Report).is_some() || task.host.caller().is_some();
        let path = given(Parameter::Known).or(given(Parameter::Lock)).filter(|_| is_wanted);
        let find = |lock: &Lock| lock.former(&task.lock_key(), task.code());
        path.and_then(|path| self.in_lock(path, find).ok()).unwrap_or_default()
    }

    /// Whether a profile is given, and leaves out all of the function's kernels. It can't tell of those in
    /// other modules.
    fn is_cold(&self, Task { function, parameters, .. }: &Task) -> Result<bool, String> {
        let Some(path) = parameters.text(Parameter::Profile) else { return Ok(false) };
        let named = |symbol: String| (stable_symbol(&symbol), signature(&symbol));
        let read =
            || hot_symbols(path, &Vec::from_iter(function.neighbours().into_iter().map(named)));
        let mut profiles = self.profiles.borrow_mut();
        let hot = profiles.entry(path.to_owned()).or_insert_with(read);
        let hot = hot.as_ref().map_err(String::clone)?;
        let kernels = function.kernels();
        Ok(!kernels.is_empty() && !kernels.iter().any(|it| hot.contains(&stable_symbol(it))))
    }

    fn choose(&self, planning: &mut Planning) -> Outcome {
        self.ahead.outcome(planning, &|later| match self.settle(later) {
            Ok(None) => Later::Chooses,
            Ok(Some(Settled::Pinned(_))) => Later::MayChange,
            Ok(Some(Settled::Stock(_))) | Err(_) => Later::Stays,
        })
    }

    fn report(&self, task: &Task, outcome: &Outcome) {
        let Task { function, parameters, .. } = task;
        let folder = parameters.text(Parameter::Report);
        let Some(folder) = folder.filter(|_| !function.is_idle_twin()) else { return };
        let key = task.lock_key();
        let unit = settings::unit(function).unwrap_or_else(|| {
            match Path::new(&function.module_name()).canonicalize() {
                Ok(input) => format!("{input:?} {}", key.symbol),
                Err(_) => format!("{key:?}"),
            }
        });
        let record = Record::new(task, outcome);
        self.records.borrow_mut().add(folder.as_ref(), &(unit + &key.processor), &record);
    }
}
