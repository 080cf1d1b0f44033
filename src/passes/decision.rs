//! Which plan a function gets: the one that is asked for, a guess, or the best in trials.

use super::Parameters;
use crate::ir::Body;
use crate::llvm::{Function, Mirror};
use crate::plan::{Plan, Planner};
use crate::remark::Remark;
use crate::trial::{Change, Failure, Figures, Rule, Search, Trials};

/// What a report says about a function.
#[derive(Default)]
pub struct Decision {
    /// 0 is stock.
    pub number: usize,
    pub stock: Option<Figures>,
    pub chosen: Option<Figures>,
    /// Why the function is unchanged, or lacks figures.
    pub reason: String,
}

pub struct Decider<'a> {
    function: &'a Function<'a>,
    mirror: &'a Mirror<'a>,
    parameters: &'a Parameters,
    decision: Decision,
    remarks: Vec<Remark>,
}

impl<'a> Decider<'a> {
    pub fn new(function: &'a Function, mirror: &'a Mirror, parameters: &'a Parameters) -> Self {
        Self { function, mirror, parameters, decision: Decision::default(), remarks: Vec::new() }
    }

    /// The decision is complete only if it `measures`.
    pub fn decide(
        mut self,
        planner: &mut Planner,
        measures: bool,
    ) -> (Option<Plan>, Decision, Vec<Remark>) {
        let plan = match self.parameters.plan {
            Some(number) => number.checked_sub(1).and_then(|index| planner.plans().nth(index)),
            None if self.parameters.trials() == 0 => planner.guess(),
            None => self.choose_by_trial(planner),
        };
        if measures && self.decision.stock.is_none() {
            self.complete(planner, plan.as_ref());
        }
        (plan, self.decision, self.remarks)
    }

    /// Fills in a decision that was made without figures.
    fn complete(&mut self, planner: &mut Planner, plan: Option<&Plan>) {
        let plans: Vec<_> = planner.plans().collect();
        let guessed = || plan?.number_among(&plans);
        self.decision.number = plan.and(self.parameters.plan).or_else(guessed).unwrap_or(0);
        if !self.remarks.is_empty() {
            return;
        }
        if plan.is_none() {
            self.decision.reason = match self.parameters.plan {
                Some(0) => "stock was asked for".to_owned(),
                Some(number) => format!("there is no plan {number}"),
                None => "no plan promised a gain".to_owned(),
            };
        }
        match self.trials() {
            Ok(trials) => {
                self.decision.stock = self.measure(&trials, "it", &self.mirror.body);
                self.decision.chosen =
                    plan.and_then(|plan| self.measure(&trials, "it", &plan.body));
            }
            Err(cause) if plan.is_some() => self.decision.reason = format!("no figures: {cause}"),
            Err(cause) => self.decision.reason += &format!("; no figures: {cause}"),
        }
    }

    fn trials(&self) -> Result<Trials<'a>, String> {
        Trials::new(self.mirror, self.parameters.ptxas.as_deref(), self.parameters.timeout())
    }

    fn miss(&mut self, name: &'static str, message: String, reason: String) {
        self.remarks.push(Remark::missed(name, None, message));
        self.decision.reason = reason;
    }

    fn measure(&mut self, trials: &Trials, what: &str, body: &Body) -> Option<Figures> {
        let failure = match trials.measure(body) {
            Ok(figures) => return Some(figures),
            Err(Failure::Failed(cause)) => cause,
            Err(Failure::Hung) => {
                self.function.warn(&format!(
                    "gepsink stopped a trial of {} after {} s, so this build may not be reproducible",
                    self.function.name(),
                    self.parameters.timeout().as_secs()
                ));
                "it did not finish".to_owned()
            }
        };
        let problem = format!("could not be measured: {failure}");
        self.miss("TrialFailed", format!("{what} {problem}"), format!("it {problem}"));
        None
    }

    fn choose_by_trial(&mut self, planner: &mut Planner) -> Option<Plan> {
        let mut plans: Vec<_> = planner.plans().collect();
        if !plans.iter().any(|plan| plan.estimate.may_beat(&planner.stock)) {
            return None;
        }
        let name = self.function.name();
        let trials = match self.trials() {
            Ok(trials) => trials,
            Err(cause) => {
                let how = format!("planned from the estimate, without trials: {cause}");
                self.miss("NoTrial", format!("{name} is {how}"), how);
                return planner.guess();
            }
        };
        let unchanged = format!("{name} is left unchanged");
        let stock =
            self.measure(&trials, &format!("{unchanged}, because it"), &self.mirror.body)?;
        self.decision.stock = Some(stock);

        let rule = Rule { stock, dynamic_shared_memory: self.mirror.has_dynamic_shared_memory() };
        let mut search = Search { plans: &plans, stock: &planner.stock, rule, tried: Vec::new() };
        while let Some(index) =
            search.next().filter(|_| search.tried.len() < self.parameters.trials())
        {
            let what = format!("plan {} of {name}", index + 1);
            search.tried.push((index, self.measure(&trials, &what, &plans[index].body)));
        }
        let count = search.tried.len();
        let Some((index, figures)) = search.best() else {
            let reason = format!("no plan beat it (trials: {count})");
            self.miss("StockIsBest", format!("{unchanged}: {reason}"), reason);
            return None;
        };
        let (number, change) = (index + 1, Change(stock, figures));
        let message = format!("{name} uses plan {number} (trials: {count}): {change}");
        self.remarks.push(Remark::passed("Chosen", None, message));
        self.decision =
            Decision { number, stock: Some(stock), chosen: Some(figures), reason: String::new() };
        Some(plans.swap_remove(index))
    }
}
