//! Computes in 32 bits what fits in them, and what only its low bits are wanted of.
//!
//! ```text
//!   %row = udiv i64 %i, %n           ; both fit      %row = udiv i32 low(%i), low(%n)
//!   %k = mul i64 %row, 12                       =>   %k = mul i32 %row, 12
//!   icmp slt i64 %k, %m              ; both fit      icmp ult i32 %k, low(%m)
//! ```
//!
//! `low(v)` is the low 32 bits of `v` wherever `v` is not poison. Those of a sum, a product, a bitwise
//! operation, a left shift, a select or a phi follow from those of its operands, whatever wraps. Right
//! shifts, divisions, minima and compares need operands that fit, at their own place. A use at which
//! `v` fits reads an extension of `low(v)`, which is `v`.
//!
//! A new division has the old one's place. Its divisor is zero only if the old one is, and it is not
//! -1 if the division is signed.

use crate::emit::{Builder, Edits};
use crate::facts::Interval;
use crate::facts::NARROW;
use crate::ir::{Binary, Cast, NodeId, Op, Place, Predicate, Target};
use crate::plan::stage::{Draft, Stage};

/// Whether ranges fit as signed, if they don't as unsigned. None if they fit neither way.
fn fit(ranges: &[Interval]) -> Option<bool> {
    [false, true].into_iter().find(|&signed| ranges.iter().all(|it| it.fits(NARROW, signed)))
}

#[derive(Clone, Copy, Default)]
struct Demand {
    low: bool,
    /// Some use needs all its bits, so its low ones are had for nothing.
    whole: bool,
}

struct Narrower<'a> {
    stage: &'a Stage<'a>,
    builder: Builder<'a>,
    demands: Vec<Demand>,
    lows: Vec<Option<NodeId>>,
}

pub fn narrow(stage: &Stage) -> Draft {
    let (body, count) = (stage.body, stage.body.len());
    let (demands, lows) = (vec![Demand::default(); count], vec![None; count]);
    let mut it = Narrower { stage, builder: stage.builder(), demands, lows };
    it.find_demands();

    let is_lowered = |id: &NodeId| it.demands[id.index()].low && !it.demands[id.index()].whole;
    let lowered: Vec<_> = stage.order.iter().copied().filter(is_lowered).collect();
    for &id in &lowered {
        it.lows[id.index()] = Some(it.lower(id));
    }
    for &phi in lowered.iter().filter(|&&id| body[id].op == Op::Phi) {
        for (index, &value) in body[phi].operands.iter().enumerate() {
            let low = it.low(value, body.place_of_use(phi, index));
            it.builder.body.set_operand(it.lows[phi.index()].expect("it was made"), index, low);
        }
    }
    let mut edits = Edits::default();
    for &user in &stage.order {
        it.serve(user, &mut edits);
    }
    let remarks = stage.remark("Narrowed", &lowered, "operations that take 32 bits instead of 64");
    Draft { body: edits.apply(it.builder.body), remarks }
}

