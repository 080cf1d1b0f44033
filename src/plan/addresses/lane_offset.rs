//! AMDGPU: makes an address a scalar base plus an offset of 32 bits.
//!
//! ```text
//!   %p = gep float %a, i64 %row * %n + %column        %o = (%row * %n + %column) * 4      ; i32
//!   %q = gep float %b, i64 %row * %n + %column   =>   %p = gep i8 %a, zext %o
//!                                                     %q = gep i8 %b, zext %o
//! ```
//!
//! The low 32 bits of a sum follow from those of its parts, whatever wraps. If the sum plus a *bias*
//! is in [0, 2^32), those bits zero-extend to it, and the base takes the bias off again, with no
//! `inbounds`. The sum's range comes from its indices, or from `assume-small-buffers`. AMDGPU adds such
//! an offset to a scalar base for nothing, as unsigned (`gpu/table.rs`).
//!
//! An access may take its offset from an anchor, in any array. If the two distances differ by a constant,
//! that goes into the instruction. If their low bits differ by something uniform, one addition gives the
//! other's.

use super::anchor::{self, Reach, Start};
use super::distance::{Distance, Index, length, low_sum};
use super::lowering::Lowering;
use crate::address::{Form, gcd};
use crate::facts::{Interval, NARROW, WIDE};
use crate::ir::{Cast, NodeId, Op, Oracle, Place};
use crate::plan::access::Access;
use crate::plan::stage::Stage;

/// A difference with more terms costs more than the offset itself.
const MAX_DIFFERENCE_TERMS: usize = 3;
/// A bias is a multiple of this, so that arrays share it.
const BIAS: i128 = 1 << 30;

/// How an access is reached: by `root + uniform + lane + rest`.
#[derive(Clone)]
pub struct Split {
    uniform: Vec<Index>,
    /// The offset holds their sum, and the bias.
    lane: Vec<Index>,
    bias: i128,
    rest: i128,
}

/// A distance, as the zero extension of an offset plus a rest that is near `-bias`.
#[derive(Clone, Copy)]
pub struct Lane {
    offset: NodeId,
    rest: i128,
    bias: i128,
}

/// Where the processor may sign-extend a lane offset, it must be below 2^31.
pub fn offset_bits(oracle: &dyn Oracle) -> u32 {
    NARROW - u32::from(!oracle.processor().has_unsigned_lane_offset)
}

/// The least bias that makes a range one of lane offsets.
fn bias(stage: &Stage, range: Interval) -> Option<i128> {
    let bits = offset_bits(stage.oracle);
    let fits =
        |&bias: &i128| range.add(Interval::point(bias)).is_some_and(|it| it.fits(bits, false));
    [0, BIAS, 2 * BIAS].into_iter().find(fits)
}

pub fn split(stage: &Stage, access: &Access, distance: &Distance) -> Option<Split> {
    let is_uniform = |it: &Index| !stage.body.is_divergent_at(it.0, access.place.block);
    let (uniform, lane): (Vec<_>, Vec<_>) = distance.indices.iter().copied().partition(is_uniform);
    let plain = |uniform, lane, bias| Split { uniform, lane, bias, rest: distance.constant - bias };
    let [own, varying, whole] = [length(stage, access, &lane), distance.varying(), distance.range]
        .map(|it| bias(stage, it?));
    let all = || [&uniform[..], &lane].concat();
    let whole = whole.map(|bias| Split {
        uniform: Vec::new(),
        lane: all(),
        bias: bias + distance.constant,
        rest: -bias,
    });
    match (own, varying) {
        _ if lane.is_empty() => None,
        _ if whole.is_some() && !access.can_fold(stage.oracle, distance.constant) => whole,
        (Some(bias), _) if varying.is_none_or(|other| bias <= other) => {
            Some(plain(uniform, lane, bias))
        }
        (_, Some(bias)) => Some(plain(Vec::new(), all(), bias)),
        // At the ends of the range, only the whole distance fits.
        _ => whole,
    }
}

