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
//! an offset to a scalar base for nothing, as unsigned (`target/table.rs`).
//!
//! An access may take its offset from an anchor, in any array. If the two distances differ by a constant,
//! that goes into the instruction. If their low bits differ by something uniform, one addition gives the
//! other's.

use crate::address::{Decomposer, Form, Interval, Options, gcd};
use crate::emit::{Builder, Edits};
use crate::ir::{Cast, NodeId, Op, Place};
use crate::plan::access::Access;
use crate::plan::anchor::{self, Anchors, Reach};
use crate::plan::draft::{Draft, Stage};
use crate::plan::walk::{Step, Walk};
use crate::plan::widen::Widener;
use crate::range::{NARROW, WIDE};

/// A difference with more terms costs more than the offset itself.
const MAX_DIFFERENCE_TERMS: usize = 3;
/// A bias is a multiple of this, so that arrays share it.
const BIAS: i128 = 1 << 30;

/// How an access is reached: by `root + uniform steps + lane + rest`.
#[derive(Clone)]
struct Split {
    uniform: Vec<Step>,
    /// The offset holds their sum, and the bias.
    lane: Vec<Step>,
    bias: i128,
    rest: i128,
}

/// A distance, as the zero extension of an offset plus a rest that is near `-bias`.
#[derive(Clone, Copy)]
struct Lane {
    offset: NodeId,
    rest: i128,
    bias: i128,
}

struct Offsets<'a> {
    stage: &'a Stage<'a>,
    builder: Builder<'a>,
    decomposer: Decomposer<'a>,
    widener: Widener,
    anchors: Anchors<Lane>,
}

pub fn narrow(stage: &Stage) -> Draft {
    let decomposer = Decomposer::new(stage.body, stage.oracle, Options::default());
    let (widener, anchors) = (Widener::default(), Anchors::new());
    let mut it = Offsets { stage, builder: stage.builder(), decomposer, widener, anchors };
    let (mut edits, mut served) = (Edits::default(), Vec::new());
    for (access, walk) in
        Walk::all(stage).filter(|(access, walk)| walk.has_scalar_base(stage, access))
    {
        if let Some(address) = it.serve(&access, &walk) {
            edits.set_operand(access.user, access.operand, address);
            served.push(access.user);
        }
    }
    let remarks = stage.remark("Offsets", &served, "accesses that have a 32-bit offset");
    Draft { body: edits.apply(it.builder.body), remarks }
}

/// Whether an access can have an offset of 32 bits beside a scalar base, by the ranges alone.
pub fn can_narrow(stage: &Stage, access: &Access) -> bool {
    Walk::of(stage, access).is_some_and(|walk| {
        walk.has_scalar_base(stage, access) && split(stage, access, &walk).is_some()
    })
}

/// The least bias that makes a range one of lane offsets.
fn bias(stage: &Stage, range: Interval) -> Option<i128> {
    let bits = NARROW - u32::from(!stage.oracle.processor().has_unsigned_lane_offset);
    let fits =
        |&bias: &i128| range.add(Interval::point(bias)).is_some_and(|it| it.fits(bits, false));
    [0, BIAS, 2 * BIAS].into_iter().find(fits)
}

fn split(stage: &Stage, access: &Access, walk: &Walk) -> Option<Split> {
    let is_uniform = |step: &Step| !stage.body.is_divergent_at(step.index, access.place.block);
    let (uniform, lane): (Vec<_>, Vec<_>) = walk.steps.iter().copied().partition(is_uniform);
    let plain = |uniform, lane, bias| Split { uniform, lane, bias, rest: walk.constant - bias };
    let own = Walk::length(stage, access, &lane).and_then(|range| bias(stage, range));
    let distance = walk.distance(stage, access);
    let varying = distance.and_then(|it| bias(stage, it.sub(Interval::point(walk.constant))?));
    let all = || [&uniform[..], &lane].concat();
    let whole = distance.and_then(|range| bias(stage, range)).map(|bias| Split {
        uniform: Vec::new(),
        lane: all(),
        bias: bias + walk.constant,
        rest: -bias,
    });
    match (own, varying) {
        _ if lane.is_empty() => None,
        _ if whole.is_some() && !access.can_fold(stage.oracle, walk.constant) => whole,
        (Some(bias), _) if varying.is_none_or(|other| bias <= other) => {
            Some(plain(uniform, lane, bias))
        }
        (_, Some(bias)) => Some(plain(Vec::new(), all(), bias)),
        // At the ends of the range, only the whole distance fits.
        _ => whole,
    }
}

