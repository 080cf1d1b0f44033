//! A model of how long a kernel takes, read from its machine code.
//!
//! It follows one wave: blocks count as often as their loops run, and by the odds of their branches.
//! That gives the cycles for which the wave keeps each pipe busy, and those that it would take with
//! a SIMD to itself. Resident waves overlap the second and not the first.
//!
//! It sees no address, so it knows neither what caches hold nor bank conflicts. `docs/results.md` says
//! how well it does.

mod clock;
mod nest;
mod odds;
mod scenario;
#[cfg(test)]
mod tests;
mod unrolling;
mod wave;

use rustc_hash::FxHashMap;

use super::marks::Version;
use super::{Cycles, ParsedCode, Pipe};
use nest::Nest;
use scenario::{Data, TRIPS};
pub use scenario::{MANY_TRIPS, Scenario};
use unrolling::Sources;
use wave::{Conditions, Wave};

impl ParsedCode<'_> {
    /// For each of the kernels, its cycles in each of [`Scenario::all`].
    pub fn times(&self) -> Vec<Vec<Cycles>> {
        let (flow, timing) = (&self.flow, &self.processor.timing);
        let entries = || self.kernels.iter().map(|kernel| kernel.entry);
        let sources = self.source.as_ref().map(Sources::new);
        let functions = |version| {
            let mut nests = FxHashMap::default();
            for entry in entries().chain(flow.callees()) {
                nests.entry(entry).or_insert_with(|| {
                    let mut nest = Nest::function(flow, entry, version);
                    sources.iter().for_each(|sources| sources.assign(&mut nest, flow));
                    nest
                });
            }
            nests
        };
        let narrow = functions(Version::Narrow);
        let general = flow.has_guard().then(|| functions(Version::General));

        let mut walked: Vec<((usize, Conditions), Cycles)> = Vec::new();
        let mut walk = |entry, scenario: Scenario, busy| {
            let (version, nests) = match (scenario.version, &general) {
                (Version::General, Some(general)) => (Version::General, general),
                _ => (Version::Narrow, &narrow),
            };
            let runs_alike =
                |&trips: &_| nests.values().all(|it| it.runs_alike(trips, scenario.trips));
            let trips = TRIPS.into_iter().find(runs_alike).unwrap_or(scenario.trips);
            let load_latency = match scenario.data {
                Data::InL1 => timing.near_latency,
                Data::InL2 => timing.cache_latency,
                Data::Far | Data::Streamed => timing.memory_latency,
            };
            let conditions = Conditions { trips, load_latency, busy, version };
            if let Some(&(_, cycles)) = walked.iter().rfind(|it| it.0 == (entry, conditions)) {
                return cycles;
            }
            let mut cycles = Wave::new(flow, nests, conditions).function(entry);
            cycles.lone += f64::from(timing.start);
            walked.push(((entry, conditions), cycles));
            cycles
        };
        let mut mean = |entry, scenario: Scenario| {
            let mut mean = Cycles::default();
            let waves = [(scenario.busy, 1.0 - scenario.idle_waves), (0.0, scenario.idle_waves)];
            for (busy, share) in waves.into_iter().filter(|it| it.1 > 0.0) {
                mean.add(walk(entry, scenario, busy), share);
            }
            if scenario.data != Data::Streamed {
                mean[Pipe::Memory] = 0.0;
            }
            mean
        };
        entries().map(|entry| Scenario::all().map(|it| mean(entry, it)).collect()).collect()
    }
}
