//! Gives the steps of an address the order and the units in which they take the fewest instructions.
//!
//! ```text
//!   %a = gep float, %p, %column                        %a = gep float, %p, %first
//!   %b = gep float, %a, zext %row * zext %n     =>     %b = gep float, %a, %column
//!   %c = gep float, %b, %first    ; uniform            %c = gep i8, %b, zext %row * zext (4 * %n)
//! ```
//!
//! Uniform steps from a uniform pointer are made once for a wave. One instruction, `v_mad_u64_u32` or `IMAD.WIDE`,
//! multiplies two words and adds a pointer, but only if the stride counts bytes.
//!
//! The new instructions have no flags, so the address is the same sum modulo 2^64 in any order. A stride of one
//! word is scaled only if its bytes fit in a word at that place, so they don't wrap.

use crate::emit::{Builder, Edits};
use crate::facts::{Interval, NARROW, WIDE};
use crate::ir::{Binary, Cast, NodeId, Op, Place, Target};
use crate::plan::cost::Costs;
use crate::plan::stage::{Draft, Stage};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Uniform,
    /// A lane's value times a uniform stride.
    Product,
    Other,
}

/// A GEP of one index that is no constant.
#[derive(Clone, Copy)]
struct Step {
    gep: NodeId,
    index: NodeId,
    bytes: i128,
    kind: Kind,
}

/// ptxas keeps a loaded value in each lane, where scaling two words takes as long as it saves.
fn is_stride(costs: &Costs, id: NodeId) -> bool {
    matches!(costs.body[id].op, Op::Cast(Cast::SExt | Cast::ZExt)) || !costs.is_in_lanes(id)
}

fn step(costs: &Costs, gep: NodeId) -> Option<Step> {
    let body = costs.body;
    let (Op::Gep(element), &[_, index]) = (body[gep].op, &body[gep].operands[..]) else {
        return None;
    };
    let has_stride = || body.sides(index).is_some_and(|[stride, _]| is_stride(costs, stride));
    let kind = match body[index].op {
        Op::Constant(_) => return None,
        _ if !body.is_divergent_at(index, body[gep].place?.block) => Kind::Uniform,
        Op::Binary(Binary::Mul) if has_stride() => Kind::Product,
        _ => Kind::Other,
    };
    let bytes = body.types[element].bytes?.into();
    let is_wide = [gep, index].iter().all(|&it| body.width(it) == Some(WIDE));
    is_wide.then_some(Step { gep, index, bytes, kind })
}

#[derive(Clone, Copy, Default)]
struct Uses {
    count: usize,
    /// By a step of its own block that starts from it.
    is_continued: bool,
    /// The element of the steps that it indexes. Zero if they differ, or if it has another use.
    bytes: Option<i128>,
}

fn uses(Stage { body, order, .. }: &Stage, costs: &Costs) -> Vec<Uses> {
    let mut all = vec![Uses::default(); body.len()];
    for &user in order {
        let step = step(costs, user);
        for (position, &value) in body[user].operands.iter().enumerate() {
            let it = &mut all[value.index()];
            let bytes = step.filter(|_| position == 1).map_or(0, |it| it.bytes);
            it.count += 1;
            it.is_continued = it.count == 1
                && step.is_some()
                && body[value].place.is_some_and(|own| own.block == body.place(user).block);
            it.bytes = Some(if it.bytes.is_none_or(|it| it == bytes) { bytes } else { 0 });
        }
    }
    all
}

/// The offset of a product in bytes, with those in its stride.
fn scaled(stage: &Stage, builder: &mut Builder, step: Step, place: Place) -> Option<NodeId> {
    let (body, Step { index, bytes, .. }) = (stage.body, step);
    let [stride, count] = body.sides(index)?;
    let stride = match body[stride].op {
        Op::Cast(cast @ (Cast::SExt | Cast::ZExt)) => {
            let (word, signed) = (body[stride].operands[0], cast == Cast::SExt);
            let side = usize::from(stride != body[index].operands[0]);
            let range = stage.facts.operand(index, side).mul(Interval::point(bytes))?;
            (body.width(word) == Some(NARROW) && range.fits(NARROW, signed)).then_some(())?;
            let word = builder.scale(word, bytes, place);
            builder.resize(word, WIDE, signed, place)
        }
        Op::Constant(_) => return None,
        _ => builder.scale(stride, bytes, place),
    };
    Some(builder.binary(Binary::Mul, count, stride, place))
}

pub fn scale(stage: &Stage) -> Draft {
    let Stage { body, oracle, .. } = *stage;
    let (mut builder, mut edits, mut changed) = (stage.builder(), Edits::default(), Vec::new());
    let costs = &Costs::new(body, oracle, &stage.order);
    let uses = uses(stage, costs);
    // Measured in machine code: ptxas splits a first step of two bytes into a shift and a high product, and
    // `v_mad_u64_u32` can't read both a stride and a pointer from scalar registers.
    let order = match oracle.target() {
        Target::Nvptx => [Kind::Uniform, Kind::Product, Kind::Other],
        _ => [Kind::Uniform, Kind::Other, Kind::Product],
    };
    let lasts = stage.order.iter().filter(|&&id| !uses[id.index()].is_continued);
    for last in lasts.filter_map(|&id| step(costs, id)) {
        let from = |it: &Step| body[it.gep].operands[0];
        let before =
            |it: &Step| step(costs, from(it)).filter(|_| uses[from(it).index()].is_continued);
        let mut steps: Vec<_> = std::iter::successors(Some(last), before).collect();
        steps.reverse();
        let (mut address, place) = (from(&steps[0]), body.place(last.gep));
        let is_in_lanes = costs.is_in_lanes(address);
        let rank = |it: &Step| {
            let own = if is_in_lanes && it.kind == Kind::Uniform { Kind::Other } else { it.kind };
            order.iter().position(|&kind| kind == own)
        };
        let mut is_new = !steps.is_sorted_by_key(rank);
        steps.sort_by_key(rank);
        let offsets = steps.iter().map(|&it| {
            let pays = it.kind == Kind::Product
                && it.bytes > 1
                && uses[it.index.index()].bytes == Some(it.bytes);
            pays.then(|| scaled(stage, &mut builder, it, place)).flatten()
        });
        let offsets: Vec<_> = offsets.collect();
        is_new |= offsets.iter().any(Option::is_some);
        if is_new {
            for (Step { gep, index, .. }, offset) in steps.into_iter().zip(offsets) {
                address = match offset {
                    Some(offset) => builder.add(address, offset, place),
                    None => builder.make(body[gep].op, body[gep].ty, &[address, index], place),
                };
            }
            edits.replace(last.gep, address);
            changed.push(last.gep);
        }
    }
    let remarks =
        stage.remark("Strides", &changed, "addresses whose steps take another order or unit");
    Draft { body: edits.apply(builder.body), remarks }
}
