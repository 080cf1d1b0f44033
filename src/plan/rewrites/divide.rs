//! Divides by a uniform or invariant value with a multiplier that is found once.
//!
//! ```text
//!                                 %m, %s = ...            ; about 30 instructions on %n alone
//!   %row = udiv i32 %i, %n   =>   %row = mulhi(%i + 1, %m) >> %s
//! ```
//!
//! `emit/reciprocal.rs` has the proof for a positive divisor. A signed division goes by the
//! divisor's magnitude, which is right as unsigned for the least integer too, and then takes its sign.
//! The multiplier may be found where nothing is divided. It is poison there if the divisor is zero, and
//! is used only where the old division would then have been undefined behaviour.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::emit::reciprocal::{Dividend, Reciprocal, Words};
use crate::emit::{Builder, Edits};
use crate::facts::NARROW;
use crate::ir::{Binary, NodeId, Op, Place, Predicate, Target};
use crate::plan::cost::Costs;
use crate::plan::stage::{Draft, Stage};

/// The instructions that a multiplier takes, those that the back end's own reciprocal takes of the
/// vector unit, and those that each division saves.
const SETUP: u64 = 32;
const STOCK_SETUP: u64 = 16;
const SAVED: u64 = 8;

pub fn divide(stage: &Stage) -> Draft {
    let Stage { body, facts, .. } = *stage;
    // By their divisor, and whether that may be negative.
    let mut classes: IndexMap<_, Vec<_>> = IndexMap::new();
    for &id in stage.order.iter().filter(|&&id| body.width(id) == Some(NARROW)) {
        if let (Op::Divide(op), &[_, divisor]) = (body[id].op, &body[id].operands[..])
            && (body[divisor].op == Op::Argument || body[divisor].place.is_some())
        {
            let has_sign = op.is_signed() && facts.operand(id, 1).min < 0;
            classes.entry((divisor, has_sign)).or_default().push(id);
        }
    }
    classes.sort_by_key(|_, divisions| Reverse(divisions.len()));
    let costs = &Costs::new(body, stage.oracle, &stage.order);
    let mut load = Load::of(stage, costs);
    classes.retain(|&(divisor, _), divisions| load.takes(stage, costs, divisor, divisions));

    let (mut builder, mut edits) = (stage.builder(), Edits::default());
    for (&(divisor, has_sign), divisions) in &classes {
        let places = divisions.iter().map(|&id| body.place(id));
        let first = places.reduce(|a, b| body.common_dominator(a, b)).expect("there are some");
        let words = &mut Emitter { builder: &mut builder, place: first };
        let sign = has_sign.then(|| words.with(Binary::AShr, divisor, NARROW - 1));
        let magnitude = words.builder.with_sign(divisor, sign, first);
        let reciprocal = Reciprocal::new(words, magnitude);
        for &id in divisions {
            let (op, dividend) =
                (body[id].op.division().expect("a division"), body[id].operands[0]);
            let kind = match facts.operand(id, 0).min {
                0.. => Dividend::Small,
                _ if op.is_signed() => Dividend::Signed,
                _ => Dividend::Unsigned,
            };
            words.place = first;
            let multiplier = reciprocal.multiplier(words, kind);
            words.place = body.place(id);
            let quotient = multiplier.quotient(words, dividend);
            let result = if op.is_remainder() {
                let product = words.binary(Binary::Mul, quotient, magnitude);
                words.binary(Binary::Sub, dividend, product)
            } else {
                words.builder.with_sign(quotient, sign, body.place(id))
            };
            edits.replace(id, result);
        }
    }
    let all: Vec<_> = classes.into_values().flatten().collect();
    let remarks = stage.remark("Multiplied", &all, "divisions that use a multiplier");
    Draft { body: edits.apply(builder.body), remarks }
}

/// What the vector unit and the scalar one have to do, in instructions, if outermost loops run once.
struct Load {
    vector: u64,
    scalar: u64,
}

impl Load {
    fn of(Stage { body, order, .. }: &Stage, costs: &Costs) -> Self {
        let mut load = Self { vector: 0, scalar: 0 };
        for &id in order {
            let is_scalar = costs.is_scalar(id) || matches!(body[id].op, Op::Branch(_));
            let unit = if is_scalar { &mut load.scalar } else { &mut load.vector };
            *unit += costs.runs_in_one_trip(body.place(id)) * u64::from(costs.of(id));
        }
        load
    }

    /// Takes on a multiplier if its divisions save as much as it costs. Where AMD's scalar unit finds it, it
    /// is enough that the busier unit has less to do.
    fn takes(
        &mut self,
        stage: &Stage,
        costs: &Costs,
        divisor: NodeId,
        divisions: &[NodeId],
    ) -> bool {
        let body = stage.body;
        let is_invariant = |&id: &NodeId| {
            let around = body.cfg[body.place(id).block].innermost;
            around.is_none_or(|cycle| body.is_available(divisor, body.before_loop(cycle)))
        };
        let runs = |id: &NodeId| {
            if is_invariant(id) { costs.runs_in_one_trip(body.place(*id)) } else { 1 }
        };
        let saved = SAVED * divisions.iter().map(runs).sum::<u64>();
        if stage.oracle.target() != Target::Amdgpu || body[divisor].divergent {
            return saved >= SETUP;
        }
        let (vector, scalar) = (self.vector.saturating_sub(saved), self.scalar + SETUP);
        let pays = divisions.iter().any(|&id| body[id].divergent)
            && (saved >= SETUP || vector.max(scalar) < self.vector + STOCK_SETUP);
        if pays {
            *self = Self { vector, scalar };
        }
        pays
    }
}

struct Emitter<'a, 'b> {
    builder: &'a mut Builder<'b>,
    place: Place,
}

impl Words for Emitter<'_, '_> {
    type Word = NodeId;
    const WIDTH: u32 = NARROW;

    fn constant(&mut self, value: u32) -> NodeId {
        self.builder.body.constant(NARROW, value.into())
    }

    fn binary(&mut self, op: Binary, a: NodeId, b: NodeId) -> NodeId {
        self.builder.binary(op, a, b, self.place)
    }

    fn leading_zeros(&mut self, a: NodeId) -> NodeId {
        self.builder.make(Op::LeadingZeros, self.builder.body[a].ty, &[a], self.place)
    }

    fn choose(&mut self, a: NodeId, b: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        let (builder, compare) = (&mut *self.builder, Predicate::LessOrEqual { signed: false });
        let truth = builder.body.types.integer(1);
        let condition = builder.make(Op::Compare(compare), truth, &[a, b], self.place);
        builder.make(Op::Select, builder.body[then].ty, &[condition, then, otherwise], self.place)
    }

    fn product(
        &mut self,
        factors: [NodeId; 2],
        addend: Option<NodeId>,
        from: u32,
        signed: bool,
    ) -> NodeId {
        let (builder, place) = (&mut *self.builder, self.place);
        let [a, b] = factors.map(|word| builder.resize(word, 2 * NARROW, signed, place));
        let mut whole = builder.binary(Binary::Mul, a, b, place);
        if let Some(addend) = addend {
            let addend = builder.resize(addend, 2 * NARROW, false, place);
            whole = builder.add(whole, addend, place);
        }
        let from = builder.body.constant(2 * NARROW, from.into());
        let shifted = builder.binary(Binary::LShr, whole, from, place);
        builder.resize(shifted, NARROW, false, place)
    }
}
