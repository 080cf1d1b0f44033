//! What a compilation costs.

use std::fmt;

use serde::{Deserialize, Serialize};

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
