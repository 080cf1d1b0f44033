//! Polynomials modulo a power of two.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::term::{Term, Terms};
use crate::number::{Binary, mask};

/// A term, extended or truncated to the polynomial's width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom {
    pub term: Term,
    /// False unless it is extended.
    pub signed: bool,
}

type Monomial = SmallVec<[Atom; 2]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Polynomial {
    pub width: u32,
    /// Monomials are sorted, and no coefficient is zero.
    coefficients: BTreeMap<Monomial, u128>,
}

impl Polynomial {
    pub fn constant(bits: u128, width: u32) -> Self {
        let mut polynomial = Self { width, coefficients: BTreeMap::new() };
        polynomial.add(Monomial::new(), bits);
        polynomial
    }

    pub fn of(terms: &Terms, term: Term, signed: bool, width: u32) -> Self {
        if let Some(bits) = terms.value(term) {
            return Self::constant(
                crate::number::resize(bits, terms.width(term), width, signed),
                width,
            );
        }
        let atom = Atom { term, signed: signed && terms.width(term) < width };
        Self { width, coefficients: [([atom][..].into(), 1)].into() }
    }

    fn add(&mut self, monomial: Monomial, coefficient: u128) {
        let sum = self.coefficients.remove(&monomial).unwrap_or(0).wrapping_add(coefficient)
            & mask(self.width);
        if sum != 0 {
            self.coefficients.insert(monomial, sum);
        }
    }

    /// Its signed value, if it has no atom.
    pub fn as_constant(&self) -> Option<i128> {
        let bits = self.coefficients.get(&Monomial::new()).copied().unwrap_or(0);
        self.atoms().is_empty().then(|| crate::number::signed(bits, self.width))
    }

    pub fn size(&self) -> usize {
        self.coefficients.len()
    }

    pub fn plus(mut self, other: &Self) -> Self {
        other
            .coefficients
            .iter()
            .for_each(|(monomial, &coefficient)| self.add(monomial.clone(), coefficient));
        self
    }

    pub fn minus(self, other: &Self) -> Self {
        self.plus(&other.times(&Self::constant(u128::MAX, other.width)))
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut product = Self::constant(0, self.width);
        for (left, &a) in &self.coefficients {
            for (right, &b) in &other.coefficients {
                let mut monomial: Monomial = left.iter().chain(right).copied().collect();
                monomial.sort_unstable();
                product.add(monomial, a.wrapping_mul(b));
            }
        }
        product
    }

    /// In ascending order.
    pub fn atoms(&self) -> Vec<Atom> {
        let mut atoms: Vec<_> = self.coefficients.keys().flatten().copied().collect();
        atoms.sort_unstable();
        atoms.dedup();
        atoms
    }

    /// The atom that is in the most products.
    pub fn common_factor(&self) -> Option<Atom> {
        let products = || self.coefficients.keys().filter(|monomial| monomial.len() > 1);
        let count = |atom: &Atom| products().filter(|monomial| monomial.contains(atom)).count();
        products().flatten().copied().max_by_key(|atom| (count(atom), std::cmp::Reverse(*atom)))
    }

    /// The quotient and the remainder.
    pub fn divided(mut self, atom: Atom) -> (Self, Self) {
        let mut quotient = Self::constant(0, self.width);
        self.coefficients.retain(|monomial, coefficient| {
            let Some(position) = monomial.iter().position(|&factor| factor == atom) else {
                return true;
            };
            let mut rest = monomial.clone();
            rest.remove(position);
            quotient.add(rest, *coefficient);
            false
        });
        (quotient, self)
    }

    pub fn substitute(self, atom: Atom, value: &Self) -> Self {
        match self.divided(atom) {
            (quotient, rest) if quotient.size() == 0 => rest,
            (quotient, rest) => rest.plus(&quotient.substitute(atom, value).times(value)),
        }
    }

    /// None unless the divisor goes into each coefficient, as signed.
    pub fn over(&self, divisor: i128) -> Option<Self> {
        let mut quotient = Self::constant(0, self.width);
        for (monomial, &coefficient) in &self.coefficients {
            let coefficient = crate::number::signed(coefficient, self.width);
            (coefficient.checked_rem(divisor)? == 0).then_some(())?;
            quotient.add(monomial.clone(), (coefficient / divisor) as u128);
        }
        Some(quotient)
    }

    /// Says that it is zero, with the negative coefficients on the other side.
    pub fn is_zero(&self, terms: &mut Terms) -> Term {
        let [more, less] = self.sides(terms);
        terms.equal(more, less)
    }

    /// What it adds, and what it subtracts.
    pub fn sides(&self, terms: &mut Terms) -> [Term; 2] {
        let mut sides = [terms.constant(0, self.width); 2];
        for (monomial, &coefficient) in &self.coefficients {
            let coefficient = crate::number::signed(coefficient, self.width);
            let mut product = terms.constant(1, self.width);
            for atom in monomial {
                let factor = terms.resize(atom.term, self.width, atom.signed);
                product = terms.binary(Binary::Mul, product, factor);
            }
            let product = terms.with_constant(Binary::Mul, product, coefficient.unsigned_abs());
            let side = &mut sides[usize::from(coefficient < 0)];
            *side = terms.binary(Binary::Add, *side, product);
        }
        sides
    }
}
