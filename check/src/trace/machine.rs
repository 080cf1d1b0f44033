//! Runs one thread of a function, and records everything that it does besides arithmetic.

use smallvec::{SmallVec, smallvec};

use super::inputs::{Inputs, is_in_range};
use super::lane::{self, Lane};
use super::variables::{self, Variables};
use crate::guard::{self, Guard};
use crate::ir::{Function, Id, Op, Type, Value};
use crate::number::mask;

/// A guard that comes later is taken not to be reached.
const EVENTS_TO_A_GUARD: usize = 500;

/// The address of each variable that is followed. Only its object tells it from another.
const VARIABLES: u128 = 1 << 12;

pub type Lanes = SmallVec<[Lane; 1]>;

/// An access, a call, a branch, or an operation that has a stub. What reads a constant of the
/// launch is none, and nor is a branch that the rewrite has added.
pub struct Event {
    pub at: Id,
    pub operands: SmallVec<[Lanes; 2]>,
    /// The size of the buffer that it accesses.
    pub buffer_size: Option<u128>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Returned,
    OutOfEvents,
    /// It failed a test that the original has not, and went to a trap.
    TrappedEarly,
    /// Undefined behaviour, or a choice that the other version need not make alike.
    Undefined(Id),
}

pub struct Run {
    pub events: Vec<Event>,
    pub end: End,
    /// Whether it passed its guard, if it came to one.
    pub passes: Option<bool>,
}

/// One version of a function.
pub struct Program<'a> {
    pub function: &'a Function,
    /// The version whose globals have the alignments that they will really have.
    placed: &'a Function,
    /// The version that may be more defined. Its `freeze` may choose anything.
    is_rewritten: bool,
    pub guard: Option<Guard>,
    /// Blocks that only trap, and that the original has not.
    new_traps: Vec<usize>,
    /// The names of the variables whose contents are followed.
    followed: Vec<String>,
}

impl<'a> Program<'a> {
    pub fn both(before: &'a Function, after: &'a Function) -> [Self; 2] {
        let (placed, guard) = (after, guard::find(before, after));
        let is_new_trap = |&block: &usize| {
            let name = guard::original_name(&after.blocks[block].name);
            after.traps(block) && before.blocks.iter().all(|old| old.name != name)
        };
        let new_traps = (0..after.blocks.len()).filter(is_new_trap).collect();
        let has_dropped = guard.is_none() && variables::has_dropped_accesses(before, after);
        let followed = if has_dropped { variables::closed(before) } else { Vec::new() };
        let original = Self {
            function: before,
            placed,
            is_rewritten: false,
            guard: None,
            new_traps: vec![],
            followed: followed.clone(),
        };
        [original, Self { function: after, placed, is_rewritten: true, guard, new_traps, followed }]
    }

    /// Whether a branch is one that the rewrite has added before a trap.
    fn is_early_test(&self, branch: Id) -> bool {
        let ways = || &self.function.blocks[self.function.block_of(branch)].successors;
        self.new_traps.iter().any(|trap| ways().len() == 2 && ways().contains(trap))
    }

    pub fn run(&self, inputs: &Inputs, max_events: usize) -> Run {
        Machine::new(self, inputs).run(max_events)
    }

    pub fn passes_guard(&self, inputs: &Inputs) -> Option<bool> {
        Machine { stops_at_guard: true, ..Machine::new(self, inputs) }.run(EVENTS_TO_A_GUARD).passes
    }
}

struct Machine<'a> {
    program: &'a Program<'a>,
    function: &'a Function,
    inputs: &'a Inputs<'a>,
    values: Vec<Lanes>,
    events: Vec<Event>,
    passes: Option<bool>,
    stops_at_guard: bool,
    variables: Variables,
}

impl<'a> Machine<'a> {
    fn new(program: &'a Program, inputs: &'a Inputs) -> Self {
        let function = program.function;
        let values = vec![Lanes::new(); function.values.len()];
        let mut machine = Self {
            program,
            function,
            inputs,
            values,
            events: Vec::new(),
            passes: None,
            stops_at_guard: false,
            variables: Variables::default(),
        };
        (function.length()..function.values.len()).for_each(|id| machine.constant(id));
        for (id, value) in function.values.iter().enumerate().filter(|it| it.1.extent > 0) {
            if program.followed.contains(&value.name) {
                let pointer = Lane {
                    object: inputs.random(&value.name).u64(..) & !1,
                    ..Lane::new(VARIABLES)
                };
                let position =
                    if let Op::Argument(position) = value.op { Some(position) } else { None };
                machine.variables.declare(pointer, value.extent, position);
                machine.values[id] = smallvec![pointer];
            }
        }
        machine
    }

