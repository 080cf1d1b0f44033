//! A guarded function has a new branch, which chooses between two versions of all that follows it.
//!
//! The branch ends the first part of a block of the original. The rest of that block opens each version.

use std::collections::VecDeque;

use crate::ir::{Block, Function, Id, Kind, Op, Source, Value};

/// Ends the names in the general version.
const SUFFIX: &str = ".general";

/// Starts the name of the call that tells a wave whether any of its lanes has failed.
pub const VOTE: &str = "gepsink.vote";

/// The name that a value of either version has in the original.
pub fn original_name(name: &str) -> &str {
    name.strip_suffix(SUFFIX).unwrap_or(name)
}

/// The branch that chooses a version.
#[derive(Clone, Copy)]
pub struct Guard {
    pub block: usize,
    pub branch: Id,
    /// Its condition where the guard passes, and the narrow version runs.
    pub passing: bool,
}

/// None unless the rewrite has added one.
pub fn find(before: &Function, after: &Function) -> Option<Guard> {
    let is_general = |&block: &usize| {
        let name = &after.blocks[block].name;
        name.starts_with("gepsink.general") && before.blocks.iter().all(|old| old.name != *name)
    };
    after.blocks.iter().enumerate().find_map(|(index, block)| {
        let (branch, way) =
            (block.instructions.end - 1, block.successors.iter().position(is_general)?);
        let is_it = after.values[branch].op == Op::Branch && block.successors.len() == 2;
        is_it.then_some(Guard { block: index, branch, passing: way == 1 })
    })
}

impl Guard {
    /// The first block of a version.
    fn side(self, after: &Function, passes: bool) -> usize {
        after.blocks[self.block].successors[usize::from(self.passing != passes)]
    }

    /// What its condition is computed from, as far as arithmetic goes.
    pub fn inputs(self, after: &Function) -> Vec<Id> {
        let is_computed = |id: Id| {
            id == self.branch
                || after.is_arithmetic(id)
                || matches!(after.values[id].op, Op::Freeze | Op::Phi(_))
        };
        after.ancestors(self.branch, is_computed)
    }

    /// An instruction that waits for other threads or reads their values, though they may run the other version.
    pub fn split_collective(self, after: &Function) -> Option<Id> {
        let is_shared = |&id: &Id| {
            let value = &after.values[id];
            match (&value.op, &value.source) {
                (_, Some(source)) => !matches!(source, Source::ThreadId(_) | Source::Variable(_)),
                (Op::Access { volatile: false, .. }, _) => {
                    let address = after.ancestors(value.operands[0], |id| after.is_arithmetic(id));
                    let is_constant = |&id: &Id| {
                        matches!(after.values[id].op, Op::Global(_))
                            && after.values[id].ty.kind == Kind::Pointer { space: 4 }
                    };
                    address.iter().any(is_constant)
                }
                // Each caller of any other function passes its own.
                (Op::Argument(_), _) => after.is_kernel,
                (op, _) => {
                    id >= after.length()
                        || after.is_arithmetic(id)
                        || matches!(op, Op::Freeze | Op::Branch)
                }
            }
        };
        let inputs = after.ancestors(self.branch, |id| after.values[id].source.is_none());
        let is_later = after.blocks_from(self.side(after, true));
        let is_agreed = self.block == 0 && inputs.iter().all(is_shared);
        (0..after.length()).find(|&id| {
            !is_agreed && after.values[id].is_convergent && is_later[after.block_of(id)]
        })
    }
}

/// The original, with the loads moved up that stand before the guard in the rewritten function. Each stays
/// behind its operands and behind every effect, so this is the same function whatever the rewrite has done.
pub fn with_loads_moved(before: &Function, after: &Function) -> Function {
    let tested = find(before, after).map(|guard| after.blocks[guard.block].instructions.clone());
    let is_assumption =
        |value: &&Value| matches!(&value.op, Op::Call(name) if name == "llvm.assume");
    let assumed =
        tested.iter().flat_map(|it| &after.values[it.clone()]).filter(is_assumption).count();
    let is_fixed = |id: Id| {
        let (value, start) =
            (&before.values[id], before.blocks[before.block_of(id)].instructions.start);
        // These have no names, but as many as stand before the guard are the first of their block.
        let stays = is_assumption(&value)
            && before.values[start..id].iter().filter(is_assumption).count() < assumed;
        stays || value.has_effect || matches!(value.op, Op::Phi(_) | Op::Branch | Op::Switch(_))
    };
    let is_event = |value: &Value| {
        value.source.is_none()
            && matches!(value.op, Op::Access { .. } | Op::Call(_) | Op::Other { .. })
    };
    let order = |block: &Block| {
        let (all, mut order) = (Vec::from_iter(block.instructions.clone()), Vec::new());
        for quiet in all.chunk_by(|&a, &b| !is_fixed(a) && !is_fixed(b)) {
            let is_quiet = |id: Id| (quiet[0]..=quiet[quiet.len() - 1]).contains(&id);
            let named = |new: Id| {
                quiet.iter().find(|&&old| before.values[old].name == after.values[new].name)
            };
            let is_anchor =
                |&new: &Id| is_event(&after.values[new]) && !after.values[new].name.is_empty();
            let mut placed = indexmap::IndexSet::new();
            for &first in tested.clone().into_iter().flatten().filter(is_anchor).filter_map(named) {
                // It passes no arithmetic that it need not, since that may be undefined behaviour.
                let is_passed = |id: &&Id| placed.contains(*id) || !is_event(&before.values[**id]);
                placed.extend(Vec::from_iter(quiet.iter().take_while(is_passed)));
                let mut inputs = before.ancestors(first, is_quiet);
                inputs.sort_unstable();
                placed.extend(inputs.into_iter().filter(|&id| is_quiet(id)));
            }
            placed.extend(quiet);
            order.extend(placed);
        }
        (block.clone(), order)
    };
    before
        .rearranged(before.blocks.iter().map(order).collect(), |_, _| {})
        .expect("every instruction stays")
}

