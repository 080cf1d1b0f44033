//! Gives each group as few bases as the addressing modes allow.
//!
//! ```text
//!   %p0 = gep %tile, (%row + 1) * 64        %base = gep %tile, %row * 64
//!   %p1 = gep %tile, (%row + 2) * 64   =>   %p0 = gep %base, 64
//!                                           %p1 = gep %base, 128
//! ```
//!
//! Each member equals the group's form plus its offset wherever it is not poison, and the base
//! equals that form plus the anchor wherever any member is not poison (see `emit`). So
//! `base + (offset - anchor)` is the member's address, modulo the index width. A base that is rebuilt
//! from its terms is the case in which the anchor is zero.

use super::Layout;
use super::group::{Group, Member};
use super::lowering::{Lowering, Rows};
use super::pairs::stretches;
use crate::address::Term;
use crate::emit::Expander;
use crate::ir::{Flags, Op, wrap};
use crate::remark::Remark;

/// The rows are one group.
pub fn share(lowering: &mut Lowering, rows: &Rows) {
    let group = rows.groups[0];
    let (body, oracle) = (lowering.decomposer.body, lowering.decomposer.oracle);
    let (is_shared, rebuilds) =
        (group.bases_before(body) == 1, lowering.layout.contains(Layout::REBUILD));
    if group.members[0].access.needs_in_bounds(oracle) {
        if !is_shared {
            share_in_bounds(lowering, rows);
        }
        return;
    }
    if is_shared && !rebuilds && stretches(lowering, group).is_none() {
        return;
    }
    let defined = rows.defined(&lowering.decomposer);
    let mut expander =
        Expander::new(&mut lowering.builder, &mut lowering.decomposer, defined, rows.place);
    let least = group.least_offset();
    let rebuild = rebuilds || group.would_split(oracle, least);
    let (value, ready) = expander.emit_near(&group.form.with_offset(least), rebuild);
    let bases = lowering.serve(group, value, ready);
    if !is_shared {
        report(lowering, group, bases);
    }
}

/// A step is `inbounds` if both its ends are accessed and in one object, and then it is
/// `nuw` if it goes up. A root that was made from an integer may reach several objects, so
/// the root must be a variable, or both ends must be `inbounds` from it.
fn share_in_bounds(lowering: &mut Lowering, rows: &Rows) {
    let (group, oracle) = (rows.groups[0], lowering.decomposer.oracle);
    let Some(first) = rows.witness() else { return };
    let is_variable = group.form.root.is_some_and(|root| {
        matches!(lowering.decomposer.terms[root], Term::Leaf(node) if matches!(lowering.decomposer.body[node].op, Op::Global(_)))
    });
    let mut shared = group.clone();
    shared.members.retain(|member| {
        let is_in_object = |end: &Member| lowering.decomposer.is_in_bounds(end.access.address);
        let is_one_object = is_variable || [first, member].into_iter().all(is_in_object);
        let offset = wrap(member.offset.wrapping_sub(first.offset), group.form.width);
        if !is_one_object
            || !member.access.dereferences()
            || offset < 0
            || !member.access.can_fold(oracle, offset)
        {
            return false;
        }
        let address = lowering.builder.offset(first.access.address, offset, member.access.place);
        if offset > 0 {
            lowering.builder.body.set_flags(address, Flags::INBOUNDS | Flags::NSW | Flags::NUW);
        }
        lowering.builder.body.set_operand(member.access.user, member.access.operand, address);
        true
    });
    if shared.members.len() > 1 {
        report(lowering, &shared, 1);
    }
}

fn report(lowering: &mut Lowering, group: &Group, bases: usize) {
    let (count, before) = (group.members.len(), group.bases_before(lowering.decomposer.body));
    let bases = if bases == 1 { "1 base".to_owned() } else { format!("{bases} bases") };
    let message = format!("{count} accesses share {bases} instead of {before}");
    lowering.remarks.push(Remark::passed("Shared", Some(group.members[0].access.user), message));
}
