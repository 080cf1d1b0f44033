//! Decides which plans are worth one of the few trials.

use super::{Figures, Rule};
use crate::plan::{Estimate, Plan, Recipe};

/// With so few registers every GPU runs at full occupancy.
const ALWAYS_ENOUGH: u32 = 32;

pub struct Search<'a> {
    pub plans: &'a [Plan],
    pub stock: &'a Estimate,
    pub rule: Rule,
    /// The index of each plan that was compiled, and its figures if that succeeded.
    pub tried: Vec<(usize, Option<Figures>)>,
}

impl Search<'_> {
    /// Plans are tried in their order, but for those that show no promise.
    pub fn next(&self) -> Option<usize> {
        let first = self.tried.last().map_or(0, |last| last.0 + 1);
        (first..self.plans.len()).find(|&index| self.is_promising(&self.plans[index]))
    }

    fn is_promising(&self, plan: &Plan) -> bool {
        let is_milder = |other: &Plan| {
            other.recipe.sharing == plan.recipe.sharing && other.recipe.price < plan.recipe.price
        };
        let milder = self.tried.iter().rfind(|tried| is_milder(&self.plans[tried.0]));
        let Some(&(index, figures)) = milder else { return plan.estimate.may_beat(self.stock) };
        let Some(figures) = figures else { return false };
        // A little recomputing often saves instructions too, or registers that the estimate misses.
        if plan.recipe.price <= Recipe::RECOMPUTE_CHEAP.price {
            return true;
        }
        if !plan.estimate.may_beat(&self.plans[index].estimate) {
            return false;
        }
        // More only saves registers, which must be good for something, and must not have become
        // too dear already.
        let best = self.best();
        let standing = best.map_or(self.rule.stock, |best| best.1);
        let wants_registers = standing.spill_bytes > 0
            || !self.rule.dynamic_shared_memory && standing.registers > ALWAYS_ENOUGH;
        best.is_some_and(|best| best.0 == index) && standing.registers > ALWAYS_ENOUGH
            || wants_registers && self.rule.could_afford(&figures)
    }

    /// The best plan so far, unless stock is at least as good.
    pub fn best(&self) -> Option<(usize, Figures)> {
        let measured = self.tried.iter().filter_map(|&(index, figures)| Some((index, figures?)));
        measured.fold(None, |best, plan| {
            let standing = best.map_or(self.rule.stock, |(_, figures)| figures);
            if self.rule.prefers(&plan.1, &standing) { Some(plan) } else { best }
        })
    }
}
