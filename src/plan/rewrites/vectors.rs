//! Splits the vectors of integers that addresses or divisions are computed in, so that ranges, forms and
//! multipliers apply to their elements. No GPU has arithmetic on vectors of words.
//!
//! ```text
//!   %q = sdiv <2 x i64> %i, %n                 %q0 = sdiv i64 %i0, %n0
//!   %e = extractelement %q, 1           =>     %e = sdiv i64 %i1, %n1
//! ```
//!
//! An operation on vectors is that on each element, flags and all, and a division is undefined if that of
//! any element is. So each new one has the old one's place and flags. An element of a constant
//! that is `undef` or poison becomes zero. Whatever still reads a whole vector gets one that is put together again.

use rustc_hash::FxHashMap;

use crate::emit::Edits;
use crate::facts::{NARROW, WIDE};
use crate::ir::{Body, Flags, NodeId, Op, Place, VectorOp};
use crate::plan::access::accesses;
use crate::plan::stage::{Draft, Stage};

/// A longer vector stays whole.
const MAX_LENGTH: u32 = 32;

struct Splitter<'a> {
    stage: &'a Stage<'a>,
    body: Body,
    /// Those of each vector that is split.
    elements: FxHashMap<NodeId, Vec<NodeId>>,
    /// Those that were taken out of any other.
    extracted: FxHashMap<(NodeId, u32), NodeId>,
    frozen: FxHashMap<(NodeId, Place), NodeId>,
}

pub fn split(stage: &Stage) -> Draft {
    let (body, chosen) = (stage.body, chosen(stage));
    let (elements, extracted, frozen) = Default::default();
    let (mut it, mut edits) =
        (Splitter { stage, body: body.clone(), elements, extracted, frozen }, Edits::default());
    for &id in &chosen {
        match body.types.vector(body[id].ty) {
            Some((width, length)) => {
                let elements = (0..length).map(|index| it.compute(id, index, width)).collect();
                it.elements.insert(id, elements);
            }
            None => edits.replace(id, it.element(body[id].operands[0], it.position(id))),
        }
    }
    for &id in &chosen {
        let Some(elements) = it.elements.get(&id).cloned() else { continue };
        for (index, &phi) in (0..).zip(&elements).filter(|_| body[id].op == Op::Phi) {
            for (edge, &input) in body[id].operands.iter().enumerate() {
                if body.cfg[body.place_of_use(id, edge).block].is_reachable() {
                    let input = it.element(input, index);
                    it.body.set_operand(phi, edge, input);
                }
            }
        }
        let joined = it.joined(id, &elements);
        edits.replace(id, joined);
        // A guard's general version may still read it, and must see the same choice.
        if body[id].op == Op::Vector(VectorOp::Freeze) {
            edits.set_operand(id, 0, joined);
        }
    }
    let remarks = stage.remark("Split", &chosen, "operations on vectors that are taken apart");
    Draft { body: edits.apply(it.body), remarks }
}

/// In their order: those that lead to an address or a division, what is computed from them, and the
/// vectors that go into that.
fn chosen(stage: &Stage) -> Vec<NodeId> {
    let body = stage.body;
    let is_short = |id: NodeId| match body.types.vector(body[id].ty) {
        Some((width, length)) => [1, NARROW, WIDE].contains(&width) && length <= MAX_LENGTH,
        None => body[id].op == Op::Vector(VectorOp::Extract) && body.width(id).is_some(),
    };
    let has_places = |&id: &NodeId| body.after(id).is_some();
    let can_split = |&id: &NodeId| {
        matches!(body[id].op, Op::Vector(_) | Op::Phi)
            && is_short(id)
            && body[id].operands.iter().chain([&id]).all(has_places)
    };
    let all: Vec<_> = stage.order.iter().copied().filter(can_split).collect();
    if all.is_empty() {
        return all;
    }
    let divisions = stage.order.iter().copied().filter(|&id| match body[id].op {
        Op::Vector(VectorOp::Binary(op)) => Op::Binary(op).division().is_some(),
        op => op.division().is_some(),
    });
    let addresses = accesses(body, stage.oracle).into_iter().map(|it| it.address);
    let is_index = body.indices(addresses.chain(divisions));
    let mut is_chosen = vec![false; body.len()];
    for &id in &all {
        is_chosen[id.index()] =
            is_index[id.index()] || body[id].operands.iter().any(|it| is_chosen[it.index()]);
    }
    let chosen = all.iter().copied().filter(|id| is_chosen[id.index()]);
    let is_read = body.ancestors_while(chosen, |id| can_split(&id));
    all.into_iter().filter(|id| is_read[id.index()]).collect()
}

