//! Calls the interpreters. `interpreter/interface.h` declares the same types.

use std::ffi::c_void;
use std::marker::PhantomData;

use anyhow::Result;

use crate::launch::{Launch, Triple};
use crate::memory::{Line, Memory};

#[repr(C)]
pub struct Slice<'a, T> {
    data: *const T,
    size: usize,
    lifetime: PhantomData<&'a [T]>,
}

impl<'a, T> Slice<'a, T> {
    pub fn of(items: &'a [T]) -> Self {
        Slice { data: items.as_ptr(), size: items.len(), lifetime: PhantomData }
    }

    pub fn get(&self) -> &'a [T] {
        if self.size == 0 {
            return &[];
        }
        // SAFETY: both languages make these only from arrays that live for 'a.
        unsafe { std::slice::from_raw_parts(self.data, self.size) }
    }
}

impl Slice<'_, u8> {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.get()).into_owned()
    }
}

#[repr(C)]
pub struct Dispatch<'a> {
    memory: &'a Memory,
    fill_line: extern "C" fn(&Memory, u64, &mut Line) -> bool,
    groups: Slice<'a, Triple>,
    block: Triple,
    shared_bytes: u32,
    scratch_bytes: u32,
    step_limit: u64,
    fill: u8,
}

impl<'a> Dispatch<'a> {
    pub fn new(
        launch: &'a Launch,
        memory: &'a Memory,
        shared_bytes: u32,
        scratch_bytes: u32,
    ) -> Self {
        extern "C" fn fill_line(memory: &Memory, address: u64, line: &mut Line) -> bool {
            memory.fill_line(address, line)
        }
        let Launch { block, step_limit, fill, .. } = *launch;
        let groups = Slice::of(&launch.groups);
        Dispatch { memory, fill_line, groups, block, shared_bytes, scratch_bytes, step_limit, fill }
    }
}

/// Sums over the waves of a launch.
#[repr(C)]
#[derive(Clone, Copy, serde::Serialize)]
pub struct Counts {
    pub waves: u64,
    #[serde(skip)]
    pub active_lanes: u64,
    pub instructions: u64,
    pub vector_alu: u64,
    pub scratch_accesses: u64,
    #[serde(skip)]
    pub shared_written: u64,
    pub races: u64,
    pub misaligned: u64,
    pub zero_divisors: u64,
    pub stray_constants: u64,
}

#[repr(C)]
pub struct StepProfile<'a> {
    pub text: Slice<'a, u8>,
    pub is_work: bool,
    pub executions: u64,
    pub useful: u64,
}

#[repr(C)]
pub struct WrittenLine<'a> {
    pub address: u64,
    pub data: &'a Line,
}

#[repr(C)]
pub struct Report<'a, Traffic> {
    pub fault: Slice<'a, u8>,
    pub counts: Counts,
    pub steps: Slice<'a, StepProfile<'a>>,
    pub written: Slice<'a, WrittenLine<'a>>,
    pub traffic: Traffic,
}

pub type Receiver<Traffic> = extern "C" fn(*mut c_void, &Report<Traffic>);

/// `run` passes its two arguments to an interpreter, whose report lasts only while `read` runs.
pub fn receive<Traffic, T>(
    run: impl FnOnce(Receiver<Traffic>, *mut c_void),
    read: impl Fn(&Report<Traffic>) -> Result<T>,
) -> Result<T> {
    type Callback<'a, Traffic> = &'a mut dyn FnMut(&Report<Traffic>);
    extern "C" fn receiver<Traffic>(context: *mut c_void, report: &Report<Traffic>) {
        // SAFETY: the context is `callback` below, which outlives `run`.
        unsafe { (*context.cast::<Callback<Traffic>>())(report) }
    }
    let mut result = None;
    let mut callback: Callback<Traffic> = &mut |report| result = Some(read(report));
    run(receiver, (&raw mut callback).cast());
    result.expect("an interpreter always reports")
}
