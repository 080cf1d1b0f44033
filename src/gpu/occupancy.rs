//! How many waves a processor holds, and how many registers that leaves each.

use serde::Deserialize;

use super::{Occupancy, Processor, Vendor};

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

impl Processor {
    /// The waves that a SIMD has registers for.
    pub fn wave_limit(&self, registers: u32) -> u32 {
        (self.registers / registers.max(1).next_multiple_of(self.register_granule)).min(self.waves)
    }

    /// The blocks that a unit has room for, registers aside.
    pub fn block_limit(&self, shared_bytes: u32) -> u32 {
        let taken = shared_bytes.saturating_add(self.reserved_shared_bytes).max(1);
        (self.shared_bytes / taken).clamp(1, self.blocks)
    }

    /// With at most `blocks` whole blocks, of `block` waves each.
    pub fn occupancy(&self, wave_limit: u32, block: u32, blocks: u32) -> Occupancy {
        let block = block.max(1);
        Occupancy::new(blocks.min(wave_limit * self.simds / block) * block, self.simds)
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

    #[test]
    fn only_whole_blocks_are_resident() {
        let hopper = Processor::new(Vendor::Nvidia, "sm_90a");
        assert_eq!(hopper.occupancy(3, 8, 32), 2.0.into());
        assert_eq!(hopper.occupancy(4, 8, 32), 4.0.into());
        assert_eq!(hopper.occupancy(4, 2, 3), 1.5.into());
    }

    #[test]
    fn shared_memory_caps_the_blocks() {
        assert_eq!(Processor::new(Vendor::Nvidia, "sm_90").block_limit(48 * 1024), 4);
        assert_eq!(Processor::new(Vendor::Nvidia, "sm_86").block_limit(48 * 1024), 2);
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
