//! Turns forms back into instructions.
//!
//! New instructions carry no poison flag, so they compute their form wherever its leaves are
//! not poison. An old instruction is reused only where [`Defined`] shows that it is not poison.

mod builder;
mod copy;
pub mod cross_lane;
mod defined;
mod edits;
mod expand;
pub mod flags;
pub mod reciprocal;
mod reuse;

pub use builder::Builder;
pub use copy::{Copier, Use};
pub use defined::Defined;
pub use edits::Edits;
pub use expand::Expander;
