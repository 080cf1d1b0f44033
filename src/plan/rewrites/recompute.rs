//! Chooses the addresses to recompute inside a loop, or after it, instead of keeping them
//! live across it. `emit/copy.rs` makes the copies, and has the argument.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::emit::cross_lane::Exposed;
use crate::emit::{Copier, Use};
use crate::ir::{Limit, LoopId, NodeId, Oracle, Place};
use crate::plan::cost::Costs;
use crate::plan::cut::{Choice, cheapest};
use crate::plan::estimate::{estimate, hoisted_places};
use crate::plan::stage::{Draft, Stage};
use crate::remark::Remark;

/// Prices are in these parts of an instruction in the loop.
const UNIT: u64 = 12;

const IN_LOOP: usize = 0;
const AFTER_LOOP: usize = 1;

/// An invariant value that is live across the loop, or would be if its users were recomputed.
#[derive(Default)]
struct Invariant {
    /// By instructions that stay where they are: in the loop, and after it.
    uses: [Vec<Use>; 2],
    /// Whether it is, or is needed to recompute, a value used in the loop.
    feeds_loop: bool,
    /// Another lane may read it in the loop or after it, so it stays live as it is.
    is_exposed: bool,
    can_recompute: bool,
}

type Invariants = IndexMap<NodeId, Invariant, FxBuildHasher>;

/// `price` is how many instructions in a loop a register is worth.
pub fn recompute(stage: &Stage, price: u32) -> Draft {
    let Stage { body, oracle, .. } = *stage;
    let pressure = estimate(body, oracle);
    let exposed = Exposed::new(body, oracle);
    let mut draft = Draft::from(body.clone());
    let Draft { body, remarks } = &mut draft;
    let mut loops: Vec<_> = (0..body.cfg.loops.len()).map(LoopId::new).collect();
    // Registers saved far below the function's peak are not saved at all.
    loops.retain(|&id| 3 * pressure.loop_registers[id.index()] >= 2 * pressure.registers);
    loops.sort_by_key(|id| std::cmp::Reverse(pressure.loop_registers[id.index()]));
    if !oracle.allows(Limit::Loops, loops.len()) {
        loops.truncate(Limit::Loops.most());
    }
    loops.sort_unstable();
    for cycle in loops {
        let order = body.schedule(&body.needed());
        let costs = Costs::new(body, oracle, &order);
        let hoisted = hoisted_places(&costs, &order);
        let candidates = candidates(&costs, oracle, &exposed, &order, &hoisted, cycle);
        let chosen = choose(&costs, &candidates, cycle, price);
        let in_lanes: Vec<_> = body.ids().map(|id| costs.is_in_lanes(id)).collect();
        let mut copier = Copier { body, hoisted: &hoisted, in_lanes: &in_lanes, cycle };
        let mut count = 0;
        for side in [IN_LOOP, AFTER_LOOP] {
            let values: Vec<_> =
                chosen.iter().map(|id| (*id, &candidates[id].uses[side][..])).collect();
            count += copier.copy(&values);
        }
        if count > 0 {
            let at = body.cfg[body.cfg[cycle].header].terminator();
            let message =
                format!("{count} values are recomputed instead of kept live across this loop");
            remarks.push(Remark::passed("Recomputed", Some(at), message));
        }
    }
    draft
}

/// Users come before their operands.
fn candidates(
    costs: &Costs,
    oracle: &dyn Oracle,
    exposed: &Exposed,
    order: &[NodeId],
    places: &[Option<Place>],
    id: LoopId,
) -> Invariants {
    let (body, cycle) = (costs.body, &costs.body.cfg[id]);
    let is_invariant =
        |value: NodeId| places[value.index()].is_none_or(|place| place.block < cycle.header);
    // What an inner loop's enclosing loop keeps live has been decided.
    let is_later = |place: Place| {
        place.block >= cycle.header
            && cycle.parent.is_none_or(|outer| body.cfg[outer].contains(place.block))
    };
    let is_wanted = |value: NodeId| {
        is_invariant(value) && costs.is_in_lanes(value) && body.width(value).is_some()
    };

    let mut found = Invariants::default();
    for &user in order.iter().filter(|&&user| !is_invariant(user)) {
        for (operand, &value) in
            body[user].operands.iter().enumerate().filter(|entry| is_wanted(*entry.1))
        {
            let place = body.place_of_use(user, operand);
            if is_later(place) && body.cfg[place.block].is_reachable() {
                let candidate = found.entry(value).or_default();
                candidate.is_exposed |= exposed.contains(user);
                candidate.feeds_loop |= cycle.contains(place.block);
                candidate.uses[if cycle.contains(place.block) { IN_LOOP } else { AFTER_LOOP }]
                    .push(Use { user, operand, place });
            }
        }
    }
    let mut sorted = Invariants::default();
    for &value in order.iter().rev() {
        let Some(mut candidate) = found.swap_remove(&value) else { continue };
        candidate.can_recompute = body[value].op.is_arithmetic()
            && !candidate.is_exposed
            && !exposed.holds(value)
            && oracle.allows(Limit::Recomputed, sorted.len() + 1);
        for &operand in body[value]
            .operands
            .iter()
            .filter(|&&operand| candidate.can_recompute && is_wanted(operand))
        {
            found.entry(operand).or_default().feeds_loop |= candidate.feeds_loop;
        }
        sorted.insert(value, candidate);
    }
    // Arguments.
    sorted.extend(found);
    sorted
}

/// The values to recompute, users first.
fn choose(costs: &Costs, candidates: &Invariants, cycle: LoopId, price: u32) -> Vec<NodeId> {
    let body = costs.body;
    let in_loop = if body.cfg[cycle].depth == 1 { UNIT } else { 2 * UNIT };
    let choice = |(&id, candidate): (&NodeId, &Invariant)| Choice {
        keep: UNIT * u64::from(price * costs.registers(id)),
        recompute: candidate.can_recompute.then(|| {
            u64::from(costs.of(id)) * if candidate.feeds_loop { in_loop } else { UNIT / 4 }
        }),
        operands: body[id]
            .operands
            .iter()
            .filter_map(|operand| candidates.get_index_of(operand))
            .collect(),
        is_used: candidate.uses.iter().any(|uses| !uses.is_empty()),
    };
    let mut chosen = cheapest(&candidates.iter().map(choice).collect::<Vec<_>>());
    // The back end moves a folded step from a kept value to its users by itself.
    for (index, &id) in
        candidates.keys().enumerate().rev().filter(|entry| costs.is_folded(*entry.1))
    {
        chosen[index] &=
            candidates.get_index_of(&body[id].operands[0]).is_some_and(|base| chosen[base]);
    }
    candidates.keys().zip(chosen).filter_map(|(&id, chosen)| chosen.then_some(id)).collect()
}
