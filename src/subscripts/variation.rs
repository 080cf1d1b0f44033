//! Tells the values that index an array from those that may give its size.

use rustc_hash::FxHashMap;

use super::Recovery;
use crate::address::{Term, TermId};
use crate::ir::{Body, Callee, NodeId, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Varies {
    /// Arguments, and what is computed or loaded from them alone.
    Never,
    /// A block's id or size.
    ByBlock,
    /// With the thread, or round a loop.
    Often,
}

pub struct Variation {
    nodes: Vec<Varies>,
    terms: FxHashMap<TermId, Varies>,
}

impl Variation {
    pub fn new(body: &Body) -> Self {
        let mut nodes = vec![Varies::Never; body.len()];
        for id in body.ids().filter(|&id| body[id].place.is_some()) {
            let operands = &body[id].operands;
            let is_source =
                body[id].divergent && !operands.iter().any(|&operand| body[operand].divergent);
            let comes_back = |&operand: &NodeId| operand >= id && body[operand].place.is_some();
            let own = match body[id].op {
                Op::Call(Callee::ThreadId) | Op::Atomic => Varies::Often,
                Op::Call(Callee::Accessor) if operands.is_empty() => Varies::ByBlock,
                Op::Phi if operands.iter().any(comes_back) => Varies::Often,
                Op::Other | Op::Vector(_) | Op::Call(_) if is_source => Varies::Often,
                _ => Varies::Never,
            };
            nodes[id.index()] =
                operands.iter().map(|operand| nodes[operand.index()]).fold(own, Varies::max);
        }
        Self { nodes, terms: FxHashMap::default() }
    }
}

impl Recovery<'_, '_> {
    pub(super) fn varies(&mut self, id: TermId) -> Varies {
        if let Some(&known) = self.variation.terms.get(&id) {
            return known;
        }
        let term = &self.decomposer.terms[id];
        let own = match term {
            Term::Leaf(node) | Term::Select(node, ..) => self.variation.nodes[node.index()],
            Term::Advance { .. } => Varies::Often,
            _ => Varies::Never,
        };
        let varies =
            term.inputs().into_iter().map(|input| self.varies(input)).fold(own, Varies::max);
        self.variation.terms.insert(id, varies);
        varies
    }
}
