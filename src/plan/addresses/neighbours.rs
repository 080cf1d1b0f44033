//! Where rows lie in their array, by their subscripts.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::group::{Group, Position, families};
use crate::address::{Decomposer, Options};
use crate::subscripts::Recovery;

/// With fewer rows, making the stride costs what it saves.
pub const MIN_ROWS: usize = 3;
/// How many of the rows before one are tried as the one to step from.
pub const REACH: usize = 32;

/// Gives a position to each group that may be in a chain.
pub fn locate(decomposer: &Decomposer, groups: &mut [Group]) {
    let body = decomposer.body;
    let chains =
        families(&decomposer.terms, groups).into_iter().filter(|family| family.len() >= MIN_ROWS);
    let firsts: IndexSet<_, FxBuildHasher> = chains.flatten().map(|group| group.key()).collect();
    if firsts.is_empty() {
        return;
    }
    let mut rows: Vec<_> =
        groups.iter_mut().filter(|group| firsts.contains(&group.key())).collect();
    let references: Vec<_> =
        rows.iter().map(|group| group.members[0].access.reference(body)).collect();
    let mut own = Decomposer::new(decomposer.facts, Options::default());
    let mut classes = IndexSet::<_, FxBuildHasher>::default();
    for (group, found) in
        rows.iter_mut().zip(Recovery::without_proofs(&mut own).subscripts(&references))
    {
        let varying: Vec<_> = found.indices.iter().map(|index| index.with_offset(0)).collect();
        let row = found
            .indices
            .iter()
            .take(found.shape.extents.len())
            .map(|index| index.offset)
            .collect();
        let class = classes.insert_full((found.root, found.start, found.shape, varying)).0;
        group.position = Some(Position { class, row });
    }
}

impl Group {
    fn key(&self) -> (crate::ir::NodeId, usize) {
        (self.members[0].access.user, self.members[0].access.operand)
    }
}

/// The earlier row that this one is best made from: the nearest neighbour, or else the
/// last of those that it differs least from. So a chain needs about one stride for each dimension.
pub fn parent(rows: &[&Group], row: usize) -> usize {
    let distance = |other: usize| rows[row].distance(rows[other]);
    match distance(row - 1) {
        Some(_) => (row.saturating_sub(REACH)..row)
            .rev()
            .min_by_key(|&other| distance(other).unwrap_or((usize::MAX, 0)))
            .expect("a row"),
        None => (row.saturating_sub(REACH)..row)
            .rev()
            .min_by_key(|&other| rows[row].form.plus(-1, &rows[other].form).terms.len())
            .expect("a row"),
    }
}
