//! Reads a module with LLVM's own parser. All `unsafe` code is here, and every raw pointer
//! belongs to the one context that `read` owns.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

use llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingUnordered;
use llvm_sys::LLVMIntPredicate::*;
use llvm_sys::LLVMLinkage::*;
use llvm_sys::LLVMOpcode::{self, *};
use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMGEPFlagInBounds, LLVMGEPFlagNUSW, LLVMGEPFlagNUW};
use rustc_hash::FxHashMap;

use crate::guard::VOTE;
use crate::ir::{Block, Bounds, Flags, Function, Id, Kind, Op, Step, Type, Value};
use crate::number::{Binary, Relation, is_intrinsic, mask};

/// The functions that a module defines. It may be text or bitcode.
pub fn read(bytes: &[u8]) -> Result<Vec<Function>, String> {
    unsafe {
        let context = LLVMContextCreate();
        let (data, name) = (bytes.as_ptr().cast(), c"input".as_ptr());
        let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(data, bytes.len(), name);
        let (mut module, mut error) = (null_mut(), null_mut());
        let failed =
            llvm_sys::ir_reader::LLVMParseIRInContext2(context, buffer, &mut module, &mut error);
        let result = if failed != 0 { Err(message(error)) } else { Ok(functions(module)) };
        LLVMDisposeMemoryBuffer(buffer);
        LLVMContextDispose(context);
        result
    }
}

unsafe fn message(text: *mut c_char) -> String {
    let copy = unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned();
    unsafe { LLVMDisposeMessage(text) };
    copy
}

/// What an accessor returns that gives the length on the side.
fn text(get: impl FnOnce(&mut usize) -> *const c_char) -> String {
    let mut size = 0;
    let data = get(&mut size);
    match size {
        0 => String::new(),
        _ => String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(data.cast(), size) })
            .into_owned(),
    }
}

fn name_of(value: LLVMValueRef) -> String {
    text(|size| unsafe { LLVMGetValueName2(value, size) })
}

fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> Vec<*mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), |&item| present(unsafe { next(item) })).collect()
}

fn operands(user: LLVMValueRef) -> Vec<LLVMValueRef> {
    unsafe { (0..LLVMGetNumOperands(user) as u32).map(|at| LLVMGetOperand(user, at)).collect() }
}

fn integer(constant: LLVMValueRef) -> u128 {
    let width = unsafe { LLVMGetIntTypeWidth(LLVMTypeOf(constant)) };
    if width <= 64 {
        return unsafe { LLVMConstIntGetZExtValue(constant) }.into();
    }
    let printed = unsafe { message(LLVMPrintValueToString(constant)) };
    let digits = printed.rsplit(' ').next().and_then(|digits| digits.parse::<i128>().ok());
    digits.unwrap_or(0).cast_unsigned() & mask(width.min(128))
}

/// Empty if the function lacks it.
fn attribute(function: LLVMValueRef, key: &str) -> String {
    let index = LLVMAttributeFunctionIndex;
    let found = unsafe {
        LLVMGetStringAttributeAtIndex(function, index, key.as_ptr().cast(), key.len() as u32)
    };
    if found.is_null() {
        return String::new();
    }
    text(|size| {
        let mut length = 0;
        let data = unsafe { LLVMGetStringAttributeValue(found, &mut length) };
        *size = length as usize;
        data
    })
}

