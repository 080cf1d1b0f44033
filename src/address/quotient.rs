//! The forms of quotients and remainders.

use super::decompose::Forms;
use super::{Decomposer, EXACT, Form, Term, TermId};
use crate::ir::{Binary, NodeId, Op};

impl Decomposer<'_> {
    /// `floor((x + q * d) / d)` is `floor(x / d) + q`. The division of `x` alone is the
    /// machine's only if `x` is in range too.
    pub(super) fn quotient(
        &mut self,
        op: Binary,
        a: NodeId,
        b: NodeId,
        divisor: i128,
    ) -> Option<Forms> {
        let (signed, width) = (op == Binary::AShr, self.width(a));
        let dividend = self.exact(a, signed);
        // With bounds, the form is the dividend itself and not only congruent to it.
        if divisor < 2 || width == EXACT || self.terms.bounds(&dividend).is_none() {
            return None;
        }
        let whole = dividend.offset.div_euclid(divisor);
        let result = match dividend.with_offset(0).divided(divisor) {
            Some(quotient) => quotient.shifted(whole),
            None => {
                let rest = dividend.with_offset(dividend.offset.rem_euclid(divisor));
                let (rest, outside) = self.without_multiples(rest, divisor);
                if !self.terms.fits(&rest, width, signed) {
                    return None;
                }
                let (rest, by) = (self.terms.truncate(&rest, width), self.form(b));
                let term = self.terms.intern(Term::Binary(op, rest, by));
                Form::term(EXACT, term).plus(1, &outside).shifted(whole)
            }
        };
        // An unsigned quotient by 2 or more has a clear sign bit.
        Some(Forms {
            bits: self.terms.truncate(&result, width),
            unsigned: (!signed).then(|| result.clone()),
            signed: Some(result),
            in_bounds: false,
        })
    }

    /// A simpler dividend, and what to add to its quotient. Multiples of the divisor come out. So do
    /// the offset's bits below all those of the terms and the divisor, which never carry that far.
    fn without_multiples(&self, dividend: Form, divisor: i128) -> (Form, Form) {
        let comes_out = |term| {
            self.joins && self.has_quotient(term) && dividend.coefficient(term) % divisor == 0
        };
        let multiples = dividend.part(comes_out);
        let rest = dividend.plus(-1, &multiples);
        let clear =
            |&(term, times): &(TermId, i128)| times.trailing_zeros() + self.clear_bits(term);
        let low = rest.terms.iter().map(clear).fold(divisor.trailing_zeros(), u32::min);
        let offset = if self.joins { rest.offset >> low << low } else { rest.offset };
        (rest.with_offset(offset), multiples.divided(divisor).expect("it divides them"))
    }

    /// How many of a term's low bits are known to be clear.
    fn clear_bits(&self, term: TermId) -> u32 {
        match &self.terms[term] {
            &Term::Leaf(node) => self.facts.zeros(node).trailing_ones(),
            Term::Binary(Binary::And, _, mask) => {
                mask.as_constant().map_or(0, i128::trailing_zeros)
            }
            _ => 0,
        }
    }

    /// The factors of a term that are quotients.
    pub fn quotients(&self, term: TermId) -> impl Iterator<Item = TermId> {
        let is_quotient = |&factor: &TermId| {
            let inner = match &self.terms[factor] {
                Term::Extend { form, .. } if form.terms.len() == 1 => form.terms[0].0,
                _ => factor,
            };
            match self.terms[inner] {
                Term::Leaf(node) => {
                    matches!(self.body[node].op, Op::Divide(op) if !op.is_remainder())
                }
                Term::Binary(op, ..) => matches!(op, Binary::UDiv | Binary::SDiv),
                _ => false,
            }
        };
        self.terms.factors(term).into_iter().filter(is_quotient)
    }

    fn has_quotient(&self, term: TermId) -> bool {
        self.quotients(term).next().is_some()
    }

    /// A remainder is its dividend less the quotient times the divisor, as integers. So that holds
    /// at any width, whatever flags its spelling has.
    pub(super) fn remainder(&mut self, id: NodeId, op: Binary) -> Option<Forms> {
        let (body, width) = (self.body, self.width(id));
        let division = if op.is_remainder() { id } else { body.quotient_behind(id)? };
        let (signed, [a, b]) = (
            body[division].op.division()?.is_signed(),
            body[division].operands[..].try_into().ok()?,
        );
        let quotient = match body.constant_value(b) {
            _ if division != id => self.exact(division, signed),
            divisor => {
                let op = if signed { Binary::SDiv } else { Binary::UDiv };
                let exact = divisor.filter(|_| !signed).and_then(|it| self.quotient(op, a, b, it));
                exact.and_then(|value| value.signed).unwrap_or_else(|| {
                    let (a, b) = (self.form(a), self.form(b));
                    let bits = self.opaque(op, a, b);
                    self.terms.extend(&bits, signed)
                })
            }
        };
        let divisor = self.exact(b, signed);
        let product = self.terms.multiply(&quotient, &divisor).ok()?;
        let exact = self.exact(a, signed).plus(-1, &product);
        Some(Forms {
            bits: self.terms.truncate(&exact, width),
            signed: signed.then(|| exact.clone()),
            unsigned: (!signed).then_some(exact),
            in_bounds: false,
        })
    }
}
