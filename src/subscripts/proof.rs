//! Proves that a subscript is below its extent. That relates two values, which no range does.
//!
//! A *fact* is a form that is not negative there. To show that `f` is not negative either, take
//! a fact `g` that has one of its terms with the same sign, and show it of `a * f - b * g`, where
//! the positive `a` and `b` cancel that term. It ends when the terms' own bounds suffice.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Recovery, coefficients, constant};
use crate::address::{EXACT, Form, Term, TermId};
use crate::facts::Interval;
use crate::facts::counter::{Counter, tests_to_go_on};
use crate::ir::{Binary, BlockId, Body, Callee, Flags, NodeId, Op, Place, Relation, Test};

/// The bounds of the search: the dominators and the assumptions that are read, the facts that
/// one proof chains, and the tries that it gets.
const MAX_GUARDS: usize = 32;
const MAX_DEPTH: u32 = 5;
const MAX_TRIES: u32 = 200;
const MAX_INEQUALITIES: usize = 4;
/// The forms of wider integers may wrap.
pub const MAX_WIDTH: u32 = 64;
/// Products of smaller coefficients can't wrap.
const MAX_COEFFICIENT: u128 = 1 << 40;

type Inequalities = Rc<Vec<Form>>;

pub struct Known {
    assumptions: Vec<NodeId>,
    /// For the last block asked about, with the number of assumptions before the place.
    guards: Option<((BlockId, usize), Inequalities)>,
    /// What holds of a counter on every trip.
    counters: FxHashMap<NodeId, Inequalities>,
    /// How many of those are being found, each for the one before.
    inductions: u32,
    /// How much oftener a term is the greater side of a compare than the lesser.
    limits: Option<FxHashMap<TermId, i32>>,
    /// The operands of products.
    factors: Option<FxHashSet<Form>>,
}

impl Known {
    pub fn new(body: &Body) -> Self {
        let assumptions =
            body.ids().filter(|&id| body[id].op == Op::Call(Callee::Assume)).collect();
        Self {
            assumptions,
            guards: None,
            counters: FxHashMap::default(),
            inductions: 0,
            limits: None,
            factors: None,
        }
    }
}

impl Recovery<'_, '_> {
    pub(super) fn is_below(&mut self, index: &Form, extent: &Form, place: Place) -> bool {
        let facts = self.guards(place);
        self.holds(index, &facts) && self.holds(&extent.plus(-1, index).shifted(-1), &facts)
    }

    pub(super) fn is_within(&mut self, form: &Form, bounds: Interval, place: Place) -> bool {
        let facts = self.guards(place);
        let sides = [form.plus(-1, &constant(bounds.min)), constant(bounds.max).plus(-1, form)];
        bounds.fits(EXACT - 48, true) && sides.iter().all(|side| self.holds(side, &facts))
    }

    fn value(&mut self, id: NodeId, signed: bool) -> Form {
        let form = self.decomposer.exact(id, signed);
        self.expanded(&form, None)
    }

    fn guards(&mut self, place: Place) -> Inequalities {
        let body = self.decomposer.body;
        let key = (place.block, self.known.assumptions.partition_point(|&id| id < place.before));
        if let Some((_, facts)) = self.known.guards.as_ref().filter(|known| known.0 == key) {
            return facts.clone();
        }
        let above = std::iter::successors(Some(place.block), |&block| body.cfg[block].dominator);
        let mut tests: Vec<_> =
            above.take(MAX_GUARDS).flat_map(|block| body.tests_on_entry(block)).collect();
        let assumed = self.known.assumptions[..key.1].iter().rev().take(MAX_GUARDS);
        let assumed = assumed.filter(|&&id| body.dominates(body.place(id), place));
        tests.extend(assumed.flat_map(|&id| body.tests(body[id].operands[0], true)));

        let mut inequalities = 0;
        tests.retain(|test| {
            inequalities += usize::from(test.relation == Relation::Unequal);
            test.relation != Relation::Unequal || inequalities <= MAX_INEQUALITIES
        });
        tests.reverse();
        tests.sort_by_key(|test| !is_plain(test));
        let mut facts = Vec::new();
        tests.iter().for_each(|test| self.add_test(test, &mut facts));
        self.known.guards.insert((key, Rc::new(facts))).1.clone()
    }

