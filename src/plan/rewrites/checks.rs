//! Rebases bounds checks, so that they don't keep an index live for every row.
//!
//! ```text
//!   icmp slt (%row + 16), %n          %room = ssub.sat(%n, %row)
//!   icmp slt (%row + 32), %n    =>    icmp slt 16, %room
//!                                     icmp slt 32, %room
//! ```
//!
//! If a left side is exactly `row + C`, it relates to `n` as `C` does to the integer `n - row`.
//! Saturation moves that difference only from beyond an end of the type to the end itself, so
//! it can't change how it compares with a `C` that is strictly between the ends.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::address::{Decomposer, Options};
use crate::emit::{Defined, Edits};
use crate::facts::Interval;
use crate::ir::{Binary, NodeId, Op, Predicate};
use crate::plan::addresses::Regions;
use crate::plan::stage::{Draft, Stage};
use crate::remark::Remark;

/// Fewer compares don't pay for the subtraction.
const MIN_COMPARES: usize = 3;

struct Check {
    compare: NodeId,
    /// Which operand has the constant in it.
    side: usize,
    offset: i128,
}

pub fn rebase(stage: &Stage) -> Draft {
    let body = stage.body;
    // The promise is about indices that are used. A check may be there to catch the others.
    let options = Options { recurrences: true, promised: &[] };
    let decomposer = &mut Decomposer::new(stage.facts, options);
    let (mut builder, mut remarks) = (stage.builder(), Vec::new());
    let regions = Regions::new(body);
    let mut classes: IndexMap<_, Vec<Check>, FxBuildHasher> = IndexMap::default();
    for compare in body.ids() {
        let (Op::Compare(predicate), Some(place)) = (body[compare].op, body[compare].place) else {
            continue;
        };
        let (Predicate::Less { signed }
        | Predicate::LessOrEqual { signed }
        | Predicate::Greater { signed }
        | Predicate::GreaterOrEqual { signed }) = predicate
        else {
            continue;
        };
        let operands = &body[compare].operands;
        let side = usize::from(!body[operands[0]].divergent);
        let (index, limit) = (operands[side], operands[1 - side]);
        if body[index].divergent
            && body.space(index).is_none()
            && matches!(body.width(index), Some(32 | 64))
        {
            let form = decomposer.exact(index, signed);
            let key = (form.with_offset(0), limit, signed, regions.of(place.block));
            classes.entry(key).or_default().push(Check { compare, side, offset: form.offset });
        }
    }
    let mut edits = Edits::default();
    for ((form, limit, signed, _), checks) in
        classes.into_iter().filter(|class| class.1.len() >= MIN_COMPARES)
    {
        let index = |check: &Check| body[check.compare].operands[check.side];
        let places = checks.iter().map(|check| body.place(check.compare));
        let place = places.reduce(|a, b| body.common_dominator(a, b)).expect("there are checks");
        let (ty, width) = (body[limit].ty, body.width(limit).expect("an integer"));

        // The row is an old value, since a rebuilt one might wrap.
        let defined = Defined::under(decomposer, checks.iter().map(index));
        let usable: Vec<_> = defined
            .nodes()
            .filter(|&id| body[id].ty == ty && body.is_available(id, place))
            .collect();
        let rows = usable.into_iter().map(|id| (decomposer.exact(id, signed), id));
        let Some((row_form, row)) =
            rows.filter(|row| row.0.with_offset(0) == form).min_by_key(|row| (row.0.offset, row.1))
        else {
            continue;
        };

        let room = builder.binary(
            if signed { Binary::SSubSat } else { Binary::USubSat },
            limit,
            row,
            place,
        );
        let ends = if signed { Some(Interval::signed(width)) } else { Interval::unsigned(width) }
            .expect("at most 64 bits");
        for check in &checks {
            let constant = check.offset.wrapping_sub(row_form.offset);
            if ends.min < constant && constant < ends.max {
                let mut operands = [room; 2];
                operands[check.side] = builder.body.constant(width, constant);
                let old = &body[check.compare];
                let new = builder.make(old.op, old.ty, &operands, body.place(check.compare));
                edits.replace(check.compare, new);
            }
        }
        let message = format!("{} bounds checks share one index", checks.len());
        remarks.push(Remark::passed(
            "Rebased",
            Some(body.place(checks[0].compare).before),
            message,
        ));
    }

    Draft { body: edits.apply(builder.body), remarks }
}
