//! What a guard could test: values that are small in ordinary launches, and can be had early.

use super::BITS;
use super::borders::{self, Border};
use super::neighbours::{self, Member, Neighbours};
use super::shares::{self, Share};
use crate::address::{Decomposer, Options};
use crate::facts::{Interval, NARROW, WIDE};
use crate::ir::{Binary, BlockId, Body, Callee, Cast, Flags, NodeId, Op, Place};
use crate::plan::access::{accesses, space};
use crate::plan::stage::Stage;

pub enum Subject {
    /// One on which lanes agree.
    Size {
        value: NodeId,
        signed: bool,
    },
    Centre(Neighbours),
    Inside(Border),
    Ceiling(Share),
}

pub struct Candidate {
    pub subject: Subject,
    /// The first place at which it can be tested.
    pub ready: Place,
    /// Whether all threads of a block find the same.
    pub is_agreed: bool,
    /// What it is if every size is 1, or the least that is stated of it. No real launch has less.
    pub least: i128,
}

impl Candidate {
    pub fn can_stand_at(&self, body: &Body, place: Place) -> bool {
        let is_in_line = |id: NodeId| {
            body[id]
                .place
                .is_none_or(|own| body.dominates(own, place) || body.dominates(place, own))
        };
        let follows = |it: &Member| body.dominates(place, body.place(it.user));
        body.dominates(self.ready, place)
            && match &self.subject {
                Subject::Size { value, .. } => is_in_line(*value),
                Subject::Centre(it) => it.members.iter().any(follows),
                Subject::Inside(it) => it.coordinates.members.iter().all(follows),
                Subject::Ceiling(it) => body.dominates(place, body.place(it.product)),
            }
    }
}

/// What holds for each value.
#[derive(Clone, Copy, Default)]
struct Traits {
    /// The first place to which it can be moved.
    ready: Option<Place>,
    is_agreed: bool,
    /// It is computed from a `freeze` that the function had.
    is_chosen: bool,
    least: i128,
    /// It may well be negative, since a variable is subtracted in it.
    subtracts: bool,
    /// Lanes compute with it.
    meets_lanes: bool,
    /// It is multiplied, divided or compared, and not only added.
    is_size: bool,
    is_divisor: bool,
    /// Only the high half of its product is wanted, so it is no size but a reciprocal.
    is_reciprocal: bool,
}

/// Whether an instruction gives the same anywhere, and can't fault.
fn is_timeless(stage: &Stage, id: NodeId) -> bool {
    stage.body[id].op == Op::Call(Callee::ThreadId) || stage.oracle.is_launch_constant(id)
}

