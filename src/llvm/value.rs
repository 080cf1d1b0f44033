//! Handles for every value and every type.
//!
//! inkwell has none: whatever returns one of its enums panics on a label, a token, metadata,
//! `x86_amx` or a target's own type. So the calls that may meet those are raw, and are here. What
//! they find is handed to inkwell once its class is known.

use std::marker::PhantomData;
use std::ptr::NonNull;

use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMTypeRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMType, LLVMValue};
use inkwell::types::{AnyType, AsTypeRef, BasicTypeEnum};
use inkwell::values::{
    AnyValue, AsValueRef, BasicValueEnum, BasicValueUse, CallSiteValue, FunctionValue, GlobalValue,
    InstructionOpcode, InstructionValue, PhiValue,
};

use super::ffi;
use crate::ir::MAX_WIDTH;

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RawType<'a>(NonNull<LLVMType>, PhantomData<&'a ()>);

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RawValue<'a>(NonNull<LLVMValue>, PhantomData<&'a ()>);

impl<'a, T: AnyType<'a>> From<T> for RawType<'a> {
    fn from(ty: T) -> Self {
        Self::new(ty.as_type_ref())
    }
}

impl<'a, V: AnyValue<'a>> From<V> for RawValue<'a> {
    fn from(value: V) -> Self {
        Self::new(value.as_value_ref())
    }
}

impl<'a> RawType<'a> {
    fn new(raw: LLVMTypeRef) -> Self {
        Self(NonNull::new(raw).expect("LLVM gives a type"), PhantomData)
    }

    pub fn raw(self) -> LLVMTypeRef {
        self.0.as_ptr()
    }

    pub fn basic(self) -> Option<BasicTypeEnum<'a>> {
        ffi::gepsink_is_basic_type(self).then(|| unsafe { BasicTypeEnum::new(self.raw()) })
    }

    /// An array's element, or a struct's members.
    pub fn parts(self) -> Vec<Self> {
        match self.basic() {
            Some(BasicTypeEnum::ArrayType(array)) => {
                vec![Self::new(unsafe { LLVMGetElementType(array.as_type_ref()) })]
            }
            Some(BasicTypeEnum::StructType(record)) => (0..record.count_fields())
                .map(|index| Self::new(unsafe { LLVMStructGetTypeAtIndex(self.raw(), index) }))
                .collect(),
            _ => Vec::new(),
        }
    }

    pub fn poison(self) -> RawValue<'a> {
        RawValue::new(unsafe { LLVMGetPoison(self.raw()) })
    }
}

impl<'a> RawValue<'a> {
    fn new(raw: LLVMValueRef) -> Self {
        Self(NonNull::new(raw).expect("LLVM gives a value"), PhantomData)
    }

    pub fn user(used: BasicValueUse<'a>) -> Self {
        Self::new(unsafe { LLVMGetUser(used.as_mut_ptr()) })
    }

    pub fn raw(self) -> LLVMValueRef {
        self.0.as_ptr()
    }

