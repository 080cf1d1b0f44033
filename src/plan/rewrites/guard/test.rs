//! Puts a guard's test into a body.
//!
//! What the test needs and comes later is *raised*: it moves up to the guard, for all its uses, and
//! computes there what it did. `candidates.rs` says what can. Nothing that is raised rests on the test.
//!
//! A size is frozen, or on NVPTX computed once more with no flags and from frozen values. So the test is not
//! poison. That is the size wherever the size is not poison, so it can stand for it. It may be computed from other
//! tested values, as if they were small: where one is not, the guard fails whatever the rest comes to.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::Choice;
use super::borders::Border;
use super::candidates::Subject;
use super::neighbours::Neighbours;
use super::shares::Share;
use crate::emit::Edits;
use crate::facts::{NARROW, WIDE};
use crate::ir::{Binary, Body, Cast, Flags, Guard, NodeId, Op, Place, Target};
use crate::plan::stage::Stage;

/// What lies deeper in a size is raised and frozen.
const MAX_DEPTH: u32 = 32;

struct Tester<'a> {
    stage: &'a Stage<'a>,
    body: Body,
    place: Place,
    /// The sizes to test, and whether as signed.
    wanted: IndexMap<NodeId, bool>,
    raised: IndexMap<NodeId, NodeId>,
    /// What stands for each value in a test, and is never poison.
    solid: IndexMap<NodeId, NodeId>,
}

pub fn guarded(stage: &Stage, &Choice { place, ref tests, bits }: &Choice) -> Body {
    let wanted = tests.iter().filter_map(|it| match it.subject {
        Subject::Size { value, signed } => Some((value, signed)),
        _ => None,
    });
    let (wanted, (raised, solid)) = (wanted.collect(), Default::default());
    let mut it = Tester { stage, body: stage.body.clone(), place, wanted, raised, solid };
    let tested: Vec<_> = tests.iter().map(|test| it.test(&test.subject)).collect();
    it.redirect();
    let mut edits = Edits::default();
    for (test, tested) in tests.iter().zip(tested) {
        it.serve(&test.subject, tested, bits, &mut edits);
    }
    let mut moved: Vec<_> = it.raised.values().filter_map(|&id| it.body.moved_from(id)).collect();
    moved.sort_unstable();
    it.body.guard = Some(Guard {
        place,
        bits,
        kept: kept(&stage.facts.untouched, place),
        moved,
        is_lean: false,
    });
    edits.apply(it.body)
}

/// What the general version reads of the code before it.
fn kept(untouched: &Body, place: Place) -> Vec<NodeId> {
    let is_after = untouched.blocks_after(place.block).expect("it runs once");
    let is_copied = |id: NodeId| {
        let own = untouched[id].place;
        own.is_some_and(|it| is_after[it.block.index()] || it.block == place.block && it >= place)
    };
    let read = untouched.ids().filter(|&id| is_copied(id)).flat_map(|id| &untouched[id].operands);
    let is_before =
        |id: NodeId| untouched[id].place.is_some_and(|own| untouched.dominates(own, place));
    let kept: FxHashSet<_> = read.copied().filter(|&id| is_before(id) && !is_copied(id)).collect();
    untouched.ids().filter(|id| kept.contains(id)).collect()
}

