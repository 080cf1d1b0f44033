//! Divides by a uniform or invariant value with a multiplier that is found once.
//!
//! ```text
//!                                 %m, %s = ...            ; about 30 instructions on %n alone
//!   %row = udiv i32 %i, %n   =>   %row = mulhi(%i + 1, %m) >> %s
//! ```
//!
//! `emit/reciprocal.rs` has the proofs for a positive divisor: of that *exact* multiplier, and of a *rough*
//! one, which takes one division to find and a compare for each use. A signed division goes by the
//! divisor's magnitude, which is right as unsigned for the least integer too, and then takes its sign.
//! A multiplier may be found where nothing is divided. If the divisor is zero, it is poison or that of 1,
//! and is used only where the old division would have been undefined behaviour.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::emit::reciprocal::{Dividend, Reciprocal, Words, by_rough_multiplier};
use crate::emit::{Builder, Edits};
use crate::facts::counter::Counter;
use crate::facts::{NARROW, WIDE};
use crate::ir::{Binary, Body, Callee, LoopId, NodeId, Op, Place, Predicate, Target};
use crate::plan::cost::Costs;
use crate::plan::stage::{Draft, Stage};

/// The instructions that an exact multiplier takes, those that the back end's own reciprocal takes of the
/// vector unit, and those that each division saves.
const SETUP: u64 = 32;
const STOCK_SETUP: u64 = 16;
const SAVED: u64 = 8;
/// What a rough one takes more than the back end's reciprocal, and saves on each division.
const ROUGH_SETUP: u64 = 11;
const ROUGH_SAVED: u64 = 4;
/// If every loop runs once, the function may take this share of what it took untouched, in percent.
const ALLOWED: u64 = 103;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Exact,
    Rough,
}

pub fn divide(stage: &Stage) -> Draft {
    let Stage { body, facts, .. } = *stage;
    let has_hashes = facts.untouched.divides_only_hashes();
    // By their divisor, and whether that may be negative.
    let mut classes: IndexMap<_, Vec<_>> = IndexMap::new();
    for &id in &stage.order {
        if let (Op::Divide(op), &[_, divisor]) = (body[id].op, &body[id].operands[..])
            && (body[divisor].op == Op::Argument || body[divisor].place.is_some())
            && (stage.width(id) == NARROW
                || !op.is_signed() && has_hashes && body.is_long_division(id))
        {
            let has_sign = op.is_signed() && facts.operand(id, 1).min < 0;
            classes.entry((divisor, has_sign)).or_default().push(id);
        }
    }
    classes.sort_by_key(|_, divisions| Reverse(divisions.len()));
    let costs = &Costs::new(body, stage.oracle, &stage.order);
    let (mut builder, mut edits, mut all) = (stage.builder(), Edits::default(), Vec::new());
    let mut budget = None;
    for ((divisor, has_sign), divisions) in classes {
        let budget = budget.get_or_insert_with(|| Budget::of(stage, costs));
        let Some(method) = budget.takes(stage, costs, divisor, &divisions) else { continue };
        let places = divisions.iter().map(|&id| body.place(id));
        let place = places.reduce(|a, b| body.common_dominator(a, b)).expect("there are some");
        let (builder, edits) = (&mut builder, &mut edits);
        match (method, stage.width(divisor)) {
            (Method::Exact, _) => {
                exactly(stage, Emitter { builder, place }, has_sign, &divisions, edits)
            }
            (Method::Rough, NARROW) => {
                roughly::<NARROW>(stage, Emitter { builder, place }, &divisions, edits)
            }
            (Method::Rough, _) => {
                roughly::<WIDE>(stage, Emitter { builder, place }, &divisions, edits)
            }
        }
        all.extend(divisions);
    }
    let remarks = stage.remark("Multiplied", &all, "divisions that use a multiplier");
    Draft { body: edits.apply(builder.body), remarks }
}

