//! A function's [`Body`], tied to the IR that it was read from.

use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::declaration::declaration;
use super::read::{Originals, read};
use super::{Function, asm, ffi, write};

use crate::gpu::{Bounds, Processor, Vendor};
use crate::ir::{
    BackEnd, Body, Declaration, Limit, LoopId, NodeId, Oracle, Role, Stated, Target, Trips, TypeId,
    low_bits,
};
use crate::remark::Remark;

pub struct Mirror<'a> {
    pub body: Body,
    pub function: &'a Function<'a>,
    pub(super) originals: Originals<'a>,
    processor: &'static Processor,
    stated: RefCell<FxHashMap<NodeId, Stated>>,
    trips: OnceCell<Vec<Trips>>,
    reported: RefCell<FxHashSet<Limit>>,
    names: OnceCell<*mut ffi::Names>,
}

impl<'a> Mirror<'a> {
    /// None if the function is one that no pass of ours may edit. Without `with_divergence`,
    /// every node is marked uniform.
    pub fn new(function: &'a Function<'a>, with_divergence: bool) -> Option<Self> {
        let (body, originals) = read(function, with_divergence)?;
        let vendor = if function.target() == Target::Amdgpu { Vendor::Amd } else { Vendor::Nvidia };
        Some(Self {
            trips: OnceCell::new(),
            reported: RefCell::default(),
            body,
            function,
            originals,
            processor: Processor::new(vendor, &function.processor()),
            stated: RefCell::default(),
            names: OnceCell::new(),
        })
    }

    /// States that the arguments at these positions point into buffers of less than 2 GiB.
    #[cfg(feature = "program")]
    pub fn state_small_buffers(&mut self, positions: &[u32]) {
        use inkwell::values::AsValueRef;
        let arguments = positions.iter().filter_map(|&at| self.function.value.get_nth_param(at));
        for argument in arguments.map(|it| it.as_value_ref()) {
            let index = self.originals.values.iter().position(|it| it.raw() == argument);
            index.into_iter().for_each(|index| self.body.set_small_buffer(NodeId::new(index)));
        }
    }

    fn names(&self) -> *mut ffi::Names {
        *self.names.get_or_init(|| ffi::gepsink_names_new(self.function.run))
    }

    pub fn launch_bounds(&self) -> Bounds {
        // `.maxntid` bounds the product of a block's extents, and a larger launch fails (PTX ISA).
        // Ranges rest on these, so a list that is not understood whole gives none.
        let numbers = |name: &str| -> Vec<u32> {
            let list = self.function.attribute(name);
            let numbers = list.split(',').map(|number| number.trim().parse().ok());
            numbers.collect::<Option<_>>().unwrap_or_default()
        };
        let bound = |name: &str| {
            let annotated = ffi::gepsink_nvvm_annotation(self.function.run, name.into());
            let all =
                numbers(&format!("nvvm.{name}")).into_iter().fold(annotated, u32::saturating_mul);
            Some(all).filter(|&bound| bound > 1)
        };
        match self.target() {
            Target::Amdgpu => {
                let threads = match numbers("amdgpu-flat-work-group-size")[..] {
                    [least, most] if (1..=most).contains(&least) => Some(most),
                    _ => None,
                };
                Bounds { threads, blocks: None }
            }
            _ => Bounds {
                threads: bound("maxntid").max(bound("reqntid")),
                blocks: bound("minctasm"),
            },
        }
    }

    /// The instruction as LLVM prints it.
    pub fn text(&self, instruction: NodeId) -> String {
        let value = self.originals.values[instruction.index()];
        ffi::collect(|buffer| unsafe { ffi::gepsink_text(self.names(), value, buffer) })
    }

    /// The work limits that have been reached.
    pub fn limits(&self) -> Vec<Remark> {
        let mut messages: Vec<_> = self.reported.borrow().iter().map(|it| it.message()).collect();
        messages.sort();
        messages.into_iter().map(|message| Remark::missed("Limit", None, message)).collect()
    }

    pub fn remark(&self, remark: &Remark) {
        let at = remark.at.and_then(|id| self.originals.values[id.index()].instruction());
        self.function.remark_at(at, remark);
    }

    /// Makes the function match an edited copy of its body, and says whether that changed it. Nothing may
    /// be asked of the mirror afterwards.
    pub fn apply(&self, edited: &Body) -> bool {
        write::apply(self, edited)
    }
}

impl Drop for Mirror<'_> {
    fn drop(&mut self) {
        if let Some(&names) = self.names.get() {
            unsafe { ffi::gepsink_names_drop(names) }
        }
    }
}