/// A load that lanes agree on may go up in its block, past all that has no effect. It runs there whenever
/// it would have, and no write comes between. So may a call with a range, which may hold only where it runs.
fn traits(stage: &Stage) -> Vec<Traits> {
    let (body, entry) = (stage.body, stage.body.start_of(BlockId::new(0)));
    let mut all = vec![Traits::default(); body.len()];
    let outside = body.ids().filter(|&id| body[id].place.is_none());
    let (mut block, mut quiet) = (entry.block, Some(entry));
    for id in outside.chain(stage.order.iter().copied()) {
        let node = &body[id];
        if let Some(place) = node.place.filter(|it| it.block != block) {
            (block, quiet) = (place.block, body.after_phis(place.block));
        }
        let operands = || node.operands.iter().map(|it| all[it.index()]);
        let after = |first| operands().try_fold(first, |last: Place, it| Some(last.max(it.ready?)));
        let is_computed = node.op.is_arithmetic() || node.op == Op::Freeze;
        let has_effect = node.flags.contains(Flags::HAS_EFFECT);
        // A copy of a `freeze` may choose otherwise than the general version's does.
        let is_chosen = operands().any(|it| it.is_chosen)
            || node.op == Op::Freeze
                && matches!(body[body.place(id).before].op, Op::Freeze | Op::Vector(_));
        let is_plain_load = node.op == Op::Load && !node.divergent && !has_effect && !is_chosen;
        // A thread's id may be the same in a wave, but is not in a block.
        let is_shared = !node.divergent && node.op != Op::Call(Callee::ThreadId);
        let (ready, is_agreed) = match node.place {
            None => (Some(entry), true),
            _ if is_timeless(stage, id) && node.flags.contains(Flags::ANNOTATED) => {
                (quiet, is_shared)
            }
            _ if is_timeless(stage, id) => (Some(entry), is_shared),
            _ if is_computed => (after(entry), operands().all(|it| it.is_agreed)),
            _ if is_plain_load => (
                quiet.and_then(after),
                is_constant(body, node.operands[0]) && operands().all(|it| it.is_agreed),
            ),
            Some(own) if node.op != Op::Phi => (body.after(own.before), false),
            _ => (body.after(id), false),
        };
        quiet = if has_effect { body.after(id) } else { quiet };
        let subtracts = match node.op {
            // Taking 0 or 1 off rounds a quotient down.
            Op::Binary(Binary::Sub) if stage.facts.of(node.operands[1]).fits(1, false) => {
                all[node.operands[0].index()].subtracts
            }
            Op::Binary(Binary::Sub | Binary::Xor) => body.quotient_behind(id).is_none(),
            Op::Compare(_) => false,
            _ => is_computed && operands().any(|it| it.subtracts),
        };
        let least = if stage.facts.is_ranged(id) { least_of(stage, id, &all) } else { 0 };
        all[id.index()] = Traits {
            ready,
            is_agreed,
            is_chosen: is_chosen && is_computed,
            least,
            subtracts,
            ..Traits::default()
        };
    }
    stage.order.iter().rev().for_each(|&user| note_uses(stage, user, &mut all));
    all
}

/// Whether a pointer is into the constant space, which no thread can write.
fn is_constant(body: &Body, mut pointer: NodeId) -> bool {
    while matches!(body[pointer].op, Op::Gep(_) | Op::Cast(Cast::AddressSpace)) {
        pointer = body[pointer].operands[0];
    }
    matches!(body[pointer].op, Op::Global(_)) && body.space(pointer) == Some(space::CONSTANT)
}

fn least_of(stage: &Stage, id: NodeId, all: &[Traits]) -> i128 {
    let operand = |index: usize| all[stage.body[id].operands[index].index()].least;
    match stage.body[id].op {
        Op::Constant(value) => value,
        Op::Binary(Binary::Add) => operand(0).saturating_add(operand(1)),
        Op::Binary(Binary::Mul) => operand(0).saturating_mul(operand(1)),
        Op::Binary(Binary::Shl) => operand(0).saturating_mul(1 << operand(1).clamp(0, WIDE.into())),
        Op::Cast(Cast::SExt | Cast::ZExt) | Op::Freeze => operand(0),
        _ => stage.facts.of(id).min.max(1),
    }
}

fn note_uses(stage: &Stage, user: NodeId, all: &mut [Traits]) {
    let (body, node, own) = (stage.body, &stage.body[user], all[user.index()]);
    let is_copy = matches!(node.op, Op::Cast(_) | Op::Freeze);
    let is_high_half = matches!(node.op, Op::Binary(Binary::LShr | Binary::AShr))
        && body.constant_value(node.operands[1]) >= Some(NARROW.into());
    let measures = matches!(node.op, Op::Binary(Binary::Mul | Binary::Shl) | Op::Compare(_));
    for (index, operand) in node.operands.iter().enumerate() {
        let it = &mut all[operand.index()];
        it.meets_lanes |= node.divergent;
        it.is_size |= measures || node.op.division().is_some() || is_copy && own.is_size;
        it.is_divisor |= index == 1 && node.op.division().is_some();
        it.is_reciprocal |= match node.op {
            _ if is_high_half => body[*operand].op == Op::Binary(Binary::Mul),
            Op::Binary(Binary::Mul) => own.is_reciprocal,
            _ => is_copy && own.is_reciprocal,
        };
    }
}

