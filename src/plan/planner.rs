//! Makes a function's plans, and numbers them.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::analysis::Analysis;
use super::draft::{self, Draft, Promises, Step};
use super::estimate::{Estimate, estimate};
use super::faults::{Refusal, protect, refused};
use super::recipe::{Recipe, STOCK, Wanted};
use crate::ir::{Body, Diff, Oracle};
use crate::remark::Remark;

/// The least saving, in percent, for which a promise is suggested.
const MIN_ADVISED: u64 = 3;

#[derive(Clone)]
pub struct Plan {
    /// 0 is stock.
    pub number: usize,
    pub recipe: Recipe,
    pub estimate: Estimate,
    pub draft: Rc<Draft>,
}

/// A function's plans. Each changes the function, and no two change it in the same way.
pub trait Plans {
    fn stock(&self) -> Plan;

    /// Plans 1 to `count`, or as many as there are.
    fn first(&mut self, count: usize) -> Vec<Plan>;

    /// A name gives the earliest plan that makes the same edits, which may be stock.
    fn find(&mut self, wanted: Wanted) -> Option<Plan>;
}

/// Plans are made only when they are asked for, but always in their order: they share one table
/// of terms, whose numbering decides the order of a sum.
pub struct Planner<'a> {
    pub analysis: Analysis<'a>,
    promises: Promises,
    recipes: Vec<Recipe>,
    /// For each recipe that has run, the result of its rewrites and the number of its plan.
    made: Vec<(Rc<Draft>, usize)>,
    /// The last opening that has run, with its result.
    opened: Option<(Vec<Step>, Draft)>,
    /// Indexed by their numbers, with the signatures of their rewrites' edits.
    plans: Vec<(Plan, u64)>,
    /// Why some were dropped.
    refusals: BTreeSet<Refusal>,
}

impl<'a> Planner<'a> {
    /// `only` takes the place of the listed recipes.
    pub fn new(
        body: &'a Body,
        oracle: &'a dyn Oracle,
        promises: Promises,
        only: Option<Recipe>,
    ) -> Self {
        let stock = Plan {
            number: 0,
            recipe: Recipe { name: STOCK.to_owned(), steps: Vec::new() },
            estimate: estimate(body, oracle),
            draft: Rc::new(Draft { body: body.clone(), remarks: Vec::new() }),
        };
        Self {
            analysis: Analysis::new(body, oracle, promises.no_wrap),
            promises,
            recipes: only.map_or_else(|| Recipe::all(oracle.target()), |recipe| vec![recipe]),
            made: Vec::new(),
            opened: None,
            refusals: BTreeSet::new(),
            plans: vec![(stock, Diff::default().signature(body))],
        }
    }

    /// What kept accesses apart, or plans from being made so far.
    pub fn obstacles(&self) -> Vec<Remark> {
        let dropped = self.refusals.iter().map(|cause| refused("a plan", cause));
        self.analysis.obstacles().into_iter().chain(dropped).collect()
    }

    /// What `assume-small-buffers` would save, if it is not given and that is worth saying.
    pub fn advice(&mut self) -> Option<Remark> {
        let (body, oracle) = (self.analysis.decomposer.body, self.analysis.decomposer.oracle);
        let recipe = Recipe::all(oracle.target()).into_iter().find(Recipe::has_ranges)?;
        let work = |small_buffers| {
            let (analysis, promises) = (
                &mut Analysis::new(body, oracle, false),
                Promises { small_buffers, ..Promises::default() },
            );
            estimate(&draft::run(analysis, promises, &recipe.steps, None).body, oracle).lane_work
        };
        let (without, with) = (!self.promises.small_buffers).then(|| (work(false), work(true)))?;
        let percent = 100 * without.saturating_sub(with) / without.max(1);
        let message = format!(
            "assume-small-buffers would save about {percent}% of the vector instructions, by an estimate; \
             give it if no access is 2 GiB or more away from its pointer"
        );
        (percent >= MIN_ADVISED).then(|| Remark::missed("MayBeLarge", None, message))
    }

    /// False if every recipe has run.
    fn make_next(&mut self) -> bool {
        let Some(recipe) = self.recipes.get(self.made.len()) else { return false };
        // With no promise to waive, it would only make an earlier plan again.
        let is_twin =
            |it: &Recipe| it.steps.iter().eq(recipe.steps.iter().filter(|it| !it.waives()));
        let twin = self.recipes[..self.made.len()].iter().position(is_twin);
        if let Some(twin) =
            twin.filter(|_| !self.promises.small_buffers && !self.promises.small_arguments)
        {
            self.made.push(self.made[twin].clone());
            return true;
        }
        let basis =
            self.recipes[..self.made.len()].iter().position(|it| it.steps == recipe.basis());
        let opening = recipe.opening();
        if !opening.is_empty() && self.opened.as_ref().is_none_or(|it| it.0 != opening) {
            let draft = draft::run(&mut self.analysis, self.promises, opening, None);
            self.opened = Some((opening.to_vec(), draft));
        }
        let opened =
            self.opened.as_ref().filter(|it| it.0 == opening).map(|it| (&it.1, opening.len()));
        let done = basis
            .filter(|_| recipe.price() > 0)
            .map(|index| (&*self.made[index].0, recipe.basis().len()));
        let draft =
            Rc::new(draft::run(&mut self.analysis, self.promises, &recipe.steps, done.or(opened)));

        let (original, oracle) = (self.analysis.decomposer.body, self.analysis.decomposer.oracle);
        let signature = Diff::new(original, &draft.body).signature(&draft.body);
        let known = self.plans.iter().position(|plan| plan.1 == signature);
        let number = known.unwrap_or_else(|| {
            match protect(original, oracle, &draft, self.promises.no_wrap) {
                Ok(safe) => {
                    let (number, estimate) = (self.plans.len(), estimate(&safe.body, oracle));
                    let plan =
                        Plan { number, recipe: recipe.clone(), estimate, draft: safe.into() };
                    self.plans.push((plan, signature));
                    number
                }
                Err(cause) => {
                    self.refusals.insert(cause);
                    0
                }
            }
        });
        self.made.push((draft, number));
        true
    }
}

impl Plans for Planner<'_> {
    fn stock(&self) -> Plan {
        self.plans[0].0.clone()
    }

    fn first(&mut self, count: usize) -> Vec<Plan> {
        while self.plans.len() <= count && self.make_next() {}
        self.plans[1..].iter().take(count).map(|plan| plan.0.clone()).collect()
    }

    fn find(&mut self, wanted: Wanted) -> Option<Plan> {
        let number = match wanted {
            Wanted::Name(STOCK) => 0,
            Wanted::Name(name) => {
                let index = self.recipes.iter().position(|recipe| recipe.name == name)?;
                while self.made.len() <= index && self.make_next() {}
                self.made[index].1
            }
            Wanted::Number(number) => number,
        };
        while self.plans.len() <= number && self.make_next() {}
        Some(self.plans.get(number)?.0.clone())
    }
}
