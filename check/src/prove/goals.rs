//! What must be proved of a rewrite: a goal for each operand that has changed.

use rustc_hash::FxHashMap;

use super::encode::{Encoder, Encoding, Original, edge_condition, incoming};
use super::facts::{Context, Facts};
use super::flow::{Flow, Place};
use super::pairing::{Pairing, is_anchor};
use super::reason::{Reasoner, STEPS};
use super::semantics::{Meaning, Semantics};
use super::solver::Solver;
use super::term::{Node, Term, Terms};
use super::{Finding, Verdict};

use crate::ir::{Function, Id, Op};
use crate::number::Binary;

/// The solver's work that one goal may take. Once failures have taken `PATIENCE`, it is less.
const ALLOWANCE: [u64; 2] = [400, 12];
const PATIENCE: u64 = 300;

fn encode(
    semantics: &mut Semantics,
    [before, after]: [&Function; 2],
    pairing: &Pairing,
    original: Option<Original>,
) -> Encoding {
    let semantics = Semantics { terms: semantics.terms, facts: semantics.facts };
    let (function, encoding) = (original.map_or(before, |_| after), Encoding::default());
    Encoder { semantics, function, before, after, pairing, original, encoding }.run()
}

/// To prove: the original's values are poison, or all of `claims` hold.
pub struct Goal {
    pub old: Vec<Meaning>,
    pub claims: Vec<Term>,
}

pub struct Proof<'a> {
    pub before: &'a Function,
    pub after: &'a Function,
    pub pairing: Pairing,
    pub stand_ins: FxHashMap<Id, Id>,
    pub old: Encoding,
    pub new: Encoding,
    pub reasoner: Reasoner<'a>,
    findings: Vec<Finding>,
    /// The solver's work on goals that it did not prove.
    wasted: u64,
}

