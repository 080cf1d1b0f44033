//! An oracle for an edited body, so that a rewrite can run on another's result.
//!
//! LLVM's facts about a value may rest on anything that the value is computed from, flags
//! included, and an edit may drop a flag. So they are kept only where no such input has changed.
//! The facts of every other value follow from those of its operands, and rest on no flag.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::Interval;
use super::term::binary_bounds;
use crate::ir::{
    BackEnd, Binary, Body, Callee, Cast, Declaration, Facts, Limit, LoopId, NodeId, Op, Oracle,
    Target, Trips, TypeId, low_bits,
};
use crate::target::Processor;

pub struct Derived<'a> {
    original: &'a Body,
    /// It answers for `original`.
    llvm: &'a dyn Oracle,
    edited: &'a Body,
    /// For each node, whether it is new or computed from something that has changed.
    is_touched: OnceCell<Vec<bool>>,
    facts: RefCell<FxHashMap<NodeId, Facts>>,
    /// Further bounds, by node.
    bounds: Vec<Option<Interval>>,
}

impl<'a> Derived<'a> {
    pub fn new(original: &'a Body, llvm: &'a dyn Oracle, edited: &'a Body) -> Self {
        let (is_touched, facts, bounds) = Default::default();
        Self { original, llvm, edited, is_touched, facts, bounds }
    }

    /// The same oracle, which also knows these bounds.
    pub fn within(&self, bounds: Vec<Option<Interval>>) -> Self {
        let (is_touched, facts) = (self.is_touched.clone(), self.facts.clone());
        Self { is_touched, facts, bounds, ..*self }
    }

    fn narrowed(&self, id: NodeId, facts: Facts) -> Facts {
        let Some(&Some(bounds)) = self.bounds.get(id.index()) else { return facts };
        let Interval { min, max } = bounds.within(facts.into());
        let width = self.edited.width(id).expect("facts are about integers");
        Facts { zeros: low_bits(facts.zeros | clear_above(min, max), width), min, max }
    }

    fn find_touched(&self) -> Vec<bool> {
        let body = self.edited;
        let mut is_touched: Vec<_> = body.ids().map(|id| !body.is_original(id)).collect();
        let (mut users, mut pending) = (vec![Vec::new(); body.len()], Vec::new());
        for user in self.original.ids() {
            pending.extend(body.is_weaker(user, self.original).then_some(user));
            let operands = body[user].operands.iter().zip(&self.original[user].operands);
            // What is known of a value that comes from memory doesn't rest on its address.
            let counts = |operand: NodeId| match body[user].op {
                Op::Load | Op::Atomic | Op::Call(Callee::Buffer) => false,
                Op::Call(_) => body.space(operand).is_none(),
                _ => true,
            };
            for (&now, before) in operands.filter(|pair| counts(*pair.0)) {
                if now == *before { users[now.index()].push(user) } else { pending.push(user) }
            }
        }
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_touched[id.index()], true) {
                pending.append(&mut users[id.index()]);
            }
        }
        is_touched
    }

    /// Whether a node is new, or computed from something that has changed.
    pub fn is_touched(&self, id: NodeId) -> bool {
        self.is_touched.get_or_init(|| self.find_touched())[id.index()]
    }

    fn known(&self, id: NodeId) -> Option<Facts> {
        match self.is_touched(id) {
            true => self.facts.borrow().get(&id).copied(),
            false => Some(self.llvm.facts(id)),
        }
    }

    /// The integers whose facts give this one's. A phi has none, so there is no cycle.
    fn inputs(&self, id: NodeId) -> &[NodeId] {
        let node = &self.edited[id];
        match node.op {
            Op::Binary(_) | Op::Cast(_) | Op::Barrier => &node.operands,
            Op::Select => &node.operands[1..],
            _ => &[],
        }
    }
}