impl Narrower<'_> {
    fn is_wide(&self, id: NodeId) -> bool {
        self.stage.facts.is_ranged(id) && self.stage.width(id) > NARROW
    }

    /// What a wide value is an extension of, and whether a signed one.
    fn extended(&self, id: NodeId) -> Option<(NodeId, bool)> {
        let node = &self.stage.body[id];
        let Op::Cast(cast @ (Cast::SExt | Cast::ZExt)) = node.op else { return None };
        (!self.is_wide(node.operands[0])).then_some((node.operands[0], cast == Cast::SExt))
    }

    fn operands(&self, id: NodeId) -> [Interval; 2] {
        [0, 1].map(|index| self.stage.facts.operand(id, index))
    }

    /// The operation on low bits that gives the low bits of a wide result, or a compare's result.
    fn lowering(&self, id: NodeId) -> Option<Op> {
        use Binary::*;
        let node = &self.stage.body[id];
        let op = match node.op {
            Op::Binary(op) | Op::Divide(op) => op,
            Op::Compare(how) => {
                let signed = fit(&self.operands(id))?;
                return Some(Op::Compare(if signed { how } else { unsigned(how) }));
            }
            Op::Phi => return self.takes_new_operands(id).then_some(Op::Phi),
            Op::Select => return Some(Op::Select),
            _ => return None,
        };
        let [a, b] = self.operands(id);
        let is_short = b.min >= 0 && b.max < NARROW.into();
        Some(Op::Binary(match (op, fit(&[a, b])) {
            (Add | Sub | Mul | And | Or | Xor, _) => op,
            (Shl, _) if is_short => Shl,
            (LShr | AShr, Some(false)) if is_short => LShr,
            (AShr, Some(true)) if is_short => AShr,
            (SMin | UMin, Some(false)) => UMin,
            (SMax | UMax, Some(false)) => UMax,
            (SMin | UMin | SMax | UMax, Some(true)) => op,
            (UDiv | SDiv, Some(false)) => UDiv,
            (URem | SRem, Some(false)) => URem,
            (SDiv | SRem, Some(true)) if b.min >= 0 => op,
            (UDiv | URem, _) if self.is_clamped(id) => op,
            _ => return None,
        }))
    }

    /// Whether there is a place before each of its operands' uses for another value.
    fn takes_new_operands(&self, id: NodeId) -> bool {
        let body = self.stage.body;
        let is_ready = |(index, &value): (usize, &NodeId)| {
            let end = body.place_of_use(id, index);
            value != end.before && body.cfg[end.block].is_reachable()
        };
        body[id].op != Op::Phi
            || !body.is_trivial_phi(id) && body[id].operands.iter().enumerate().all(is_ready)
    }

    /// A dividend below the largest word has the same quotient by that as by anything larger.
    fn is_clamped(&self, id: NodeId) -> bool {
        let [a, b] = self.operands(id);
        matches!(self.stage.body[id].op, Op::Divide(Binary::UDiv | Binary::URem))
            && (a.min >= 0 && a.max < u32::MAX.into())
            && !b.fits(NARROW, false)
    }

    /// Whether it is a narrow value that needs only the low bits of wide ones.
    fn reads_low_bits(&self, id: NodeId) -> bool {
        let node = &self.stage.body[id];
        match node.op {
            Op::Cast(Cast::Trunc) => !self.is_wide(id) && self.is_wide(node.operands[0]),
            Op::Compare(_) => self.is_wide(node.operands[0]) && self.lowering(id).is_some(),
            _ => false,
        }
    }

    fn find_demands(&mut self) {
        let Stage { body, facts, .. } = *self.stage;
        // An instruction, and whether it is to be computed from low bits.
        let users =
            self.stage.order.iter().filter(|&&id| !self.is_wide(id) || !body[id].op.is_pure());
        let mut pending: Vec<_> = users.map(|&id| (id, self.reads_low_bits(id))).collect();
        while let Some((user, is_lowered)) = pending.pop() {
            let can_change = self.takes_new_operands(user);
            for (index, &value) in body[user].operands.iter().enumerate() {
                if !self.is_wide(value)
                    || body[value].place.is_none()
                    || self.extended(value).is_some()
                {
                    continue;
                }
                let wants_low = match is_lowered {
                    true => {
                        !(index == 1 && body[user].op.division().is_some() && self.is_clamped(user))
                    }
                    false => {
                        !is_foldable(self.stage, user, value)
                            && fit(&[facts.operand(user, index)]).is_some()
                    }
                };
                let is_low = wants_low && can_change && self.lowering(value).is_some();
                let demand = &mut self.demands[value.index()];
                if !std::mem::replace(
                    if is_low { &mut demand.low } else { &mut demand.whole },
                    true,
                ) {
                    pending.push((value, is_low));
                }
            }
        }
    }

    fn low(&mut self, value: NodeId, place: Place) -> NodeId {
        if let Some(constant) = self.stage.body.constant_value(value) {
            return self.builder.body.constant(NARROW, constant);
        }
        let (source, signed) = self.extended(value).unwrap_or((value, false));
        self.lows[value.index()]
            .unwrap_or_else(|| self.builder.resize(source, NARROW, signed, place))
    }

    fn lower(&mut self, id: NodeId) -> NodeId {
        let (node, place) = (&self.stage.body[id], self.stage.body.place(id));
        let op = self.lowering(id).expect("only such values are lowered");
        if op == Op::Phi {
            return self.builder.body.add_phi_beside(id, NARROW);
        }
        let mut operands = node.operands.clone();
        for operand in &mut operands[usize::from(op == Op::Select)..] {
            *operand = self.low(*operand, place);
        }
        match op {
            Op::Binary(division) if op.division().is_some() => {
                if self.is_clamped(id) {
                    operands[1] = self.clamped(node.operands[1], operands[1], place);
                }
                self.builder.divide(division, operands[0], operands[1], place)
            }
            Op::Compare(_) => self.builder.make(op, node.ty, &operands, place),
            _ => self.builder.make(op, self.builder.body[operands[1]].ty, &operands, place),
        }
    }

    /// The low word of a value that has no other, or else the largest word.
    fn clamped(&mut self, value: NodeId, low: NodeId, place: Place) -> NodeId {
        let builder = &mut self.builder;
        let bits = builder.body.constant(self.stage.width(value), NARROW.into());
        let high = builder.binary(Binary::LShr, value, bits, place);
        let high = builder.resize(high, NARROW, false, place);
        let [zero, largest] = [0, -1].map(|word| builder.body.constant(NARROW, word));
        let fits = builder.compare(Predicate::Equal, high, zero, place);
        builder.select(fits, [low, largest], place)
    }

    /// Gives an instruction that stays the narrow values that it can use.
    fn serve(&mut self, user: NodeId, edits: &mut Edits) {
        let Stage { body, facts, .. } = *self.stage;
        let node = &body[user];
        if self.reads_low_bits(user) {
            let (place, width) = (body.place(user), self.stage.width(user));
            let value = match node.op {
                Op::Compare(_) => self.lower(user),
                _ => self.low(node.operands[0], place),
            };
            return edits.replace(user, self.builder.resize(value, width, false, place));
        }
        let goes = self.is_wide(user) && node.op.is_pure() && !self.demands[user.index()].whole;
        if goes || !self.takes_new_operands(user) {
            return;
        }
        // One instruction multiplies two words into 64 bits, if both are extended alike.
        let is_product = self.is_wide(user) && node.op == Op::Binary(Binary::Mul);
        let alike = is_product.then(|| fit(&self.operands(user))).flatten();
        for (index, &value) in node.operands.iter().enumerate() {
            let is_known = match self.extended(value) {
                Some((_, signed)) => alike.is_none_or(|wanted| wanted == signed),
                None => body.constant_value(value).is_some(),
            };
            if self.is_wide(value)
                && (self.lows[value.index()].is_some() || is_product && !is_known)
                && let Some(signed) = alike.or(fit(&[facts.operand(user, index)]))
            {
                let place = body.place_of_use(user, index);
                let low = self.low(value, place);
                edits.set_operand(
                    user,
                    index,
                    self.builder.resize(low, self.stage.width(value), signed, place),
                );
            }
        }
    }
}

/// Whether it is an index that ends in a constant. The back end moves a sum's into the access, and ptxas a
/// shift into the element's size, only if the index is as wide as the address.
fn is_foldable(Stage { body, oracle, .. }: &Stage, user: NodeId, value: NodeId) -> bool {
    let folds = match body[value].op {
        Op::Binary(Binary::Add | Binary::Or) => true,
        Op::Binary(Binary::Shl) => oracle.target() == Target::Nvptx,
        _ => false,
    };
    folds
        && matches!(body[user].op, Op::Gep(_))
        && body.constant_value(body[value].operands[1]).is_some()
}

/// The predicate for operands that are not negative, and may have a word's top bit.
fn unsigned(predicate: Predicate) -> Predicate {
    match predicate {
        Predicate::Less { .. } => Predicate::Less { signed: false },
        Predicate::LessOrEqual { .. } => Predicate::LessOrEqual { signed: false },
        Predicate::Greater { .. } => Predicate::Greater { signed: false },
        Predicate::GreaterOrEqual { .. } => Predicate::GreaterOrEqual { signed: false },
        equality => equality,
    }
}
