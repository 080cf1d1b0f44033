//! Where each lane's share of some work starts, as in a reduction that is split over the grid.
//!
//! ```text
//!   %part = (%first | %lane) / 96        ; %lane <= 63        tested (%size * ((%first + 63) >> 6))
//!   %start = mul i64 %size, sext %part                   =>   %start = (%size * sext %part) & (2^30 - 1)
//! ```
//!
//! The product is each lane's own, and a kernel with barriers can't test that. So the guard tests a *ceiling*
//! that is the same for all, if `candidates.rs` finds `first` and `size` to be.
//!
//! The guard also finds that those two are in [0, 2^30). The lane's sum is then at most `first + 63`,
//! which does not wrap, and so is its `or`. Its quotient is not negative, and is at most that of
//! `first + 63` by a power of two that is no more than the divisor. The ceiling is computed in 64 bits from two
//! words, so it does not wrap either. Once it is small so is the product, and the mask changes nothing. If
//! `first`, `size` or the lane's value is poison, the product is too.

use crate::facts::{Interval, NARROW, WIDE};
use crate::ir::{Binary, Cast, NodeId, Op};
use crate::plan::stage::Stage;

/// What a lane may add to the first of its block.
const LANES: Interval = Interval { min: 0, max: 1 << 16 };

pub struct Share {
    pub product: NodeId,
    pub size: NodeId,
    pub first: NodeId,
    /// The most that a lane adds.
    pub spread: i128,
    /// The sum is divided by this power of two, or by more.
    pub shift: u32,
}

/// A shift that leaves at least as much as a division by a constant does.
fn least_shift(op: Op, by: i128) -> Option<u32> {
    match (op, by) {
        (Op::Binary(Binary::UDiv | Binary::SDiv), 1..) => Some(by.ilog2()),
        (Op::Binary(Binary::LShr | Binary::AShr), 0..32) => Some(by as u32),
        _ => None,
    }
}

fn share(Stage { body, facts, .. }: &Stage, product: NodeId) -> Option<Share> {
    let [size, mut part] = body.sides(product)?;
    if let Op::Cast(Cast::SExt | Cast::ZExt) = body[part].op {
        part = body[part].operands[0];
    }
    let by = body[part].operands.get(1).and_then(|&it| body.constant_value(it));
    let (sum, shift) = match by.and_then(|by| least_shift(body[part].op, by)) {
        Some(shift) => (body[part].operands[0], shift),
        None => (part, 0),
    };
    let [first, lane] = body.sides(sum)?;
    let is_share = matches!(body[sum].op, Op::Binary(Binary::Add | Binary::Or))
        && body.width(sum) == Some(NARROW)
        && [first, size].iter().all(|&it| body.constant_value(it).is_none())
        && LANES.contains(facts.of(lane));
    is_share.then(|| Share { product, size, first, spread: facts.of(lane).max, shift })
}

/// Those that lead to a division by a variable, or of 64 bits. Less does not pay for a test that may fail.
pub fn find(stage: &Stage) -> Vec<Share> {
    let body = stage.body;
    let divisions = stage.order.iter().filter(|&&id| {
        let op = body[id].op;
        matches!(op, Op::Divide(_)) || op.division().is_some() && body.width(id) == Some(WIDE)
    });
    let is_divided = body.indices(divisions.map(|&id| body[id].operands[0]));
    let is_product = |&id: &NodeId| {
        is_divided[id.index()]
            && body[id].op == Op::Binary(Binary::Mul)
            && [Some(NARROW), Some(WIDE)].contains(&body.width(id))
    };
    stage.order.iter().copied().filter(is_product).filter_map(|id| share(stage, id)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_lane_of_8_or_16_bits_is_past_the_ceiling() {
        let divisions = [1, 2, 3, 7, 8, 96, 127].map(|by| (Binary::SDiv, by, by));
        let shifts = [0, 1, 5].map(|by| (Binary::AShr, by, 1 << by));
        for (op, by, divisor) in divisions.into_iter().chain(shifts) {
            let shift = least_shift(Op::Binary(op), by.into()).unwrap();
            for (width, spread) in [(8, 0), (8, 5), (8, 64), (16, 63)] {
                let wrapped = |value: i32| value << (32 - width) >> (32 - width);
                for first in 0..1 << (width - 2) {
                    let parts = 0..=wrapped(first + spread) >> shift;
                    let mut sums = (0..=spread).flat_map(|lane| [first + lane, first | lane]);
                    assert!(
                        sums.all(|it| parts.contains(&(wrapped(it) / divisor))),
                        "{first} {by}"
                    );
                }
            }
        }
    }
}