impl Tester<'_> {
    fn comes_later(&self, id: NodeId) -> bool {
        let node = &self.stage.body[id];
        node.place.is_some_and(|own| own > self.place || own == self.place && node.op != Op::Phi)
    }

    fn add(&mut self, op: Op, operands: &[NodeId]) -> NodeId {
        self.body.add(op, self.body[operands[0]].ty, operands, self.place)
    }

    fn raise(&mut self, id: NodeId) -> NodeId {
        let mut pending = vec![id];
        while let Some(&next) = pending.last() {
            let node = &self.stage.body[next];
            let is_done = |it: &NodeId| !self.comes_later(*it) || self.raised.contains_key(it);
            if is_done(&next) {
                pending.pop();
            } else if let Some(&operand) = node.operands.iter().find(|it| !is_done(it)) {
                pending.push(operand);
            } else {
                let operands: Vec<_> =
                    node.operands.iter().map(|it| *self.raised.get(it).unwrap_or(it)).collect();
                let new = self.body.add(node.op, node.ty, &operands, self.place);
                self.body.set_divergent(new, node.divergent);
                if node.op.is_pure() {
                    self.body.set_flags(new, node.flags & Flags::POISON);
                } else {
                    self.body.set_flags(new, Flags::MOVED);
                    self.body.set_origin(new, next);
                }
                self.raised.insert(next, new);
            }
        }
        *self.raised.get(&id).unwrap_or(&id)
    }

    /// A load of a launch constant loses its `noundef` if it is raised.
    fn is_defined(&self, id: NodeId) -> bool {
        let Stage { body, oracle, .. } = *self.stage;
        match body[id].op {
            Op::Constant(_) | Op::Freeze => true,
            Op::Load if self.comes_later(id) => {
                !oracle.is_launch_constant(id) && oracle.is_defined(id, id)
            }
            op if self.comes_later(id) => !op.is_pure() && oracle.is_defined(id, id),
            _ => oracle.is_defined(id, self.place.before),
        }
    }

    fn solid(&mut self, id: NodeId) -> NodeId {
        // AMD's scalar unit has time for a whole product, which the general version then need not repeat.
        self.solid_within(
            id,
            if self.stage.oracle.target() == Target::Amdgpu { 0 } else { MAX_DEPTH },
        )
    }

    fn solid_within(&mut self, id: NodeId, depth: u32) -> NodeId {
        if let Some(&known) = self.solid.get(&id) {
            return known;
        }
        let node = &self.stage.body[id];
        let mut value = if depth > 0
            && self.comes_later(id)
            && self.stage.body.is_total(id)
            && self.is_of_integers(id)
        {
            let operands: Vec<_> =
                node.operands.iter().map(|&it| self.solid_within(it, depth - 1)).collect();
            self.body.add(node.op, node.ty, &operands, self.place)
        } else {
            let raised = self.raise(id);
            if self.is_defined(id) { raised } else { self.add(Op::Freeze, &[raised]) }
        };
        if let Some(&signed) = self.wanted.get(&id) {
            value = self.add(Op::Tested { signed }, &[value]);
        }
        self.solid.insert(id, value);
        value
    }

    fn is_of_integers(&self, id: NodeId) -> bool {
        self.stage.body[id].operands.iter().all(|&it| self.stage.body.space(it).is_none())
    }

    /// A sum in its own steps, which the general version can then share, with no flags.
    fn sum(&mut self, value: NodeId, steps: &[NodeId]) -> NodeId {
        if !steps.contains(&value) {
            return self.raise(value);
        }
        let node = &self.stage.body[value];
        let op = if node.op == Op::Binary(Binary::Or) { Op::Binary(Binary::Add) } else { node.op };
        let operands = [0, 1].map(|index| self.sum(node.operands[index], steps));
        self.add(op, &operands)
    }

    fn tested(&mut self, value: NodeId) -> NodeId {
        self.add(Op::Tested { signed: false }, &[value])
    }

    fn centre(&mut self, neighbours: &Neighbours) -> NodeId {
        let value = neighbours.centre(self.stage.body, self.place).value;
        let sum = self.sum(value, &self.stage.facts.sum(value).steps);
        let frozen = self.add(Op::Freeze, &[sum]);
        self.tested(frozen)
    }

    /// A value that is tested as unsigned, once.
    fn small(&mut self, id: NodeId) -> NodeId {
        let value = self.solid(id);
        if self.wanted.get(&id) == Some(&false) { value } else { self.tested(value) }
    }

    fn with(&mut self, op: Binary, value: NodeId, constant: i128) -> NodeId {
        let constant = self.body.constant(NARROW, constant);
        self.add(Op::Binary(op), &[value, constant])
    }

    fn ceiling(&mut self, &Share { size, first, spread, shift, .. }: &Share) -> NodeId {
        let [size, first] = [size, first].map(|it| self.small(it));
        let last = self.with(Binary::Add, first, spread);
        let part = self.with(Binary::LShr, last, shift.into());
        let wide = self.body.types.integer(WIDE);
        let factors = [size, part].map(|it| match self.body[it].ty == wide {
            true => it,
            false => self.body.add(Op::Cast(Cast::ZExt), wide, &[it], self.place),
        });
        let product = self.add(Op::Binary(Binary::Mul), &factors);
        self.tested(product)
    }

    /// The product of a share, with a mask that tells of its range.
    fn masked(&mut self, product: NodeId, bits: u32) -> NodeId {
        let (node, place) = (self.body[product].clone(), self.body.place(product));
        let copy = self.body.add(node.op, node.ty, &node.operands, place);
        let mask = self.body.constant(self.stage.width(product), (1 << bits) - 1);
        self.body.add(Op::Binary(Binary::And), node.ty, &[copy, mask], place)
    }

    /// Gives the size, the centre or the ceiling.
    fn test(&mut self, subject: &Subject) -> NodeId {
        let Border { coordinates, limit, .. } = match subject {
            Subject::Size { value, .. } => return self.solid(*value),
            Subject::Centre(neighbours) => return self.centre(neighbours),
            Subject::Ceiling(share) => return self.ceiling(share),
            Subject::Inside(border) => border,
        };
        let (lowest, limit) = (self.centre(coordinates), self.solid(*limit));
        let first = coordinates.centre(self.stage.body, self.place).offset;
        let span = coordinates.members.iter().map(|it| it.offset - first).max();
        // It counts two at least, so that twice the limit less two is no less than the limit.
        let count = self.body.constant(NARROW, span.expect("there are members").max(1) + 1);
        let last = self.add(Op::Binary(Binary::Sub), &[limit, count]);
        let room = self.add(Op::Binary(Binary::Sub), &[last, lowest]);
        [limit, room].into_iter().for_each(|it| _ = self.tested(it));
        lowest
    }

    fn serve(&mut self, subject: &Subject, centre: NodeId, bits: u32, edits: &mut Edits) {
        let (neighbours, border) = match subject {
            Subject::Size { .. } => return,
            Subject::Ceiling(it) => {
                return edits.replace(it.product, self.masked(it.product, bits));
            }
            Subject::Centre(neighbours) => (neighbours, None),
            Subject::Inside(border) => (&border.coordinates, Some(border)),
        };
        let first = neighbours.centre(self.stage.body, self.place).offset;
        for member in &neighbours.members {
            let (place, offset) = (self.body.place(member.user), member.offset - first);
            if self.body.dominates(self.place, place) {
                let by = self.body.constant(NARROW, offset);
                let value = match offset {
                    0 => centre,
                    _ => self.body.add(
                        Op::Binary(Binary::Add),
                        self.body[by].ty,
                        &[centre, by],
                        place,
                    ),
                };
                match border {
                    Some(_) => edits.replace(member.user, value),
                    None => edits.set_operand(member.user, member.operand, value),
                }
            }
        }
        for &(compare, truth) in border.iter().flat_map(|it| &it.compares) {
            edits.replace(compare, self.body.constant(1, -i128::from(truth)));
        }
    }

    /// Gives what comes after the guard the tested values, and the raised ones.
    fn redirect(&mut self) {
        let before = self.stage.body;
        for user in before.ids().filter(|&id| before[id].place.is_some()) {
            for (index, operand) in before[user].operands.iter().enumerate() {
                let tested = self.solid.get(operand).filter(|_| self.wanted.contains_key(operand));
                if let Some(&new) = tested.or(self.raised.get(operand))
                    && before.dominates(self.place, before.place_of_use(user, index))
                {
                    self.body.set_operand(user, index, new);
                }
            }
        }
    }
}