impl Proof<'_> {
    pub fn run(
        before: &Function,
        after: &Function,
        flow: Flow,
        pairing: Pairing,
        solver: &mut Solver,
    ) -> Vec<Finding> {
        let (mut terms, mut facts) = (Terms::new(), Facts::new(flow));
        let mut semantics = Semantics { terms: &mut terms, facts: &mut facts };
        let old = encode(&mut semantics, [before, after], &pairing, None);
        let mut edges = FxHashMap::default();
        for to in semantics.facts.flow.order.clone() {
            for from in semantics.facts.flow.predecessors[to].clone() {
                let place = Place { block: from, before: before.blocks[from].instructions.end };
                edges.insert(
                    (from, to),
                    (place, edge_condition(&mut semantics, before, &old, from, to)),
                );
            }
        }
        let (recurrences, lemmas, near) = Default::default();
        let reasoner = Reasoner {
            terms,
            facts,
            solver,
            recurrences,
            edges,
            lemmas,
            is_thorough: false,
            near,
            steps: 0,
            deadline: 0,
        };
        let mut proof = Proof {
            before,
            after,
            pairing,
            stand_ins: FxHashMap::default(),
            old,
            new: Encoding::default(),
            reasoner,
            findings: Vec::new(),
            wasted: 0,
        };
        proof.encode_rewritten(&FxHashMap::default(), false);
        proof.find_stand_ins();
        let masks = proof.prove_masks();
        if !masks.is_empty() {
            proof.encode_rewritten(&masks, false);
        }
        proof.prove_all();
        proof.findings
    }

    pub(super) fn encode_rewritten(
        &mut self,
        proved: &FxHashMap<(Id, usize), Meaning>,
        guesses: bool,
    ) {
        let mut semantics =
            Semantics { terms: &mut self.reasoner.terms, facts: &mut self.reasoner.facts };
        let original =
            Original { encoding: &self.old, stand_ins: &self.stand_ins, guesses, proved };
        self.new = encode(&mut semantics, [self.before, self.after], &self.pairing, Some(original));
        self.reasoner.recurrences = [&self.old.recurrences[..], &self.new.recurrences].concat();
        self.reasoner.lemmas.clear();
    }

    /// The paired instructions, as (block, original, rewritten).
    fn pairs(&self) -> Vec<(usize, Id, Id)> {
        let of_block = |&block: &usize| {
            let instructions = self.after.blocks[block].instructions.clone();
            instructions.filter_map(move |new| Some((block, self.pairing.old[new]?, new)))
        };
        self.reasoner.facts.flow.order.iter().flat_map(of_block).collect()
    }

    pub(super) fn is_same(&self, old: Id, new: Id) -> bool {
        self.pairing.is_same([self.before, self.after], old, new)
    }

    /// None if the values are not scalars of one type, or are beyond the prover.
    fn refinement(&mut self, old: Id, new: Id) -> Option<Goal> {
        (self.before.values[old].ty == self.after.values[new].ty).then_some(())?;
        self.low_bits(old, new)
    }

    /// That a value refines as many of the original's bits as it has.
    pub(super) fn low_bits(&mut self, old: Id, new: Id) -> Option<Goal> {
        (!self.pairing.is_beyond[new]).then_some(())?;
        Some(self.goal(self.old.meanings[old]?, self.new.meanings[new]?))
    }

    pub(super) fn goal(&mut self, old: Meaning, new: Meaning) -> Goal {
        let terms = &mut self.reasoner.terms;
        let bits = terms.resize(old.bits, terms.width(new.bits), false);
        let mut claims = vec![terms.equal(bits, new.bits), new.defined];
        claims.extend(old.object.zip(new.object).map(|(old, new)| terms.equal(old[0], new[0])));
        Goal { old: vec![old], claims }
    }

    /// To where the original is when the rewritten function runs an instruction that is no anchor:
    /// it has nothing more to do before their next anchor.
    pub(super) fn go_to(&mut self, block: usize, new: Id) {
        let anchor = (new..).find(|&id| is_anchor(self.after, id)).expect("a block ends in one");
        let before = self.pairing.old[anchor].expect("anchors pair");
        self.reasoner.facts.context = Context::at(Place { block, before });
    }

    pub(super) fn go_to_edge(&mut self, from: usize, to: usize) {
        let (place, condition) = self.reasoner.edges[&(from, to)];
        self.reasoner.facts.context = Context::at(place);
        self.reasoner.assume(condition);
    }

    /// Rewritten compares that refine the original's. Their users can then take those instead.
    fn prove_masks(&mut self) -> FxHashMap<(Id, usize), Meaning> {
        let (before, after, mut proved) = (self.before, self.after, FxHashMap::default());
        for (block, old, new) in self.pairs().into_iter().filter(|pair| after.is_arithmetic(pair.2))
        {
            let operands = before.values[old].operands.iter().zip(&after.values[new].operands);
            for (position, (&was, &is)) in operands.enumerate() {
                if matches!(after.values[is].op, Op::Compare { .. })
                    && !self.is_same(was, is)
                    && let Some(goal) = self.refinement(was, is)
                {
                    self.go_to(block, new);
                    if self.proves(&goal, &[false]) {
                        proved.insert((new, position), goal.old[0]);
                    }
                }
            }
        }
        proved
    }

    fn attempt(&mut self, goal: &Goal, is_thorough: bool) -> bool {
        (self.reasoner.is_thorough, self.reasoner.steps) = (is_thorough, STEPS);
        self.reasoner.near.clear();
        self.reasoner.scoped(|reasoner| {
            goal.old.iter().for_each(|old| reasoner.assume(old.defined));
            let is_proved = |reasoner: &mut Reasoner, claim| match reasoner.terms[claim] {
                Node::Binary(Binary::Or, ..) if goal.old.len() > 1 => {
                    prove_either(reasoner, goal, claim)
                }
                _ => reasoner.prove(claim),
            };
            let (&first, rest) = goal.claims.split_first().expect("a claim");
            is_proved(reasoner, first) && {
                // A moved GEP's flags follow from those of the GEPs that it replaces.
                reasoner.facts.pin(&mut reasoner.terms, first);
                reasoner.near.extend(goal.old.iter().map(|old| old.bits));
                rest.iter().all(|&claim| is_proved(reasoner, claim))
            }
        })
    }

    /// Makes an attempt of each thoroughness.
    pub(super) fn proves(&mut self, goal: &Goal, attempts: &[bool]) -> bool {
        let start = self.reasoner.solver.work;
        self.reasoner.deadline = start + ALLOWANCE[usize::from(self.wasted >= PATIENCE)];
        let is_proved = attempts.iter().any(|&is_thorough| self.attempt(goal, is_thorough));
        self.wasted += if is_proved { 0 } else { self.reasoner.solver.work - start };
        is_proved
    }

    /// Gives whether it is proved.
    fn decide(&mut self, goal: Option<Goal>, is_access: bool, what: String) -> bool {
        let wasted = self.wasted;
        let verdict = match goal {
            Some(goal) if self.proves(&goal, &[false, true]) => Verdict::Proved,
            Some(goal) if wasted < PATIENCE => self.refute(&goal),
            _ => Verdict::Undecided,
        };
        let is_proved = verdict == Verdict::Proved;
        if is_proved {
            self.wasted = wasted;
        }
        self.findings.push(Finding { is_access, what, verdict });
        is_proved
    }

    /// An address that refines a defined one is defined from here on. Later ones may be made from it.
    fn remember_defined(&mut self, [old, new]: [Id; 2]) {
        let Reasoner { terms, facts, .. } = &mut self.reasoner;
        if let Some((old, new)) = self.old.meanings[old].zip(self.new.meanings[new])
            && facts.knows(terms, old.defined)
        {
            facts.establish(terms, new.defined, facts.context.place);
        }
    }

    fn prove_all(&mut self) {
        let (after, mut are_phis_proved) = (self.after, true);
        for (block, old, new) in self.pairs() {
            let (value, flow) = (&after.values[new], &self.reasoner.facts.flow);
            match value.op {
                Op::Phi(_) if flow.is_header(block) || !value.ty.is_scalar() => {
                    let first = self.findings.len();
                    self.prove_edges(block, old, new);
                    are_phis_proved &=
                        self.findings[first..].iter().all(|edge| edge.verdict == Verdict::Proved);
                }
                Op::Phi(_) => {}
                _ if !after.is_arithmetic(new) || value.never_poison => {
                    self.prove_anchor(block, old, new)
                }
                _ => {}
            }
        }
        for block in self.reasoner.facts.flow.order.clone() {
            for new in after.blocks[block].instructions.clone() {
                self.prove_harmless(block, new);
            }
        }
        // Every verdict above took the phis that both versions keep to be the same.
        if !are_phis_proved {
            self.findings.iter_mut().for_each(|finding| finding.verdict = Verdict::Undecided);
        }
    }

    /// That a division or a guard has no undefined behaviour that the original lacks.
    fn prove_harmless(&mut self, block: usize, new: Id) {
        let (value, meanings) = (&self.after.values[new], &self.new.meanings);
        let operand = |position: usize| meanings[value.operands[position]].expect("a scalar");
        let Reasoner { terms, facts, .. } = &mut self.reasoner;
        let (claim, what) = match value.op {
            _ if !self.pairing.is_rewritten[new] => return,
            Op::Binary(op) if op.is_division() => {
                (Semantics { terms, facts }.can_divide(op, operand(0), operand(1)), "the division")
            }
            Op::Guard { .. } => (operand(0).defined, "the guard"),
            _ => return,
        };
        if terms.value(claim) != Some(1) {
            self.go_to(block, new);
            let goal = Goal { old: Vec::new(), claims: vec![claim] };
            let what = format!("{what} at {}", self.after.describe(new));
            self.decide(Some(goal).filter(|_| !self.pairing.is_beyond[new]), false, what);
        }
    }

    fn prove_edges(&mut self, block: usize, old: Id, new: Id) {
        for from in self.reasoner.facts.flow.predecessors[block].clone() {
            let (was, is) = (incoming(self.before, old, from), incoming(self.after, new, from));
            if !self.is_same(was, is) {
                self.go_to_edge(from, block);
                let what = format!(
                    "the value of {} from %{}",
                    self.before.describe(old),
                    self.before.blocks[from].name
                );
                let goal = self.refinement(was, is);
                self.decide(goal, false, what);
            }
        }
    }

    fn prove_anchor(&mut self, block: usize, old: Id, new: Id) {
        let (was, is) = (&self.before.values[old], &self.after.values[new]);
        // If the original is undefined at this very anchor, anything refines it.
        match is_anchor(self.before, old) {
            true => self.reasoner.facts.context = Context::at(Place { block, before: old + 1 }),
            false => self.go_to(block, new),
        }
        let buffer = self.before.buffer(was);
        let offsets = buffer.as_ref().map_or(0..0, |buffer| buffer.offsets..buffer.offsets + 2);
        let changed: Vec<_> = (0..was.operands.len())
            .filter(|&at| !self.is_same(was.operands[at], is.operands[at]))
            .collect();
        for &position in changed.iter().filter(|position| !offsets.contains(position)) {
            let is_access = match was.op {
                Op::Access { pointer, .. } => position == pointer,
                Op::Call(_) => self.before.values[was.operands[position]].ty.is_pointer(),
                _ => false,
            };
            let operands = [was, is].map(|it| it.operands[position]);
            let goal = self.refinement(operands[0], operands[1]);
            let what = format!("operand {position} of {}", self.before.describe(old));
            if self.decide(goal, is_access, what) && is_access {
                self.remember_defined(operands);
            }
        }
        if let Some(buffer) =
            buffer.filter(|_| changed.iter().any(|position| offsets.contains(position)))
        {
            let goal = self.same_buffer_access(
                &was.operands[offsets.clone()],
                &is.operands[offsets],
                buffer.size,
            );
            self.decide(goal, true, format!("the offset of {}", self.before.describe(old)));
        }
        if let Some((position, folded @ 1..)) = self.after.instruction_offset(is)
            && changed.contains(&position)
        {
            let before = self.before.instruction_offset(was).map_or(0, |it| it.1);
            let lanes = [was, is].map(|call| call.operands[position]);
            let goal = self.holds_instruction_offset(lanes, [before, folded]);
            self.decide(goal, false, format!("the lane offset of {}", self.before.describe(old)));
        }
        if let Op::Access { pointer, .. } = was.op
            && is.alignment > was.alignment
        {
            let (address, terms) = (
                self.old.meanings[was.operands[pointer]].expect("a pointer"),
                &mut self.reasoner.terms,
            );
            let [had, has] = [was, is].map(|access| {
                let low =
                    terms.with_constant(Binary::And, address.bits, (access.alignment - 1).into());
                terms.is_zero(low)
            });
            let goal = Goal { old: vec![address], claims: vec![terms.implies(had, has)] };
            self.decide(
                Some(goal),
                false,
                format!("the alignment of {}", self.before.describe(old)),
            );
        }
    }

    /// That the new lane offset is not less than what the instruction takes of it, unless the old one is.
    fn holds_instruction_offset(&mut self, [old, new]: [Id; 2], folded: [u128; 2]) -> Option<Goal> {
        (!self.pairing.is_beyond[new]).then_some(())?;
        let (old, new) = (self.old.meanings[old]?, self.new.meanings[new]?);
        let terms = &mut self.reasoner.terms;
        let [held, holds] = [(old, folded[0]), (new, folded[1])].map(|(lane, folded)| {
            let least = terms.constant(folded, 32);
            terms.at_most(false, least, lane.bits)
        });
        Some(Goal { old: vec![old], claims: vec![terms.implies(held, holds)] })
    }

    fn same_buffer_access(&mut self, old: &[Id], new: &[Id], size: Id) -> Option<Goal> {
        new.iter().all(|&id| !self.pairing.is_beyond[id]).then_some(())?;
        let meanings = |encoding: &Encoding, ids: &[Id]| {
            ids.iter().map(|&id| encoding.meanings[id]).collect::<Option<Vec<_>>>()
        };
        let (old, new, terms) =
            (meanings(&self.old, old)?, meanings(&self.new, new)?, &mut self.reasoner.terms);
        let size = terms.resize(self.old.meanings[size]?.bits, 32, false);
        let size = terms.resize(size, 64, false);
        let sums = [&old, &new].map(|parts| {
            let [lane, scalar] = [0, 1].map(|part| terms.resize(parts[part].bits, 64, false));
            terms.binary(Binary::Add, lane, scalar)
        });
        let outside = sums.map(|sum| terms.at_most(false, size, sum));
        let (same, both_outside) = (terms.equal(sums[0], sums[1]), terms.all(outside));
        let claims =
            vec![terms.binary(Binary::Or, same, both_outside), new[0].defined, new[1].defined];
        Some(Goal { old, claims })
    }
}

/// A masked buffer access is the same one where its mask is set, and out of range elsewhere.
fn prove_either(reasoner: &mut Reasoner, goal: &Goal, claim: Term) -> bool {
    let sides = reasoner.terms[claim].operands();
    let either = |reasoner: &mut Reasoner, is_set: bool| {
        let mut sides = sides.clone();
        if !is_set {
            sides.reverse();
        }
        sides.into_iter().any(|side| reasoner.prove(side))
    };
    match reasoner.terms[goal.old[0].bits] {
        Node::Choice(mask, ..) => reasoner.in_both_cases(mask, either),
        _ => either(reasoner, true),
    }
}
