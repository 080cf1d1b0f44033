//! The functions and layouts of the C++ shim. A function is `safe` if it takes any arguments of
//! its types. inkwell's handles are transparent pointers.

use std::ffi::c_void;
use std::marker::PhantomData;

use inkwell::basic_block::BasicBlock;
use inkwell::llvm_sys::prelude::LLVMBuilderRef;
use inkwell::types::ArrayType;
use inkwell::values::{CallSiteValue, FunctionValue, GlobalValue, InstructionValue, IntValue};

use super::value::{RawType, RawValue};

/// No bytes for any other value.
#[repr(C)]
pub struct Variable {
    pub bytes: u64,
    pub alignment: u64,
    pub is_written: bool,
}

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
pub struct Text<'a> {
    data: *const u8,
    size: usize,
    lifetime: PhantomData<&'a [u8]>,
}

impl<'a> Text<'a> {
    pub fn bytes(self) -> &'a [u8] {
        match self.size {
            0 => &[],
            size => unsafe { std::slice::from_raw_parts(self.data, size) },
        }
    }

    pub fn to_text(self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Text<'a> {
    fn from(text: &'a T) -> Self {
        let bytes = text.as_ref();
        Self { data: bytes.as_ptr(), size: bytes.len(), lifetime: PhantomData }
    }
}

/// A `&mut Vec<u8>`, which the shim hands to `gepsink_append`.
#[repr(transparent)]
pub struct Appender<'a>(*mut c_void, PhantomData<&'a mut Vec<u8>>);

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
pub struct RawFacts {
    pub zeros: Wide,
    pub min: Wide,
    pub max: Wide,
}

#[repr(C)]
#[derive(Default)]
pub struct BlockInfo<'a> {
    pub dominator: Option<BasicBlock<'a>>,
    pub post_dominator: Option<BasicBlock<'a>>,
    pub header: Option<BasicBlock<'a>>,
    pub outer_header: Option<BasicBlock<'a>>,
    pub subtree_start: u32,
    pub subtree_end: u32,
}

#[repr(C)]
pub struct CallInfo<'a> {
    /// The text of inline asm, or the callee's name. Empty for what is no call.
    pub name: Text<'a>,
    pub is_asm: bool,
    pub is_intrinsic: bool,
    pub is_convergent: bool,
    /// It reads or writes memory, and only through its arguments.
    pub is_access: bool,
}

/// How a module gets from the pass to the back end.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum Route {
    Memory,
    Bitcode,
    Text,
}

/// The calls around a function. A kernel reaches itself.
#[repr(C)]
#[derive(Debug)]
pub struct Callers {
    /// How many a trial of it compiles. None if no kernel reaches it through direct calls.
    pub kernels: u32,
    /// These are about any function on the way down from a kernel.
    pub is_exported: bool,
    pub is_address_taken: bool,
    /// This is about any function that a trial compiles.
    pub calls_through_pointer: bool,
}

#[unsafe(no_mangle)]
extern "C" fn gepsink_append(to: &mut Vec<u8>, text: Text) {
    to.extend(text.bytes());
}

/// Collects what the shim appends to a buffer.
pub fn collect_bytes(fill: impl FnOnce(Appender)) -> Vec<u8> {
    let mut bytes: Vec<u8> = Vec::new();
    fill(Appender((&raw mut bytes).cast(), PhantomData));
    bytes
}

/// The same, as text.
pub fn collect(fill: impl FnOnce(Appender)) -> String {
    String::from_utf8_lossy(&collect_bytes(fill)).into_owned()
}

/// Collects texts that the shim ends with a NUL each.
pub fn collect_list(fill: impl FnOnce(Appender)) -> Vec<String> {
    collect(fill).split_terminator('\0').map(str::to_owned).collect()
}

