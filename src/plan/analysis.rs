//! Tells users what the planner saw: `print<gepsink>`, and why accesses could not share a base.

use std::cell::OnceCell;
use std::fmt::Write;
use std::rc::Rc;

use indexmap::IndexMap;

use super::access::{Access, accesses, references};
use super::addresses::{Group, grouped};
use super::stage::Promises;
use crate::address::{Decomposer, Options, Term};
use crate::facts::Facts;
use crate::ir::{Body, NodeId, Oracle};
use crate::remark::Remark;
use crate::subscripts::{Recovery, Subscripts};

/// The untouched function.
pub struct Analysis<'a> {
    body: &'a Body,
    oracle: &'a dyn Oracle,
    /// A function that a lock file or the cache leaves stock needs none.
    facts: OnceCell<Rc<Facts<'a>>>,
    pub(super) promises: Promises,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(body: &'a Body, oracle: &'a dyn Oracle, promises: Promises) -> Self {
        Self { body, oracle, facts: OnceCell::new(), promises }
    }

    pub(super) fn facts(&self) -> &Rc<Facts<'a>> {
        self.facts.get_or_init(|| Rc::new(Facts::new(self.body, self.oracle)))
    }

    fn accesses(&self) -> Vec<Access> {
        accesses(self.body, self.oracle)
    }

    pub(super) fn groups(&self) -> (Decomposer<'_>, Vec<Group>) {
        grouped(self.facts(), &self.accesses(), self.promises.no_wrap)
    }

    /// Each group with its form and offsets.
    pub fn describe_groups(&self) -> String {
        let ((decomposer, groups), mut text) = (self.groups(), String::new());
        let body = decomposer.body;
        for (number, group) in (1..).zip(&groups) {
            let offsets: Vec<_> =
                group.members.iter().map(|member| member.offset.to_string()).collect();
            let depth = body.cfg.depth(group.place(body).block);
            let form = decomposer.spell(&group.form);
            writeln!(
                text,
                "  group {number}: {form}\n    loop depth: {depth}\n    offsets: {}",
                offsets.join(" ")
            )
            .expect("a string takes any text");
        }
        text
    }

    /// What kept accesses apart, and what the user can do about it.
    pub fn obstacles(&self) -> Vec<Remark> {
        let (decomposer, groups) = self.groups();
        let mut remarks = self.wrapping_indices(&decomposer, &groups);
        let Decomposer { body, oracle, .. } = decomposer;
        for group in groups.iter().filter(|group| group.members.len() > 1) {
            let (first, count) = (group.members[0].access, group.members.len());
            let bases = group.windows(oracle, group.least_offset()).len();
            if bases > 1 {
                let message = format!(
                    "{count} accesses need {bases} bases, because their distances don't fit in an instruction's offset; a denser layout would need fewer"
                );
                remarks.push(Remark::missed("OffsetTooLarge", Some(first.user), message));
            } else if first.needs_in_bounds(oracle)
                && group.bases_before(body) > 1
                && first.place != group.place(body)
            {
                let message = format!(
                    "{count} accesses through a flat or scratch pointer can't share a base, because none of them always runs first; give the pointer an address space, or compute one base above the conditions"
                );
                remarks.push(Remark::missed("NotInBounds", Some(first.user), message));
            }
        }
        remarks
    }

    /// For each remark on an access to an array of several dimensions, what `spell` makes of that.
    fn shapes(
        &self,
        remarks: &[Remark],
        spell: impl Fn(&Subscripts, &Decomposer) -> Option<String>,
    ) -> Vec<Option<String>> {
        if remarks.iter().all(|remark| remark.at.is_none()) {
            return vec![None; remarks.len()];
        }
        let references = references(self.body, self.oracle);
        let mut decomposer = Decomposer::new(self.facts(), Options::default());
        let found = Recovery::without_proofs(&mut decomposer).subscripts(&references);
        let shape = |remark: &Remark| {
            let access = references.binary_search_by_key(&remark.at?, |it| it.place.before).ok()?;
            spell(found.get(access).filter(|it| !it.shape.extents.is_empty())?, &decomposer)
        };
        remarks.iter().map(shape).collect()
    }

    /// Adds the array's shape to each remark on an access.
    pub fn name_shapes(&self, remarks: &mut [Remark]) {
        let shapes = self.shapes(remarks, |array, decomposer| Some(array.shape.spell(decomposer)));
        for (remark, shape) in remarks.iter_mut().zip(shapes) {
            remark.message.extend(shape.map(|shape| format!(" (the array is {shape})")));
        }
    }

    /// Such as `tile[?][width + 1]`, where the source has a name for every value in it.
    pub fn source_shapes(
        &self,
        remarks: &[Remark],
        name: &dyn Fn(NodeId) -> Option<String>,
    ) -> Vec<Option<String>> {
        self.shapes(remarks, |Subscripts { root, shape, .. }, decomposer| {
            let outermost = shape.outermost.map_or("?".to_owned(), |extent| extent.to_string());
            let extent = |form| Some(format!("[{}]", decomposer.spell_in_source(form, name)?));
            let others: String = shape.extents.iter().map(extent).collect::<Option<_>>()?;
            Some(format!("{}[{outermost}]{others}", name(*root)?))
        })
    }

    /// Finds the groups that would be one if no index wrapped.
    fn wrapping_indices(&self, decomposer: &Decomposer, groups: &[Group]) -> Vec<Remark> {
        let mut actual: IndexMap<_, &Group> = IndexMap::new();
        for group in groups {
            actual.extend(
                group
                    .members
                    .iter()
                    .map(|member| ((member.access.user, member.access.operand), group)),
            );
        }
        let mut remarks = Vec::new();
        for joined in grouped(self.facts(), &self.accesses(), true).1 {
            let forms: Vec<_> = joined
                .members
                .iter()
                .filter_map(|member| actual.get(&(member.access.user, member.access.operand)))
                .map(|group| &group.form)
                .collect();
            let Some(other) = forms.iter().find(|&&form| form != forms[0]) else { continue };
            let is_unsigned = (other.plus(-1, forms[0]).variables())
                .any(|term| matches!(decomposer.terms[term], Term::Extend { signed: false, .. }));
            let advice = match is_unsigned {
                true => {
                    "an unsigned index may wrap before it is widened; use a signed or a 64-bit index"
                }
                false => {
                    "a signed index may wrap before it is widened; give its arithmetic nsw, or use a 64-bit index"
                }
            };
            let at = joined.members[0].access.user;
            let message =
                format!("{} accesses can't share a base, because {advice}", joined.members.len());
            remarks.push(Remark::missed("MayWrap", Some(at), message));
        }
        remarks
    }
}
