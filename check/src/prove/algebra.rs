//! Proves that two terms are equal, where Z3 alone would drown in a product's bits.
//!
//! Their difference is a polynomial. Its newest atom is replaced by its definition, over and
//! over, so that what both sides share cancels. Each replacement is a ring identity, or has a
//! side condition that Z3 proves. Whatever is left goes to Z3.

use super::division::Division;
use super::polynomial::{Atom, Polynomial};
use super::reason::Reasoner;
use super::term::{MILD, Node, Term};
use crate::number::{Binary, mask, resize, signed};

const MAX_MONOMIALS: usize = 500;

/// The operation that gives the same where nothing is negative.
pub fn unsigned(op: Binary) -> Binary {
    match op {
        Binary::SDiv => Binary::UDiv,
        Binary::SRem => Binary::URem,
        Binary::AShr => Binary::LShr,
        Binary::SMin => Binary::UMin,
        Binary::SMax => Binary::UMax,
        _ => op,
    }
}

impl Reasoner<'_> {
    pub fn are_equal(&mut self, a: Term, b: Term) -> bool {
        a == b || self.differ_by(a, b, 0)
    }

    fn differ_by(&mut self, a: Term, b: Term, distance: u128) -> bool {
        let width = self.terms.width(a);
        let [a, b] = [a, b].map(|term| Polynomial::of(&self.terms, term, false, width));
        self.is_zero(a.minus(&b).minus(&Polynomial::constant(distance, width)))
    }

    pub fn is_zero(&mut self, polynomial: Polynomial) -> bool {
        let Some(rest) = self.expand(polynomial) else { return false };
        if rest.size() == 0 || !self.spend() {
            return rest.size() == 0;
        }
        let atoms = rest.atoms();
        if let Some((atom, value)) =
            self.relate_phis(&atoms, rest.width).or_else(|| self.relate_atoms(&atoms, rest.width))
        {
            return self.is_zero(rest.substitute(atom, &value));
        }
        let condition = atoms.iter().rev().find_map(|atom| match self.terms[atom.term] {
            Node::Choice(condition, ..) => Some(condition),
            _ => None,
        });
        if let Some(condition) = condition {
            return self.in_both_cases(condition, |this, _| this.is_zero(rest.clone()));
        }
        if let Some(factor) = rest.common_factor() {
            let (quotient, remainder) = rest.clone().divided(factor);
            if self.is_zero(quotient) && self.is_zero(remainder) {
                return true;
            }
        }
        let claim = rest.is_zero(&mut self.terms);
        self.holds(claim)
    }

    pub fn expand(&mut self, mut polynomial: Polynomial) -> Option<Polynomial> {
        let (width, mut done) = (polynomial.width, None);
        loop {
            let atoms = polynomial.atoms();
            let Some(&atom) = atoms.iter().rev().find(|&&atom| done.is_none_or(|done| atom < done))
            else {
                return Some(polynomial);
            };
            done = Some(atom);
            let unsigned = Atom { signed: false, ..atom };
            let value =
                match atom.signed && atoms.contains(&unsigned) && self.is_not_negative(atom.term) {
                    true => Some(Polynomial::of(&self.terms, atom.term, false, width)),
                    false => self.definition(atom.term, atom.signed, width).or_else(|| {
                        // The two extensions of what is not negative are the same.
                        let is_either = self.terms.width(atom.term) < width
                            && !matches!(self.terms[atom.term], Node::Variable(..))
                            && self.is_not_negative(atom.term);
                        is_either.then(|| self.definition(atom.term, !atom.signed, width))?
                    }),
                };
            if let Some(value) = value {
                polynomial = Some(polynomial.substitute(atom, &value))
                    .filter(|it| it.size() < MAX_MONOMIALS)?;
            }
        }
    }

    fn is_not_negative(&mut self, term: Term) -> bool {
        let claim = self.terms.is_not_negative(term);
        self.holds(claim)
    }

    /// A term, resized, as a polynomial of its operands.
    fn definition(&mut self, term: Term, signed: bool, width: u32) -> Option<Polynomial> {
        let own = self.terms.width(term);
        let widens = own < width;
        let of = |this: &Self, term, signed| Polynomial::of(&this.terms, term, signed, width);
        let commutes = |this: &mut Self, op, a, b| {
            !widens || {
                let claim = this.terms.does_not_wrap(op, signed, a, b);
                this.holds(claim)
            }
        };
        Some(match self.terms[term] {
            Node::Binary(op, a, b) => {
                let (left, right, constant) =
                    (of(self, a, signed), of(self, b, signed), self.terms.value(b));
                match op {
                    Binary::Add if commutes(self, op, a, b) => left.plus(&right),
                    Binary::Add if !signed => {
                        let opposite = self.terms.constant(constant?.wrapping_neg(), own);
                        commutes(self, Binary::Sub, a, opposite)
                            .then(|| left.minus(&of(self, opposite, false)))?
                    }
                    Binary::Sub if commutes(self, op, a, b) => left.minus(&right),
                    Binary::Mul if commutes(self, op, a, b) => left.times(&right),
                    Binary::Shl if constant? < own.into() && commutes(self, op, a, b) => {
                        left.times(&Polynomial::constant(1 << constant?, width))
                    }
                    Binary::Xor if constant == Some(mask(own)) => right.minus(&left),
                    Binary::Or | Binary::Xor => {
                        let claim = self.terms.are_disjoint(a, b);
                        self.holds(claim).then(|| left.plus(&right))?
                    }
                    Binary::And if constant?.wrapping_add(1).is_power_of_two() && own >= 24 => {
                        let claim = self.terms.equal(term, a);
                        self.holds(claim).then_some(left)?
                    }
                    Binary::URem | Binary::SRem => {
                        let division = Division::new(op, a, b);
                        let claim = division.is_possible(&mut self.terms);
                        (!widens || signed == division.signed && self.holds(claim)).then_some(())?;
                        let quotient = division.quotient(&mut self.terms);
                        left.minus(&of(self, quotient, signed).times(&right))
                    }
                    Binary::SMin | Binary::SMax | Binary::UMin | Binary::UMax => {
                        let mut sides = [(a, left), (b, right)].into_iter();
                        let mut is_it = |side: Term| {
                            let claim = self.terms.equal(term, side);
                            self.holds(claim)
                        };
                        sides.find(|side| is_it(side.0))?.1
                    }
                    _ => return None,
                }
            }
            Node::Extend { signed: inner, from } if !widens || signed || !inner => {
                of(self, from, inner)
            }
            Node::Truncate(from) => {
                let claim = self.terms.fits(from, own, signed);
                (!widens || self.holds(claim)).then(|| of(self, from, signed))?
            }
            Node::Choice(condition, a, b) => {
                let opposite = self.terms.not(condition);
                let arm =
                    if self.holds(condition) { a } else { self.holds(opposite).then_some(b)? };
                of(self, arm, signed)
            }
            _ => return None,
        })
    }

    /// The distance between two atoms, if the mild samples agree on one.
    fn guess_distance(&self, a: Atom, b: Atom, width: u32) -> Option<u128> {
        let sample = |atom: Atom, at: usize| {
            resize(
                self.terms.samples(atom.term)[at],
                self.terms.width(atom.term),
                width,
                atom.signed,
            )
        };
        let distance = |at| sample(a, at).wrapping_sub(sample(b, at)) & mask(width);
        (1..MILD).all(|at| distance(at) == distance(0)).then(|| distance(0))
    }

    /// An atom that is another plus a constant.
    fn relate_atoms(&mut self, atoms: &[Atom], width: u32) -> Option<(Atom, Polynomial)> {
        for (position, &a) in atoms.iter().enumerate().rev() {
            for &b in &atoms[..position] {
                let Some(distance) = self.guess_distance(a, b, width).filter(|_| self.spend())
                else {
                    continue;
                };
                let [whole, part] =
                    [a, b].map(|atom| Polynomial::of(&self.terms, atom.term, atom.signed, width));
                let value = part.plus(&Polynomial::constant(distance, width));
                if self.scoped(|this| this.is_at_distance([a, b], distance, whole.minus(&value))) {
                    return Some((a, value));
                }
            }
        }
        None
    }

    /// Relates the operands first, so that Z3 has only one operation to look through.
    fn is_at_distance(
        &mut self,
        [a, b]: [Atom; 2],
        distance: u128,
        difference: Polynomial,
    ) -> bool {
        let (left, right) = (self.terms[a.term].clone(), self.terms[b.term].clone());
        let own = self.terms.width(a.term);
        let (operands, is_same_operation) = match (&left, &right) {
            (&Node::Binary(op, w, x), &Node::Binary(other, y, z))
                if unsigned(op) == unsigned(other)
                    && (op != other || own != self.terms.width(b.term)) =>
            {
                (vec![(w, y), (x, z)], false)
            }
            _ if own != self.terms.width(b.term) => (Vec::new(), false),
            _ if own < difference.width => (vec![(a.term, b.term)], a.signed == b.signed),
            (Node::Choice(condition, ..), Node::Choice(other, ..)) if condition == other => {
                return self.in_both_cases(*condition, |this, _| this.is_zero(difference.clone()));
            }
            (&Node::Compare(relation, w, x), &Node::Compare(other, y, z))
                if relation != other || self.terms.width(w) != self.terms.width(y) =>
            {
                (vec![(w, y), (x, z)], false)
            }
            _ => {
                let is_same = match (&left, &right) {
                    (Node::Binary(op, ..), Node::Binary(other, ..)) => op == other,
                    (Node::Compare(relation, ..), Node::Compare(other, ..)) => relation == other,
                    (Node::Apply(role, space, _), Node::Apply(other, to, _)) => {
                        (role, space) == (other, to)
                    }
                    _ => matches!((&left, &right), (Node::Choice(..), Node::Choice(..))),
                };
                let (left, mut right) = (left.operands(), right.operands());
                let are_near = |a, b| self.guess_operand_distance(a, b).is_some();
                if is_same
                    && self.terms.commutes(b.term)
                    && !(are_near(left[0], right[0]) && are_near(left[1], right[1]))
                {
                    right.reverse();
                }
                (left.into_iter().zip(right).filter(|_| is_same).collect(), is_same)
            }
        };
        let mut is_congruent = is_same_operation && distance == 0;
        for (x, y) in operands.into_iter().filter(|(x, y)| x != y) {
            let width = self.terms.width(x).min(self.terms.width(y));
            is_congruent &= self.terms.width(x) == self.terms.width(y);
            let [x, y] = [x, y].map(|operand| self.terms.resize(operand, width, false));
            let found = self
                .guess_operand_distance(x, y)
                .filter(|&distance| self.differ_by(x, y, distance));
            is_congruent &= found == Some(0);
            if let Some(distance) = found {
                // The nearer sum is the likelier one to be in the program, and to have facts.
                let (x, y, distance) = match signed(distance, self.terms.width(x)) {
                    negative @ ..0 => (y, x, negative.unsigned_abs()),
                    _ => (x, y, distance),
                };
                let sum = self.terms.with_constant(Binary::Add, y, distance);
                let lemma = self.terms.equal(x, sum);
                self.facts.pin(&mut self.terms, lemma);
            }
        }
        let divisions = [a, b].map(|atom| Division::of_quotient(&self.terms, atom.term));
        if let (false, [Some(first), Some(second)]) = (is_congruent, divisions)
            && let Some([premise, conclusion]) = first.agreement(second, &mut self.terms)
            && self.holds(premise)
        {
            self.facts.pin(&mut self.terms, conclusion);
        }
        let claim = difference.is_zero(&mut self.terms);
        is_congruent || self.holds(claim)
    }

    fn guess_operand_distance(&self, a: Term, b: Term) -> Option<u128> {
        let width = Some(self.terms.width(a)).filter(|&width| width == self.terms.width(b))?;
        self.guess_distance(Atom { term: a, signed: false }, Atom { term: b, signed: false }, width)
    }
}