/// For each reachable block of the original, the one that stands for it. `ways` gives a block's successors, and
/// none for one that is left out.
fn match_blocks(
    before: &Function,
    ways: impl Fn(usize) -> Vec<Option<usize>>,
) -> Option<Vec<Option<usize>>> {
    let (mut matches, mut pending) = (vec![None; before.blocks.len()], VecDeque::from([(0, 0)]));
    while let Some((old, new)) = pending.pop_front() {
        if matches[old] == Some(new) {
            continue;
        }
        let (was, is) = (&before.blocks[old].successors, ways(new));
        if matches[old].is_some() || matches.contains(&Some(new)) || was.len() != is.len() {
            return None;
        }
        matches[old] = Some(new);
        pending.extend(was.iter().zip(is).filter_map(|(&old, new)| Some((old, new?))));
    }
    Some(matches)
}

/// The original and the version that runs where the guard `passes`, or where it fails, with the same blocks.
/// None if the version has other control flow.
///
/// A way that leads round the guard goes on in the narrow version. So beside the general one, it ends in both
/// functions, in an empty block.
pub fn versions(before: &Function, after: &Function, passes: bool) -> Option<[Function; 2]> {
    let guard = find(before, after)?;
    let (rest, is_narrow) = (guard.side(after, passes), after.blocks_from(guard.side(after, true)));
    let last_part = |new: usize| if new == guard.block { rest } else { new };
    let ways = |new: usize| {
        let all = after.blocks[last_part(new)].successors.iter();
        all.map(|&to| (passes || !is_narrow[to]).then_some(to)).collect::<Vec<_>>()
    };
    let matches = match_blocks(before, ways)?;

    let mut blocks = before.blocks.clone();
    for (block, new) in blocks.iter_mut().zip(&matches) {
        let ways = block.successors.iter_mut().zip(new.map(ways).unwrap_or_default());
        ways.filter(|it| it.1.is_none()).for_each(|it| *it.0 = matches.len());
    }
    blocks.push(Block { name: String::new(), instructions: 0..0, successors: Vec::new() });
    let arranged = |function: &Function, parts: &dyn Fn(usize, usize) -> Vec<usize>| {
        let parts_of = |old: usize| {
            matches.get(old).copied().flatten().map(|new| parts(old, new)).unwrap_or_default()
        };
        let instructions =
            |old| parts_of(old).into_iter().flat_map(|it| function.blocks[it].instructions.clone());
        let contents = blocks
            .iter()
            .enumerate()
            .map(|(old, block)| (block.clone(), instructions(old).collect()));
        function.rearranged(contents.collect(), |block, value| {
            if let Op::Phi(edges) = &value.op {
                let ending_in = |from: &usize| {
                    (0..matches.len()).find(|&old| parts_of(old).last() == Some(from))
                };
                let edges = edges.iter().map(ending_in).zip(&value.operands);
                let edges = edges.filter_map(|(from, &operand)| Some((from?, operand)));
                let (edges, operands) =
                    edges.filter(|it| blocks[it.0].successors.contains(&block)).unzip();
                (value.op, value.operands) = (Op::Phi(edges), operands);
            }
        })
    };
    let original = arranged(before, &|old, _| vec![old])?;
    let mut version =
        arranged(after, &|_, new| if new == guard.block { vec![new, rest] } else { vec![new] })?;
    if !passes {
        version.values.iter_mut().for_each(|it| it.name = original_name(&it.name).to_owned());
    }
    let own = matches.iter().position(|&new| new == Some(guard.block))?;
    let branch =
        version.blocks[own].instructions.start + after.blocks[guard.block].instructions.len() - 1;
    // Another lane's vote may have sent it to the general version.
    let has_vote = guard.inputs(after).iter().any(|&id| after.values[id].name.starts_with(VOTE));
    version.values[branch].op =
        Op::Guard { truth: (passes || !has_vote).then_some(guard.passing == passes) };
    Some([original, version])
}
