//! Finds the variables that a pointer may be, through the callers of internal functions.

use inkwell::module::Linkage;
use inkwell::values::{BasicValue, InstructionOpcode, IntValue};
use rustc_hash::FxHashSet;

use super::types::TypeReader;
use super::value::RawValue;
use super::{Function, ffi};
use crate::ir::{Declaration, Shape, Type};

/// What each call passes for an argument. None if it is no argument, or if the function may have
/// other callers.
fn passed(argument: RawValue<'_>) -> Option<Vec<RawValue<'_>>> {
    let (callee, position) = argument.parameter()?;
    matches!(callee.get_linkage(), Linkage::Internal | Linkage::Private).then_some(())?;
    std::iter::successors(callee.as_global_value().get_first_use(), |used| used.get_next_use())
        .map(|used| {
            let user = RawValue::user(used).instruction()?;
            let is_call = RawValue::from(user).call()?.get_called_fn_value() == Some(callee)
                && user.get_operand_use(user.get_num_operands() - 1) == Some(used);
            RawValue::from(user).operands().nth(position).filter(|_| is_call)
        })
        .collect()
}

/// How many elements an `alloca` holds. 0 if that is unknown.
fn length(alloca: RawValue) -> u64 {
    let count = || IntValue::try_from(alloca.operands().next()?.basic()?).ok();
    count().and_then(|count| count.get_sign_extended_constant()?.try_into().ok()).unwrap_or(0)
}

pub fn declaration<'a>(function: &'a Function<'a>, root: RawValue<'a>) -> Option<Declaration> {
    let (mut reader, mut objects) = (TypeReader::new(function), Vec::new());
    let (mut pending, mut seen) = (vec![(root, 0)], FxHashSet::default());
    while let Some((pointer, offset)) = pending.pop() {
        if !seen.insert((pointer, offset)) {
            continue;
        } else if pointer.variable().is_some() {
            objects.push((reader.read(pointer.pointee()?), offset));
        } else if pointer.opcode() == Some(InstructionOpcode::Alloca) {
            let element = reader.read(pointer.pointee()?);
            let several = |length| Type { shape: Shape::Array { element, length }, bytes: None };
            objects.push(match length(pointer) {
                1 => (element, offset),
                length => (reader.types.add(several(length)), offset),
            });
        } else if seen.len() > MAX_POINTERS {
            return None;
        } else {
            for value in passed(pointer)? {
                let mut more = 0;
                let base = unsafe { ffi::gepsink_strip_offsets(function.run, value, &mut more) };
                pending.push((base, offset + i128::from(more)));
            }
        }
    }
    Some(Declaration { types: reader.types, objects })
}

/// A recursive function may pass itself ever more pointers.
const MAX_POINTERS: usize = 256;
