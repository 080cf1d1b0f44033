//! Adds instructions to a body: each outside as many loops as it can be, and each only once.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::address::TermId;
use crate::facts::Facts;
use crate::ir::{Binary, Body, Cast, NodeId, Op, Place, Predicate, Target, TypeId, wrap};

/// Only so many equal instructions are tried for one that dominates, the latest first.
const MAX_TWINS: usize = 8;

type Key = (Op, TypeId, SmallVec<[NodeId; 3]>);

pub struct Builder<'a> {
    pub body: Body,
    /// Those of the body before any edit.
    facts: &'a Facts<'a>,
    twins: FxHashMap<Key, SmallVec<[NodeId; 1]>>,
    /// The phi made for a term, at a width.
    pub(super) phis: FxHashMap<(TermId, u32), NodeId>,
}

impl<'a> Builder<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        let original = &*facts.body;
        let mut twins: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        for id in original.ids().filter(|&id| original[id].op.is_arithmetic()) {
            let node = &original[id];
            twins.entry((node.op, node.ty, node.operands.clone())).or_default().push(id);
        }
        Self { body: original.clone(), facts, twins, phis: FxHashMap::default() }
    }

    /// `place`, moved in front of every loop that holds it but none of the operands.
    pub fn hoisted(&self, mut place: Place, operands: &[NodeId]) -> Place {
        let body = &self.body;
        while let Some(inner) = body.cfg[place.block].innermost {
            let before = body.before_loop(inner);
            // The block above a loop may itself be in an earlier loop.
            let is_outside = body.cfg[before.block].innermost == body.cfg[inner].parent;
            if !is_outside || !operands.iter().all(|&operand| body.is_available(operand, before)) {
                break;
            }
            place = before;
        }
        place
    }

    /// A value that is available at `place` and equals the operation without flags.
    pub fn make(&mut self, op: Op, ty: TypeId, operands: &[NodeId], place: Place) -> NodeId {
        let place = self.hoisted(place, operands);
        let twins = self.twins.entry((op, ty, operands.into())).or_default();
        let body = &mut self.body;
        let is_divergent = operands.iter().any(|&it| body.is_divergent_at(it, place.block));
        let serves = |&&twin: &&NodeId| {
            body.is_available(twin, place)
                && body.is_divergent_at(twin, place.block) <= is_divergent
                && (body[twin].flags.is_empty() || self.facts.flags_always_hold(twin))
        };
        twins.iter().rev().take(MAX_TWINS).find(serves).copied().unwrap_or_else(|| {
            let new = body.add(op, ty, operands, place);
            twins.push(new);
            new
        })
    }

    /// A constant that the back end can't fold, outside every loop.
    pub fn opaque_constant(&mut self, width: u32, value: i128, place: Place) -> NodeId {
        let constant = self.body.constant(width, value);
        self.make(Op::Barrier, self.body[constant].ty, &[constant], place)
    }

    pub fn binary(&mut self, op: Binary, a: NodeId, b: NodeId, place: Place) -> NodeId {
        self.make(Op::Binary(op), self.body[a].ty, &[a, b], place)
    }

    /// A division that may be undefined behaviour stays at its place.
    pub fn divide(&mut self, op: Binary, a: NodeId, b: NodeId, place: Place) -> NodeId {
        match self.body.constant_value(b) {
            Some(1..) => self.binary(op, a, b, place),
            _ => self.body.add(Op::Divide(op), self.body[a].ty, &[a, b], place),
        }
    }

    /// A divisor that is safe anywhere, and is this one wherever that is safe.
    pub fn positive(&mut self, divisor: NodeId, place: Place) -> NodeId {
        let frozen = self.make(Op::Freeze, self.body[divisor].ty, &[divisor], place);
        let one = self.body.constant(self.width(divisor), 1);
        self.binary(Binary::UMax, frozen, one, place)
    }

    pub fn compare(&mut self, how: Predicate, a: NodeId, b: NodeId, place: Place) -> NodeId {
        let truth = self.body.types.integer(1);
        self.make(Op::Compare(how), truth, &[a, b], place)
    }

    pub fn select(&mut self, condition: NodeId, arms: [NodeId; 2], place: Place) -> NodeId {
        self.make(Op::Select, self.body[arms[0]].ty, &[condition, arms[0], arms[1]], place)
    }

    /// The remainder and the quotient of a value that is at most its divisor.
    pub fn wrapped(&mut self, value: NodeId, divisor: NodeId, place: Place) -> (NodeId, NodeId) {
        let width = self.width(value);
        let (is_full, zero) =
            (self.compare(Predicate::Equal, value, divisor, place), self.body.constant(width, 0));
        (self.select(is_full, [zero, value], place), self.resize(is_full, width, false, place))
    }

    /// The value or its negation, by a sign that is 0 or -1.
    pub fn with_sign(&mut self, value: NodeId, sign: Option<NodeId>, place: Place) -> NodeId {
        sign.map_or(value, |sign| {
            let flipped = self.binary(Binary::Xor, value, sign, place);
            self.binary(Binary::Sub, flipped, sign, place)
        })
    }

    fn width(&self, value: NodeId) -> u32 {
        self.body.width(value).expect("an integer or a pointer")
    }

    /// Extends or truncates an integer.
    pub fn resize(&mut self, value: NodeId, width: u32, signed: bool, place: Place) -> NodeId {
        let cast = match self.width(value) {
            own if own == width => return value,
            own if own > width => Cast::Trunc,
            _ if signed => Cast::SExt,
            _ => Cast::ZExt,
        };
        let ty = self.body.types.integer(width);
        self.make(Op::Cast(cast), ty, &[value], place)
    }

    /// Extends a word for a product of twice its width. Instruction selection sees one block at a time, and
    /// NVPTX's multiplies in full unless it sees the extension there.
    pub fn factor(&mut self, word: NodeId, signed: bool, place: Place) -> NodeId {
        let width = 2 * self.width(word);
        if self.facts.oracle.target() != Target::Nvptx || self.hoisted(place, &[word]) == place {
            return self.resize(word, width, signed, place);
        }
        let ty = self.body.types.integer(width);
        self.body.add(Op::Cast(if signed { Cast::SExt } else { Cast::ZExt }), ty, &[word], place)
    }

    pub fn scale(&mut self, value: NodeId, factor: i128, place: Place) -> NodeId {
        let width = self.width(value);
        // A shift by the width or more would be poison.
        let factor = if factor.trailing_zeros() < width { factor } else { 0 };
        let (op, by) = match factor {
            1 => return value,
            2.. if factor.count_ones() == 1 => (Binary::Shl, factor.trailing_zeros().into()),
            _ => (Binary::Mul, factor),
        };
        let by = self.body.constant(width, by);
        self.binary(op, value, by, place)
    }

    /// The operation that adds an integer to an integer, or bytes to a pointer.
    fn addition(&mut self, value: NodeId) -> Op {
        match self.body.space(value) {
            Some(_) => Op::Gep(self.body.types.integer(8)),
            None => Op::Binary(Binary::Add),
        }
    }

    pub fn add(&mut self, value: NodeId, addend: NodeId, place: Place) -> NodeId {
        let op = self.addition(value);
        self.make(op, self.body[value].ty, &[value, addend], place)
    }

    /// Adds `count` elements of 1, 2, 4 or 8 bytes. An integer's elements have one.
    pub fn step(&mut self, value: NodeId, count: NodeId, bytes: u32, place: Place) -> NodeId {
        let element = self.body.types.integer(8 * bytes);
        if bytes == 1 || self.body.types[element].bytes != Some(bytes.into()) {
            let addend = self.scale(count, bytes.into(), place);
            return self.add(value, addend, place);
        }
        self.make(Op::Gep(element), self.body[value].ty, &[value, count], place)
    }

    pub fn shift(&mut self, value: NodeId, by: i128, place: Place) -> NodeId {
        if wrap(by, self.width(value)) == 0 {
            return value;
        }
        if let Some(known) = self.body.constant_value(value) {
            return self.body.constant(self.width(value), known.wrapping_add(by));
        }
        let by = self.body.constant(self.width(value), by);
        self.add(value, by, place)
    }

    /// `value + offset` as an instruction of its own, right at `place`, where the back end
    /// will fold it into the access.
    pub fn offset(&mut self, value: NodeId, offset: i128, place: Place) -> NodeId {
        if offset == 0 {
            return value;
        }
        let (op, offset) = (self.addition(value), self.body.constant(self.width(value), offset));
        self.body.add(op, self.body[value].ty, &[value, offset], place)
    }
}
