//! Tests a growing index once, before its loop, where a failure only traps.
//!
//! ```text
//!   for %i in 0..%n:                        trap unless %row + (%n - 1) < %length
//!     trap unless %row + %i < %length  =>   for %i in 0..%n:
//!     %sum += %a[%row + %i]                   %sum += %a[%row + %i]
//! ```
//!
//! The loop has no inner one, changes nothing but its own values, and is left only by a trap or after its
//! last trip. Every trip makes the test. The index is made of sums and products that can't wrap as
//! unsigned, so it never falls as the counter grows. If the last index passes, then all do. If it fails,
//! the old loop would have trapped at the latest on its last trip, with nothing done that could be seen.
//! A trap ends the launch, and nothing says how far other threads have come (AMDGPUUsage; PTX ISA, `trap`).
//!
//! A trap's attributes may name a handler. Which of the loop's traps comes first is not kept, so all must be
//! the same call, and the new one is a copy of it.
//!
//! The new test is frozen. If it is poison, then so is the old one on the first trip, and the old loop
//! had undefined behaviour unless it trapped before that. The new code then traps as well: at that
//! other test, or before the loop if that has moved too.

use crate::emit::{Builder, Edits};
use crate::facts::counter::{Counter, Stop};
use crate::facts::{Interval, as_unsigned, exact};
use crate::ir::{
    Binary, BlockId, Callee, Flags, Loop, NodeId, Op, Place, Predicate, Relation, Test,
};
use crate::plan::stage::{Draft, Stage};

/// How deep the arithmetic of an index may be.
const MAX_DEPTH: u32 = 6;

/// A loop that runs once for each value of a counter, from its start to just below a limit.
struct Counted<'a> {
    cycle: &'a Loop,
    counter: Counter,
    limit: NodeId,
    /// The end of the only block that enters it.
    entry: Place,
    latch: BlockId,
}

pub fn hoist(stage: &Stage) -> Draft {
    let body = stage.body;
    let (mut builder, mut edits, mut moved) = (stage.builder(), Edits::default(), Vec::new());
    let has_traps = stage.order.iter().any(|&id| body[id].op == Op::Call(Callee::Trap));
    for it in body.cfg.loops.iter().filter(|_| has_traps).filter_map(|cycle| counted(stage, cycle))
    {
        let Some(call) = only_trap(stage, it.cycle) else { continue };
        let every_trip = blocks(it.cycle).filter(|&block| body.cfg.dominates(block, it.latch));
        let mut all = None;
        for branch in every_trip.map(|block| body.cfg[block].terminator()) {
            let Op::Branch(ways) = body[branch].op else { continue };
            let Some(trap) = ways.iter().position(|&way| is_trap(stage, way)) else { continue };
            let goes_on = trap == 1;
            if let Some(passes) =
                last_test(stage, &mut builder, &it, body[branch].operands[0], goes_on)
            {
                all = Some(
                    all.map_or(passes, |all| builder.binary(Binary::And, all, passes, it.entry)),
                );
                edits.set_operand(branch, 0, builder.body.constant(1, -i128::from(goes_on)));
                moved.push(branch);
            }
        }
        all.into_iter().for_each(|passes| trap_unless(stage, &mut builder, &it, passes, call));
    }
    let remarks =
        stage.remark("TestedOnce", &moved, "bounds checks that are made once, before their loop");
    Draft { body: edits.apply(builder.body), remarks }
}

fn blocks(cycle: &Loop) -> impl Iterator<Item = BlockId> {
    (cycle.header.index()..=cycle.last.index()).map(BlockId::new)
}

fn is_trap(stage: &Stage, block: BlockId) -> bool {
    stage.body[stage.body.start_of(block).before].op == Op::Call(Callee::Trap)
}

/// The call that can stand for every trap by which the loop is left.
fn only_trap(stage: &Stage, cycle: &Loop) -> Option<NodeId> {
    let body = stage.body;
    let ways = blocks(cycle).filter_map(|block| match body[body.cfg[block].terminator()].op {
        Op::Branch(ways) => Some(ways),
        _ => None,
    });
    let mut calls =
        ways.flatten().filter(|&way| is_trap(stage, way)).map(|way| body.start_of(way).before);
    let first = calls.next()?;
    calls.all(|other| stage.oracle.can_merge_calls([first, other])).then_some(first)
}

/// The test, if a condition is one compare and nothing more.
fn only_test(stage: &Stage, condition: NodeId, truth: bool) -> Option<Test> {
    let is_compare = matches!(stage.body[condition].op, Op::Compare(_));
    stage
        .body
        .tests(condition, truth)
        .pop()
        .filter(|test| is_compare && stage.facts.is_ranged(test.left))
}

