//! Divides only the first of consecutive elements, and counts on from there.
//!
//! ```text
//!   %q0, %r0 = %i / %n, %i % %n
//!   %q1 = udiv (%i + 1), %n          =>    %q1, %r1 = %r0 + 1 == %n ? (%q0 + 1, 0) : (%q0, %r0 + 1)
//!   %c1 = urem %q1, %m                     ; the same again, with %q1 - %q0 for 1
//! ```
//!
//! Let a dividend be 0 or 1 more than an earlier one, with no wrap. The earlier remainder is below the
//! divisor, so with that step it is at most the divisor, and carries only if it is the same. The earlier
//! division has run by then, and its dividend is not poison unless the later one is. It loses any `exact`.

use rustc_hash::FxHashMap;

use crate::emit::{Builder, Edits};
use crate::facts::{Atoms, as_unsigned};
use crate::ir::{Binary, NodeId, Op, Place, low_bits};
use crate::plan::stage::{Draft, Stage};

#[derive(Clone, Copy)]
struct Divided {
    division: NodeId,
    /// The new quotient and remainder, once they are wanted.
    results: Option<[NodeId; 2]>,
}

/// A divisor, and the sum of a dividend.
type Key = (NodeId, Atoms, i128);

struct Counting<'a> {
    stage: &'a Stage<'a>,
    builder: Builder<'a>,
    edits: Edits,
    divided: FxHashMap<Key, Divided>,
    /// For a quotient that was counted: the old one before it, and the step from that.
    steps: FxHashMap<NodeId, (NodeId, NodeId)>,
}

pub fn count(stage: &Stage) -> Draft {
    let (body, (edits, divided, steps)) = (stage.body, Default::default());
    let mut it = Counting { stage, builder: stage.builder(), edits, divided, steps };
    let mut remainders = FxHashMap::default();
    let mut counted = Vec::new();
    for &id in stage.order.iter().filter(|&&id| stage.facts.is_ranged(id) && stage.width(id) > 1) {
        if let Op::Divide(op @ (Binary::UDiv | Binary::URem)) = body[id].op {
            let results = it.after_an_earlier(id);
            if let Some([quotient, remainder]) = results {
                it.edits.replace(id, if op.is_remainder() { remainder } else { quotient });
                remainders.insert(id, remainder);
                counted.push(id);
            }
            let key = it.key(body[id].operands[0], id);
            it.divided.entry(key).or_insert(Divided { division: id, results });
        } else if let Some(&remainder) = body.quotient_behind(id).and_then(|it| remainders.get(&it))
        {
            it.edits.replace(id, remainder);
        }
    }
    let remarks = stage.remark("Counted", &counted, "divisions that count on from a neighbour");
    Draft { body: it.edits.apply(it.builder.body), remarks }
}

impl Counting<'_> {
    fn key(&self, dividend: NodeId, division: NodeId) -> Key {
        let sum = self.stage.facts.sum(dividend);
        (self.stage.body[division].operands[1], sum.atoms, sum.offset)
    }

    /// The key of the division before this one, and the step from its dividend.
    fn earlier(&mut self, id: NodeId) -> Option<(Key, NodeId)> {
        let Stage { body, facts, .. } = *self.stage;
        let (dividend, width) = (body[id].operands[0], self.stage.width(id));
        if let Some(&(before, step)) = self.steps.get(&dividend) {
            let key = self.key(before, id);
            let is_it = body[self.divided.get(&key)?.division].operands[0] == before;
            return is_it.then_some((key, step));
        }
        let (divisor, atoms, offset) = self.key(dividend, id);
        let key = (divisor, atoms, offset - 1);
        let before = body[self.divided.get(&key)?.division].operands[0];
        let most =
            as_unsigned(facts.of(before), width).max.min(low_bits(!facts.zeros(before), width));
        let own = facts.sum(dividend).steps;
        let is_defined = |it: &NodeId| own.contains(it) || facts.flags_always_hold(*it);
        (most < low_bits(-1, width) && facts.sum(before).steps.iter().all(is_defined))
            .then(|| (key, self.builder.body.constant(width, 1)))
    }

    fn after_an_earlier(&mut self, id: NodeId) -> Option<[NodeId; 2]> {
        let (body, (key, step)) = (self.stage.body, self.earlier(id)?);
        let (place, before) = (body.place(id), self.divided[&key].division);
        body.dominates(body.place(before), place).then_some(())?;
        let [quotient, remainder] = self.results(&key, body.place(before));
        let more = self.builder.add(remainder, step, place);
        let (remainder, carry) = self.builder.wrapped(more, key.0, place);
        if [before, id].iter().all(|&it| body[it].op == Op::Divide(Binary::UDiv)) {
            self.steps.insert(id, (before, carry));
        }
        Some([self.builder.add(quotient, carry, place), remainder])
    }

    fn results(&mut self, key: &Key, place: Place) -> [NodeId; 2] {
        let (builder, divided) =
            (&mut self.builder, self.divided.get_mut(key).expect("it was found"));
        *divided.results.get_or_insert_with(|| {
            let node = &self.stage.body[divided.division];
            let [dividend, divisor] = [node.operands[0], node.operands[1]];
            if node.op == Op::Divide(Binary::URem) {
                return [builder.divide(Binary::UDiv, dividend, divisor, place), divided.division];
            }
            builder.body.drop_flags(divided.division);
            let after = self.stage.body.after(divided.division).expect("it is no terminator");
            let product = builder.binary(Binary::Mul, divided.division, divisor, after);
            [divided.division, builder.binary(Binary::Sub, dividend, product, after)]
        })
    }
}
