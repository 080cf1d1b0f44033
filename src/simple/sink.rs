//! Moves constant GEPs to the tail of their chain: `(p + C) + x` is `(p + x) + C`.
//!
//! ```text
//! %c = gep half, %p, 512          %x.base = gep half, %p, %a
//! %x = gep half, %c, %a      =>   %y.base = gep half, %x.base, %b
//! %y = gep half, %x, %b           %y      = gep half, %y.base, 512
//! ```
//!
//! Every GEP behind a constant one is restated as a base and one constant GEP, at its own
//! place. Its successors build on that base, and its other users get the constant GEP.
//! Afterwards no GEP has a constant one as its base, so a second run finds nothing.

use rustc_hash::FxHashMap;

use super::constant::{sum, without_zero};
use super::gep::Gep;
use crate::address::Decomposer;
use crate::emit::flags;
use crate::ir::{Body, NodeId};

pub fn sink(decomposer: &mut Decomposer) -> Body {
    let mut body = decomposer.body.clone();
    // The constant GEP that a pointer ends in.
    let mut tails: FxHashMap<NodeId, Gep> = FxHashMap::default();
    let mut replacements = Vec::new();
    for (id, gep) in Gep::all(decomposer) {
        let is_instruction = body[id].place.is_some();
        let tail = match tails.get(&gep.base) {
            Some(inner) if gep.is_constant() => sum(&mut body, inner, &gep),
            Some(inner) if is_instruction => swap(&mut body, inner, gep, id),
            _ => {
                if gep.is_constant() {
                    tails.insert(id, gep);
                }
                continue;
            }
        };
        if is_instruction {
            replacements.push((id, tail.emit(&mut body, id)));
        }
        tails.insert(id, tail);
    }
    body.replace_all(replacements);
    body
}

/// Emits `variable` on the base of `constant`, and returns the constant GEP that must follow.
fn swap(body: &mut Body, constant: &Gep, variable: Gep, id: NodeId) -> Gep {
    let moved = without_zero(constant, &variable).unwrap_or_else(|| {
        let flags = flags::swapped(&constant.passage(), &variable.passage());
        Gep { base: constant.base, flags, ..variable }
    });
    Gep { base: moved.emit(body, id), flags: moved.flags, ..constant.clone() }
}
