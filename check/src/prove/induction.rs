//! What is true of a loop's phis on every trip.
//!
//! Each lemma holds on entry, and is proved on every edge that goes back to the header. Its proof
//! may use its own truth on the trip before, and lemmas whose proofs are complete.

use super::encode::Recurrence;
use super::facts::{Context, halves};
use super::polynomial::{Atom, Polynomial};
use super::reason::{Reasoner, STEPS};
use super::solver::TermSet;
use super::term::{MILD, Node, Term, Terms};
use crate::number::Binary;

/// How many operations deep a slope is looked into.
const FIXED_DEPTH: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lemma {
    /// A phi with a defined start is defined, wherever the other one is if there is another.
    Defined(Term, Option<Term>),
    /// Where both are defined, the first is so many times as far from its start as the second. That
    /// *slope* is the difference of two terms, and the same on every trip.
    InStep(Atom, Atom, [Term; 2]),
    /// Its invariants have been looked for.
    Bounded(Term),
}

#[derive(Clone, Copy)]
enum Invariant {
    LowBitsOf(Term, u32),
    AtLeast { signed: bool, bound: Term },
    AtMost { signed: bool, bound: Term },
    Below { signed: bool, bound: Term },
}

impl Invariant {
    fn of(self, terms: &mut Terms, value: Term) -> Term {
        match self {
            Self::LowBitsOf(other, count) => {
                let [a, b] = [value, other].map(|term| terms.resize(term, count, false));
                terms.equal(a, b)
            }
            Self::AtLeast { signed, bound } => terms.at_most(signed, bound, value),
            Self::AtMost { signed, bound } => terms.at_most(signed, value, bound),
            Self::Below { signed, bound } => terms.less(signed, value, bound),
        }
    }
}

