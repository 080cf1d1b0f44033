//! Puts values in the place of equal ones, all at once.
//!
//! An oracle answers for the body as it was, so no operand changes until all new values are made.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Body, NodeId};

#[derive(Default)]
pub struct Edits {
    everywhere: FxHashMap<NodeId, NodeId>,
    /// A user, the index of an operand, and its new value.
    single: Vec<(NodeId, usize, NodeId)>,
}

impl Edits {
    /// `new` must be available at the place of `old`, and not be computed from it.
    pub fn replace(&mut self, old: NodeId, new: NodeId) {
        self.everywhere.extend((old != new).then_some((old, new)));
    }

    pub fn set_operand(&mut self, user: NodeId, index: usize, new: NodeId) {
        self.single.push((user, index, new));
    }

    pub fn apply(mut self, mut body: Body) -> Body {
        for (user, index, new) in std::mem::take(&mut self.single) {
            body.set_operand(user, index, new);
        }
        for user in body.ids() {
            for index in 0..body[user].operands.len() {
                let new = self.last(body[user].operands[index]);
                if new != body[user].operands[index] {
                    body.set_operand(user, index, new);
                }
            }
        }
        body
    }

    /// What stands for a value in the end. Each chain is followed only once.
    fn last(&mut self, value: NodeId) -> NodeId {
        let chain = std::iter::successors(Some(value), |id| self.everywhere.get(id).copied());
        let mut chain: SmallVec<[NodeId; 4]> = chain.take(self.everywhere.len() + 1).collect();
        let last = chain.pop().expect("it starts with the value");
        self.everywhere.extend(chain.into_iter().map(|id| (id, last)));
        last
    }
}
