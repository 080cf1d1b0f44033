//! What a compilation costs.

use serde::{Deserialize, Serialize};

use crate::target::Occupancy;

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
