//! Drops the flags of an index that is summed on one side of a loop and used on the other, or in it.
//!
//! ```text
//!   %i = add nsw (add nsw (add nsw %x, 8), %y), %z        %i = add (add (add %x, 8), %y), %z
//!   loop ...                                         =>   loop ...
//!   %p = gep %a, sext %i                                  %p = gep %a, sext %i
//! ```
//!
//! With `nsw`, the back end takes the constant out, and sums the rest again beside the access. The
//! inputs then stay live across the loop, where one index would do. Dropping a flag only gives a value
//! where there was poison.

use crate::facts::NARROW;
use crate::ir::{Binary, Body, Cast, NodeId, Op};
use crate::plan::access::accesses;
use crate::plan::addresses::Regions;
use crate::plan::stage::{Draft, Stage};

/// Only so many of an address's instructions are looked at.
const MAX_INSTRUCTIONS: usize = 32;

pub fn drop(stage: &Stage) -> Draft {
    let Stage { body, oracle, .. } = *stage;
    let (mut edited, regions) = (body.clone(), Regions::new(body));
    for access in accesses(body, oracle) {
        let is_far =
            |&id: &NodeId| regions.of(body.place(id).block) != regions.of(access.place.block);
        let far: Vec<_> = sums(body, access.address).into_iter().filter(is_far).collect();
        let has_constant = |&id: &NodeId| body.constant_value(body[id].operands[1]).is_some();
        if far.len() > 1 && far.iter().any(has_constant) {
            far.into_iter().for_each(|id| edited.drop_flags(id));
        }
    }
    edited.into()
}

/// The narrow sums that the back end would look through.
fn sums(body: &Body, address: NodeId) -> Vec<NodeId> {
    let is_sum = |id: NodeId| matches!(body[id].op, Op::Binary(Binary::Add | Binary::Sub));
    let (mut found, mut pending) = (Vec::new(), vec![address]);
    while let Some(id) = pending.pop().filter(|_| found.len() < MAX_INSTRUCTIONS) {
        let is_followed =
            is_sum(id) || matches!(body[id].op, Op::Gep(_) | Op::Cast(Cast::SExt | Cast::ZExt));
        if is_followed && body[id].place.is_some() && !found.contains(&id) {
            found.push(id);
            pending.extend(&body[id].operands);
        }
    }
    found.retain(|&id| is_sum(id) && body.width(id) == Some(NARROW));
    found
}