/// The facts of a result of `width` bits. The first input has `input_width`.
fn derive(op: Op, width: u32, input_width: u32, inputs: &[Facts]) -> Facts {
    let low = |bits: u32| if bits == 0 { 0 } else { low_bits(-1, bits.min(width)) };
    let clear = |facts: Facts| facts.zeros.trailing_ones();
    let (bounds, zeros) = match (op, inputs) {
        (Op::Constant(value), _) => (Some(Interval::point(value)), !value),
        (Op::Barrier | Op::Cast(Cast::SExt | Cast::Trunc), &[a]) => (Some(a.into()), a.zeros),
        (Op::Cast(Cast::ZExt), &[a]) => {
            (if a.min >= 0 { Some(a.into()) } else { Interval::unsigned(input_width) }, a.zeros)
        }
        (Op::Select, &[a, b]) => (Some(Interval::from(a).union(b.into())), a.zeros & b.zeros),
        (Op::Binary(op), &[a, b]) => {
            let (left, right) = (Interval::from(a), Interval::from(b));
            match op {
                Binary::Add => (left.add(right), low(clear(a).min(clear(b)))),
                Binary::Sub => (left.sub(right), low(clear(a).min(clear(b)))),
                Binary::Mul => (left.mul(right), low(clear(a) + clear(b))),
                Binary::Shl if b.min == b.max && (0..width.min(127).into()).contains(&b.min) => {
                    (left.mul(Interval::point(1 << b.min)), a.zeros << b.min | low(b.min as u32))
                }
                Binary::And => (binary_bounds(op, left, right, width), a.zeros | b.zeros),
                Binary::Or | Binary::Xor => {
                    (binary_bounds(op, left, right, width), a.zeros & b.zeros)
                }
                _ => (binary_bounds(op, left, right, width), 0),
            }
        }
        _ => (None, 0),
    };
    // A result that fits has not wrapped.
    let Interval { min, max } =
        bounds.filter(|bounds| bounds.fits(width, true)).unwrap_or(Interval::signed(width));
    Facts { zeros: low_bits(zeros | clear_above(min, max), width), min, max }
}

/// The high bits that no value between two bounds has.
fn clear_above(min: i128, max: i128) -> i128 {
    if min >= 0 { -1 << (i128::BITS - max.leading_zeros()) } else { 0 }
}

