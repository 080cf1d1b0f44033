//! The one cost of IR: the instructions of a node, and how often it runs. It only ranks plans and the
//! choices of rewrites, so it need not be exact.

use super::access::space;
use crate::facts::{Facts, Interval, NARROW, WIDE};
use crate::ir::{
    Binary, Body, Callee, Cast, LoopId, NodeId, Op, Oracle, Place, Shape, Target, Trips, TypeId,
    VectorOp,
};

/// A factor that has this mask takes a product of 24 bits.
pub const MASK: i128 = (1 << 24) - 1;
/// What a loop is taken to run if its trips are not known.
const ASSUMED_TRIPS: u32 = 4;

/// The instructions of an unsigned division by a variable, for each word.
const DIVISION: u32 = 12;
/// What a signed one takes more, for the magnitudes and the sign.
const SIGNS: u32 = 7;
/// Those of one that can't take the back end's short way.
const LONG_DIVISION: u32 = 100;
/// Those that ptxas gives a `createpolicy`.
const POLICY: u32 = 5;

pub struct Costs<'a> {
    pub body: &'a Body,
    /// Whether a node is a constant step that its users fold into their offsets.
    folded: Vec<bool>,
    /// Whether a node is computed from more than the kernel's parameters. ptxas mostly keeps that in each lane.
    is_derived: Vec<bool>,
    /// How often each loop's header runs in all.
    frequencies: Vec<u32>,
    least_frequencies: Vec<u32>,
    target: Target,
    /// How many other instructions a product of 32 bits is worth.
    multiply: u32,
    /// With these, a node costs what it will once its ranges are used.
    narrowed: Option<&'a Facts<'a>>,
}

fn frequencies(body: &Body, oracle: &dyn Oracle, assumed: u32) -> Vec<u32> {
    let mut found: Vec<u32> = Vec::new();
    for (index, cycle) in body.cfg.loops.iter().enumerate() {
        let Trips { exact, most } = oracle.trips(LoopId::new(index));
        let trips = exact.unwrap_or(most.map_or(assumed, |most| most.min(assumed)));
        found.push(
            cycle.parent.map_or(1, |outer| found[outer.index()]).saturating_mul(trips.max(1)),
        );
    }
    found
}

impl<'a> Costs<'a> {
    pub fn new(body: &'a Body, oracle: &dyn Oracle, order: &[NodeId]) -> Self {
        let mut folded = vec![false; body.len()];
        let mut has_other_user = vec![false; body.len()];
        for &id in order.iter().rev() {
            let node = &body[id];
            let is_constant_step = match (node.op, &node.operands[..]) {
                (Op::Gep(source), &[_, index]) => body.constant_value(index).is_some_and(|count| {
                    let offset = count.saturating_mul(body.types[source].bytes.unwrap_or(0).into());
                    oracle.is_legal_offset(source, body.space(id).unwrap_or(0), offset)
                }),
                (Op::Binary(Binary::Add), &[_, offset]) => {
                    !has_other_user[id.index()]
                        && body.constant_value(offset).is_some_and(super::buffer::Buffer::can_fold)
                }
                _ => false,
            };
            folded[id.index()] = is_constant_step;
            if node.op != Op::Call(Callee::Buffer) {
                node.operands.iter().for_each(|operand| has_other_user[operand.index()] = true);
            }
        }
        let mut is_derived = vec![false; body.len()];
        for &id in order.iter().filter(|_| oracle.target() == Target::Nvptx) {
            let node = &body[id];
            is_derived[id.index()] = match node.op {
                Op::Load => {
                    !node.divergent && !oracle.is_launch_constant(body.moved_from(id).unwrap_or(id))
                }
                Op::Call(_) => true,
                _ => node.operands.iter().any(|it| is_derived[it.index()]),
            };
        }
        Self {
            body,
            folded,
            is_derived,
            frequencies: frequencies(body, oracle, ASSUMED_TRIPS),
            least_frequencies: frequencies(body, oracle, 1),
            narrowed: None,
            target: oracle.target(),
            multiply: oracle.processor().timing.multiply,
        }
    }

