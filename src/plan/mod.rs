//! Plans: whole-function choices of how addresses are computed. They change no IR, and nothing
//! here chooses between them.

mod access;
mod addresses;
mod analysis;
mod buffer;
mod cost;
mod cut;
mod estimate;
mod faults;
mod pipeline;
mod planner;
mod recipe;
mod rewrites;
mod stage;
#[cfg(test)]
mod tests;

pub use access::references;
pub use estimate::Estimate;
pub use faults::{protect, refused};
pub use planner::{Plan, Planner, Plans};
pub use recipe::{Recipe, STOCK, Wanted};

pub use stage::Promises;
