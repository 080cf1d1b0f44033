//! The function that a pass is running on.

use std::ffi::CStr;
use std::marker::PhantomData;

use super::ffi::{self, Run, Text};
use super::sys::LLVMAttributeFunctionIndex as ON_FUNCTION;
use super::sys::core::*;
use super::sys::prelude::{LLVMModuleRef, LLVMValueRef};
use crate::ir::Target;
use crate::remark::Remark;

pub struct Function<'run> {
    pub(super) run: *mut Run,
    pub(super) raw: LLVMValueRef,
    lifetime: PhantomData<&'run Run>,
}

impl Function<'_> {
    /// # Safety
    /// The result must not outlive the run.
    pub(super) unsafe fn new(run: *mut Run) -> Self {
        Self { run, raw: unsafe { ffi::gepsink_function(run) }, lifetime: PhantomData }
    }

    pub(super) fn module(&self) -> LLVMModuleRef {
        unsafe { LLVMGetGlobalParent(self.raw) }
    }

    pub fn name(&self) -> String {
        let mut size = 0;
        unsafe { Text::new(LLVMGetValueName2(self.raw, &mut size), size).to_text() }
    }

    pub fn target(&self) -> Target {
        match unsafe { CStr::from_ptr(LLVMGetTarget(self.module())) }.to_bytes() {
            triple if triple.starts_with(b"amdgcn") => Target::Amdgpu,
            triple if triple.starts_with(b"nvptx") => Target::Nvptx,
            _ => Target::Other,
        }
    }

    pub fn processor(&self) -> String {
        unsafe { ffi::gepsink_processor(self.run).to_text() }
    }

    /// The value of a string attribute. Empty if the function lacks it.
    pub fn attribute(&self, name: &str) -> String {
        let (key, length, mut size) = (name.as_ptr().cast(), name.len() as u32, 0);
        unsafe {
            let found = LLVMGetStringAttributeAtIndex(self.raw, ON_FUNCTION, key, length);
            if found.is_null() {
                return String::new();
            }
            Text::new(LLVMGetStringAttributeValue(found, &mut size), size as usize).to_text()
        }
    }

    pub fn set_attribute(&self, name: &str, value: &str) {
        unsafe {
            let attribute = LLVMCreateStringAttribute(
                LLVMGetModuleContext(self.module()),
                name.as_ptr().cast(),
                name.len() as u32,
                value.as_ptr().cast(),
                value.len() as u32,
            );
            LLVMAddAttributeAtIndex(self.raw, ON_FUNCTION, attribute);
        }
    }

    /// The texts of its `__attribute__((annotate("...")))`.
    pub fn annotations(&self) -> Vec<String> {
        ffi::collect_list(|texts| unsafe { ffi::gepsink_annotations(self.run, texts) })
    }

    pub fn is_optnone(&self) -> bool {
        const NAME: &str = "optnone";
        unsafe {
            let kind = LLVMGetEnumAttributeKindForName(NAME.as_ptr().cast(), NAME.len());
            !LLVMGetEnumAttributeAtIndex(self.raw, ON_FUNCTION, kind).is_null()
        }
    }

    /// Whether anyone reads the remarks.
    pub fn wants_remarks(&self) -> bool {
        unsafe { ffi::gepsink_wants_remarks(self.run) }
    }

    /// Gives a remark on the function as a whole.
    pub fn remark(&self, remark: &Remark) {
        self.remark_at(std::ptr::null_mut(), remark);
    }

    pub(super) fn remark_at(&self, at: LLVMValueRef, remark: &Remark) {
        let message = remark.message.as_str().into();
        unsafe { ffi::gepsink_remark(self.run, remark.missed, remark.name.into(), at, message) }
    }

    pub fn warn(&self, message: &str) {
        unsafe { ffi::gepsink_warn(self.run, message.into()) }
    }

    /// Makes the compilation fail.
    pub fn error(&self, message: &str) {
        unsafe { ffi::gepsink_error(self.run, message.into()) }
    }
}
