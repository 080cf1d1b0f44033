//! Recognizes a remainder that LLVM has spelled with its quotient, and the division of a hash.

use super::{Binary, Body, NodeId, Op, VectorOp};

/// How many values a dividend's high bits are looked for in.
const MAX_SEARCHED: usize = 32;

impl Body {
    /// Whether it is a division of 64 bits by a variable.
    pub fn divides_wide(&self, id: NodeId) -> bool {
        match self[id].op {
            Op::Divide(_) => self.width(id) == Some(64),
            Op::Vector(VectorOp::Binary(op)) => {
                Op::Binary(op).division().is_some()
                    && self.types.vector(self[id].ty).is_some_and(|it| it.0 == 64)
            }
            _ => false,
        }
    }

    /// Whether it is a division by a variable whose dividend has high bits in nearly every run, as a hash has. Both
    /// back ends take any other of 64 bits a short way if its operands fit in 32. This only guides costs.
    pub fn is_long_division(&self, id: NodeId) -> bool {
        use Binary::{Add, Mul, Or, Sub, Xor};
        if !self.divides_wide(id) {
            return false;
        }
        let is_large =
            |id: NodeId| self.constant_value(id).is_some_and(|it| it.unsigned_abs() >> 48 > 0);
        let (mut found, mut next) = (vec![self[id].operands[0]], 0);
        if self.constant_value(found[0]).is_some_and(|it| it >> 32 != 0) {
            return true;
        }
        while let Some(node) = found.get(next).filter(|_| next < MAX_SEARCHED).map(|&it| &self[it])
        {
            match node.op {
                Op::Binary(Mul) if node.operands.iter().copied().any(is_large) => return true,
                Op::Binary(Add | Mul | Or | Sub | Xor) | Op::Phi | Op::Freeze | Op::Vector(_) => {
                    found.extend(node.operands.iter().take(MAX_SEARCHED))
                }
                _ => {}
            }
            next += 1;
        }
        false
    }

    /// Whether it has such a division, and no other of 64 bits by a variable.
    pub fn divides_only_hashes(&self) -> bool {
        let mut all = self.ids().filter(|&id| self.divides_wide(id)).peekable();
        all.peek().is_some() && all.all(|id| self.is_long_division(id))
    }

    /// For `x - x / d * d`, or `x + x / D * -D` with a constant, the division.
    pub fn quotient_behind(&self, remainder: NodeId) -> Option<NodeId> {
        let sides = |id: NodeId, op| match (self[id].op == Op::Binary(op), &self[id].operands[..]) {
            (true, &[a, b]) => vec![(a, b), (b, a)],
            _ => Vec::new(),
        };
        let differences = sides(remainder, Binary::Sub).into_iter().take(1).map(|it| (it, false));
        let sums = sides(remainder, Binary::Add).into_iter().map(|it| (it, true));
        differences.chain(sums).find_map(|((dividend, product), is_negated)| {
            let divides = |&(quotient, factor): &(NodeId, NodeId)| {
                let node = &self[quotient];
                let is_divisor = |divisor: NodeId| match is_negated {
                    true => (self.constant_value(divisor))
                        .is_some_and(|it| it > 0 && self.constant_value(factor) == Some(-it)),
                    false => divisor == factor,
                };
                node.op.division().is_some_and(|op| !op.is_remainder())
                    && node.operands[0] == dividend
                    && is_divisor(node.operands[1])
            };
            Some(sides(product, Binary::Mul).into_iter().find(divides)?.0)
        })
    }
}
