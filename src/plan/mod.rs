//! Plans: whole-function choices of how addresses are computed. They change no IR.

mod access;
mod buffer;
mod compare;
mod cost;
mod cut;
mod estimate;
mod group;
mod guess;
mod neighbours;
mod pairs;
mod recipe;
mod recompute;
mod report;
mod rows;
mod scalar;
mod share;
#[cfg(test)]
mod tests;

use access::Access;
pub use access::references;
pub use estimate::Estimate;
use estimate::estimate;
use group::Group;
pub use recipe::Recipe;
use recipe::Sharing;
use share::Sharer;

use crate::address::{Decomposer, Options};
use crate::ir::{Body, Diff, Oracle};
use crate::remark::Remark;

#[derive(Clone)]
pub struct Plan {
    pub recipe: Recipe,
    /// The function with the plan carried out.
    pub body: Body,
    pub estimate: Estimate,
    pub remarks: Vec<Remark>,
}

impl Plan {
    /// The number of the plan that does the same, as far as estimates tell.
    pub fn number_among(&self, plans: &[Plan]) -> Option<usize> {
        plans.iter().position(|plan| plan.estimate == self.estimate).map(|index| index + 1)
    }
}

pub struct Planner<'a> {
    decomposer: Decomposer<'a>,
    accesses: Vec<Access>,
    groups: Vec<Group>,
    assume_no_wrap: bool,
    /// Of the untouched function.
    pub stock: Estimate,
    /// Plans that recompute nothing, which the others start from.
    shared: Vec<Plan>,
}

impl<'a> Planner<'a> {
    pub fn new(body: &'a Body, oracle: &'a dyn Oracle, assume_no_wrap: bool) -> Self {
        let accesses = access::accesses(body, oracle);
        let promised: Vec<_> =
            accesses.iter().filter(|_| assume_no_wrap).map(|access| access.address).collect();
        let mut decomposer =
            Decomposer::new(body, oracle, Options { recurrences: true, promised: &promised });
        let mut groups = group::groups(&mut decomposer, &accesses);
        neighbours::locate(&decomposer, &mut groups);
        Self {
            decomposer,
            accesses,
            groups,
            assume_no_wrap,
            stock: estimate(body, oracle),
            shared: Vec::new(),
        }
    }

    fn share(&mut self, sharing: Sharing) -> Plan {
        if let Some(known) = self.shared.iter().find(|plan| plan.recipe.sharing == sharing) {
            return known.clone();
        }
        let oracle = self.decomposer.oracle;
        let (body, remarks) =
            Sharer::new(&mut self.decomposer, sharing).run(&self.groups, self.assume_no_wrap);
        let plan = Plan {
            recipe: Recipe { sharing, price: 0 },
            estimate: estimate(&body, oracle),
            body,
            remarks,
        };
        self.shared.push(plan.clone());
        plan
    }

    pub fn plan(&mut self, recipe: Recipe) -> Plan {
        let (mut plan, oracle) = (self.share(recipe.sharing), self.decomposer.oracle);
        plan.recipe = recipe;
        if recipe.price > 0 {
            let remarks =
                recompute::recompute(&mut plan.body, oracle, &plan.estimate, recipe.price);
            if !remarks.is_empty() {
                plan.estimate = estimate(&plan.body, oracle);
                plan.remarks.extend(remarks);
            }
        }
        plan
    }

    /// The plans that change the function, each in a different way. Plan K is at index K - 1.
    pub fn plans(&mut self) -> impl Iterator<Item = Plan> {
        let original = self.decomposer.body;
        let mut seen = vec![Diff::default().signature(original)];
        Recipe::all(self.decomposer.oracle.target()).filter_map(move |recipe| {
            let plan = self.plan(recipe);
            let signature = Diff::new(original, &plan.body).signature(&plan.body);
            (!seen.contains(&signature)).then(|| {
                seen.push(signature);
                plan
            })
        })
    }
}
