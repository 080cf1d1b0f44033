//! Finds the form of a value from those of its operands, and remembers it.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::recurrence::{ByStep, Recurrence};
use super::{EXACT, Form, Term, TermId, Terms, promise};
use crate::facts::Facts;
use crate::ir::{BlockId, Body, Cast, Flags, Limit, NodeId, Op, Oracle, Stride};

/// In a longer chain, a shallow form starts from a pointer in between.
const MAX_GEPS: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Take phis that advance together as their start plus one shared term.
    pub recurrences: bool,
    /// The addresses that `assume-no-wrap` makes its promise about.
    pub promised: &'a [NodeId],
}

/// What is known of one node.
#[derive(Clone, Debug)]
pub(super) struct Forms {
    /// At the node's own width.
    pub bits: Form,
    /// Exact forms, where more is known than that they extend `bits`.
    pub signed: Option<Form>,
    pub unsigned: Option<Form>,
    /// For a pointer: every step from the root is `inbounds`.
    pub in_bounds: bool,
}

impl From<Form> for Forms {
    fn from(bits: Form) -> Self {
        Self { bits, signed: None, unsigned: None, in_bounds: false }
    }
}

/// Decomposes the nodes of a body that no longer changes.
pub struct Decomposer<'a> {
    pub body: &'a Body,
    pub oracle: &'a dyn Oracle,
    pub facts: &'a Facts<'a>,
    pub terms: Terms,
    pub(super) values: Vec<Option<Rc<Forms>>>,
    pub(super) recurrences: FxHashMap<NodeId, Recurrence>,
    /// The phis behind each `Term::Phi`.
    pub(super) merged: FxHashMap<TermId, Vec<NodeId>>,
    /// The phis of each header that have a `Term::Advance`.
    pub(super) advancing: FxHashMap<BlockId, Vec<NodeId>>,
    /// For each header and width that has been asked for.
    pub(super) stepped: FxHashMap<(BlockId, u32), ByStep>,
    promised: Vec<Flags>,
    /// Whether remainders are spelled with their quotients, so that those can cancel.
    pub(super) joins: bool,
}

impl<'a> Decomposer<'a> {
    pub fn new(facts: &'a Facts, options: Options) -> Self {
        let body = &*facts.body;
        let mut decomposer = Self {
            body,
            oracle: facts.oracle,
            facts,
            terms: Terms::default(),
            values: vec![None; body.len()],
            recurrences: FxHashMap::default(),
            merged: FxHashMap::default(),
            advancing: FxHashMap::default(),
            stepped: FxHashMap::default(),
            promised: promise::promises(body, options.promised.iter().copied()),
            joins: false,
        };
        if options.recurrences {
            decomposer.find_recurrences();
        }
        decomposer
    }

    pub fn joining(facts: &'a Facts) -> Self {
        Self { joins: true, ..Self::new(facts, Options::default()) }
    }

    /// The form of an integer or a pointer, at its own width.
    pub fn form(&mut self, id: NodeId) -> Form {
        self.value(id).bits.clone()
    }

    /// Whether a pointer is poison unless it is in the same object as its root.
    pub fn is_in_bounds(&mut self, pointer: NodeId) -> bool {
        self.value(pointer).in_bounds
    }

    /// The form of an integer's signed or unsigned value.
    pub fn exact(&mut self, id: NodeId, signed: bool) -> Form {
        let value = self.value(id);
        let (own, other) = if signed {
            (&value.signed, &value.unsigned)
        } else {
            (&value.unsigned, &value.signed)
        };
        if let Some(form) = own {
            return form.clone();
        }
        // The two values of an integer that isn't negative are the same.
        let either = self.facts.of(id).min >= 0;
        match other {
            Some(form) if either => form.clone(),
            _ if either && self.terms.fits(&value.bits, value.bits.width, !signed) => {
                self.terms.extend(&value.bits, !signed)
            }
            _ => self.terms.extend(&value.bits, signed),
        }
    }

    /// The form of an integer after it is extended or truncated to `width`.
    pub fn resized(&mut self, id: NodeId, width: u32, signed: bool) -> Form {
        let form = if self.width(id) >= width { self.form(id) } else { self.exact(id, signed) };
        self.terms.truncate(&form, width)
    }

    /// The node as a form that does not look into it.
    pub fn leaf(&mut self, id: NodeId) -> Form {
        let width = self.width(id);
        match self.body.space(id) {
            Some(_) => Form::rooted(width, self.terms.leaf(self.body, id, None)),
            None => Form::term(width, self.terms.leaf(self.body, id, Some(self.facts.of(id)))),
        }
    }

    pub(super) fn width(&self, id: NodeId) -> u32 {
        self.body.width(id).expect("only integers and pointers have forms")
    }

    pub(super) fn promise(&self, id: NodeId) -> Flags {
        self.promised[id.index()]
    }

