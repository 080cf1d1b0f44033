//! The one lowering of addresses, in two rounds.
//!
//! 1. Accesses are put in groups, and each group gets a base: its own (`share`), or one that follows from a
//!    neighbour's (`rows`), whole or with its lanes' part kept apart (`scalar`).
//! 2. Each access gets the addressing mode of its target, with 32 bits beside the base: a lane offset, or a
//!    count of elements. That starts from an anchor if one is near, and otherwise from the root.
//!
//! A round changes each access at most once, and only its address. So its arguments don't depend on each other.

mod anchor;
mod count;
mod distance;
mod group;
mod lane_offset;
mod lowering;
mod neighbours;
mod pairs;
mod rows;
mod scalar;
mod share;
mod widen;

use super::access::{Access, accesses};
use super::stage::{Draft, Stage};
use crate::address::{Decomposer, Options};

use distance::{Distance, Mode};
#[cfg(test)]
pub use group::without_constant_steps;
pub use group::{Group, Regions, grouped};
use lowering::{Lowering, Rows};

bitflags::bitflags! {
    /// What the lowering may do.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct Layout: u8 {
        const SHARE = 1;
        /// Share, and build each base with no constant in it instead of reusing a member's address.
        const REBUILD = 1 << 1;
        const ROWS = 1 << 2;
        const SCALAR = 1 << 3;
        const PAIRS = 1 << 4;
        const OFFSETS = 1 << 5;
        const ELEMENTS = 1 << 6;
    }
}

const MODES: Layout = Layout::OFFSETS.union(Layout::ELEMENTS);

pub fn lower(stage: &Stage, layout: Layout) -> Draft {
    if MODES.contains(layout) {
        return pick_modes(stage, layout);
    }
    let Draft { body, mut remarks } = pick_bases(stage, layout);
    if !layout.intersects(MODES) {
        return Draft { body, remarks };
    }
    let mut last = stage.after(body, |stage| pick_modes(stage, layout));
    remarks.append(&mut last.remarks);
    Draft { body: last.body, remarks }
}

fn pick_bases(stage: &Stage, layout: Layout) -> Draft {
    let accesses = accesses(stage.body, stage.oracle);
    let (decomposer, mut groups) = grouped(stage.facts, &accesses, stage.promises.no_wrap);
    let (mut it, has) = (Lowering::new(stage, decomposer, layout), |part| layout.intersects(part));
    if has(Layout::ROWS) {
        neighbours::locate(&it.decomposer, &mut groups);
    }
    if has(Layout::PAIRS) {
        groups.iter().for_each(|group| pairs::align(&mut it, group));
    }
    for family in group::families(&it.decomposer.terms, &groups) {
        let gathered = match has(Layout::ROWS) {
            true => rows::gather(&it.decomposer, &family),
            false => Rows::singly(stage.body, &family),
        };
        for rows in &gathered {
            match rows.groups[..] {
                _ if has(Layout::SCALAR) && scalar::split(&mut it, rows) => {}
                [_] if has(Layout::SHARE | Layout::REBUILD) => share::share(&mut it, rows),
                [_] => {}
                _ => rows::chain(&mut it, rows),
            }
        }
    }
    Draft { body: it.builder.body, remarks: it.remarks }
}

fn pick_modes(stage: &Stage, layout: Layout) -> Draft {
    let mut it = Lowering::new(stage, Decomposer::new(stage.facts, Options::default()), layout);
    let (mut offset, mut counted) = (Vec::new(), Vec::new());
    for access in accesses(stage.body, stage.oracle) {
        let Some(distance) = Distance::of(stage, &mut it.decomposer, &access) else { continue };
        let (made, served) = match distance.mode {
            Mode::LaneOffset if layout.contains(Layout::OFFSETS) => {
                (it.with_lane_offset(&access, &distance), &mut offset)
            }
            Mode::Count if layout.contains(Layout::ELEMENTS) => {
                (it.with_count(&access, &distance), &mut counted)
            }
            _ => continue,
        };
        if let Some(address) = made {
            it.builder.body.set_operand(access.user, access.operand, address);
            served.push(access.user);
        }
    }
    let mut remarks = stage.remark("Offsets", &offset, "accesses that have a 32-bit offset");
    remarks.extend(stage.remark(
        "Offsets",
        &counted,
        "accesses that count their elements in 32 bits",
    ));
    Draft { body: it.builder.body, remarks }
}

/// Whether an access can have 32 bits beside its base, by the ranges alone.
pub fn can_narrow(stage: &Stage, decomposer: &mut Decomposer, access: &Access) -> bool {
    Distance::of(stage, decomposer, access).is_some_and(|distance| {
        distance.mode == Mode::LaneOffset && lane_offset::split(stage, access, &distance).is_some()
    })
}