unsafe extern "C" {
    // plugin.cpp
    #[cfg(llvm = "18")]
    pub fn gepsink_register_passes(builder: *mut c_void);
    #[cfg(not(llvm = "18"))]
    pub fn gepsink_plugin_info(info: *mut c_void, version: *const std::ffi::c_char);
    pub safe fn gepsink_write(stream: &mut Stream, text: Text);

    // options.cpp
    pub safe fn gepsink_register_options();
    pub safe fn gepsink_add_option(name: Text, value: Text<'static>, help: Text<'static>);
    pub safe fn gepsink_command_line(items: Appender);
    pub safe fn gepsink_sink_is_disabled() -> bool;
    pub safe fn gepsink_must_fail(run: &Run) -> bool;

    // annotations.cpp
    pub safe fn gepsink_annotations(run: &Run, texts: Appender);
    pub safe fn gepsink_nvvm_annotation(run: &Run, name: Text) -> u32;

    // analysis.cpp
    pub safe fn gepsink_function(run: &Run) -> FunctionValue<'_>;
    pub safe fn gepsink_processor(run: &Run) -> Text<'_>;
    pub fn gepsink_block_info<'a>(run: &Run, block: BasicBlock<'a>, info: &mut BlockInfo<'a>);
    pub fn gepsink_trips(run: &Run, header: BasicBlock, exact: &mut u32, most: &mut u32);
    pub safe fn gepsink_is_divergent(run: &Run, value: RawValue) -> bool;
    pub fn gepsink_constant_value(constant: IntValue, result: &mut Wide);
    pub fn gepsink_facts(run: &Run, integer: RawValue, result: &mut RawFacts);
    pub safe fn gepsink_is_defined(
        run: &Run,
        value: RawValue,
        at: Option<InstructionValue>,
    ) -> bool;
    pub fn gepsink_is_legal_offset(run: &Run, accessed: RawType, space: u32, offset: i64) -> bool;
    pub fn gepsink_alignment(run: &Run, value: RawValue) -> u64;
    pub fn gepsink_can_raise_alignment(variable: GlobalValue) -> bool;
    pub safe fn gepsink_is_noop_cast(run: &Run, from: u32, to: u32) -> bool;
    pub safe fn gepsink_wants_remarks(run: &Run) -> bool;
    pub safe fn gepsink_wants_missed_remarks(run: &Run) -> bool;
    pub safe fn gepsink_remark(
        run: &Run,
        missed: bool,
        name: Text<'static>,
        at: Option<InstructionValue>,
        message: Text,
    );
    pub safe fn gepsink_warn(run: &Run, message: Text);
    pub safe fn gepsink_error(run: &Run, message: Text);

    // backend.cpp
    pub fn gepsink_exit_on_fatal_error();
    pub safe fn gepsink_has_back_end(run: &Run) -> bool;
    pub safe fn gepsink_has_dynamic_shared_memory(run: &Run) -> bool;
    pub fn gepsink_compile(
        run: &Run,
        written: Text,
        processor: Text,
        features: Text,
        assembly: Appender,
    );
    /// The host must have a back end.
    pub fn gepsink_generates_code(run: &Run) -> bool;
    /// So it must here.
    pub fn gepsink_find_aliases(run: &Run);
    pub safe fn gepsink_print_module(run: &Run, text: Appender);
    pub safe fn gepsink_write_module(run: &Run, via: Route, bytes: Appender);

    // isolate.cpp
    /// It leaves the host's module broken.
    pub fn gepsink_isolate(run: &Run);

    // identity.cpp
    pub safe fn gepsink_describe(run: &Run, whole: bool, text: Appender);
    pub safe fn gepsink_describe_machine(run: &Run, text: Appender);
    pub safe fn gepsink_given_llvm_options(names: Appender);
    pub safe fn gepsink_print_llvm_option(name: Text);

    // source.cpp
    pub safe fn gepsink_demangle(symbol: Text, has_types: bool, name: Appender);
    pub safe fn gepsink_described_name(run: &Run, name: Appender);
    pub safe fn gepsink_inlined_calls(run: &Run, callee: Text, places: Appender);
    pub safe fn gepsink_kernels(run: &Run, symbols: Appender);
    pub safe fn gepsink_locate(run: &Run, at: Option<InstructionValue>, file: Appender) -> u32;
    pub safe fn gepsink_source_name(run: &Run, value: RawValue, name: Appender);

    // marker.cpp
    pub safe fn gepsink_add_link_marker(run: &Run, message: Text);
    pub safe fn gepsink_silence_link_marker(run: &Run);

    // reach.cpp
    pub safe fn gepsink_is_callback(run: &Run) -> bool;
    pub safe fn gepsink_is_kernel(run: &Run) -> bool;
    pub safe fn gepsink_callers(run: &Run) -> Callers;
    pub safe fn gepsink_functions_in_trial(run: &Run, addresses: Appender);
    pub safe fn gepsink_is_first_pass(run: &Run) -> bool;
    pub safe fn gepsink_run_new(beside: &Run, function: FunctionValue) -> *mut Run;
    pub fn gepsink_run_drop(run: *mut Run);

    // values.cpp
    pub fn gepsink_member_offset(run: &Run, record: RawType, index: u32) -> u64;
    pub safe fn gepsink_copy_location(instruction: InstructionValue, from: InstructionValue);
    pub safe fn gepsink_flags(value: RawValue) -> u32;
    pub fn gepsink_set_flags(instruction: InstructionValue, flags: u32);
    pub safe fn gepsink_drop_flags(instruction: InstructionValue);
    pub safe fn gepsink_is_branch(value: RawValue) -> bool;
    pub safe fn gepsink_is_basic_type(ty: RawType) -> bool;
    pub safe fn gepsink_fixed_size(run: &Run, ty: RawType, bytes: &mut u64) -> bool;
    pub safe fn gepsink_index_width(run: &Run, space: u32) -> u32;
    pub safe fn gepsink_array_length(array: ArrayType) -> u64;
    pub safe fn gepsink_has_operand_bundles(call: CallSiteValue) -> bool;
    pub fn gepsink_position_at_start(builder: LLVMBuilderRef);
    pub safe fn gepsink_is_target_intrinsic(callee: FunctionValue) -> bool;
    pub safe fn gepsink_call_info(value: RawValue<'_>) -> CallInfo<'_>;
    pub safe fn gepsink_is_memory_intrinsic(call: CallSiteValue) -> bool;
    pub safe fn gepsink_names_new(run: &Run) -> *mut Names;
    pub fn gepsink_names_drop(names: *mut Names);
    pub fn gepsink_operand_name(names: *mut Names, value: RawValue, to: Appender);
    pub fn gepsink_text(names: *mut Names, value: RawValue, to: Appender);
    pub fn gepsink_strip_offsets<'a>(
        run: &Run,
        pointer: RawValue<'a>,
        offset: &mut i64,
    ) -> RawValue<'a>;
    pub safe fn gepsink_placeholder_new(ty: RawType<'_>) -> RawValue<'_>;
    pub fn gepsink_placeholder_drop(value: RawValue);
    pub safe fn gepsink_inherit(
        instruction: InstructionValue,
        origin: InstructionValue,
        suffix: Text,
    );
    pub safe fn gepsink_take_name(instruction: InstructionValue, from: InstructionValue);
    pub safe fn gepsink_mark_harmless(call: CallSiteValue, has_side_effects: bool);
    pub safe fn gepsink_salvage_debug_info(instruction: InstructionValue);

    // versions.cpp
    pub safe fn gepsink_is_launch_constant(run: &Run, value: RawValue) -> bool;
    pub safe fn gepsink_variable(run: &Run, value: RawValue) -> Variable;
    pub safe fn gepsink_can_be_copied(run: &Run) -> bool;
    pub safe fn gepsink_is_collective(value: RawValue) -> bool;
    pub safe fn gepsink_split_before<'a>(
        run: &Run,
        first: InstructionValue<'a>,
        name: Text,
    ) -> InstructionValue<'a>;
    pub safe fn gepsink_prepare_to_move(run: &Run, moved: InstructionValue);
    pub safe fn gepsink_move_before(moved: InstructionValue, before: InstructionValue);
    pub safe fn gepsink_add_version<'a>(
        jump: InstructionValue<'a>,
        suffix: Text,
        name: Text,
    ) -> InstructionValue<'a>;
    pub safe fn gepsink_sink_into_general(branch: InstructionValue);
    pub safe fn gepsink_mark_convergent(call: CallSiteValue);
    pub safe fn gepsink_can_merge_calls(a: InstructionValue, b: InstructionValue) -> bool;
    pub safe fn gepsink_trap_unless(
        run: &Run,
        condition: RawValue,
        trap: InstructionValue,
        before: InstructionValue,
    );
}
