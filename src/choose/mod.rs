//! The one chooser. It proposes plans, is handed their machine code, and gives a [`Decision`].
//!
//! It knows no IR and no compiler: those are behind [`Plans`] and [`Backend`].

mod binds;
mod bound;
mod decision;
mod guess;
mod order;
mod rule;
#[cfg(test)]
mod tests;

pub use binds::Binds;
pub use decision::{Decision, Failure, Kernel, Label, Objection, Reason, Trial, Verdict};
use order::Batches;
pub use order::DEFAULT_TRIALS;
#[cfg(feature = "program")]
pub use rule::failed_gate;
use rule::{Measured, Rule};

use crate::gpu::{Bounds, Launch, Processor};
use crate::machine::{Figures, KernelCode, MachineCode};
use crate::plan::{Plan, Plans, Wanted};

/// A guarded plan that would take this share of the time is worth a trial with fewer tests.
const PROMISING: f64 = 0.95;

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
    /// Try at most so many plans, or with 0 the one that the estimates favour.
    Trials(usize),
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

impl Subject {
    /// What starting a wave takes, in usual blocks and in small ones.
    fn dispatch(&self) -> [f64; 2] {
        let Self { processor, bounds, launch, .. } = *self;
        let launches = [processor.usual_launch(bounds), processor.small_launch(bounds)];
        launches.map(|it| processor.dispatch(launch.unwrap_or(it).threads))
    }
}

pub struct Chooser<'a> {
    plans: &'a mut dyn Plans,
    backend: &'a mut dyn Backend,
    subject: Subject,
    trials: Vec<Trial>,
    /// One for each kernel of stock's trial.
    rules: Vec<Rule>,
    /// For each plan that was measured, by its number.
    binds: Vec<(usize, Binds)>,
}

impl<'a> Chooser<'a> {
    pub fn new(plans: &'a mut dyn Plans, backend: &'a mut dyn Backend, subject: Subject) -> Self {
        Self { plans, backend, subject, trials: Vec::new(), rules: Vec::new(), binds: Vec::new() }
    }

    /// Compiles only what the choice needs.
    pub fn choose(mut self, method: Method) -> Decision {
        let (plan, reason) = self.pick(method);
        self.conclude(&plan, reason, None)
    }

    /// Also measures stock and the plan where the choice needed no figures, if its reason is worth that.
    #[cfg(any(test, feature = "program"))]
    pub fn choose_and_measure(mut self, method: Method, is_worth: fn(&Reason) -> bool) -> Decision {
        let (plan, reason) = self.pick(method);
        let no_figures = self.backend.prepare().err();
        if no_figures.is_none() && self.trials.is_empty() && is_worth(&reason) {
            let mut both = vec![self.plans.stock(), plan.clone()];
            both.dedup_by_key(|plan| plan.number);
            self.try_all(&both);
        }
        self.conclude(&plan, reason, no_figures)
    }

    fn conclude(self, plan: &Plan, reason: Reason, no_figures: Option<Reason>) -> Decision {
        let tried = self.binds.iter().find(|it| it.0 == plan.number).map(|it| it.1);
        let binds = tried.or_else(|| Some(binds::of_estimate(&plan.estimate, &self.subject)));
        Decision { plan: plan.into(), reason, trials: self.trials, no_figures, binds }
    }