fn attribute_kind(name: &str) -> u32 {
    unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

fn is_kernel(function: LLVMValueRef) -> bool {
    use llvm_sys::LLVMCallConv::*;
    let kernels = [LLVMAMDGPUKERNELCallConv, LLVMPTXKernelCallConv].map(|it| it as u32);
    kernels.contains(&unsafe { LLVMGetFunctionCallConv(function) })
}

/// The positions of a kernel's `byref` and `byval` arguments.
fn arguments_in_memory(function: LLVMValueRef) -> Vec<usize> {
    let has = |position: u32, name| unsafe {
        !LLVMGetEnumAttributeAtIndex(function, position + 1, attribute_kind(name)).is_null()
    };
    let positions = (0..unsafe { LLVMCountParams(function) }).filter(|_| is_kernel(function));
    positions.filter(|&at| has(at, "byref") || has(at, "byval")).map(|at| at as usize).collect()
}

unsafe fn functions(module: LLVMModuleRef) -> Vec<Function> {
    let mut reader = Reader {
        module,
        layout: unsafe { LLVMGetModuleDataLayout(module) },
        index_widths: index_widths(module),
        range_attributes: FxHashMap::default(),
        raw: Vec::new(),
        ids: FxHashMap::default(),
        blocks: FxHashMap::default(),
    };
    let all = list(unsafe { LLVMGetFirstFunction(module) }, LLVMGetNextFunction);
    let defined = all.into_iter().filter(|&function| unsafe { LLVMIsDeclaration(function) } == 0);
    defined.map(|function| reader.function(function)).collect()
}

/// The C API has no accessor for these. An entry is `p[space]:size:abi[:preferred[:index]]`.
fn index_widths(module: LLVMModuleRef) -> FxHashMap<u32, u32> {
    let layout = unsafe { CStr::from_ptr(LLVMGetDataLayoutStr(module)) }.to_string_lossy();
    let entry = |entry: &str| {
        let fields: Vec<_> = entry.strip_prefix('p')?.split(':').collect();
        let space = fields[0].trim_start_matches(char::is_alphabetic).parse().unwrap_or(0);
        Some((space, fields.get(4).or(fields.get(1))?.parse().ok()?))
    };
    layout.split('-').filter_map(entry).collect()
}

struct Reader {
    module: LLVMModuleRef,
    layout: LLVMTargetDataRef,
    index_widths: FxHashMap<u32, u32>,
    range_attributes: FxHashMap<LLVMAttributeRef, Option<(u128, u128)>>,
    raw: Vec<LLVMValueRef>,
    ids: FxHashMap<LLVMValueRef, Id>,
    blocks: FxHashMap<LLVMBasicBlockRef, usize>,
}

impl Reader {
    fn id(&mut self, value: LLVMValueRef) -> Id {
        *self.ids.entry(value).or_insert_with(|| {
            self.raw.push(value);
            self.raw.len() - 1
        })
    }

    fn function(&mut self, function: LLVMValueRef) -> Function {
        (self.raw, self.ids) = Default::default();
        let raw_blocks = list(unsafe { LLVMGetFirstBasicBlock(function) }, LLVMGetNextBasicBlock);
        self.blocks = raw_blocks.iter().copied().zip(0..).collect();
        let mut blocks = Vec::new();
        for block in raw_blocks {
            let start = self.raw.len();
            let instructions =
                list(unsafe { LLVMGetFirstInstruction(block) }, LLVMGetNextInstruction);
            instructions.into_iter().for_each(|instruction| _ = self.id(instruction));
            let last = unsafe { LLVMGetBasicBlockTerminator(block) };
            blocks.push(Block {
                name: name_of(unsafe { LLVMBasicBlockAsValue(block) }),
                instructions: start..self.raw.len(),
                successors: (0..unsafe { LLVMGetNumSuccessors(last) })
                    .map(|index| self.blocks[&unsafe { LLVMGetSuccessor(last, index) }])
                    .collect(),
            });
        }
        let length = self.raw.len();
        let arguments = list(unsafe { LLVMGetFirstParam(function) }, LLVMGetNextParam);
        arguments.iter().for_each(|&argument| _ = self.id(argument));
        let mut values = Vec::new();
        while let Some(&raw) = self.raw.get(values.len()) {
            let position = values.len().checked_sub(length).filter(|&at| at < arguments.len());
            let mut value = unsafe { self.value(raw, position) };
            if let Some(position) = position {
                self.add_attributes(&mut value, |kind| unsafe {
                    LLVMGetEnumAttributeAtIndex(function, position as u32 + 1, kind)
                });
            }
            values.push(value);
        }
        let triple = unsafe { CStr::from_ptr(LLVMGetTarget(self.module)) }.to_bytes();
        let mut read = Function {
            name: name_of(function),
            processor: attribute(function, "target-cpu"),
            is_amdgpu: triple.starts_with(b"amdgcn"),
            is_kernel: is_kernel(function),
            bounds: self.bounds(function),
            values,
            blocks,
        };
        crate::source::annotate(&mut read, &arguments_in_memory(function));
        read
    }

    fn bounds(&self, function: LLVMValueRef) -> Bounds {
        let numbers = |key| -> Vec<u32> {
            attribute(function, key).split(',').filter_map(|it| it.trim().parse().ok()).collect()
        };
        let mut required = numbers("nvvm.reqntid");
        unsafe {
            let (context, name) = (LLVMGetModuleContext(self.module), "reqd_work_group_size");
            let kind = LLVMGetMDKindIDInContext(context, name.as_ptr().cast(), name.len() as u32);
            let mut count = 0;
            let entries = LLVMGlobalCopyAllMetadata(function, &mut count);
            for index in 0..count as u32 {
                if LLVMValueMetadataEntriesGetKind(entries, index) == kind {
                    let node = LLVMValueMetadataEntriesGetMetadata(entries, index);
                    let sizes = operands(LLVMMetadataAsValue(context, node));
                    required = sizes.into_iter().map(|size| integer(size) as u32).collect();
                }
            }
            LLVMDisposeValueMetadataEntries(entries);
        }
        let flat = numbers("amdgpu-flat-work-group-size").pop();
        let most = numbers("nvvm.maxntid").into_iter().reduce(u32::saturating_mul);
        let block = [0, 1, 2].map(|axis| *required.get(axis).unwrap_or(&1));
        Bounds {
            threads: flat.or(most).unwrap_or(1024),
            block: (!required.is_empty()).then_some(block),
        }
    }

    unsafe fn ty(&self, ty: LLVMTypeRef) -> Type {
        const OPAQUE: Type = Type { kind: Kind::Opaque, width: 64, lanes: None };
        let (kind, width) = unsafe {
            match LLVMGetTypeKind(ty) {
                LLVMIntegerTypeKind => (Kind::Integer, LLVMGetIntTypeWidth(ty)),
                LLVMPointerTypeKind => {
                    let space = LLVMGetPointerAddressSpace(ty);
                    let width = self.index_widths.get(&space).or(self.index_widths.get(&0));
                    (Kind::Pointer { space }, *width.unwrap_or(&64))
                }
                LLVMHalfTypeKind | LLVMBFloatTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind => {
                    (Kind::Float, LLVMSizeOfTypeInBits(self.layout, ty) as u32)
                }
                LLVMVectorTypeKind => {
                    let lane = self.ty(LLVMGetElementType(ty));
                    let lanes = (lane != OPAQUE).then(|| LLVMGetVectorSize(ty));
                    return Type { lanes, ..lane };
                }
                _ => return OPAQUE,
            }
        };
        if width > 128 { OPAQUE } else { Type { kind, width, lanes: None } }
    }

    unsafe fn value(&mut self, raw: LLVMValueRef, position: Option<usize>) -> Value {
        unsafe {
            let ty = self.ty(LLVMTypeOf(raw));
            let mut value = Value {
                op: Op::Poison,
                ty,
                operands: Vec::new(),
                flags: Flags::default(),
                name: String::new(),
                ranges: Vec::new(),
                never_poison: false,
                alignment: 1,
                extent: 0,
                is_placed_here: false,
                has_effect: false,
                is_convergent: false,
                line: 0,
                source: None,
            };
            let mut inputs = Vec::new();
            value.op = if let Some(position) = position {
                value.name = name_of(raw);
                Op::Argument(position)
            } else if !LLVMIsAInstruction(raw).is_null() {
                (value.name, value.line, inputs) =
                    (name_of(raw), LLVMGetDebugLocLine(raw), operands(raw));
                self.add_metadata(&mut value, raw);
                value.has_effect = has_effect(raw);
                self.operation(raw, LLVMGetInstructionOpcode(raw), &mut value, &mut inputs)
            } else if LLVMIsPoison(raw) != 0 {
                Op::Poison
            } else if ty.is_scalar() && !LLVMIsAConstantInt(raw).is_null() {
                Op::Constant(integer(raw))
            } else if ty.is_scalar() && !LLVMIsAConstantPointerNull(raw).is_null() {
                Op::Constant(0)
            } else if !LLVMIsAGlobalValue(raw).is_null() && !name_of(raw).is_empty() {
                if !LLVMIsAGlobalVariable(raw).is_null() {
                    value.alignment = match LLVMGetAlignment(raw) {
                        0 if LLVMTypeIsSized(LLVMGlobalGetValueType(raw)) == 0 => 1,
                        0 => {
                            LLVMABIAlignmentOfType(self.layout, LLVMGlobalGetValueType(raw)).into()
                        }
                        stated => stated.into(),
                    };
                    let is_strong = matches!(
                        LLVMGetLinkage(raw),
                        LLVMExternalLinkage | LLVMInternalLinkage | LLVMPrivateLinkage
                    );
                    value.is_placed_here =
                        is_strong && LLVMIsDeclaration(raw) == 0 && LLVMGetSection(raw).is_null();
                }
                Op::Global(name_of(raw))
            } else if !LLVMIsAConstantExpr(raw).is_null()
                && matches!(LLVMGetConstOpcode(raw), LLVMGetElementPtr | LLVMAddrSpaceCast)
                && ty.is_scalar()
            {
                inputs = operands(raw);
                self.operation(raw, LLVMGetConstOpcode(raw), &mut value, &mut inputs)
            } else if let Some(lanes) =
                ty.lanes.filter(|_| !LLVMGetAggregateElement(raw, 0).is_null())
            {
                inputs = (0..lanes).map(|lane| LLVMGetAggregateElement(raw, lane)).collect();
                Op::Vector
            } else if LLVMIsAConstant(raw).is_null() {
                // A label or metadata.
                Op::Literal(String::new())
            } else {
                Op::Literal(message(LLVMPrintValueToString(raw)))
            };
            value.operands = inputs.into_iter().map(|input| self.id(input)).collect();
            value
        }
    }

    unsafe fn operation(
        &mut self,
        raw: LLVMValueRef,
        opcode: LLVMOpcode,
        value: &mut Value,
        inputs: &mut Vec<LLVMValueRef>,
    ) -> Op {
        let other = Op::Other { opcode: opcode as u32 };
        unsafe {
            value.flags = flags(raw, opcode);
            let is_exact = |input: &LLVMValueRef| self.ty(LLVMTypeOf(*input)).kind != Kind::Opaque;
            let is_understood = value.ty.kind != Kind::Opaque && inputs.iter().all(is_exact);
            let mut access = |pointer: usize, data: LLVMValueRef| {
                value.alignment = LLVMGetAlignment(raw).into();
                let bytes = self.bytes(LLVMTypeOf(data), LLVMStoreSizeOfType).unwrap_or(0);
                Op::Access {
                    opcode: opcode as u32,
                    pointer,
                    bytes,
                    volatile: LLVMGetVolatile(raw) != 0,
                }
            };
            match opcode {
                LLVMLoad => access(0, raw),
                LLVMStore => access(1, inputs[0]),
                LLVMAtomicRMW | LLVMAtomicCmpXchg => access(0, inputs[1]),
                LLVMCall => self.call(raw, value, inputs),
                LLVMBr => {
                    inputs.truncate(inputs.len() / 3);
                    Op::Branch
                }
                LLVMSwitch => {
                    inputs.truncate(1);
                    let cases = 1..LLVMGetNumSuccessors(raw);
                    Op::Switch(
                        cases.map(|case| integer(LLVMGetSwitchCaseValue(raw, case))).collect(),
                    )
                }
                LLVMAlloca => {
                    let count = if LLVMIsAConstantInt(inputs[0]).is_null() {
                        0
                    } else {
                        integer(inputs[0]) as u64
                    };
                    value.extent = count.saturating_mul(
                        self.bytes(LLVMGetAllocatedType(raw), LLVMABISizeOfType).unwrap_or(0),
                    );
                    Op::Alloca
                }
                LLVMRet => Op::Return,
                LLVMUnreachable => Op::Unreachable,
                LLVMPHI => Op::Phi(
                    (0..LLVMCountIncoming(raw))
                        .map(|edge| self.blocks[&LLVMGetIncomingBlock(raw, edge)])
                        .collect(),
                ),
                _ if !is_understood => other,
                LLVMICmp => compare(raw),
                LLVMSExt | LLVMZExt | LLVMTrunc => Op::Resize { signed: opcode == LLVMSExt },
                LLVMAddrSpaceCast => Op::SpaceCast {
                    keeps_bits: self.keeps_bits([self.ty(LLVMTypeOf(inputs[0])), value.ty]),
                },
                LLVMBitCast if !value.ty.is_pointer() => Op::BitCast,
                LLVMSelect => Op::Select,
                LLVMFreeze => Op::Freeze,
                LLVMExtractElement => Op::Extract,
                LLVMInsertElement => Op::Insert,
                LLVMShuffleVector => Op::Shuffle(
                    (0..LLVMGetNumMaskElements(raw))
                        .map(|lane| LLVMGetMaskValue(raw, lane))
                        .collect(),
                ),
                LLVMGetElementPtr => self.steps(raw, &inputs[1..]).map_or(other, Op::Gep),
                _ => binary(opcode).map_or(other, Op::Binary),
            }
        }
    }

    /// AMDGPU's flat, global and constant spaces have the same addresses, and so do a CPU's. So do
    /// NVPTX's generic and global ones: PTX gives every other space a window, and that one none.
    fn keeps_bits(&self, types: [Type; 2]) -> bool {
        let triple = unsafe { CStr::from_ptr(LLVMGetTarget(self.module)) }.to_bytes();
        match triple.starts_with(b"amdgcn") {
            true => types.iter().all(|ty| matches!(ty.kind, Kind::Pointer { space: 0 | 1 | 4 })),
            false => {
                let is_plain = |ty: &Type| matches!(ty.kind, Kind::Pointer { space: 0 | 1 });
                types[0].width == types[1].width
                    && (!triple.starts_with(b"nvptx") || types.iter().all(is_plain))
            }
        }
    }

    /// None for a scalable type.
    unsafe fn bytes(
        &self,
        ty: LLVMTypeRef,
        size: unsafe extern "C" fn(LLVMTargetDataRef, LLVMTypeRef) -> u64,
    ) -> Option<u64> {
        let mut pending = vec![ty];
        while let Some(part) = pending.pop() {
            unsafe {
                match LLVMGetTypeKind(part) {
                    LLVMScalableVectorTypeKind | LLVMTargetExtTypeKind => return None,
                    LLVMArrayTypeKind => pending.push(LLVMGetElementType(part)),
                    // The members of a struct are all scalable, or none is.
                    LLVMStructTypeKind if LLVMCountStructElementTypes(part) > 0 => {
                        pending.push(LLVMStructGetTypeAtIndex(part, 0))
                    }
                    _ => {}
                }
            }
        }
        Some(unsafe { size(self.layout, ty) })
    }

    unsafe fn steps(&self, gep: LLVMValueRef, indices: &[LLVMValueRef]) -> Option<Vec<Step>> {
        let mut ty = unsafe { LLVMGetGEPSourceElementType(gep) };
        let step = |(position, &index): (usize, &LLVMValueRef)| unsafe {
            if position > 0 && LLVMGetTypeKind(ty) == LLVMStructTypeKind {
                let member = (!LLVMIsAConstantInt(index).is_null()).then(|| integer(index))? as u32;
                let offset = LLVMOffsetOfElement(self.layout, ty, member);
                ty = LLVMStructGetTypeAtIndex(ty, member);
                return Some(Step::Member { offset });
            } else if position > 0 {
                ty = LLVMGetElementType(ty);
            }
            Some(Step::Elements { bytes: self.bytes(ty, LLVMABISizeOfType)? })
        };
        indices.iter().enumerate().map(step).collect()
    }

    unsafe fn call(
        &mut self,
        call: LLVMValueRef,
        value: &mut Value,
        inputs: &mut Vec<LLVMValueRef>,
    ) -> Op {
        unsafe {
            let callee = LLVMGetCalledValue(call);
            self.add_attributes(value, |kind| LLVMGetCallSiteEnumAttribute(call, 0, kind));
            // To one lane, a guard's vote is its own test.
            let vote = |value: &mut Value| {
                (value.has_effect, value.never_poison) = (false, false);
                Op::Resize { signed: false }
            };
            let is_vote = value.name.starts_with(VOTE);
            if !LLVMIsAInlineAsm(callee).is_null() {
                inputs.pop();
                let code = text(|size| LLVMGetInlineAsmAsmString(callee, size));
                if is_vote && code.contains("vote.sync.any.pred $0, $1,") {
                    return vote(value);
                }
                value.is_convergent =
                    ["bar.", "barrier", "shfl.", "vote."].iter().any(|it| code.contains(it));
                let constraints = text(|size| LLVMGetInlineAsmConstraintString(callee, size));
                let is_tied = matches!(constraints.as_bytes(), [b'=', _, b',', b'0'])
                    && LLVMTypeOf(inputs[0]) == LLVMTypeOf(call);
                return if code.is_empty() && is_tied { Op::Barrier } else { Op::Call(code) };
            } else if LLVMIsAFunction(callee).is_null() {
                return Op::Call(String::new());
            }
            inputs.pop();
            self.add_attributes(value, |kind| LLVMGetEnumAttributeAtIndex(callee, 0, kind));
            let name = name_of(callee);
            if is_vote && name.starts_with("llvm.amdgcn.ballot.") {
                return vote(value);
            }
            value.is_convergent = !LLVMGetEnumAttributeAtIndex(
                callee,
                LLVMAttributeFunctionIndex,
                attribute_kind("convergent"),
            )
            .is_null();
            let op = match name.rsplit_once('.').map_or("", |(stem, _)| stem) {
                "llvm.smin" => Binary::SMin,
                "llvm.smax" => Binary::SMax,
                "llvm.umin" => Binary::UMin,
                "llvm.umax" => Binary::UMax,
                "llvm.ssub.sat" => Binary::SSubSat,
                "llvm.usub.sat" => Binary::USubSat,
                _ if value.ty.is_scalar() && is_intrinsic(&name, inputs.len()) => {
                    return Op::Intrinsic(name);
                }
                _ => return Op::Call(name),
            };
            if value.ty.kind == Kind::Opaque { Op::Call(name) } else { Op::Binary(op) }
        }
    }

    fn add_attributes(&mut self, value: &mut Value, find: impl Fn(u32) -> LLVMAttributeRef) {
        let find = |name| find(attribute_kind(name));
        value.never_poison |= !find("noundef").is_null();
        for passed in ["byval", "byref"].map(find).into_iter().filter(|it| !it.is_null()) {
            value.extent =
                unsafe { self.bytes(LLVMGetTypeAttributeValue(passed), LLVMABISizeOfType) }
                    .unwrap_or(0);
        }
        let range = find("range");
        if !range.is_null() && value.ty.kind == Kind::Integer {
            let (module, width) = (self.module, value.ty.width);
            let bounds = self.range_attributes.entry(range).or_insert_with(|| unsafe {
                // The C API shows a range attribute only in the text of what it is on.
                let context = LLVMGetModuleContext(module);
                let scratch = LLVMModuleCreateWithNameInContext(c"".as_ptr(), context);
                let ty = LLVMFunctionType(LLVMIntTypeInContext(context, width), null_mut(), 0, 0);
                let holder = LLVMAddFunction(scratch, c"f".as_ptr(), ty);
                LLVMAddAttributeAtIndex(holder, 0, range);
                let printed = message(LLVMPrintValueToString(holder));
                LLVMDisposeModule(scratch);
                let inside = printed.split_once("range(")?.1.split_once(')')?.0;
                let (low, high) = inside.split_once(' ')?.1.split_once(", ")?;
                let bits =
                    |end: &str| Some(end.parse::<i128>().ok()?.cast_unsigned() & mask(width));
                Some((bits(low)?, bits(high)?))
            });
            value.ranges.extend(bounds.map(|bounds| vec![bounds]));
        }
    }

    unsafe fn add_metadata(&self, value: &mut Value, instruction: LLVMValueRef) {
        unsafe {
            if LLVMHasMetadata(instruction) == 0 {
                return;
            }
            let context = LLVMGetModuleContext(self.module);
            let find = |name: &str| {
                let kind =
                    LLVMGetMDKindIDInContext(context, name.as_ptr().cast(), name.len() as u32);
                LLVMGetMetadata(instruction, kind)
            };
            value.never_poison |= !find("noundef").is_null();
            let range = find("range");
            if !range.is_null() && value.ty.kind == Kind::Integer {
                let ends: Vec<_> = operands(range).into_iter().map(integer).collect();
                value.ranges.push(ends.chunks(2).map(|pair| (pair[0], pair[1])).collect());
            }
        }
    }
}

unsafe fn has_effect(instruction: LLVMValueRef) -> bool {
    /// In a `memory` attribute, each kind of location has a bit for reads and then one for writes.
    const WRITES: u64 = 0xaaaa_aaaa;
    unsafe {
        match LLVMGetInstructionOpcode(instruction) {
            LLVMLoad => {
                LLVMGetVolatile(instruction) != 0
                    || LLVMGetOrdering(instruction) as u32 > LLVMAtomicOrderingUnordered as u32
            }
            LLVMCall => {
                let (callee, index) = (LLVMGetCalledValue(instruction), LLVMAttributeFunctionIndex);
                let kind = attribute_kind("memory");
                let mut stated = vec![LLVMGetCallSiteEnumAttribute(instruction, index, kind)];
                if !LLVMIsAFunction(callee).is_null() {
                    stated.push(LLVMGetEnumAttributeAtIndex(callee, index, kind));
                }
                stated.retain(|attribute| !attribute.is_null());
                name_of(callee) != "llvm.assume"
                    && stated.into_iter().all(|it| LLVMGetEnumAttributeValue(it) & WRITES != 0)
            }
            LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence | LLVMVAArg => true,
            LLVMBr | LLVMSwitch => false,
            _ => !LLVMIsATerminatorInst(instruction).is_null(),
        }
    }
}

unsafe fn flags(raw: LLVMValueRef, opcode: LLVMOpcode) -> Flags {
    let mut flags = Flags::default();
    unsafe {
        match opcode {
            LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc => {
                (flags.nuw, flags.nsw) = (LLVMGetNUW(raw) != 0, LLVMGetNSW(raw) != 0)
            }
            LLVMLShr | LLVMAShr | LLVMUDiv | LLVMSDiv => flags.exact = LLVMGetExact(raw) != 0,
            LLVMOr => flags.disjoint = LLVMGetIsDisjoint(raw) != 0,
            LLVMZExt => flags.nneg = LLVMGetNNeg(raw) != 0,
            LLVMICmp => flags.same_sign = LLVMGetICmpSameSign(raw) != 0,
            LLVMGetElementPtr => {
                let has = |flag| LLVMGEPGetNoWrapFlags(raw) & flag != 0;
                flags.in_bounds = has(LLVMGEPFlagInBounds);
                (flags.nuw, flags.nsw) = (has(LLVMGEPFlagNUW), has(LLVMGEPFlagNUSW));
            }
            _ => {}
        }
    }
    flags
}

unsafe fn compare(raw: LLVMValueRef) -> Op {
    let predicate = unsafe { LLVMGetICmpPredicate(raw) };
    let signed = matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntSGT | LLVMIntSGE);
    let (relation, swapped, negated) = match predicate {
        LLVMIntEQ => (Relation::Equal, false, false),
        LLVMIntNE => (Relation::Equal, false, true),
        LLVMIntULT | LLVMIntSLT => (Relation::Less { signed }, false, false),
        LLVMIntUGT | LLVMIntSGT => (Relation::Less { signed }, true, false),
        LLVMIntUGE | LLVMIntSGE => (Relation::Less { signed }, false, true),
        LLVMIntULE | LLVMIntSLE => (Relation::Less { signed }, true, true),
    };
    Op::Compare { relation, swapped, negated }
}

fn binary(opcode: LLVMOpcode) -> Option<Binary> {
    Some(match opcode {
        LLVMAdd => Binary::Add,
        LLVMSub => Binary::Sub,
        LLVMMul => Binary::Mul,
        LLVMShl => Binary::Shl,
        LLVMLShr => Binary::LShr,
        LLVMAShr => Binary::AShr,
        LLVMAnd => Binary::And,
        LLVMOr => Binary::Or,
        LLVMXor => Binary::Xor,
        LLVMUDiv => Binary::UDiv,
        LLVMURem => Binary::URem,
        LLVMSDiv => Binary::SDiv,
        LLVMSRem => Binary::SRem,
        _ => return None,
    })
}
