//! Recipes: which rewrites of the pipeline a plan runs, and how users ask for one.

use std::fmt;

use super::rewrites::{Action, Aims, PIPELINE, Rewrite};
use crate::ir::Target;

/// The name of plan 0, the untouched function.
pub const STOCK: &str = "stock";

/// The plans from number 1 on. Users keep their names and numbers, so a new one goes at the end.
const PLANS: &[(&str, Aims, u32)] = {
    const ROWS: Aims = Aims::SHARE.union(Aims::ROWS);
    const REBUILT: Aims = Aims::REBUILD.union(Aims::ROWS);
    const SCALAR: Aims = ROWS.union(Aims::SCALAR);
    const GUARDED: Aims = Aims::NARROW.union(Aims::GUARD);
    &[
        ("share+rows", ROWS, 0),
        ("share+rows+recompute2", ROWS, 2),
        ("share+rows+recompute4", ROWS, 4),
        ("share+rows+recompute16", ROWS, 16),
        ("rebuild+rows", REBUILT, 0),
        ("share", Aims::SHARE, 0),
        ("share+rows+scalar", SCALAR, 0),
        ("rebuild+rows+recompute2", REBUILT, 2),
        ("share+rows+scalar+recompute4", SCALAR, 4),
        ("narrow", Aims::NARROW, 0),
        ("narrow+rows", Aims::NARROW.union(ROWS), 0),
        ("narrow+scalar", Aims::NARROW.union(SCALAR), 0),
        ("narrow+guard", GUARDED, 0),
        ("once+rows", Aims::ONCE.union(ROWS), 0),
        ("flags", Aims::FLAGS, 0),
        // An offset that only the promise bounds needs a bias, which may cost more than it saves.
        ("narrow+guard+unpromised", GUARDED.union(Aims::UNPROMISED), 0),
        ("narrow+rows+recompute4", Aims::NARROW.union(ROWS), 4),
        ("narrow+guard+rows", GUARDED.union(ROWS), 0),
        ("narrow+rows+walk", Aims::NARROW.union(ROWS).union(Aims::WALK), 0),
        ("narrow+lean+rows", Aims::NARROW.union(Aims::LEAN).union(ROWS), 0),
        ("narrow+rows+arrays", Aims::NARROW.union(ROWS).union(Aims::ARRAYS), 0),
    ]
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub name: String,
    /// A bit for each row of the pipeline.
    rows: u64,
    /// How many instructions in a loop a register is worth. At 0 nothing is recomputed.
    pub(super) price: u32,
}

impl Recipe {
    pub(super) fn new(name: &str, mut aims: Aims, price: u32) -> Self {
        aims.set(Aims::RECOMPUTE, price > 0);
        let runs = PIPELINE.iter().map(|rewrite| u64::from(rewrite.aims.intersects(aims)));
        Self { name: name.to_owned(), rows: runs.rev().fold(0, |rows, bit| rows << 1 | bit), price }
    }

    pub fn stock() -> Self {
        Self::new(STOCK, Aims::empty(), 0)
    }

    /// Reads rewrites such as `share+recompute4`, in any order. None if there is no such rewrite.
    pub fn parse(list: &str) -> Option<Self> {
        let mut recipe = Self::new(list, Aims::empty(), 0);
        for word in list.split('+') {
            let name = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let (row, digits) =
                (PIPELINE.iter().position(|it| it.name == name)?, &word[name.len()..]);
            match PIPELINE[row].action {
                Action::Priced(_) => {
                    recipe.price = digits.parse::<u16>().ok().filter(|&it| it > 0)?.into()
                }
                _ => digits.is_empty().then_some(())?,
            }
            recipe.rows |= 1 << row;
        }
        Some(recipe)
    }

    /// Those that a target has, with their numbers.
    pub fn all(target: Target) -> Vec<(usize, Self)> {
        // Only AMDGPU gains from scalar bases, but `any-target` is there to test them too.
        let is_useful = |aims: Aims| target != Target::Nvptx || !aims.contains(Aims::SCALAR);
        let useful = (1..).zip(PLANS).filter(|(_, plan)| is_useful(plan.1));
        useful
            .map(|(number, &(name, aims, price))| (number, Self::new(name, aims, price)))
            .collect()
    }

    /// With their rows.
    pub(super) fn rewrites(&self) -> impl Iterator<Item = (usize, &'static Rewrite)> {
        PIPELINE.iter().enumerate().filter(|(row, _)| self.rows >> row & 1 == 1)
    }
}

/// What it does, in words.
impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let describe = |(_, Rewrite { does, action, .. }): (_, &Rewrite)| match action {
            Action::Priced(_) => format!("{does} at up to {} instructions a register", self.price),
            _ => does.to_string(),
        };
        let parts: Vec<_> = self.rewrites().map(describe).filter(|it| !it.is_empty()).collect();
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
