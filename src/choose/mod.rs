//! The one chooser. It proposes plans, is handed their machine code, and gives a [`Decision`].
//!
//! It knows no IR and no compiler: those are behind [`Plans`] and [`Backend`].

mod decision;
mod guess;
mod rule;
mod search;
#[cfg(test)]
mod tests;

pub use decision::{Decision, Failure, Kernel, Label, Reason, Trial};
pub use rule::Rule;
use search::Search;

use crate::gpu::{Bounds, Launch, MachineCode, Processor};
use crate::plan::{Plan, Plans, Wanted};

/// Compiles plans. Plan 0 is stock.
pub trait Backend {
    /// The error says why nothing can be compiled.
    fn prepare(&mut self) -> Result<(), Reason>;

    /// One result for each plan, in their order.
    fn compile(&mut self, plans: &[Plan]) -> Vec<Result<MachineCode, Failure>>;
}

#[derive(Clone, Copy, Debug)]
pub enum Method {
    /// Take this plan, whatever its figures.
    Given(Wanted),
    /// Go by estimates alone.
    Guess,
    /// Try at most so many plans, and let each trial steer the next.
    InTurn(usize),
    /// Try the first so many side by side, or with 0 the one that the estimates favour. Estimates
    /// pass over none, because this is for back ends that they were not made for.
    #[cfg_attr(not(any(test, feature = "program")), expect(dead_code))]
    Together(usize),
}

/// What is known of a function besides its plans.
#[derive(Clone, Debug)]
pub struct Subject {
    pub name: String,
    pub processor: &'static Processor,
    /// The processor's name, if it is not checked and the user has not opted in.
    pub unchecked: Option<String>,
    pub bounds: Bounds,
    pub launch: Option<Launch>,
    /// Whether a launch that is not known may add shared memory.
    pub dynamic_shared_memory: bool,
}

pub struct Chooser<'a> {
    plans: &'a mut dyn Plans,
    backend: &'a mut dyn Backend,
    subject: Subject,
    trials: Vec<Trial>,
}

impl<'a> Chooser<'a> {
    pub fn new(plans: &'a mut dyn Plans, backend: &'a mut dyn Backend, subject: Subject) -> Self {
        Self { plans, backend, subject, trials: Vec::new() }
    }

    /// Compiles only what the choice needs.
    pub fn choose(mut self, method: Method) -> Decision {
        let (plan, reason) = self.pick(method);
        Decision { plan: Label::from(&plan), reason, trials: self.trials, no_figures: None }
    }

    /// Also measures stock and the plan where the choice needed no figures.
    #[cfg(any(test, feature = "program"))]
    pub fn choose_and_measure(mut self, method: Method) -> Decision {
        let (plan, reason) = self.pick(method);
        let no_figures = self.backend.prepare().err();
        if no_figures.is_none() && self.trials.is_empty() {
            let mut both = vec![self.plans.stock(), plan.clone()];
            both.dedup_by_key(|plan| plan.number);
            self.try_all(&both);
        }
        Decision { plan: Label::from(&plan), reason, trials: self.trials, no_figures }
    }

    fn pick(&mut self, method: Method) -> (Plan, Reason) {
        let stock = self.plans.stock();
        if let Some(processor) = self.subject.unchecked.clone() {
            return (stock, Reason::UncheckedProcessor { processor });
        }
        let offered: Vec<_> = match method {
            Method::Given(wanted) => {
                return match self.plans.find(wanted) {
                    Some(plan) => (plan, Reason::Asked { plan: wanted.to_string() }),
                    None => (stock, Reason::NoSuchPlan { plan: wanted.to_string() }),
                };
            }
            Method::Guess => {
                return match self.guess() {
                    Some(plan) => (plan, Reason::Guessed),
                    None => (stock, Reason::NoPromise),
                };
            }
            Method::InTurn(_) => {
                let all = self.plans.first(usize::MAX);
                let has_promise = all.iter().any(|plan| plan.estimate.may_beat(&stock.estimate));
                if has_promise { all } else { Vec::new() }
            }
            Method::Together(0) => self.guess().into_iter().collect(),
            Method::Together(most) => self.plans.first(most),
        };
        if offered.is_empty() {
            return (stock, Reason::NoPromise);
        }
        if let Err(reason) = self.backend.prepare() {
            return (stock, reason);
        }
        let at_once = if let Method::Together(_) = method { &offered[..] } else { &[] };
        self.try_all(&[std::slice::from_ref(&stock), at_once].concat());
        let Ok(kernels) = &self.trials[0].outcome else { return (stock, Reason::StockUnmeasured) };

        let (dynamic_shared_memory, loop_weight) =
            (self.subject.dynamic_shared_memory, stock.estimate.loop_weight());
        let rule = |&(_, stock): &Kernel| Rule { stock, dynamic_shared_memory, loop_weight };
        let search = Search {
            plans: &offered,
            stock: &stock.estimate,
            rules: kernels.iter().map(rule).collect(),
            few_registers: self.subject.processor.few_registers,
        };
        while let Method::InTurn(most) = method
            && self.trials.len() <= most
            && let Some(plan) = search.next(&self.trials[1..])
        {
            self.try_all(std::slice::from_ref(plan));
        }
        match search.best(&self.trials[1..]) {
            Some((plan, _)) => (plan.clone(), Reason::Won),
            None => (stock.clone(), Reason::StockIsBest),
        }
    }

    fn guess(&mut self) -> Option<Plan> {
        guess::guess(self.plans, &self.subject).filter(|plan| plan.number > 0)
    }

    fn try_all(&mut self, plans: &[Plan]) {
        let Subject { ref name, processor, launch, .. } = self.subject;
        let read = |code: MachineCode| match code.kernels(processor, launch) {
            Ok(kernels) if kernels.is_empty() => {
                Err(Failure::Failed("it has no kernel".to_owned()))
            }
            Ok(mut kernels) => {
                kernels.sort_by_key(|kernel| kernel.0 != *name);
                Ok(kernels)
            }
            Err(cause) => Err(Failure::Failed(cause)),
        };
        for (plan, code) in plans.iter().zip(self.backend.compile(plans)) {
            self.trials.push(Trial { plan: plan.into(), outcome: code.and_then(read) });
        }
    }
}
