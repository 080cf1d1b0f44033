//! An access's *anchors*: those that always run before it. Their addresses are then not poison, and keep
//! any promise, so the access may start from one.

use super::distance::{Distance, SMALL};
use super::lane_offset::Lane;
use super::lowering::Lowering;
use crate::address::{Decomposer, Form, Term, TermId};
use crate::emit::{Defined, Expander};
use crate::facts::NARROW;
use crate::ir::{Body, NodeId, Place};
use crate::plan::access::Access;

/// Only so many of the accesses before one are tried as its anchor.
const MAX_ANCHORS: usize = 64;
/// How deep the terms of a difference may nest.
const MAX_DEPTH: u32 = 3;

/// How far an access is from its root, by their whole forms.
#[derive(Clone)]
pub struct Reach {
    pub distance: Form,
    /// It is under 2^31, either way.
    pub is_small: bool,
}

impl Reach {
    /// None if the address's form does not start from the root.
    pub fn of(decomposer: &mut Decomposer, access: &Access, distance: &Distance) -> Option<Self> {
        let [whole, root] = [access.address, distance.root].map(|id| decomposer.form(id));
        let is_small = distance.range.is_some_and(|range| SMALL.contains(range));
        let distance = Form { root: None, ..whole.plus(-1, &root) };
        (whole.root == root.root).then_some(Self { distance, is_small })
    }

    /// How much farther this is, in units of 2 bytes or more: the signed value of a form of 32 bits.
    ///
    /// Two small distances differ by less than 2^32, so by fewer than 2^31 units. The count's low bits
    /// then tell it, and in those an extension makes no difference.
    pub fn units_past(
        &self,
        other: &Self,
        unit: i128,
        decomposer: &mut Decomposer,
    ) -> Option<Form> {
        let count = self.distance.plus(-1, &other.distance).divided(unit)?;
        (unit >= 2 && self.is_small && other.is_small)
            .then(|| decomposer.terms.truncate(&count, NARROW))
    }

    /// How much farther this is, if that is a constant.
    pub fn bytes_past(&self, other: &Self, decomposer: &mut Decomposer) -> Option<i128> {
        let exact = self.distance.plus(-1, &other.distance).as_constant();
        exact.or_else(|| Some(2 * self.units_past(other, 2, decomposer)?.as_constant()?))
    }
}

pub struct Anchor {
    pub place: Place,
    pub reach: Reach,
    pub start: Start,
}

/// What another access can take from an anchor.
#[derive(Clone, Copy)]
pub enum Start {
    /// In any array.
    Offset(Lane),
    /// In the same one.
    Address { root: NodeId, address: NodeId },
}

/// The anchors of an access, the nearest first.
pub fn before<'a>(
    all: &'a [Anchor],
    body: &Body,
    access: &Access,
) -> impl Iterator<Item = &'a Anchor> {
    all.iter().rev().take(MAX_ANCHORS).filter(|it| body.dominates(it.place, access.place))
}

/// Those in its own loop. Any other would stay live all through that.
pub fn beside<'a>(
    all: &'a [Anchor],
    body: &Body,
    access: &Access,
) -> impl Iterator<Item = &'a Anchor> {
    let cycle = |place: Place| body.cfg[place.block].innermost;
    before(all, body, access).filter(move |it| cycle(it.place) == cycle(access.place))
}

/// Whether a difference is uniform, and takes few instructions and no phi.
pub fn is_cheap(decomposer: &Decomposer, gap: &Form, most_terms: usize, place: Place) -> bool {
    gap.terms.len() <= most_terms
        && !decomposer.terms.is_divergent_at(gap, place.block)
        && gap.variables().all(|term| is_plain(decomposer, term, 0))
}

fn is_plain(decomposer: &Decomposer, term: TermId, depth: u32) -> bool {
    let term = &decomposer.terms[term];
    let is_shallow = |input| depth < MAX_DEPTH && is_plain(decomposer, input, depth + 1);
    !matches!(term, Term::Phi(..) | Term::Select(..) | Term::Advance { .. })
        && term.inputs().into_iter().all(is_shallow)
}

impl Lowering<'_> {
    pub(super) fn add_anchor(&mut self, access: &Access, reach: Option<Reach>, start: Start) {
        let reach = reach.filter(|_| access.dereferences());
        self.anchors.extend(reach.map(|reach| Anchor { place: access.place, reach, start }));
    }

    /// Emits the difference between an access and an anchor. Each of its leaves is read by one of the two
    /// addresses, so none is poison.
    pub(super) fn emit_gap(&mut self, access: &Access, gap: &Form) -> NodeId {
        let defined = Defined::under(&self.decomposer, [access.address]);
        Expander::new(&mut self.builder, &mut self.decomposer, &defined, access.place).emit(gap)
    }
}