    fn constant(&mut self, id: Id) {
        if !self.values[id].is_empty() {
            return;
        }
        let value = &self.function.values[id];
        value.operands.iter().for_each(|&operand| self.constant(operand));
        self.values[id] = match &value.op {
            Op::Constant(bits) => smallvec![Lane::new(*bits)],
            Op::Poison => smallvec![Lane::POISON; lanes(value.ty)],
            Op::Global(name) => {
                let alignment = self.program.placed.alignment_of(name).max(value.alignment);
                smallvec![self.inputs.global(name, value.ty.width, alignment)]
            }
            Op::Vector => value.operands.iter().map(|&lane| self.values[lane][0]).collect(),
            Op::Gep(_) | Op::SpaceCast { .. } => self.lane_wise(value).expect("no division"),
            op => self.stub(value, op),
        };
    }

    fn stub(&self, value: &Value, key: impl std::hash::Hash + Copy) -> Lanes {
        (0..lanes(value.ty)).map(|lane| self.inputs.lane(value, (key, lane))).collect()
    }

    fn lane_wise(&self, value: &Value) -> Option<Lanes> {
        let input = |lane: usize, position: usize| {
            let id = value.operands[position];
            (self.values[id][lane % self.values[id].len()], self.function.values[id].ty)
        };
        (0..lanes(value.ty))
            .map(|lane| lane::apply(value, |position| input(lane, position)))
            .collect()
    }

