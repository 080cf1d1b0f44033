//! Decides which plans are worth one of the few trials, and which of them was best.

use super::{Rule, Trial};
use crate::gpu::Figures;
use crate::plan::{Estimate, Plan};

/// Recomputing up to this price often saves instructions too, or registers that the estimate
/// misses.
const CHEAP: u32 = 2;

/// Its methods take the trials of plans so far, without stock's.
pub struct Search<'a> {
    pub plans: &'a [Plan],
    pub stock: &'a Estimate,
    /// One for each kernel. The first ranks the plans, and none may find a plan worse.
    pub rules: Vec<Rule>,
    pub few_registers: u32,
}

impl<'a> Search<'a> {
    /// Plans are tried in their order, but for those that show no promise.
    pub fn next(&self, tried: &[Trial]) -> Option<&'a Plan> {
        let last = tried.last().map_or(0, |trial| trial.plan.number);
        self.plans.iter().find(|plan| plan.number > last && self.is_promising(plan, tried))
    }

    fn outcome(&self, trial: &Trial) -> (&'a Plan, Option<Figures>) {
        let plan = self.plans.iter().find(|plan| plan.number == trial.plan.number);
        (plan.expect("only these plans are tried"), trial.outcome.as_ref().ok().map(|all| all[0].1))
    }

    fn harms_no_kernel(&self, trial: &Trial) -> bool {
        trial.outcome.as_ref().is_ok_and(|kernels| {
            kernels.len() == self.rules.len()
                && self.rules.iter().zip(kernels).all(|(rule, kernel)| !rule.is_worse(&kernel.1))
        })
    }

    fn is_promising(&self, plan: &Plan, tried: &[Trial]) -> bool {
        let mut outcomes = tried.iter().map(|trial| self.outcome(trial));
        let milder = outcomes.rfind(|(other, _)| {
            other.recipe.basis() == plan.recipe.basis()
                && other.recipe.price() < plan.recipe.price()
        });
        let Some((milder, figures)) = milder else { return plan.estimate.may_beat(self.stock) };
        let Some(figures) = figures else { return false };
        if plan.recipe.price() <= CHEAP {
            return true;
        }
        if !plan.estimate.may_beat(&milder.estimate) {
            return false;
        }
        // More only saves registers, which must be good for something, and must not have become
        // too dear already.
        let best = self.best(tried);
        let standing = best.map_or(self.rules[0].stock, |best| best.1);
        let has_many = standing.registers > self.few_registers;
        let wants_registers =
            standing.spill_bytes > 0 || !self.rules[0].dynamic_shared_memory && has_many;
        best.is_some_and(|best| best.0.number == milder.number) && has_many
            || wants_registers && self.rules[0].could_afford(&figures)
    }

    /// The best plan so far, unless stock is at least as good.
    pub fn best(&self, tried: &[Trial]) -> Option<(&'a Plan, Figures)> {
        let outcomes =
            tried.iter().filter(|it| self.harms_no_kernel(it)).map(|it| self.outcome(it));
        outcomes.filter_map(|(plan, figures)| Some((plan, figures?))).fold(None, |best, plan| {
            let standing = best.map_or(self.rules[0].stock, |(_, figures)| figures);
            if self.rules[0].prefers(&plan.1, &standing) { Some(plan) } else { best }
        })
    }
}
