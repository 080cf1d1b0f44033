//! Reads types into a [`Types`] table.

use inkwell::llvm_sys::core::LLVMGetPointerAddressSpace;
use inkwell::types::BasicTypeEnum;
use rustc_hash::FxHashMap;

use super::value::RawType;
use super::{Function, ffi};
use crate::ir::{self, MAX_WIDTH, Shape, TypeId, Types};

pub struct TypeReader<'a> {
    function: &'a Function<'a>,
    pub ids: FxHashMap<RawType<'a>, TypeId>,
    pub types: Types,
}

impl<'a> TypeReader<'a> {
    pub fn new(function: &'a Function<'a>) -> Self {
        Self { function, ids: FxHashMap::default(), types: Types::default() }
    }

    pub fn read(&mut self, ty: RawType<'a>) -> TypeId {
        if let Some(&id) = self.ids.get(&ty) {
            return id;
        }
        let mut pending = vec![ty];
        while let Some(&next) = pending.last() {
            let waiting = pending.len();
            pending.extend(next.parts().into_iter().filter(|part| !self.ids.contains_key(part)));
            if pending.len() == waiting {
                pending.pop();
                if !self.ids.contains_key(&next) {
                    let described = self.describe(next);
                    self.ids.insert(next, self.types.add(described));
                }
            }
        }
        self.ids[&ty]
    }

    /// The type's parts have been read.
    fn describe(&self, ty: RawType<'a>) -> ir::Type {
        let run = self.function.run;
        let mut size = 0;
        let bytes = ffi::gepsink_fixed_size(run, ty, &mut size).then_some(size);
        let shape = match ty.basic() {
            Some(BasicTypeEnum::IntType(integer)) => match integer.get_bit_width() {
                width @ ..=MAX_WIDTH => Shape::Integer(width),
                _ => Shape::Other,
            },
            Some(BasicTypeEnum::PointerType(_)) => {
                // inkwell's `AddressSpace` hides its number.
                let space = unsafe { LLVMGetPointerAddressSpace(ty.raw()) };
                match ffi::gepsink_index_width(run, space) {
                    index_width @ ..=MAX_WIDTH => Shape::Pointer { space, index_width },
                    _ => Shape::Other,
                }
            }
            Some(BasicTypeEnum::FloatType(_)) => Shape::Float,
            Some(BasicTypeEnum::VectorType(vector)) => match vector.get_element_type() {
                BasicTypeEnum::IntType(element) if element.get_bit_width() <= MAX_WIDTH => {
                    Shape::Vector { width: element.get_bit_width(), length: vector.get_size() }
                }
                _ => Shape::Other,
            },
            Some(BasicTypeEnum::ArrayType(array)) if bytes.is_some() => Shape::Array {
                element: self.ids[&ty.parts()[0]],
                // inkwell's length has only 32 bits.
                length: ffi::gepsink_array_length(array),
            },
            Some(BasicTypeEnum::StructType(_)) if bytes.is_some() => {
                let offset = |index| unsafe { ffi::gepsink_member_offset(run, ty, index) };
                let member = |(index, part)| (offset(index), self.ids[&part]);
                Shape::Struct((0..).zip(ty.parts()).map(member).collect())
            }
            _ => Shape::Other,
        };
        ir::Type { shape, bytes }
    }
}
