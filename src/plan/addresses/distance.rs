//! How far an access is from the pointer that its GEPs start from, and which mode can take it there.

use crate::address::{Decomposer, Form, Term, TermId};
use crate::emit::Builder;
use crate::facts::{Interval, NARROW, WIDE};
use crate::ir::{Cast, Flags, NodeId, Op, Place, Target};
use crate::plan::access::{Access, Kind, space};
use crate::plan::stage::Stage;

/// What `assume-small-buffers` promises of the distance from a pointer to an access.
pub const SMALL: Interval = Interval { min: 1 - (1 << 31), max: (1 << 31) - 1 };

/// How 32 bits are added to a base.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    LaneOffset,
    Count,
}

/// A term of a shallow form: an index, and the bytes that it counts.
pub type Index = (NodeId, i128);

/// The shallow form of an address, by its leaves.
pub struct Distance {
    pub mode: Mode,
    pub root: NodeId,
    /// Those that are computed first come first.
    pub indices: Vec<Index>,
    pub constant: i128,
    /// The integer that the address is computed with, or under the promise the one in this range that is
    /// congruent to that.
    pub range: Option<Interval>,
}

impl Distance {
    /// None unless the access may run, and its lanes reach global memory through different pointers of 64 bits.
    pub fn of(stage: &Stage, decomposer: &mut Decomposer, access: &Access) -> Option<Self> {
        let (body, block) = (stage.body, access.place.block);
        let is_amdgpu = stage.oracle.target() == Target::Amdgpu;
        let Kind::Pointer { space, .. } = access.kind else { return None };
        let is_global =
            matches!(space, space::GLOBAL | space::FLAT) || space == space::CONSTANT && is_amdgpu;
        let is_wanted = stage.facts.is_live(block) && body[access.address].divergent;
        (is_global && is_wanted && stage.width(access.address) == WIDE).then_some(())?;
        let Form { root, terms, offset: constant, .. } = decomposer.shallow(access.address);
        let node = |term: TermId| match decomposer.terms[term] {
            Term::Leaf(node) => node,
            _ => unreachable!("the form is shallow"),
        };
        let (root, mut indices) =
            (node(root?), Vec::from_iter(terms.iter().map(|it| (node(it.0), it.1))));
        indices.iter().all(|it| stage.facts.is_ranged(it.0)).then_some(())?;
        indices.sort_by_key(|it| (body[it.0].place, it.0));
        let sum = length(stage, access, &indices).and_then(|it| it.add(Interval::point(constant)));
        let mut range = sum.filter(|sum| sum.fits(WIDE, true));
        if access.dereferences() && is_small(stage, root) {
            range = Some(range.map_or(SMALL, |sum| SMALL.within(sum)));
        }
        let has_scalar_base =
            is_amdgpu && space != space::FLAT && !body.is_divergent_at(root, block);
        let mode = if has_scalar_base { Mode::LaneOffset } else { Mode::Count };
        Some(Self { mode, root, indices, constant, range })
    }

    /// The range without the constant.
    pub fn varying(&self) -> Option<Interval> {
        self.range?.sub(Interval::point(self.constant))
    }
}

/// The bytes of some indices, as integers.
pub fn length(stage: &Stage, access: &Access, indices: &[Index]) -> Option<Interval> {
    indices.iter().try_fold(Interval::point(0), |sum, &(index, bytes)| {
        sum.add(stage.facts.at(index, access.place).mul(Interval::point(bytes))?)
    })
}

/// Emits the low 32 bits of the same, in units of so many bytes.
pub fn low_sum(builder: &mut Builder, indices: &[Index], unit: i128, place: Place) -> NodeId {
    let mut total = None;
    for &(index, bytes) in indices {
        let index = builder.resize(index, NARROW, true, place);
        let part = builder.scale(index, bytes / unit, place);
        total = Some(total.map_or(part, |total| builder.add(total, part, place)));
    }
    total.expect("there are indices")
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
