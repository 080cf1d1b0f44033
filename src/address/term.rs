//! Terms: the parts of a form that are not linear. Equal terms get one id.
//!
//! An integer term stands for a mathematical integer. For a leaf or an operation, that is the
//! signed value of the result. So a term means the same in a form of any width.

use std::ops::Index;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{EXACT, Form};
use crate::facts::{Interval, binary};
use crate::ir::{Binary, BlockId, Body, Flags, Limit, NodeId, TypeId, id, low_bits};

id!(TermId);

const MAX_TERMS: usize = Limit::Terms.most();

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Leaf(NodeId),
    /// The signed or unsigned value of a narrower sum that may have wrapped.
    Extend {
        signed: bool,
        form: Form,
    },
    /// Sorted. No factor is a product.
    Product(SmallVec<[TermId; 2]>),
    Binary(Binary, Form, Form),
    Select(NodeId, Form, Form),
    /// One form for each predecessor of a block that no edge from below enters.
    Phi(BlockId, Vec<Form>),
    /// Zero on entering the loop with this header. Each trip adds the step.
    Advance {
        header: BlockId,
        step: Form,
    },
    /// A pointer cast to another address space.
    Cast(TypeId, Form),
}

impl Term {
    /// The forms that it is computed from.
    pub fn forms(&self) -> SmallVec<[&Form; 2]> {
        match self {
            Term::Leaf(_) | Term::Product(_) => SmallVec::new(),
            Term::Extend { form, .. } | Term::Advance { step: form, .. } | Term::Cast(_, form) => {
                [form].into_iter().collect()
            }
            Term::Binary(_, a, b) | Term::Select(_, a, b) => [a, b].into(),
            Term::Phi(_, forms) => forms.iter().collect(),
        }
    }

    /// The terms that it is computed from.
    pub fn inputs(&self) -> Vec<TermId> {
        match self {
            Term::Product(factors) => factors.to_vec(),
            _ => self.forms().into_iter().flat_map(Form::variables).collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Info {
    /// Holds wherever no leaf is poison.
    pub bounds: Option<Interval>,
    pub divergent: bool,
    /// The last block that computes something that the term reads.
    pub block: Option<BlockId>,
    /// The blocks in which a term that is not divergent is sure to be uniform: the first and the
    /// last. None for all.
    pub uniform_in: Option<(BlockId, BlockId)>,
    /// How deeply terms nest in it.
    pub depth: u32,
}

impl Info {
    /// What a term has from reading a node.
    pub fn of(body: &Body, node: NodeId) -> Self {
        let divergent = body[node].divergent;
        let own = body[node].place.map(|place| Self::in_block(body, place.block));
        Self { divergent, ..own.unwrap_or_default() }
    }

    /// What a term has from being computed in a block.
    pub fn in_block(body: &Body, block: BlockId) -> Self {
        let ragged = body.cfg.loops_around(block).find(|&cycle| body.lanes.is_ragged(cycle));
        let uniform_in = ragged.map(|cycle| (body.cfg[cycle].header, body.cfg[cycle].last));
        Self { block: Some(block), uniform_in, ..Self::default() }
    }

    pub fn is_divergent_at(&self, block: BlockId) -> bool {
        self.divergent || self.uniform_in.is_some_and(|(first, last)| block < first || last < block)
    }
}

#[derive(Default)]
pub struct Terms {
    table: IndexMap<Term, Info, FxBuildHasher>,
    truncated: FxHashMap<(TermId, u32), Form>,
}

impl Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        self.table.get_index(id.index()).expect("an id of this table").0
    }
}

impl Terms {
    pub fn info(&self, id: TermId) -> Info {
        self.table[id.index()]
    }

    pub fn leaf(&mut self, body: &Body, node: NodeId, bounds: Option<Interval>) -> TermId {
        let info = Info { bounds, ..Info::of(body, node) };
        let entry = self.table.entry(Term::Leaf(node));
        let id = TermId::new(entry.index());
        entry.or_insert(info);
        id
    }

    pub fn intern(&mut self, term: Term) -> TermId {
        self.intern_with(term, Info::default())
    }

    /// `own` has the divergence and the block that the term adds to those of its inputs.
    pub fn intern_with(&mut self, term: Term, own: Info) -> TermId {
        if let Some(index) = self.table.get_index_of(&term) {
            return TermId::new(index);
        }
        let mut info = Info { bounds: self.term_bounds(&term), ..own };
        for input in term.inputs().into_iter().map(|input| self.info(input)) {
            info.divergent |= input.divergent;
            let ranges = info.uniform_in.into_iter().chain(input.uniform_in);
            info.uniform_in = ranges.reduce(|a, b| (a.0.max(b.0), a.1.min(b.1)));
            info.block = info.block.max(input.block);
            info.depth = info.depth.max(input.depth + 1);
        }
        TermId::new(self.table.insert_full(term, info).0)
    }

    /// How many trips of a loop are complete.
    pub fn trips(&mut self, header: BlockId) -> Form {
        let own = Info { block: Some(header), ..Info::default() };
        Form::term(
            EXACT,
            self.intern_with(Term::Advance { header, step: Form::constant(64, 1) }, own),
        )
    }

    pub fn is_divergent(&self, form: &Form) -> bool {
        form.variables().any(|term| self.info(term).divergent)
    }

    pub fn is_divergent_at(&self, form: &Form, block: BlockId) -> bool {
        form.variables().any(|term| self.info(term).is_divergent_at(block))
    }