impl Lowering<'_> {
    /// The mode itself: `base + zext(offset) + folded`.
    pub(super) fn beside_scalar_base(
        &mut self,
        base: NodeId,
        offset: NodeId,
        folded: i128,
        place: Place,
    ) -> NodeId {
        let width = self.builder.body.width(base).expect("a pointer");
        let wide = self.widener.widen(&mut self.builder.body, offset, width, place);
        let address = self.builder.add(base, wide, place);
        self.builder.offset(address, folded, place)
    }

    pub(super) fn with_lane_offset(
        &mut self,
        access: &Access,
        distance: &Distance,
    ) -> Option<NodeId> {
        let (stage, place) = (self.stage, access.place);
        if is_split_already(stage, distance) {
            return None;
        }
        let reach = Reach::of(&mut self.decomposer, access, distance);
        if let Some(lane) = reach.as_ref().and_then(|reach| self.a_constant_away(access, reach)) {
            return Some(self.address(access, distance.root, lane));
        }

        let Split { uniform, lane, bias, rest } = split(stage, access, distance)?;
        let reach = reach.filter(|_| uniform.is_empty());
        let near =
            reach.as_ref().and_then(|it| self.a_uniform_away(access, &it.distance.shifted(-rest)));
        let offset = near.unwrap_or_else(|| {
            let unit = lane.iter().fold(0, |unit, it| gcd(it.1, unit));
            let count = low_sum(&mut self.builder, &lane, unit, place);
            let bytes = self.builder.scale(count, unit, place);
            // The base hides the same word, and one register holds it for both.
            if bias != 2 * BIAS {
                return self.builder.shift(bytes, bias, place);
            }
            let hidden = self.hidden(bias, place);
            self.builder.add(bytes, hidden, place)
        });
        let lane = Lane { offset, rest, bias: (-rest + BIAS / 2).div_euclid(BIAS) * BIAS };
        self.add_anchor(access, reach, Start::Offset(lane));
        let mut base = distance.root;
        for (index, bytes) in uniform {
            let index = self.builder.resize(index, WIDE, true, place);
            let bytes = self.builder.scale(index, bytes, place);
            base = self.builder.add(base, bytes, place);
        }
        Some(self.address(access, base, lane))
    }

    /// The instruction takes what the rest has besides the bias, if it can, and the base the remainder.
    fn address(&mut self, access: &Access, mut base: NodeId, lane: Lane) -> NodeId {
        let (Lane { offset, rest, bias }, place) = (lane, access.place);
        let folded =
            Some(rest + bias).filter(|&it| access.can_fold(self.stage.oracle, it)).unwrap_or(0);
        // The back end would add a plain constant last, in every lane. A hidden one has 32 bits:
        // LLVM 22 puts a negative one of 64 into a literal of `s_mov_b64`, which is zero-extended
        // (llvm-project pull request 70274).
        let step = rest - folded;
        let fits = step != 0 && Interval::point(step).fits(NARROW, true);
        let hidden = fits.then(|| self.hidden(step, place));
        let builder = &mut self.builder;
        if let Some(hidden) = hidden {
            let step = builder.resize(hidden, WIDE, true, place);
            base = builder.add(base, step, place);
        } else {
            base = builder.shift(base, step, place);
        }
        self.beside_scalar_base(base, offset, folded, place)
    }

    /// At the start of the block, since the scheduler moves no access across a barrier.
    fn hidden(&mut self, constant: i128, place: Place) -> NodeId {
        let early = self.stage.body.after_phis(place.block).unwrap_or(place);
        self.builder.opaque_constant(NARROW, constant, early)
    }

    fn a_constant_away(&mut self, access: &Access, reach: &Reach) -> Option<Lane> {
        anchor::before(&self.anchors, self.stage.body, access).find_map(|other| {
            let Start::Offset(lane) = other.start else { return None };
            let rest = lane.rest + reach.bytes_past(&other.reach, &mut self.decomposer)?;
            access.can_fold(self.stage.oracle, rest + lane.bias).then_some(Lane { rest, ..lane })
        })
    }

    /// The low bits of a form, as an anchor's offset plus something uniform.
    fn a_uniform_away(&mut self, access: &Access, wanted: &Form) -> Option<NodeId> {
        let gaps = anchor::beside(&self.anchors, self.stage.body, access).filter_map(|other| {
            let Start::Offset(lane) = other.start else { return None };
            let gap = wanted.plus(-1, &other.reach.distance).shifted(lane.rest);
            let gap = self.decomposer.terms.truncate(&gap, NARROW);
            anchor::is_cheap(&self.decomposer, &gap, MAX_DIFFERENCE_TERMS, access.place)
                .then_some((gap, lane.offset))
        });
        let (gap, offset) = gaps.min_by_key(|(gap, _)| gap.terms.len())?;
        if let Some(constant) = gap.as_constant() {
            return Some(self.builder.shift(offset, constant, access.place));
        }
        let gap = self.emit_gap(access, &gap);
        Some(self.builder.add(offset, gap, access.place))
    }
}

/// Whether its only index that differs between lanes is a lane offset that a rewrite has made.
fn is_split_already(Stage { body, .. }: &Stage, distance: &Distance) -> bool {
    let lane: Vec<_> = distance.indices.iter().filter(|it| body[it.0].divergent).collect();
    matches!(lane[..], [&(index, 1)] if body[index].op == Op::Cast(Cast::ZExt) && !body.is_original(index))
}