fn counted<'a>(stage: &Stage, cycle: &'a Loop) -> Option<Counted<'a>> {
    let (Stage { body, facts, .. }, cfg) = (stage, &stage.body.cfg);
    let [from, latch] = cfg[cycle.header].predecessors[..].try_into().ok()?;
    let [from, latch]: [BlockId; 2] = if from < latch { [from, latch] } else { [latch, from] };
    let (entry, end) = (body.end_of(from), &body[cfg[latch].terminator()]);
    let Op::Branch(ways) = end.op else { return None };
    let stays = |block: BlockId| {
        let last = &body[cfg[block].terminator()];
        let is_inside = |&way: &BlockId| way > block && cycle.contains(way) || is_trap(stage, way);
        let is_harmless = |id| !body[NodeId::new(id)].flags.contains(Flags::HAS_EFFECT);
        cfg[block].innermost == cfg[cycle.header].innermost
            && cfg[block].nodes.clone().all(is_harmless)
            && cfg[block].predecessors.iter().all(|&it| it < block || block == cycle.header)
            && match last.op {
                Op::Branch(ways) => block == latch || ways.iter().all(is_inside),
                _ => last.operands.len() == 1,
            }
    };
    let is_entered_plainly = matches!(body[entry.before].op, Op::Branch([a, b]) if a != b)
        || body[entry.before].operands.len() == 1;
    let test = only_test(stage, end.operands[0], ways[0] == cycle.header)?;
    let stops = |it: Counter| Some((it.stop(&test, 1).filter(|stop| stop.is_ahead)?, it));
    let (Stop { limit, relation, .. }, counter) =
        Counter::all(body, cycle.header).find_map(stops)?;
    let [first, last] = [counter.start, limit].map(|id| facts.at(id, body.start_of(cycle.header)));
    let is_counted = from < cycle.header
        && matches!(relation, Relation::Unequal | Relation::Less { .. })
        && !counter.subtracts
        && body.constant_value(counter.step) == Some(1)
        && body.is_available(limit, entry)
        && (body.constant_value(limit).is_some() || stage.oracle.is_defined(limit, entry.before))
        && (0 <= first.min && first.max < last.min);
    (is_counted
        && is_entered_plainly
        && !cycle.contains(ways[usize::from(ways[0] == cycle.header)])
        && blocks(cycle).all(stays))
    .then_some(Counted { cycle, counter, limit, entry, latch })
}

/// What a test says on the last trip.
fn last_test(
    stage: &Stage,
    builder: &mut Builder,
    it: &Counted,
    condition: NodeId,
    truth: bool,
) -> Option<NodeId> {
    let (body, place) = (stage.body, it.entry);
    let Test { left, relation, right } = only_test(stage, condition, truth)?;
    let (predicate, signed) = match relation {
        Relation::Less { signed } => (Predicate::Less { signed }, signed),
        Relation::LessOrEqual { signed } => (Predicate::LessOrEqual { signed }, signed),
        _ => return None,
    };
    let bits = stage.width(left) - u32::from(signed);
    if !body.is_available(right, place) || !span(stage, it, left, MAX_DEPTH)?.fits(bits, false) {
        return None;
    }
    let last = builder.shift(it.limit, -1, place);
    let index = at_last(stage, builder, it, left, last);
    let ty = body[condition].ty;
    let passes = builder.make(Op::Compare(predicate), ty, &[index, right], place);
    Some(builder.make(Op::Freeze, ty, &[passes], place))
}

/// It traps only on the way into the loop.
fn trap_unless(
    stage: &Stage,
    builder: &mut Builder,
    it: &Counted,
    mut passes: NodeId,
    call: NodeId,
) {
    let (last, ty) = (&stage.body[it.entry.before], builder.body[passes].ty);
    if let Op::Branch(ways) = last.op {
        let always = builder.body.constant(1, -1);
        let arms = if ways[0] == it.cycle.header { [passes, always] } else { [always, passes] };
        passes = builder.make(Op::Select, ty, &[last.operands[0], arms[0], arms[1]], it.entry);
    }
    let trap = builder.body.add(Op::TrapUnless, ty, &[passes], it.entry);
    builder.body.set_origin(trap, call);
}

/// The values of an index, as integers that don't wrap. None if it may fall. The ranges in the loop won't
/// do: they may rest on the very tests that are moved.
fn span(stage: &Stage, it: &Counted, id: NodeId, depth: u32) -> Option<Interval> {
    let (body, node, width) = (stage.body, &stage.body[id], stage.width(id));
    let on_entry = |id| as_unsigned(stage.facts.at(id, body.start_of(it.cycle.header)), width);
    let own = match id == it.counter.phi {
        true => Some(Interval { min: 0, max: on_entry(it.limit).max - 1 }),
        false => body.is_available(id, it.entry).then(|| on_entry(id)),
    };
    let side = |index: usize| span(stage, it, node.operands[index], depth.checked_sub(1)?);
    let derived = || match node.op {
        Op::Binary(op @ (Binary::Add | Binary::Mul | Binary::Shl)) if body.is_total(id) => {
            exact(op, side(0)?, side(1)?, width)
        }
        _ => None,
    };
    own.into_iter().chain(derived()).min_by_key(|it| it.max)
}

/// An index that has a span, with this value of the counter.
fn at_last(stage: &Stage, builder: &mut Builder, it: &Counted, id: NodeId, last: NodeId) -> NodeId {
    let node = &stage.body[id];
    match node.op {
        _ if id == it.counter.phi => last,
        Op::Binary(op) if !stage.body.is_available(id, it.entry) => {
            let [a, b] =
                [0, 1].map(|index| at_last(stage, builder, it, node.operands[index], last));
            builder.binary(op, a, b, it.entry)
        }
        _ => id,
    }
}
