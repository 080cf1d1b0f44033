//! AMDGPU: multiplies in 24 bits, where that is quicker than in 32.
//!
//! ```text
//!   mul i32 %row, %n     ; both in [0, 2^24)   =>   mul i32 (%row & 0xffffff), (%n & 0xffffff)
//! ```
//!
//! The masks change nothing in that range. They tell the back end of it, which then drops them.

use crate::emit::Edits;
use crate::facts::Interval;
use crate::facts::NARROW;
use crate::ir::{Binary, Op, Target};
use crate::plan::cost::MASK;
use crate::plan::stage::{Draft, Stage};

pub fn mask(stage: &Stage) -> Draft {
    let Stage { body, oracle, facts, .. } = *stage;
    let (mut builder, mut edits, mut masked) = (stage.builder(), Edits::default(), Vec::new());
    let pays = oracle.target() == Target::Amdgpu && oracle.processor().timing.multiply > 1;
    let is_short = |range| Interval { min: 0, max: MASK }.contains(range);
    for &id in stage.order.iter().filter(|&&id| pays && body[id].op == Op::Binary(Binary::Mul)) {
        let fits = body.width(id) == Some(NARROW)
            && [0, 1].into_iter().all(|it| is_short(facts.operand(id, it)));
        for (index, &value) in
            body[id].operands.iter().enumerate().filter(|_| fits && body[id].divergent)
        {
            let is_known = body.constant_value(value).is_some()
                || body.is_original(value) && is_short(oracle.stated(value).into());
            if !is_known {
                let mask = builder.body.constant(NARROW, MASK);
                edits.set_operand(
                    id,
                    index,
                    builder.binary(Binary::And, value, mask, body.place(id)),
                );
                masked.push(id);
            }
        }
    }
    masked.dedup();
    let remarks = stage.remark("Short", &masked, "products that take 24 bits");
    Draft { body: edits.apply(builder.body), remarks }
}
