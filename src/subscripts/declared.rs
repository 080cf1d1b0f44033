//! The array that an address is in, by the type that its root was declared with.

use super::{ArrayShape, coefficients, constant, gcd};
use crate::address::{Decomposer, EXACT, Form};
use crate::ir::{self, Declaration, Limit, TypeId, Types};

pub struct Array {
    /// In bytes from the root. It has terms if the array is in an element of another.
    pub start: Form,
    pub shape: ArrayShape,
}

/// The lengths of the arrays that a type directly nests, and their element. A struct that only
/// wraps an array counts as that array.
fn dimensions(types: &Types, mut ty: TypeId) -> (Vec<u64>, TypeId) {
    let mut lengths = Vec::new();
    loop {
        ty = match &types[ty].shape {
            &ir::Shape::Array { element, length } => {
                lengths.push(length);
                element
            }
            ir::Shape::Struct(members)
                if members.len() == 1 && types[members[0].1].bytes == types[ty].bytes =>
            {
                members[0].1
            }
            _ => return (lengths, ty),
        };
    }
}

/// The member that some bytes reach into. A variable index may start before its array.
fn member(
    decomposer: &Decomposer,
    types: &Types,
    members: &[(u64, TypeId)],
    bytes: &Form,
) -> Option<(u64, TypeId)> {
    let bounds = decomposer.terms.bounds(bytes);
    let distance = |&(start, ty): &(u64, TypeId)| {
        let span =
            i128::from(start)..i128::from(start) + i128::from(types[ty].bytes.unwrap_or(0).max(1));
        let holds_all =
            bounds.is_some_and(|bounds| span.contains(&bounds.min) && span.contains(&bounds.max));
        let (lengths, element) = dimensions(types, ty);
        let size = i128::from(types[element].bytes.unwrap_or(0));
        let stride = |inner: usize| {
            lengths[inner..].iter().fold(size, |bytes, &length| bytes.saturating_mul(length.into()))
        };
        let strides: Vec<_> = (1..=lengths.len()).map(stride).collect();
        let misfits =
            coefficients(bytes).filter(|step| !strides.contains(&step.saturating_abs())).count();
        // `b[i - 1]` is likelier than `a[i + 15]`.
        let nearest = if bytes.terms.is_empty() {
            bytes.offset.clamp(span.start, span.end - 1)
        } else {
            span.start
        };
        (!holds_all, misfits, bytes.offset.abs_diff(nearest))
    };
    let can_be = |member: &&(u64, TypeId)| {
        bytes.terms.is_empty()
            || matches!(types[member.1].shape, ir::Shape::Array { .. } | ir::Shape::Struct(_))
    };
    members.iter().filter(can_be).copied().min_by_key(distance)
}

/// The innermost array that holds an access of `size` at `bytes` from the root.
fn find_in(
    decomposer: &Decomposer,
    types: &Types,
    (mut ty, offset): (TypeId, i128),
    bytes: &Form,
    size: Option<u64>,
) -> Option<Array> {
    let (mut start, mut found) = (constant(offset.wrapping_neg()), None);
    for _ in 0..Limit::Nesting.most() {
        let (lengths, element) = dimensions(types, ty);
        let stride = i128::from(types[element].bytes.filter(|&bytes| bytes > 0)?);
        // Bytes that are accessed in larger units, and one dimension of any length, say nothing.
        let is_untyped =
            matches!(lengths[..], [length] if length == 0 || stride == 1 && size > Some(1));
        if let Some((&outermost, inner)) =
            lengths.split_first().filter(|_| !is_untyped && !lengths[1..].contains(&0))
        {
            let extents = inner.iter().map(|&length| constant(length.into())).collect();
            let shape = ArrayShape {
                outermost: Some(outermost).filter(|&length| length > 0),
                extents,
                element: stride,
            };
            found = Some(Array { start: start.clone(), shape });
        }
        let ir::Shape::Struct(members) = &types[element].shape else { break };
        if !lengths.is_empty() {
            let rest = bytes.plus(-1, &start);
            let whole = |sum: Form, &(term, step): &(_, i128)| {
                sum.plus(step - step % stride, &Form::term(EXACT, term))
            };
            start = rest.terms.iter().fold(
                start.shifted(rest.offset.wrapping_sub(rest.offset.rem_euclid(stride))),
                whole,
            );
        }
        let Some((offset, inner)) = member(decomposer, types, members, &bytes.plus(-1, &start))
        else {
            break;
        };
        (start, ty) = (start.shifted(offset.into()), inner);
    }
    found
}

/// None unless everything that the root may be gives the same shape.
pub fn find(
    decomposer: &Decomposer,
    declaration: &Declaration,
    bytes: &Form,
    size: Option<u64>,
) -> Option<Array> {
    let mut arrays = declaration
        .objects
        .iter()
        .map(|&object| find_in(decomposer, &declaration.types, object, bytes, size));
    let first = arrays.next()??;
    arrays
        .all(|other| {
            other.is_some_and(|other| (&other.start, &other.shape) == (&first.start, &first.shape))
        })
        .then_some(first)
}

/// The shape with smaller elements, if an access steps by less than one.
pub fn refined(mut shape: ArrayShape, forms: &[&Form]) -> ArrayShape {
    let element = forms.iter().flat_map(|form| coefficients(form)).fold(shape.element, gcd);
    let parts = shape.element / element;
    match shape.extents.last_mut() {
        Some(innermost) => *innermost = innermost.scaled(parts),
        None => {
            shape.outermost = shape.outermost.and_then(|length| length.checked_mul(parts as u64))
        }
    }
    ArrayShape { element, ..shape }
}
