//! Emits the instructions that compute a form.

use rustc_hash::FxHashMap;

use super::reuse::Reuse;
use super::{Builder, Defined};
use crate::address::{Decomposer, Form, Term, TermId, gcd};
use crate::facts::NARROW;
use crate::ir::{Binary, BlockId, Cast, NodeId, Op, Place, TypeId};

/// Emits values for one place and one set of users. Every leaf of a form must be available at
/// that place, as it is if the place is the common dominator of users that have the leaf.
pub struct Expander<'a, 'b> {
    pub builder: &'a mut Builder<'b>,
    pub decomposer: &'a mut Decomposer<'b>,
    reuse: Reuse,
    place: Place,
    emitted: FxHashMap<(TermId, u32), NodeId>,
}

impl<'a, 'b> Expander<'a, 'b> {
    pub fn new(
        builder: &'a mut Builder<'b>,
        decomposer: &'a mut Decomposer<'b>,
        defined: &Defined,
        place: Place,
    ) -> Self {
        let reuse = Reuse::new(decomposer.body, defined, place);
        Self { builder, decomposer, reuse, place, emitted: FxHashMap::default() }
    }

    pub fn emit(&mut self, form: &Form) -> NodeId {
        if let Some(value) = form.as_constant() {
            return self.builder.body.constant(form.width, value);
        }
        let (value, offset) = self.emit_near(form, false);
        self.builder.shift(value, form.offset.wrapping_sub(offset), self.place)
    }

    /// A value with the form's root and terms, and the offset that it happens to have. That
    /// is zero with `plain_only`, and otherwise as near to the form's as old values allow.
    pub fn emit_near(&mut self, form: &Form, plain_only: bool) -> (NodeId, i128) {
        let folded = self.reuse.fold(self.decomposer, form, plain_only);
        let offset = form.shifted(folded.offset.wrapping_neg()).offset;
        (self.sum(&folded.with_offset(0)), offset)
    }

    /// Outer loops first, and uniform before per-lane: the order in which partial sums are
    /// most often hoisted, shared or kept in scalar registers.
    fn rank(&self, term: TermId) -> (u32, bool) {
        let (info, cfg) = (self.decomposer.terms.info(term), &self.decomposer.body.cfg);
        let varies_in = cfg
            .loops_around(self.place.block)
            .find(|&id| info.block.is_some_and(|block| cfg[id].contains(block)));
        (varies_in.map_or(0, |id| cfg[id].depth), info.divergent)
    }

    fn sum(&mut self, form: &Form) -> NodeId {
        let mut ranks: Vec<_> = form.variables().map(|term| self.rank(term)).collect();
        ranks.sort_unstable();
        ranks.dedup();
        let mut total: Option<NodeId> = None;
        for rank in ranks {
            if let Some(root) = form.root.filter(|&root| self.rank(root) == rank) {
                let root = self.term(root, form.width);
                total = Some(total.map_or(root, |bytes| self.builder.add(root, bytes, self.place)));
            }
            let part = form.part(|term| self.rank(term) == rank);
            if !part.terms.is_empty() {
                let part = self.scaled_sum(&part);
                total = Some(total.map_or(part, |total| self.builder.add(total, part, self.place)));
            }
        }
        match total {
            Some(total) => self.builder.shift(total, form.offset, self.place),
            None => self.builder.body.constant(form.width, form.offset),
        }
    }

    /// A sum of terms alone, with the common divisor of their coefficients taken out.
    fn scaled_sum(&mut self, form: &Form) -> NodeId {
        let divisor = form.terms.iter().fold(0, |divisor, entry| gcd(entry.1, divisor));
        let divisor = if form.terms.len() == 1 { form.terms[0].1 } else { divisor };
        let (form, divisor) =
            form.divided(divisor).map_or((form.clone(), 1), |quotient| (quotient, divisor));

        let terms = &mut self.decomposer.terms;
        let is_compound =
            form.terms.len() > 1 || matches!(terms[form.terms[0].0], Term::Product(_));
        let fits = [false, true].into_iter().find(|&signed| terms.fits(&form, NARROW, signed));
        let value = match fits {
            Some(signed) if form.width > NARROW && is_compound => {
                let narrow = terms.truncate(&form, NARROW);
                let narrow = self.emit(&narrow);
                self.builder.resize(narrow, form.width, signed, self.place)
            }
            _ => self.factored_sum(&form),
        };
        self.builder.scale(value, divisor, self.place)
    }

    /// A sum of terms alone, with one multiplication for a factor that several of them have.
    fn factored_sum(&mut self, form: &Form) -> NodeId {
        let terms = &mut self.decomposer.terms;
        let count = |factor: &TermId| {
            form.variables().filter(|&term| terms.factors(term).contains(factor)).count()
        };
        let common = form
            .variables()
            .flat_map(|term| terms.factors(term))
            .max_by_key(count)
            .filter(|factor| count(factor) > 1);

        let mut rest = form.clone();
        let mut total = None;
        if let Some(common) = common {
            rest = form.part(|term| !terms.factors(term).contains(&common));
            let mut quotient = Form::constant(form.width, 0);
            for &(term, coefficient) in &form.terms {
                let mut factors = terms.factors(term);
                if let Some(position) = factors.iter().position(|&factor| factor == common) {
                    factors.remove(position);
                    quotient = quotient.plus(coefficient, &terms.product(form.width, factors));
                }
            }
            let (quotient, common) = (self.emit(&quotient), self.factor(common, form.width));
            total = Some(self.builder.binary(Binary::Mul, quotient, common, self.place));
        }
        // Added terms first, so that the others can be subtracted.
        rest.terms.sort_by_key(|entry| entry.1 < 0);
        for (term, coefficient) in rest.terms {
            let (op, factor) = match coefficient.checked_neg() {
                Some(opposite @ 1..) if total.is_some() => (Binary::Sub, opposite),
                _ => (Binary::Add, coefficient),
            };
            let value = self.term(term, form.width);
            let value = self.builder.scale(value, factor, self.place);
            total = Some(
                total.map_or(value, |total| self.builder.binary(op, total, value, self.place)),
            );
        }
        total.expect("the form has terms")
    }

