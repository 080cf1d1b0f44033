//! Three rewrites of single GEPs and chains of them, for any target.
//!
//! A GEP adds the sum of its steps to its base, modulo 2^width. Without flags, any other steps
//! with that sum give the same pointer, with the same provenance. `emit::flags` says which
//! flags come along.

mod constant;
mod gep;
mod merge;
mod sink;
mod split;
mod strip;

pub use merge::merge;
pub use sink::sink;
pub use split::split;
