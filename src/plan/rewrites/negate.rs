//! NVPTX: negates a uniform factor once. `IMAD` can only add its product, so ptxas would negate the lane's own
//! factor for each remainder.
//!
//! ```text
//!   %rest = sub i32 %i, (%row * %n)      =>      %rest = add i32 %i, (%row * -%n)
//! ```
//!
//! Both are the same modulo 2^32, and the new instructions have no flags.

use indexmap::IndexMap;

use crate::emit::Edits;
use crate::facts::NARROW;
use crate::ir::{Binary, Op, Target};
use crate::plan::cost::Costs;
use crate::plan::stage::{Draft, Stage};

pub fn negate(stage: &Stage) -> Draft {
    let Stage { body, oracle, .. } = *stage;
    if oracle.target() != Target::Nvptx {
        return body.clone().into();
    }
    let (mut builder, mut edits, mut served) = (stage.builder(), Edits::default(), Vec::new());
    let mut uses = vec![0; body.len()];
    stage.order.iter().flat_map(|&id| &body[id].operands).for_each(|it| uses[it.index()] += 1);
    let mut by_factor: IndexMap<_, Vec<_>> = IndexMap::new();
    for &id in &stage.order {
        if let (Op::Binary(Binary::Sub), &[_, product]) = (body[id].op, &body[id].operands[..])
            && body[product].op == Op::Binary(Binary::Mul)
            && body.width(id) == Some(NARROW)
            && uses[product.index()] == 1
            && let Some([factor, count]) = body.sides(product)
            && body.constant_value(factor).is_none()
        {
            by_factor.entry(factor).or_default().push((id, count));
        }
    }
    let costs = Costs::new(body, oracle, &stage.order);
    for (factor, all) in by_factor {
        let places = || all.iter().map(|it| body.place(it.0));
        let first = places().reduce(|a, b| body.common_dominator(a, b)).expect("there are some");
        let saved: u64 = places().map(|it| costs.runs(it)).sum();
        if saved <= costs.runs(builder.hoisted(first, &[factor])) {
            continue;
        }
        let zero = builder.body.constant(NARROW, 0);
        let negated = builder.binary(Binary::Sub, zero, factor, first);
        for (id, count) in all {
            let product = builder.binary(Binary::Mul, count, negated, body.place(id));
            edits.replace(id, builder.add(body[id].operands[0], product, body.place(id)));
            served.push(id);
        }
    }
    let remarks = stage.remark("Negated", &served, "products that are added and not subtracted");
    Draft { body: edits.apply(builder.body), remarks }
}
