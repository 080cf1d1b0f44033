//! Where there is no scalar base, makes an address a pointer plus a 32-bit count of elements. One
//! instruction extends such a count, scales it and adds it.
//!
//! ```text
//!   %p = gep float %a, i64 %row * %n + %column     =>    %p = gep float %a, sext(%row * %n + %column)
//!   %q = gep float %a, zext(%i + %n)                     %q = gep float %p, sext(%n)    ; if %p is %a[%i]
//! ```
//!
//! The low 32 bits of a sum follow from those of its parts, whatever wraps. If the sum fits in them as
//! signed, by the ranges of its indices or by `assume-small-buffers`, they sign-extend to it. The same
//! goes for the count from an anchor in the same array.

use super::anchor::{self, Anchor, Reach, Start};
use super::distance::{Distance, low_sum};
use super::lowering::Lowering;
use crate::facts::{Interval, NARROW, WIDE};
use crate::ir::{Cast, NodeId, Op, Target};
use crate::plan::access::Access;

/// The bytes are known only modulo 2^64, where only a power of two divides as it should.
fn unit(distance: &Distance) -> i128 {
    1 << distance.indices.iter().map(|it| it.1.trailing_zeros()).fold(NARROW, u32::min)
}

impl Lowering<'_> {
    pub(super) fn with_count(&mut self, access: &Access, distance: &Distance) -> Option<NodeId> {
        // AMDGPU folds a constant into a flat access only out of an `inbounds` GEP.
        let reach = Reach::of(&mut self.decomposer, access, distance)
            .filter(|_| self.stage.oracle.target() != Target::Amdgpu);
        let near = reach.as_ref().and_then(|reach| self.past_an_anchor(access, distance, reach));
        let made = near.or_else(|| self.past_the_root(access, distance));
        let (root, address) = (distance.root, made.unwrap_or(access.address));
        self.add_anchor(access, reach, Start::Address { root, address });
        made
    }

    fn step(&mut self, access: &Access, from: NodeId, count: NodeId, unit: i128) -> NodeId {
        let count = self.builder.resize(count, WIDE, true, access.place);
        let bytes = self.builder.scale(count, unit, access.place);
        self.builder.add(from, bytes, access.place)
    }

    fn past_an_anchor(
        &mut self,
        access: &Access,
        distance: &Distance,
        reach: &Reach,
    ) -> Option<NodeId> {
        let Self { stage, builder, decomposer, anchors, .. } = self;
        let in_array = |it: &Anchor| match it.start {
            Start::Address { root, address } if root == distance.root => Some(address),
            _ => None,
        };
        let same_array = || {
            anchor::beside(anchors, stage.body, access)
                .filter_map(|it| Some((&it.reach, in_array(it)?)))
        };
        for (other, address) in same_array() {
            let bytes =
                reach.bytes_past(other, decomposer).filter(|&it| access.can_fold(stage.oracle, it));
            if let Some(bytes) = bytes {
                // The back end finds an exact difference between old addresses by itself.
                let is_news = !stage.body.is_original(address)
                    || reach.distance.terms != other.distance.terms;
                return is_news.then(|| builder.offset(address, bytes, access.place));
            }
        }
        let unit = unit(distance);
        let (count, from) = same_array().find_map(|(other, address)| {
            let count = reach.units_past(other, unit, decomposer).filter(|it| it.offset == 0)?;
            anchor::is_cheap(decomposer, &count, 1, access.place).then_some((count, address))
        })?;
        let count = self.emit_gap(access, &count);
        Some(self.step(access, from, count, unit))
    }

    fn past_the_root(&mut self, access: &Access, distance: &Distance) -> Option<NodeId> {
        let (body, place, unit) = (self.stage.body, access.place, unit(distance));
        let is_narrow = |index: NodeId| {
            let is_extended = matches!(body[index].op, Op::Cast(Cast::SExt | Cast::ZExt));
            body.width(if is_extended { body[index].operands[0] } else { index }) <= Some(NARROW)
        };
        let lane: Vec<_> = distance.indices.iter().filter(|it| body[it.0].divergent).collect();
        if lane.len() <= 1 && lane.iter().all(|it| is_narrow(it.0)) {
            return None;
        }
        let fits = |range: Interval| {
            Interval { min: range.min.div_euclid(unit), max: range.max / unit }.fits(NARROW, true)
        };
        let rest = match fits(distance.varying()?) {
            true => distance.constant,
            false => (unit == 1 && fits(distance.range?)).then_some(0)?,
        };
        let count = low_sum(&mut self.builder, &distance.indices, unit, place);
        let count = self.builder.shift(count, distance.constant - rest, place);
        let address = self.step(access, distance.root, count, unit);
        Some(self.builder.offset(address, rest, place))
    }
}
