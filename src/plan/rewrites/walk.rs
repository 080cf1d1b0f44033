//! NVPTX: steps a pointer through a loop, where ptxas would compute a subscript anew on each trip.
//!
//! ```text
//!   for %j from 0:                                   %p = phi [gep %a, sext(%y * %w + %x)], [gep %p, %w]
//!     %p = gep %a, sext((%y + %j) * %w + %x)    =>
//! ```
//!
//! The address's form is something invariant, plus a counter times an invariant *slope*. The counter's signed
//! value goes up by its step on each trip, unless it is poison from then on, or has all the address's bits. So
//! two addresses that are not poison are as many slopes apart as the counter has advanced. The first trip's is not
//! poison if there is a second, since every trip accesses it. The new phi starts from a copy of that.

use rustc_hash::FxHashMap;

use crate::address::{Decomposer, Form, Options, Term, TermId};
use crate::emit::{Builder, Defined, Edits, Expander};
use crate::facts::counter::Counter;
use crate::ir::{Body, Flags, LoopId, NodeId, Op, Target};
use crate::plan::access::{Access, accesses};
use crate::plan::stage::{Draft, Stage};

/// Each takes two registers, and often one for its step. A loop that needs more gets none.
const MAX_POINTERS: usize = 6;
/// The most instructions of the loop that a pointer may be computed by.
const MAX_INPUTS: usize = 32;

struct Walk {
    /// The loop's instructions that compute the pointer, in their order. It is the last.
    inputs: Vec<NodeId>,
    counter: Counter,
    /// What each trip adds.
    step: Form,
}

pub fn walk(stage: &Stage) -> Draft {
    let body = stage.body;
    let (mut builder, mut edits, mut walked) = (stage.builder(), Edits::default(), Vec::new());
    let decomposer = &mut Decomposer::new(stage.facts, Options::default());
    let all =
        accesses(body, stage.oracle).into_iter().filter(|_| stage.oracle.target() == Target::Nvptx);
    let mut bases: Vec<_> = all.filter_map(|it| base(stage, &it)).collect();
    bases.sort_unstable();
    bases.dedup();
    for bases in bases.chunk_by(|a, b| a.0 == b.0) {
        let walks = bases.iter().filter_map(|&(cycle, pointer)| {
            Some((pointer, of(stage, decomposer, pointer, cycle)?))
        });
        let walks: Vec<_> = walks.collect();
        for (pointer, it) in walks.iter().filter(|_| walks.len() <= MAX_POINTERS) {
            edits.replace(*pointer, make(&mut builder, decomposer, it, bases[0].0));
            walked.push(*pointer);
        }
    }
    let remarks = stage.remark("Walked", &walked, "pointers that are stepped through a loop");
    Draft { body: edits.apply(builder.body), remarks }
}

fn is_in(body: &Body, cycle: LoopId, id: NodeId) -> bool {
    body[id].place.is_some_and(|it| body.cfg[cycle].contains(it.block))
}

/// For an access on every trip: the last GEP on the way to it that has an index which changes.
fn base(stage: &Stage, access: &Access) -> Option<(LoopId, NodeId)> {
    let (body, cfg, block) = (stage.body, &stage.body.cfg, access.place.block);
    let cycle =
        cfg[block].innermost.filter(|_| access.dereferences() && stage.facts.is_live(block))?;
    let mut latches =
        cfg[cfg[cycle].header].predecessors.iter().filter(|&&it| cfg[cycle].contains(it));
    latches.all(|&latch| cfg.dominates(block, latch)).then_some(())?;
    let mut pointer = access.address;
    while is_in(body, cycle, pointer) && matches!(body[pointer].op, Op::Gep(_)) {
        if body[pointer].operands[1..].iter().any(|&it| is_in(body, cycle, it)) {
            return Some((cycle, pointer));
        }
        pointer = body[pointer].operands[0];
    }
    None
}

