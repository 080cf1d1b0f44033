//! What a rewrite is given, and what it gives.

use crate::emit::Builder;
use crate::facts::Facts;
use crate::ir::{Body, NodeId, Oracle};
use crate::remark::Remark;

/// A function with some rewrites carried out, and what they did.
#[derive(Clone)]
pub struct Draft {
    pub body: Body,
    pub remarks: Vec<Remark>,
}

impl From<Body> for Draft {
    fn from(body: Body) -> Self {
        Self { body, remarks: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Promises {
    /// It covers only the untouched function: the arithmetic that a rewrite adds may wrap on purpose.
    pub no_wrap: bool,
    /// It is about the addresses that are accessed, which no rewrite changes. So it covers any body.
    pub small_buffers: bool,
    /// The same, of the arguments that have `Flags::SMALL_BUFFER`.
    pub small_arguments: bool,
}

/// A body on its way through the pipeline.
pub struct Stage<'a> {
    pub body: &'a Body,
    pub oracle: &'a dyn Oracle,
    pub facts: &'a Facts<'a>,
    /// The instructions that may run and are needed, in their order.
    pub order: Vec<NodeId>,
    /// Those that cover this body.
    pub promises: Promises,
}

impl<'a> Stage<'a> {
    pub fn new(facts: &'a Facts, promises: Promises) -> Self {
        let Facts { ref body, oracle, .. } = *facts;
        let runs = |&id: &NodeId| facts.is_live(body.place(id).block);
        let order = facts.order.iter().copied().filter(runs).collect();
        let no_wrap = promises.no_wrap && !body.ids().any(|id| facts.is_touched(id));
        Self { body, oracle, facts, order, promises: Promises { no_wrap, ..promises } }
    }

    /// Works on an edit of its body.
    pub fn after<T>(&self, edited: Body, work: impl FnOnce(&Stage) -> T) -> T {
        work(&Stage::new(&self.facts.follow(edited), self.promises))
    }

    pub fn builder(&self) -> Builder<'a> {
        Builder::new(self.facts)
    }

    pub fn width(&self, id: NodeId) -> u32 {
        self.facts.width(id)
    }

    /// Says how many of something there are, at the first of them. There is no remark for none.
    pub fn remark(&self, name: &'static str, about: &[NodeId], what: &str) -> Vec<Remark> {
        let first = about.iter().map(|&id| self.body.place(id).before).min();
        Vec::from_iter(
            first.map(|at| Remark::passed(name, Some(at), format!("{what}: {}", about.len()))),
        )
    }
}