impl Splitter<'_> {
    /// That of the element that is inserted or extracted.
    fn position(&self, id: NodeId) -> u32 {
        let index = self.body[id].operands.last().and_then(|&it| self.body.constant_value(it));
        index.expect("the reader has checked it") as u32
    }

    fn element(&mut self, vector: NodeId, index: u32) -> NodeId {
        let (width, _) = self.body.types.vector(self.body[vector].ty).expect("a vector");
        if let Some(elements) = self.elements.get(&vector) {
            return elements[index as usize];
        } else if let Some(&element) = self.extracted.get(&(vector, index)) {
            return element;
        }
        let constants =
            self.stage.oracle.elements(vector).filter(|_| self.body[vector].place.is_none());
        let element = match constants {
            Some(all) => self.body.constant(width, all[index as usize].unwrap_or(0)),
            None => {
                let (ty, position) =
                    (self.body.types.integer(width), self.body.constant(NARROW, index.into()));
                let place = self.body.after(vector).expect("it was chosen for that");
                self.body.add(Op::Vector(VectorOp::Extract), ty, &[vector, position], place)
            }
        };
        self.extracted.insert((vector, index), element);
        element
    }

    /// Each use of a literal `undef` may see another value, so all read one `freeze` of it.
    fn scalar(&mut self, value: NodeId, place: Place) -> NodeId {
        if self.body[value].op != Op::Other || self.body[value].place.is_some() {
            return value;
        }
        let (body, ty) = (&mut self.body, self.stage.body[value].ty);
        *self
            .frozen
            .entry((value, place))
            .or_insert_with(|| body.add(Op::Freeze, ty, &[value], place))
    }

    /// One element of a vector that is split.
    fn compute(&mut self, id: NodeId, index: u32, width: u32) -> NodeId {
        let (node, place) = (&self.stage.body[id], self.stage.body.place(id));
        let op = match node.op {
            Op::Vector(VectorOp::Binary(op)) => Op::Binary(op),
            Op::Vector(VectorOp::Cast(cast)) => Op::Cast(cast),
            Op::Vector(VectorOp::Compare(how)) => Op::Compare(how),
            Op::Vector(VectorOp::Select) => Op::Select,
            Op::Vector(VectorOp::Freeze) => Op::Freeze,
            Op::Vector(VectorOp::Insert) if self.position(id) == index => {
                return self.scalar(node.operands[1], place);
            }
            Op::Vector(VectorOp::Insert) => return self.element(node.operands[0], index),
            Op::Vector(_) => {
                let mask = self.stage.oracle.elements(id).expect("a shuffle has one");
                let (_, length) =
                    self.body.types.vector(self.body[node.operands[0]].ty).expect("a vector");
                return match mask[index as usize].map(|it| it as u32) {
                    Some(from) => {
                        self.element(node.operands[(from / length) as usize], from % length)
                    }
                    None => self.body.constant(width, 0),
                };
            }
            _ => return self.body.add_phi_beside(id, width),
        };
        let mut operands = node.operands.clone();
        for operand in &mut operands {
            // A select may have one condition for all.
            *operand = match self.body.width(*operand) {
                Some(_) => self.scalar(*operand, place),
                None => self.element(*operand, index),
            };
        }
        let op = match op.division() {
            Some(op) if self.body.constant_value(operands[1]).is_none_or(|it| it <= 0) => {
                Op::Divide(op)
            }
            _ => op,
        };
        let ty = self.body.types.integer(width);
        let element = self.body.add(op, ty, &operands, place);
        self.body.set_flags(element, node.flags & Flags::POISON);
        element
    }

    fn joined(&mut self, id: NodeId, elements: &[NodeId]) -> NodeId {
        let (body, ty) = (&mut self.body, self.stage.body[id].ty);
        let place: Place = match body[id].op {
            Op::Phi => body.after(id).expect("it was chosen for that"),
            _ => body.place(id),
        };
        (0..).zip(elements).fold(body.null(ty), |vector, (index, &element)| {
            let position = body.constant(NARROW, index);
            body.add(Op::Vector(VectorOp::Insert), ty, &[vector, element, position], place)
        })
    }
}
