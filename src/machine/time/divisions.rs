//! Finds the long ways of the AMDGPU back end's 64-bit divisions.
//!
//! The back end splits a block at each such division, and adds two ways from one part to the next: a
//! long one, and a short one for operands that fit in 32 bits, as indices mostly do (LLVM's
//! `BypassSlowDivision.cpp`). The first part keeps the block's [mark](super::marks), and the new
//! blocks have none. So among the unmarked blocks that follow it, those that a wave can go round are
//! these ways. Ranges may leave a division only its short way, or neither.

use super::code::Code;

/// The short way takes under 30 passes, and the long one over 100.
const SHORT_PASSES: u32 = 50;

/// The unmarked blocks that only such blocks part from `first`, after it, in reverse postorder.
fn added_after(code: &Code, first: usize, is_seen: &mut [bool]) -> Vec<usize> {
    let (mut order, mut pending) = (Vec::new(), vec![(first, false)]);
    while let Some((block, is_finished)) = pending.pop() {
        if is_finished {
            order.push(block);
        } else if !std::mem::replace(&mut is_seen[block], true) {
            pending.push((block, true));
            let added = code.successors(block).filter(|&to| code.blocks[to].mark.is_none());
            pending.extend(added.map(|to| (to, false)));
        }
    }
    order.reverse();
    order
}

/// Those that an edge from an earlier one passes over.
fn avoidable(code: &Code, order: &[usize]) -> Vec<usize> {
    let places: rustc_hash::FxHashMap<_, _> = order.iter().copied().zip(0..).collect();
    let (mut found, mut furthest) = (Vec::new(), 0);
    for (place, &block) in order.iter().enumerate() {
        if furthest > place && !code.blocks[block].events.is_empty() {
            found.push(block);
        }
        let targets =
            code.successors(block).map(|to| places.get(&to).copied().unwrap_or(usize::MAX));
        furthest = targets.fold(furthest, usize::max);
    }
    found
}

pub fn skip_long_ways(code: &mut Code, pass: u32) {
    let mut is_seen = vec![false; code.blocks.len()];
    for first in 0..code.blocks.len() {
        let divisions = code.blocks[first].mark.map_or(0, |it| it.divisions as usize);
        if divisions > 0 {
            let mut ways = avoidable(code, &added_after(code, first, &mut is_seen));
            ways.retain(|&way| code.blocks[way].issued() > f64::from(SHORT_PASSES * pass));
            ways.into_iter().take(divisions).for_each(|way| code.blocks[way].skip());
        }
    }
}
