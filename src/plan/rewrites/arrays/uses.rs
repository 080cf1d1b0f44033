//! Finds all that a function does with a private variable, and at which of its bytes.

use std::ops::Range;

use crate::facts::{Interval, NARROW};
use crate::ir::{Cast, Flags, NodeId, Op, Role, Shape, Stride, TypeId};
use crate::plan::stage::Stage;

/// A longer chain of GEPs is not followed.
const MAX_STEPS: usize = 16;
/// A larger variable, or a larger step in one, is left alone.
const MAX_BYTES: u64 = 1 << 16;

/// A pointer's distance from its root: `constant + unit * position`, where the position is a sum of indices.
#[derive(Clone, Default)]
pub struct Offset {
    pub constant: i128,
    /// Each index, and the bytes that it counts.
    pub indices: Vec<(NodeId, i128)>,
    /// Whether some GEP on the way may wrap.
    may_wrap: bool,
}

impl Offset {
    pub fn at(constant: i128) -> Self {
        Self { constant, ..Self::default() }
    }

    pub fn unit(&self) -> i128 {
        let common = |mut a: i128, mut b: i128| {
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a
        };
        self.indices.iter().map(|it| it.1).reduce(common).unwrap_or(1)
    }
}

/// A load or a store.
pub struct Use {
    pub user: NodeId,
    pub ty: TypeId,
    pub bytes: i128,
    pub offset: Offset,
    /// At any other it is undefined behaviour.
    pub positions: Range<i128>,
}

impl Use {
    /// Each position, with the first byte that it touches there.
    pub fn starts(&self) -> impl Iterator<Item = (i128, i128)> + use<> {
        let (constant, unit) = (self.offset.constant, self.offset.unit());
        self.positions.clone().map(move |it| (it, constant + it * unit))
    }
}

/// Memory that never changes, from which a variable is filled.
#[derive(Clone, Copy)]
pub struct Source {
    pub parameter: NodeId,
    pub alignment: u64,
    /// What to add to a byte's offset in the variable.
    pub shift: i128,
}

/// The one way in which many bytes of a variable are set at once: to those of a source, or else to zero.
pub struct Start {
    /// None if the caller has done it.
    pub call: Option<NodeId>,
    pub bytes: Range<i128>,
    pub source: Option<Source>,
}

pub struct Variable {
    pub root: NodeId,
    pub uses: Vec<Use>,
    pub start: Option<Start>,
    pub lifetimes: Vec<NodeId>,
}

/// The root of a pointer, and the way from there.
fn offset(stage: &Stage, mut pointer: NodeId) -> Option<(NodeId, Offset)> {
    let (body, mut offset) = (stage.body, Offset::default());
    for _ in 0..MAX_STEPS {
        match body[pointer].op {
            Op::Cast(Cast::AddressSpace) => {}
            Op::Gep(_) => {
                offset.may_wrap |= !body[pointer].flags.contains(Flags::NSW);
                for (index, stride) in body.strides(pointer) {
                    let (count, bytes) = match stride {
                        Stride::Member { offset } => (Some(1), offset),
                        Stride::Element { bytes } => (body.constant_value(index), bytes),
                    };
                    let is_near = count.is_none_or(|it| it.unsigned_abs() <= MAX_BYTES.into());
                    (bytes <= MAX_BYTES && is_near && stage.facts.is_ranged(index)).then_some(())?;
                    match count {
                        Some(count) => offset.constant += count * i128::from(bytes),
                        None => offset.indices.extend((bytes > 0).then_some((index, bytes.into()))),
                    }
                }
            }
            _ => return Some((pointer, offset)),
        }
        pointer = body[pointer].operands[0];
    }
    None
}

