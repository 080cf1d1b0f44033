//! How small the back end may find an integer to be.
//!
//! A range says how large a value can be, and this asks the opposite: a bound from below on the bits that
//! the back end must allow for. It knows things that the ranges don't. It sees through a `freeze`, into
//! operations that are opaque here, and from a store to a load. It knows single bits, cancels terms, and
//! learns from a compare with a constant. So a value counts as large only if its range is, and it is made from
//! a large one in a way that none of these can undo. An answer that is too low only hides a value needlessly.

use rustc_hash::FxHashMap;

use super::Sight;
use crate::facts::Interval;
use crate::ir::{Binary, Body, Callee, NodeId, Op, Predicate};
use crate::plan::access::space;

/// How many operations the back end looks through, from a compare or to cancel a term.
const MAX_DEPTH: u32 = 3;
/// Nothing is known of it.
const ANY: u32 = u32::MAX;

fn signed_bits(range: Interval) -> u32 {
    i128::BITS + 1 - range.max.max(!range.min).leading_zeros()
}

/// The bits of a value once a mask has fixed those that it lacks.
fn masked(bits: u32, mask: i128) -> u32 {
    let top = signed_bits(Interval::point(mask)) - 1;
    let holes = (mask.trailing_zeros()..top).filter(|bit| mask >> bit & 1 == 0).count();
    (if mask < 0 { bits } else { bits.min(top + 1) }).saturating_sub(holes as u32)
}

/// A value, and the variables that it is made of in a few steps.
fn sources(body: &Body, id: NodeId, depth: u32) -> Vec<NodeId> {
    let id = body.written(id);
    let goes_on = depth > 0 && matches!(body[id].op, Op::Binary(_) | Op::Cast(_) | Op::Freeze);
    let below = body[id].operands.iter().filter(|_| goes_on);
    let own = body.constant_value(id).is_none().then_some(id);
    below.flat_map(|&it| sources(body, it, depth - 1)).chain(own).collect()
}

/// One pass over a body.
struct Finder<'a, 'b> {
    sight: &'a Sight<'b>,
    shown: Vec<u32>,
    /// A compare with a constant may tell more of it than its sign.
    is_tested: Vec<bool>,
    /// The least that is shown of what is stored, by address space.
    stored: FxHashMap<u32, u32>,
}

impl Sight<'_> {
    /// Whether the back end may find that an integer, or one that it is an extension of, fits in so
    /// many bits as signed.
    pub(super) fn may_fit(&self, id: NodeId, bits: u32) -> bool {
        self.shown.get_or_init(|| self.find_shown())[id.index()] <= bits
    }

    fn find_tested(&self, is_wanted: impl Fn(NodeId) -> bool) -> Vec<bool> {
        let body = self.body;
        let mut is_tested = vec![false; body.len()];
        for id in self.with_op(|op| matches!(op, Op::Compare(_))).filter(|&id| is_wanted(id)) {
            let operands = &body[id].operands;
            let Some(constant) = operands.iter().find_map(|&it| body.constant_value(it)) else {
                continue;
            };
            let is_signed = matches!(
                body[id].op,
                Op::Compare(
                    Predicate::Less { signed: true }
                        | Predicate::LessOrEqual { signed: true }
                        | Predicate::Greater { signed: true }
                        | Predicate::GreaterOrEqual { signed: true }
                )
            );
            if !(is_signed && (-1..=1).contains(&constant)) {
                let tested = operands.iter().flat_map(|&it| sources(body, it, MAX_DEPTH));
                tested.for_each(|it| is_tested[it.index()] = true);
            }
        }
        is_tested
    }

    fn find_shown(&self) -> Vec<u32> {
        let body = self.body;
        let assumed = body.ancestors(self.with_op(|op| op == Op::Call(Callee::Assume)));
        let is_assumed = self.find_tested(|compare| assumed[compare.index()]);
        let at_first = |id: NodeId| match (is_assumed[id.index()], self.is_integer(id)) {
            (true, _) => 0,
            (_, true) => signed_bits(self.facts.of(id)),
            _ => ANY,
        };
        let (shown, is_tested) = (body.ids().map(at_first).collect(), self.find_tested(|_| true));
        let mut finder = Finder { sight: self, shown, is_tested, stored: FxHashMap::default() };
        // The second pass sees what a loop's earlier trip has stored.
        for &id in self.facts.order.iter().chain(&self.facts.order) {
            finder.visit(id);
        }
        finder.shown
    }
}