impl Reasoner<'_> {
    fn recurrence(&self, is_it: impl Fn(&Recurrence) -> bool) -> Option<Recurrence> {
        self.recurrences.iter().find(|recurrence| is_it(recurrence)).cloned()
    }

    fn lemma(&mut self, lemma: Lemma, prove: impl FnOnce(&mut Self) -> bool) -> bool {
        let key = (lemma, self.is_thorough);
        if let Some(&known) =
            self.lemmas.get(&(lemma, false)).filter(|&&known| known).or(self.lemmas.get(&key))
        {
            return known;
        }
        self.lemmas.insert(key, false);
        let is_proved = prove(self);
        self.lemmas.insert(key, is_proved);
        is_proved
    }

    /// Proves something on an edge, with nothing that is assumed here.
    pub fn on_edge<T>(&mut self, from: usize, to: usize, prove: impl FnOnce(&mut Self) -> T) -> T {
        let (place, condition) = self.edges[&(from, to)];
        let context = std::mem::replace(&mut self.facts.context, Context::at(place));
        let (near, steps) =
            (std::mem::take(&mut self.near), std::mem::replace(&mut self.steps, STEPS));
        self.assume(condition);
        let result = prove(self);
        (self.facts.context, self.near, self.steps) = (context, near, steps);
        result
    }

    /// Whether a variable that says that a phi is not poison is true here.
    pub fn stays_defined(&mut self, variable: Term) -> bool {
        let Some(own) = self.recurrence(|phi| phi.is_defined == variable) else { return false };
        let is_guide = |phi: &&Recurrence| {
            phi.header == own.header && self.facts.knows(&self.terms, phi.is_defined)
        };
        let guides: Vec<_> = self.recurrences.iter().filter(is_guide).cloned().map(Some).collect();
        let follows = |this: &mut Self, guide: &Option<Recurrence>| {
            own.next.iter().enumerate().all(|(edge, &(from, next))| {
                this.on_edge(from, own.header, |this| {
                    this.assume(own.start.defined);
                    if let Some(guide) = guide {
                        this.assume(guide.next[edge].1.defined);
                    }
                    if guide
                        .as_ref()
                        .is_none_or(|guide| this.facts.knows(&this.terms, guide.is_defined))
                    {
                        this.assume(variable);
                    }
                    this.prove(next.defined)
                })
            })
        };
        self.prove(own.start.defined)
            && [None].iter().chain(&guides).any(|guide| {
                self.lemma(
                    Lemma::Defined(variable, guide.as_ref().map(|guide| guide.is_defined)),
                    |this| follows(this, guide),
                )
            })
    }

    /// A phi in terms of another of its loop, and of their starts.
    pub fn relate_phis(&mut self, atoms: &[Atom], width: u32) -> Option<(Atom, Polynomial)> {
        let phis: Vec<_> = atoms
            .iter()
            .filter_map(|&atom| Some((atom, self.recurrence(|phi| phi.phi.bits == atom.term)?)))
            .collect();
        let later = phis.iter().enumerate().rev();
        let pairs = later.flat_map(|(position, a)| phis[..position].iter().map(move |b| [a, b]));
        let pairs: Vec<_> =
            pairs.filter(|[a, b]| a.1.header == b.1.header && a.0.term != b.0.term).collect();
        let one = Polynomial::constant(1, width);
        pairs.iter().find_map(|&pair| self.in_step(pair, &one)).or_else(|| {
            pairs.iter().find_map(|&[a, b]| {
                let slope = self.slope(&a.1, &b.1, width).filter(|it| *it != one)?;
                self.in_step([a, b], &slope)
            })
        })
    }

    /// A guess at how far a stepped pointer goes while a counter goes up by 1.
    fn slope(&mut self, own: &Recurrence, counter: &Recurrence, width: u32) -> Option<Polynomial> {
        let step = |this: &mut Self, phi: &Recurrence, width| {
            let [next, now] = [phi.next[0].1.bits, phi.phi.bits]
                .map(|term| Polynomial::of(&this.terms, term, false, width));
            this.expand(next.minus(&now))
        };
        let count = step(self, counter, self.terms.width(counter.phi.bits).min(width))?;
        let slope = step(self, own, width)?.over(count.as_constant()?)?;
        let first = self.facts.first_terms[&own.header];
        slope
            .atoms()
            .iter()
            .all(|atom| self.is_fixed(atom.term, first, FIXED_DEPTH))
            .then_some(slope)
    }

    /// Whether a term is computed only from those before a loop's first.
    fn is_fixed(&self, term: Term, first: Term, depth: u32) -> bool {
        term < first
            || match &self.terms[term] {
                Node::Constant(_) => true,
                Node::Variable(..) | Node::Apply(..) => false,
                node => {
                    depth > 0
                        && node.operands().iter().all(|&it| self.is_fixed(it, first, depth - 1))
                }
            }
    }

    fn in_step(
        &mut self,
        [(a, first), (b, second)]: [&(Atom, Recurrence); 2],
        slope: &Polynomial,
    ) -> Option<(Atom, Polynomial)> {
        let view = |this: &Self, atom: &Atom, term| {
            Polynomial::of(&this.terms, term, atom.signed, slope.width)
        };
        let gap = |this: &Self, x, y| view(this, a, x).minus(&view(this, b, y).times(slope));
        let are_defined = self.terms.all([first.phi.defined, second.phi.defined]);
        let keeps_gap = |this: &mut Self| {
            first.next.iter().zip(&second.next).all(|(&(from, x), &(_, y))| {
                this.on_edge(from, first.header, |this| {
                    this.assume(x.defined);
                    this.assume(y.defined);
                    let change = gap(this, x.bits, y.bits).minus(&gap(this, a.term, b.term));
                    this.prove(are_defined) && this.is_zero(change)
                })
            })
        };
        let lemma = Lemma::InStep(*a, *b, slope.sides(&mut self.terms));
        (self.lemma(lemma, keeps_gap) && self.prove(are_defined)).then(|| {
            let start = gap(self, first.start.bits, second.start.bits);
            (*a, view(self, b, b.term).times(slope).plus(&start))
        })
    }

    /// Adds what can be proved of the phis among these terms to the facts.
    pub fn find_invariants(&mut self, terms: &TermSet) {
        let phis: Vec<_> = self
            .recurrences
            .iter()
            .filter(|phi| terms.contains(&phi.phi.bits) && phi.phi.object.is_none())
            .cloned()
            .collect();
        for phi in phis {
            self.lemma(Lemma::Bounded(phi.phi.bits), |this| {
                this.establish_defined(&phi);
                let mut candidates = this.candidates(&phi);
                // One bound may be needed to prove another.
                for _ in 0..2 {
                    candidates.retain(|&invariant| !this.establish_invariant(&phi, invariant));
                }
                true
            });
        }
    }

    /// A counter that is tested on each way into its loop is never poison.
    fn establish_defined(&mut self, phi: &Recurrence) {
        let predecessors = self.facts.flow.predecessors[phi.header].clone();
        let is_tested = predecessors.into_iter().all(|from| {
            let value =
                phi.next.iter().find(|next| next.0 == from).map_or(phi.start, |next| next.1);
            self.on_edge(from, phi.header, |this| this.facts.knows(&this.terms, value.defined))
        });
        if is_tested {
            self.facts.axiom(phi.phi.bits, phi.is_defined);
        }
    }

    fn candidates(&mut self, phi: &Recurrence) -> Vec<Invariant> {
        let (own, start, (latch, next)) = (phi.phi.bits, phi.start.bits, phi.next[0]);
        let width = self.terms.width(own);
        let step = self.terms.binary(Binary::Sub, next.bits, own);
        let low = self.terms.samples(step)[MILD..]
            .iter()
            .map(|step| step.trailing_zeros())
            .fold(width, u32::min);
        let mut candidates = Vec::from_iter((low > 0).then_some(Invariant::LowBitsOf(start, low)));
        let mut pending = vec![self.edges[&(latch, phi.header)].1];
        while let Some(test) = pending.pop() {
            match self.terms[test] {
                Node::Compare(_, a, b) => {
                    // It must be the same on every trip.
                    let is_bound = |bound: &Term| {
                        (*bound < self.facts.first_terms[&phi.header]
                            || self.terms.value(*bound).is_some())
                            && self.terms.width(*bound) == width
                    };
                    for bound in [a, b].iter().copied().filter(is_bound) {
                        for signed in [true, false] {
                            candidates.push(Invariant::Below { signed, bound });
                        }
                        candidates.push(Invariant::AtLeast { signed: true, bound });
                    }
                    let stride = self.terms.samples(step)[0];
                    if let Some(limit) = self.terms.value(b).filter(|_| a == own) {
                        let bound = self.terms.constant(limit.wrapping_add(stride), width);
                        candidates.push(Invariant::Below { signed: true, bound });
                    }
                }
                Node::Binary(Binary::Xor, negated, _) => {
                    pending.extend(halves(&mut self.terms, test).unwrap_or([negated; 2]))
                }
                _ => pending.extend(halves(&mut self.terms, test).into_iter().flatten()),
            }
            pending.dedup();
        }
        for bits in [31, 32].into_iter().filter(|&bits| bits < width) {
            let bound = self.terms.constant(1 << bits, width);
            candidates.push(Invariant::Below { signed: false, bound });
        }
        candidates.extend([
            Invariant::AtLeast { signed: true, bound: self.terms.constant(0, width) },
            Invariant::AtLeast { signed: true, bound: start },
            Invariant::AtMost { signed: true, bound: start },
            Invariant::AtMost { signed: false, bound: start },
        ]);
        candidates
    }

    fn establish_invariant(&mut self, phi: &Recurrence, invariant: Invariant) -> bool {
        let now = invariant.of(&mut self.terms, phi.phi.bits);
        let lemma = self.terms.implies(phi.is_defined, now);
        let predecessors = self.facts.flow.predecessors[phi.header].clone();
        let is_proved = predecessors.into_iter().all(|from| {
            let next = phi.next.iter().find(|next| next.0 == from).map(|next| next.1);
            self.on_edge(from, phi.header, |this| {
                let value = next.unwrap_or(phi.start);
                this.assume(value.defined);
                if next.is_some() {
                    this.facts.pin(&mut this.terms, lemma);
                }
                let claim = invariant.of(&mut this.terms, value.bits);
                this.holds(claim)
            })
        });
        if is_proved {
            self.facts.axiom(phi.phi.bits, lemma);
        }
        is_proved
    }
}
