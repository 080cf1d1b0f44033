//! Copies values from before a loop to where they are used.
//!
//! ```text
//!   %a = xor %lane, 16                 loop:
//!   %b = xor %lane, 32                   %l = asm sideeffect "", "=v,0"(%lane)
//! loop:                          =>      %a = xor %l, 16
//!   ... %a ... %b                        %b = xor %l, 32
//! ```
//!
//! A copy of an arithmetic instruction, with the same flags and equal operands, has the same
//! value and is poison in the same cases. The empty asm is the identity. It only stops the back
//! end from hoisting the copies again, and never takes a pointer: that would count as an escape.

use rustc_hash::FxHashMap;

use crate::ir::{Body, Cast, Flags, LoopId, NodeId, Op, Place};

pub struct Use {
    pub user: NodeId,
    pub operand: usize,
    pub place: Place,
}

pub struct Copier<'a> {
    pub body: &'a mut Body,
    /// Where each node would be with all invariant arithmetic hoisted. For every copied value
    /// and its operands, that is before the loop.
    pub hoisted: &'a [Option<Place>],
    /// For each of the nodes that it had, whether each lane has a copy.
    pub in_lanes: &'a [bool],
    pub cycle: LoopId,
}

type Replacements = FxHashMap<NodeId, NodeId>;

impl Copier<'_> {
    /// Gives the uses copies of their values, which are listed users first. Returns how many
    /// values had uses.
    pub fn copy(&mut self, values: &[(NodeId, &[Use])]) -> usize {
        let places = self.places(values);
        let (mut copies, mut lifted) = (Replacements::default(), Replacements::default());
        for &(id, uses) in values.iter().rev() {
            let Some(&place) = places.get(&id) else { continue };
            let operands = self.body[id].operands.clone();
            // One operand that the back end can't hoist is enough.
            if !operands.iter().any(|operand| copies.contains_key(operand)) {
                let can_pin = |&&leaf: &&NodeId| {
                    self.in_lanes[leaf.index()] && matches!(self.body.width(leaf), Some(32 | 64))
                };
                if let Some(&leaf) =
                    operands.iter().filter(can_pin).min_by_key(|&&leaf| self.body.space(leaf))
                {
                    let value = self.lift(leaf, &mut lifted);
                    copies.insert(leaf, self.pin(value, places[&leaf]));
                }
            }
            let operands: Vec<_> = (operands.iter())
                .map(|operand| {
                    copies.get(operand).copied().unwrap_or_else(|| self.lift(*operand, &mut lifted))
                })
                .collect();
            let copy = self.copy_at(id, &operands, place);
            copies.insert(id, copy);
            uses.iter().for_each(|used| self.body.set_operand(used.user, used.operand, copy));
        }
        values.iter().filter(|(_, uses)| !uses.is_empty()).count()
    }

    /// For each value that is needed, the last place that comes before all of its users and
    /// is in no later loop.
    fn places(&self, values: &[(NodeId, &[Use])]) -> FxHashMap<NodeId, Place> {
        let (body, cfg) = (&*self.body, &self.body.cfg);
        let need = |places: &mut FxHashMap<NodeId, Place>, id: NodeId, place: Place| {
            let mut place =
                places.get(&id).map_or(place, |&known| body.common_dominator(known, place));
            while let Some(later) = cfg[place.block].innermost.filter(|&other| other > self.cycle) {
                place = body.before_loop(later);
            }
            places.insert(id, place);
        };
        let mut places = FxHashMap::default();
        for &(id, uses) in values {
            uses.iter().for_each(|used| need(&mut places, id, used.place));
            if let Some(&place) = places.get(&id) {
                body[id].operands.iter().for_each(|&operand| need(&mut places, operand, place));
            }
        }
        places
    }

    fn copy_at(&mut self, id: NodeId, operands: &[NodeId], place: Place) -> NodeId {
        let node = &self.body[id];
        let (op, ty, flags) = (node.op, node.ty, node.flags - Flags::ANNOTATED);
        let copy = self.body.add(op, ty, operands, place);
        self.body.set_flags(copy, flags);
        copy
    }

    /// An invariant value, computed before the loop even if it is written inside it.
    fn lift(&mut self, value: NodeId, lifted: &mut Replacements) -> NodeId {
        let mut pending = vec![value];
        while let Some(&id) = pending.last() {
            let is_ready = |id: &NodeId| {
                lifted.contains_key(id) || self.hoisted[id.index()] == self.body[*id].place
            };
            if is_ready(&id) {
                pending.pop();
            } else if let Some(&operand) =
                self.body[id].operands.iter().find(|operand| !is_ready(operand))
            {
                pending.push(operand);
            } else {
                let operands: Vec<_> = self.body[id]
                    .operands
                    .iter()
                    .map(|operand| *lifted.get(operand).unwrap_or(operand))
                    .collect();
                let place = self.hoisted[id.index()].expect("an instruction");
                lifted.insert(id, self.copy_at(id, &operands, place));
            }
        }
        *lifted.get(&value).unwrap_or(&value)
    }

    /// An equal value that the back end can't compute before `place`.
    fn pin(&mut self, value: NodeId, place: Place) -> NodeId {
        let body = &mut *self.body;
        let (ty, width) = (body[value].ty, body.width(value).expect("an integer or a pointer"));
        if body.space(value).is_none() {
            return body.add(Op::Barrier, ty, &[value], place);
        }
        let zero = body.constant(32, 0);
        let mut zero = body.add(Op::Barrier, body[zero].ty, &[zero], place);
        if width > 32 {
            let wide = body.types.integer(width);
            zero = body.add(Op::Cast(Cast::ZExt), wide, &[zero], place);
        }
        let bytes = Op::Gep(body.types.integer(8));
        body.add(bytes, ty, &[value, zero], place)
    }
}
