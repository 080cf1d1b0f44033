//! Makes a function's plans, each when it is asked for.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Analysis;
use super::estimate::{Estimate, estimate};
use super::faults::{Refusal, protect, refused};
use super::pipeline::{Pipeline, StateId};
use super::recipe::{Recipe, STOCK, Wanted};
use super::rewrites::Aims;
use super::stage::{Draft, Promises};
use crate::ir::{Body, Diff, NodeId, Oracle};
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
    /// The same for plans that make the same edits.
    pub edits: u64,
}

impl Plan {
    pub fn has_guard(&self) -> bool {
        self.draft.body.guard.is_some()
    }

    /// Whether it takes a variable out of scratch, whose cost no estimate has.
    pub fn frees_scratch(&self) -> bool {
        self.draft.body.has_dropped()
    }

    /// Says how many divisions of 64 bits by a variable the lanes still run, outside any general version.
    pub fn wide_divisions(&self) -> Option<Remark> {
        let (body, needed) = (&self.draft.body, self.draft.body.needed());
        let is_left =
            |&id: &NodeId| needed[id.index()] && body[id].divergent && body.divides_wide(id);
        let places: Vec<_> = body.ids().filter(is_left).map(|id| body.place(id).before).collect();
        let message = format!(
            "divisions of 64 bits that are left: {}; if their operands fit in 32 bits, use that type",
            places.len()
        );
        places.iter().min().map(|&first| Remark::missed("WideDivision", Some(first), message))
    }
}

/// A function's plans.
pub trait Plans {
    fn stock(&self) -> Plan;

    /// Stock for one that makes no edits.
    fn find(&mut self, wanted: Wanted) -> Option<Plan>;

    /// Whether the user has listed the rewrites of the only plan.
    fn is_given(&self) -> bool {
        false
    }

    /// Those that make edits, in their order, and of several that make the same the first.
    fn all(&mut self) -> Vec<Plan> {
        let mut seen = FxHashSet::from_iter([self.stock().edits]);
        let all = (1..Wanted::names().count()).filter_map(|it| self.find(Wanted::Number(it)));
        all.filter(|plan| seen.insert(plan.edits)).collect()
    }
}

pub struct Planner<'a> {
    pub analysis: Analysis<'a>,
    /// With their numbers.
    recipes: Vec<(usize, Recipe)>,
    is_given: bool,
    pipeline: Pipeline<'a>,
    stock: Plan,
    /// What the last stage has made of each result of the pipeline.
    finished: FxHashMap<StateId, Result<Plan, Refusal>>,
}

impl<'a> Planner<'a> {
    /// `only` takes the place of the listed recipes, as plan 1.
    pub fn new(
        body: &'a Body,
        oracle: &'a dyn Oracle,
        promises: Promises,
        only: Option<Recipe>,
    ) -> Self {
        let stock = Plan {
            number: 0,
            recipe: Recipe::stock(),
            estimate: estimate(body, oracle),
            draft: Rc::new(body.clone().into()),
            edits: Diff::default().signature(body),
        };
        Self {
            pipeline: Pipeline::default(),
            analysis: Analysis::new(body, oracle, promises),
            is_given: only.is_some(),
            recipes: only.map_or_else(|| Recipe::all(oracle.target()), |recipe| vec![(1, recipe)]),
            stock,
            finished: FxHashMap::default(),
        }
    }

    /// What kept accesses apart, or plans from being made so far.
    pub fn obstacles(&self) -> Vec<Remark> {
        let causes: BTreeSet<_> =
            self.finished.values().filter_map(|it| it.as_ref().err()).collect();
        let dropped = causes.into_iter().map(|cause| refused("a plan", cause));
        self.analysis.obstacles().into_iter().chain(dropped).collect()
    }

    /// What `assume-small-buffers` would save, if it is not given and that is worth saying.
    pub fn advice(&mut self) -> Option<Remark> {
        let given = Some(self.analysis.promises).filter(|it| !it.small_buffers)?;
        let [without, with] = [false, true].map(|small_buffers| {
            let narrow = Recipe::new("", Aims::NARROW, 0);
            let promises = Promises { small_buffers, ..given };
            let state = self.pipeline.run(self.analysis.facts(), &narrow, promises);
            let (facts, _) = self.pipeline.get(state);
            estimate(&facts.body, facts.oracle).lane_work
        });
        let percent = 100 * without.saturating_sub(with) / without.max(1);
        let message = format!(
            "assume-small-buffers would save about {percent}% of the vector instructions, by an estimate; \
             give it if no access is 2 GiB or more away from its pointer"
        );
        (percent >= MIN_ADVISED).then(|| Remark::missed("MayBeLarge", None, message))
    }

    /// None if it makes no edits, or they are refused.
    fn make(&mut self, number: usize, recipe: Recipe) -> Option<Plan> {
        let (untouched, promises) = (self.analysis.facts(), self.analysis.promises);
        let state = self.pipeline.run(untouched, &recipe, promises);
        let plan = self.finished.entry(state).or_insert_with(|| {
            let (facts, remarks) = self.pipeline.get(state);
            let edits = Diff::new(&untouched.body, &facts.body).signature(&facts.body);
            if edits == self.stock.edits {
                return Ok(self.stock.clone());
            }
            let draft = Draft { body: Body::clone(&facts.body), remarks: remarks.to_vec() };
            let draft = Rc::new(protect(untouched, draft, promises.no_wrap)?);
            Ok(Plan {
                estimate: estimate(&draft.body, facts.oracle),
                draft,
                edits,
                ..self.stock.clone()
            })
        });
        let plan = plan.as_ref().ok().filter(|it| it.edits != self.stock.edits)?;
        Some(Plan { number, recipe, ..plan.clone() })
    }
}

impl Plans for Planner<'_> {
    fn stock(&self) -> Plan {
        self.stock.clone()
    }

    fn is_given(&self) -> bool {
        self.is_given
    }

    fn find(&mut self, wanted: Wanted) -> Option<Plan> {
        if matches!(wanted, Wanted::Number(0) | Wanted::Name(STOCK)) {
            return Some(self.stock());
        }
        let is_it = |(number, recipe): &&(usize, Recipe)| match wanted {
            Wanted::Number(own) => own == *number,
            Wanted::Name(name) => name == recipe.name,
        };
        let (number, recipe) = self.recipes.iter().find(is_it)?.clone();
        Some(self.make(number, recipe).unwrap_or_else(|| self.stock()))
    }
}
