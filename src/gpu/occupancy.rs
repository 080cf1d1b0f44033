//! How many waves a processor holds, and how many registers that leaves each.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Processor, Vendor};

/// How a kernel will be launched, where that is known.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Launch {
    pub threads: u32,
    /// Beside the kernel's static shared memory.
    pub shared_bytes: u32,
}

/// What a kernel's source says of its launches.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    /// The most in a block.
    pub threads: Option<u32>,
    /// The least that a unit must hold.
    pub blocks: Option<u32>,
}

/// The waves that are really resident, for each SIMD or warp scheduler. Blocks are whole, so it
/// may be a fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Occupancy {
    quarters: u32,
}

impl Occupancy {
    /// `simds` is 1, 2 or 4.
    pub const fn new(waves: u32, simds: u32) -> Self {
        Self { quarters: waves * 4 / simds }
    }
}

impl From<f64> for Occupancy {
    fn from(waves: f64) -> Self {
        Self { quarters: (4.0 * waves) as u32 }
    }
}

impl From<Occupancy> for f64 {
    fn from(occupancy: Occupancy) -> Self {
        f64::from(occupancy.quarters) / 4.0
    }
}

impl fmt::Display for Occupancy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f64::from(*self).fmt(f)
    }
}

/// What one block takes of a unit, besides registers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    pub threads: u32,
    /// Static and dynamic.
    pub shared_bytes: u32,
    pub barriers: u32,
    pub tensor_columns: u32,
}

impl Processor {
    /// The waves that a SIMD has registers for.
    pub fn wave_limit(&self, registers: u32) -> u32 {
        (self.registers / registers.max(1).next_multiple_of(self.register_granule)).min(self.waves)
    }

    /// The same, for scalar registers.
    pub fn scalar_wave_limit(&self, registers: u32) -> u32 {
        let passed = self.scalar_limits.iter().filter(|&&(most, _)| registers > most);
        passed.map(|&(_, waves)| waves).fold(self.waves, u32::min)
    }

    /// The blocks that a unit has room for, registers aside. At least one.
    pub fn block_limit(&self, block: Footprint) -> u32 {
        let shared = block.shared_bytes.saturating_add(self.reserved_shared_bytes);
        let resources = [
            (self.shared_bytes / self.shared_granule, shared.div_ceil(self.shared_granule)),
            (self.barriers, block.barriers),
            (self.tensor_columns, block.tensor_columns),
        ];
        let limits = resources.into_iter().filter_map(|(all, taken)| all.checked_div(taken));
        limits.fold(self.blocks, u32::min).max(1)
    }

    /// In whole blocks. One that is too large to launch stands for the largest that can be.
    pub fn occupancy(&self, wave_limit: u32, block: Footprint) -> Occupancy {
        let room = wave_limit.max(1) * self.simds;
        let waves = block.threads.div_ceil(self.lanes).clamp(1, room);
        Occupancy::new(self.block_limit(block).min(room / waves) * waves, self.simds)
    }

    /// With the threads that a block may have, and no more than is usual.
    pub fn usual_launch(&self, bounds: Bounds) -> Launch {
        Launch {
            threads: bounds.threads.unwrap_or(u32::MAX).min(self.usual_threads),
            shared_bytes: 0,
        }
    }

    /// With half of the threads that a block may have, and no more than is usual.
    pub fn small_launch(&self, bounds: Bounds) -> Launch {
        let half = bounds.threads.unwrap_or(self.usual_threads) / 2;
        Launch { threads: half.clamp(1, self.usual_threads), shared_bytes: 0 }
    }

    /// About how many registers a lane may use before it spills.
    pub fn register_budget(&self, bounds: Bounds) -> u32 {
        // Only AMDGPU's back end makes room for the largest block unasked.
        let unbounded = if self.vendor == Vendor::Amd { self.threads } else { 1 };
        let threads = bounds.threads.unwrap_or(unbounded);
        let waves = threads.saturating_mul(bounds.blocks.unwrap_or(1)).div_ceil(self.lanes);
        (self.registers / waves.div_ceil(self.simds).max(1)).min(self.wave_registers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(threads: u32, shared_bytes: u32) -> Footprint {
        Footprint { threads, shared_bytes, ..Footprint::default() }
    }

    #[test]
    fn only_whole_blocks_are_resident() {
        let hopper = Processor::new(Vendor::Nvidia, "sm_90a");
        assert_eq!(hopper.occupancy(3, block(256, 0)), 2.0.into());
        assert_eq!(hopper.occupancy(4, block(256, 0)), 4.0.into());
        assert_eq!(hopper.occupancy(4, block(64, 70_000)), 1.5.into());
    }

    #[test]
    fn a_block_that_does_not_fit_is_made_smaller() {
        let hopper = Processor::new(Vendor::Nvidia, "sm_90");
        assert_eq!(hopper.occupancy(3, block(1024, 0)), 3.0.into());
    }

    #[test]
    fn lds_comes_in_granules() {
        let blocks = |name, bytes| Processor::new(Vendor::Amd, name).block_limit(block(256, bytes));
        assert_eq!([32_000, 32_001].map(|bytes| blocks("gfx950", bytes)), [5, 4]);
        assert_eq!([21_504, 21_505].map(|bytes| blocks("gfx942", bytes)), [3, 2]);
        assert_eq!([25_600, 25_601].map(|bytes| blocks("gfx1100", bytes)), [5, 4]);
    }

    #[test]
    fn launch_bounds_set_the_budget() {
        let budget = |vendor, name, threads, blocks| {
            Processor::new(vendor, name).register_budget(Bounds { threads, blocks })
        };
        assert_eq!(budget(Vendor::Amd, "gfx942", None, None), 128);
        assert_eq!(budget(Vendor::Amd, "gfx942", Some(256), None), 512);
        assert_eq!(budget(Vendor::Nvidia, "sm_90", None, None), 255);
        assert_eq!(budget(Vendor::Nvidia, "sm_90", Some(256), Some(2)), 128);
    }
}
