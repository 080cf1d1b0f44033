//! Finds old values that already compute part of a form.
//!
//! If a defined value `v` has the form `f`, then `k * f + rest` is `k * v + rest`. This keeps
//! arithmetic narrow and leaves hoisted work where it is.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Defined;
use crate::address::{Decomposer, Form, Term};
use crate::ir::{BlockId, Body, NodeId, Place};

struct Reusable {
    node: NodeId,
    /// How the node is extended to the form's width.
    signed: bool,
    form: Form,
}

pub struct Reuse {
    nodes: Vec<NodeId>,
    block: BlockId,
    by_width: FxHashMap<u32, Vec<Reusable>>,
}

impl Reuse {
    pub fn new(body: &Body, defined: &Defined, place: Place) -> Self {
        let usable = |&id: &NodeId| {
            body.width(id).is_some_and(|width| width > 1) && body.is_available(id, place)
        };
        Self {
            nodes: defined.nodes().filter(usable).collect(),
            block: place.block,
            by_width: FxHashMap::default(),
        }
    }

    fn candidates(&mut self, decomposer: &mut Decomposer, width: u32) -> &[Reusable] {
        self.by_width.entry(width).or_insert_with(|| {
            let body = decomposer.body;
            let mut candidates = Vec::new();
            for &node in &self.nodes {
                let views: &[bool] = match (body.space(node), body.width(node)) {
                    (Some(_), own) if own != Some(width) => &[],
                    (None, own) if own < Some(width) => &[true, false],
                    _ => &[true],
                };
                for &signed in views {
                    let form = decomposer.resized(node, width, signed);
                    // Lanes can cancel out of a form, and a uniform user must stay uniform.
                    if form.as_constant().is_none()
                        && body.is_divergent_at(node, self.block)
                            <= decomposer.terms.is_divergent_at(&form, self.block)
                    {
                        candidates.push(Reusable { node, signed, form });
                    }
                }
            }
            candidates
        })
    }

    /// An equal form in which old values stand for as many terms as they can. With
    /// `plain_only`, values that have an offset of their own are passed over.
    pub fn fold(&mut self, decomposer: &mut Decomposer, form: &Form, plain_only: bool) -> Form {
        let mut rest = form.clone();
        let mut folded = Form::constant(form.width, 0);
        let mut root = None;
        let candidates = self.candidates(decomposer, form.width);
        loop {
            let matches =
                (candidates.iter().filter(|candidate| !plain_only || candidate.form.offset == 0))
                    .filter_map(|candidate| {
                        Some((candidate, multiple(decomposer, &rest, &candidate.form)?))
                    });
            let best = matches.min_by_key(|&(candidate, factor)| {
                let own = &candidate.form;
                let left = rest.offset.wrapping_sub(factor.wrapping_mul(own.offset));
                let resized = decomposer.body.width(candidate.node) != Some(form.width);
                (
                    Reverse(own.variables().count()),
                    factor != 1,
                    resized,
                    left.unsigned_abs(),
                    candidate.node,
                )
            });
            let Some((candidate, factor)) = best else { break };
            rest = rest.plus(factor.wrapping_neg(), &candidate.form);
            let leaf = decomposer.leaf(candidate.node);
            if leaf.root.is_some() {
                (root, rest.root) = (leaf.root, None);
            } else {
                let value = if leaf.width < form.width {
                    decomposer.terms.extend(&leaf, candidate.signed)
                } else {
                    leaf
                };
                folded = folded.plus(factor, &value);
            }
        }
        Form { root: root.or(rest.root), ..rest.plus(1, &folded) }
    }
}

/// The `k` for which `whole` has every variable of `k * part`, if using `part` saves work.
fn multiple(decomposer: &Decomposer, whole: &Form, part: &Form) -> Option<i128> {
    let factor = match (part.root, part.terms.first()) {
        (Some(_), _) => (part.root == whole.root).then_some(1)?,
        (None, Some(&(term, coefficient))) => {
            whole.coefficient(term).checked_div(coefficient).filter(|&factor| factor != 0)?
        }
        (None, None) => return None,
    };
    let is_bare_leaf = match (part.root, &part.terms[..]) {
        (Some(term), []) | (None, &[(term, 1)]) => matches!(decomposer.terms[term], Term::Leaf(_)),
        _ => false,
    };
    let is_contained = part.terms.iter().all(|&(term, coefficient)| {
        coefficient.checked_mul(factor) == Some(whole.coefficient(term))
    });
    (is_contained && (!is_bare_leaf || whole == part)).then_some(factor)
}
