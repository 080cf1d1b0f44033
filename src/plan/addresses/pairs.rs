//! AMDGPU: LDS accesses that the back end will join into pairs.
//!
//! Adjacent accesses become one. If that one is too poorly aligned for a wide instruction, it is
//! a `ds_read2` or `ds_write2`, which reaches only 255 elements from its register. For each pair
//! beyond that the back end computes an address, and then hoists them all. There are two cures:
//!
//! - State the alignment. If a variable is aligned to 16 bytes, an address in it is as aligned
//!   as all its coefficients and its offset are. The back end gives that alignment to every LDS
//!   variable of more than 8 bytes anyway, so no layout changes.
//! - Have a base for each 256 elements.

use super::Layout;
use super::group::{Group, Member};
use super::lowering::Lowering;
use crate::address::Term;
use crate::ir::{NodeId, Op, Target};
use crate::plan::access::{Kind, space};

const REACH_IN_ELEMENTS: i128 = 256;
/// The size of the widest LDS access.
const WIDEST: u64 = 16;
/// A base must save the addresses of at least this many pairs.
const MIN_PAIRS: usize = 2;

/// Members that one base serves, and the offset at which they start.
pub type Stretch = (i128, Vec<Member>);

/// The group's LDS loads and stores with their sizes, in runs that touch adjacent bytes.
fn runs(lowering: &Lowering, group: &Group) -> Vec<Vec<(Member, u64)>> {
    let body = lowering.decomposer.body;
    let sized = |member: &Member| match member.access.kind {
        Kind::Pointer { space: space::LDS, accessed, dereferences: true }
            if body[member.access.user].op != Op::Atomic =>
        {
            Some((*member, body.types[accessed].bytes?))
        }
        _ => None,
    };
    // Sums of narrower offsets can't overflow here.
    let is_amdgpu = lowering.decomposer.oracle.target() == Target::Amdgpu && group.form.width <= 64;
    let mut members: Vec<_> =
        group.members.iter().filter(|_| is_amdgpu).filter_map(sized).collect();
    let class =
        |member: &Member| (member.access.place.block, body[member.access.user].op == Op::Store);
    members.sort_by_key(|(member, _)| (class(member), member.offset));
    let touches = |(a, size): &(Member, u64), (b, _): &(Member, u64)| {
        class(a) == class(b) && a.offset + i128::from(*size) == b.offset
    };
    members.chunk_by(touches).map(<[_]>::to_vec).collect()
}

/// The variable that is the group's root, if its alignment is ours to choose.
fn variable(lowering: &Lowering, group: &Group) -> Option<NodeId> {
    let (body, oracle) = (lowering.decomposer.body, lowering.decomposer.oracle);
    let Term::Leaf(root) = lowering.decomposer.terms[group.form.root?] else { return None };
    let is_large =
        matches!(body[root].op, Op::Global(ty) if body.types[ty].bytes > Some(WIDEST / 2));
    (is_large && oracle.can_raise_alignment(root)).then_some(root)
}

fn alignment(lowering: &Lowering, access: NodeId) -> u64 {
    let stated = || lowering.decomposer.oracle.alignment(access);
    lowering.builder.body.alignments.get(&access).copied().unwrap_or_else(stated)
}

pub fn align(lowering: &mut Lowering, group: &Group) {
    let Some(variable) = variable(lowering, group) else { return };
    for run in runs(lowering, group) {
        let mut left: u64 = run.iter().map(|entry| entry.1).fold(0, u64::saturating_add);
        for (member, size) in run {
            let proved = 1
                << group
                    .form
                    .trailing_zeros()
                    .min(member.offset.trailing_zeros())
                    .min(WIDEST.ilog2());
            let stated = alignment(lowering, member.access.user);
            if stated < proved && 2 * stated <= left {
                lowering.builder.body.alignments.insert(member.access.user, proved);
                let own = alignment(lowering, variable).max(WIDEST);
                lowering.builder.body.alignments.insert(variable, own);
            }
            left = left.saturating_sub(size);
        }
    }
}

/// The offset and the element size of each pair.
fn pairs(lowering: &Lowering, group: &Group) -> Vec<(i128, i128)> {
    let mut pairs = Vec::new();
    for run in runs(lowering, group) {
        let end = run.last().map_or(0, |(member, size)| member.offset + i128::from(*size));
        let mut covered = i128::MIN;
        for (member, _) in run {
            let element = i128::from(alignment(lowering, member.access.user).min(WIDEST));
            if member.offset >= covered
                && matches!(element, 4 | 8)
                && end - member.offset >= 2 * element
            {
                pairs.push((member.offset, element));
                covered = member.offset + 2 * element;
            } else if member.offset >= covered {
                covered = member.offset + element;
            }
        }
    }
    pairs
}

/// The members by the stretch of 256 elements that they are in, if that saves addresses.
pub fn stretches(lowering: &Lowering, group: &Group) -> Option<Vec<Stretch>> {
    lowering.layout.contains(Layout::PAIRS).then_some(())?;
    let mut pairs = pairs(lowering, group);
    pairs.sort_unstable();
    let step = REACH_IN_ELEMENTS * pairs.iter().map(|pair| pair.1).min()?;
    let mut sorted = group.members.clone();
    sorted.sort_by_key(|member| member.offset);
    let least = sorted[0].offset;
    let start_of = |offset: i128| offset - (offset - least) % step;

    let mut stretches: Vec<Stretch> = Vec::new();
    for members in sorted.chunk_by(|a, b| start_of(a.offset) == start_of(b.offset)) {
        let start = start_of(members[0].offset);
        let count = pairs.partition_point(|pair| pair.0 < start + step)
            - pairs.partition_point(|pair| pair.0 < start);
        let reach = |from: i128| {
            members.iter().all(|member| {
                member.access.can_fold(lowering.decomposer.oracle, member.offset - from)
            })
        };
        match stretches.last_mut() {
            Some((above, served)) if count < MIN_PAIRS && reach(*above) => served.extend(members),
            _ if reach(start) => stretches.push((start, members.to_vec())),
            _ => return None,
        }
    }
    // A variable's own address is a constant too, and only the first variable's is zero.
    let may_start_far = variable(lowering, group).is_some() || least >= step;
    (stretches.len() > 1 || may_start_far && pairs.len() >= 2 * MIN_PAIRS).then_some(stretches)
}