    /// A term inside a product, which no fold has seen yet.
    fn factor(&mut self, term: TermId, width: u32) -> NodeId {
        self.emit(&Form::term(width, term))
    }

    fn term(&mut self, id: TermId, width: u32) -> NodeId {
        if let Some(&value) = self.emitted.get(&(id, width)) {
            return value;
        }
        let place = self.place;
        let mut signed = self.decomposer.terms.info(id).bounds.is_none_or(|bounds| bounds.min < 0);
        let value = match self.decomposer.terms[id].clone() {
            Term::Leaf(node) => node,
            Term::Extend { signed: as_signed, form } => {
                signed = as_signed;
                self.emit(&form)
            }
            Term::Product(mut factors) => {
                factors.sort_by_key(|&factor| self.rank(factor));
                let factors: Vec<_> =
                    factors.into_iter().map(|factor| self.factor(factor, width)).collect();
                factors
                    .into_iter()
                    .reduce(|a, b| self.builder.binary(Binary::Mul, a, b, place))
                    .expect("two factors")
            }
            Term::Binary(op, a, b) => {
                let (a, b) = (self.emit(&a), self.emit(&b));
                self.builder.binary(op, a, b, place)
            }
            Term::Select(condition, then, otherwise) => {
                let operands = [condition, self.emit(&then), self.emit(&otherwise)];
                self.builder.make(Op::Select, self.builder.body[operands[1]].ty, &operands, place)
            }
            Term::Cast(ty, form) => {
                let pointer = self.emit(&form);
                self.builder.make(Op::Cast(Cast::AddressSpace), ty, &[pointer], place)
            }
            Term::Phi(block, arms) => self.merge(id, block, &arms),
            Term::Advance { header, step } => {
                let step = self.decomposer.terms.truncate(&step, step.width.min(width));
                self.advance(id, header, &step)
            }
        };
        let value = match self.builder.body.space(value) {
            Some(_) => value,
            None => self.builder.resize(value, width, signed, place),
        };
        self.emitted.insert((id, width), value);
        value
    }

    /// Emits a form at the end of a block, for a phi that stands in for those that had `old`.
    fn on_edge(&mut self, form: &Form, from: BlockId, old: &[NodeId]) -> NodeId {
        let defined = Defined::under(self.decomposer, old.iter().copied());
        let place = self.decomposer.body.end_of(from);
        Expander::new(self.builder, self.decomposer, &defined, place).emit(form)
    }

    fn new_phi(&mut self, ty: TypeId, block: BlockId, incoming: &[NodeId]) -> NodeId {
        let place = self.decomposer.body.start_of(block);
        self.builder.body.add(Op::Phi, ty, incoming, place)
    }

    fn merge(&mut self, id: TermId, block: BlockId, arms: &[Form]) -> NodeId {
        let (body, key) = (self.decomposer.body, (id, arms[0].width));
        if let Some(&phi) = self.builder.phis.get(&key) {
            return phi;
        }
        let old_phis = self.decomposer.phis_behind(id).to_vec();
        // Two edges from one block must bring the same value.
        let mut from_block = FxHashMap::default();
        let mut incoming = Vec::new();
        for (edge, &from) in body.cfg[block].predecessors.iter().enumerate() {
            let old: Vec<_> = old_phis.iter().map(|&phi| body[phi].operands[edge]).collect();
            incoming.push(
                *from_block.entry(from).or_insert_with(|| self.on_edge(&arms[edge], from, &old)),
            );
        }
        let phi = self.new_phi(body[old_phis[0]].ty, block, &incoming);
        self.builder.phis.insert(key, phi);
        phi
    }

    fn advance(&mut self, id: TermId, header: BlockId, step: &Form) -> NodeId {
        if let Some(&phi) = self.builder.phis.get(&(id, step.width)) {
            return phi;
        }
        let cfg = &self.decomposer.body.cfg;
        let zero = self.builder.body.constant(step.width, 0);
        let phi = self.new_phi(
            self.builder.body[zero].ty,
            header,
            &vec![zero; cfg[header].predecessors.len()],
        );
        self.builder.phis.insert((id, step.width), phi);
        let old = self.decomposer.stepped_values(header, step);
        let mut from_block = FxHashMap::default();
        for (edge, &from) in cfg[header]
            .predecessors
            .iter()
            .enumerate()
            .filter(|edge| cfg.dominates(header, *edge.1))
        {
            let next = *from_block.entry(from).or_insert_with(|| {
                let step = self.on_edge(step, from, &old);
                self.builder.add(phi, step, self.builder.body.end_of(from))
            });
            self.builder.body.set_operand(phi, edge, next);
        }
        phi
    }
}
