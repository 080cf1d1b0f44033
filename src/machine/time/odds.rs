//! Guesses which way each branch goes.
//!
//! A busy wave takes a side in proportion to the payload that only that side has. So a guard, a
//! bounds check or an early exit lets it through, and a small side beside a large one counts for
//! little. An idle wave does the opposite, and a scenario is a blend of the two. No plan changes the
//! payload, so all plans are weighed along the same paths.

use super::nest::{Nest, Part};
use crate::machine::flow::{Event, Flow};

/// What a cycle weighs beside a unit of payload. It decides between sides that have none.
const CYCLE: f64 = 1e-4;
/// The payload of a byte.
const LEAST: f64 = 0.25;
/// The payload that a callee is taken to have.
const CALL: f64 = 16.0;

pub struct Odds {
    /// For each node, the chance of each successor.
    pub chances: Vec<Vec<f64>>,
    /// For each node that is a loop.
    pub loops: Vec<Option<Odds>>,
    /// Along the heaviest path.
    payload: f64,
}

/// The chance of each side of a branch, from their weights.
fn share_out(weights: Vec<f64>, busy: f64) -> Vec<f64> {
    let (sum, count) = (weights.iter().sum::<f64>(), weights.len() as f64);
    // Sides with no payload compute an index or a value, which even an idle wave needs.
    let busy = if sum < LEAST { 1.0 } else { busy };
    let chance = |weight: f64| match count > 1.0 && sum > 0.0 {
        true => (busy * weight + (1.0 - busy) * (sum - weight) / (count - 1.0)) / sum,
        false => 1.0 / count,
    };
    weights.into_iter().map(chance).collect()
}

impl Odds {
    pub fn new(nest: &Nest, flow: &Flow, trips: (u32, u32), busy: f64) -> Self {
        let end = nest.nodes.len();
        // From each node on: the heaviest path, and the first node that all paths pass.
        let (mut heaviest, mut joins) = (vec![0.0; end + 1], vec![end; end + 1]);
        let (mut chances, mut loops) = (Vec::new(), Vec::new());
        for (number, node) in nest.nodes.iter().enumerate().rev() {
            let (own, inner) = match &node.part {
                Part::Block(block) => {
                    let block = &flow.blocks[*block];
                    let calls =
                        block.events.iter().filter(|it| matches!(it, Event::Call(_))).count();
                    (block.payload.total() + CALL * calls as f64 + CYCLE * block.issued(), None)
                }
                Part::Loop(inner) => {
                    let odds = Self::new(inner, flow, trips, busy);
                    // Cycles alone must not add up to a payload, at fewer trips for one plan than for another.
                    let runs = if odds.payload < LEAST { 1.0 } else { inner.runs(trips) };
                    (odds.payload * runs, Some(odds))
                }
                Part::Nothing => (0.0, None),
            };
            let meet = |mut one: usize, mut other: usize| {
                while one != other {
                    (one, other) = (joins[one.min(other)], one.max(other));
                }
                one
            };
            let join = node.successors.iter().copied().reduce(meet).unwrap_or(end);
            let onward = || node.successors.iter().map(|&to| heaviest[to]);
            chances.push(share_out(onward().map(|it| it - heaviest[join]).collect(), busy));
            loops.push(inner);
            joins[number] = join;
            heaviest[number] = own + onward().fold(0.0, f64::max);
        }
        chances.reverse();
        loops.reverse();
        Self { chances, loops, payload: heaviest[0] }
    }
}
