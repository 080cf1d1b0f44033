//! Asks ScalarEvolution how often each loop runs.
//!
//! Its time is exponential in the depth of a nest, and it recurses over whatever a condition is
//! computed from. So it is not asked about a function that is past a limit.

use super::{Mirror, ffi};
use crate::ir::{Body, Callee, Limit, Op, Oracle, Trips};

/// The longest chain of instructions that leads to a terminator or an assumption.
fn longest_condition(body: &Body) -> usize {
    let terminators = body.cfg.blocks.iter().map(|block| block.terminator());
    let assumptions = body.ids().filter(|&id| body[id].op == Op::Call(Callee::Assume));
    let is_tested = body.ancestors(terminators.chain(assumptions));
    let mut lengths = vec![0; body.len()];
    // It looks neither into memory nor into floating-point arithmetic.
    let is_followed = |id| body.width(id).is_some() && body[id].op != Op::Load;
    for id in body.ids().filter(|&id| is_tested[id.index()] && is_followed(id)) {
        let operands = body[id].operands.iter().map(|operand| lengths[operand.index()]);
        lengths[id.index()] = operands.max().unwrap_or(0) + usize::from(body[id].place.is_some());
    }
    lengths.into_iter().max().unwrap_or(0)
}

impl Mirror<'_> {
    /// Indexed by `LoopId`.
    pub(super) fn count_trips(&self) -> Vec<Trips> {
        let loops = &self.body.cfg.loops;
        let depth = loops.iter().map(|cycle| cycle.depth as usize).max().unwrap_or(0);
        let can_ask = self.allows(Limit::CountedLoops, loops.len())
            && self.allows(Limit::CountedDepth, depth)
            && self.allows(Limit::Condition, longest_condition(&self.body));
        let count = |header| {
            let (mut exact, mut most) = (0, 0);
            if can_ask {
                unsafe { ffi::gepsink_trips(self.function.run, header, &mut exact, &mut most) };
            }
            Trips { exact: (exact > 0).then_some(exact), most: (most > 0).then_some(most) }
        };
        loops.iter().map(|cycle| count(self.originals.blocks[cycle.header.index()])).collect()
    }
}