    fn add_test(&mut self, test: &Test, facts: &mut Vec<Form>) {
        if self.decomposer.body.width(test.left) > Some(MAX_WIDTH) {
            return;
        }
        let mut gap =
            |signed| self.value(test.right, signed).plus(-1, &self.value(test.left, signed));
        let (gap, unsigned_gap) = (gap(true), gap(false));
        let (signed, least) = match test.relation {
            Relation::Equal => return facts.extend([gap.scaled(-1), gap]),
            Relation::Unequal => {
                for side in [gap.scaled(-1), gap, unsigned_gap.scaled(-1), unsigned_gap] {
                    if !self.holds(&side.shifted(-1), facts) && self.holds(&side, facts) {
                        facts.push(side.shifted(-1));
                    }
                }
                return;
            }
            Relation::Less { signed } => (signed, 1),
            Relation::LessOrEqual { signed } => (signed, 0),
        };
        let [left, right] = [test.left, test.right].map(|side| self.value(side, true));
        if signed {
            facts.push(gap.shifted(-least));
        } else if self.holds(&right, facts) {
            facts.extend([left, gap.shifted(-least), unsigned_gap.shifted(-least)]);
        } else {
            facts.push(unsigned_gap.shifted(-least));
        }
    }

    fn holds(&mut self, form: &Form, facts: &[Form]) -> bool {
        let mut tries = MAX_TRIES;
        (1..=MAX_DEPTH).any(|depth| self.search(form, facts, depth, &mut tries))
    }

    fn search(&mut self, form: &Form, facts: &[Form], depth: u32, tries: &mut u32) -> bool {
        if !is_modest(form) {
            return false;
        } else if self.decomposer.terms.bounds(form).is_some_and(|bounds| bounds.min >= 0) {
            return true;
        } else if depth == 0 || *tries == 0 {
            return false;
        }
        *tries -= 1;
        form.terms.iter().rev().any(|&(term, own)| {
            let about = self.facts_about(term, facts, depth - 1, tries);
            let cancels =
                |fact: &&Form| fact.coefficient(term).signum() == own.signum() && is_modest(fact);
            let rest =
                |fact: &Form| form.scaled(fact.coefficient(term).abs()).plus(-own.abs(), fact);
            let others = form.plus(-own, &Form::term(EXACT, term));
            facts
                .iter()
                .chain(about.iter())
                .filter(cancels)
                .any(|fact| self.search(&rest(fact), facts, depth - 1, tries))
                || self.choices(term).is_some_and(|arms| {
                    arms.into_iter().all(|(arm, tests)| {
                        let mut facts = facts.to_vec();
                        tests.iter().for_each(|test| self.add_test(test, &mut facts));
                        self.search(&others.plus(own, &arm), &facts, depth - 1, tries)
                    })
                })
        })
    }

    /// The forms of which a term is one, each with the signed tests that hold if it is.
    fn choices(&mut self, id: TermId) -> Option<Vec<(Form, Vec<Test>)>> {
        use Binary::{SMax, SMin, UMax, UMin};
        let (body, term) = (self.decomposer.body, self.decomposer.terms[id].clone());
        matches!(
            term,
            Term::Select(..) | Term::Phi(..) | Term::Binary(SMin | SMax | UMin | UMax, ..)
        )
        .then_some(())?;
        let tests = |arm: usize| match term {
            Term::Select(condition, ..) => {
                body.tests(condition, arm == 0).into_iter().filter(is_plain).collect()
            }
            _ => Vec::new(),
        };
        Some(
            term.forms()
                .into_iter()
                .enumerate()
                .map(|(arm, form)| (self.signed(form), tests(arm)))
                .collect(),
        )
    }

    fn signed(&mut self, bits: &Form) -> Form {
        let value = self.decomposer.terms.extend(bits, true);
        self.expanded(&value, None)
    }

    /// What follows from a term's definition.
    fn facts_about(
        &mut self,
        id: TermId,
        facts: &[Form],
        depth: u32,
        tries: &mut u32,
    ) -> Inequalities {
        let own = Form::term(EXACT, id);
        Rc::new(match self.decomposer.terms[id].clone() {
            Term::Leaf(node) => return self.counter_facts(node),
            Term::Binary(op @ (Binary::SMin | Binary::SMax | Binary::UMin | Binary::And), a, b) => {
                let mut found = Vec::new();
                for side in [a, b].map(|side| self.signed(&side)) {
                    match op {
                        Binary::SMax => found.push(own.plus(-1, &side)),
                        Binary::SMin => found.push(side.plus(-1, &own)),
                        _ if self.search(&side, facts, depth, tries) => {
                            found.extend([side.plus(-1, &own), own.clone()])
                        }
                        _ => {}
                    }
                }
                found
            }
            // An extension is its sum if that is in range. An unsigned one is the signed one if that is not negative.
            Term::Extend { signed, form } => {
                let sum = self.expanded(&Form { width: EXACT, ..form.clone() }, None);
                let most =
                    Interval::signed(form.width + u32::from(!signed && form.width < EXACT)).max;
                let least = if signed { !most } else { 0 };
                let sides = [sum.plus(-1, &constant(least)), constant(most).plus(-1, &sum)];
                match sides.iter().all(|side| self.search(side, facts, depth, tries)) {
                    true => vec![own.plus(-1, &sum), sum.plus(-1, &own)],
                    false if signed => Vec::new(),
                    false => vec![own.plus(-1, &self.signed(&form))],
                }
            }
            _ => Vec::new(),
        })
    }

