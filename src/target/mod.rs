//! The table of processors, and how many waves each holds.

mod occupancy;
mod processor;
mod table;

pub use occupancy::{Block, Bounds, Launch, Occupancy};
pub use processor::{Processor, Timing, Vendor};
