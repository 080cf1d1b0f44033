//! Keeps two versions of a kernel: one for launches whose sizes are small, and a general one.
//!
//! ```text
//!   if ((%n | %stride | %block * %threads) < 2^30)       ; once, at the entry
//!     the kernel, for the rewrites that follow to narrow
//!   else
//!     the kernel as it was
//! ```
//!
//! This rewrite comes first, since the test reads values as the untouched function computes them. It only
//! chooses what is tested. Ranges then take those values to be in [0, 2^bits), which
//! is true wherever the first version runs. They are the same for all threads of a block, so a block
//! runs one version, and meets at its barriers. They are computed from frozen leaves with no flags, in
//! the test and in that version alike, so the test is not poison and both see the same numbers.

use super::thaw::thaw;
use crate::address::{Decomposer, Options};
use crate::facts::Interval;
use crate::facts::{NARROW, WIDE};
use crate::ir::{Binary, Body, Cast, Guard, Limit, NodeId, Op};
use crate::plan::access::{Access, accesses};
use crate::plan::addresses::can_narrow;
use crate::plan::cost::Costs;
use crate::plan::stage::{Draft, Stage};
use crate::remark::Remark;

/// The limits that are tried. Lower ones leave room to count bytes in 32 bits. A limit that real
/// problems often exceed would only slow those.
const BITS: [u32; 3] = [30, 28, 26];
/// A higher limit is taken if it saves this share of what the best one does, in percent.
const NEARLY: u64 = 85;
/// A guard must promise to save this share of all instructions, in percent.
const MIN_SAVING: u64 = 3;
pub fn guard(stage: &Stage) -> Draft {
    let Some(guard) = choose(stage) else {
        return stage.body.clone().into();
    };
    let (count, bits) = (guard.values.len(), guard.bits);
    let message =
        format!("a second version runs where {count} values of the launch are below 2^{bits}");
    Draft {
        body: guarded(stage.body, guard),
        remarks: vec![Remark::passed("Guarded", None, message)],
    }
}

fn guarded(body: &Body, guard: Guard) -> Body {
    let mut edited = body.clone();
    guard.inputs(body).into_iter().for_each(|id| edited.drop_flags(id));
    edited.guard = Some(guard);
    edited
}

fn choose(stage: &Stage) -> Option<Guard> {
    let Stage { body, oracle, .. } = *stage;
    if !oracle.is_kernel() || !oracle.can_be_copied() {
        return None;
    }
    let accesses = accesses(body, oracle);
    let candidates = candidates(stage, &accesses);
    if candidates.is_empty() || !oracle.allows(Limit::Guarded, candidates.len()) {
        return None;
    }
    let below = |bits: u32| -> Vec<NodeId> {
        candidates.iter().filter(|it| it.least < 1 << bits).map(|it| it.value).collect()
    };
    let all = guarded(body, Guard { values: below(BITS[0]), bits: 0 });
    let thawed = stage.after(all, thaw).body;
    let cost = |values: &[NodeId], bits| {
        let mut body = thawed.clone();
        body.guard = Some(Guard { values: values.to_vec(), bits });
        stage.after(body, |narrow| {
            (bits == 0 || !is_meant_for_more(stage, narrow, &accesses))
                .then(|| cost(narrow, &accesses))
        })
    };
    let before = cost(&[], 0)?;
    let savings =
        BITS.map(|bits| (bits, cost(&below(bits), bits).map_or(0, |it| before.saturating_sub(it))));
    let best = savings.iter().map(|it| it.1).max()?;
    let (bits, saving) = savings.into_iter().find(|it| 100 * it.1 >= NEARLY * best)?;
    if 100 * saving < MIN_SAVING * before {
        return None;
    }
    // Each test may fail for some launch, so only those stay that gain something.
    let mut values = below(bits);
    for value in values.clone() {
        let fewer: Vec<_> = values.iter().copied().filter(|&other| other != value).collect();
        if cost(&fewer, bits).is_some_and(|it| it <= before - saving) {
            values = fewer;
        }
    }
    (!values.is_empty()).then_some(Guard { values, bits })
}

