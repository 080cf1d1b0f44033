//! Takes each function of a compilation through the lock file, the choice and the report.

use std::cell::{LazyCell, RefCell};
use std::path::Path;

use super::ahead::{Ahead, Later};
use super::memory::{self, Locks, Outcome, Settled};
use super::planning::{Choose, Planning, locked, mirror};
use super::record::Record;
use super::warnings::Warnings;
use super::{Parameters, Settings, settings};
use crate::choose::{Decision, Reason};
use crate::llvm::{Function, Mirror};
use crate::plan::{Plan, Planner};
use crate::project::{Entry, Records};

/// What a host keeps from one function of a compilation to the next.
#[derive(Default)]
pub struct Build {
    locks: Locks,
    ahead: Ahead,
    records: RefCell<Records>,
    pub warnings: Warnings,
}

impl Build {
    fn report(&self, function: &Function, folder: &str, entry: &Entry, record: &Record) {
        let unit = settings::unit(function).unwrap_or_else(|| {
            match Path::new(&function.module_name()).canonicalize() {
                Ok(input) => format!("{input:?} {}", entry.symbol),
                Err(_) => format!("{entry:?}"),
            }
        });
        self.records.borrow_mut().add(folder.as_ref(), &(unit + &entry.processor), record);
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
        self.locks.forget();
        self.ahead.forget();
        self.warnings.forget();
    }

    /// What the pass will do with a function that it has yet to reach.
    fn foresee(&self, function: &Function, settings: &Settings) -> Later {
        let is_off = function.is_optnone() || settings.is_off_for_build(function);
        let Some(parameters) = settings.of(function).filter(|it| !it.off && !is_off) else {
            return Later::Stays;
        };
        let entry = || memory::entry(function, &parameters, "");
        match self.locks.settle(function, &parameters, entry) {
            Ok(None) => Later::Chooses(Box::new(parameters)),
            Ok(Some(Settled::Pinned(_))) => Later::MayChange,
            Ok(Some(Settled::Stock(_))) | Err(_) => Later::Stays,
        }
    }

    fn choose(&self, planning: &mut Planning, settings: &Settings, choose: Choose) -> Outcome {
        let foresee = |later: &Function| self.foresee(later, settings);
        let (outcome, kept) = self.ahead.answer(planning, choose, &foresee);
        if let Err(cause) = kept {
            // Its subfolders may fail in different ways.
            self.warnings.once(planning.mirror.function, "the cache", &cause);
        }
        outcome
    }

    /// Decides, tells the report and `listen`, and applies the plan. Also says whether the function
    /// changed. `parameters` are what `settings` give for it. The error is that of a lock file.
    pub fn plan(
        &self,
        function: &Function,
        settings: &Settings,
        parameters: &Parameters,
        choose: Choose,
        listen: impl FnOnce(&Decision, Option<(&Mirror, &mut Planner, &Plan)>),
    ) -> Result<(Decision, bool), String> {
        let entry = LazyCell::new(|| memory::entry(function, parameters, ""));
        let is_twin = function.is_idle_twin();
        let settled = match self.locks.settle(function, parameters, || entry.clone())? {
            _ if parameters.off || function.is_optnone() => {
                Some(Settled::Stock(Reason::NotOptimized))
            }
            // No report lists it, so no lock file does.
            Some(Settled::Stock(_)) if is_twin => Some(Settled::Stock(Reason::Skipped)),
            settled => settled,
        };
        let pinned = settled.as_ref().and_then(Settled::pinned);
        // A function that can't be planned needs no line, and only its mirror tells.
        let is_stock = matches!(&settled, Some(Settled::Stock(reason)) if !reason.needs_refresh());
        let mirror = (!is_stock).then(|| mirror(function, parameters)).flatten();
        let mut planning = mirror.as_ref().map(|mirror| Planning::new(mirror, parameters));
        let outcome = match (settled, &mut planning) {
            (Some(Settled::Stock(reason)), planning) if is_stock || planning.is_some() => {
                Decision::stock(reason).into()
            }
            (_, None) => Decision::stock(Reason::NotOptimized).into(),
            (_, Some(planning)) => {
                match pinned.and_then(|plan| locked(planning.chooser(), plan, parameters)) {
                    Some(decision) => decision.into(),
                    None => self.choose(planning, settings, choose),
                }
            }
        };
        self.warnings.about(function, &outcome.decision, parameters);
        if let Some(folder) = parameters.report.as_ref().filter(|_| !is_twin) {
            let record =
                Record::new(function, mirror.as_ref(), parameters, entry.clone(), pinned, &outcome);
            self.report(function, folder, &entry, &record);
        }
        let decision = outcome.decision;
        let Some(mut planning) = planning else {
            listen(&decision, None);
            return Ok((decision, false));
        };
        let plan = planning.chosen(&decision);
        listen(&decision, Some((planning.mirror, &mut planning.planner, &plan)));
        let has_changed = plan.number > 0 && planning.mirror.apply(&plan.draft.body);
        Ok((decision, has_changed))
    }
}
