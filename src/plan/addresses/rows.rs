//! Rows: groups whose addresses differ by uniform amounts, such as multiples of a stride.
//!
//! ```text
//!   %p0 = gep %a, %row * %n                  %p0 = gep %a, %row * %n
//!   %p1 = gep %a, (%row + 8) * %n     =>     %p1 = gep %p0, 8 * %n
//!   %p2 = gep %a, (%row + 16) * %n           %p2 = gep %p1, 8 * %n
//! ```
//!
//! Subscripts say which row to make from which, but nothing rests on them.
//! A link adds the difference of two forms to the first, so it equals the second. It also
//! reads the terms that only earlier rows have, so those must be defined for every row.

use super::Layout;
use super::group::{Group, common_places};
use super::lowering::{Lowering, Rows};
use super::neighbours::{MIN_ROWS, REACH, parent};
use crate::address::{Decomposer, Form, Term};
use crate::emit::Expander;
use crate::ir::{Binary, NodeId, Target, wrap};
use crate::remark::Remark;

/// Rows that are no neighbours, and differ by more terms, are no cheaper as a chain.
const MAX_STRIDE_TERMS: usize = 2;

/// Splits a family into chains and single groups.
pub fn gather<'g>(decomposer: &Decomposer, family: &[&'g Group]) -> Vec<Rows<'g>> {
    let body = decomposer.body;
    if family.len() < MIN_ROWS || family[0].members[0].access.needs_in_bounds(decomposer.oracle) {
        return Rows::singly(body, family);
    }
    let all = Rows::new(body, family);
    let defined = all.defined(decomposer);
    let (mut linked, mut single) = (Vec::<&Group>::new(), Vec::new());
    for &group in family {
        let is_near =
            |other: &&Group| group.form.plus(-1, &other.form).terms.len() <= MAX_STRIDE_TERMS;
        let mut earlier = linked.iter().rev().take(REACH).chain(&family[..1]);
        let stride = group.form.plus(-1, &family[0].form);
        let can_link = (group.distance(family[0]).is_some() || earlier.any(is_near))
            && stride.variables().all(|term| {
                Some(term) == stride.root || defined.covers(decomposer, term, all.place)
            });
        (if can_link { &mut linked } else { &mut single }).push(group);
    }
    if linked.len() < MIN_ROWS {
        return Rows::singly(body, family);
    }
    std::iter::once(all.narrowed(body, &linked)).chain(gather(decomposer, &single)).collect()
}

/// For each row, a value that is its form without `lane`, plus the offset beside it.
pub fn link(lowering: &mut Lowering, rows: &Rows, lane: &Form) -> Vec<(NodeId, i128)> {
    let body = lowering.decomposer.body;
    let first = rows.groups[0];
    let start = first.form.plus(-1, lane).with_offset(first.least_offset());
    let defined = rows.defined(&lowering.decomposer);
    let mut expander =
        Expander::new(&mut lowering.builder, &mut lowering.decomposer, defined, rows.place);
    let head = expander.emit_near(&start, lowering.layout.contains(Layout::REBUILD));

    let places = common_places(body, rows.groups.iter().map(|group| &group.members[..]));
    let mut values = vec![head];
    for (row, &place) in places.iter().enumerate().skip(1) {
        let from = parent(&rows.groups, row);
        let stride = Form { root: None, ..rows.groups[row].form.plus(-1, &rows.groups[from].form) };
        let (above, ready) = values[from];
        let upwards = as_upward_step(expander.decomposer, &stride);
        let ready = if upwards.is_some() {
            wrap(ready.wrapping_add(stride.terms[0].1), stride.width)
        } else {
            ready
        };
        let stride = upwards.unwrap_or(stride);
        // If the stride in bytes is a value of its own, the back end's strength reduction
        // adds it to whole per-lane addresses, and so undoes a scalar chain.
        let bytes = if lane.terms.is_empty() || first.form.root.is_none() {
            1
        } else {
            1 << stride.trailing_zeros().min(3)
        };
        let count = expander.emit(&stride.divided(bytes).expect("its low bits are clear"));
        values.push((expander.builder.step(above, count, bytes as u32, place), ready));
    }
    values
}

pub fn chain(lowering: &mut Lowering, rows: &Rows) {
    let values = link(lowering, rows, &Form::constant(rows.groups[0].form.width, 0));
    for (group, (value, ready)) in rows.groups.iter().zip(values) {
        lowering.serve(group, value, ready);
    }
    let message = format!("{} rows share one base and a stride", rows.groups.len());
    lowering.remarks.push(Remark::passed(
        "Chained",
        Some(rows.groups[0].members[0].access.user),
        message,
    ));
}

/// NVIDIA's GPUs add a multiple of a 32-bit value to an address in one instruction, and subtract
/// one in two. `-c * n` is `c * ~n + c`, so this gives `c * ~n`, which is `c` short.
fn as_upward_step(decomposer: &mut Decomposer, stride: &Form) -> Option<Form> {
    let &[(term, coefficient @ -64..0)] = &stride.terms[..] else { return None };
    let is_narrow = matches!(decomposer.terms[term], Term::Leaf(node) if decomposer.body.width(node) == Some(32));
    (is_narrow && stride.width > 32 && decomposer.oracle.target() == Target::Nvptx).then(|| {
        let not = Term::Binary(Binary::Xor, Form::term(32, term), Form::constant(32, -1));
        Form::term(stride.width, decomposer.terms.intern(not)).scaled(-coefficient)
    })
}