    fn run(mut self, max_events: usize) -> Run {
        let function = self.function;
        let (mut block, mut from) = (0, 0);
        let end = 'run: loop {
            if self.program.new_traps.contains(&block) {
                break End::TrappedEarly;
            }
            let instructions = function.blocks[block].instructions.clone();
            let incoming = |id: Id| match &function.values[id].op {
                Op::Phi(blocks) => {
                    let edge = blocks.iter().position(|&block| block == from)?;
                    Some((id, self.values[function.values[id].operands[edge]].clone()))
                }
                _ => None,
            };
            let phis: Vec<_> = instructions.clone().map_while(incoming).collect();
            let rest = instructions.clone().skip(phis.len());
            phis.into_iter().for_each(|(id, lanes)| self.values[id] = lanes);
            for id in rest {
                if self.events.len() >= max_events {
                    break 'run End::OutOfEvents;
                }
                match self.execute(id) {
                    Some(result) => self.values[id] = result,
                    None => break 'run End::Undefined(id),
                }
            }
            let (last, successors) =
                (&function.values[instructions.end - 1], &function.blocks[block].successors);
            let tested = || self.values[last.operands[0]][0].bits;
            let is_arbitrary = |&id: &Id| self.values[id][0].is_arbitrary;
            let taken = match &last.op {
                _ if successors.is_empty() || self.stops_at_guard && self.passes.is_some() => {
                    break End::Returned;
                }
                _ if last.operands.iter().any(is_arbitrary) => {
                    break End::Undefined(instructions.end - 1);
                }
                Op::Branch if successors.len() == 2 => usize::from(tested() == 0),
                Op::Switch(cases) => {
                    cases.iter().position(|&case| case == tested()).map_or(0, |at| at + 1)
                }
                _ => (self.inputs.seed as usize + self.events.len()) % successors.len(),
            };
            (from, block) = (block, successors[taken]);
        };
        Run { events: self.events, end, passes: self.passes }
    }

    /// None if the run can't go on.
    fn execute(&mut self, id: Id) -> Option<Lanes> {
        let value = &self.function.values[id];
        let operand = |position: usize| &self.values[value.operands[position]];
        let index = |position| {
            Some(operand(position)[0])
                .filter(|lane| lane.is_known())
                .map(|lane| lane.bits.min(1 << 32) as usize)
        };
        let is_poison = |&id: &Id| self.values[id][0].poison;
        let is_followed = |position: usize| self.variables.holds(operand(position)[0]);
        let mut result = match &value.op {
            Op::Alloca if self.program.followed.contains(&value.name) => self.values[id].clone(),
            // It may be narrower, but holds all of the variable.
            Op::SpaceCast { .. } if is_followed(0) => operand(0).clone(),
            &Op::Access { pointer: 0, bytes, .. } if is_followed(0) => {
                self.variables.load(operand(0)[0], bytes, value.ty, self.inputs)?
            }
            &Op::Access { pointer: 1, bytes, .. } if is_followed(1) => {
                let (pointer, ty) = (operand(1)[0], self.function.values[value.operands[0]].ty);
                self.variables
                    .store(pointer, bytes, &self.values[value.operands[0]], ty)
                    .map(|()| Lanes::new())?
            }
            Op::Call(name)
                if name.starts_with("llvm.lifetime.") && is_followed(value.operands.len() - 1) =>
            {
                Lanes::new()
            }
            Op::Call(name) if name.starts_with("llvm.mem") && is_followed(0) => {
                let (both, count) = ([0, 1].map(|it| operand(it)[0]), index(2)? as u64);
                self.variables
                    .set(both, count, name.starts_with("llvm.memcpy."), self.inputs)
                    .map(|()| Lanes::new())?
            }
            _ if value.source.is_some() => {
                let source =
                    value.source.as_ref().filter(|_| !value.operands.iter().any(is_poison));
                smallvec![self.inputs.read(value, source?)]
            }
            Op::Branch if self.program.is_early_test(id) => {
                (!operand(0)[0].poison).then(Lanes::new)?
            }
            Op::Branch if self.program.guard.is_some_and(|guard| guard.branch == id) => {
                let is_true = Some(operand(0)[0]).filter(|lane| !lane.poison)?.bits == 1;
                self.passes = self.program.guard.map(|guard| guard.passing == is_true);
                Lanes::new()
            }
            Op::Binary(_) | Op::Compare { .. } | Op::Resize { .. } | Op::SpaceCast { .. } => {
                self.lane_wise(value)?
            }
            Op::Select | Op::Gep(_) | Op::Barrier | Op::Intrinsic(_) => self.lane_wise(value)?,
            Op::Freeze if operand(0).iter().all(|lane| !lane.poison) => operand(0).clone(),
            Op::Freeze if !self.program.is_rewritten => {
                let freeze = |&lane: &Lane| if lane.poison { Lane::ARBITRARY } else { lane };
                operand(0).iter().map(freeze).collect()
            }
            Op::Freeze => {
                let chosen = operand(0).iter().zip(self.stub(value, id));
                chosen.map(|(&lane, any)| if lane.poison { any } else { lane }).collect()
            }
            Op::BitCast => {
                bit_cast(operand(0), self.function.values[value.operands[0]].ty, value.ty)
            }
            Op::Extract => {
                smallvec![*index(1).and_then(|at| operand(0).get(at)).unwrap_or(&Lane::POISON)]
            }
            Op::Insert => {
                let mut vector = operand(0).clone();
                match index(2).and_then(|at| vector.get_mut(at)) {
                    Some(lane) => *lane = operand(1)[0],
                    None => vector.fill(Lane::POISON),
                }
                vector
            }
            Op::Shuffle(picks) => {
                let both: Vec<_> = operand(0).iter().chain(operand(1)).copied().collect();
                let pick = |&at| usize::try_from(at).map_or(Lane::POISON, |at| both[at]);
                picks.iter().map(pick).collect()
            }
            _ => self.event(id)?,
        };
        result.iter_mut().for_each(|lane| lane.poison |= !is_in_range(value, lane.bits));
        (!value.never_poison || result.iter().all(|lane| !lane.poison)).then_some(result)
    }

    /// A stub's result depends only on how many events came before, so memory needs no model.
    fn event(&mut self, id: Id) -> Option<Lanes> {
        let value = &self.function.values[id];
        let operands: SmallVec<[Lanes; 2]> =
            value.operands.iter().map(|&id| self.values[id].clone()).collect();
        let is_undefined = match &value.op {
            Op::Access { pointer, .. } => operands[*pointer][0].poison,
            Op::Branch | Op::Switch(_) => operands.first().is_some_and(|tested| tested[0].poison),
            Op::Call(name) if name == "llvm.assume" => {
                !operands[0][0].is_known() || operands[0][0].bits == 0
            }
            op => *op == Op::Unreachable,
        };
        if is_undefined {
            return None;
        }
        let buffer_size =
            self.function.buffer(value).map(|buffer| self.values[buffer.size][0].bits);
        self.events.push(Event { at: id, operands, buffer_size });
        Some(self.stub(value, self.events.len()))
    }
}

fn lanes(ty: Type) -> usize {
    ty.lanes.unwrap_or(1) as usize
}

/// GPUs are little-endian.
pub fn bit_cast(source: &Lanes, from: Type, to: Type) -> Lanes {
    let lane = |index: u32| {
        let (mut lane, start) = (Lane::new(0), index * to.width);
        for part in start / from.width..(start + to.width).div_ceil(from.width) {
            let (piece @ Lane { bits, .. }, at) = (source[part as usize], part * from.width);
            lane.bits |= if at < start { bits >> (start - at) } else { bits << (at - start) };
            lane.poison |= !piece.is_known();
        }
        Lane { bits: lane.bits & mask(to.width), ..lane }
    };
    (0..lanes(to) as u32).map(lane).collect()
}