fn exactly(
    stage: &Stage,
    mut words: Emitter<NARROW>,
    has_sign: bool,
    divisions: &[NodeId],
    edits: &mut Edits,
) {
    let (&Stage { body, facts, .. }, first, words) = (stage, words.place, &mut words);
    let divisor = body[divisions[0]].operands[1];
    let sign = has_sign.then(|| words.with(Binary::AShr, divisor, NARROW - 1));
    let magnitude = words.builder.with_sign(divisor, sign, first);
    let reciprocal = Reciprocal::new(words, magnitude);
    for &id in divisions {
        let (op, dividend) = (body[id].op.division().expect("a division"), body[id].operands[0]);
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

/// The divisions are unsigned.
fn roughly<const WIDTH: u32>(
    stage: &Stage,
    mut words: Emitter<WIDTH>,
    divisions: &[NodeId],
    edits: &mut Edits,
) {
    let (body, words) = (stage.body, &mut words);
    let divisor = body[divisions[0]].operands[1];
    let positive = words.builder.positive(divisor, words.place);
    let (most, early) =
        (words.builder.body.constant(WIDTH, -1), words.builder.hoisted(words.place, &[positive]));
    let multiplier = words.builder.divide(Binary::UDiv, most, positive, early);
    let mut remainders = IndexMap::new();
    for &id in divisions {
        words.place = body.place(id);
        let [quotient, remainder] =
            by_rough_multiplier(words, body[id].operands[0], divisor, multiplier);
        edits.replace(
            id,
            if body[id].op == Op::Divide(Binary::URem) { remainder } else { quotient },
        );
        remainders.insert(id, remainder);
    }
    for &id in &stage.order {
        if let Some(&remainder) = body.quotient_behind(id).and_then(|it| remainders.get(&it)) {
            edits.replace(id, remainder);
        }
    }
}

/// Whether a loop counts from a thread's place in the grid, and so mostly runs once.
fn strides_over_grid(Stage { body, oracle, .. }: &Stage, cycle: LoopId) -> bool {
    let counters = Counter::all(body, body.cfg[cycle].header);
    let starts =
        counters.filter(|it| body[it.start].divergent && body.constant_value(it.step).is_none());
    let is_read = body.indices(starts.map(|it| it.start));
    let is_block =
        |id: NodeId| body[id].operands.is_empty() && body[id].op == Op::Call(Callee::Accessor);
    body.ids().any(|id| {
        is_read[id.index()]
            && is_block(id)
            && oracle.is_launch_constant(body.moved_from(id).unwrap_or(id))
    })
}

/// What the vector unit and the scalar one have to do, in instructions.
#[derive(Clone, Copy, Default)]
struct Load {
    vector: u64,
    scalar: u64,
}

impl Load {
    fn of(body: &Body, order: &[NodeId], costs: &Costs, runs: impl Fn(Place) -> u64) -> Self {
        let mut load = Self::default();
        for &id in order {
            let is_scalar = costs.is_scalar(id) || matches!(body[id].op, Op::Branch(_));
            let unit = if is_scalar { &mut load.scalar } else { &mut load.vector };
            *unit += runs(body.place(id)) * u64::from(costs.of(id));
        }
        load
    }

    fn busiest(self) -> u64 {
        self.vector.max(self.scalar)
    }

    fn with(self, is_scalar: bool, setup: u64, saved: u64) -> Self {
        let (vector, scalar) = if is_scalar { (0, setup) } else { (setup, 0) };
        Self { vector: (self.vector + vector).saturating_sub(saved), scalar: self.scalar + scalar }
    }
}

struct Budget {
    /// If outermost loops run once.
    usual: Load,
    /// If every loop does whose trips are not known.
    least: Load,
    /// The most that that may come to. None if it may not grow.
    allowed: Option<u64>,
}

impl Budget {
    fn of(stage: &Stage, costs: &Costs) -> Self {
        let (Stage { body, order, oracle, .. }, untouched) = (stage, &*stage.facts.untouched);
        let before = untouched.schedule(&untouched.needed());
        let before = Load::of(untouched, &before, &Costs::new(untouched, *oracle, &before), |it| {
            costs.least_runs(it)
        });
        Self {
            usual: Load::of(body, order, costs, |it| costs.runs_in_one_trip(it)),
            least: Load::of(body, order, costs, |it| costs.least_runs(it)),
            allowed: (!body.guard.as_ref().is_some_and(|it| it.is_lean))
                .then(|| before.busiest() * ALLOWED / 100),
        }
    }

    /// An exact multiplier must save as much as it costs. Where AMD's scalar unit finds it, it is enough that the
    /// busier unit has less to do. A rough one is for a loop. Neither may lose much if loops run once.
    fn takes(
        &mut self,
        stage: &Stage,
        costs: &Costs,
        divisor: NodeId,
        divisions: &[NodeId],
    ) -> Option<Method> {
        let body = stage.body;
        let around = |id: &NodeId| body.cfg[body.place(*id).block].innermost;
        let is_invariant = |id: &NodeId| {
            around(id).is_none_or(|it| {
                body.is_available(divisor, body.before_loop(it)) && !strides_over_grid(stage, it)
            })
        };
        let count = |runs: &dyn Fn(Place) -> u64| {
            divisions
                .iter()
                .map(|id| if is_invariant(id) { runs(body.place(*id)) } else { 1 })
                .sum::<u64>()
        };
        let (usual, least) =
            (count(&|it| costs.runs_in_one_trip(it)), count(&|it| costs.least_runs(it)));
        let is_looped = divisions.iter().any(|id| around(id).is_some() && is_invariant(id));
        if stage.width(divisor) > NARROW {
            return (is_looped || divisions.len() > 1).then_some(Method::Rough);
        }
        let is_scalar = stage.oracle.target() == Target::Amdgpu && !body[divisor].divergent;
        if is_scalar && divisions.iter().all(|&id| !body[id].divergent) {
            return None;
        }
        let [usual_load, least_load] = [(self.usual, usual), (self.least, least)]
            .map(|it| it.0.with(is_scalar, SETUP, SAVED * it.1));
        let pays = SAVED * usual >= SETUP
            || is_scalar
                && self.allowed.is_some()
                && usual_load.busiest() < self.usual.vector + STOCK_SETUP;
        let is_allowed = |load: Load, spared| {
            self.allowed.is_some_and(|it| load.busiest() <= it.max(self.least.busiest()) + spared)
        };
        if pays
            && (usual == least
                || is_allowed(least_load, if is_scalar { STOCK_SETUP } else { STOCK_SETUP / 2 }))
        {
            (self.usual, self.least) = (usual_load, least_load);
            return Some(Method::Exact);
        }
        let rough = self.least.with(false, ROUGH_SETUP, ROUGH_SAVED * least);
        let is_unsigned =
            divisions.iter().all(|&id| body[id].op.division().is_some_and(|it| !it.is_signed()));
        (is_looped && is_unsigned && is_allowed(rough, 0)).then(|| {
            self.least = rough;
            Method::Rough
        })
    }
}

struct Emitter<'a, 'b, const WIDTH: u32> {
    builder: &'a mut Builder<'b>,
    place: Place,
}

impl<const WIDTH: u32> Words for Emitter<'_, '_, WIDTH> {
    type Word = NodeId;
    const WIDTH: u32 = WIDTH;

    fn constant(&mut self, value: u32) -> NodeId {
        self.builder.body.constant(WIDTH, value.into())
    }

    fn binary(&mut self, op: Binary, a: NodeId, b: NodeId) -> NodeId {
        self.builder.binary(op, a, b, self.place)
    }

    fn leading_zeros(&mut self, a: NodeId) -> NodeId {
        self.builder.make(Op::LeadingZeros, self.builder.body[a].ty, &[a], self.place)
    }

    fn choose(&mut self, a: NodeId, b: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        let condition =
            self.builder.compare(Predicate::LessOrEqual { signed: false }, a, b, self.place);
        self.builder.select(condition, [then, otherwise], self.place)
    }

    fn product(
        &mut self,
        factors: [NodeId; 2],
        addend: Option<NodeId>,
        from: u32,
        signed: bool,
    ) -> NodeId {
        let (builder, place) = (&mut *self.builder, self.place);
        let [a, b] =
            factors.map(|word| builder.factor(word, signed, builder.hoisted(place, &factors)));
        let mut whole = builder.binary(Binary::Mul, a, b, place);
        if let Some(addend) = addend {
            let addend = builder.resize(addend, 2 * WIDTH, false, place);
            whole = builder.add(whole, addend, place);
        }
        let from = builder.body.constant(2 * WIDTH, from.into());
        let shifted = builder.binary(Binary::LShr, whole, from, place);
        builder.resize(shifted, WIDTH, false, place)
    }
}
