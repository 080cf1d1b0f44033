//! The functions of a module that the running pass has yet to reach.

use inkwell::values::AsValueRef;

use super::Function;
use super::ffi::{self, Run};

/// Tells a function from the others of its module, even if it has no name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionId(usize);

struct OwnRun(*mut Run);

impl Drop for OwnRun {
    fn drop(&mut self) {
        unsafe { ffi::gepsink_run_drop(self.0) }
    }
}

impl Function<'_> {
    pub fn id(&self) -> FunctionId {
        FunctionId(self.value.as_value_ref().addr())
    }

    /// The definitions that a trial of it compiles, itself among them.
    pub fn compiled_with(&self) -> Vec<FunctionId> {
        let bytes = ffi::collect_bytes(|to| ffi::gepsink_functions_in_trial(self.run, to));
        bytes.as_chunks().0.iter().map(|&it| FunctionId(usize::from_ne_bytes(it))).collect()
    }

    /// Shows the later definitions, which must not be changed, and of which no remark, warning or error is
    /// heard. There are none if another pass may change them before this one gets them.
    pub fn with_later<R>(&self, look: impl FnOnce(&[Function]) -> R) -> R {
        let next = self.value.get_next_function().filter(|_| ffi::gepsink_is_first_pass(self.run));
        let runs: Vec<_> = std::iter::successors(next, |it| it.get_next_function())
            .filter(|it| !it.as_global_value().is_declaration())
            .map(|it| OwnRun(ffi::gepsink_run_new(self.run, it)))
            .collect();
        let function = |run: &OwnRun| {
            let mut function = Function::new(unsafe { &*run.0 });
            function.is_later = true;
            function
        };
        look(&runs.iter().map(function).collect::<Vec<_>>())
    }
}
