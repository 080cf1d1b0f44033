//! The forms of phis that advance round a loop.
//!
//! If a header's phi enters as `start` and comes back as itself plus `step`, then by induction
//! over the trips it is `start + advance`, where `advance` is the sum of the steps so far.
//! Phis with the same step share that term, and so differ only by their starts.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::decompose::Forms;
use super::term::Info;
use super::{Decomposer, EXACT, Form, Term};
use crate::facts::counter::ends;
use crate::ir::{Binary, BlockId, Loop, NodeId, Op};

/// The steps are forms in which every header's phi is a leaf.
pub(super) struct Recurrence {
    start: NodeId,
    next: NodeId,
    step: Form,
    /// The step of the signed value, if that never wraps.
    signed_step: Option<Form>,
}

/// The values with which phis come back to their header, by their steps in one width.
pub(super) type ByStep = FxHashMap<Form, Vec<NodeId>>;

impl Decomposer<'_> {
    /// Looks into the phis that have a twin, or a lane's start and a uniform step.
    pub(super) fn find_recurrences(&mut self) {
        let body = self.body;
        let mut classes: IndexMap<_, Vec<_>> = IndexMap::new();
        for cycle in &body.cfg.loops {
            let nodes = body.cfg[cycle.header].nodes.clone().map(NodeId::new);
            for phi in nodes.take_while(|&id| body[id].op == Op::Phi) {
                if let Some(recurrence) = self.recognize(phi, cycle) {
                    classes
                        .entry((cycle.header, recurrence.step.clone()))
                        .or_default()
                        .push((phi, recurrence));
                }
            }
        }
        for ((header, step), phis) in classes {
            if phis.len() > 1 || body[phis[0].0].divergent && !self.terms.is_divergent(&step) {
                self.advancing.entry(header).or_default().extend(phis.iter().map(|entry| entry.0));
                self.recurrences.extend(phis);
            }
        }
        if !self.recurrences.is_empty() {
            self.values.fill(None);
        }
    }

    fn recognize(&mut self, phi: NodeId, cycle: &Loop) -> Option<Recurrence> {
        let body = self.body;
        body.width(phi).filter(|&width| width > 1 && self.can_feed_new_phi(phi))?;
        let [start, next] = ends(body, phi, cycle)?;
        let (itself, after) = (self.leaf(phi), self.form(next));
        let step_of = |after: Form| {
            let (&(term, _), one) = match itself.terms.first() {
                Some(entry) => (entry, Form::term(after.width, entry.0)),
                None => return (after.root == itself.root).then_some(Form { root: None, ..after }),
            };
            (after.coefficient(term) == 1).then(|| after.plus(-1, &one))
        };
        let step = step_of(after)?;
        let signed_step =
            if itself.root.is_none() { step_of(self.exact(next, true)) } else { None };
        Some(Recurrence { start, next, step, signed_step })
    }

    /// The value with which a phi that is looked into enters its loop.
    pub fn start_of(&self, phi: NodeId) -> Option<NodeId> {
        Some(self.recurrences.get(&phi)?.start)
    }

    /// The header of a phi that is looked into, and the one value that each trip adds to it.
    /// Also gives the instruction that adds it.
    pub fn stride_of(&self, phi: NodeId) -> Option<((BlockId, NodeId), NodeId)> {
        let next = self.recurrences.get(&phi)?.next;
        match (self.body[next].op, &self.body[next].operands[..]) {
            (Op::Binary(Binary::Add) | Op::Gep(_), &[from, stride]) if from == phi => {
                Some(((self.body.place(phi).block, stride), next))
            }
            _ => None,
        }
    }

    /// The values with which the phis that may have this step come back to the header.
    pub fn stepped_values(&mut self, header: BlockId, step: &Form) -> Vec<NodeId> {
        let by_step = self.stepped.entry((header, step.width)).or_insert_with(|| {
            let mut by_step = ByStep::default();
            for phi in &self.advancing[&header] {
                let it = &self.recurrences[phi];
                let steps = std::iter::once(&it.step).chain(&it.signed_step);
                let wide = steps.filter(|own| own.width >= step.width);
                let mut cut = Vec::from_iter(wide.map(|own| self.terms.truncate(own, step.width)));
                cut.dedup();
                cut.into_iter().for_each(|own| by_step.entry(own).or_default().push(it.next));
            }
            by_step
        });
        by_step.get(step).cloned().unwrap_or_default()
    }

    pub(super) fn recurrence(&mut self, phi: NodeId) -> Option<Forms> {
        let recurrence = self.recurrences.get(&phi)?;
        let (start, step, signed_step) =
            (recurrence.start, recurrence.step.clone(), recurrence.signed_step.clone());
        let header = self.body.place(phi).block;
        let advance = |this: &mut Self, step: Form| {
            let own = Info::in_block(this.body, header);
            Form::term(step.width, this.terms.intern_with(Term::Advance { header, step }, own))
        };
        let bits = self.form(start).plus(1, &advance(self, step));
        let signed = signed_step.map(|step| {
            debug_assert_eq!(step.width, EXACT);
            self.exact(start, true).plus(1, &advance(self, step))
        });
        Some(Forms { signed, ..bits.into() })
    }
}
