//! Estimates what the back end will make of a body, without running it.
//!
//! Blocks are laid out in a line, and a value is live from its definition to its last use, or
//! to the end of a loop that uses it. As in the back end, loop-invariant arithmetic is hoisted,
//! and a constant step is folded into its users.

use super::cost::Costs;
use crate::gpu::Timing;
use crate::ir::{Body, LoopId, NodeId, Op, Oracle, Place};
use crate::machine::{Cycles, Pipe};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Estimate {
    /// The most per-lane registers that are live at once.
    pub registers: u32,
    pub instructions: u32,
    pub loop_instructions: u32,
    /// The instructions that a lane runs, with every branch taken and each loop for its trips.
    pub executed: u64,
    /// Those of them that the vector unit runs.
    pub lane_work: u64,
    /// The same for AMD's scalar unit.
    pub scalar_work: u64,
    /// Those that access memory through the L1 cache.
    pub accesses: u64,
    /// The peak of `registers` within each loop.
    pub loop_registers: Vec<u32>,
}

impl Estimate {
    /// With its data in the caches.
    pub fn cycles(&self, timing: &Timing) -> Cycles {
        let mut cycles = Cycles::default();
        cycles[Pipe::Vector] = self.lane_work as f64 * f64::from(timing.pass);
        cycles[Pipe::Scalar] = self.scalar_work as f64 * f64::from(timing.pass);
        cycles[Pipe::Access] = self.accesses as f64 * f64::from(timing.access_word);
        cycles
    }
}

/// Where the back end will compute each node.
pub fn hoisted_places(costs: &Costs, order: &[NodeId]) -> Vec<Option<Place>> {
    let body = costs.body;
    let mut places: Vec<_> = body.ids().map(|id| body[id].place).collect();
    for &id in order.iter().filter(|&&id| body[id].op.is_arithmetic() || body[id].op == Op::Opaque)
    {
        let latest = body[id].operands.iter().filter_map(|operand| places[operand.index()]).max();
        let is_invariant = |&cycle: &LoopId| {
            // The result of an invoke exists only after the end of its block.
            let terminator = body.before_loop(cycle).before;
            latest.is_none_or(|latest| latest.block < body.cfg[cycle].header)
                && !body[id].operands.contains(&terminator)
        };
        if let Some(cycle) =
            body.cfg.loops_around(body.place(id).block).take_while(is_invariant).last()
        {
            places[id.index()] = Some(body.before_loop(cycle));
        }
    }
    places
}

pub fn estimate(body: &Body, oracle: &dyn Oracle) -> Estimate {
    let order = body.schedule(&body.needed());
    let costs = Costs::new(body, oracle, &order);
    let places = hoisted_places(&costs, &order);
    let cfg = &body.cfg;
    let start = |id: NodeId| places[id.index()].map_or(0, |place| place.before.index());

    let mut estimate = Estimate::default();
    // The value whose register holds each node.
    let mut holders: Vec<_> = body.ids().collect();
    for &id in order.iter().filter(|&&id| costs.is_folded(id)) {
        holders[id.index()] = holders[body[id].operands[0].index()];
    }
    let mut ends = vec![0; body.len()];
    for &id in order.iter().filter(|&&id| !costs.is_folded(id)) {
        let place = places[id.index()].expect("an instruction");
        let (cost, runs) = (costs.of(id), costs.runs(place));
        let work = runs * u64::from(cost);
        estimate.instructions += cost;
        estimate.loop_instructions += cost * u32::from(cfg[place.block].innermost.is_some());
        estimate.executed += work;
        *(if costs.is_scalar(id) { &mut estimate.scalar_work } else { &mut estimate.lane_work }) +=
            work;
        estimate.accesses += runs * u64::from(costs.passes_l1(id));
        for (index, operand) in body[id].operands.iter().enumerate() {
            let holder = holders[operand.index()];
            let used = if body[id].op == Op::Phi { body.place_of_use(id, index) } else { place };
            let is_defined_outside = |&cycle: &LoopId| {
                places[holder.index()].is_none_or(|own| own.block < cfg[cycle].header)
            };
            let outermost = cfg.loops_around(used.block).take_while(is_defined_outside).last();
            let end = outermost.map_or(used.before.index(), |cycle| cfg[cfg[cycle].last].nodes.end);
            ends[holder.index()] = end.max(ends[holder.index()]);
        }
    }

    let positions = cfg.blocks.last().map_or(0, |block| block.nodes.end);
    let mut live = vec![0i64; positions + 1];
    for id in body.ids().filter(|&id| ends[id.index()] > start(id)) {
        live[start(id)] += i64::from(costs.registers(id));
        live[ends[id.index()]] -= i64::from(costs.registers(id));
    }
    for position in 1..live.len() {
        live[position] += live[position - 1];
    }
    estimate.loop_registers = vec![0; cfg.loops.len()];
    for block in cfg.blocks.iter().filter(|block| block.is_reachable()) {
        let peak = live[block.nodes.clone()].iter().max().map_or(0, |&peak| peak as u32);
        estimate.registers = estimate.registers.max(peak);
        if let Some(inner) = block.innermost {
            estimate.loop_registers[inner.index()] =
                peak.max(estimate.loop_registers[inner.index()]);
        }
    }
    for (inner, cycle) in cfg.loops.iter().enumerate().rev() {
        if let Some(outer) = cycle.parent {
            estimate.loop_registers[outer.index()] =
                estimate.loop_registers[outer.index()].max(estimate.loop_registers[inner]);
        }
    }
    estimate
}
