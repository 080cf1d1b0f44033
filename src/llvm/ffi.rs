//! The functions and layouts of the C++ shim.

use std::ffi::{c_char, c_void};

use super::sys::prelude::{LLVMBasicBlockRef, LLVMBuilderRef, LLVMTypeRef, LLVMValueRef};

/// One run of a pass on one function.
#[repr(C)]
pub struct Run([u8; 0]);

/// An `llvm::raw_ostream`.
#[repr(C)]
pub struct Stream([u8; 0]);

/// An `llvm::ModuleSlotTracker`.
#[repr(C)]
pub struct Names([u8; 0]);

/// Borrowed bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text {
    data: *const u8,
    size: usize,
}

impl Text {
    pub fn new(data: *const c_char, size: usize) -> Self {
        Self { data: data.cast(), size }
    }

    /// # Safety
    /// The bytes must outlive the result.
    pub unsafe fn bytes<'a>(self) -> &'a [u8] {
        match self.size {
            0 => &[],
            size => unsafe { std::slice::from_raw_parts(self.data, size) },
        }
    }

    /// # Safety
    /// The bytes must still exist.
    pub unsafe fn to_text(self) -> String {
        String::from_utf8_lossy(unsafe { self.bytes() }).into_owned()
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { data: text.as_ptr(), size: text.len() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Wide {
    low: u64,
    high: u64,
}

impl From<Wide> for i128 {
    fn from(wide: Wide) -> Self {
        (u128::from(wide.high) << 64 | u128::from(wide.low)).cast_signed()
    }
}

#[repr(C)]
#[derive(Default)]
pub struct Facts {
    pub zeros: Wide,
    pub min: Wide,
    pub max: Wide,
}

#[repr(C)]
#[derive(Default)]
pub struct BlockInfo {
    pub dominator: LLVMBasicBlockRef,
    pub header: LLVMBasicBlockRef,
    pub outer_header: LLVMBasicBlockRef,
    pub subtree_start: u32,
    pub subtree_end: u32,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gepsink_append(to: *mut c_void, text: Text) {
    unsafe { (*to.cast::<Vec<u8>>()).extend(text.bytes()) }
}

/// Collects what the shim appends to a buffer.
pub fn collect(fill: impl FnOnce(*mut c_void)) -> String {
    let mut bytes: Vec<u8> = Vec::new();
    fill((&raw mut bytes).cast());
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Collects texts that the shim ends with a NUL each.
pub fn collect_list(fill: impl FnOnce(*mut c_void)) -> Vec<String> {
    collect(fill).split_terminator('\0').map(str::to_owned).collect()
}

unsafe extern "C" {
    // plugin.cpp
    #[cfg(llvm = "18")]
    pub fn gepsink_register_passes(builder: *mut c_void);
    #[cfg(not(llvm = "18"))]
    pub fn gepsink_plugin_info(info: *mut c_void, version: *const c_char);
    pub fn gepsink_write(stream: *mut Stream, text: Text);
    pub fn gepsink_usage_error(message: Text) -> !;

    // options.cpp
    pub safe fn gepsink_register_options();
    pub fn gepsink_command_line(items: *mut c_void);
    pub safe fn gepsink_sink_is_disabled() -> bool;
    pub fn gepsink_must_fail(run: *mut Run) -> bool;

    // annotations.cpp
    pub fn gepsink_annotations(run: *mut Run, texts: *mut c_void);
    pub fn gepsink_nvvm_annotation(run: *mut Run, name: Text) -> u32;

    // analysis.cpp
    pub fn gepsink_function(run: *mut Run) -> LLVMValueRef;
    pub fn gepsink_processor(run: *mut Run) -> Text;
    pub fn gepsink_block_info(run: *mut Run, block: LLVMBasicBlockRef, info: &mut BlockInfo);
    pub fn gepsink_trips(run: *mut Run, header: LLVMBasicBlockRef, exact: &mut u32, most: &mut u32);
    pub fn gepsink_is_divergent(run: *mut Run, value: LLVMValueRef) -> bool;
    pub fn gepsink_constant_value(constant: LLVMValueRef, result: &mut Wide);
    pub fn gepsink_facts(run: *mut Run, value: LLVMValueRef, result: &mut Facts);
    pub fn gepsink_is_legal_offset(
        run: *mut Run,
        accessed: LLVMTypeRef,
        space: u32,
        offset: i64,
    ) -> bool;
    pub fn gepsink_alignment(run: *mut Run, value: LLVMValueRef) -> u64;
    pub fn gepsink_can_raise_alignment(global: LLVMValueRef) -> bool;
    pub fn gepsink_is_noop_cast(run: *mut Run, from: u32, to: u32) -> bool;
    pub fn gepsink_wants_remarks(run: *mut Run) -> bool;
    pub fn gepsink_remark(run: *mut Run, missed: bool, name: Text, at: LLVMValueRef, message: Text);
    pub fn gepsink_warn(run: *mut Run, message: Text);
    pub fn gepsink_error(run: *mut Run, message: Text);

    // backend.cpp
    pub fn gepsink_exit_on_fatal_error();
    pub fn gepsink_has_back_end(run: *mut Run) -> bool;
    pub fn gepsink_has_dynamic_shared_memory(run: *mut Run) -> bool;
    pub fn gepsink_compile(run: *mut Run, processor: Text, features: Text, assembly: *mut c_void);

    // values.cpp
    pub fn gepsink_flags(value: LLVMValueRef) -> u32;
    pub fn gepsink_set_flags(instruction: LLVMValueRef, flags: u32);
    pub fn gepsink_fixed_size(run: *mut Run, ty: LLVMTypeRef, bytes: &mut u64) -> bool;
    pub fn gepsink_index_width(run: *mut Run, space: u32) -> u32;
    pub fn gepsink_array_length(array: LLVMTypeRef) -> u64;
    pub fn gepsink_has_operand_bundles(call: LLVMValueRef) -> bool;
    pub fn gepsink_position_at_start(builder: LLVMBuilderRef, block: LLVMBasicBlockRef);
    pub fn gepsink_is_target_intrinsic(callee: LLVMValueRef) -> bool;
    pub fn gepsink_is_memory_intrinsic(instruction: LLVMValueRef) -> bool;
    pub fn gepsink_names_new(run: *mut Run) -> *mut Names;
    pub fn gepsink_names_drop(names: *mut Names);
    pub fn gepsink_operand_name(names: *mut Names, value: LLVMValueRef, to: *mut c_void);
    pub fn gepsink_text(names: *mut Names, value: LLVMValueRef, to: *mut c_void);
    pub fn gepsink_strip_offsets(
        run: *mut Run,
        pointer: LLVMValueRef,
        offset: &mut i64,
    ) -> LLVMValueRef;
    pub fn gepsink_placeholder_new(ty: LLVMTypeRef) -> LLVMValueRef;
    pub fn gepsink_placeholder_drop(value: LLVMValueRef);
    pub fn gepsink_inherit(instruction: LLVMValueRef, origin: LLVMValueRef, suffix: Text);
    pub fn gepsink_take_name(value: LLVMValueRef, from: LLVMValueRef);
    pub fn gepsink_mark_harmless(call: LLVMValueRef);
    pub fn gepsink_salvage_debug_info(instruction: LLVMValueRef);
}
