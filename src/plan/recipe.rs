//! Recipes: which rewrites a plan runs, and how users ask for one.

use std::fmt;

use super::draft::{Action, Step};
use super::list::{PLANS, REWRITES};
use crate::ir::Target;

/// The name of plan 0, the untouched function.
pub const STOCK: &str = "stock";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub name: String,
    pub steps: Vec<Step>,
}

impl Recipe {
    /// Reads rewrites such as `share+recompute4`. None if there is no such rewrite.
    pub fn parse(list: &str) -> Option<Self> {
        let step = |word: &str| {
            let name = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let rewrite = REWRITES.iter().find(|rewrite| rewrite.name == name)?;
            let price = match (rewrite.action, &word[name.len()..]) {
                (Action::Priced(_), digits) => digits.parse::<u16>().ok().filter(|&it| it > 0)?,
                (_, digits) => digits.is_empty().then_some(0)?,
            };
            Some(Step { rewrite, price: price.into() })
        };
        let steps = list.split('+').map(step).collect::<Option<_>>()?;
        Some(Self { name: list.to_owned(), steps })
    }

    /// In the order in which they are numbered.
    pub fn all(target: Target) -> Vec<Self> {
        let recipe = |&(name, rewrites): &(&str, &str)| Self {
            name: name.to_owned(),
            ..Self::parse(rewrites).expect("plans are made of listed rewrites")
        };
        // Only AMDGPU gains from scalar bases, but `any-target` is there to test them too.
        let is_useful =
            |recipe: &Self| target != Target::Nvptx || !recipe.is_scalar() && !recipe.has("guard");
        PLANS.iter().map(recipe).filter(is_useful).collect()
    }

    /// Whether it moves work to the scalar unit.
    pub fn is_scalar(&self) -> bool {
        self.has("scalar")
    }

    pub fn has_ranges(&self) -> bool {
        self.steps.iter().any(Step::needs_ranges)
    }

    pub fn has(&self, rewrite: &str) -> bool {
        self.steps.iter().any(|step| step.rewrite.name == rewrite)
    }

    /// How many instructions in a loop a register is worth. At 0 nothing is recomputed.
    pub fn price(&self) -> u32 {
        self.steps.last().map_or(0, |step| step.price)
    }

    /// The first steps, which the plans that narrow have in common. Empty if no other steps follow.
    pub fn opening(&self) -> &[Step] {
        let last = self.steps.iter().position(|step| step.rewrite.name == "join");
        &self.steps
            [..last.map(|last| last + 1).filter(|&count| count < self.steps.len()).unwrap_or(0)]
    }

    /// Its steps before it recomputes.
    pub fn basis(&self) -> &[Step] {
        &self.steps[..self.steps.len() - usize::from(self.price() > 0)]
    }
}

/// What it does, in words.
impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let describe = |step: &Step| match step.price {
            0 => step.rewrite.does.to_owned(),
            price => format!("{} at up to {price} instructions a register", step.rewrite.does),
        };
        let parts: Vec<_> = self.steps.iter().map(describe).filter(|it| !it.is_empty()).collect();
        f.write_str(&if parts.is_empty() { self.name.clone() } else { parts.join(", ") })
    }
}

/// A plan that is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Number(usize),
    Name(&'static str),
}

impl Wanted {
    pub fn names() -> impl Iterator<Item = &'static str> {
        std::iter::once(STOCK).chain(PLANS.iter().map(|plan| plan.0))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let name = || Self::names().find(|&name| name == text).map(Self::Name);
        text.parse().ok().map(Self::Number).or_else(name)
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}
