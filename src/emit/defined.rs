//! Which old values may be reused in place of others without adding poison.
//!
//! A sibling's address may be poison where ours is not: its `add nsw` may overflow, or its
//! `inbounds` GEP may leave the object. A value is *defined* for a set of users if it is not
//! poison wherever any user's old value is not. That holds if:
//!
//! 1. poison in it would spread to the old value of every user; or
//! 2. poison in it would spread to the address of a load or store that every user comes after,
//!    which would have been undefined behaviour; or
//! 3. its operands are defined and its flags always hold; or
//! 4. it is a phi with a defined start, and adds a stride with no flags, and every user depends
//!    on a phi of the same loop that adds the same stride.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::address::{Decomposer, Term, TermId};
use crate::ir::{Binary, Limit, NodeId, Op, Place};

type Nodes = IndexSet<NodeId, FxBuildHasher>;

pub struct Defined {
    /// Ancestors of the first user's value: those that are defined.
    nodes: Nodes,
}

/// A value and those whose poison spreads to it, nearest first. Those past the limit count as
/// not defined.
fn ancestors(decomposer: &Decomposer, value: NodeId) -> Nodes {
    let mut found = Nodes::from_iter([value]);
    let mut next = 0;
    while let Some(&id) =
        found.get_index(next).filter(|_| decomposer.oracle.allows(Limit::Ancestors, found.len()))
    {
        let node = &decomposer.body[id];
        match node.op {
            Op::Select => found.extend([node.operands[0]]),
            // Each trip adds to the value before it, so a poison start is poison for good.
            Op::Phi => found.extend(decomposer.start_of(id)),
            op if op.is_arithmetic() => found.extend(
                node.operands
                    .iter()
                    .filter(|&&operand| decomposer.body.constant_value(operand).is_none()),
            ),
            _ => {}
        }
        next += 1;
    }
    found
}

/// Whether a value can be poison only if an operand is.
fn makes_no_poison(decomposer: &Decomposer, id: NodeId) -> bool {
    let (body, node) = (decomposer.body, &decomposer.body[id]);
    // A shift by the width or more is poison with no flag.
    let is_shift = matches!(node.op, Op::Binary(Binary::Shl | Binary::LShr | Binary::AShr));
    let is_in_range = |bits| (0..body.width(id).unwrap_or(0).into()).contains(&bits);
    node.op.is_arithmetic()
        && node.op != Op::LeadingZeros
        && (!is_shift || body.constant_value(node.operands[1]).is_some_and(is_in_range))
        && decomposer.facts.flags_always_hold(id)
}

impl Defined {
    /// For users that all come after, or are, an access that dereferences `address`.
    pub fn after_access(decomposer: &Decomposer, address: NodeId) -> Self {
        Self { nodes: ancestors(decomposer, address) }
    }

    /// For users with these old values.
    pub fn under(decomposer: &Decomposer, values: impl IntoIterator<Item = NodeId>) -> Self {
        let body = decomposer.body;
        let strides = |nodes: &Nodes| -> Vec<_> {
            nodes.iter().filter_map(|&id| Some(decomposer.stride_of(id)?.0)).collect()
        };
        let mut values = values.into_iter();
        let mut nodes = values.next().map(|first| ancestors(decomposer, first)).unwrap_or_default();
        let (mut defined, mut common_strides): (FxHashSet<_>, _) =
            (nodes.iter().copied().collect(), strides(&nodes));
        for value in values {
            let own = ancestors(decomposer, value);
            defined.retain(|id| own.contains(id));
            common_strides.retain(|stride| strides(&own).contains(stride));
        }

        // Operands first. A constant expression is numbered before its operands.
        nodes.sort_unstable_by_key(|&id| (body[id].place, std::cmp::Reverse(id)));
        for &id in &nodes {
            let is_defined =
                |id: NodeId| defined.contains(&id) || body.constant_value(id).is_some();
            let follows = is_defined(id)
                || match body[id].op {
                    Op::Global(_) => true,
                    Op::Phi => decomposer.stride_of(id).is_some_and(|(stride, next)| {
                        common_strides.contains(&stride)
                            && body[next].flags.is_empty()
                            && decomposer.start_of(id).is_some_and(is_defined)
                    }),
                    _ => {
                        body[id].operands.iter().copied().all(is_defined)
                            && makes_no_poison(decomposer, id)
                    }
                };
            if follows {
                defined.insert(id);
            }
        }
        nodes.retain(|id| defined.contains(id));
        Self { nodes }
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().copied()
    }

    /// Whether a term can be computed at `place`, and is not poison for any user, even one
    /// whose own form lacks it.
    pub fn covers(&self, decomposer: &Decomposer, term: TermId, place: Place) -> bool {
        self.covers_once(decomposer, term, place, &mut FxHashMap::default())
    }

    fn covers_once(
        &self,
        decomposer: &Decomposer,
        id: TermId,
        place: Place,
        known: &mut FxHashMap<TermId, bool>,
    ) -> bool {
        if let Some(&covered) = known.get(&id) {
            return covered;
        }
        let covered = match &decomposer.terms[id] {
            Term::Leaf(node) => {
                self.nodes.contains(node) && decomposer.body.is_available(*node, place)
            }
            Term::Select(..) | Term::Phi(..) | Term::Advance { .. } => false,
            Term::Binary(Binary::Shl | Binary::LShr | Binary::AShr, _, by)
                if !decomposer
                    .terms
                    .bounds(by)
                    .is_some_and(|bits| bits.min >= 0 && bits.max < by.width.into()) =>
            {
                false
            }
            term => term
                .inputs()
                .into_iter()
                .all(|input| self.covers_once(decomposer, input, place, known)),
        };
        known.insert(id, covered);
        covered
    }
}