    pub fn once_narrowed(facts: &'a Facts) -> Self {
        Self { narrowed: Some(facts), ..Self::new(&facts.body, facts.oracle, &facts.order) }
    }

    /// How often a lane passes a place, with every branch taken.
    pub fn runs(&self, place: Place) -> u64 {
        self.body.cfg[place.block].innermost.map_or(1, |id| self.frequencies[id.index()].into())
    }

    /// The same on one trip of the outermost loop, which is all that a grid-stride loop mostly has.
    pub fn runs_in_one_trip(&self, place: Place) -> u64 {
        let outermost = self.body.cfg.loops_around(place.block).last();
        self.runs(place) / outermost.map_or(1, |id| self.frequencies[id.index()].into())
    }

    /// The same if every loop runs once, unless its trips are known.
    pub fn least_runs(&self, place: Place) -> u64 {
        self.body.cfg[place.block]
            .innermost
            .map_or(1, |id| self.least_frequencies[id.index()].into())
    }

    pub fn is_folded(&self, id: NodeId) -> bool {
        self.folded[id.index()]
    }

    /// The 32-bit words of a value.
    fn words(&self, id: NodeId) -> u32 {
        let ty = &self.body.types[self.body[id].ty];
        match ty.shape {
            Shape::Integer(1) => 0,
            // ptxas keeps shared addresses in 32 bits, whatever the data layout says.
            Shape::Pointer { space: space::LDS, .. } => 1,
            _ => ty.bytes.map_or(0, |bytes| bytes.div_ceil(4).min(1 << 12) as u32),
        }
    }

    /// Whether each lane has a copy of a value.
    pub fn is_in_lanes(&self, id: NodeId) -> bool {
        self.body[id].divergent || self.is_derived[id.index()]
    }

    /// The per-lane registers that a value takes while it is live.
    pub fn registers(&self, id: NodeId) -> u32 {
        let node = &self.body[id];
        let is_scalar =
            !self.is_in_lanes(id) && (self.body.width(id).is_some() || node.place.is_none());
        if is_scalar && self.target != Target::Other
            || node.place.is_none() && node.op != Op::Argument
        {
            0
        } else {
            self.words(id)
        }
    }

    /// Whether AMD's scalar unit runs it.
    pub fn is_scalar(&self, id: NodeId) -> bool {
        self.target == Target::Amdgpu && !self.body[id].divergent
    }

    pub fn passes_l1(&self, id: NodeId) -> bool {
        let node = &self.body[id];
        let is_far = |pointer: usize| self.body.space(node.operands[pointer]) != Some(space::LDS);
        match node.op {
            Op::Load | Op::Atomic => node.divergent && is_far(0),
            Op::Store => is_far(1),
            Op::Call(Callee::Buffer) => node.divergent,
            _ => false,
        }
    }

    /// The words that a node computes with, and whether it must mind their signs.
    fn operands(&self, id: NodeId) -> (u32, bool) {
        let (node, words) = (&self.body[id], self.words(id).max(1));
        let is_signed = node.op.division().is_some_and(Binary::is_signed);
        let Some(facts) = self.narrowed.filter(|it| it.is_ranged(id) && (words > 1 || is_signed))
        else {
            return (words, is_signed);
        };
        let ranged = (0..node.operands.len()).filter(|&it| facts.is_ranged(node.operands[it]));
        let all = ranged.map(|it| facts.operand(id, it)).fold(Interval::point(0), Interval::union);
        let fits = |range: Interval| range.fits(NARROW, range.min < 0);
        // Only a division needs more of its operands than of its result.
        let is_narrow = fits(all)
            || match node.op.division() {
                Some(op) => !op.is_signed() && facts.operand(id, 0).fits(NARROW - 1, false),
                None => fits(facts.of(id)),
            };
        (if is_narrow { 1 } else { words }, is_signed && all.min < 0)
    }

