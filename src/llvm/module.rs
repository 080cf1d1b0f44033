//! A whole module, for the program that is its own host.

use std::ffi::{CString, c_void};
use std::io;
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use inkwell::llvm_sys::prelude::LLVMModuleRef;
use inkwell::targets::TargetTriple;

use super::child::in_child;
use super::ffi::{self, Appender, Run, Text};
use super::{Function, Mirror};
use crate::ir::Body;

unsafe extern "C" {
    // module.cpp. inkwell can't choose the layout as it reads, or replace a file in one step.
    fn gepsink_module_read(
        implied: Text,
        name: Text,
        bytes: Text,
        error: Appender,
    ) -> LLVMModuleRef;
    fn gepsink_knows_processor(run: &Run, name: Text) -> bool;
    fn gepsink_module_intrinsic(module: LLVMModuleRef) -> Text<'static>;
    fn gepsink_module_visit(
        module: LLVMModuleRef,
        processor: Text,
        visitor: *mut c_void,
        visit: unsafe extern "C" fn(*mut c_void, &Run),
        error: Appender,
    );
    fn gepsink_module_write(module: LLVMModuleRef, path: Text, as_bitcode: bool, error: Appender);
}

/// It lasts, with its context, until the program ends.
pub struct Module(ManuallyDrop<inkwell::module::Module<'static>>);

/// Fails if the shim appends a message.
fn attempt(call: impl FnOnce(Appender)) -> Result<(), String> {
    match ffi::collect(call).trim_end() {
        "" => Ok(()),
        message => Err(message.to_owned()),
    }
}

impl Module {
    /// Reads text or bitcode. An error in text has the name, the line and the column.
    pub fn read(name: &str, bytes: Vec<u8>) -> Result<Self, String> {
        Self::read_for("", name, bytes)
    }

    /// The same, with the triple for a module that has none.
    pub fn read_for(implied: &str, name: &str, mut bytes: Vec<u8>) -> Result<Self, String> {
        bytes.push(0);
        let (text, mut raw) = (bytes[..bytes.len() - 1].into(), std::ptr::null_mut());
        attempt(|error| {
            raw = unsafe { gepsink_module_read(implied.into(), name.into(), text, error) }
        })?;
        Ok(Self(ManuallyDrop::new(unsafe { inkwell::module::Module::new(raw) })))
    }

    pub fn verify(&self) -> Result<(), String> {
        self.0.verify().map_err(|message| message.to_string_lossy().trim_end().to_owned())
    }

    /// The name of its one function, if that is an intrinsic with the right type.
    pub fn only_intrinsic(&self) -> Option<String> {
        let name = unsafe { gepsink_module_intrinsic(self.0.as_mut_ptr()) }.to_text();
        Some(name).filter(|name| !name.is_empty())
    }

    /// The type of its first function, as text.
    pub fn first_signature(&self) -> Option<CString> {
        Some(CString::from(&*self.0.get_first_function()?.get_type().print_to_string()))
    }

    pub fn triple(&self) -> String {
        self.0.get_triple().as_str().to_string_lossy().into_owned()
    }

    pub fn set_triple(&self, triple: &str) {
        self.0.set_triple(&TargetTriple::create(triple));
    }

    pub fn definitions(&self) -> usize {
        self.0.get_functions().filter(|each| !each.as_global_value().is_declaration()).count()
    }

    /// Shows each definition to `visitor`. `processor` is for those that name none.
    pub fn visit<V: FnMut(&Function)>(
        &self,
        processor: &str,
        mut visitor: V,
    ) -> Result<(), String> {
        unsafe extern "C" fn visit<V: FnMut(&Function)>(visitor: *mut c_void, run: &Run) {
            (unsafe { &mut *visitor.cast::<V>() })(&Function::new(run));
        }
        let visitor = (&raw mut visitor).cast();
        attempt(|error| unsafe {
            gepsink_module_visit(self.0.as_mut_ptr(), processor.into(), visitor, visit::<V>, error)
        })
    }

    /// Writes bitcode if the path ends in `.bc`, and otherwise text.
    pub fn write(&self, path: &Path) -> Result<(), String> {
        let as_bitcode = path.extension().is_some_and(|suffix| suffix == "bc");
        let path = path.as_os_str().as_bytes().into();
        attempt(|error| unsafe {
            gepsink_module_write(self.0.as_mut_ptr(), path, as_bitcode, error)
        })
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
        let names = self.loop_names();
        let print = || {
            self.apply_with_marks(edited, &names);
            self.function.module().print_to_string().to_string()
        };
        in_child(limit, print, |text| text)
    }
}