    fn pick(&mut self, method: Method) -> (Plan, Reason) {
        let stock = self.plans.stock();
        if let Some(processor) = self.subject.unchecked.clone() {
            return (stock, Reason::UncheckedProcessor { processor });
        }
        let Batches { first, mut second, fallback } = match method {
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
            Method::Trials(0) => {
                Batches { first: Vec::from_iter(self.guess()), ..Batches::default() }
            }
            Method::Trials(most) => order::batches(self.plans, &self.subject, most),
        };
        if first.is_empty() {
            return (stock, Reason::NoPromise);
        }
        if let Err(reason) = self.backend.prepare() {
            return (stock, reason);
        }
        self.try_all(&[std::slice::from_ref(&stock), &first].concat());
        let Some(rule) = self.rules.first() else { return (stock, Reason::StockUnmeasured) };
        let leader = self.best().and_then(Trial::kernel);
        let Figures { registers, spill_bytes, .. } = leader.map_or(rule.stock.figures, |it| it.1);
        if spill_bytes == 0 && !order::lacks_registers(registers, &self.subject) {
            second.clear();
        }
        let just_misses = |(plan, trial): (&Plan, &Trial)| {
            let misses = |it: Verdict| it.objection.is_some() && it.modelled_time <= PROMISING;
            plan.has_guard() && trial.verdict.is_some_and(misses)
        };
        if let Method::Trials(most) = method
            && first.iter().zip(&self.trials[1..]).any(just_misses)
        {
            second.splice(..0, fallback);
            second.truncate(most.saturating_sub(first.len()));
        }
        if !second.is_empty() {
            self.try_all(&second);
        }
        let best = self.best().map(|it| it.plan.number);
        match first.into_iter().chain(second).find(|it| Some(it.number) == best) {
            Some(plan) => (plan, Reason::Won),
            None => (stock, Reason::StockIsBest),
        }
    }

    /// Of the plans that could replace stock so far. A tie goes to the one that was tried first.
    fn best(&self) -> Option<&Trial> {
        let passed = self.trials[1..].iter().filter_map(|trial| {
            Some((trial, trial.verdict.filter(|it| it.objection.is_none())?.modelled_time))
        });
        Some(passed.min_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    fn guess(&mut self) -> Option<Plan> {
        guess::guess(self.plans, &self.subject).filter(|plan| plan.number > 0)
    }

    /// The function's own kernel comes first.
    fn measure(&self, code: &MachineCode) -> Result<(Vec<Kernel>, Vec<Measured>), Failure> {
        let Subject { ref name, processor, bounds, launch, .. } = self.subject;
        let mut parsed = code.parse(processor).map_err(Failure::Failed)?;
        if parsed.kernels.is_empty() {
            return Err(Failure::Failed("it has no kernel".to_owned()));
        }
        parsed.kernels.sort_by_key(|kernel| kernel.name != *name);
        let small = launch.or(Some(processor.small_launch(bounds)));
        let measure = |(kernel, cycles): (&KernelCode, _)| {
            let (figures, small_block_occupancy) =
                (kernel.figures(launch), kernel.figures(small).occupancy);
            ((kernel.name.clone(), figures), Measured { figures, cycles, small_block_occupancy })
        };
        Ok(parsed.kernels.iter().zip(parsed.times()).map(measure).unzip())
    }

    /// The first kernel ranks the plans, and none may be harmed.
    fn verdict(&self, kernels: &[Measured]) -> Option<Verdict> {
        let mut verdict = self.rules.first()?.verdict(kernels.first()?);
        let mut others = self.rules.iter().zip(kernels).skip(1);
        if kernels.len() != self.rules.len() || others.any(|(rule, it)| rule.harm(it).is_some()) {
            verdict.objection.get_or_insert(Objection::HarmsAnother);
        }
        Some(verdict)
    }

    /// One batch, which a back end can compile side by side. Stock comes before any plan, and if it
    /// fails, no plan counts as tried.
    fn try_all(&mut self, plans: &[Plan]) {
        for (plan, code) in plans.iter().zip(self.backend.compile(plans)) {
            let (outcome, measured) = match code.and_then(|code| self.measure(&code)) {
                Ok((kernels, measured)) => (Ok(kernels), measured),
                Err(failure) => (Err(failure), Vec::new()),
            };
            if plan.number == 0 {
                let (dispatch, dynamic_shared_memory) =
                    (self.subject.dispatch(), self.subject.dynamic_shared_memory);
                let rule = |stock| Rule { stock, dispatch, dynamic_shared_memory };
                self.rules = measured.iter().cloned().map(rule).collect();
            }
            if let Some((rule, kernel)) = self.rules.first().zip(measured.first()) {
                self.binds.push((plan.number, binds::of_trial(rule, kernel, &self.subject)));
            }
            self.trials.push(Trial {
                plan: plan.into(),
                outcome,
                verdict: self.verdict(&measured),
            });
            if self.rules.is_empty() {
                break;
            }
        }
    }
}
