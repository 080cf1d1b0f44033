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

use crate::address::{Decomposer, Interval, Options};
use crate::emit::{Builder, Edits};
use crate::ir::{Cast, NodeId, Op, Target};
use crate::plan::access::Access;
use crate::plan::anchor::{self, Anchors, Reach};
use crate::plan::draft::{Draft, Stage};
use crate::plan::walk::Walk;
use crate::range::{NARROW, WIDE};

struct Elements<'a> {
    stage: &'a Stage<'a>,
    builder: Builder<'a>,
    decomposer: Decomposer<'a>,
    /// With its root and its address.
    anchors: Anchors<[NodeId; 2]>,
}

pub fn count(stage: &Stage) -> Draft {
    let decomposer = Decomposer::new(stage.body, stage.oracle, Options::default());
    let mut it = Elements { stage, builder: stage.builder(), decomposer, anchors: Anchors::new() };
    let (mut edits, mut served) = (Edits::default(), Vec::new());
    for (access, walk) in
        Walk::all(stage).filter(|(access, walk)| !walk.has_scalar_base(stage, access))
    {
        // AMDGPU folds a constant into a flat access only out of an `inbounds` GEP.
        let reach = Reach::of(stage, &mut it.decomposer, &access, &walk)
            .filter(|_| stage.oracle.target() != Target::Amdgpu);
        let near = reach.as_ref().and_then(|reach| it.past_an_anchor(&access, &walk, reach));
        let address = near.or_else(|| it.past_the_root(&access, &walk));
        if let Some(address) = address {
            edits.set_operand(access.user, access.operand, address);
            served.push(access.user);
        }
        if let Some(reach) = reach {
            it.anchors.add(&access, reach, [walk.root, address.unwrap_or(access.address)]);
        }
    }
    let remarks = stage.remark("Offsets", &served, "accesses that count their elements in 32 bits");
    Draft { body: edits.apply(it.builder.body), remarks }
}

/// The bytes are known only modulo 2^64, where only a power of two divides as it should.
fn unit(walk: &Walk) -> i128 {
    1 << walk.steps.iter().map(|step| step.bytes.trailing_zeros()).fold(NARROW, u32::min)
}

impl Elements<'_> {
    fn step(&mut self, access: &Access, from: NodeId, count: NodeId, unit: i128) -> NodeId {
        let count = self.builder.resize(count, WIDE, true, access.place);
        let bytes = self.builder.scale(count, unit, access.place);
        self.builder.add(from, bytes, access.place)
    }

    fn past_an_anchor(&mut self, access: &Access, walk: &Walk, reach: &Reach) -> Option<NodeId> {
        let Self { stage, builder, decomposer, anchors } = self;
        let same_array = || anchors.beside(stage.body, access).filter(|it| it.2[0] == walk.root);
        for (_, other, [_, address]) in same_array() {
            let bytes =
                reach.bytes_past(other, decomposer).filter(|&it| access.can_fold(stage.oracle, it));
            if let Some(bytes) = bytes {
                // The back end finds an exact difference between old addresses by itself.
                let is_news = !stage.body.is_original(*address)
                    || reach.distance.terms != other.distance.terms;
                return is_news.then(|| builder.offset(*address, bytes, access.place));
            }
        }
        let unit = unit(walk);
        let (count, from) = same_array().find_map(|(_, other, [_, address])| {
            let count = reach.units_past(other, unit, decomposer).filter(|it| it.offset == 0)?;
            anchor::is_cheap(decomposer, &count, 1, access.place).then_some((count, *address))
        })?;
        let count = anchor::emit(builder, decomposer, access, &count);
        Some(self.step(access, from, count, unit))
    }

    fn past_the_root(&mut self, access: &Access, walk: &Walk) -> Option<NodeId> {
        let (body, place, unit) = (self.stage.body, access.place, unit(walk));
        let is_narrow = |index: NodeId| {
            let is_extended = matches!(body[index].op, Op::Cast(Cast::SExt | Cast::ZExt));
            body.width(if is_extended { body[index].operands[0] } else { index }) <= Some(NARROW)
        };
        let lane: Vec<_> = walk.steps.iter().filter(|step| body[step.index].divergent).collect();
        if lane.len() <= 1 && lane.iter().all(|step| is_narrow(step.index)) {
            return None;
        }
        let distance = walk.distance(self.stage, access)?;
        let fits = |range: Interval| {
            Interval { min: range.min.div_euclid(unit), max: range.max / unit }.fits(NARROW, true)
        };
        let rest = match fits(distance.sub(Interval::point(walk.constant))?) {
            true => walk.constant,
            false => (unit == 1 && fits(distance)).then_some(0)?,
        };
        let count = Walk::low_sum(&mut self.builder, &walk.steps, unit, place);
        let count = self.builder.shift(count, walk.constant - rest, place);
        let address = self.step(access, walk.root, count, unit);
        Some(self.builder.offset(address, rest, place))
    }
}