    pub(super) fn value(&mut self, id: NodeId) -> Rc<Forms> {
        if let Some(value) = &self.values[id.index()] {
            return value.clone();
        }
        let mut pending = vec![(id, false)];
        while let Some((next, has_inputs)) = pending.pop() {
            if self.values[next.index()].is_some() {
                continue;
            }
            if has_inputs {
                self.values[next.index()] = Some(Rc::new(self.compute(next)));
            } else {
                pending.push((next, true));
                pending.extend(self.inputs(next).into_iter().rev().map(|input| (input, false)));
            }
        }
        self.values[id.index()].clone().expect("it was just computed")
    }

    /// The nodes whose forms make up this one's. Each comes earlier, so there is no cycle.
    fn inputs(&self, id: NodeId) -> SmallVec<[NodeId; 3]> {
        let node = &self.body[id];
        match node.op {
            Op::Binary(_) | Op::Cast(_) | Op::Gep(_) => node.operands.clone(),
            Op::Select => node.operands[1..].into(),
            Op::Phi if self.is_merge(id) => node.operands.clone(),
            Op::Phi => self.start_of(id).into_iter().collect(),
            _ => SmallVec::new(),
        }
    }

    fn compute(&mut self, id: NodeId) -> Forms {
        let value = match self.body[id].op {
            Op::Constant(value) => Some(Form::constant(self.width(id), value).into()),
            // One bit can't hold the coefficient 1.
            _ if self.width(id) == 1 => None,
            Op::Binary(op) => Some(self.binary(id, op)),
            Op::Cast(Cast::AddressSpace) => Some(self.address_space_cast(id)),
            Op::Cast(cast) => Some(self.integer_cast(id, cast)),
            Op::Gep(_) => Some(self.gep(id)),
            Op::Select => Some(self.select(id)),
            Op::Phi if self.is_merge(id) => Some(self.merge(id)),
            Op::Phi => self.recurrence(id),
            _ => None,
        };
        match value {
            Some(mut value) if self.is_small(&value.bits) => {
                value.signed.take_if(|form| !self.is_small(form));
                value.unsigned.take_if(|form| !self.is_small(form));
                value
            }
            _ => Forms { in_bounds: true, ..self.leaf(id).into() },
        }
    }

    fn is_small(&self, form: &Form) -> bool {
        let depth = form.variables().map(|term| self.terms.info(term).depth).max().unwrap_or(0);
        self.oracle.allows(Limit::Terms, form.terms.len())
            && self.oracle.allows(Limit::Nesting, depth as usize)
    }

    /// The form of a pointer that looks through its last GEPs and nothing else. So its root and its terms are
    /// leaves, whose ranges at a place are known.
    pub fn shallow(&mut self, pointer: NodeId) -> Form {
        let body = self.body;
        let (mut root, mut steps) = (pointer, Form::constant(self.width(pointer), 0));
        for _ in 0..MAX_GEPS {
            if matches!(body[root].op, Op::Gep(_)) {
                steps = self.plus_steps(steps, root, |this, index, width| {
                    match body.constant_value(index) {
                        Some(count) => Form::constant(width, count),
                        None => Form::term(width, this.leaf(index).terms[0].0),
                    }
                });
                root = body[root].operands[0];
            }
        }
        Form { root: self.leaf(root).root, ..steps }
    }

    /// A GEP sign-extends or truncates each index to the index width, and wraps there.
    fn plus_steps(
        &mut self,
        base: Form,
        gep: NodeId,
        count: impl Fn(&mut Self, NodeId, u32) -> Form,
    ) -> Form {
        self.body.strides(gep).fold(base, |sum, (index, stride)| match stride {
            Stride::Member { offset } => sum.shifted(offset.into()),
            Stride::Element { bytes } => sum.plus(bytes.into(), &count(self, index, sum.width)),
        })
    }

    fn gep(&mut self, id: NodeId) -> Forms {
        let base = self.value(self.body[id].operands[0]);
        let bits = self.plus_steps(base.bits.clone(), id, |this, index, width| {
            this.resized(index, width, true)
        });
        Forms {
            in_bounds: base.in_bounds && self.body[id].flags.contains(Flags::INBOUNDS),
            ..bits.into()
        }
    }

    /// `cast(root + x)` is `cast(root) + x` if the cast keeps every bit. For any other cast
    /// that takes a constant `x` that is in bounds: a cast maps an object to itself, so it
    /// keeps the distance between two of its addresses.
    fn address_space_cast(&mut self, id: NodeId) -> Forms {
        let source = self.body[id].operands[0];
        let (value, width) = (self.value(source), self.width(id));
        let [from, to] = [source, id].map(|pointer| self.body.space(pointer).expect("a pointer"));
        let keeps_bits = value.bits.width == width && self.oracle.is_noop_cast(from, to);
        let moved = if keeps_bits {
            value.bits.clone()
        } else if value.in_bounds && value.bits.terms.is_empty() {
            Form::constant(EXACT, value.bits.offset)
        } else {
            Form::constant(EXACT, 0)
        };
        let inside = value.bits.plus(-1, &moved);
        let root = self.terms.intern(Term::Cast(self.body[id].ty, inside));
        Forms {
            in_bounds: value.in_bounds || moved.as_constant() == Some(0),
            ..Form::rooted(width, root).plus(1, &moved).into()
        }
    }
}
