//! The pipeline: every rewrite, in the one order in which they run.
//!
//! A rewrite takes any body with its facts, and gives one that refines it. So whichever of them a plan
//! runs, it refines the function.

mod arrays;
mod casts;
mod checks;
mod consecutive;
mod divide;
mod flags;
mod guard;
mod join;
mod lanes;
mod narrow;
mod negate;
mod once;
mod policies;
mod ranges;
mod recompute;
mod shifts;
mod short;
mod step;
mod strides;
mod thaw;
mod traps;
mod vectors;
mod walk;
mod wraps;

use super::addresses::Layout;
use super::stage::{Draft, Stage};

bitflags::bitflags! {
    /// What the name of a plan is made of. Each of these words stands for some rewrites.
    #[derive(Clone, Copy, PartialEq)]
    pub struct Aims: u16 {
        const SHARE = 1;
        const REBUILD = 1 << 1;
        const ROWS = 1 << 2;
        const SCALAR = 1 << 3;
        const RECOMPUTE = 1 << 4;
        const NARROW = 1 << 5;
        const GUARD = 1 << 6;
        const UNPROMISED = 1 << 7;
        const ONCE = 1 << 8;
        const FLAGS = 1 << 9;
        const WALK = 1 << 10;
        const LEAN = 1 << 11;
        const ARRAYS = 1 << 12;
    }
}

#[derive(Clone, Copy)]
pub enum Action {
    Edit(fn(&Stage) -> Draft),
    /// An edit that is graded by the number that ends its name.
    Priced(fn(&Stage, u32) -> Draft),
    /// Has a say in the one lowering of addresses.
    Lower(Layout),
    /// Keeps the other rewrites from using `assume-small-buffers`.
    Waive,
}

pub struct Rewrite {
    pub name: &'static str,
    /// A plan runs it if it has any of these.
    pub aims: Aims,
    pub action: Action,
    /// For `print<gepsink>`. Empty for one that is too small to mention.
    pub does: &'static str,
}

const fn row(name: &'static str, aims: Aims, action: Action, does: &'static str) -> Rewrite {
    Rewrite { name, aims, action, does }
}

use Action::{Edit, Lower, Priced, Waive};

pub const PIPELINE: &[Rewrite] = &[
    row("unpromised", Aims::UNPROMISED, Waive, "without the promise"),
    row("arrays", Aims::ARRAYS, Edit(arrays::hold), "keep arrays in registers"),
    row("lanes", Aims::NARROW.union(Aims::ONCE), Edit(lanes::mark), ""),
    row("vectors", Aims::NARROW, Edit(vectors::split), ""),
    row("shifts", Aims::NARROW, Edit(shifts::respell), ""),
    row("guard", Aims::GUARD, Edit(guard::guard), "test the sizes"),
    row("lean", Aims::LEAN, Edit(guard::lean), "test the chief sizes"),
    row("casts", Aims::NARROW, Edit(casts::raise), ""),
    row("thaw", Aims::NARROW, Edit(thaw::thaw), ""),
    row("ranges", Aims::NARROW, Edit(ranges::decide), ""),
    row("traps", Aims::NARROW, Edit(traps::hoist), ""),
    row("join", Aims::NARROW, Edit(join::join), ""),
    row("wraps", Aims::NARROW, Edit(wraps::compare), ""),
    row("once", Aims::ONCE, Edit(once::hide), "hide counters"),
    row("share", Aims::SHARE, Lower(Layout::SHARE), "share bases"),
    row("rebuild", Aims::REBUILD, Lower(Layout::REBUILD), "rebuild bases"),
    row("rows", Aims::ROWS, Lower(Layout::ROWS), "chain rows"),
    row("scalar", Aims::SCALAR, Lower(Layout::SCALAR), "use scalar bases"),
    row("pairs", Aims::ROWS, Lower(Layout::PAIRS), ""),
    row("offsets", Aims::NARROW, Lower(Layout::OFFSETS), "use 32-bit offsets"),
    row("elements", Aims::NARROW, Lower(Layout::ELEMENTS), ""),
    row("checks", Aims::ROWS, Edit(checks::rebase), ""),
    row("walk", Aims::WALK, Edit(walk::walk), "step pointers"),
    row("narrow", Aims::NARROW, Edit(narrow::narrow), "narrow indices"),
    row("step", Aims::NARROW, Edit(step::step), ""),
    row("consecutive", Aims::NARROW, Edit(consecutive::count), ""),
    row("divide", Aims::NARROW, Edit(divide::divide), "divide by multiplying"),
    row("negate", Aims::NARROW, Edit(negate::negate), ""),
    row("strides", Aims::NARROW, Edit(strides::scale), ""),
    row("policies", Aims::NARROW, Edit(policies::share), ""),
    row("short", Aims::NARROW, Edit(short::mask), ""),
    row("flags", Aims::FLAGS, Edit(flags::drop), "drop flags"),
    row("recompute", Aims::RECOMPUTE, Priced(recompute::recompute), "recompute"),
];
