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

//! A buffer access has a scalar offset, which gfx9's range check may or may not add (`buffer.rs`). So the
//! lane offset is split in two only if neither part is negative, and their sum is within the buffer. That
//! follows from their bounds, or from `assume-no-wrap` if the buffer takes every offset that is not negative.

use super::group::{Group, Member, lane_part};
use super::lane_offset::offset_bits;
use super::lowering::{Lowering, Rows};
use super::rows::link;
use crate::address::Form;
use crate::emit::Expander;
use crate::facts::NARROW;
use crate::ir::{NodeId, Op, wrap};
use crate::plan::access::{Kind, space};
use crate::plan::buffer::Buffer;
use crate::remark::Remark;

/// The most bytes of a buffer access.
const WIDEST: i128 = 16;

/// Returns false, having done nothing, for rows that it can't serve.
pub fn split(lowering: &mut Lowering, rows: &Rows) -> bool {
    let first = rows.groups[0];
    let lane = lane_part(&lowering.decomposer.terms, &first.form);
    // Where the rest is not uniform, the back end would loop over its values.
    let last = rows.members().map(|member| member.access.place.block).max();
    let is_uniform = |group: &&Group| {
        let (terms, rest) = (&lowering.decomposer.terms, group.form.plus(-1, &lane));
        !last.into_iter().chain([rows.place.block]).any(|end| terms.is_divergent_at(&rest, end))
    };
    let is_split = !lane.terms.is_empty()
        && rows.groups.iter().all(is_uniform)
        && match first.members[0].access.kind {
            Kind::Pointer { space: space::GLOBAL | space::CONSTANT, .. } => {
                split_global(lowering, rows, &lane)
            }
            Kind::Pointer { .. } => false,
            Kind::Buffer(_) => split_buffer(lowering, rows, &lane),
        };
    if is_split {
        let count: usize = rows.groups.iter().map(|group| group.members.len()).sum();
        let message =
            format!("{count} accesses use one lane offset, and keep the rest in scalar registers");
        lowering.remarks.push(Remark::passed(
            "Scalar",
            Some(first.members[0].access.user),
            message,
        ));
    }
    is_split
}

fn emit_lane(lowering: &mut Lowering, rows: &Rows, lane: &Form) -> NodeId {
    let narrow = lowering.decomposer.terms.truncate(lane, NARROW);
    let defined = rows.defined(&lowering.decomposer);
    Expander::new(&mut lowering.builder, &mut lowering.decomposer, defined, rows.place)
        .emit(&narrow)
}

fn split_global(lowering: &mut Lowering, rows: &Rows, lane: &Form) -> bool {
    let (terms, oracle) = (&lowering.decomposer.terms, lowering.decomposer.oracle);
    let Some(bounds) = terms.bounds(lane) else { return false };
    let lane = lane.with_offset(bounds.min.min(0).wrapping_neg());
    let bits = offset_bits(oracle);
    if rows.groups[0].form.root.is_none() || lane.width <= NARROW || !terms.fits(&lane, bits, false)
    {
        return false;
    }
    let narrow = emit_lane(lowering, rows, &lane);
    let values = link(lowering, rows, &lane);

    // In the order of their places, so that each block extends the offset once.
    let mut places: Vec<_> = rows.members().map(|member| member.access.place).collect();
    places.sort_unstable();
    for place in places {
        lowering.widener.widen(&mut lowering.builder.body, narrow, lane.width, place);
    }
    for (group, (value, ready)) in rows.groups.iter().zip(values) {
        let ready = wrap(ready.wrapping_add(lane.offset), lane.width);
        for window in group.windows(oracle, ready) {
            for Member { access, offset } in &window.members {
                let base =
                    lowering.builder.shift(value, window.anchor.wrapping_sub(ready), access.place);
                let folded = wrap(offset.wrapping_sub(window.anchor), lane.width);
                let address = lowering.beside_scalar_base(base, narrow, folded, access.place);
                lowering.builder.body.set_operand(access.user, access.operand, address);
            }
        }
    }
    true
}

fn split_buffer(lowering: &mut Lowering, rows: &Rows, lane: &Form) -> bool {
    let terms = &lowering.decomposer.terms;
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
        let is_promised = lowering.stage.promises.no_wrap
            && size + WIDEST > i32::MAX.into()
            && member.offset >= 0
            && whole.terms.iter().all(|entry| entry.1 > 0);
        let is_proved =
            [lane, &scalar, &whole].iter().all(|part| terms.fits(part, NARROW - 1, false))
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
    let has_hazard = lowering.decomposer.oracle.processor().has_wide_write_hazard;
    if !has_scalar_part
        || has_hazard && rows.groups.iter().any(may_write_wide)
        || !rows
            .groups
            .iter()
            .all(|group| group.members.iter().all(|member| can_split(group, member)))
    {
        return false;
    }
    let narrow = emit_lane(lowering, rows, lane);
    let values = link(lowering, rows, lane);
    for (group, (value, ready)) in rows.groups.iter().zip(values) {
        for member in &group.members {
            let access = &member.access;
            let mut scalar =
                lowering.builder.shift(value, large_part(member).wrapping_sub(ready), access.place);
            // A mask hides poison in the offset of a disabled lane, which any value keeps
            // out of range.
            let body = &lowering.builder.body;
            if matches!(access.kind, Kind::Buffer(Buffer { mask: Some(_), .. }))
                && body.constant_value(scalar).is_none()
            {
                scalar =
                    lowering.builder.make(Op::Freeze, body[scalar].ty, &[scalar], access.place);
            }
            lowering.builder.body.set_operand(access.user, access.operand + 1, scalar);
            lowering.redirect(access, narrow, member.offset - large_part(member));
        }
    }
    true
}