    /// Bounds on the sum of the terms and the offset, taken as integers that don't wrap.
    pub fn bounds(&self, form: &Form) -> Option<Interval> {
        form.terms.iter().try_fold(Interval::point(form.offset), |sum, &(term, coefficient)| {
            sum.add(self.info(term).bounds?.mul(Interval::point(coefficient))?)
        })
    }

    pub fn fits(&self, form: &Form, width: u32, signed: bool) -> bool {
        self.bounds(form).is_some_and(|bounds| bounds.fits(width, signed))
    }

    /// Bounds on the signed value of the form's bits.
    fn signed_bounds(&self, form: &Form) -> Interval {
        let bounds = self.bounds(form).filter(|bounds| bounds.fits(form.width, true));
        bounds.unwrap_or(Interval::signed(form.width))
    }

    fn term_bounds(&self, term: &Term) -> Option<Interval> {
        match term {
            Term::Leaf(_) | Term::Cast(..) => None,
            Term::Extend { signed: true, form } | Term::Advance { step: form, .. } => {
                Some(Interval::signed(form.width))
            }
            Term::Extend { signed: false, form } => Interval::unsigned(form.width),
            Term::Product(factors) => (factors.iter())
                .try_fold(Interval::point(1), |product, &factor| {
                    product.mul(self.info(factor).bounds?)
                }),
            // An instruction's own range won't do: it may rest on flags, and a term is shared with
            // instructions that lack them.
            Term::Binary(op, a, b) => {
                let [left, right] = [a, b].map(|side| self.signed_bounds(side));
                let bounds = binary(*op, Flags::empty(), left, right, a.width);
                Some(bounds.unwrap_or(Interval::signed(a.width)))
            }
            Term::Select(..) | Term::Phi(..) => term
                .forms()
                .into_iter()
                .map(|form| self.signed_bounds(form))
                .reduce(Interval::union),
        }
    }

    /// The signed or unsigned value of a form's bits.
    pub fn extend(&mut self, form: &Form, signed: bool) -> Form {
        // The sum is congruent to the value. If it lies in the value's range, it is the value.
        let offset = if signed { form.offset } else { low_bits(form.offset, form.width) };
        for offset in [form.offset, offset] {
            let exact = Form { width: EXACT, offset, ..form.clone() };
            if form.width == EXACT || self.fits(&exact, form.width, signed) {
                return exact;
            }
        }
        // Bits below those of every term can't carry, so they can be added afterwards.
        let clear = form.trailing_zeros().min(form.width - 1);
        let low = if clear == 0 { 0 } else { low_bits(form.offset, clear) };
        let term = self.intern(Term::Extend { signed, form: form.shifted(-low) });
        Form::term(EXACT, term).shifted(low)
    }

    /// The low `width` bits of a form. Extensions of at least that many bits are undone.
    pub fn truncate(&mut self, form: &Form, width: u32) -> Form {
        let start = Form { root: form.root, ..Form::constant(width, form.offset) };
        if width == form.width {
            return form.clone();
        }
        let undone = form.terms.iter().fold(start.clone(), |sum, &(term, coefficient)| {
            sum.plus(coefficient, &self.truncate_term(term, width))
        });
        if undone.terms.len() <= MAX_TERMS { undone } else { start.plus(1, &form.with_offset(0)) }
    }

    fn truncate_term(&mut self, id: TermId, width: u32) -> Form {
        let whole = Form::term(width, id);
        if !matches!(self[id], Term::Extend { .. } | Term::Advance { .. } | Term::Product(_)) {
            return whole;
        }
        if let Some(known) = self.truncated.get(&(id, width)) {
            return known.clone();
        }
        let form = match self[id].clone() {
            Term::Extend { form, .. } if form.width >= width => self.truncate(&form, width),
            Term::Advance { header, step } if step.width > width => {
                let step = self.truncate(&step, width);
                Form::term(width, self.intern_with(Term::Advance { header, step }, self.info(id)))
            }
            Term::Product(factors) => (factors.into_iter())
                .try_fold(Form::constant(width, 1), |product, factor| {
                    let factor = self.truncate_term(factor, width);
                    self.multiply(&product, &factor)
                })
                .unwrap_or(whole),
            _ => whole,
        };
        self.truncated.insert((id, width), form.clone());
        form
    }

    pub fn factors(&self, id: TermId) -> SmallVec<[TermId; 2]> {
        match &self[id] {
            Term::Product(factors) => factors.clone(),
            _ => [id].into_iter().collect(),
        }
    }

    /// The product of terms that are not products.
    pub fn product(&mut self, width: u32, mut factors: SmallVec<[TermId; 2]>) -> Form {
        factors.sort_unstable();
        match factors[..] {
            [] => Form::constant(width, 1),
            [only] => Form::term(width, only),
            _ => Form::term(width, self.intern(Term::Product(factors))),
        }
    }

    /// The product, multiplied out, unless that is too large.
    pub fn multiply(&mut self, a: &Form, b: &Form) -> Result<Form, Limit> {
        if a.terms.len() * b.terms.len() > MAX_TERMS {
            return Err(Limit::Terms);
        }
        let mut sum = a.scaled(b.offset).plus(a.offset, &b.with_offset(0));
        for &(left, left_coefficient) in &a.terms {
            for &(right, right_coefficient) in &b.terms {
                let mut factors = self.factors(left);
                factors.extend(self.factors(right));
                if factors.len() > Limit::Factors.most() {
                    return Err(Limit::Factors);
                }
                let product = self.product(a.width, factors);
                sum = sum.plus(left_coefficient.wrapping_mul(right_coefficient), &product);
            }
        }
        (sum.terms.len() <= MAX_TERMS).then_some(sum).ok_or(Limit::Terms)
    }
}
