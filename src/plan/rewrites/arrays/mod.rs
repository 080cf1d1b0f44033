//! Keeps a small private array in registers, though it is indexed by a variable.
//!
//! ```text
//!   store %x, %at[%d]        ; %d < 2          %at0 = select (%d == 0), %x, %at0
//!   %y = load %at[%e]                   =>     %at1 = select (%d == 1), %x, %at1
//!                                              %y = select (%e == 1), %at1, %at0
//! ```
//!
//! The variable's address goes nowhere, so only these accesses read and write it. Each is at one of a few
//! positions, since any other is outside its range or the variable. A *slot* is some bytes that every access
//! touches whole and with one type, or not at all. By induction over a run, its value here is what memory
//! would hold. One that was never written is zero, which it may have been.
//!
//! A struct that is passed to a kernel is copied to scratch whole if any of it is written. What only that
//! copy writes needs no slot: it is read from the kernel's arguments.

mod uses;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::emit::{Builder, Edits};
use crate::facts::NARROW;
use crate::ir::{Binary, BlockId, NodeId, Op, Place, Predicate, TypeId};
use crate::plan::stage::{Draft, Stage};
use uses::{Offset, Source, Use, Variable};

/// An access takes a select for each slot that it may touch.
const MAX_POSITIONS: i128 = 16;
const MAX_SLOTS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
struct Slot {
    ty: TypeId,
    bytes: i128,
}

/// By their first bytes.
type Slots = BTreeMap<i128, Slot>;
type Values = BTreeMap<i128, NodeId>;

pub fn hold(stage: &Stage) -> Draft {
    let (mut builder, mut edits, mut served) = (stage.builder(), Edits::default(), Vec::new());
    for variable in uses::find(stage).iter() {
        if let Some((slots, is_held)) = slots(stage, variable) {
            Holder { stage, builder: &mut builder, edits: &mut edits, variable, slots }
                .run(&is_held);
            served.extend(variable.uses.iter().map(|it| it.user));
        }
    }
    let remarks = stage.remark("Held", &served, "accesses to private arrays that need no scratch");
    Draft { body: edits.apply(builder.body), remarks }
}

/// With them, whether each use goes through slots.
fn slots(stage: &Stage, Variable { uses, start, .. }: &Variable) -> Option<(Slots, Vec<bool>)> {
    let is_set = |first: i128, bytes| {
        start.as_ref().is_some_and(|it| it.bytes.start <= first && first + bytes <= it.bytes.end)
    };
    let has_source = start.as_ref().is_some_and(|it| it.source.is_some());
    let touches = |slots: &Slots, first: i128, bytes| {
        slots.range(..first + bytes).next_back().is_some_and(|(own, slot)| own + slot.bytes > first)
    };
    let (mut slots, mut is_held) = (Slots::new(), vec![false; uses.len()]);
    let needs_slots = |slots: &Slots, it: &Use| {
        stage.body[it.user].op == Op::Store
            || it.starts().any(|(_, first)| {
                !has_source || !is_set(first, it.bytes) || touches(slots, first, it.bytes)
            })
    };
    // Only a new slot can make another use need any.
    for _ in 0..=MAX_SLOTS {
        let count = slots.len();
        for (it, is_held) in uses.iter().zip(&mut is_held) {
            *is_held = needs_slots(&slots, it);
            let slot = Slot { ty: it.ty, bytes: it.bytes };
            (!*is_held || it.positions.end - it.positions.start <= MAX_POSITIONS).then_some(())?;
            for (_, first) in it.starts().take_while(|_| *is_held) {
                (slots.get(&first) == Some(&slot) || !touches(&slots, first, it.bytes))
                    .then_some(())?;
                slots.insert(first, slot);
            }
        }
        let is_cut = |(&first, slot): (&i128, &Slot)| {
            let ends = start.iter().flat_map(|it| [it.bytes.start, it.bytes.end]);
            ends.into_iter().any(|end| first < end && end < first + slot.bytes)
        };
        if slots.len() == count || slots.len() > MAX_SLOTS {
            return (slots.len() == count && !slots.iter().any(is_cut)).then_some((slots, is_held));
        }
    }
    None
}

struct Holder<'a, 'b> {
    stage: &'a Stage<'a>,
    builder: &'a mut Builder<'b>,
    edits: &'a mut Edits,
    variable: &'a Variable,
    slots: Slots,
}

impl Holder<'_, '_> {
    fn run(&mut self, is_held: &[bool]) {
        let (body, Variable { root, uses, start, lifetimes }) = (self.stage.body, self.variable);
        let (call, source) = start.as_ref().map_or((None, None), |it| (it.call, it.source));
        let mut held = FxHashMap::default();
        for (it, &is_held) in uses.iter().zip(is_held) {
            match source {
                _ if is_held => _ = held.insert(it.user, it),
                Some(source) if source.parameter != *root => {
                    let value = self.read(source, &it.offset, it.ty, body.place(it.user));
                    self.edits.replace(it.user, value);
                }
                _ => continue,
            }
            self.builder.body.drop_instruction(it.user);
        }
        let own = body[*root].place.map(|_| *root);
        for id in call.into_iter().chain(own).chain(lifetimes.iter().copied()) {
            self.builder.body.drop_instruction(id);
        }

        let (mut ends, mut phis) = (Vec::new(), Vec::new());
        let zeros: Values =
            self.slots.iter().map(|(&first, it)| (first, self.builder.body.null(it.ty))).collect();
        for block in (0..body.cfg.blocks.len()).map(BlockId::new) {
            let mut values = zeros.clone();
            if block.index() == 0 && call.is_none() {
                self.set(&mut values, body.start_of(block));
            } else if block.index() > 0 && body.cfg[block].is_reachable() {
                values
                    .iter_mut()
                    .for_each(|(&first, it)| *it = self.entering(block, first, &ends, &mut phis));
            }
            for id in body.cfg[block].nodes.clone().map(NodeId::new) {
                match held.get(&id) {
                    Some(it) => self.access(it, &mut values),
                    None if Some(id) == call => self.set(&mut values, body.place(id)),
                    None => {}
                }
            }
            ends.push(values);
        }
        for (phi, first) in phis {
            for (edge, from) in
                body.cfg[self.builder.body.place(phi).block].predecessors.iter().enumerate()
            {
                self.builder.body.set_operand(phi, edge, ends[from.index()][&first]);
            }
        }
    }

