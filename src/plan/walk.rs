//! An address as the walk that its GEPs take from a pointer, and how far that may go.

use super::access::{Access, Kind, accesses, space};
use super::draft::Stage;
use crate::address::Interval;
use crate::emit::Builder;
use crate::ir::{Cast, Flags, NodeId, Op, Place, Stride, Target, wrap};
use crate::range::{NARROW, WIDE};

/// Longer chains of GEPs start from a pointer in between.
const MAX_GEPS: usize = 16;
/// What `assume-small-buffers` promises of the distance from a pointer to an access.
pub const SMALL: Interval = Interval { min: 1 - (1 << 31), max: (1 << 31) - 1 };

/// So many elements of so many bytes.
#[derive(Clone, Copy)]
pub struct Step {
    pub index: NodeId,
    pub bytes: i128,
}

/// The address is `root + steps + constant`, modulo 2^64, where each index is sign-extended.
pub struct Walk {
    pub root: NodeId,
    /// In the order of the GEPs.
    pub steps: Vec<Step>,
    pub constant: i128,
}

impl Walk {
    /// None unless the access reaches global memory, through a pointer of 64 bits.
    pub fn of(stage: &Stage, access: &Access) -> Option<Self> {
        let body = stage.body;
        let is_global = match access.kind {
            Kind::Pointer { space: space::GLOBAL, .. } => true,
            Kind::Pointer { space: space::CONSTANT, .. } => stage.oracle.target() == Target::Amdgpu,
            Kind::Pointer { space, .. } => space == space::FLAT,
            Kind::Buffer(_) => false,
        };
        let mut walk = Self { root: access.address, steps: Vec::new(), constant: 0 };
        for _ in 0..MAX_GEPS {
            if !matches!(body[walk.root].op, Op::Gep(_)) {
                break;
            }
            let mut steps = Vec::new();
            for (index, stride) in body.strides(walk.root) {
                let constant = match (stride, body.constant_value(index)) {
                    (Stride::Member { offset }, _) => offset.into(),
                    (Stride::Element { bytes }, Some(count)) => count.wrapping_mul(bytes.into()),
                    (Stride::Element { bytes }, None) => {
                        steps.extend((bytes > 0).then_some(Step { index, bytes: bytes.into() }));
                        0
                    }
                };
                walk.constant = wrap(walk.constant.wrapping_add(constant), WIDE);
            }
            walk.steps.splice(..0, steps);
            walk.root = body[walk.root].operands[0];
        }
        let is_ranged = walk.steps.iter().all(|step| stage.ranges.is_ranged(step.index));
        (is_global && is_ranged && body.width(access.address) == Some(WIDE)).then_some(walk)
    }

    /// Those of the accesses that may run, and in whose addresses lanes differ.
    pub fn all(stage: &Stage) -> impl Iterator<Item = (Access, Self)> {
        let is_wanted = |access: &Access| {
            stage.ranges.is_live(access.place.block) && stage.body[access.address].divergent
        };
        let wanted = accesses(stage.body, stage.oracle).into_iter().filter(is_wanted);
        wanted.filter_map(|access| Some((access, Self::of(stage, &access)?)))
    }

    pub fn has_scalar_base(&self, stage: &Stage, access: &Access) -> bool {
        stage.oracle.target() == Target::Amdgpu
            && !matches!(access.kind, Kind::Pointer { space: space::FLAT, .. })
            && !stage.body.is_divergent_at(self.root, access.place.block)
    }

    /// Emits the low 32 bits of the sum of some steps, in units of so many bytes.
    pub fn low_sum(builder: &mut Builder, steps: &[Step], unit: i128, place: Place) -> NodeId {
        let mut total = None;
        for step in steps {
            let index = builder.resize(step.index, NARROW, true, place);
            let part = builder.scale(index, step.bytes / unit, place);
            total = Some(total.map_or(part, |total| builder.add(total, part, place)));
        }
        total.expect("there are steps")
    }

    /// The sum of some steps, as integers.
    pub fn length(stage: &Stage, access: &Access, steps: &[Step]) -> Option<Interval> {
        steps.iter().try_fold(Interval::point(0), |sum, step| {
            sum.add(stage.ranges.at(step.index, access.place).mul(Interval::point(step.bytes))?)
        })
    }

    /// The distance from the root to the access: the integer that the address is computed with, or
    /// under the promise the one in its range that is congruent to that.
    pub fn distance(&self, stage: &Stage, access: &Access) -> Option<Interval> {
        let sum = Self::length(stage, access, &self.steps)
            .and_then(|it| it.add(Interval::point(self.constant)));
        let sum = sum.filter(|sum| sum.fits(WIDE, true));
        match access.dereferences() && is_small(stage, self.root) {
            true => Some(sum.map_or(SMALL, |sum| SMALL.within(sum))),
            false => sum,
        }
    }
}

/// Whether a pointer is one that a promise measures from: it is computed from no other.
fn is_small(stage: &Stage, pointer: NodeId) -> bool {
    let (node, promises) = (&stage.body[pointer], stage.promises);
    match node.op {
        Op::Argument | Op::Global(_) | Op::Load => {
            promises.small_buffers
                || promises.small_arguments && node.flags.contains(Flags::SMALL_BUFFER)
        }
        Op::Cast(Cast::AddressSpace) => {
            let source = node.operands[0];
            stage.body[source].op != node.op && is_small(stage, source)
        }
        _ => false,
    }
}
