//! Adds a constant GEP to the constant steps of its neighbour in a chain.

use smallvec::{SmallVec, smallvec};

use super::gep::{Gep, Step};
use crate::emit::flags;
use crate::facts::Interval;
use crate::ir::{Body, Flags, NodeId, Shape, TypeId, wrap};

type Steps = SmallVec<[Step; 2]>;

/// The index of a struct's member has this many bits.
const MEMBER_WIDTH: u32 = 32;

/// `base + bytes`, as an `i8` GEP.
pub fn byte_offset(body: &mut Body, base: NodeId, bytes: i128, flags: Flags) -> Gep {
    let (ty, width) = (body.types.integer(8), body.width(base).expect("a pointer"));
    let steps = smallvec![element(body, ty, 1, wrap(bytes, width), width, width)];
    Gep { base, ty, steps, flags, width }
}

/// One GEP for two constant ones: in their type if they have the same, and otherwise in bytes.
pub fn sum(body: &mut Body, inner: &Gep, outer: &Gep) -> Gep {
    if let Some(only) = without_zero(inner, outer) {
        return only;
    }
    let bytes = wrap(inner.trailing_bytes().wrapping_add(outer.trailing_bytes()), inner.width);
    let typed = (inner.ty == outer.ty).then(|| whole_elements(body, outer, bytes)).flatten();
    let mut sum = match typed {
        Some(steps) => Gep { base: inner.base, steps, ..*inner },
        None => byte_offset(body, inner.base, bytes, Flags::empty()),
    };
    let tail: Vec<_> = sum.steps.iter().map(Step::bytes).collect();
    sum.flags = flags::merged(&inner.passage(), 0, &tail, &outer.passage(), false);
    sum
}

/// One GEP for a constant one and one that only ends in constants, in either order. None unless
/// the sum is the offset of an element or a member of what the last variable index selects.
pub fn absorb(body: &mut Body, inner: &Gep, outer: &Gep) -> Option<Gep> {
    let (constant, source) = if inner.is_constant() { (inner, outer) } else { (outer, inner) };
    let kept = source.variable_steps();
    if !constant.is_constant() || kept == source.steps.len() {
        return None;
    }
    if let Some(only) = without_zero(inner, outer) {
        return Some(only);
    }
    let bytes = wrap(source.trailing_bytes().wrapping_add(constant.trailing_bytes()), inner.width);
    let (head, old_tail) = source.steps.split_at(kept);
    let tail = descend(body, head.last()?.ty, bytes, old_tail, source.width)?;
    let tail_bytes: Vec<_> = tail.iter().map(Step::bytes).collect();
    let flags = flags::merged(
        &source.passage(),
        kept,
        &tail_bytes,
        &constant.passage(),
        inner.is_constant(),
    );
    let steps = head.iter().copied().chain(tail).collect();
    Some(Gep { base: inner.base, steps, flags, ..*source })
}

/// If one of two GEPs adds nothing, the other does the work of both just as it is.
pub fn without_zero(inner: &Gep, outer: &Gep) -> Option<Gep> {
    if inner.is_zero() {
        return Some(Gep { base: inner.base, ..outer.clone() });
    }
    outer.is_zero().then(|| inner.clone())
}

/// `bytes` as indices of the type of `like`. A negative offset must be whole elements: one step
/// back and another forward would visit an address that the original did not.
fn whole_elements(body: &mut Body, like: &Gep, bytes: i128) -> Option<Steps> {
    let size = body.types[like.ty].bytes?;
    let (count, rest) = (bytes.checked_div(size.into())?, bytes % i128::from(size));
    let (first, inside) = like.steps.split_first()?;
    let mut steps =
        smallvec![element(body, like.ty, size, count, body.width(first.index)?, like.width)];
    if rest != 0 {
        steps.extend(descend(body, like.ty, rest, inside, like.width)?);
    }
    Some(steps)
}

/// The steps to the element or member that starts `bytes` into `ty`. As far as the type allows,
/// there are no fewer than in `like`, and their indices have the same types.
fn descend(
    body: &mut Body,
    mut ty: TypeId,
    bytes: i128,
    like: &[Step],
    width: u32,
) -> Option<Steps> {
    let mut rest = u64::try_from(bytes).ok()?;
    let mut steps = Steps::new();
    while rest != 0 || steps.len() < like.len() {
        let is_inside = rest < body.types[ty].bytes?;
        let step = match body.types[ty].shape {
            Shape::Array { element: ty, .. } if is_inside => {
                let size = body.types[ty].bytes?;
                let old = like.get(steps.len()).filter(|old| !old.is_member);
                let preferred = old.and_then(|old| body.width(old.index)).unwrap_or(width);
                element(body, ty, size, (rest / size).into(), preferred, width)
            }
            Shape::Struct(ref members) if is_inside => {
                let position = members.partition_point(|member| member.0 <= rest) - 1;
                let member = members[position];
                Step::member(body.constant(MEMBER_WIDTH, position as i128), member)
            }
            _ => break,
        };
        rest -= step.bytes() as u64;
        ty = step.ty;
        steps.push(step);
    }
    (rest == 0).then_some(steps)
}

/// The index has `preferred` bits if `count` fits in them, and otherwise the index width.
fn element(
    body: &mut Body,
    ty: TypeId,
    size: u64,
    count: i128,
    preferred: u32,
    width: u32,
) -> Step {
    let bits = if wrap(count, preferred) == count { preferred } else { width };
    Step::element(body.constant(bits, count), Interval::point(count), size, ty)
}
