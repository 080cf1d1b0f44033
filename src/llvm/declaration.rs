//! Finds the variables that a pointer may be, through the callers of internal functions.

use super::sys::LLVMLinkage::{LLVMInternalLinkage, LLVMPrivateLinkage};
use super::sys::core::*;
use super::sys::prelude::{LLVMUseRef, LLVMValueRef};
use rustc_hash::FxHashSet;

use super::types::TypeReader;
use super::{Function, ffi};
use crate::ir::{Declaration, Shape, Type};

/// What each call passes for an argument. None if the function may have other callers.
fn passed(argument: LLVMValueRef) -> Option<Vec<LLVMValueRef>> {
    unsafe {
        let callee = LLVMGetParamParent(argument);
        matches!(LLVMGetLinkage(callee), LLVMInternalLinkage | LLVMPrivateLinkage).then_some(())?;
        let position =
            (0..LLVMCountParams(callee)).find(|&at| LLVMGetParam(callee, at) == argument)?;
        let present = |used: LLVMUseRef| (!used.is_null()).then_some(used);
        let uses = std::iter::successors(present(LLVMGetFirstUse(callee)), |&used| {
            present(LLVMGetNextUse(used))
        });
        uses.map(|used| {
            let call = LLVMGetUser(used);
            let is_call = !LLVMIsACallInst(call).is_null()
                && LLVMGetOperandUse(call, LLVMGetNumOperands(call).cast_unsigned() - 1) == used
                && LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee);
            is_call.then(|| LLVMGetOperand(call, position))
        })
        .collect()
    }
}

pub fn declaration<'a>(function: &'a Function<'a>, root: LLVMValueRef) -> Option<Declaration> {
    let (mut reader, mut objects) = (TypeReader::new(function), Vec::new());
    let (mut pending, mut seen) = (vec![(root, 0)], FxHashSet::default());
    while let Some((pointer, offset)) = pending.pop() {
        unsafe {
            if !seen.insert((pointer, offset)) {
                continue;
            } else if !LLVMIsAGlobalVariable(pointer).is_null() {
                objects.push((reader.read(LLVMGlobalGetValueType(pointer)), offset));
            } else if !LLVMIsAAllocaInst(pointer).is_null() {
                let (element, count) =
                    (reader.read(LLVMGetAllocatedType(pointer)), LLVMGetOperand(pointer, 0));
                let mut length = ffi::Wide::default();
                if !LLVMIsAConstantInt(count).is_null()
                    && LLVMGetIntTypeWidth(LLVMTypeOf(count)) <= 64
                {
                    ffi::gepsink_constant_value(count, &mut length);
                }
                let several =
                    |length| Type { shape: Shape::Array { element, length }, bytes: None };
                objects.push(match u64::try_from(i128::from(length)).unwrap_or(0) {
                    1 => (element, offset),
                    length => (reader.add(several(length)), offset),
                });
            } else if LLVMIsAArgument(pointer).is_null() || seen.len() > MAX_POINTERS {
                return None;
            } else {
                for value in passed(pointer)? {
                    let mut more = 0;
                    let base = ffi::gepsink_strip_offsets(function.run, value, &mut more);
                    pending.push((base, offset + i128::from(more)));
                }
            }
        }
    }
    Some(Declaration { types: reader.types, objects })
}

/// A recursive function may pass itself ever more pointers.
const MAX_POINTERS: usize = 256;