    /// By induction over the trips. The bounds are fixed in the loop.
    fn counter_facts(&mut self, phi: NodeId) -> Inequalities {
        if let Some(known) = self.known.counters.get(&phi) {
            return known.clone();
        } else if self.known.inductions == MAX_DEPTH {
            return Inequalities::default();
        }
        self.known.counters.insert(phi, Inequalities::default());
        self.known.inductions += 1;
        let facts = Rc::new(self.induce(phi).unwrap_or_default());
        self.known.inductions -= 1;
        self.known.counters.insert(phi, facts.clone());
        facts
    }

    fn induce(&mut self, phi: NodeId) -> Option<Vec<Form>> {
        let body = self.decomposer.body;
        let (counter, header) = (Counter::of(body, phi)?, body.place(phi).block);
        let cycle = body.cfg[header].innermost.filter(|_| body.width(phi) <= Some(MAX_WIDTH))?;
        let (own, start) = (self.value(phi, true), self.value(counter.start, true));
        let step = self.value(counter.step, true).scaled(if counter.subtracts { -1 } else { 1 });
        let entry = self.guards(body.start_of(header));
        let sign = [1, -1].into_iter().find(|&sign| self.holds(&step.scaled(sign), &entry))?;
        let is_unit = step.as_constant() == Some(sign);
        let mut is_exact =
            body[counter.next].flags.contains(Flags::NSW) || self.exact_step(&counter).is_some();
        let mut found = Vec::new();
        for stop in tests_to_go_on(body, cycle).iter().filter_map(|test| counter.stop(test, sign)) {
            let limit = self.value(stop.limit, true);
            // How far short of the limit the tested value is, at least.
            let short = i128::from(!matches!(stop.relation, Relation::LessOrEqual { .. }));
            // A step of one from below a limit can't wrap, or pass it.
            let stays_below = is_unit && short == 1;
            if !stays_below && (!stop.is_ahead || stop.relation == Relation::Unequal)
                || stop.is_unsigned() && !self.holds(&limit, &entry)
            {
                continue;
            }
            let room = if stop.is_ahead { -short } else { 0 };
            let left = |value: &Form| limit.plus(-1, value).scaled(sign).shifted(room);
            if self.is_fixed_in(&limit, header) && self.holds(&left(&start), &entry) {
                is_exact |= stays_below;
                found.push(left(&own));
            }
        }
        found.extend(is_exact.then(|| own.plus(-1, &start).scaled(sign)));
        Some(found)
    }

    pub(super) fn use_as_limit(&mut self, term: TermId) -> i32 {
        let body = self.decomposer.body;
        if self.known.limits.is_none() {
            let mut limits = FxHashMap::default();
            for id in body.ids().filter(|&id| matches!(body[id].op, Op::Compare(_))) {
                // Which way the branch goes is not known here, but a test for `x >= n` is as common
                // as one for `x < n`. The limit is written second.
                for (&side, vote) in body[id]
                    .operands
                    .iter()
                    .zip([-1, 1])
                    .filter(|_| body.constant_value(body[id].operands[1]).is_none())
                {
                    self.decomposer
                        .form(side)
                        .variables()
                        .for_each(|term| *limits.entry(term).or_default() += vote);
                }
            }
            self.known.limits = Some(limits);
        }
        self.known.limits.iter().find_map(|limits| limits.get(&term)).copied().unwrap_or(0)
    }

    /// Whether the function multiplies by this sum.
    pub(super) fn is_computed(&mut self, form: &Form) -> bool {
        let body = self.decomposer.body;
        if self.known.factors.is_none() {
            let products = body.ids().filter(|&id| body[id].op == Op::Binary(Binary::Mul));
            let operands = products.flat_map(|id| body[id].operands.clone());
            self.known.factors = Some(operands.map(|id| self.value(id, true)).collect());
        }
        self.known.factors.iter().any(|factors| factors.contains(form))
    }
}

fn is_modest(form: &Form) -> bool {
    coefficients(form).all(|it| it.unsigned_abs() < MAX_COEFFICIENT)
        && form.offset.unsigned_abs() < MAX_COEFFICIENT * MAX_COEFFICIENT
}

/// What an unsigned test or an inequality says depends on the other tests.
fn is_plain(test: &Test) -> bool {
    matches!(
        test.relation,
        Relation::Equal | Relation::Less { signed: true } | Relation::LessOrEqual { signed: true }
    )
}
