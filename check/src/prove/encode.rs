//! Gives every scalar value of a function its meaning.
//!
//! What is not arithmetic is a variable, which both versions share if they pair. A phi below a
//! branch is a choice among its values. One in a loop's header is a variable too.

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::Source;
use super::flow::Place;
use super::pairing::Pairing;
use super::semantics::{Meaning, Semantics};
use super::stand_in::StandIn;
use super::term::{MILD, Node, Owner, Role, Term};
use crate::ir::{self, Function, Id, Op, Value};
use crate::number::Binary;
use crate::trace::into_range;

/// A phi in the header of a natural loop, which enters it with one value.
#[derive(Clone)]
pub struct Recurrence {
    pub header: usize,
    pub phi: Meaning,
    /// The variable in `phi.defined`.
    pub is_defined: Term,
    pub start: Meaning,
    /// Each block that goes back to the header, and the value that it brings.
    pub next: Vec<(usize, Meaning)>,
}

#[derive(Default)]
pub struct Encoding {
    pub meanings: Vec<Option<Meaning>>,
    pub recurrences: Vec<Recurrence>,
    /// Where one of these is false, the meanings may serve for a proof but not for a refutation.
    pub exact_if: Vec<Term>,
    /// The variables that stand for a `freeze` of their value too.
    pub frozen: FxHashSet<Term>,
    pub stand_ins: Vec<StandIn>,
}

/// What the rewritten function takes from the original.
#[derive(Clone, Copy)]
pub struct Original<'a> {
    pub encoding: &'a Encoding,
    /// Values that are taken to be these of the original, or their low bits.
    pub stand_ins: &'a FxHashMap<Id, Id>,
    /// Whether to look for more of those on the way.
    pub guesses: bool,
    /// Operands, by user and position, that are proved to refine these.
    pub proved: &'a FxHashMap<(Id, usize), Meaning>,
}

pub struct Encoder<'a> {
    pub semantics: Semantics<'a>,
    pub function: &'a Function,
    pub before: &'a Function,
    /// Its globals have the alignments that they will really have.
    pub after: &'a Function,
    pub pairing: &'a Pairing,
    pub original: Option<Original<'a>>,
    pub encoding: Encoding,
}

pub fn incoming(function: &Function, phi: Id, from: usize) -> Id {
    let Op::Phi(blocks) = &function.values[phi].op else { unreachable!("not a phi") };
    function.values[phi].operands
        [blocks.iter().position(|&block| block == from).expect("a predecessor")]
}

/// What is true of a block's values when it goes on to `to`.
pub fn edge_condition(
    semantics: &mut Semantics,
    function: &Function,
    encoding: &Encoding,
    from: usize,
    to: usize,
) -> Term {
    let (block, terms) = (&function.blocks[from], &mut *semantics.terms);
    let last = &function.values[block.instructions.end - 1];
    let tested =
        last.operands.first().and_then(|&id| encoding.meanings[id]).map(|tested| tested.bits);
    let ways: Vec<_> =
        (0..block.successors.len()).filter(|&way| block.successors[way] == to).collect();
    match (&last.op, tested, &ways[..]) {
        (Op::Branch, Some(tested), [0]) => tested,
        (Op::Branch, Some(tested), [1]) => terms.not(tested),
        (Op::Switch(cases), Some(tested), _) => {
            let is_other = |&case: &u128| {
                let case = terms.constant(case, terms.width(tested));
                let is_it = terms.equal(tested, case);
                terms.not(is_it)
            };
            let others: Vec<_> = cases.iter().map(is_other).collect();
            let default = terms.all(others.iter().copied());
            let untaken: Vec<_> = ways
                .iter()
                .map(|&way| if way == 0 { terms.not(default) } else { others[way - 1] })
                .collect();
            let none = terms.all(untaken);
            let truth = terms.not(none);
            others
                .into_iter()
                .chain([truth])
                .for_each(|fact| semantics.facts.mention(tested, fact, Source::Branch));
            truth
        }
        _ => terms.truth(true),
    }
}