    /// Whether an index is a product with a stride that a shift has made count bytes.
    fn is_strided(&self, element: TypeId, index: NodeId) -> bool {
        let body = self.body;
        let is_shifted = |&id: &NodeId| {
            let id = if matches!(body[id].op, Op::Cast(_)) { body[id].operands[0] } else { id };
            body[id].op == Op::Binary(Binary::Shl) && !body[id].divergent
        };
        body.types[element].bytes == Some(1)
            && body[index].op == Op::Binary(Binary::Mul)
            && body.width(index) == Some(WIDE)
            && body[index].operands.iter().any(is_shifted)
    }

    /// The instructions of a node, in its unit. It knows the shapes that narrowing makes.
    pub fn of(&self, id: NodeId) -> u32 {
        let (body, node) = (self.body, &self.body[id]);
        let is_known = |facts: &Facts| facts.is_ranged(id) && facts.of(id).as_point().is_some();
        let is_masked = |&id: &NodeId| {
            body[id].op == Op::Binary(Binary::And)
                && body.constant_value(body[id].operands[1]) == Some(MASK)
        };
        let is_word = |&id: &NodeId| {
            matches!(body[id].op, Op::Cast(Cast::SExt | Cast::ZExt) | Op::Constant(_))
        };
        let words = || self.operands(id).0;
        match (node.op, &node.operands[..]) {
            _ if self.is_folded(id) || is_masked(&id) || self.narrowed.is_some_and(is_known) => 0,
            (Op::Phi | Op::Freeze | Op::Barrier | Op::Opaque | Op::Call(Callee::Debug), _) => 0,
            (Op::Cast(Cast::ZExt | Cast::Trunc | Cast::AddressSpace), _) => 0,
            (Op::Call(Callee::Policy(_)), _) => POLICY,
            (op, _) if op.division().is_some() => {
                let (words, has_sign) = self.operands(id);
                let is_constant = matches!(op, Op::Binary(_));
                if words > 1 && body.is_long_division(id) {
                    return LONG_DIVISION;
                }
                if is_constant {
                    4 * words * words
                } else {
                    (DIVISION + SIGNS * u32::from(has_sign)) * words
                }
            }
            (Op::Binary(Binary::Mul), sides) if sides.iter().any(is_masked) => 1,
            (Op::Binary(Binary::Mul), sides) if sides.iter().all(is_word) => self.multiply,
            (Op::Binary(Binary::Mul), _) => self.multiply * (2 * words() - 1),
            // One instruction shifts and adds.
            (Op::Binary(Binary::Add), &[a, _]) if body[a].op == Op::Binary(Binary::Shl) => 0,
            (Op::Binary(Binary::Shl), _) => 1,
            (Op::Binary(_) | Op::Select, _) => words(),
            (Op::Tested { signed }, _) => self.words(id) << u32::from(signed),
            (Op::Vector(VectorOp::Insert | VectorOp::Extract | VectorOp::Shuffle), _) => 0,
            (Op::Vector(op), &[first, ..]) => {
                let (width, length) = body.types.vector(body[first].ty).unwrap_or((NARROW, 1));
                let divides =
                    matches!(op, VectorOp::Binary(op) if Op::Binary(op).division().is_some());
                let each = width.div_ceil(NARROW) * if divides { DIVISION } else { 1 };
                length * if body.is_long_division(id) { LONG_DIVISION } else { each }
            }
            // One multiplies the low words of a row and its stride, and adds a pointer.
            (Op::Gep(step), &[_, index]) if self.is_strided(step, index) => {
                u32::from(self.target != Target::Amdgpu)
            }
            // One instruction extends a word, scales it and adds it.
            (Op::Gep(_), [_, index]) if self.target == Target::Nvptx && is_word(index) => 1,
            (Op::Gep(step), &[base, index]) if self.target == Target::Amdgpu => {
                let is_extended = body[index].op == Op::Cast(Cast::ZExt);
                let is_lane_offset =
                    is_extended && !body[base].divergent && body.types[step].bytes == Some(1);
                // AMDGPU must clear the upper half of any other.
                if is_lane_offset { 0 } else { 1 + u32::from(is_extended) }
            }
            (Op::Gep(_), [_, indices @ ..]) => {
                let variables = indices.iter().filter(|&&it| body.constant_value(it).is_none());
                (variables.count() as u32).max(1) * words()
            }
            _ => 1,
        }
    }
}
