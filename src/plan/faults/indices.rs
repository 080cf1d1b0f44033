//! Both targets: faults of the passes that take a GEP's extended index apart. Untouched code is as open to
//! them, so they are avoided only where the extension, or what it extends, has changed.
//!
//! | The back end takes | llvm-project |
//! | --- | --- |
//! | `ext(trunc(x + C))` for `ext(trunc x) + C`, if the wide sum has a flag | 221381 |
//! | `sext(x + C)` for `sext x + C`, if the GEP is `inbounds` | 183402 |
//! | `sext(x + y)` for `sext x + sext y`, if another GEP of that pointer has `sext x` | 204278 |
//! | Two GEPs of one pointer to have elements of one size, and so to be neighbours | 186671 |
//! | `sext(shl nsw x, 31)` for a product with -2^31 | 200924 |
//!
//! The last one loses its flag, and in the others what is extended is hidden.

use indexmap::{IndexMap, IndexSet};

use super::{Shield, Sight};
use crate::facts::Interval;
use crate::ir::{Binary, Cast, Flags, NodeId, Op};

pub fn protect(sight: &Sight, shield: &mut Shield) {
    let body = sight.body;
    let is_extension = |op| matches!(op, Op::Cast(Cast::SExt | Cast::ZExt));
    let geps = || sight.with_op(|op| matches!(op, Op::Gep(_)));
    let is_index = body.indices(geps());
    // Each user, with the operand that it extends.
    let mut hidden = IndexSet::new();
    for id in
        sight.with_op(is_extension).filter(|&id| sight.is_integer(id) && sight.facts.is_touched(id))
    {
        let narrow = body.written(body[id].operands[0]);
        if is_index[id.index()] && cuts_a_sum(sight, narrow) {
            hidden.insert((id, 0));
        }
        let top = Some(i128::from(sight.width(narrow)) - 1);
        if body[narrow].op == Op::Binary(Binary::Shl)
            && body.constant_value(body[narrow].operands[1]) == top
        {
            shield.builder.body.drop_flags(narrow);
        }
    }

    // For each pointer, the GEPs whose last index is extended, with the user and the operand of that.
    let mut families: IndexMap<_, Vec<_>> = IndexMap::new();
    for gep in geps() {
        for (position, &index) in body[gep].operands.iter().enumerate().skip(1) {
            let index = body.written(index);
            let (user, at) =
                if is_extension(body[index].op) { (index, 0) } else { (gep, position) };
            let narrow = body[user].operands[at];
            if body[narrow].place.is_none() && body[narrow].op != Op::Argument
                || !sight.is_integer(narrow)
                || body.width(narrow) >= body.width(gep)
            {
                continue;
            }
            let is_signed = body[user].op != Op::Cast(Cast::ZExt);
            let index = Extended { gep, used: (user, at), narrow, is_signed };
            if index.has_changed(sight) && is_split_wrongly(sight, index) {
                hidden.insert(index.used);
            }
            families.entry((body[gep].operands[0], is_signed, position)).or_default().push(index);
        }
    }
    for family in families.values().filter(|all| all.len() > 1) {
        let changed = || family.iter().filter(|it| it.has_changed(sight));
        if changed().next().is_some() && are_confused(sight, family) {
            hidden.extend(changed().map(|it| it.used));
        }
    }
    hidden.into_iter().for_each(|(user, index)| shield.hide_operand(user, index));
}

/// An index that is narrower than its GEP.
#[derive(Clone, Copy)]
struct Extended {
    gep: NodeId,
    /// The extension or the GEP, and which of its operands is `narrow`.
    used: (NodeId, usize),
    narrow: NodeId,
    is_signed: bool,
}

impl Extended {
    fn has_changed(&self, sight: &Sight) -> bool {
        let (user, at) = self.used;
        let is_as_before = |id: NodeId, position: usize| {
            let before = sight.body.is_original(id).then(|| sight.original[id].operands[position]);
            before == Some(sight.body[id].operands[position])
        };
        let last = sight.body[self.gep].operands.len() - 1;
        sight.facts.is_touched(self.narrow)
            || !is_as_before(user, at)
            || !is_as_before(self.gep, last)
    }
}

/// Whether it is the `trunc` of a sum that has a constant and a flag. Rewrites add no flag.
fn cuts_a_sum(sight: &Sight, narrow: NodeId) -> bool {
    let node = &sight.body[narrow];
    node.op == Op::Cast(Cast::Trunc) && {
        let wide = node.operands[0];
        let has_flag = sight.body[wide].flags.intersects(Flags::POISON);
        has_flag && sight.parts(wide).has_constant()
    }
}

/// The split is right if the sum does not wrap, which it can only where it ends near its least value.
fn is_split_wrongly(sight: &Sight, Extended { gep, narrow, is_signed, .. }: Extended) -> bool {
    let (body, node) = (sight.body, &sight.body[sight.body.written(narrow)]);
    let is_sum = node.op == Op::Binary(Binary::Add) && !node.flags.contains(Flags::NSW);
    let least = Interval::signed(sight.width(narrow)).min;
    let may_wrap = |constant: i128| constant > 0 && sight.facts.of(narrow).min < least + constant;
    is_signed
        && is_sum
        && body[gep].flags.contains(Flags::INBOUNDS)
        && node.operands.iter().filter_map(|&it| body.constant_value(it)).any(may_wrap)
}

/// Whether GEPs of one pointer have different elements, or signed indices whose difference may wrap.
fn are_confused(sight: &Sight, family: &[Extended]) -> bool {
    let first = family[0];
    let may_wrap = || {
        let all = family.iter().map(|it| sight.facts.of(it.narrow)).reduce(Interval::union);
        all.is_some_and(|all| all.max - all.min > Interval::signed(sight.width(first.narrow)).max)
    };
    family.iter().any(|it| sight.body[it.gep].op != sight.body[first.gep].op)
        || first.is_signed && may_wrap()
}
