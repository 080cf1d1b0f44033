//! A model of how long a kernel takes, read from its machine code.
//!
//! It follows one wave: blocks count as often as their loops run, and by the odds of their branches.
//! That gives the cycles for which the wave keeps each pipe busy, and those that it would take with
//! a SIMD to itself. Resident waves overlap the second and not the first.
//!
//! It sees no address, so it knows neither what caches hold nor bank conflicts. `docs/model.md` says
//! how well it does.

mod amdgpu;
mod clock;
mod code;
mod cycles;
mod divisions;
mod marks;
mod odds;
mod ptx;
mod region;
mod sass;
mod scenario;
#[cfg(test)]
mod tests;
mod unrolling;
mod walk;

use rustc_hash::FxHashMap;

use super::MachineCode;
use crate::target::{Processor, Vendor};
pub use cycles::{Cycles, Pipe};
use marks::Version;
pub use marks::{GENERAL_BLOCK, GENERAL_SUFFIX, NARROW_BLOCK, loop_block_name, with_divisions};
use region::Region;
pub use scenario::{MANY_TRIPS, Scenario};
use unrolling::Sources;
use walk::Walk;

/// For each kernel, its cycles in each of [`Scenario::all`].
pub(super) fn times(
    machine: &MachineCode,
    processor: &Processor,
    kernels: &[&str],
) -> Vec<Vec<Cycles>> {
    let timing = &processor.timing;
    let (code, sources) = match processor.vendor {
        Vendor::Amd => (amdgpu::read(&machine.assembly, timing), None),
        Vendor::Nvidia => {
            (sass::read(&machine.nvdisasm, timing), Some(Sources::read(&machine.assembly)))
        }
    };
    // A listing of raw code has no names, and one kernel.
    let entries: Vec<_> = kernels.iter().map(|name| code.find_kernel(name).unwrap_or(0)).collect();
    let functions = |version| {
        let mut regions = FxHashMap::default();
        for entry in entries.iter().copied().chain(code.callees()) {
            regions.entry(entry).or_insert_with(|| {
                let mut region = Region::function(&code, entry, version);
                sources.iter().for_each(|sources| sources.assign(&mut region, &code));
                region
            });
        }
        regions
    };
    let narrow = functions(Version::Narrow);
    let general = code.has_guard().then(|| functions(Version::General));
    let walk = |entry, scenario: Scenario| {
        let regions = general.as_ref().filter(|_| scenario.version == Version::General);
        let idle = (Scenario { busy: 0.0, ..scenario }, scenario.idle_waves);
        let mut mean = Cycles::default();
        for (wave, share) in [(scenario, 1.0 - idle.1), idle].into_iter().filter(|it| it.1 > 0.0) {
            mean.add(
                Walk::new(&code, regions.unwrap_or(&narrow), timing, wave).kernel(entry),
                share,
            );
        }
        mean
    };
    entries.iter().map(|&entry| Scenario::all().map(|it| walk(entry, it)).collect()).collect()
}
