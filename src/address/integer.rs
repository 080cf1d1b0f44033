//! The forms of integer operations.

use super::decompose::Forms;

use super::{Decomposer, Form, Term};
use crate::ir::{Binary, Cast, Flags, NodeId, low_bits};

impl Decomposer<'_> {
    fn flags(&self, id: NodeId) -> Flags {
        self.body[id].flags | self.facts.proved_flags(id)
    }

    pub(super) fn integer_cast(&mut self, id: NodeId, cast: Cast) -> Forms {
        let (source, width, flags) = (self.body[id].operands[0], self.width(id), self.flags(id));
        if cast == Cast::Trunc {
            // `nsw` and `nuw` say that the value survives.
            return Forms {
                signed: flags.contains(Flags::NSW).then(|| self.exact(source, true)),
                unsigned: flags.contains(Flags::NUW).then(|| self.exact(source, false)),
                ..self.resized(source, width, true).into()
            };
        }
        let value = self.exact(source, cast == Cast::SExt || flags.contains(Flags::NNEG));
        Forms {
            bits: self.terms.truncate(&value, width),
            unsigned: (cast == Cast::ZExt).then(|| value.clone()),
            signed: Some(value),
            in_bounds: false,
        }
    }

    pub(super) fn binary(&mut self, id: NodeId, op: Binary) -> Forms {
        if let Some(remainder) = self.joins.then(|| self.remainder(id, op)).flatten() {
            return remainder;
        }
        let [a, b] = self.body[id].operands[..] else { unreachable!("a binary operation") };
        let (flags, width) = (self.flags(id), self.width(id));
        let constant = self.body.constant_value(b);
        let power =
            constant.filter(|bits| (0..width.min(127).into()).contains(bits)).map(|bits| 1 << bits);
        let value = match op {
            Binary::Add | Binary::Sub | Binary::Mul => self.ring(id, op, flags),
            Binary::Shl if power.is_some() => self.ring(id, op, flags),
            // With no common bit there is no carry, signed or unsigned.
            Binary::Or | Binary::Xor if flags.contains(Flags::DISJOINT) => {
                self.ring(id, Binary::Add, Flags::NSW | Flags::NUW)
            }
            // ~x is -1 - x. Nothing is borrowed either from a constant that has every bit which x may have.
            Binary::Xor
                if constant.is_some_and(|it| it < 0 && !it & !self.facts.clear_bits(a) == 0) =>
            {
                constant.map(|all| Forms {
                    signed: Some(self.exact(a, true).scaled(-1).shifted(all)),
                    ..self.form(a).scaled(-1).shifted(all).into()
                })
            }
            Binary::And | Binary::Or | Binary::Xor => Some(self.bitwise(op, a, b)),
            Binary::LShr | Binary::AShr => {
                power.and_then(|divisor| self.quotient(op, a, b, divisor))
            }
            Binary::UDiv => constant.and_then(|divisor| self.quotient(op, a, b, divisor)),
            _ => None,
        };
        value.unwrap_or_else(|| {
            let (a, b) = (self.form(a), self.form(b));
            self.opaque(op, a, b).into()
        })
    }

    pub(super) fn opaque(&mut self, op: Binary, a: Form, b: Form) -> Form {
        Form::term(a.width, self.terms.intern(Term::Binary(op, a, b)))
    }

    /// Add, sub, mul and shl by a constant are the same on bits as on integers, modulo
    /// 2^width. If the operation doesn't wrap, they are the same outright.
    fn ring(&mut self, id: NodeId, op: Binary, flags: Flags) -> Option<Forms> {
        let [a, b] = self.body[id].operands[..] else { unreachable!("a binary operation") };
        let constant = self.body.constant_value(b);
        let apply = |this: &mut Self, a: Form, b: Form| match op {
            Binary::Add => Some(a.plus(1, &b)),
            Binary::Sub => Some(a.plus(-1, &b)),
            Binary::Shl => Some(a.scaled(1 << constant?)),
            _ => this.terms.multiply(&a, &b).inspect_err(|&limit| this.oracle.report(limit)).ok(),
        };
        let holds = flags | self.promise(id);
        let (left, right) = (self.form(a), self.form(b));
        let mut value = Forms::from(apply(self, left, right)?);
        if holds.contains(Flags::NSW) {
            let (left, right) = (self.exact(a, true), self.exact(b, true));
            value.signed = apply(self, left, right);
        }
        if holds.contains(Flags::NUW) {
            let subtracts = op == Binary::Add && constant.is_some() && !flags.contains(Flags::NUW);
            let (left, right) = (self.exact(a, false), self.exact(b, subtracts));
            value.unsigned = apply(self, left, right);
        }
        Some(value)
    }

    fn bitwise(&mut self, op: Binary, a: NodeId, b: NodeId) -> Forms {
        let (mut left, mut right) = (self.form(a), self.form(b));
        let width = left.width;
        let [left_zeros, right_zeros] = [a, b].map(|side| self.facts.clear_bits(side));

        // The bits of a constant that are clear on the other side are only ever added:
        //   x ^ C  =  (x ^ (C & ~clear)) + (C & clear),  with no carry. The same holds for or.
        let mut added = 0;
        // Above these bits the operation keeps the left side as it is.
        let mut changed = low_bits(!right_zeros, width);
        if let Some(constant) = right.as_constant() {
            if op != Binary::And {
                added = constant & left_zeros;
                right = right.with_offset(constant & !left_zeros);
            }
            changed = low_bits(if op == Binary::And { !constant } else { right.offset }, width);
        } else if op == Binary::And {
            changed = -1;
        }

        // A multiple of 2^k can be added before or after an operation on the bits below k.
        let k = (i128::BITS - changed.leading_zeros()).min(width);
        let high = if k < width { left.offset >> k << k } else { 0 };
        left = left.shifted(high.wrapping_neg());
        let low = self.opaque(op, left, right);
        let rest = low.shifted(high);
        let mut exact = |signed| {
            let added = self.terms.extend(&Form::constant(width, added), signed);
            // If adding the multiple did not wrap before the operation, it doesn't after it.
            let without = self.exact(a, signed).shifted(high.wrapping_neg());
            let extended = match high != 0 && self.terms.fits(&without, width, signed) {
                true => self.terms.extend(&low, signed).shifted(high),
                false => self.terms.extend(&rest, signed),
            };
            Some(extended.plus(1, &added))
        };
        Forms { signed: exact(true), unsigned: exact(false), ..rest.shifted(added).into() }
    }
}
