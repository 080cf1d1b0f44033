//! Runs both checkers on a rewrite, and adds up what they find.

use std::fmt;

use crate::guard;
use crate::host::SMALL_BUFFERS;
use crate::ir::{Function, Op, Value};
use crate::prove::{Solver, Verdict, prove};
use crate::trace::{Effort, Launch, Tracer};

#[derive(Clone, Copy, Default)]
pub struct Verdicts {
    proved: usize,
    undecided: usize,
    refuted: usize,
}

#[derive(Clone, Default)]
pub struct Tally {
    pub rewrites: usize,
    accesses: Verdicts,
    others: Verdicts,
    events: usize,
    /// Loads, stores and atomics in the rewritten functions, and those that a trace compared.
    in_functions: usize,
    reached: usize,
    mismatches: usize,
    /// Guarded functions, those traced on both sides, and those traced at the boundary.
    guards: [usize; 3],
    /// One line for each refutation and mismatch.
    pub faults: Vec<String>,
    pub undecided: Vec<String>,
}

pub struct Checkers<'a> {
    pub solver: Option<Solver>,
    pub launch: &'a Launch,
    pub effort: Effort,
}

impl Checkers<'_> {
    /// The prover does not know the promise of small buffers, so a rewrite under it is only traced.
    pub fn check(&mut self, passes: &str, before: &Function, after: &Function) -> Tally {
        let before = &guard::with_loads_moved(before, after);
        let keeps_promise = passes.contains(SMALL_BUFFERS);
        let tracer = Tracer { launch: self.launch, effort: self.effort, keeps_promise };
        let outcome = tracer.compare(before, after);
        let is_access =
            |value: &Value| matches!(value.op, Op::Access { .. }) && value.source.is_none();
        let accesses = || (0..before.length()).filter(|&id| is_access(&before.values[id]));
        let guards =
            [outcome.sides.is_some(), outcome.sides == Some([true; 2]), outcome.is_straddled];
        let mut tally = Tally {
            rewrites: 1,
            events: outcome.events,
            in_functions: accesses().count(),
            reached: accesses().filter(|&id| outcome.reached[id]).count(),
            mismatches: outcome.mismatch.iter().count(),
            guards: guards.map(usize::from),
            faults: outcome
                .mismatch
                .iter()
                .map(|mismatch| format!("MISMATCH: {mismatch}"))
                .collect(),
            ..Tally::default()
        };
        let solver = self.solver.iter_mut().filter(|_| !keeps_promise);
        for finding in solver.flat_map(|solver| prove(before, after, solver)) {
            let counts = if finding.is_access { &mut tally.accesses } else { &mut tally.others };
            match finding.verdict {
                Verdict::Proved => counts.proved += 1,
                Verdict::Undecided => {
                    counts.undecided += 1;
                    tally.undecided.push(format!("undecided: {}", finding.what));
                }
                Verdict::Refuted(inputs) => {
                    counts.refuted += 1;
                    tally.faults.push(format!("REFUTED: {}, with {inputs}", finding.what));
                }
            }
        }
        tally
    }
}

impl Tally {
    /// Puts a subject before each line.
    pub fn about(mut self, subject: &str) -> Self {
        self.faults
            .iter_mut()
            .chain(&mut self.undecided)
            .for_each(|line| *line = format!("{subject}: {line}"));
        self
    }

    pub fn add(&mut self, other: Self) {
        for (own, more) in [(&mut self.accesses, other.accesses), (&mut self.others, other.others)]
        {
            own.proved += more.proved;
            own.undecided += more.undecided;
            own.refuted += more.refuted;
        }
        self.rewrites += other.rewrites;
        self.events += other.events;
        self.in_functions += other.in_functions;
        self.reached += other.reached;
        self.mismatches += other.mismatches;
        self.guards.iter_mut().zip(other.guards).for_each(|(own, more)| *own += more);
        self.faults.extend(other.faults);
        self.undecided.extend(other.undecided);
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { rewrites, events, in_functions, reached, mismatches, .. } = self;
        writeln!(f, "rewritten functions: {rewrites}")?;
        for (what, counts) in
            [("changed accesses", self.accesses), ("other changed values", self.others)]
        {
            let Verdicts { proved, undecided, refuted } = counts;
            // Rounded down, so that 100% means all.
            if let Some(share) = (1000 * proved).checked_div(proved + undecided + refuted) {
                let share = format!("{}.{}%", share / 10, share % 10);
                writeln!(
                    f,
                    "{what}: {proved} proved ({share}), {undecided} undecided, {refuted} refuted"
                )?;
            }
        }
        write!(
            f,
            "traces: {mismatches} mismatches in {events} events, which reach {reached} of {in_functions} accesses"
        )?;
        match self.guards {
            [0, ..] => Ok(()),
            [all, both, straddled] => write!(
                f,
                "\nguards: {all}, of which traces run both sides of {both}, and {straddled} at the boundary"
            ),
        }
    }
}