impl Offsets<'_> {
    fn serve(&mut self, access: &Access, walk: &Walk) -> Option<NodeId> {
        let (stage, place) = (self.stage, access.place);
        if is_split_already(stage, walk) {
            return None;
        }
        let reach = Reach::of(stage, &mut self.decomposer, access, walk);
        if let Some(lane) = reach.as_ref().and_then(|reach| self.a_constant_away(access, reach)) {
            return Some(self.address(access, walk.root, lane));
        }

        let Split { uniform, lane, bias, rest } = split(stage, access, walk)?;
        let reach = reach.filter(|_| uniform.is_empty());
        let near =
            reach.as_ref().and_then(|it| self.a_uniform_away(access, &it.distance.shifted(-rest)));
        let offset = near.unwrap_or_else(|| {
            let unit = lane.iter().fold(0, |unit, step| gcd(step.bytes, unit));
            let count = Walk::low_sum(&mut self.builder, &lane, unit, place);
            let bytes = self.builder.scale(count, unit, place);
            // The base hides the same word, and one register holds it for both.
            if bias != 2 * BIAS {
                return self.builder.shift(bytes, bias, place);
            }
            let hidden = self.hidden(bias, place);
            self.builder.add(bytes, hidden, place)
        });
        let lane = Lane { offset, rest, bias: (-rest + BIAS / 2).div_euclid(BIAS) * BIAS };
        if let Some(reach) = reach {
            self.anchors.add(access, reach, lane);
        }
        let mut base = walk.root;
        for step in uniform {
            let index = self.builder.resize(step.index, WIDE, true, place);
            let bytes = self.builder.scale(index, step.bytes, place);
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
        let wide = self.widener.widen(&mut builder.body, offset, WIDE, place);
        let address = builder.add(base, wide, place);
        builder.offset(address, folded, place)
    }

    /// At the start of the block, since the scheduler moves no access across a barrier.
    fn hidden(&mut self, constant: i128, place: Place) -> NodeId {
        let early = self.stage.body.after_phis(place.block).unwrap_or(place);
        self.builder.opaque_constant(NARROW, constant, early)
    }

    fn a_constant_away(&mut self, access: &Access, reach: &Reach) -> Option<Lane> {
        self.anchors.of(self.stage.body, access).find_map(|(_, other, lane)| {
            let rest = lane.rest + reach.bytes_past(other, &mut self.decomposer)?;
            access.can_fold(self.stage.oracle, rest + lane.bias).then_some(Lane { rest, ..*lane })
        })
    }

    /// The low bits of a form, as an anchor's offset plus something uniform.
    fn a_uniform_away(&mut self, access: &Access, wanted: &Form) -> Option<NodeId> {
        let gaps = self.anchors.beside(self.stage.body, access).filter_map(|(_, other, lane)| {
            let gap = wanted.plus(-1, &other.distance).shifted(lane.rest);
            let gap = self.decomposer.terms.truncate(&gap, NARROW);
            anchor::is_cheap(&self.decomposer, &gap, MAX_DIFFERENCE_TERMS, access.place)
                .then_some((gap, lane.offset))
        });
        let (gap, offset) = gaps.min_by_key(|(gap, _)| gap.terms.len())?;
        if let Some(constant) = gap.as_constant() {
            return Some(self.builder.shift(offset, constant, access.place));
        }
        let gap = anchor::emit(&mut self.builder, &mut self.decomposer, access, &gap);
        Some(self.builder.add(offset, gap, access.place))
    }
}

/// Whether its only step that differs between lanes is a lane offset that a rewrite has made.
fn is_split_already(stage: &Stage, walk: &Walk) -> bool {
    let body = stage.body;
    let mut lane = walk.steps.iter().filter(|step| body[step.index].divergent);
    let is_made = |step: &Step| {
        step.bytes == 1
            && body[step.index].op == Op::Cast(Cast::ZExt)
            && !body.is_original(step.index)
    };
    lane.next().is_some_and(is_made) && lane.next().is_none()
}