impl Oracle for Mirror<'_> {
    fn target(&self) -> Target {
        self.function.target()
    }

    fn is_callback(&self) -> bool {
        self.function.is_callback()
    }

    fn is_kernel(&self) -> bool {
        self.function.is_kernel()
    }

    fn processor(&self) -> &'static Processor {
        self.processor
    }

    fn back_end(&self) -> BackEnd {
        let llvm = env!("GEPSINK_LLVM").parse().expect("a major version");
        BackEnd { llvm, minimizes_size: self.function.has("minsize") }
    }

    fn stated(&self, integer: NodeId) -> Stated {
        *self.stated.borrow_mut().entry(integer).or_insert_with(|| {
            let mut raw = ffi::RawFacts::default();
            let value = self.originals.values[integer.index()];
            let width = self.body.width(integer).expect("facts are about integers");
            unsafe { ffi::gepsink_facts(self.function.run, value, &mut raw) };
            Stated {
                zeros: low_bits(raw.zeros.into(), width),
                min: raw.min.into(),
                max: raw.max.into(),
            }
        })
    }

    fn threads(&self) -> Option<u32> {
        self.launch_bounds().threads.filter(|_| self.is_kernel())
    }

    fn is_defined(&self, value: NodeId, at: NodeId) -> bool {
        let [value, at] = [value, at].map(|id| self.originals.values.get(id.index()));
        value.zip(at).is_some_and(|(&value, at)| {
            ffi::gepsink_is_defined(self.function.run, value, at.instruction())
        })
    }

    fn is_launch_constant(&self, value: NodeId) -> bool {
        let value = self.originals.values.get(value.index());
        value.is_some_and(|&value| ffi::gepsink_is_launch_constant(self.function.run, value))
    }

    fn elements(&self, node: NodeId) -> Option<Vec<Option<i128>>> {
        let value = self.originals.values.get(node.index())?;
        value.elements(self.body.types.vector(self.body[node].ty)?.1)
    }

    fn role(&self, node: NodeId) -> Option<Role> {
        let value = *self.originals.values.get(node.index())?;
        let ffi::Variable { bytes, alignment, is_written } =
            ffi::gepsink_variable(self.function.run, value);
        let name = ffi::gepsink_call_info(value).name;
        let calls = |family: &[u8]| {
            name.bytes().starts_with(family) && ffi::gepsink_call_info(value).is_intrinsic
        };
        match bytes {
            1.. if value.is_argument() => Some(Role::Parameter { bytes, alignment, is_written }),
            1.. => Some(Role::Variable(bytes)),
            _ if calls(b"llvm.lifetime.") => Some(Role::Lifetime),
            _ if calls(b"llvm.memcpy.p") => Some(Role::Copy),
            _ => calls(b"llvm.memset.p").then_some(Role::Fill),
        }
    }

    fn can_be_copied(&self) -> bool {
        let is_local = |&value: &_| {
            let call = ffi::gepsink_call_info(value);
            !call.is_asm || asm::defines_nothing_outside(&call.name.to_text(), self.target())
        };
        ffi::gepsink_can_be_copied(self.function.run) && self.originals.values.iter().all(is_local)
    }

    fn can_merge_calls(&self, calls: [NodeId; 2]) -> bool {
        let [a, b] = calls.map(|id| self.originals.values[id.index()].instruction());
        a.zip(b).is_some_and(|(a, b)| ffi::gepsink_can_merge_calls(a, b))
    }

    fn trips(&self, cycle: LoopId) -> Trips {
        self.trips.get_or_init(|| self.count_trips())[cycle.index()]
    }

    fn is_legal_offset(&self, accessed: TypeId, space: u32, offset: i128) -> bool {
        let byte = || self.function.context().i8_type().into();
        let sized = self
            .originals
            .types
            .get(&accessed)
            .filter(|_| self.body.types[accessed].bytes.is_some());
        let accessed = sized.copied().unwrap_or_else(byte);
        // No GPU has a wider offset, and targets negate or scale it without a check.
        i32::try_from(offset).is_ok_and(|offset| unsafe {
            ffi::gepsink_is_legal_offset(self.function.run, accessed, space, offset.into())
        })
    }

    fn alignment(&self, access: NodeId) -> u64 {
        unsafe { ffi::gepsink_alignment(self.function.run, self.originals.values[access.index()]) }
    }

    fn can_raise_alignment(&self, global: NodeId) -> bool {
        let variable = self.originals.values[global.index()].variable();
        variable.is_some_and(|variable| unsafe { ffi::gepsink_can_raise_alignment(variable) })
    }

    fn is_noop_cast(&self, from: u32, to: u32) -> bool {
        // In PTX, a generic address outside the windows of the other spaces is the global one (PTX
        // ISA, 6.4.1.1), and ptxas emits nothing for this cast. LLVM doesn't say so.
        self.target() == Target::Nvptx && matches!((from, to), (0, 1) | (1, 0))
            || ffi::gepsink_is_noop_cast(self.function.run, from, to)
    }

    fn report(&self, limit: Limit) {
        if self.reported.borrow_mut().insert(limit) {
            self.remark(&Remark::missed("Limit", None, limit.message()));
        }
    }

    fn name(&self, node: NodeId) -> String {
        let value = self.originals.values[node.index()];
        ffi::collect(|buffer| unsafe { ffi::gepsink_operand_name(self.names(), value, buffer) })
    }

    fn declaration(&self, pointer: NodeId) -> Option<Declaration> {
        declaration(self.function, *self.originals.values.get(pointer.index())?)
    }
}