/// Whether the kernel's constants show that it is not launched with such small sizes: it would write
/// nothing, or divide an index by a size that this can't reach.
fn is_meant_for_more(general: &Stage, narrow: &Stage, accesses: &[Access]) -> bool {
    let body = general.body;
    let works = |stage: &Stage| {
        accesses
            .iter()
            .any(|it| body[it.user].op != Op::Load && stage.facts.is_live(it.place.block))
    };
    let mut divisions = general.order.iter().filter(|&&id| {
        body[id].op.division().is_some() && general.facts.is_ranged(id) && body[id].divergent
    });
    let is_out_of_reach = |&id: &NodeId| {
        let reaches = |stage: &Stage, size: i128| {
            !Interval { min: 1 - size, max: size - 1 }.contains(stage.facts.operand(id, 0))
        };
        let size = body.constant_value(body[id].operands[1]).filter(|&it| it > 0);
        size.is_some_and(|size| {
            narrow.facts.is_live(body.place(id).block)
                && reaches(general, size)
                && !reaches(narrow, size)
        })
    };
    works(general) && !works(narrow) || divisions.any(is_out_of_reach)
}

struct Candidate {
    value: NodeId,
    /// What it is if every size is 1, or the least that is stated of it. No real launch has less.
    least: i128,
}

fn least_of(stage: &Stage, id: NodeId, least: &[i128]) -> i128 {
    let operand = |index: usize| least[stage.body[id].operands[index].index()];
    match stage.body[id].op {
        Op::Constant(value) => value,
        Op::Binary(Binary::Add) => operand(0).saturating_add(operand(1)),
        Op::Binary(Binary::Mul) => operand(0).saturating_mul(operand(1)),
        Op::Binary(Binary::Shl) => operand(0).saturating_mul(1 << operand(1).clamp(0, WIDE.into())),
        Op::Cast(Cast::SExt | Cast::ZExt) => operand(0),
        _ => stage.oracle.stated(id).min.max(1),
    }
}

/// The launch constants that indices and their tests rest on, and then their products. Nothing
/// with a subtraction in it is tested: much of that is negative in ordinary launches.
fn candidates(stage: &Stage, accesses: &[Access]) -> Vec<Candidate> {
    let Stage { body, oracle, facts, .. } = *stage;
    let is_index = body.indices(accesses.iter().map(|access| access.address));
    let tests =
        stage.order.iter().copied().filter(|&id| {
            matches!(body[id].op, Op::Compare(_)) || body[id].op.division().is_some()
        });
    let is_read = body.indices(tests.chain(body.ids().filter(|id| is_index[id.index()])));

    let (mut is_fixed, mut least) = (vec![false; body.len()], vec![0; body.len()]);
    let outside = body.ids().filter(|&id| body[id].place.is_none());
    let (mut leaves, mut products) = (Vec::new(), Vec::new());
    for id in outside.chain(stage.order.iter().copied()).filter(|&id| facts.is_ranged(id)) {
        let node = &body[id];
        // What is stated of a leaf that may be poison is not true of it once it is frozen.
        let is_free = || {
            let stated = oracle.stated(id);
            stated.zeros == 0 && Interval::from(stated) == Interval::signed(stage.width(id))
        };
        let is_leaf = oracle.is_launch_constant(id) && (is_free() || oracle.is_defined(id, id));
        let subtracts = matches!(node.op, Op::Binary(Binary::Sub));
        let is_computed =
            body.is_total(id) && !subtracts && node.operands.iter().all(|it| is_fixed[it.index()]);
        is_fixed[id.index()] = is_leaf || is_computed || matches!(node.op, Op::Constant(0..));
        least[id.index()] = least_of(stage, id, &least);
        let is_small = Interval { min: 0, max: (1 << BITS[BITS.len() - 1]) - 1 }
            .contains(oracle.stated(id).into());
        if is_read[id.index()] && [NARROW, WIDE].contains(&stage.width(id)) && !is_small {
            let is_product = matches!(node.op, Op::Binary(Binary::Mul | Binary::Shl));
            leaves.extend(is_leaf.then_some(id));
            products.extend((is_computed && is_product).then_some(id));
        }
    }
    leaves
        .into_iter()
        .chain(products)
        .map(|value| Candidate { value, least: least[value.index()] })
        .collect()
}

/// The instructions that a lane runs, once all is narrowed that the ranges allow.
fn cost(stage: &Stage, accesses: &[Access]) -> u64 {
    let (body, costs) = (stage.body, Costs::once_narrowed(stage.facts));
    let lanes = stage.order.iter().filter(|&&id| body[id].divergent);
    let work: u64 = lanes.map(|&id| costs.runs(body.place(id)) * u64::from(costs.of(id))).sum();
    let decomposer = &mut Decomposer::new(stage.facts, Options::default());
    let narrow = accesses.iter().filter(|it| can_narrow(stage, decomposer, it));
    work.saturating_sub(narrow.map(|access| costs.runs(access.place)).sum())
}