/// They are arithmetic on one counter of the loop's, with a constant step. A loop that strides over the grid has
/// another, and mostly runs once.
fn inputs(body: &Body, pointer: NodeId, cycle: LoopId) -> Option<(Vec<NodeId>, Counter)> {
    let (mut found, mut phi, mut pending) = (Vec::new(), None, vec![(pointer, false)]);
    while let Some((id, has_inputs)) = pending.pop() {
        if has_inputs {
            found.push(id);
        } else if body[id].op == Op::Phi && is_in(body, cycle, id) {
            (*phi.get_or_insert(id) == id).then_some(())?;
        } else if is_in(body, cycle, id) && !found.contains(&id) {
            (body[id].op.is_arithmetic() && found.len() + pending.len() < MAX_INPUTS)
                .then_some(())?;
            pending.push((id, true));
            pending.extend(body[id].operands.iter().map(|&it| (it, false)));
        }
    }
    let is_own = |it: &Counter| {
        body.place(it.phi).block == body.cfg[cycle].header
            && body.constant_value(it.step).is_some()
            && body.is_available(it.start, body.before_loop(cycle))
    };
    Some((found, Counter::of(body, phi?).filter(is_own)?))
}

fn of(stage: &Stage, decomposer: &mut Decomposer, pointer: NodeId, cycle: LoopId) -> Option<Walk> {
    let (body, header) = (stage.body, stage.body.cfg[cycle].header);
    let ((inputs, counter), form) = (inputs(body, pointer, cycle)?, decomposer.form(pointer));
    let is_fixed = |decomposer: &Decomposer, term: TermId| {
        decomposer.terms.info(term).block.is_none_or(|block| block < header)
    };
    let is_exact =
        (body[counter.next].flags | stage.facts.proved_flags(counter.next)).contains(Flags::NSW);
    let is_ready =
        |&id: &NodeId| is_in(body, cycle, id) || body.is_available(id, body.before_loop(cycle));
    let can_walk = (is_exact || stage.width(counter.phi) >= form.width)
        && is_fixed(decomposer, form.root?)
        && inputs.iter().flat_map(|&id| &body[id].operands).all(is_ready);
    can_walk.then_some(())?;

    let mut slope = Form::constant(form.width, 0);
    for (term, coefficient) in form.part(|term| !is_fixed(decomposer, term)).terms {
        let mut factors = decomposer.terms.factors(term);
        factors.remove(
            factors.iter().position(|&it| decomposer.terms[it] == Term::Leaf(counter.phi))?,
        );
        factors.iter().all(|&it| is_fixed(decomposer, it)).then_some(())?;
        slope = slope.plus(coefficient, &decomposer.terms.product(form.width, factors));
    }
    let step = body.constant_value(counter.step)?;
    Some(Walk { inputs, step: slope.scaled(if counter.subtracts { -step } else { step }), counter })
}

fn make<'a>(
    builder: &mut Builder<'a>,
    decomposer: &mut Decomposer<'a>,
    it: &Walk,
    cycle: LoopId,
) -> NodeId {
    let (body, pointer) = (decomposer.body, it.inputs[it.inputs.len() - 1]);
    let (header, before) = (body.cfg[cycle].header, body.before_loop(cycle));
    let mut copies = FxHashMap::from_iter([(it.counter.phi, it.counter.start)]);
    for &id in &it.inputs {
        let operands: Vec<_> =
            body[id].operands.iter().map(|it| *copies.get(it).unwrap_or(it)).collect();
        copies.insert(id, builder.make(body[id].op, body[id].ty, &operands, before));
    }
    let defined = Defined::under(decomposer, [pointer]);
    let step = Expander::new(builder, decomposer, &defined, before).emit(&it.step);
    let edges = &body.cfg[header].predecessors;
    let phi = builder.body.add(
        Op::Phi,
        body[pointer].ty,
        &vec![copies[&pointer]; edges.len()],
        body.start_of(header),
    );
    builder.body.set_divergent(phi, body[pointer].divergent);
    for (edge, &from) in edges.iter().enumerate().filter(|it| body.cfg[cycle].contains(*it.1)) {
        let next = builder.add(phi, step, body.end_of(from));
        builder.body.set_operand(phi, edge, next);
    }
    phi
}
