//! Reads types into a [`Types`] table.

use super::sys::LLVMTypeKind::*;
use super::sys::core::*;
use super::sys::prelude::LLVMTypeRef;
use super::sys::target::{LLVMGetModuleDataLayout, LLVMOffsetOfElement};
use rustc_hash::FxHashMap;

use super::{Function, ffi};
use crate::ir::{MAX_WIDTH, Shape, Type, TypeId, Types};

pub struct TypeReader<'a> {
    function: &'a Function<'a>,
    ids: FxHashMap<LLVMTypeRef, TypeId>,
    pub types: Types,
    /// Indexed by `TypeId`.
    pub raw: Vec<LLVMTypeRef>,
}

fn parts(ty: LLVMTypeRef) -> Vec<LLVMTypeRef> {
    unsafe {
        match LLVMGetTypeKind(ty) {
            LLVMArrayTypeKind => vec![LLVMGetElementType(ty)],
            LLVMStructTypeKind => (0..LLVMCountStructElementTypes(ty))
                .map(|index| LLVMStructGetTypeAtIndex(ty, index))
                .collect(),
            _ => Vec::new(),
        }
    }
}

impl<'a> TypeReader<'a> {
    pub fn new(function: &'a Function<'a>) -> Self {
        Self { function, ids: FxHashMap::default(), types: Types::default(), raw: Vec::new() }
    }

    pub fn read(&mut self, ty: LLVMTypeRef) -> TypeId {
        if let Some(&id) = self.ids.get(&ty) {
            return id;
        }
        let mut pending = vec![ty];
        while let Some(&next) = pending.last() {
            let waiting = pending.len();
            pending.extend(parts(next).into_iter().filter(|part| !self.ids.contains_key(part)));
            if pending.len() == waiting {
                pending.pop();
                if !self.ids.contains_key(&next) {
                    let described = self.describe(next);
                    self.ids.insert(next, self.types.add(described));
                    self.raw.push(next);
                }
            }
        }
        self.ids[&ty]
    }

    /// Adds a type that LLVM doesn't have.
    pub fn add(&mut self, ty: Type) -> TypeId {
        self.raw.push(std::ptr::null_mut());
        self.types.add(ty)
    }

    /// The type's parts have been read.
    fn describe(&self, ty: LLVMTypeRef) -> Type {
        let run = self.function.run;
        let mut size = 0;
        let bytes = unsafe { ffi::gepsink_fixed_size(run, ty, &mut size) }.then_some(size);
        let shape = unsafe {
            match LLVMGetTypeKind(ty) {
                LLVMIntegerTypeKind => match LLVMGetIntTypeWidth(ty) {
                    width @ ..=MAX_WIDTH => Shape::Integer(width),
                    _ => Shape::Other,
                },
                LLVMPointerTypeKind => {
                    let space = LLVMGetPointerAddressSpace(ty);
                    match ffi::gepsink_index_width(run, space) {
                        index_width @ ..=MAX_WIDTH => Shape::Pointer { space, index_width },
                        _ => Shape::Other,
                    }
                }
                LLVMArrayTypeKind if bytes.is_some() => Shape::Array {
                    element: self.ids[&LLVMGetElementType(ty)],
                    length: ffi::gepsink_array_length(ty),
                },
                LLVMStructTypeKind if bytes.is_some() => {
                    let layout = LLVMGetModuleDataLayout(self.function.module());
                    let member =
                        |(index, part)| (LLVMOffsetOfElement(layout, ty, index), self.ids[&part]);
                    Shape::Struct((0..).zip(parts(ty)).map(member).collect())
                }
                _ => Shape::Other,
            }
        };
        Type { shape, bytes }
    }
}
