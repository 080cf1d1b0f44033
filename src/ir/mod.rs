//! A function as plain data.
//!
//! Passes read and edit a [`Body`], never LLVM's IR. The `llvm` module builds one and later
//! applies the difference. So a plan can be made, costed and thrown away, and a pass that
//! fails halfway has changed nothing.

mod body;
mod branch;
mod cfg;
mod diff;
#[cfg(test)]
pub mod fixture;
mod guard;
mod lanes;
mod limit;
mod node;
mod oracle;
mod remainder;
mod signature;
mod types;

pub use body::{Body, Place, Stride};
pub use branch::{Relation, Test};
pub use cfg::{Block, BlockId, Cfg, Loop, LoopId};
pub use diff::Diff;
pub use guard::Guard;
pub use lanes::Lanes;
pub use limit::Limit;
pub use node::{Binary, Callee, Cast, Flags, Node, NodeId, Op, Predicate, VectorOp};
pub use oracle::{BackEnd, Declaration, Oracle, Role, Stated, Target, Trips};
pub use types::{Shape, Type, TypeId, Types};

/// Defines the index type of a table.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("a table has fewer than 2^32 entries"))
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id;

/// The widest integer, in bits, that a [`Body`] does arithmetic on.
pub const MAX_WIDTH: u32 = 128;

/// The low `width` bits of `value`, read as a signed number.
pub fn wrap(value: i128, width: u32) -> i128 {
    let unused = MAX_WIDTH - width;
    (value << unused) >> unused
}

/// The low `width` bits of `value`, with the others clear.
pub fn low_bits(value: i128, width: u32) -> i128 {
    (value.cast_unsigned() & (u128::MAX >> (MAX_WIDTH - width))).cast_signed()
}
