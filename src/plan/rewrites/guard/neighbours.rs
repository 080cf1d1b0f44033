//! Subscripts that are a constant apart in 32 bits, but may wrap before they are extended.
//!
//! ```text
//!   %a = sext (%j + ~%lo)                      %c = tested (%j - %lo + 1)
//!   %b = sext (%j - %lo + 1)           =>      %a = sext (%c - 2)
//!                                              %b = sext %c
//! ```
//!
//! Where a subscript is not poison, no atom of its sum is, and it is that sum modulo 2^32. So it is the
//! *centre*, which has the same atoms, plus a constant. Once the centre is small, that can't wrap, and forms
//! see the neighbours as one subscript and a stride.

use indexmap::IndexMap;

use crate::address::Decomposer;
use crate::facts::{Atoms, NARROW, Sum};
use crate::ir::{Body, Cast, Flags, NodeId, Op, Place};
use crate::plan::access::accesses;
use crate::plan::cost::Costs;
use crate::plan::stage::Stage;

/// A larger constant makes no neighbour.
pub const MAX_OFFSET: i128 = 1 << 16;
/// What a neighbour takes that is computed anew: its sum, its extension, a product and an address.
const APART: u64 = 4;

/// An operand that its user extends.
#[derive(Clone, Copy)]
pub struct Member {
    pub user: NodeId,
    pub operand: usize,
    pub value: NodeId,
    pub offset: i128,
    pub is_signed: bool,
}

pub struct Neighbours {
    pub atoms: Atoms,
    pub members: Vec<Member>,
}

impl Neighbours {
    /// The one that is tested, which should not be negative. A subscript that is sure to be used seldom is, and
    /// else the highest is the safest. But none that is extended with zeros may be negative.
    pub fn centre(&self, body: &Body, guard: Place) -> Member {
        let members =
            || self.members.iter().filter(|it| body.dominates(guard, body.place(it.user)));
        let is_sure = |it: &&Member| body.place(it.user).block == guard.block;
        let centre = match members().all(|it| it.is_signed) {
            true => members().find(is_sure).or(members().max_by_key(|it| it.offset)),
            false => members().min_by_key(|it| it.offset),
        };
        *centre.expect("some follow the guard")
    }

    /// One of each further set that forms can't relate to the first.
    fn apart(&self, decomposer: &mut Decomposer) -> Vec<Member> {
        let mut sets = IndexMap::new();
        for &it in &self.members {
            sets.entry(decomposer.exact(it.value, it.is_signed).terms).or_insert(it);
        }
        sets.into_values().skip(1).collect()
    }
}

fn all(stage: &Stage) -> impl Iterator<Item = Neighbours> {
    let body = stage.body;
    let is_index = body.indices(accesses(body, stage.oracle).iter().map(|it| it.address));
    let mut classes: IndexMap<_, Vec<_>> = IndexMap::new();
    for &user in
        stage.order.iter().filter(|&&id| is_index[id.index()] && body.width(id) > Some(NARROW))
    {
        let node = &body[user];
        let is_signed = match node.op {
            Op::Cast(Cast::SExt) | Op::Gep(_) => true,
            Op::Cast(Cast::ZExt) => node.flags.contains(Flags::NNEG),
            _ => continue,
        };
        for (operand, &value) in node.operands.iter().enumerate() {
            if stage.facts.is_ranged(value) && stage.width(value) == NARROW {
                let Sum { atoms, offset, .. } = stage.facts.sum(value);
                if !atoms.is_empty() && offset.abs() <= MAX_OFFSET {
                    classes.entry(atoms).or_default().push(Member {
                        user,
                        operand,
                        value,
                        offset,
                        is_signed,
                    });
                }
            }
        }
    }
    classes.retain(|_, all| all.iter().any(|it| it.offset != all[0].offset));
    classes.into_iter().map(|(atoms, members)| Neighbours { atoms, members })
}

/// Those that a test of their centre would join.
pub fn find(stage: &Stage, decomposer: &mut Decomposer) -> Vec<Neighbours> {
    all(stage).filter(|it| !it.apart(decomposer).is_empty()).collect()
}

/// The instructions that joining them would save.
pub fn cost(stage: &Stage, decomposer: &mut Decomposer, costs: &Costs) -> u64 {
    let apart = all(stage).flat_map(|it| it.apart(decomposer));
    apart.map(|it| APART * costs.runs(stage.body.place(it.user))).sum()
}