    pub fn ty(self) -> RawType<'a> {
        RawType::new(unsafe { LLVMTypeOf(self.raw()) })
    }

    /// `class` is one of the `LLVMIsA` functions.
    fn is(self, class: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        !unsafe { class(self.raw()) }.is_null()
    }

    pub fn is_argument(self) -> bool {
        self.is(LLVMIsAArgument)
    }

    pub fn is_inline_asm(self) -> bool {
        self.is(LLVMIsAInlineAsm)
    }

    pub fn basic(self) -> Option<BasicValueEnum<'a>> {
        ffi::gepsink_is_basic_type(self.ty()).then(|| unsafe { BasicValueEnum::new(self.raw()) })
    }

    pub fn instruction(self) -> Option<InstructionValue<'a>> {
        self.is(LLVMIsAInstruction).then(|| unsafe { InstructionValue::new(self.raw()) })
    }

    pub fn variable(self) -> Option<GlobalValue<'a>> {
        self.is(LLVMIsAGlobalVariable).then(|| unsafe { GlobalValue::new(self.raw()) })
    }

    /// The function of an argument, and the argument's position.
    pub fn parameter(self) -> Option<(FunctionValue<'a>, usize)> {
        self.is_argument().then_some(())?;
        let function = unsafe { FunctionValue::new(LLVMGetParamParent(self.raw())) }?;
        let nth = |index| unsafe { LLVMGetParam(function.as_value_ref(), index) };
        Some((function, (0..function.count_params()).position(|index| nth(index) == self.raw())?))
    }

    /// The value of a constant integer. inkwell reads only 64 bits.
    pub fn integer(self) -> Option<i128> {
        let BasicValueEnum::IntValue(integer) = self.basic()? else { return None };
        (integer.is_constant_int() && integer.get_type().get_bit_width() <= MAX_WIDTH).then(|| {
            let mut wide = ffi::Wide::default();
            unsafe { ffi::gepsink_constant_value(integer, &mut wide) };
            wide.into()
        })
    }

    /// Of an instruction or a constant expression. inkwell reads only the first, and lacks the two opcodes
    /// that LLVM 23 has for a branch.
    pub fn opcode(self) -> Option<InstructionOpcode> {
        match self.is(LLVMIsAConstantExpr) {
            true => Some(unsafe { LLVMGetConstOpcode(self.raw()) }.into()),
            false if ffi::gepsink_is_branch(self) => Some(InstructionOpcode::Br),
            false => self.instruction().map(InstructionValue::get_opcode),
        }
    }

    pub fn call(self) -> Option<CallSiteValue<'a>> {
        self.is(LLVMIsACallInst).then(|| unsafe { CallSiteValue::new(self.raw()) })
    }

    /// Of an `icmp`, which in LLVM 18 may be a constant expression.
    pub fn predicate(self) -> Option<IntPredicate> {
        (self.opcode()? == InstructionOpcode::ICmp)
            .then(|| unsafe { LLVMGetICmpPredicate(self.raw()) }.into())
    }

    /// The type that a global variable or an `alloca` holds, or that a GEP steps over.
    pub fn pointee(self) -> Option<RawType<'a>> {
        let get = match self.opcode() {
            Some(InstructionOpcode::Alloca) => LLVMGetAllocatedType,
            Some(InstructionOpcode::GetElementPtr) => LLVMGetGEPSourceElementType,
            _ if self.variable().is_some() => LLVMGlobalGetValueType,
            _ => return None,
        };
        Some(RawType::new(unsafe { get(self.raw()) }))
    }

    /// None, unless it is an instruction or a constant expression.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Self> {
        let count = self.opcode().map_or(0, |_| unsafe { LLVMGetNumOperands(self.raw()) });
        (0..count.cast_unsigned())
            .map(move |index| Self::new(unsafe { LLVMGetOperand(self.raw(), index) }))
    }

    /// Of a constant vector of so many integers, or of a shuffle's mask. inkwell has neither.
    pub fn elements(self, length: u32) -> Option<Vec<Option<i128>>> {
        let element = |index| match self.opcode() {
            Some(InstructionOpcode::ShuffleVector) => Some(
                Some(unsafe { LLVMGetMaskValue(self.raw(), index) }.into()).filter(|&it| it >= 0),
            ),
            _ if self.is(LLVMIsAConstant) => {
                let element = Self(
                    NonNull::new(unsafe { LLVMGetAggregateElement(self.raw(), index) })?,
                    self.1,
                );
                element.integer().map(Some).or(element.is(LLVMIsAUndefValue).then_some(None))
            }
            _ => None,
        };
        (0..length).map(element).collect()
    }

    /// inkwell takes only two values of one class, such as two instructions.
    pub fn replace_uses(self, with: Self) {
        unsafe { LLVMReplaceAllUsesWith(self.raw(), with.raw()) }
    }
}

/// In the order of a phi's operands. None for any other value.
pub fn incoming_blocks(value: RawValue<'_>) -> impl Iterator<Item = BasicBlock<'_>> {
    let phi = value.is(LLVMIsAPHINode).then(|| unsafe { PhiValue::new(value.raw()) });
    (0..phi.map_or(0, PhiValue::count_incoming)).filter_map(move |index| unsafe {
        BasicBlock::new(LLVMGetIncomingBlock(value.raw(), index))
    })
}

/// inkwell has only a terminator's operands, which may be tokens.
pub fn successors(block: BasicBlock<'_>) -> impl DoubleEndedIterator<Item = BasicBlock<'_>> {
    let terminator = block.get_terminator().expect("the IR is valid").as_value_ref();
    (0..unsafe { LLVMGetNumSuccessors(terminator) })
        .filter_map(move |index| unsafe { BasicBlock::new(LLVMGetSuccessor(terminator, index)) })
}
