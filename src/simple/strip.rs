//! Computes an index less the offset of its form, with the operations that it was written in.
//!
//! Nothing here knows when an extension distributes. It guesses that a value is, say, the sum
//! of its extended operands, and compares the forms. Forms that are equal have equal values, so
//! the value less its offset is then the sum of the operands less theirs. Where no guess holds,
//! the form itself is expanded.
//!
//! New instructions have no flags, and read only values whose poison would have reached the
//! old index.

use rustc_hash::FxHashMap;

use crate::address::{Decomposer, Form};
use crate::emit::{Builder, Defined, Expander};
use crate::ir::{Binary, Cast, NodeId, Op, Place};

/// An integer, extended or truncated to a width.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct View {
    pub node: NodeId,
    pub width: u32,
    pub signed: bool,
}

impl View {
    pub fn form(self, decomposer: &mut Decomposer) -> Form {
        decomposer.resized(self.node, self.width, self.signed)
    }
}

/// How a view follows from views of its instruction's operands, up to a constant.
#[derive(Clone, Copy)]
enum Spelling {
    Same(View),
    Sum(View, View),
    Difference(View, View),
    /// A `mul` or a `shl`, with its constant operand.
    Scaled(View, Binary, i128),
}

impl Spelling {
    fn inputs(self) -> impl Iterator<Item = View> {
        let (first, second) = match self {
            Spelling::Same(a) | Spelling::Scaled(a, ..) => (a, None),
            Spelling::Sum(a, b) | Spelling::Difference(a, b) => (a, Some(b)),
        };
        std::iter::once(first).chain(second)
    }

    fn form(self, decomposer: &mut Decomposer) -> Form {
        match self {
            Spelling::Same(a) => a.form(decomposer),
            Spelling::Sum(a, b) => a.form(decomposer).plus(1, &b.form(decomposer)),
            Spelling::Difference(a, b) => a.form(decomposer).plus(-1, &b.form(decomposer)),
            Spelling::Scaled(a, Binary::Shl, bits) => a.form(decomposer).scaled(1 << bits),
            Spelling::Scaled(a, _, factor) => a.form(decomposer).scaled(factor),
        }
    }
}

pub struct Stripper<'a, 'b> {
    pub decomposer: &'a mut Decomposer<'b>,
    pub builder: Builder<'b>,
    /// The views that have a rule. Each is computed once, no later than its instruction.
    stripped: FxHashMap<View, NodeId>,
}

impl<'a, 'b> Stripper<'a, 'b> {
    pub fn new(decomposer: &'a mut Decomposer<'b>) -> Self {
        let builder = Builder::new(decomposer.facts);
        Self { decomposer, builder, stripped: FxHashMap::default() }
    }

    /// An index for a GEP at `place`. Sign-extended, it is the view less its offset.
    pub fn index(&mut self, view: View, place: Place) -> NodeId {
        let own_type = self.decomposer.body[view.node].ty;
        if view.form(self.decomposer).as_constant().is_some() {
            let body = &mut self.builder.body;
            return body.constant(body.width(view.node).expect("an integer"), 0);
        }
        self.follow_rules(view);
        let value = self.value(view, place);
        // A GEP that extended its index can go on doing so.
        let body = &self.builder.body;
        match (body[value].op, &body[value].operands[..]) {
            (Op::Cast(Cast::SExt), &[narrow]) if body[narrow].ty == own_type => narrow,
            _ => value,
        }
    }

    fn follow_rules(&mut self, top: View) {
        let mut pending = vec![(top, None)];
        while let Some((view, rule)) = pending.pop() {
            if self.stripped.contains_key(&view) {
                continue;
            }
            if let Some(rule) = rule {
                let value = self.apply(rule, view);
                self.stripped.insert(view, value);
            } else if let Some(rule) = self.rule(view) {
                pending.push((view, Some(rule)));
                pending.extend(rule.inputs().map(|input| (input, None)));
            }
        }
    }

    /// None if the view has no offset, is nothing else, or fits no guess.
    fn rule(&mut self, view: View) -> Option<Spelling> {
        let form = view.form(self.decomposer);
        let is_instruction = self.decomposer.body[view.node].place.is_some();
        if form.offset == 0 || form.terms.is_empty() || !is_instruction {
            return None;
        }
        [view.signed, !view.signed].into_iter().find_map(|signed| {
            self.guess(View { signed, ..view }).filter(|rule| rule.form(self.decomposer) == form)
        })
    }

    fn guess(&mut self, view: View) -> Option<Spelling> {
        let body = self.decomposer.body;
        let node = &body[view.node];
        let operand = |index: usize| View { node: node.operands[index], ..view };
        let mut constant = |index| operand(index).form(self.decomposer).as_constant();
        Some(match node.op {
            Op::Cast(_) => Spelling::Same(operand(0)),
            // ~x is -1 - x.
            Op::Binary(Binary::Xor) if body.constant_value(node.operands[1]) == Some(-1) => {
                Spelling::Difference(operand(1), operand(0))
            }
            Op::Binary(Binary::Add | Binary::Or | Binary::Xor) => {
                Spelling::Sum(operand(0), operand(1))
            }
            Op::Binary(Binary::Sub) => Spelling::Difference(operand(0), operand(1)),
            Op::Binary(Binary::Mul) => match constant(1) {
                Some(factor) => Spelling::Scaled(operand(0), Binary::Mul, factor),
                None => Spelling::Scaled(operand(1), Binary::Mul, constant(0)?),
            },
            Op::Binary(Binary::Shl) => {
                let bits = constant(1).filter(|bits| (0..view.width.into()).contains(bits))?;
                Spelling::Scaled(operand(0), Binary::Shl, bits)
            }
            _ => return None,
        })
    }

    fn apply(&mut self, rule: Spelling, view: View) -> NodeId {
        let place = self.decomposer.body.place(view.node);
        let zero = self.builder.body.constant(view.width, 0);
        let (op, a, b) = match rule {
            Spelling::Same(a) => return self.value(a, place),
            Spelling::Sum(a, b) => (Binary::Add, self.value(a, place), self.value(b, place)),
            Spelling::Difference(a, b) => (Binary::Sub, self.value(a, place), self.value(b, place)),
            Spelling::Scaled(a, op, by) => {
                (op, self.value(a, place), self.builder.body.constant(view.width, by))
            }
        };
        match op {
            Binary::Add | Binary::Sub if b == zero => a,
            Binary::Add if a == zero => b,
            _ => {
                let value = self.builder.binary(op, a, b, place);
                self.builder.body.set_origin(value, view.node);
                value
            }
        }
    }

    /// The view less its offset, for a user at `place`.
    fn value(&mut self, view: View, place: Place) -> NodeId {
        if let Some(&value) = self.stripped.get(&view) {
            return value;
        }
        let form = view.form(self.decomposer);
        if form.terms.is_empty() {
            return self.builder.body.constant(view.width, 0);
        }
        if form.offset == 0 {
            return self.builder.resize(view.node, view.width, view.signed, place);
        }
        let defined = Defined::under(self.decomposer, [view.node]);
        let mut expander = Expander::new(&mut self.builder, self.decomposer, &defined, place);
        let (value, offset) = expander.emit_near(&form.with_offset(0), true);
        assert_eq!(offset, 0, "only values with no offset were reused");
        // Metadata such as `!prof` is valid only on the same kind of instruction.
        let (body, old) = (&mut self.builder.body, &self.decomposer.body[view.node]);
        if old.place.is_some() && body[value].op == old.op {
            body.set_origin(value, view.node);
        }
        value
    }
}