    /// A slot's value at the start of a block. `ends` has those at the end of each earlier one.
    fn entering(
        &mut self,
        block: BlockId,
        first: i128,
        ends: &[Values],
        phis: &mut Vec<(NodeId, i128)>,
    ) -> NodeId {
        let (body, Variable { uses, start, .. }) = (self.stage.body, self.variable);
        let ways = &body.cfg[block].predecessors;
        let is_fixed = |from: BlockId| {
            let stores = uses
                .iter()
                .filter(|it| body[it.user].op == Op::Store && it.starts().any(|it| it.1 == first));
            let mut writers = stores.map(|it| it.user).chain(start.iter().filter_map(|it| it.call));
            let cycle = body.cfg[block].innermost.map(|it| &body.cfg[it]);
            cycle.is_some_and(|it| {
                it.header == block
                    && it.contains(from)
                    && !writers.any(|id| it.contains(body.place(id).block))
            })
        };
        let reachable = ways.iter().copied().filter(|&it| body.cfg[it].is_reachable());
        let mut values = reachable
            .filter(|&it| !is_fixed(it))
            .map(|it| ends.get(it.index()).map(|it| it[&first]));
        let one = values.next().flatten();
        one.filter(|_| values.all(|it| it == one)).unwrap_or_else(|| {
            let (ty, place) = (self.slots[&first].ty, body.start_of(block));
            let zero = self.builder.body.null(ty);
            let phi = self.builder.body.add(Op::Phi, ty, &vec![zero; ways.len()], place);
            self.builder.body.set_divergent(phi, true);
            phis.push((phi, first));
            phi
        })
    }

    /// Gives the slots what the variable's start does.
    fn set(&mut self, values: &mut Values, place: Place) {
        let Some(start) = &self.variable.start else { return };
        for (&first, value) in values.range_mut(start.bytes.clone()) {
            let (ty, offset) = (self.slots[&first].ty, Offset::at(first));
            *value = match start.source {
                Some(source) => self.read(source, &offset, ty, place),
                None => self.builder.body.null(ty),
            };
        }
    }

    /// It is small wherever the access is defined, so its low word is enough.
    fn position(&mut self, offset: &Offset, place: Place) -> Option<NodeId> {
        let (builder, mut sum) = (&mut *self.builder, None);
        for &(index, bytes) in &offset.indices {
            let word = builder.resize(index, NARROW, true, place);
            let term = builder.scale(word, bytes / offset.unit(), place);
            sum = Some(sum.map_or(term, |sum| builder.add(sum, term, place)));
        }
        sum
    }

    fn read(&mut self, source: Source, offset: &Offset, ty: TypeId, place: Place) -> NodeId {
        let (first, mut pointer) = (offset.constant + source.shift, source.parameter);
        let mut steps = i128::from(source.alignment) | first | 8;
        if let Some(position) = self.position(offset, place) {
            let bytes = self.builder.scale(position, offset.unit(), place);
            let bytes = self.builder.shift(bytes, first, place);
            let bytes = self.builder.resize(bytes, self.stage.width(pointer), false, place);
            (pointer, steps) = (self.builder.add(pointer, bytes, place), steps | offset.unit());
        } else {
            pointer = self.builder.shift(pointer, first, place);
        }
        self.builder.body.add(Op::Read(1 << steps.trailing_zeros()), ty, &[pointer], place)
    }

    fn access(&mut self, it: &Use, values: &mut Values) {
        let (node, place) = (&self.stage.body[it.user], self.stage.body.place(it.user));
        let position = self.position(&it.offset, place).filter(|_| it.starts().count() > 1);
        // Neighbours, as in an unrolled loop, share their compares.
        let body = &self.builder.body;
        let position = position.map(|it| match (body[it].op, &body[it].operands[..]) {
            (Op::Binary(Binary::Add), &[rest, by]) => {
                body.constant_value(by).map_or((it, 0), |by| (rest, by))
            }
            _ => (it, 0),
        });
        let mut choose = |at: i128, here: NodeId, otherwise: NodeId| {
            let Some((position, by)) = position.filter(|_| here != otherwise) else { return here };
            let at = self.builder.body.constant(NARROW, at - by);
            let is_here = self.builder.compare(Predicate::Equal, position, at, place);
            self.builder.select(is_here, [here, otherwise], place)
        };
        if node.op == Op::Store {
            for (at, first) in it.starts() {
                values.insert(first, choose(at, node.operands[0], values[&first]));
            }
        } else {
            let mut all = it.starts().map(|(at, first)| (at, values[&first]));
            let first = all.next().expect("it has a position").1;
            self.edits
                .replace(it.user, all.fold(first, |rest, (at, value)| choose(at, value, rest)));
        }
    }
}
