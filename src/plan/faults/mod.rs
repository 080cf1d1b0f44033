//! The last stage of every plan and simple pass: keeps valid IR out of the back ends' known faults.
//!
//! A rewrite may show the back end that a value is small, or that it ends in a constant, and so lead it
//! into a wrong shortcut that the untouched function escapes. The remedy is nearly always to *hide* a value:
//!
//! ```text
//!   %q = udiv %i, %n        =>      %h = asm "", "=v,0"(%n)
//!                                   %q = udiv %i, %h
//! ```
//!
//! The empty asm is the identity, so this stage needs no proof that the IR keeps its meaning. What each
//! file must show is that it finds every place where its fault may strike.
//!
//! What the back end sees of a value also depends on its other uses and on its block. So the faults
//! that rewrites are known to run into are avoided in all of an edited function. Those that untouched code is
//! as open to are avoided only where it has changed. `docs/design.md` lists them by version and processor.

mod bits;
mod buffers;
mod division;
mod indices;
mod parts;
mod pointers;
mod products;
mod shown;
mod wide;

use std::cell::OnceCell;

use crate::emit::{Builder, Edits, cross_lane};
use crate::facts::{Facts, NARROW, WIDE};
use crate::ir::{Binary, Body, Diff, NodeId, Op, Oracle, Place, Target};
use crate::remark::Remark;

use super::stage::Draft;

/// Why edits can't be kept.
pub type Refusal = &'static str;

/// What is known of the edited body. The costly parts are found only if a fault may be near.
struct Sight<'a> {
    original: &'a Body,
    body: &'a Body,
    oracle: &'a dyn Oracle,
    facts: &'a Facts<'a>,
    /// Whether `assume-no-wrap` is given.
    no_wrap: bool,
    shown: OnceCell<Vec<u32>>,
    parts: OnceCell<Vec<parts::Parts>>,
}

struct Shield<'a> {
    builder: Builder<'a>,
    edits: Edits,
    /// The instructions that it has changed.
    served: Vec<NodeId>,
}

/// The edits of `draft`, made safe to compile.
pub fn protect(untouched: &Facts, mut draft: Draft, no_wrap: bool) -> Result<Draft, Refusal> {
    let (original, oracle) = (&*untouched.body, untouched.oracle);
    if oracle.target() != Target::Other && !Diff::new(original, &draft.body).is_empty() {
        // The back end knows nothing of earlier bodies, and may see what the edits have shown.
        let facts = &untouched.anew(draft.body);
        let (body, (shown, parts, edits, served)) = (&*facts.body, Default::default());
        let sight = &Sight { original, body, oracle, facts, no_wrap, shown, parts };
        let builder = Builder::new(facts);
        let mut shield = Shield { builder, edits, served };

        indices::protect(sight, &mut shield);
        if oracle.target() == Target::Amdgpu {
            division::protect(sight, &mut shield);
            products::protect(sight, &mut shield);
            wide::protect(sight, &mut shield);
            bits::protect(sight, &mut shield);
            buffers::protect(sight, &mut shield);
            pointers::protect(sight, &mut shield)?;
        }
        if let Some(first) = shield.served.iter().map(|&id| body.place(id).before).min() {
            let count = shield.served.len();
            let message = format!("operands that are hidden from faults of the back end: {count}");
            draft.remarks.push(Remark::passed("Hidden", Some(first), message));
        }
        draft.body = shield.edits.apply(shield.builder.body);
    }
    match cross_lane::is_safe(original, oracle, &draft.body) {
        true => Ok(draft),
        false => Err(cross_lane::REFUSAL),
    }
}

/// Says that edits were dropped.
pub fn refused(what: &str, cause: Refusal) -> Remark {
    let name = if cause == cross_lane::REFUSAL { "CrossLane" } else { "KnownFault" };
    Remark::missed(name, None, format!("{what} is dropped, because {cause}"))
}

impl Sight<'_> {
    /// Whether it is an integer of the widths that the faults are in.
    fn is_integer(&self, id: NodeId) -> bool {
        self.facts.is_ranged(id)
    }

    fn width(&self, id: NodeId) -> u32 {
        self.facts.width(id)
    }

    /// How many low bits of an integer are known to be clear.
    fn low_zeros(&self, id: NodeId) -> u32 {
        self.facts.zeros(id).trailing_ones()
    }

    fn with_op(&self, is_wanted: impl Fn(Op) -> bool) -> impl Iterator<Item = NodeId> {
        self.facts.order.iter().copied().filter(move |&id| is_wanted(self.body[id].op))
    }
}

impl Shield<'_> {
    /// An equal integer, of which the back end knows at most that it ends in zeros. One that is uniform
    /// stays so: it is shifted by a hidden zero, since asm would have to say which kind of register holds
    /// it. A second shift, as in a later pass, can't undo the first.
    fn hidden(&mut self, value: NodeId, place: Place) -> NodeId {
        let builder = &mut self.builder;
        let (ty, width) = (builder.body[value].ty, builder.body.width(value).expect("an integer"));
        let has_register =
            builder.body[value].divergent || builder.body.constant_value(value).is_some();
        if has_register && [NARROW, WIDE].contains(&width) {
            return builder.make(Op::Opaque, ty, &[value], place);
        }
        let zero = builder.body.constant(NARROW, 0);
        let zero = builder.make(Op::Opaque, builder.body[zero].ty, &[zero], place);
        let zero = builder.resize(zero, width, false, place);
        builder.binary(Binary::Shl, value, zero, place)
    }

    fn set_operand(&mut self, user: NodeId, index: usize, value: NodeId) {
        self.edits.set_operand(user, index, value);
        self.served.push(user);
    }

    fn replace(&mut self, old: NodeId, new: NodeId) {
        self.edits.replace(old, new);
        self.served.push(old);
    }

    fn hide_operand(&mut self, user: NodeId, index: usize) {
        let body = &self.builder.body;
        let hidden = self.hidden(body[user].operands[index], body.place_of_use(user, index));
        self.set_operand(user, index, hidden);
    }
}