impl Oracle for Derived<'_> {
    fn facts(&self, integer: NodeId) -> Facts {
        let width = |id| self.edited.width(id).expect("facts are about integers");
        let mut pending = Vec::new();
        loop {
            if let Some(facts) = self.known(integer) {
                return self.narrowed(integer, facts);
            }
            let id = pending.pop().unwrap_or(integer);
            let inputs = self.inputs(id);
            if let Some(&input) = inputs.iter().find(|&&input| self.known(input).is_none()) {
                pending.extend([id, input]);
                continue;
            }
            let known: Vec<_> = inputs.iter().filter_map(|&input| self.known(input)).collect();
            let input_width = inputs.first().map_or(0, |&input| width(input));
            let facts = derive(self.edited[id].op, width(id), input_width, &known);
            self.facts.borrow_mut().insert(id, facts);
        }
    }

    /// Rewrites add no load, store or variable.
    fn alignment(&self, node: NodeId) -> u64 {
        self.edited.alignments.get(&node).copied().unwrap_or_else(|| self.llvm.alignment(node))
    }

    fn can_raise_alignment(&self, global: NodeId) -> bool {
        self.llvm.can_raise_alignment(global)
    }

    fn name(&self, node: NodeId) -> String {
        match self.edited.is_original(node) {
            true => self.llvm.name(node),
            false => format!("%new.{}", node.index()),
        }
    }

    fn declaration(&self, pointer: NodeId) -> Option<Declaration> {
        self.edited.is_original(pointer).then(|| self.llvm.declaration(pointer))?
    }

    fn target(&self) -> Target {
        self.llvm.target()
    }

    fn is_kernel(&self) -> bool {
        self.llvm.is_kernel()
    }

    fn processor(&self) -> &'static Processor {
        self.llvm.processor()
    }

    fn back_end(&self) -> BackEnd {
        self.llvm.back_end()
    }

    fn threads(&self) -> Option<u32> {
        self.llvm.threads()
    }

    /// An edit makes no value poison that was not.
    fn is_defined(&self, value: NodeId, at: NodeId) -> bool {
        [value, at].iter().all(|&id| self.edited.is_original(id)) && self.llvm.is_defined(value, at)
    }

    fn is_launch_constant(&self, value: NodeId) -> bool {
        self.edited.is_original(value) && self.llvm.is_launch_constant(value)
    }

    fn can_be_copied(&self) -> bool {
        self.llvm.can_be_copied()
    }

    fn can_merge_calls(&self, calls: [NodeId; 2]) -> bool {
        self.llvm.can_merge_calls(calls)
    }

    fn trips(&self, cycle: LoopId) -> Trips {
        self.llvm.trips(cycle)
    }

    fn is_legal_offset(&self, accessed: TypeId, space: u32, offset: i128) -> bool {
        self.llvm.is_legal_offset(accessed, space, offset)
    }

    fn is_noop_cast(&self, from: u32, to: u32) -> bool {
        self.llvm.is_noop_cast(from, to)
    }

    fn report(&self, limit: Limit) {
        self.llvm.report(limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::fixture::Fixture;
    use crate::ir::{Flags, wrap};

    const WIDTH: u32 = 4;

    /// The best facts of each set of evenly spaced values, with the values.
    fn samples() -> Vec<(Facts, Vec<i128>)> {
        let ends = (-8..8).flat_map(|min| (min..8).map(move |max| (min, max)));
        let sets = ends.flat_map(|(min, max)| [1, 2, 4].map(|gap| (min..=max).step_by(gap)));
        let describe = |values: Vec<i128>| {
            let zeros = low_bits(values.iter().fold(-1, |zeros, value| zeros & !value), WIDTH);
            (Facts { zeros, min: values[0], max: values[values.len() - 1] }, values)
        };
        sets.map(|set| describe(set.collect())).collect()
    }

    fn assert_holds(facts: Facts, value: i128, op: Op) {
        let holds = (facts.min..=facts.max).contains(&value) && facts.zeros & value == 0;
        assert!(holds, "{op:?} gives {value}, against {facts:?}");
    }

    #[test]
    fn derived_facts_hold_for_every_small_input() {
        type Evaluate = fn(i128, i128) -> Option<i128>;
        let operations: [(Op, Evaluate); 9] = [
            (Op::Binary(Binary::Add), |a, b| Some(a + b)),
            (Op::Binary(Binary::Sub), |a, b| Some(a - b)),
            (Op::Binary(Binary::Mul), |a, b| Some(a * b)),
            (Op::Binary(Binary::Shl), |a, b| (0..4).contains(&b).then(|| a << b)),
            (Op::Binary(Binary::And), |a, b| Some(a & b)),
            (Op::Binary(Binary::Or), |a, b| Some(a | b)),
            (Op::Binary(Binary::Xor), |a, b| Some(a ^ b)),
            (Op::Select, |a, _| Some(a)),
            (Op::Select, |_, b| Some(b)),
        ];
        let samples = samples();
        for (a, values) in &samples {
            for (cast, width) in [(Cast::SExt, 6), (Cast::ZExt, 6), (Cast::Trunc, 2)] {
                let facts = derive(Op::Cast(cast), width, WIDTH, &[*a]);
                for &value in values {
                    let value = if cast == Cast::ZExt { low_bits(value, WIDTH) } else { value };
                    assert_holds(facts, wrap(value, width), Op::Cast(cast));
                }
            }
            for ((b, others), (op, evaluate)) in
                samples.iter().flat_map(|b| operations.map(|it| (b, it)))
            {
                let facts = derive(op, WIDTH, WIDTH, &[*a, *b]);
                let results =
                    values.iter().flat_map(|&x| others.iter().map(move |&y| evaluate(x, y)));
                results.flatten().for_each(|result| assert_holds(facts, wrap(result, WIDTH), op));
            }
        }
    }

    #[test]
    fn new_nodes_and_their_users_get_facts_from_their_operands() {
        let mut function = Fixture::default();
        let lane = function.lane(32);
        let sum = function.binary(Binary::Add, Flags::empty(), lane, 1);
        let machine = function.finish();
        let mut body = machine.body.clone();
        let (mask, place) = (body.constant(32, 0x70), body.place(sum));
        let masked = body.add(Op::Binary(Binary::And), body[lane].ty, &[lane, mask], place);
        body.set_operand(sum, 0, masked);
        let oracle = Derived::new(&machine.body, &machine, &body);
        assert_eq!(Interval::from(oracle.facts(sum)), Interval { min: 1, max: 0x71 });
        assert_eq!(oracle.facts(masked), Facts { zeros: low_bits(!0x70, 32), min: 0, max: 0x70 });
    }
}