/// No offset wraps if the GEPs say so, or if it is small.
fn access(stage: &Stage, user: NodeId, [pointer, data]: [NodeId; 2], size: i128) -> Option<Use> {
    let (body, ty, (_, offset)) = (stage.body, stage.body[data].ty, offset(stage, pointer)?);
    let bytes = i128::from(body.types[ty].bytes.filter(|it| (1..=8).contains(it))?);
    // Any other type may have fewer bytes than it takes in an array.
    let is_plain = body.types[ty].shape == Shape::Float
        || body.types.width(ty).map(i128::from) == Some(8 * bytes);
    // Each use of undef may see another value.
    let is_undef =
        body[data].op == Op::Other && body[data].place.is_none() && body.width(data).is_some();
    let mut range = Interval::point(offset.constant);
    for &(index, bytes) in &offset.indices {
        range = range.add(stage.facts.at(index, body.place(user)).mul(Interval::point(bytes))?)?;
    }
    let is_exact = !offset.may_wrap || range.fits(NARROW, true);
    let [first, last] =
        [range.min.max(0), range.max.min(size - bytes)].map(|it| it - offset.constant);
    let positions = -(-first).div_euclid(offset.unit())..last.div_euclid(offset.unit()) + 1;
    let is_known = is_plain && !is_undef && is_exact && !positions.is_empty();
    (is_known && !body[user].flags.contains(Flags::VOLATILE)).then_some(Use {
        user,
        ty,
        bytes,
        offset,
        positions,
    })
}

fn start(stage: &Stage, call: NodeId, size: i128) -> Option<Start> {
    let body = stage.body;
    let &[to, from, length, is_volatile] = &body[call].operands[..] else { return None };
    let fixed = |pointer| {
        offset(stage, pointer).filter(|it| it.1.indices.is_empty()).map(|it| (it.0, it.1.constant))
    };
    let (first, length) = (fixed(to)?.1, body.constant_value(length)?);
    let is_within = |first: i128, size: i128| first >= 0 && length >= 0 && first + length <= size;
    (body.constant_value(is_volatile)? == 0 && is_within(first, size)).then_some(())?;
    let source = match body.constant_value(from) {
        Some(0) if stage.oracle.role(call) == Some(Role::Fill) => None,
        _ => {
            let (parameter, own) = fixed(from)?;
            let Role::Parameter { bytes, alignment, is_written: false } =
                stage.oracle.role(parameter)?
            else {
                return None;
            };
            Some(is_within(own, bytes.into()).then_some(Source {
                parameter,
                alignment,
                shift: own - first,
            })?)
        }
    };
    Some(Start { call: Some(call), bytes: first..first + length, source })
}

/// None if anything else is done with it.
fn variable(stage: &Stage, root: NodeId, users: &[Vec<(NodeId, usize)>]) -> Option<Variable> {
    let (body, mut it) =
        (stage.body, Variable { root, uses: Vec::new(), start: None, lifetimes: Vec::new() });
    let size = match stage.oracle.role(root)? {
        Role::Variable(bytes) => bytes,
        Role::Parameter { bytes, alignment, is_written: true } => {
            let source = Some(Source { parameter: root, alignment, shift: 0 });
            it.start = Some(Start { call: None, bytes: 0..bytes.into(), source });
            bytes
        }
        _ => return None,
    };
    let (size, mut pending) = (i128::from((size <= MAX_BYTES).then_some(size)?), vec![root]);
    while let Some(pointer) = pending.pop() {
        for &(user, index) in &users[pointer.index()] {
            match (body[user].op, index, stage.oracle.role(user)) {
                (Op::Gep(_) | Op::Cast(Cast::AddressSpace), 0, _) => pending.push(user),
                (Op::Load, ..) => it.uses.push(access(stage, user, [pointer, user], size)?),
                (Op::Store, 1, _) => {
                    it.uses.push(access(stage, user, [pointer, body[user].operands[0]], size)?)
                }
                (.., Some(Role::Lifetime)) => it.lifetimes.push(user),
                (_, 0, Some(Role::Copy | Role::Fill)) if it.start.is_none() => {
                    it.start = Some(start(stage, user, size)?)
                }
                _ => return None,
            }
        }
    }
    Some(it)
}

/// Those that are indexed by a variable, and whose address goes nowhere.
pub fn find(stage: &Stage) -> Vec<Variable> {
    let body = stage.body;
    let is_root = |&id: &NodeId| {
        matches!(body[id].op, Op::Other | Op::Argument)
            && body.space(id).is_some()
            && stage.oracle.role(id).is_some()
    };
    let roots: Vec<_> = body.ids().filter(is_root).collect();
    let mut users = vec![Vec::new(); body.len()];
    for user in body.ids().filter(|_| !roots.is_empty()) {
        (0..)
            .zip(&body[user].operands)
            .for_each(|(index, it)| users[it.index()].push((user, index)));
    }
    let all = roots.into_iter().filter_map(|root| variable(stage, root, &users));
    all.filter(|it| it.uses.iter().any(|it| !it.offset.indices.is_empty())).collect()
}
