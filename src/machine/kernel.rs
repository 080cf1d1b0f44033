//! What a kernel takes of a processor, whatever the vendor.

use serde::{Deserialize, Serialize};

use crate::gpu::{Footprint, Launch, Occupancy, Processor, Vendor};

/// Registers, spills and occupancy are the kernel's own, with what it calls. Instructions are those
/// of the whole code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Figures {
    pub registers: u32,
    pub spill_bytes: u32,
    pub occupancy: Occupancy,
    pub instructions: u32,
    pub loop_instructions: u32,
    /// The waves that a SIMD could hold under the most favourable launch. The rule reads it, and
    /// no report shows it.
    pub wave_limit: u32,
}

pub struct KernelCode {
    /// As the IR has it.
    pub name: String,
    /// Its first block.
    pub(super) entry: usize,
    /// In the kernel's mode.
    pub(super) processor: Processor,
    /// All but the occupancy.
    pub(super) figures: Figures,
    /// The most in a block, if the source says.
    pub(super) threads: Option<u32>,
    /// What a block takes in any launch.
    pub(super) fixed: Footprint,
}

impl KernelCode {
    pub fn figures(&self, launch: Option<Launch>) -> Figures {
        let Self { processor, figures, fixed, .. } = self;
        let known = launch.map(|launch| launch.threads).or(self.threads);
        let threads = known.unwrap_or(processor.usual_threads);
        let dynamic = launch.map_or(0, |launch| launch.shared_bytes);
        let mut block = Footprint {
            threads,
            shared_bytes: fixed.shared_bytes.saturating_add(dynamic),
            ..*fixed
        };
        if processor.vendor == Vendor::Amd {
            block.barriers = u32::from(threads > processor.lanes);
        }
        let occupancy = match (processor.vendor, known) {
            // A launch may pick a size that wastes no register.
            (Vendor::Nvidia, None) => Occupancy::new(figures.wave_limit, 1)
                .min(processor.occupancy(processor.waves, block)),
            _ => processor.occupancy(figures.wave_limit, block),
        };
        Figures { occupancy, ..*figures }
    }
}
