//! Finds the long ways of the AMDGPU back end's 64-bit divisions.
//!
//! The back end splits a block at each such division, and adds two ways from one part to the next: a
//! long one, and a short one for operands that fit in 32 bits, as indices mostly do (LLVM's
//! `BypassSlowDivision.cpp`). The first part keeps the block's [mark](crate::machine::marks), and the new
//! blocks have none. So among the unmarked blocks that follow it, those that a wave can go round are
//! these ways. Ranges may leave a division only its short way, or neither.

use crate::machine::flow::{Flow, reverse_postorder};

/// The short way takes under 30 passes, and the long one over 100.
const SHORT_PASSES: u32 = 50;

/// Those that an edge from an earlier one passes over.
fn avoidable(flow: &Flow, order: &[usize]) -> Vec<usize> {
    let places: rustc_hash::FxHashMap<_, _> = order.iter().copied().zip(0..).collect();
    let (mut found, mut furthest) = (Vec::new(), 0);
    for (place, &block) in order.iter().enumerate() {
        if furthest > place && !flow.blocks[block].events.is_empty() {
            found.push(block);
        }
        let targets =
            flow.successors(block).map(|to| places.get(&to).copied().unwrap_or(usize::MAX));
        furthest = targets.fold(furthest, usize::max);
    }
    found
}

pub fn skip_long_ways(flow: &mut Flow, pass: u32) {
    let mut is_seen = vec![false; flow.blocks.len()];
    for first in 0..flow.blocks.len() {
        let divisions = flow.blocks[first].mark.map_or(0, |it| it.divisions as usize);
        if divisions > 0 {
            let added = |block| flow.successors(block).filter(|&to| flow.blocks[to].mark.is_none());
            let mut ways = avoidable(flow, &reverse_postorder(first, &mut is_seen, added));
            ways.retain(|&way| flow.blocks[way].issued() > f64::from(SHORT_PASSES * pass));
            ways.into_iter().take(divisions).for_each(|way| flow.blocks[way].skip());
        }
    }
}
