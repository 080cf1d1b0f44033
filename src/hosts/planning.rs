//! From a function and its parameters to a decision, with trials in the host's own back end.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use super::memory::{self, Outcome, Slot};
use super::trials::Trials;
use super::{Parameters, obstacles};
use crate::choose::{Chooser, Decision, Method, Reason, Subject};
use crate::ir::{Oracle, Target};
use crate::llvm::{Function, Mirror};
use crate::plan::{Plan, Planner, Plans, Wanted};

/// None if the function is not to be planned.
pub fn mirror<'a>(function: &'a Function, parameters: &Parameters) -> Option<Mirror<'a>> {
    (!parameters.off && (function.target() != Target::Other || parameters.any_target))
        .then(|| Mirror::new(function, true))?
}

pub fn subject(mirror: &Mirror, parameters: &Parameters) -> Subject {
    let is_allowed =
        mirror.processor().is_checked || parameters.any_processor || parameters.any_target;
    Subject {
        name: mirror.function.name(),
        unchecked: (!is_allowed).then(|| mirror.function.processor_or_generic()),
        processor: mirror.processor(),
        bounds: mirror.launch_bounds(),
        launch: None,
        dynamic_shared_memory: mirror.has_dynamic_shared_memory(),
    }
}

/// The plan that the lock file pins. None if it makes no edits, and `refresh` asks for another.
pub fn locked(chooser: Chooser, plan: Wanted, parameters: &Parameters) -> Option<Decision> {
    let mut decision = chooser.choose(Method::Given(plan));
    match decision.reason {
        Reason::Asked { .. } if decision.plan.number > 0 => decision.reason = Reason::Locked,
        // The line was edited, or is from another release.
        Reason::Asked { .. } | Reason::NoSuchPlan { .. } if parameters.refresh => return None,
        Reason::Asked { plan } | Reason::NoSuchPlan { plan } => {
            decision.reason = Reason::NoEdits { plan }
        }
        _ => {}
    }
    Some(decision)
}

/// Besides its tools, what a host adds to a decision and to its obstacles.
pub fn setting(mirror: &Mirror, subject: &Subject) -> String {
    let Subject { bounds, launch, dynamic_shared_memory, unchecked, .. } = subject;
    let inputs = mirror.body.ids().filter(|&id| mirror.body[id].place.is_none());
    let names: Vec<_> = inputs.map(|id| mirror.source_name(id)).collect();
    format!("{:?}", (bounds, launch, dynamic_shared_memory, unchecked, names))
}

pub struct Planning<'a> {
    pub planner: Planner<'a>,
    pub mirror: &'a Mirror<'a>,
    parameters: &'a Parameters,
    pub trials: Trials<'a>,
    /// What choosing has taken so far.
    pub spent: Duration,
    question: OnceCell<Option<String>>,
}

impl<'a> Planning<'a> {
    pub fn new(mirror: &'a Mirror<'a>, parameters: &'a Parameters) -> Self {
        let only = parameters.rewrites.clone();
        let planner = Planner::new(&mirror.body, mirror, parameters.promises(), only);
        let (trials, question) = (Trials::new(mirror, parameters), OnceCell::new());
        Self { planner, mirror, parameters, trials, spent: Duration::ZERO, question }
    }

    pub fn method(&self) -> Method {
        match (self.parameters.plan, self.parameters.trials()) {
            (Some(wanted), _) => Method::Given(wanted),
            (None, most) if most > 0 && self.mirror.target() != Target::Other => {
                Method::Trials(most)
            }
            (None, _) => Method::Guess,
        }
    }

    pub fn chooser(&mut self) -> Chooser<'_> {
        Chooser::new(&mut self.planner, &mut self.trials, subject(self.mirror, self.parameters))
    }

    pub fn chosen(&mut self, decision: &Decision) -> Plan {
        self.planner.find(Wanted::Number(decision.plan.number)).expect("it was chosen")
    }

    /// Two plannings in one process that have the same question come to the same outcome.
    pub fn question(&self) -> Option<String> {
        let (mirror, parameters) = (self.mirror, self.parameters);
        let host = || setting(mirror, &subject(mirror, parameters));
        self.question.get_or_init(|| memory::question(mirror.function, parameters, &host())).clone()
    }

    fn slot(&self) -> Option<Slot<'a>> {
        Slot::for_question(self.parameters, || self.question())
    }

    /// What the cache has.
    pub fn recall(&mut self) -> Option<Outcome> {
        let slot = self.slot()?;
        slot.get(&mut self.planner).or_else(|| {
            let own = slot.depends_on_tools().then(|| slot.with_tools(&self.trials.tools()))?;
            own.get(&mut self.planner)
        })
    }

    /// Tells the cache what [`Self::attempt`] gave.
    pub fn remember(&mut self, outcome: &Outcome) -> Result<(), String> {
        match self.slot() {
            Some(slot) if self.trials.has_sought_tools() => {
                slot.with_tools(&self.trials.tools()).put(outcome)?;
                slot.set_depends_on_tools()
            }
            Some(slot) => slot.put(outcome),
            None => Ok(()),
        }
    }

    /// None if its trials wait for their listings.
    pub fn attempt(&mut self, choose: Choose) -> Option<Outcome> {
        let (method, start) = (self.method(), Instant::now());
        let decision = choose(self.chooser(), method);
        self.spent += start.elapsed();
        if self.trials.compiled.is_waiting() {
            return None;
        }
        let mut outcome = Outcome { seconds: self.spent.as_secs_f64(), ..decision.into() };
        if self.parameters.cache.is_some() || self.parameters.report.is_some() {
            outcome.obstacles = obstacles::find(&mut self.planner, self.mirror);
        }
        Some(outcome)
    }
}

/// How a host has the chooser choose.
pub type Choose = fn(Chooser, Method) -> Decision;