impl Finder<'_, '_> {
    fn visit(&mut self, id: NodeId) {
        let (sight, body) = (self.sight, self.sight.body);
        self.shown[id.index()] = self.shown[id.index()].min(self.by_operands(id));
        if let (Op::Store, &[value, pointer]) = (body[id].op, &body[id].operands[..])
            && (sight.is_integer(value) || sight.facts.is_touched(id))
        {
            let least = self.stored.entry(body.space(pointer).unwrap_or(space::FLAT));
            let (least, own) = (least.or_insert(ANY), self.shown[value.index()]);
            *least = own.min(*least);
        }
    }

    fn loaded(&self, pointer: NodeId) -> u32 {
        let own = self.sight.body.space(pointer).unwrap_or(space::FLAT);
        let may_reach = |other: u32| other == own || [own, other].contains(&space::FLAT);
        self.stored.iter().filter(|it| may_reach(*it.0)).map(|it| *it.1).min().unwrap_or(ANY)
    }

    /// That of a select's arm or a phi's input, which its condition may narrow.
    fn chosen(&self, value: NodeId) -> u32 {
        if self.is_tested[value.index()] { 0 } else { self.shown[value.index()] }
    }

    fn of_phi(&self, phi: NodeId) -> u32 {
        let body = self.sight.body;
        let block = body.place(phi).block;
        let inputs = body[phi].operands.iter().zip(&body.cfg[block].predecessors);
        let bits = |(&value, &from): (&NodeId, _)| match body[value].op {
            _ if from < block => self.chosen(value),
            // A counter grows as far as its range lets it.
            Op::Binary(Binary::Add | Binary::Sub)
                if body[value].operands.contains(&phi) && self.sight.is_integer(value) =>
            {
                signed_bits(self.sight.facts.of(value))
            }
            _ => 0,
        };
        inputs.map(bits).max().unwrap_or(0)
    }

    /// Whether a term may be on both sides of an operation.
    fn may_cancel(&self, operands: &[NodeId]) -> bool {
        let [left, right] = [0, 1].map(|it| sources(self.sight.body, operands[it], MAX_DEPTH));
        left.iter().any(|it| right.contains(it))
    }

    fn by_operands(&self, id: NodeId) -> u32 {
        use Binary::*;
        let (sight, body) = (self.sight, self.sight.body);
        let operands = &body[id].operands;
        let bits = |index: usize| self.shown[operands[index].index()];
        let most = || (0..operands.len()).map(bits).max().unwrap_or(ANY);
        let constant = || body.constant_value(operands[1]);
        match body[id].op {
            Op::Load => self.loaded(operands[0]),
            Op::Atomic | Op::Barrier | Op::Call(Callee::Buffer) => ANY,
            // Vectors and floats pass on whatever is known of the integers that they are made from.
            _ if !sight.is_integer(id)
                || matches!(body[id].op, Op::Other | Op::Call(_) | Op::Vector(_)) =>
            {
                let tells = |it: &NodeId| {
                    body.constant_value(*it).is_none()
                        && body.space(*it).is_none()
                        && self.shown[it.index()] != ANY
                };
                if operands.iter().any(tells) { 0 } else { ANY }
            }
            Op::Binary(And) => constant().map_or(bits(0).min(bits(1)), |it| masked(bits(0), it)),
            Op::Binary(Or) => {
                let may_fill = |&index: &usize| sight.facts.of(operands[index]).min < 0;
                let joined = || (0..2).filter(may_fill).map(bits).fold(most(), u32::min);
                constant().map_or_else(joined, |it| masked(bits(0), !it))
            }
            Op::Binary(Sub | Xor) if self.may_cancel(operands) => 0,
            Op::Binary(Add) if sight.parts(id).subtracts && self.may_cancel(operands) => 0,
            Op::Binary(Xor) if constant().is_some() => bits(0),
            Op::Binary(UMin | UMax | SMin | URem | SRem) | Op::Divide(URem | SRem) => {
                bits(0).min(bits(1))
            }
            Op::Binary(LShr | AShr) => {
                bits(0).saturating_sub(constant().map_or(ANY, |by| by as u32))
            }
            Op::Binary(UDiv | SDiv) => bits(0).saturating_sub(bits(1)),
            Op::Binary(Shl) | Op::Divide(_) => bits(0),
            Op::Select => self.chosen(operands[1]).max(self.chosen(operands[2])),
            Op::Phi => self.of_phi(id),
            _ => most(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::masked;

    #[test]
    fn a_mask_takes_its_top_and_its_holes_but_not_its_low_bits() {
        let masks = [0xff_ffff, -4, 0xff00_ffff_u32 as i32, 0x7f00_00ff, 0];
        assert_eq!(masks.map(|mask| masked(32, mask.into())), [25, 32, 24, 16, 1]);
    }
}
