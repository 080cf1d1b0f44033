//! A whole module, for the program that is its own host.

use std::ffi::{CStr, CString, c_void};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use super::child::in_child;
use super::ffi::{self, Run, Text};
use super::sys::core::*;
use super::sys::prelude::{LLVMModuleRef, LLVMValueRef};
use super::{Function, Mirror, write};
use crate::ir::Body;

unsafe extern "C" {
    // module.cpp
    fn gepsink_module_read(name: Text, bytes: Text, error: *mut c_void) -> LLVMModuleRef;
    fn gepsink_module_verify(module: LLVMModuleRef, error: *mut c_void);
    fn gepsink_knows_processor(run: *mut Run, name: Text) -> bool;
    fn gepsink_module_intrinsic(module: LLVMModuleRef) -> Text;
    fn gepsink_module_visit(
        module: LLVMModuleRef,
        processor: Text,
        visitor: *mut c_void,
        visit: unsafe extern "C" fn(*mut c_void, *mut Run),
        error: *mut c_void,
    );
    fn gepsink_module_text(module: LLVMModuleRef, to: *mut c_void);
    fn gepsink_module_write(
        module: LLVMModuleRef,
        path: Text,
        as_bitcode: bool,
        error: *mut c_void,
    );
}

pub struct Module(LLVMModuleRef);

/// Fails if the shim appends a message.
fn attempt(call: impl FnOnce(*mut c_void)) -> Result<(), String> {
    match ffi::collect(call).trim_end() {
        "" => Ok(()),
        message => Err(message.to_owned()),
    }
}

impl Module {
    /// Reads text or bitcode. An error in text has the name, the line and the column.
    pub fn read(name: &str, mut bytes: Vec<u8>) -> Result<Self, String> {
        bytes.push(0);
        let (text, mut raw) =
            (Text::new(bytes.as_ptr().cast(), bytes.len() - 1), std::ptr::null_mut());
        attempt(|error| raw = unsafe { gepsink_module_read(name.into(), text, error) })?;
        Ok(Self(raw))
    }

    pub fn verify(&self) -> Result<(), String> {
        attempt(|error| unsafe { gepsink_module_verify(self.0, error) })
    }

    /// The name of its one function, if that is an intrinsic with the right type.
    pub fn only_intrinsic(&self) -> Option<String> {
        Some(unsafe { gepsink_module_intrinsic(self.0).to_text() }).filter(|name| !name.is_empty())
    }

    /// The type of its first function, as text.
    pub fn first_signature(&self) -> Option<CString> {
        unsafe {
            let function = Some(LLVMGetFirstFunction(self.0)).filter(|raw| !raw.is_null())?;
            let printed = LLVMPrintTypeToString(LLVMGlobalGetValueType(function));
            let text = CStr::from_ptr(printed).to_owned();
            LLVMDisposeMessage(printed);
            Some(text)
        }
    }

    pub fn triple(&self) -> String {
        unsafe { CStr::from_ptr(LLVMGetTarget(self.0)) }.to_string_lossy().into_owned()
    }

    pub fn set_triple(&self, triple: &CStr) {
        unsafe { LLVMSetTarget(self.0, triple.as_ptr()) }
    }

    pub fn definitions(&self) -> usize {
        let present = |function: LLVMValueRef| (!function.is_null()).then_some(function);
        std::iter::successors(present(unsafe { LLVMGetFirstFunction(self.0) }), |&function| {
            present(unsafe { LLVMGetNextFunction(function) })
        })
        .filter(|&function| unsafe { LLVMIsDeclaration(function) } == 0)
        .count()
    }

    /// Shows each definition to `visitor`. `processor` is for those that name none.
    pub fn visit<V: FnMut(&Function)>(
        &self,
        processor: &str,
        mut visitor: V,
    ) -> Result<(), String> {
        unsafe extern "C" fn visit<V: FnMut(&Function)>(visitor: *mut c_void, run: *mut Run) {
            unsafe { (*visitor.cast::<V>())(&Function::new(run)) }
        }
        let visitor = (&raw mut visitor).cast();
        attempt(|error| unsafe {
            gepsink_module_visit(self.0, processor.into(), visitor, visit::<V>, error)
        })
    }

    /// Writes bitcode if the path ends in `.bc`, and otherwise text.
    pub fn write(&self, path: &Path) -> Result<(), String> {
        let as_bitcode = path.extension().is_some_and(|suffix| suffix == "bc");
        let path = path.as_os_str().as_bytes();
        let path = Text::new(path.as_ptr().cast(), path.len());
        attempt(|error| unsafe { gepsink_module_write(self.0, path, as_bitcode, error) })
    }
}

impl Function<'_> {
    pub fn has_known_processor(&self) -> bool {
        unsafe { gepsink_knows_processor(self.run, self.processor().as_str().into()) }
    }
}

impl Mirror<'_> {
    /// The module's text as it would be after the edits. None if they could not be made.
    pub fn module_text(&self, edited: &Body, limit: Duration) -> io::Result<Option<String>> {
        let print = || {
            write::apply(self, edited);
            ffi::collect(|text| unsafe { gepsink_module_text(self.function.module(), text) })
        };
        in_child(limit, print, |text| text)
    }
}
