//! The function that a pass is running on.

use std::mem::ManuallyDrop;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::ContextRef;
use inkwell::llvm_sys::core::{LLVMGetGlobalParent, LLVMGetStringAttributeValue};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};

use super::ffi::{self, Run};
use crate::ir::Target;
use crate::remark::Remark;

pub struct Function<'run> {
    pub(super) run: &'run Run,
    pub(super) value: FunctionValue<'run>,
    target: Target,
    /// The pass has yet to reach it, so nothing is said of it.
    pub(super) is_later: bool,
}

/// The host owns it, so it must not be dropped.
fn module_of(function: FunctionValue<'_>) -> ManuallyDrop<Module<'_>> {
    ManuallyDrop::new(unsafe { Module::new(LLVMGetGlobalParent(function.as_value_ref())) })
}

impl<'run> Function<'run> {
    pub fn new(run: &'run Run) -> Self {
        let value = ffi::gepsink_function(run);
        let target = match module_of(value).get_triple().as_str().to_bytes() {
            // LLVM 23 writes amdgpu9.42-amd-amdhsa.
            triple if triple.starts_with(b"amdgcn") || triple.starts_with(b"amdgpu") => {
                Target::Amdgpu
            }
            triple if triple.starts_with(b"nvptx") => Target::Nvptx,
            _ => Target::Other,
        };
        Self { run, value, target, is_later: false }
    }

    pub(super) fn module(&self) -> ManuallyDrop<Module<'run>> {
        module_of(self.value)
    }

    pub(super) fn context(&self) -> ContextRef<'run> {
        self.value.get_type().get_context()
    }

    pub fn name(&self) -> String {
        self.value.get_name().to_string_lossy().into_owned()
    }

    pub fn target(&self) -> Target {
        self.target
    }

    pub fn processor(&self) -> String {
        ffi::gepsink_processor(self.run).to_text()
    }

    pub fn processor_or_generic(&self) -> String {
        Some(self.processor()).filter(|name| !name.is_empty()).unwrap_or("generic".to_owned())
    }

    /// The value of a string attribute. Empty if the function lacks it.
    pub fn attribute(&self, name: &str) -> String {
        let Some(found) = self.value.get_string_attribute(AttributeLoc::Function, name) else {
            return String::new();
        };
        // inkwell would cut the value short at a NUL.
        let mut size = 0;
        let bytes = unsafe {
            let data = LLVMGetStringAttributeValue(found.as_mut_ptr(), &mut size);
            std::slice::from_raw_parts(data.cast(), size as usize)
        };
        String::from_utf8_lossy(bytes).into_owned()
    }

    pub fn set_attribute(&self, name: &str, value: &str) {
        let attribute = self.context().create_string_attribute(name, value);
        self.value.add_attribute(AttributeLoc::Function, attribute);
    }

    /// The texts of its `__attribute__((annotate("...")))`.
    pub fn annotations(&self) -> Vec<String> {
        ffi::collect_list(|texts| ffi::gepsink_annotations(self.run, texts))
    }

    pub(super) fn has(&self, attribute: &str) -> bool {
        has(self.value, attribute)
    }

    pub fn is_optnone(&self) -> bool {
        self.has("optnone")
    }

    pub fn is_kernel(&self) -> bool {
        ffi::gepsink_is_kernel(self.run)
    }

    /// Whether only OpenMP's run time calls it, so that its trial has no kernel.
    pub fn is_callback(&self) -> bool {
        ffi::gepsink_is_callback(self.run)
    }

    pub fn callers(&self) -> ffi::Callers {
        ffi::gepsink_callers(self.run)
    }

    /// The symbols of those that reach it. A kernel has only its own.
    pub fn kernels(&self) -> Vec<String> {
        ffi::collect_list(|symbols| ffi::gepsink_kernels(self.run, symbols))
    }

    /// The symbols of the functions that its module defines.
    pub fn neighbours(&self) -> Vec<String> {
        let defined = self.module().get_functions().filter(|it| it.count_basic_blocks() > 0);
        defined.map(|it| it.get_name().to_string_lossy().into_owned()).collect()
    }

    pub fn needs_openmp_run_time(&self) -> bool {
        let start = self.module().get_function("__kmpc_target_init");
        start.is_some_and(|it| it.as_global_value().is_declaration())
    }

    /// Makes a back end print the message as a warning, unless the planner sees the module first.
    pub fn add_link_marker(&self, message: &str) {
        ffi::gepsink_add_link_marker(self.run, message.into());
    }

    pub fn silence_link_marker(&self) {
        ffi::gepsink_silence_link_marker(self.run);
    }

    /// Whether anyone reads the remarks.
    pub fn wants_remarks(&self) -> bool {
        ffi::gepsink_wants_remarks(self.run)
    }

    pub fn wants_missed_remarks(&self) -> bool {
        ffi::gepsink_wants_missed_remarks(self.run)
    }

    /// Whether a pass over the module ends with it. The pass manager skips those that are `optnone`.
    pub fn is_last(&self) -> bool {
        let mut later =
            std::iter::successors(self.value.get_next_function(), |it| it.get_next_function());
        later.all(|it| it.as_global_value().is_declaration() || has(it, "optnone"))
    }

    /// Gives a remark on the function as a whole.
    pub fn remark(&self, remark: &Remark) {
        self.remark_at(None, remark);
    }

    pub(super) fn remark_at(&self, at: Option<InstructionValue>, remark: &Remark) {
        if self.is_later || !self.wants_remarks() || self.is_idle_twin() {
            return;
        }
        let mut message = remark.message.clone();
        if self.target != Target::Other {
            message += &format!("; on {}, in {}", self.processor_or_generic(), self.plain_name());
        }
        ffi::gepsink_remark(self.run, remark.missed, remark.name.into(), at, (&message).into());
    }

    pub fn warn(&self, message: &str) {
        if !self.is_later {
            ffi::gepsink_warn(self.run, message.into());
        }
    }

    /// Makes the compilation fail.
    pub fn error(&self, message: &str) {
        if !self.is_later {
            ffi::gepsink_error(self.run, message.into());
        }
    }
}

fn has(function: FunctionValue, attribute: &str) -> bool {
    let kind = Attribute::get_named_enum_kind_id(attribute);
    function.get_enum_attribute(AttributeLoc::Function, kind).is_some()
}