/// Those that are best done without come first: centres, then what is given or loaded, and then what is
/// computed from that.
pub fn find(stage: &Stage) -> Vec<Candidate> {
    let Stage { body, oracle, facts, .. } = *stage;
    let all = traits(stage);
    let neighbours = neighbours::find(stage, &mut Decomposer::new(facts, Options::default()));
    let mut is_atom = vec![false; body.len()];
    neighbours.iter().flat_map(|it| &it.atoms).for_each(|atom| is_atom[atom.0.index()] = true);
    let of_lanes = |subject: Subject| {
        let atoms = |sums: &Neighbours| Vec::from_iter(sums.atoms.iter().map(|it| it.0));
        let inputs = match &subject {
            Subject::Inside(it) => [atoms(&it.coordinates), vec![it.limit]].concat(),
            Subject::Centre(it) => atoms(it),
            Subject::Ceiling(it) => vec![it.first, it.size],
            Subject::Size { .. } => unreachable!("it is no lane's"),
        };
        let inputs: Vec<_> = inputs.iter().map(|it| all[it.index()]).collect();
        let ready =
            inputs.iter().map(|it| it.ready).collect::<Option<Vec<_>>>()?.into_iter().max()?;
        let is_agreed = inputs.iter().all(|it| it.is_agreed);
        Some(Candidate { subject, ready, is_agreed, least: 0 })
    };

    let tests =
        stage.order.iter().copied().filter(|&id| {
            matches!(body[id].op, Op::Compare(_)) || body[id].op.division().is_some()
        });
    let is_read = body.indices(tests.chain(accesses(body, oracle).iter().map(|it| it.address)));
    let mut is_frozen = vec![false; body.len()];
    for &id in stage.order.iter().filter(|&&id| body[id].op == Op::Freeze) {
        is_frozen[body[id].operands[0].index()] = true;
    }
    let small = Interval { min: 0, max: (1 << BITS[BITS.len() - 1]) - 1 };
    let size = |value: NodeId| {
        let (node, it) = (&body[value], all[value.index()]);
        let is_product = matches!(node.op, Op::Binary(Binary::Mul | Binary::Shl));
        let is_wanted = match node.op {
            Op::Constant(_) | Op::Cast(Cast::SExt | Cast::ZExt) => false,
            op if op.is_arithmetic() => {
                it.is_divisor || !it.subtracts && (is_product || it.meets_lanes)
            }
            _ => !is_frozen[value.index()],
        };
        let is_wanted = is_wanted
            && is_read[value.index()]
            && !node.divergent
            && !it.is_reciprocal
            && facts.is_ranged(value)
            && [NARROW, WIDE].contains(&stage.width(value))
            && !small.contains(facts.of(value));
        // A lower bound may well be negative.
        let subject = Subject::Size { value, signed: is_atom[value.index()] && !it.is_size };
        let ready =
            it.ready.filter(|&ready| is_wanted && body.cfg[ready.block].innermost.is_none())?;
        Some(Candidate { subject, ready, is_agreed: it.is_agreed, least: it.least })
    };
    let values =
        body.ids().filter(|&id| body[id].place.is_none()).chain(stage.order.iter().copied());
    let (computed, given): (Vec<_>, Vec<_>) = values.partition(|&id| body[id].op.is_arithmetic());
    let sizes = given.into_iter().chain(computed).filter_map(size);
    let centres = neighbours.into_iter().map(Subject::Centre);
    centres
        .chain(borders::find(stage).into_iter().map(Subject::Inside))
        .chain(shares::find(stage).into_iter().map(Subject::Ceiling))
        .filter_map(of_lanes)
        .chain(sizes)
        .collect()
}