impl Encoder<'_> {
    pub fn run(mut self) -> Encoding {
        let function = self.function;
        self.encoding.meanings = vec![None; function.values.len()];
        (function.length()..function.values.len()).for_each(|id| _ = self.constant(id));
        let mut recurrences = Vec::new();
        for block in self.semantics.facts.flow.order.clone() {
            self.semantics.facts.first_terms.entry(block).or_insert(self.semantics.terms.next());
            if let (None, &[from]) =
                (self.original, &self.semantics.facts.flow.predecessors[block][..])
            {
                let truth =
                    edge_condition(&mut self.semantics, function, &self.encoding, from, block);
                let place = Place { block, before: function.blocks[block].instructions.start };
                self.semantics.facts.establish(self.semantics.terms, truth, place);
            }
            for id in function.blocks[block].instructions.clone() {
                if function.values[id].ty.is_scalar() {
                    self.encoding.meanings[id] = Some(
                        self.stand_in(id, block, &mut recurrences)
                            .unwrap_or_else(|| self.instruction(id, block, &mut recurrences)),
                    );
                }
                if let Op::Guard { truth: Some(truth) } = function.values[id].op {
                    self.assume_guard(self.get(function.values[id].operands[0]).bits, truth, block);
                }
                if self.original.is_none() {
                    let truth = self.is_well_behaved(id);
                    self.semantics.facts.establish(
                        self.semantics.terms,
                        truth,
                        Place { block, before: id + 1 },
                    );
                }
            }
        }
        if self.original.is_none() {
            self.bound_ids();
        }
        for (id, mut recurrence) in recurrences {
            let flow = &self.semantics.facts.flow;
            let back = flow.predecessors[recurrence.header]
                .iter()
                .filter(|&&from| flow.goes_back(from, recurrence.header));
            recurrence.next =
                back.map(|&from| (from, self.get(incoming(function, id, from)))).collect();
            self.encoding.recurrences.push(recurrence);
        }
        self.encoding
    }

    fn get(&self, id: Id) -> Meaning {
        self.encoding.meanings[id].expect("a scalar that dominates its use")
    }

    /// What must be true for the program to go on past an instruction.
    fn is_well_behaved(&mut self, id: Id) -> Term {
        let value = &self.function.values[id];
        let operand = |position: usize| self.encoding.meanings[*value.operands.get(position)?];
        let mut truths = Vec::from_iter(
            self.encoding.meanings[id].filter(|_| value.never_poison).map(|own| own.defined),
        );
        match &value.op {
            Op::Branch | Op::Switch(_) => truths.extend(operand(0).map(|tested| tested.defined)),
            &Op::Binary(op) if op.is_division() => {
                let operands = operand(0).zip(operand(1));
                truths.extend(operands.map(|(a, b)| self.semantics.can_divide(op, a, b)))
            }
            Op::Call(name) if name == "llvm.assume" => {
                truths.extend(operand(0).iter().flat_map(|it| [it.defined, it.bits]))
            }
            &Op::Access { pointer, bytes, volatile, .. } if operand(pointer).is_some() => {
                let Meaning { bits, defined, object } = operand(pointer).expect("a pointer");
                truths.push(defined);
                // Any other root may come from an integer, and so reach several objects.
                let is_variable = |[start, _]: [Term; 2]| {
                    matches!(
                        self.semantics.terms[start],
                        Node::Variable(Owner::Shared(Op::Global(_)), _)
                    )
                };
                if !volatile && bytes > 0 && object.is_some_and(is_variable) {
                    let (object, terms) = (object.expect("a pointer"), &mut *self.semantics.terms);
                    let room = terms.binary(Binary::Sub, object[1], bits);
                    let size = terms.constant(bytes.into(), terms.width(bits));
                    let both = [
                        terms.at_most(false, size, room),
                        self.semantics.is_in_object(bits, object),
                    ];
                    for truth in both {
                        self.semantics.facts.mention(bits, truth, Source::Value);
                    }
                    truths.extend(both);
                }
            }
            _ => {}
        }
        self.semantics.terms.all(truths)
    }

    fn constant(&mut self, id: Id) -> Option<Meaning> {
        let value = &self.function.values[id];
        if self.encoding.meanings[id].is_some() || !value.ty.is_scalar() {
            return self.encoding.meanings[id];
        }
        let operands: Vec<_> =
            value.operands.iter().filter_map(|&operand| self.constant(operand)).collect();
        let meaning = if self.function.is_arithmetic(id) {
            self.semantics.of(value, &operands)
        } else {
            let owner = match value.op {
                Op::Other { .. } | Op::Gep(_) | Op::SpaceCast { .. } => self.owner(id),
                _ => Owner::Shared(value.op.clone()),
            };
            let leaf = self.leaf(value, owner, None);
            let terms = &mut *self.semantics.terms;
            match &value.op {
                Op::Constant(bits) => Meaning {
                    bits: terms.constant(*bits, value.ty.width),
                    defined: terms.truth(true),
                    ..leaf
                },
                Op::Poison => Meaning { defined: terms.truth(false), ..leaf },
                Op::Global(name) => {
                    let alignment = self.after.alignment_of(name).max(value.alignment);
                    let bits = terms.with_constant(Binary::Mul, leaf.bits, alignment.into());
                    Meaning { bits, defined: terms.truth(true), ..leaf }
                }
                _ => leaf,
            }
        };
        self.encoding.meanings[id] = Some(meaning);
        Some(meaning)
    }

    fn owner(&self, id: Id) -> Owner {
        if self.original.is_some() { Owner::New(id) } else { Owner::Old(id) }
    }

    /// The bits of poison don't matter, so a range can be taken to hold always.
    pub(super) fn leaf(&mut self, value: &Value, owner: Owner, first: Option<Term>) -> Meaning {
        let (terms, width) = (&mut *self.semantics.terms, value.ty.width);
        let needs = |list: &Vec<(u128, u128)>| {
            list.iter()
                .map(
                    |&(low, high)| {
                        if low < high { 128 - (high - 1).leading_zeros() } else { width }
                    },
                )
                .max()
        };
        let used = value
            .ranges
            .iter()
            .filter_map(needs)
            .min()
            .map_or(width, |used| used.max(2).min(width));
        let first = first.map(|first| *terms.samples(first));
        let sample = |at: usize, bits| {
            first.filter(|_| at < MILD).map_or(into_range(value, bits), |first| first[at])
        };
        let variable = terms.variable(owner.clone(), Role::Bits, used, sample);
        let bits = terms.resize(variable, width, false);
        let is_given = matches!(value.op, Op::Argument(_))
            || value.source.as_ref().is_some_and(|it| !matches!(it, ir::Source::Field { .. }));
        let defined = match value.never_poison && is_given {
            true => terms.truth(true),
            false => {
                terms.variable(
                    owner.clone(),
                    Role::Defined,
                    1,
                    |at, bits| if at < 30 { 1 } else { bits },
                )
            }
        };
        let object = value.ty.is_pointer().then(|| {
            [(Role::Start, 0), (Role::End, crate::number::mask(width) >> 1)]
                .map(|(role, sample)| terms.variable(owner.clone(), role, width, |_, _| sample))
        });
        object.inspect(|&object| self.semantics.bound_object(object));
        self.semantics.facts.mention(variable, defined, Source::Value);
        for list in &value.ranges {
            let truth = self.semantics.is_in_ranges(bits, list);
            self.semantics.facts.axiom(variable, truth);
        }
        Meaning { bits, defined, object }
    }

    pub(super) fn instruction(
        &mut self,
        id: Id,
        block: usize,
        recurrences: &mut Vec<(Id, Recurrence)>,
    ) -> Meaning {
        let value = &self.function.values[id];
        let paired =
            self.original.and_then(|original| original.encoding.meanings[self.pairing.old[id]?]);
        match value.op {
            _ if value.source.is_some() => self.launch_constant(id),
            _ if self.function.is_arithmetic(id) => {
                let proved = |position| self.original?.proved.get(&(id, position)).copied();
                let operands = value.operands.iter().enumerate();
                let operands: Vec<_> = operands
                    .map(|(position, &operand)| {
                        proved(position).unwrap_or_else(|| self.get(operand))
                    })
                    .collect();
                self.semantics.of(value, &operands)
            }
            Op::Phi(ref edges) if edges.is_empty() => {
                paired.unwrap_or_else(|| self.leaf(value, self.owner(id), None))
            }
            Op::Phi(_) if !self.semantics.facts.flow.is_header(block) => self.merge(id, block),
            Op::Phi(_) => paired.unwrap_or_else(|| self.header_phi(id, block, recurrences)),
            // The original may choose anything. Once it is gone, the likeliest choice is the bits
            // that its operand has without flags.
            Op::Freeze if self.original.is_none() && !self.pairing.old.contains(&Some(id)) => {
                let operand = self.get(value.operands[0]);
                self.encoding.exact_if.push(operand.defined);
                Meaning { defined: self.semantics.terms.truth(true), ..operand }
            }
            Op::Freeze => paired.or_else(|| self.frozen_constant(id)).unwrap_or_else(|| {
                let (operand, any) =
                    (self.get(value.operands[0]), self.leaf(value, self.owner(id), None));
                let chosen = self.semantics.choice(operand.defined, operand, any);
                Meaning { defined: self.semantics.terms.truth(true), ..chosen }
            }),
            _ => paired.unwrap_or_else(|| self.leaf(value, self.owner(id), None)),
        }
    }

    /// What is true on an edge, and on the edges that alone lead to it.
    fn way_condition(&mut self, mut from: usize, join: usize) -> Term {
        let (mut to, mut truths) = (join, Vec::new());
        loop {
            truths.push(edge_condition(
                &mut self.semantics,
                self.function,
                &self.encoding,
                from,
                to,
            ));
            let flow = &self.semantics.facts.flow;
            match flow.predecessors[from][..] {
                [only] if !flow.dominates(from, join) => (from, to) = (only, from),
                _ => return self.semantics.terms.all(truths),
            }
        }
    }

    /// The first of the edges whose variable is true is the one that was taken.
    fn merge(&mut self, id: Id, to: usize) -> Meaning {
        let predecessors = self.semantics.facts.flow.predecessors[to].clone();
        let (&last, others) = predecessors.split_last().expect("a phi has an edge");
        let is_taken = |this: &mut Self, from| {
            this.semantics.terms.variable(Owner::Edge { from, to }, Role::Bits, 1, |_, bits| bits)
        };
        if self.original.is_none() && !others.is_empty() {
            let mut rest = self.way_condition(last, to);
            for &from in others.iter().rev() {
                let (taken, own) = (is_taken(self, from), self.way_condition(from, to));
                rest = self.semantics.terms.choice(taken, own, rest);
            }
            let (first, before) =
                (is_taken(self, others[0]), self.function.blocks[to].instructions.start);
            self.semantics.facts.mention(first, rest, Source::Branch);
            self.semantics.facts.establish(self.semantics.terms, rest, Place { block: to, before });
        }
        others.iter().rev().fold(self.get(incoming(self.function, id, last)), |rest, &from| {
            let (taken, value) =
                (is_taken(self, from), self.get(incoming(self.function, id, from)));
            self.semantics.choice(taken, value, rest)
        })
    }

    fn header_phi(
        &mut self,
        id: Id,
        header: usize,
        recurrences: &mut Vec<(Id, Recurrence)>,
    ) -> Meaning {
        let (function, flow) = (self.function, &self.semantics.facts.flow);
        let (back, forward): (Vec<_>, Vec<_>) =
            flow.predecessors[header].iter().partition(|&&from| flow.goes_back(from, header));
        let start = self.get(incoming(function, id, forward[0]));
        let value = &function.values[id];
        if forward.iter().any(|&from| self.get(incoming(function, id, from)) != start)
            || back.iter().any(|&from| !flow.dominates(header, from))
        {
            return self.leaf(value, self.owner(id), None);
        }
        // Each of these is an induction: true on entry, and kept by every way back.
        let comes_back = |through: fn(&Value) -> &[Id]| {
            back.iter().all(|&from| reaches(function, incoming(function, id, from), id, through))
        };
        if comes_back(|value| if value.op == Op::Barrier { &value.operands } else { &[] }) {
            return start;
        }
        let keeps_object = comes_back(|value| match value.op {
            Op::Gep(_) | Op::Barrier | Op::SpaceCast { keeps_bits: true } => &value.operands[..1],
            _ => &[],
        });
        let keeps_poison =
            comes_back(
                |value| if value.op == Op::Select { &value.operands[..1] } else { &value.operands },
            );
        let mut phi = self.leaf(value, self.owner(id), Some(start.bits));
        let is_defined = phi.defined;
        if keeps_object {
            phi.object = start.object;
        }
        if keeps_poison {
            phi.defined = self.semantics.terms.all([is_defined, start.defined]);
        }
        recurrences.push((id, Recurrence { header, phi, is_defined, start, next: Vec::new() }));
        phi
    }
}

/// Whether arithmetic leads from a value to a phi, by the operands that `through` gives.
fn reaches(function: &Function, from: Id, phi: Id, through: fn(&Value) -> &[Id]) -> bool {
    let (mut pending, mut seen) = (vec![from], FxHashSet::default());
    while let Some(id) = pending.pop() {
        if id == phi {
            return true;
        } else if function.is_arithmetic(id) && seen.insert(id) {
            pending.extend(through(&function.values[id]));
        }
    }
    false
}
