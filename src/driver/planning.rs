//! One function's plans and trials, and its way through the cache to a decision.

use std::cell::OnceCell;
use std::time::Instant;

use super::memory::{Obstacle, Outcome, Slot};
use super::trials::Trials;
use super::{Host, Parameter, Parameters, Task};
use crate::choose::{Chooser, Decision, Label, Method, Reason, Subject};
use crate::ir::{Oracle, Target};
use crate::llvm::Mirror;
use crate::plan::{Plan, Planner, Plans, Wanted};
use crate::project::digest;
use crate::remark::Remark;

pub struct Planning<'a> {
    pub planner: Planner<'a>,
    pub mirror: &'a Mirror<'a>,
    parameters: &'a Parameters,
    pub(super) host: &'a dyn Host,
    pub(super) trials: Trials<'a>,
    question: OnceCell<Option<String>>,
}

impl<'a> Planning<'a> {
    /// None if the function is not to be planned.
    pub fn new(task: &'a Task) -> Option<Self> {
        let (mirror, parameters, host) = (task.mirror()?, &task.parameters, task.host);
        let mut promises = parameters.promises();
        promises.small_arguments = host.caller().is_some_and(|it| !it.small_arguments.is_empty());
        let planner = Planner::new(&mirror.body, mirror, promises, parameters.rewrites());
        let trials = Trials::new(host.compiler(mirror, parameters), parameters.timeout());
        Some(Self { planner, mirror, parameters, host, trials, question: OnceCell::new() })
    }

    fn subject(&self) -> Subject {
        let Self { mirror, parameters, .. } = self;
        let is_allowed = mirror.processor().is_checked
            || parameters.has(Parameter::AnyProcessor)
            || parameters.has(Parameter::AnyTarget);
        let launch = self.host.caller().map(|it| it.launch);
        Subject {
            name: mirror.function.name(),
            unchecked: (!is_allowed).then(|| mirror.function.processor_or_generic()),
            processor: mirror.processor(),
            bounds: mirror.launch_bounds(),
            launch,
            // A launch's shared memory is in the figures, so none is left to take occupancy away. A
            // callback's kernel may take it away too.
            dynamic_shared_memory: launch.is_none() && mirror.has_dynamic_shared_memory()
                || mirror.function.is_callback(),
        }
    }

    fn method(&self) -> Method {
        match (self.parameters.plan(), self.parameters.trials()) {
            (Some(wanted), _) => Method::Given(wanted),
            (None, most) if most > 0 && self.mirror.target() != Target::Other => {
                Method::Trials(most)
            }
            (None, _) => Method::Guess,
        }
    }

