//! Compiles an edited body with the host's back end, and leaves the function as it is.

use std::time::Duration;

use inkwell::module::Linkage;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::child::{Finished, in_child, in_children};
use super::ffi::Route;
use super::{Function, Mirror, ffi, host};
use crate::ir::Body;
use crate::machine::CALLBACK;

/// Whether the host is a link that hands the module to its back end in parts.
fn splits_module(arguments: &[String]) -> bool {
    let parts = arguments.iter().rev().find_map(|word| word.split_once("lto-partitions="));
    parts.is_some_and(|(_, count)| count != "1")
}

impl Function<'_> {
    pub fn has_back_end(&self) -> bool {
        ffi::gepsink_has_back_end(self.run)
    }

    /// The host must have a back end.
    pub(super) fn route(&self) -> Route {
        match unsafe { ffi::gepsink_generates_code(self.run) } && !cfg!(feature = "program") {
            true if splits_module(&host::arguments()) => Route::Bitcode,
            true => Route::Memory,
            false => Route::Text,
        }
    }

    /// A module with the function and what a trial compiles with it.
    pub fn extract(&self, limit: Duration) -> Option<String> {
        let print = || {
            unsafe { ffi::gepsink_isolate(self.run) };
            ffi::collect(|text| ffi::gepsink_print_module(self.run, text))
        };
        in_child(limit, print, |text| text).ok()?
    }
}

/// What the back end gets in one trial. Only a child process has one.
pub struct TrialModule<'a> {
    function: &'a Function<'a>,
    written: Vec<u8>,
}

impl TrialModule<'_> {
    /// With [`Function::back_end_settings`], all that its assembly depends on.
    pub fn identity(&self) -> Vec<u8> {
        // Bitcode may lack the names of blocks.
        let blocks = self.function.module().get_functions().flat_map(|it| it.get_basic_blocks());
        let names = blocks.flat_map(|it| it.get_name().to_bytes_with_nul().to_vec());
        self.written.iter().copied().chain(names).collect()
    }

    /// None if the back end failed.
    pub fn assembly(&self) -> Option<String> {
        let function = self.function;
        // The NVPTX back end takes the PTX version from its machine, not from the function.
        let features = function.attribute("target-features");
        let version =
            features.split(',').filter(|feature| feature.starts_with("+ptx")).max().unwrap_or("");
        let (written, processor) = ((&self.written).into(), function.processor());
        let assembly = ffi::collect(|to| unsafe {
            ffi::gepsink_compile(function.run, written, (&processor).into(), version.into(), to)
        });
        Some(assembly).filter(|text| !text.is_empty())
    }
}

impl Mirror<'_> {
    pub fn has_dynamic_shared_memory(&self) -> bool {
        ffi::gepsink_has_dynamic_shared_memory(self.function.run)
    }

    /// For each body, what `compile` and then `finish` make of its module. Both run in a child process,
    /// so the edits are never seen here, and only `finish` may wait for anything. If the first body's
    /// result is not `is_useful`, the others have none.
    pub fn in_trials<T, R: Serialize + DeserializeOwned>(
        &self,
        bodies: &[&Body],
        limit: Duration,
        compile: impl Fn(TrialModule) -> T,
        finish: impl Fn(T) -> R,
        is_useful: impl Fn(&Finished<R>) -> bool,
    ) -> Vec<Finished<R>> {
        let names = self.loop_names();
        let (function, route) = (self.function, self.function.route());
        let is_callback = function.is_callback();
        let compile = |job: usize| {
            unsafe {
                ffi::gepsink_exit_on_fatal_error();
                ffi::gepsink_isolate(function.run);
            }
            self.apply_with_marks(bodies[job], &names);
            // Its address is taken, so it has the calling convention of an exported function anyway.
            if is_callback {
                function.value.set_linkage(Linkage::External);
                function.value.as_global_value().set_name(CALLBACK);
            }
            let written =
                ffi::collect_bytes(|bytes| ffi::gepsink_write_module(function.run, route, bytes));
            compile(TrialModule { function, written })
        };
        let results = in_children(bodies.len(), limit, compile, finish, is_useful);
        // With a vendor's LLVM and the wrong headers, a call of the back end must crash only a child.
        if matches!(results[0], Ok(Some(_))) && unsafe { ffi::gepsink_generates_code(function.run) }
        {
            unsafe { ffi::gepsink_find_aliases(function.run) };
        }
        results
    }
}
