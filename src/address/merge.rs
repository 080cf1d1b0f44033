//! The forms of selects, and of phis that choose between values from above.
//!
//! `choose(a + C, b + C)` is `choose(a, b) + C` for any constant, since all of it wraps.

use super::decompose::Forms;
use super::term::Info;
use super::{Decomposer, Form, Term, TermId};
use crate::ir::{Limit, NodeId, Op};

impl Decomposer<'_> {
    pub(super) fn is_merge(&self, phi: NodeId) -> bool {
        let block = self.body.place(phi).block;
        let predecessors = &self.body.cfg[block].predecessors;
        !self.body.is_trivial_phi(phi)
            && predecessors.iter().all(|&from| from < block)
            && self.oracle.allows(Limit::Incoming, predecessors.len())
            && self.can_feed_new_phi(phi)
    }

    /// Whether every incoming value exists before the end of its block. That of an invoke doesn't.
    pub(super) fn can_feed_new_phi(&self, phi: NodeId) -> bool {
        let body = self.body;
        debug_assert_eq!(body[phi].op, Op::Phi);
        body[phi].operands.iter().enumerate().all(|(index, &value)| {
            let place = body.place_of_use(phi, index);
            body.cfg[place.block].is_reachable() && value != place.before
        })
    }

    /// The phis whose forms have this `Term::Phi`.
    pub fn phis_behind(&self, term: TermId) -> &[NodeId] {
        &self.merged[&term]
    }

    /// The arms without the least of their offsets, and that offset.
    fn arms(&mut self, values: &[NodeId]) -> (Vec<Form>, i128) {
        let forms: Vec<_> = values.iter().map(|&value| self.form(value)).collect();
        // A constant beside a variable is a default or a marker, and no offset.
        let constants = forms.iter().filter(|form| form.as_constant().is_some()).count();
        let least = forms
            .iter()
            .map(|form| form.offset)
            .min()
            .filter(|_| constants == 0 || constants == forms.len());
        // If the distance between two arms wraps, what is left would have a least offset again.
        let is_least =
            |least: &i128| forms.iter().all(|form| form.shifted(least.wrapping_neg()).offset >= 0);
        let least = least.filter(is_least).unwrap_or(0);
        (forms.iter().map(|form| form.shifted(least.wrapping_neg())).collect(), least)
    }

    fn choice(&self, id: NodeId, term: TermId, offset: i128) -> Forms {
        let make = if self.body.space(id).is_some() { Form::rooted } else { Form::term };
        make(self.width(id), term).shifted(offset).into()
    }

    pub(super) fn select(&mut self, id: NodeId) -> Forms {
        let body = self.body;
        let condition = body[id].operands[0];
        let (arms, offset) = self.arms(&body[id].operands[1..]);
        let [then, otherwise] = arms.try_into().expect("a select has two arms");
        let own = Info::of(body, condition);
        let term = self.terms.intern_with(Term::Select(condition, then, otherwise), own);
        self.choice(id, term, offset)
    }

    pub(super) fn merge(&mut self, id: NodeId) -> Forms {
        let body = self.body;
        let block = body.place(id).block;
        let (arms, offset) = self.arms(&body[id].operands);
        let own = Info::of(body, id);
        let term = self.terms.intern_with(Term::Phi(block, arms), own);
        self.merged.entry(term).or_default().push(id);
        self.choice(id, term, offset)
    }
}
