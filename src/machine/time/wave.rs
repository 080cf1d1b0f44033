//! Follows one wave through a function, and sums what that costs.

use rustc_hash::FxHashMap;

use super::clock::Clock;
use super::nest::{Nest, Part};
use super::odds::Odds;
use crate::machine::Cycles;
use crate::machine::flow::{Event, Flow, Latency};
use crate::machine::marks::Version;

/// Calls that lie deeper cost nothing, nor does a recursive one.
const MAX_CALL_DEPTH: usize = 16;
/// A function's cycles are scaled down to this, so that loops around calls can't overflow.
const MAX_CYCLES: f64 = 1e100;

/// All that a wave's cycles depend on. Scenarios that agree in it share one walk.
#[derive(Clone, Copy, PartialEq)]
pub struct Conditions {
    pub trips: (u32, u32),
    pub load_latency: u32,
    pub busy: f64,
    pub version: Version,
}

pub struct Wave<'a> {
    flow: &'a Flow<'a>,
    /// The control flow of each function, by its first block.
    nests: &'a FxHashMap<usize, Nest>,
    conditions: Conditions,
    /// Those that have been walked, likewise.
    functions: FxHashMap<usize, Cycles>,
    call_depth: usize,
}

/// For each loop that was walked, by its address: a later trip, and the clock after it.
type Steady = FxHashMap<*const Nest, (Cycles, Clock)>;

impl<'a> Wave<'a> {
    pub fn new(flow: &'a Flow, nests: &'a FxHashMap<usize, Nest>, conditions: Conditions) -> Self {
        Self { flow, nests, conditions, functions: FxHashMap::default(), call_depth: 0 }
    }

    /// It ends only when its accesses are complete.
    pub fn function(&mut self, entry: usize) -> Cycles {
        if self.functions.contains_key(&entry) || self.call_depth == MAX_CALL_DEPTH {
            return self.functions.get(&entry).copied().unwrap_or_default();
        }
        self.functions.insert(entry, Cycles::default());
        let nest = &self.nests[&entry];
        let Conditions { trips, busy, .. } = self.conditions;
        let (odds, mut clock) = (Odds::new(nest, self.flow, trips, busy), Clock::default());
        self.call_depth += 1;
        let mut walked = self.nest(nest, &odds, &mut clock, &mut Steady::default());
        self.call_depth -= 1;
        clock.wait_for_all();
        walked.lone += clock.lap();
        let mut cycles = Cycles::default();
        cycles.add(walked, (MAX_CYCLES / walked.time(1.0, 1.0)).min(1.0));
        self.functions.insert(entry, cycles);
        cycles
    }

    /// One pass, in which each node counts by the chance that it is reached.
    fn nest(&mut self, it: &Nest, odds: &Odds, clock: &mut Clock, steady: &mut Steady) -> Cycles {
        let mut arrivals = vec![(0.0, Clock::default()); it.nodes.len() + 1];
        arrivals[0] = (1.0, std::mem::take(clock));
        let mut sum = Cycles::default();
        for (number, node) in it.nodes.iter().enumerate() {
            let (chance, mut clock) = std::mem::take(&mut arrivals[number]);
            let cycles = match (&node.part, &odds.loops[number]) {
                (Part::Block(block), _) => self.block(*block, &mut clock),
                (Part::Loop(inner), Some(odds)) => self.all_trips(inner, odds, &mut clock, steady),
                _ => Cycles::default(),
            };
            sum.add(cycles, chance);
            for (&to, share) in node.successors.iter().zip(&odds.chances[number]) {
                let (reached, mean) = &mut arrivals[to];
                *reached += chance * share;
                if *reached > 0.0 {
                    mean.blend(&clock, chance * share / *reached);
                }
            }
        }
        *clock = arrivals.pop().expect("the end is there").1;
        sum
    }

    /// The first trip waits for what came before the loop, and each other for the trip before it.
    fn all_trips(
        &mut self,
        it: &Nest,
        odds: &Odds,
        clock: &mut Clock,
        steady: &mut Steady,
    ) -> Cycles {
        let (runs, mut sum) = (it.runs(self.conditions.trips), Cycles::default());
        sum.add(self.nest(it, odds, clock, steady), runs.min(1.0));
        if runs > 1.0 {
            let key = std::ptr::from_ref(it);
            if !steady.contains_key(&key) {
                let trip = self.nest(it, odds, clock, steady);
                steady.insert(key, (trip, clock.clone()));
            }
            sum.add(steady[&key].0, runs - 1.0);
            clock.clone_from(&steady[&key].1);
        }
        sum
    }

    fn block(&mut self, number: usize, clock: &mut Clock) -> Cycles {
        let block = &self.flow.blocks[number];
        let mut cycles = block.busy;
        for &event in &block.events {
            match event {
                Event::Issue(issue) => clock.pass(issue.into()),
                Event::Start { counter, latency: Latency::Cycles(cycles) } => {
                    clock.start(counter, cycles)
                }
                Event::Start { counter, .. } => clock.start(counter, self.conditions.load_latency),
                Event::Wait { counter, left } => clock.wait(counter, left),
                Event::Call(name) => {
                    let callee = self.flow.find(name).map(|entry| self.function(entry));
                    let callee = callee.unwrap_or_default();
                    clock.pass(callee.lone);
                    cycles.add(callee, 1.0);
                }
            }
        }
        Cycles { lone: clock.lap(), ..cycles }
    }
}
