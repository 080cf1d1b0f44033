//! Shares bases, and builds each from its terms instead of reusing a member's address.
//!
//! ```text
//!   %p0 = gep %tile, %row * 64 + 8          %base = gep %tile, %row * 64
//!   %p1 = gep %p0, 64                 =>    %p0 = gep %base, 8
//!                                           %p1 = gep %base, 72
//! ```
//!
//! The base is then the group's form with an anchor of zero, so the argument in `share` holds.

use super::share;
use crate::plan::bases::Layout;

pub fn join(layout: &mut Layout) {
    layout.rebuilds = true;
    share::join(layout);
}
