//! Runs the rewrites of a recipe, each on the result of those before it.
//!
//! What a rewrite gives depends on nothing but the body, its facts and its settings. So plans that start
//! alike can share their first results, and each is still the same as if it were made alone.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::addresses::{Layout, lower};
use super::recipe::Recipe;
use super::rewrites::{Action, Aims, Rewrite};
use super::stage::{Draft, Promises, Stage};
use crate::facts::Facts;
use crate::ir::{Limit, id};
use crate::remark::Remark;

id!(
    /// A body that some rewrites have led to. The first is the untouched one.
    StateId
);

/// A rewrite's row, with all that it reads besides its body.
type Inputs = (usize, Promises, Layout, u32);

#[derive(Default)]
pub struct Pipeline<'a> {
    states: Vec<(Rc<Facts<'a>>, Vec<Remark>)>,
    results: FxHashMap<(StateId, Inputs), StateId>,
}

impl<'a> Pipeline<'a> {
    /// The facts of a state's body, and what was done to reach it.
    pub fn get(&self, state: StateId) -> (&Facts<'a>, &[Remark]) {
        let (facts, remarks) = &self.states[state.index()];
        (facts, remarks)
    }

    pub fn run(
        &mut self,
        untouched: &Rc<Facts<'a>>,
        recipe: &Recipe,
        mut promises: Promises,
    ) -> StateId {
        if self.states.is_empty() {
            self.states.push((untouched.clone(), Vec::new()));
        }
        let (mut state, mut layout) = (StateId::new(0), Layout::empty());
        let is_allowed = |(_, rewrite): &(_, &Rewrite)| {
            !(Aims::NARROW | Aims::GUARD | Aims::LEAN | Aims::ARRAYS).contains(rewrite.aims)
                || untouched.oracle.allows(Limit::Ranged, untouched.body.len())
        };
        let mut rewrites = recipe.rewrites().filter(is_allowed).peekable();
        while let Some((row, rewrite)) = rewrites.next() {
            let plain = (row, promises, Layout::empty(), 0);
            match rewrite.action {
                Action::Edit(edit) => state = self.apply(state, plain, &edit),
                Action::Priced(edit) => {
                    let inputs = (row, promises, Layout::empty(), recipe.price);
                    state = self.apply(state, inputs, &|stage| edit(stage, recipe.price));
                }
                Action::Lower(own) => {
                    layout |= own;
                    if !rewrites.peek().is_some_and(|it| matches!(it.1.action, Action::Lower(_))) {
                        state =
                            self.apply(state, (row, promises, layout, 0), &|it| lower(it, layout));
                    }
                }
                Action::Waive => {
                    promises = Promises { no_wrap: promises.no_wrap, ..Promises::default() }
                }
            }
        }
        state
    }

    /// A rewrite that does nothing leads to the state that it started from.
    fn apply(&mut self, state: StateId, inputs: Inputs, edit: &dyn Fn(&Stage) -> Draft) -> StateId {
        *self.results.entry((state, inputs)).or_insert_with(|| {
            let (facts, earlier) = &self.states[state.index()];
            let Draft { body, remarks } = edit(&Stage::new(facts, inputs.1));
            if remarks.is_empty() && !body.differs_from(&facts.body) {
                return state;
            }
            self.states.push((Rc::new(facts.follow(body)), [&earlier[..], &remarks].concat()));
            StateId::new(self.states.len() - 1)
        })
    }
}
