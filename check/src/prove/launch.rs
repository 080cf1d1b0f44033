//! The meaning of a launch's constants, and of a guard that tests them.

use super::encode::Encoder;
use super::facts::{Source as Origin, halves};
use super::flow::Place;
use super::semantics::Meaning;
use super::solver::TermSet;
use super::term::{Node, Owner, Term};
use crate::ir::{Function, Id, Op, Source, Value};
use crate::number::{Binary, Relation};

/// The original's first read of the same source, and whether it has the same attributes. One that
/// has goes before others.
pub fn first_reader(before: &Function, read: &Value) -> Option<(Id, bool)> {
    let readers = || (0..before.length()).filter(|&id| before.values[id].source == read.source);
    let is_alike = |&id: &Id| {
        let other = &before.values[id];
        (other.ty, &other.ranges, other.never_poison) == (read.ty, &read.ranges, read.never_poison)
    };
    let other = || readers().find(|&id| before.values[id].ty == read.ty);
    readers().find(is_alike).map(|id| (id, true)).or_else(|| Some((other()?, false)))
}

impl Encoder<'_> {
    pub(super) fn launch_constant(&mut self, id: Id) -> Meaning {
        let (before, value) = (self.before, &self.function.values[id]);
        let Some((first, _)) = first_reader(before, value) else {
            return self.leaf(value, Owner::New(id), None);
        };
        let shared = self.leaf(&before.values[first], Owner::Old(first), None);
        if before.values[first].ranges == value.ranges {
            return shared;
        }
        // Where the original's read is poison, this one may be anything.
        let any = self.leaf(value, Owner::New(id), None);
        let chosen = self.semantics.choice(shared.defined, shared, any);
        let is_new = |list: &&Vec<_>| !before.values[first].ranges.contains(list);
        self.semantics.within_ranges(chosen, value.ranges.iter().filter(is_new))
    }

    /// A new `freeze` of an argument or a launch constant. Where that is poison, its variable is any
    /// number, as the result is. That serves for one `freeze`, since two may choose differently.
    pub(super) fn frozen_constant(&mut self, freeze: Id) -> Option<Meaning> {
        let id = self.function.values[freeze].operands[0];
        let (value, meaning) = (&self.function.values[id], self.encoding.meanings[id]?);
        let is_free = (value.source.is_some() || matches!(value.op, Op::Argument(_)))
            && value.ranges.is_empty()
            && matches!(self.semantics.terms[meaning.bits], Node::Variable(..));
        (self.original.is_some() && is_free && self.encoding.frozen.insert(meaning.bits))
            .then(|| Meaning { defined: self.semantics.terms.truth(true), ..meaning })
    }

    /// An id is below the number of its kind. AMDGPU's count of blocks leaves out a last one that is
    /// not full (LLVM's `AMDGPULowerKernelAttributes.cpp`).
    pub(super) fn bound_ids(&mut self) {
        let reads = (self.function.values.iter().zip(&self.encoding.meanings))
            .filter_map(|(value, meaning)| Some((value.source.as_ref()?, (*meaning)?.bits)));
        let terms = &mut *self.semantics.terms;
        for (source, id) in reads.clone() {
            let counter = match *source {
                Source::ThreadId(axis) => Source::BlockSize(axis),
                Source::BlockId(axis) => Source::GridBlocks(axis),
                _ => continue,
            };
            for (_, count) in reads.clone().filter(|read| *read.0 == counter) {
                let count = terms.resize(count, terms.width(id), false);
                let truth = match self.function.is_amdgpu && matches!(source, Source::BlockId(_)) {
                    true => terms.at_most(false, id, count),
                    false => terms.less(false, id, count),
                };
                self.semantics.facts.axiom(id, truth);
            }
        }
    }

    /// Takes it that the guard has gone this way. That may hold from the start of its block, since what comes
    /// before it there is proved once for each way.
    pub(super) fn assume_guard(&mut self, tested: Term, is_true: bool, block: usize) {
        let place = Place { block, before: self.before.blocks[block].instructions.start };
        let (terms, facts) = (&mut *self.semantics.terms, &mut *self.semantics.facts);
        let whole = if is_true { tested } else { terms.not(tested) };
        facts.establish(terms, whole, place);
        let mut pending = vec![whole];
        while let Some(truth) = pending.pop() {
            if let Some(both) = halves(terms, truth) {
                pending.extend(both);
                continue;
            }
            // A union of bits is no less than its parts, of which a query may need only one.
            let parts = match terms[truth] {
                Node::Compare(Relation::Equal, high, zero) if terms.value(zero) == Some(0) => {
                    match terms[high] {
                        Node::Binary(Binary::LShr, all, by) => (terms.value(by))
                            .filter(|&by| by < terms.width(all).into())
                            .map(|by| [(all, terms.constant(1 << by, terms.width(all))); 2]),
                        // A vote.
                        Node::Extend { signed: false, from } if terms.width(from) == 1 => {
                            pending.push(terms.not(from));
                            None
                        }
                        _ => None,
                    }
                }
                Node::Compare(Relation::Less { signed: false }, all, limit) => match terms[all] {
                    Node::Binary(Binary::Or, a, b) => Some([a, b].map(|part| (part, limit))),
                    Node::Extend { signed: false, from } => (terms.value(limit))
                        .filter(|limit| limit >> terms.width(from) == 0)
                        .map(|limit| [(from, terms.constant(limit, terms.width(from))); 2]),
                    _ => None,
                },
                _ => None,
            };
            if let Some(parts) = parts {
                pending.extend(parts.map(|(part, limit)| terms.less(false, part, limit)));
                pending.dedup();
                continue;
            }
            facts.establish(terms, truth, place);
            let (mut within, mut next) = (TermSet::from_iter([truth]), 0);
            while let Some(&term) = within.get_index(next) {
                next += 1;
                facts.mention(term, truth, Origin::Value);
                within.extend(terms[term].operands());
            }
        }
    }
}
