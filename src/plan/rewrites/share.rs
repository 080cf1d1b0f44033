//! Gives each group as few bases as the addressing modes allow.
//!
//! ```text
//!   %p0 = gep %tile, (%row + 1) * 64        %base = gep %tile, %row * 64
//!   %p1 = gep %tile, (%row + 2) * 64   =>   %p0 = gep %base, 64
//!                                           %p1 = gep %base, 128
//! ```
//!
//! Each member equals the group's form plus its offset wherever it is not poison, and the base
//! equals that form plus the anchor wherever any member is not poison (see `rewrite`). So
//! `base + (offset - anchor)` is the member's address, modulo the index width.

use crate::address::Term;
use crate::emit::Expander;
use crate::ir::{Flags, Op, wrap};
use crate::plan::bases::{Layout, Rows, Sharer};
use crate::plan::group::{Group, Member};
use crate::remark::Remark;

pub fn join(layout: &mut Layout) {
    layout.makers.push(share);
}

fn share(sharer: &mut Sharer, rows: &Rows) -> bool {
    let [group] = rows.groups[..] else { return false };
    let (body, oracle) = (sharer.decomposer.body, sharer.decomposer.oracle);
    let (is_shared, rebuilds) = (group.bases_before(body) == 1, sharer.layout.rebuilds);
    if group.members[0].access.needs_in_bounds(oracle) {
        if !is_shared {
            share_in_bounds(sharer, rows);
        }
        return !is_shared;
    }
    if is_shared && !rebuilds && sharer.stretches(group).is_none() {
        return false;
    }
    let defined = rows.defined(sharer.decomposer);
    let mut expander = Expander::new(&mut sharer.builder, sharer.decomposer, defined, rows.place);
    let least = group.least_offset();
    let rebuild = rebuilds || group.would_split(oracle, least);
    let (value, ready) = expander.emit_near(&group.form.with_offset(least), rebuild);
    let bases = sharer.serve(group, value, ready);
    if !is_shared {
        report(sharer, group, bases);
    }
    true
}

/// A step is `inbounds` if both its ends are accessed and in one object, and then it is
/// `nuw` if it goes up. A root that was made from an integer may reach several objects, so
/// the root must be a variable, or both ends must be `inbounds` from it.
fn share_in_bounds(sharer: &mut Sharer, rows: &Rows) {
    let (group, oracle) = (rows.groups[0], sharer.decomposer.oracle);
    let Some(first) = rows.witness() else { return };
    let is_variable = group.form.root.is_some_and(|root| {
        matches!(sharer.decomposer.terms[root], Term::Leaf(node) if matches!(sharer.decomposer.body[node].op, Op::Global(_)))
    });
    let mut shared = group.clone();
    shared.members.retain(|member| {
        let is_in_object = |end: &Member| sharer.decomposer.is_in_bounds(end.access.address);
        let is_one_object = is_variable || [first, member].into_iter().all(is_in_object);
        let offset = wrap(member.offset.wrapping_sub(first.offset), group.form.width);
        if !is_one_object
            || !member.access.dereferences()
            || offset < 0
            || !member.access.can_fold(oracle, offset)
        {
            return false;
        }
        let address = sharer.builder.offset(first.access.address, offset, member.access.place);
        if offset > 0 {
            sharer.builder.body.set_flags(address, Flags::INBOUNDS | Flags::NSW | Flags::NUW);
        }
        sharer.builder.body.set_operand(member.access.user, member.access.operand, address);
        true
    });
    if shared.members.len() > 1 {
        report(sharer, &shared, 1);
    }
}

fn report(sharer: &mut Sharer, group: &Group, bases: usize) {
    let (count, before) = (group.members.len(), group.bases_before(sharer.decomposer.body));
    let bases = if bases == 1 { "1 base".to_owned() } else { format!("{bases} bases") };
    let message = format!("{count} accesses share {bases} instead of {before}");
    sharer.remarks.push(Remark::passed("Shared", Some(group.members[0].access.user), message));
}
