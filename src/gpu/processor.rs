//! What the planner knows of a processor. The values are in `table.rs`.

use super::table::{OTHER_AMD, OTHER_NVIDIA, PROCESSORS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Amd,
    Nvidia,
}

/// A *unit* holds whole blocks: a compute unit, a work-group processor or a multiprocessor.
/// A *SIMD* is NVIDIA's warp scheduler, and a *wave* its warp.
#[derive(Clone, Copy, Debug)]
pub struct Processor {
    /// As LLVM spells them, less the `a` or `f` that may end one of NVIDIA's.
    pub names: &'static [&'static str],
    pub vendor: Vendor,
    /// Its addressing rules are known to be those that the rewrites' proofs assume. `table.rs` says
    /// what was checked, and where.
    pub is_checked: bool,
    /// A 32-bit lane offset beside a scalar base is known to be zero-extended. LLVM may pick that
    /// form for a `zext` even where it is not.
    pub has_unsigned_lane_offset: bool,
    /// In a unit.
    pub simds: u32,
    /// In a wave, unless the machine code says otherwise.
    pub lanes: u32,
    /// The most that a SIMD holds.
    pub waves: u32,
    /// The most that a unit holds.
    pub blocks: u32,
    /// A unit's, which its blocks share out.
    pub barriers: u32,
    /// The most in a block.
    pub threads: u32,
    /// In a block, for a kernel that sets no bound.
    pub usual_threads: u32,
    /// A SIMD's vector registers, for each lane.
    pub registers: u32,
    /// A wave gets a multiple of this many.
    pub register_granule: u32,
    /// The most that a wave can address.
    pub wave_registers: u32,
    /// With more scalar registers than the first number, a SIMD holds at most the second in waves.
    pub scalar_limits: &'static [(u32, u32)],
    /// A judgement: from here on, addresses are a large part of a function's registers.
    pub many_registers: u32,
    /// A unit's shared memory, or LDS.
    pub shared_bytes: u32,
    /// A block gets a multiple of this many bytes.
    pub shared_granule: u32,
    /// What the driver takes of it for each block.
    pub reserved_shared_bytes: u32,
    /// A unit's tensor memory. Zero if it has none, or if its size is unknown.
    pub tensor_columns: u32,
    /// A kernel may keep each block to one half of a unit.
    pub has_cu_mode: bool,
    /// A raw buffer's range check needs only its size, where later generations choose the check
    /// with further bits (OOB_SELECT, in RDNA's manuals).
    pub has_plain_buffers: bool,
    /// The data of a buffer write of more than 8 bytes must not be overwritten at once, and LLVM
    /// waits for that only if the scalar offset is a constant (llvm-project pull request 197267).
    pub has_wide_write_hazard: bool,
    pub timing: Timing,
}

/// The constants of the model of time, in a SIMD's cycles.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The cycles in which a plain instruction issues.
    pub pass: u32,
    /// The passes of slower instructions, this and the next four: AMD's full 32-bit product.
    pub multiply: u32,
    pub wide_shift: u32,
    pub transcendental: u32,
    pub double: u32,
    /// For 16 by 16 results from 16-bit inputs. 32 by 32 take twice as many, as do 32-bit inputs.
    pub matrix: u32,
    /// The cycles for which an instruction holds one of NVIDIA's integer pipes.
    pub integer: u32,
    /// The cycles in which a word for each lane passes L1, if all of a unit's SIMDs use that.
    pub access_word: u32,
    /// The same for AMD's LDS, for its L2 cache and for memory.
    pub lds_word: u32,
    pub cache_word: u32,
    pub memory_word: u32,
    /// The cycles until an access is complete that L1 serves, one that L2 serves, and one that memory does.
    pub near_latency: u32,
    pub cache_latency: u32,
    pub memory_latency: u32,
    /// Shared memory's. On NVIDIA, it also stands for any other result that a scoreboard counts.
    pub shared_latency: u32,
    /// That of AMD's scalar loads. On NVIDIA, the cycles until an access has read its registers.
    pub scalar_latency: u32,
    /// A unit is given a block in so many cycles at best, and a wave in so many.
    pub block_dispatch: u32,
    pub wave_dispatch: u32,
    /// The cycles for which a wave holds its place before its first instruction.
    pub start: u32,
    /// A wave can wait for its loads without waiting for its stores.
    pub has_store_counter: bool,
}

impl Processor {
    /// One that the table doesn't list is described as the vendor's recent ones are.
    pub fn new(vendor: Vendor, name: &str) -> &'static Self {
        let (name, other) = match vendor {
            Vendor::Amd => (name, &OTHER_AMD),
            Vendor::Nvidia => (name.trim_end_matches(['a', 'f']), &OTHER_NVIDIA),
        };
        let is_it = |row: &&Self| row.vendor == vendor && row.names.contains(&name);
        PROCESSORS.iter().find(is_it).unwrap_or(other)
    }

    /// The least that a wave adds to its SIMD's time, in blocks of so many threads.
    pub fn dispatch(&self, threads: u32) -> f64 {
        let waves = f64::from(threads.div_ceil(self.lanes).max(1));
        let Timing { block_dispatch, wave_dispatch, .. } = self.timing;
        f64::from(self.simds) * (f64::from(block_dispatch) / waves).max(wave_dispatch.into())
    }

    /// As a kernel sees it whose waves have so many lanes, and which may be in CU mode.
    pub fn in_mode(&self, lanes: u32, is_cu_mode: bool) -> Self {
        let width = (lanes / self.lanes).clamp(1, 2);
        let parts = if is_cu_mode && self.has_cu_mode { 2 } else { 1 };
        Self {
            lanes,
            registers: self.registers / width,
            register_granule: self.register_granule / width,
            simds: self.simds / parts,
            barriers: self.barriers / parts,
            shared_bytes: self.shared_bytes / parts,
            ..*self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_listed_processors_with_unsigned_lane_offsets_are_checked() {
        let flags = |vendor, name| {
            let processor = Processor::new(vendor, name);
            (processor.is_checked, processor.has_unsigned_lane_offset)
        };
        for name in ["gfx700", "fiji", "gfx942", "gfx1201", "gfx11-generic"] {
            assert_eq!(flags(Vendor::Amd, name), (true, true), "{name}");
        }
        for name in ["gfx1250", "gfx1251", "gfx1310", "sm_90", "", "generic", "generic-hsa"] {
            assert_eq!(flags(Vendor::Amd, name), (false, false), "{name}");
        }
        for name in ["sm_50", "sm_90a", "sm_120f", ""] {
            assert_eq!(flags(Vendor::Nvidia, name), (true, true), "{name}");
        }
        assert_eq!(flags(Vendor::Nvidia, "sm_999"), (false, false));
    }
}