    pub fn chooser(&mut self) -> Chooser<'_> {
        let subject = self.subject();
        Chooser::new(&mut self.planner, &mut self.trials, subject)
    }

    /// Asks for that one plan. That of `rewrites` has no name in the table of plans.
    pub(super) fn find(&mut self, label: &Label) -> Option<Plan> {
        let wanted = Wanted::parse(&label.name).unwrap_or(Wanted::Number(label.number));
        self.planner.find(wanted).filter(|plan| Label::from(plan) == *label)
    }

    /// The plan that the lock file pins. None if it makes no edits, and `refresh` asks for another.
    pub(super) fn locked(&mut self, plan: Wanted) -> Option<Decision> {
        let may_refresh = self.parameters.has(Parameter::Refresh);
        let mut decision = self.chooser().choose(Method::Given(plan));
        match decision.reason {
            Reason::Asked { .. } if decision.plan.number > 0 => decision.reason = Reason::Locked,
            // The line was edited, or is from another release.
            Reason::Asked { .. } | Reason::NoSuchPlan { .. } if may_refresh => return None,
            Reason::Asked { plan } | Reason::NoSuchPlan { plan } => {
                decision.reason = Reason::NoEdits { plan }
            }
            _ => {}
        }
        Some(decision)
    }

    /// Names all that the outcome depends on, within one process and with one set of tools. None if
    /// some of it can't be read.
    pub(super) fn question(&self) -> Option<String> {
        let ask = || {
            let Self { mirror, parameters: given, .. } = self;
            let texts = [Parameter::Plan, Parameter::Rewrites].map(|it| given.text(it));
            let switches = [Parameter::AnyProcessor, Parameter::AnyTarget].map(|it| given.has(it));
            let options = (given.trials(), texts, given.promises(), switches);
            let Subject { bounds, dynamic_shared_memory, unchecked, .. } = self.subject();
            // The obstacles have these names.
            let inputs = mirror.body.ids().filter(|&id| mirror.body[id].place.is_none());
            let names: Vec<_> = inputs.map(|id| mirror.source_name(id)).collect();
            let caller =
                self.host.caller().map(|it| (it.launch, &it.small_arguments, &it.compiler));
            let host = (bounds, dynamic_shared_memory, unchecked, names, caller);
            Some(digest(format!("{options:?}{host:?}{}", mirror.function.all_that_trials_see()?)))
        };
        self.question.get_or_init(ask).clone()
    }

    fn slot(&self) -> Option<Slot<'a>> {
        Slot::new(self.parameters, || self.question())
    }

    /// What the cache has.
    pub(super) fn recall(&mut self) -> Option<Outcome> {
        let slot = self.slot()?;
        let outcome = slot.get().or_else(|| {
            slot.depends_on_tools().then(|| slot.with_tools(&self.trials.tools()))?.get()
        })?;
        self.find(&outcome.decision.plan).map(|_| outcome)
    }

    fn remember(&mut self, outcome: &Outcome) -> Result<(), String> {
        match self.slot() {
            Some(slot) if self.trials.is_prepared() && self.mirror.target() == Target::Nvptx => {
                slot.with_tools(&self.trials.tools()).put(outcome)?;
                slot.set_depends_on_tools()
            }
            Some(slot) => slot.put(outcome),
            None => Ok(()),
        }
    }

    /// Chooses, and tells the cache. None if its trials wait for their listings.
    pub(super) fn attempt(&mut self) -> Option<Outcome> {
        let (host, method, start) = (self.host, self.method(), Instant::now());
        let decision = host.choose(self.chooser(), method);
        let progress = &mut self.trials.progress;
        progress.spent += start.elapsed();
        if progress.is_waiting() {
            return None;
        }
        let mut outcome = Outcome { seconds: progress.spent.as_secs_f64(), ..decision.into() };
        let is_kept =
            self.parameters.has(Parameter::Cache) || self.parameters.has(Parameter::Report);
        if is_kept || host.caller().is_some() {
            outcome.obstacles = self.obstacles(&outcome.decision);
        }
        outcome.cache_error = self.remember(&outcome).err();
        Some(outcome)
    }

    /// What kept the function from a better plan.
    pub fn missed(&mut self, decision: &Decision) -> Vec<Remark> {
        let division = self.find(&decision.plan).and_then(|plan| plan.wide_divisions());
        let was_tried =
            matches!(decision.reason, Reason::Won | Reason::StockIsBest | Reason::NoPromise);
        let may_try =
            was_tried && matches!(self.method(), Method::Trials(_)) && self.mirror.is_kernel();
        let bound = may_try.then(|| self.chooser().advise_bound()).flatten();
        let others = self.planner.obstacles().into_iter().chain(self.planner.advice());
        bound.into_iter().chain(others).chain(division).collect()
    }

    fn obstacles(&mut self, decision: &Decision) -> Vec<Obstacle> {
        let (mirror, mut remarks) = (self.mirror, self.missed(decision));
        remarks.extend(mirror.limits());
        let shapes = self.planner.analysis.source_shapes(&remarks, &|it| mirror.source_name(it));
        let obstacles = remarks.into_iter().zip(shapes).map(|(remark, shape)| Obstacle {
            kind: remark.name.to_owned(),
            message: remark.message,
            at: remark.at.map(|node| node.index()),
            shape,
        });
        obstacles.collect()
    }
}
