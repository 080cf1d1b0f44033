//! The table of processors, and how many waves each holds.

mod occupancy;
mod processor;
mod table;

pub use occupancy::{Bounds, Footprint, Launch, Occupancy};
pub use processor::{Processor, Timing, Vendor};
