//! Rough machine costs of single nodes. They only rank plans, so they need not be exact.

use super::access::space;
use super::rewrites::short::MASK;
use crate::ir::{Binary, Body, Callee, Cast, NodeId, Op, Oracle, Shape, Target};

pub struct Costs<'a> {
    pub body: &'a Body,
    /// Whether a node is a constant step that its users fold into their offsets.
    folded: Vec<bool>,
    target: Target,
    /// How many other instructions a product of 32 bits is worth.
    multiply: u32,
}

impl<'a> Costs<'a> {
    pub fn new(body: &'a Body, oracle: &dyn Oracle, order: &[NodeId]) -> Self {
        let mut folded = vec![false; body.len()];
        let mut has_other_user = vec![false; body.len()];
        for &id in order.iter().rev() {
            let node = &body[id];
            let is_constant_step = match (node.op, &node.operands[..]) {
                (Op::Gep(source), &[_, index]) => body.constant_value(index).is_some_and(|count| {
                    let offset = count.saturating_mul(body.types[source].bytes.unwrap_or(0).into());
                    oracle.is_legal_offset(source, body.space(id).unwrap_or(0), offset)
                }),
                (Op::Binary(Binary::Add), &[_, offset]) => {
                    !has_other_user[id.index()]
                        && body.constant_value(offset).is_some_and(super::buffer::Buffer::can_fold)
                }
                _ => false,
            };
            folded[id.index()] = is_constant_step;
            if node.op != Op::Call(Callee::Buffer) {
                node.operands.iter().for_each(|operand| has_other_user[operand.index()] = true);
            }
        }
        Self {
            body,
            folded,
            target: oracle.target(),
            multiply: oracle.processor().timing.multiply.max(1),
        }
    }

    pub fn is_folded(&self, id: NodeId) -> bool {
        self.folded[id.index()]
    }

    /// The 32-bit words of a value.
    fn words(&self, id: NodeId) -> u32 {
        let ty = &self.body.types[self.body[id].ty];
        match ty.shape {
            Shape::Integer(1) => 0,
            // ptxas keeps shared addresses in 32 bits, whatever the data layout says.
            Shape::Pointer { space: space::LDS, .. } => 1,
            _ => ty.bytes.map_or(0, |bytes| bytes.div_ceil(4).min(1 << 12) as u32),
        }
    }

    /// The per-lane registers that a value takes while it is live.
    pub fn registers(&self, id: NodeId) -> u32 {
        let node = &self.body[id];
        let is_scalar = !node.divergent && (self.body.width(id).is_some() || node.place.is_none());
        if is_scalar && self.target != Target::Other
            || node.place.is_none() && node.op != Op::Argument
        {
            0
        } else {
            self.words(id)
        }
    }

    fn is_scalar(&self, id: NodeId) -> bool {
        self.target == Target::Amdgpu && !self.body[id].divergent
    }

    pub fn lane_work(&self, id: NodeId) -> u32 {
        if self.is_scalar(id) { 0 } else { self.work(id) }
    }

    pub fn scalar_work(&self, id: NodeId) -> u32 {
        if self.is_scalar(id) { self.work(id) } else { 0 }
    }

    pub fn passes_l1(&self, id: NodeId) -> bool {
        let node = &self.body[id];
        let is_far = |pointer: usize| self.body.space(node.operands[pointer]) != Some(space::LDS);
        match node.op {
            Op::Load | Op::Atomic => node.divergent && is_far(0),
            Op::Store => is_far(1),
            Op::Call(Callee::Buffer) => node.divergent,
            _ => false,
        }
    }

    /// The instructions of a node's unit. It knows the shapes that narrowing makes.
    fn work(&self, id: NodeId) -> u32 {
        let (body, node) = (self.body, &self.body[id]);
        let is_extension = |id: NodeId| matches!(body[id].op, Op::Cast(Cast::SExt | Cast::ZExt));
        let is_word = |&id: &NodeId| is_extension(id) || body.constant_value(id).is_some();
        let is_masked = |&id: &NodeId| {
            body[id].op == Op::Binary(Binary::And)
                && body.constant_value(body[id].operands[1]) == Some(MASK)
        };
        let is_amdgpu = self.target == Target::Amdgpu;
        match (node.op, &node.operands[..]) {
            (Op::Divide(op), _) => (12 + 4 * u32::from(op.is_signed())) * self.words(id),
            _ if is_masked(&id) => 0,
            (Op::Binary(Binary::Mul), sides) if sides.iter().any(is_masked) => 1,
            (Op::Binary(Binary::Mul), sides) if sides.iter().all(is_word) => self.multiply,
            (Op::Binary(Binary::Mul), _) => self.multiply * self.instructions(id),
            (Op::Cast(Cast::ZExt) | Op::Barrier | Op::Opaque, _) => 0,
            // One instruction shifts and adds.
            (Op::Binary(Binary::Add), &[a, _]) if body[a].op == Op::Binary(Binary::Shl) => 0,
            (Op::Gep(step), &[base, index]) if !self.is_folded(id) => {
                let is_lane_offset =
                    body[index].op == Op::Cast(Cast::ZExt) && body.types[step].bytes == Some(1);
                let is_free = is_amdgpu && !body[base].divergent && is_lane_offset;
                // AMDGPU must clear the upper half of any other.
                u32::from(!is_free)
                    + u32::from(!is_free && is_amdgpu && body[index].op == Op::Cast(Cast::ZExt))
            }
            _ => self.instructions(id),
        }
    }

    pub fn instructions(&self, id: NodeId) -> u32 {
        let words = self.words(id).max(1);
        let node = &self.body[id];
        match node.op {
            _ if self.is_folded(id) => 0,
            Op::Phi | Op::Freeze | Op::Opaque | Op::Cast(Cast::Trunc | Cast::AddressSpace) => 0,
            Op::Call(Callee::Debug) => 0,
            Op::Barrier if self.target == Target::Nvptx => 0,
            Op::Binary(Binary::Mul) => 2 * words - 1,
            Op::Binary(Binary::UDiv | Binary::URem | Binary::SDiv | Binary::SRem) => {
                4 * words * words
            }
            Op::Gep(_) => {
                let variables = node.operands[1..]
                    .iter()
                    .filter(|&&index| self.body.constant_value(index).is_none());
                (variables.count() as u32).max(1) * words
            }
            Op::Binary(Binary::Shl) => 1,
            Op::Binary(_) | Op::Select | Op::Barrier => words,
            _ => 1,
        }
    }
}
