//! AMDGPU: keeps the uniform part of an address in scalar registers.
//!
//! A global access can add a 32-bit unsigned lane offset to a scalar base. If the per-lane
//! terms, less their least value, are in [0, 2^32), then their low 32 bits zero-extend to the
//! same number:
//!
//! ```text
//!   root + uniform + lane  =  (root + uniform + least) + zext(trunc(lane - least))
//! ```
//!
//! Where the processor may sign-extend the offset, it must be below 2^31.
//!
//! A buffer access has a scalar offset, which gfx9's range check may or may not add (`buffer.rs`). So the
//! lane offset is split in two only if neither part is negative, and their sum is within the buffer. That
//! follows from their bounds, or from `assume-no-wrap` if the buffer takes every offset that is not negative.

use super::rows::link;
use crate::address::Form;
use crate::emit::Expander;
use crate::ir::{NodeId, Op, wrap};
use crate::plan::access::{Kind, space};
use crate::plan::bases::{Layout, Rows, Sharer};
use crate::plan::buffer::Buffer;
use crate::plan::group::{Group, Member, lane_part};
use crate::remark::Remark;

const LANE_WIDTH: u32 = 32;
/// The most bytes of a buffer access.
const WIDEST: i128 = 16;

pub fn join(layout: &mut Layout) {
    layout.makers.push(split);
}

fn split(sharer: &mut Sharer, rows: &Rows) -> bool {
    let first = rows.groups[0];
    let lane = lane_part(&sharer.decomposer.terms, &first.form);
    // Where the rest is not uniform, the back end would loop over its values.
    let last = rows.members().map(|member| member.access.place.block).max();
    let is_uniform = |group: &&Group| {
        let (terms, rest) = (&sharer.decomposer.terms, group.form.plus(-1, &lane));
        !last.into_iter().chain([rows.place.block]).any(|end| terms.is_divergent_at(&rest, end))
    };
    let is_split = !lane.terms.is_empty()
        && rows.groups.iter().all(is_uniform)
        && match first.members[0].access.kind {
            Kind::Pointer { space: space::GLOBAL | space::CONSTANT, .. } => {
                split_global(sharer, rows, &lane)
            }
            Kind::Pointer { .. } => false,
            Kind::Buffer(_) => split_buffer(sharer, rows, &lane),
        };
    if is_split {
        let count: usize = rows.groups.iter().map(|group| group.members.len()).sum();
        let message =
            format!("{count} accesses use one lane offset, and keep the rest in scalar registers");
        sharer.remarks.push(Remark::passed("Scalar", Some(first.members[0].access.user), message));
    }
    is_split
}

fn emit_lane(sharer: &mut Sharer, rows: &Rows, lane: &Form) -> NodeId {
    let narrow = sharer.decomposer.terms.truncate(lane, LANE_WIDTH);
    let defined = rows.defined(sharer.decomposer);
    Expander::new(&mut sharer.builder, sharer.decomposer, defined, rows.place).emit(&narrow)
}

fn split_global(sharer: &mut Sharer, rows: &Rows, lane: &Form) -> bool {
    let (terms, oracle) = (&sharer.decomposer.terms, sharer.decomposer.oracle);
    let Some(bounds) = terms.bounds(lane) else { return false };
    let lane = lane.with_offset(bounds.min.min(0).wrapping_neg());
    let bits = LANE_WIDTH - u32::from(!oracle.processor().has_unsigned_lane_offset);
    if rows.groups[0].form.root.is_none()
        || lane.width <= LANE_WIDTH
        || !terms.fits(&lane, bits, false)
    {
        return false;
    }
    let narrow = emit_lane(sharer, rows, &lane);
    let values = link(sharer, rows, &lane);

    let mut places: Vec<_> = rows.members().map(|member| member.access.place).collect();
    places.sort_unstable();
    places.dedup_by_key(|place| place.block);
    let wide: Vec<_> = places
        .iter()
        .map(|&place| sharer.widener.widen(&mut sharer.builder.body, narrow, lane.width, place))
        .collect();
    for (group, (value, ready)) in rows.groups.iter().zip(values) {
        let ready = wrap(ready.wrapping_add(lane.offset), lane.width);
        for window in group.windows(oracle, ready) {
            for Member { access, offset } in &window.members {
                let base =
                    sharer.builder.shift(value, window.anchor.wrapping_sub(ready), access.place);
                let block = places.partition_point(|place| place.block < access.place.block);
                let base = sharer.builder.add(base, wide[block], access.place);
                sharer.redirect(access, base, wrap(offset.wrapping_sub(window.anchor), lane.width));
            }
        }
    }
    true
}

fn split_buffer(sharer: &mut Sharer, rows: &Rows, lane: &Form) -> bool {
    let terms = &sharer.decomposer.terms;
    // What fits in the instruction goes there, and the rest into the scalar offset.
    let large_part =
        |member: &Member| if Buffer::can_fold(member.offset) { 0 } else { member.offset };
    let can_split = |group: &Group, member: &Member| {
        let Kind::Buffer(Buffer { has_free_scalar_offset: true, size: Some(size), .. }) =
            member.access.kind
        else {
            return false;
        };
        let whole = group.form.with_offset(member.offset);
        let scalar = group.form.plus(-1, lane).with_offset(large_part(member));
        let is_promised = sharer.assume_no_wrap
            && size + WIDEST > i32::MAX.into()
            && member.offset >= 0
            && whole.terms.iter().all(|entry| entry.1 > 0);
        let is_proved =
            [lane, &scalar, &whole].iter().all(|part| terms.fits(part, LANE_WIDTH - 1, false))
                && terms.bounds(&whole).is_some_and(|bounds| bounds.max + WIDEST <= size);
        is_promised || is_proved
    };
    let has_scalar_part = rows.groups.iter().any(|group| {
        group.form != *lane || group.members.iter().any(|member| large_part(member) != 0)
    });
    // The back end joins a group's narrow writes.
    let may_write_wide = |group: &&Group| {
        let written = |member: &Member| match member.access.kind {
            Kind::Buffer(buffer) => buffer.written,
            Kind::Pointer { .. } => 0,
        };
        group.members.iter().map(written).sum::<u64>() > 8
    };
    let has_hazard = sharer.decomposer.oracle.processor().has_wide_write_hazard;
    if !has_scalar_part
        || has_hazard && rows.groups.iter().any(may_write_wide)
        || !rows
            .groups
            .iter()
            .all(|group| group.members.iter().all(|member| can_split(group, member)))
    {
        return false;
    }
    let narrow = emit_lane(sharer, rows, lane);
    let values = link(sharer, rows, lane);
    for (group, (value, ready)) in rows.groups.iter().zip(values) {
        for member in &group.members {
            let access = &member.access;
            let mut scalar =
                sharer.builder.shift(value, large_part(member).wrapping_sub(ready), access.place);
            // A mask hides poison in the offset of a disabled lane, which any value keeps
            // out of range.
            let body = &sharer.builder.body;
            if matches!(access.kind, Kind::Buffer(Buffer { mask: Some(_), .. }))
                && body.constant_value(scalar).is_none()
            {
                scalar = sharer.builder.make(Op::Freeze, body[scalar].ty, &[scalar], access.place);
            }
            sharer.builder.body.set_operand(access.user, access.operand + 1, scalar);
            sharer.redirect(access, narrow, member.offset - large_part(member));
        }
    }
    true
}
