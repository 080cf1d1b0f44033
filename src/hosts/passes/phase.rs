//! Whether to plan now or at the device link, which would undo an earlier plan.

use crate::driver::{Parameter, Settings};
use crate::ir::Target;
use crate::llvm::{Function, host};
use crate::remark::Remark;

/// The kind of default pipeline that the pass ends.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(dead_code, reason = "the shim makes the values")]
pub enum Phase {
    /// An ordinary compilation for AMDGPU, as far as LLVM knows.
    Compile,
    BeforeLink,
    /// No link that optimizes follows.
    Last,
}

impl Phase {
    /// Whether a link that can run the planner follows.
    pub fn link_follows(self) -> bool {
        let arguments = host::arguments();
        (self == Phase::BeforeLink || self == Phase::Compile && clang_leaves_bitcode(&arguments))
            && (host::LINKER_WRAPPER_TAKES_PLUGINS || !uses_linker_wrapper(&arguments))
    }
}

fn uses_linker_wrapper(arguments: &[String]) -> bool {
    arguments
        .iter()
        .any(|text| text == "--offload-new-driver" || text == "-fopenmp-is-target-device")
}

/// For AMDGPU, clang and flang leave bitcode for a device link without telling LLVM so. Only the arguments
/// show it: those of `clang -cc1` or `flang -fc1`, or the driver's if it has one job and does that itself.
fn clang_leaves_bitcode(arguments: &[String]) -> bool {
    let has = |wanted: &str| arguments.iter().any(|argument| argument == wanted);
    let is_relocatable = arguments
        .iter()
        .rfind(|argument| *argument == "-fgpu-rdc" || *argument == "-fno-gpu-rdc")
        .is_some_and(|last| last == "-fgpu-rdc");
    if has("-cc1") || has("-fc1") {
        has("-emit-llvm-bc") && (is_relocatable || uses_linker_wrapper(arguments))
    } else {
        is_relocatable && !has("-S")
    }
}

/// `record-gepsink-options`, which stands in for the planner before a device link.
pub fn defer(function: &Function, settings: &Settings) -> bool {
    if function.target() == Target::Other {
        return false;
    }
    let is_deferred = settings.of(function).is_some_and(|it| !it.has(Parameter::Off));
    if is_deferred {
        function.add_link_marker(
            "gepsink left its plans to this link, which did not run it, so the code is stock. \
             Give the link gepsink's --config file and -O1 or more, or compile with `early`",
        );
        let message = format!(
            "{} is left to the device link, which must load the plugin too",
            function.name()
        );
        function.remark(&Remark::missed("Deferred", None, message));
    }
    settings.record(function) | is_deferred
}

#[cfg(test)]
mod tests {
    use super::*;

    fn defers(command: &str) -> bool {
        clang_leaves_bitcode(&command.split(' ').map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn only_bitcode_for_a_device_link_is_deferred() {
        assert!(defers("clang -cc1 -emit-llvm-bc -fgpu-rdc"));
        assert!(!defers("clang -cc1 -emit-llvm-bc"));
        assert!(!defers("clang -cc1 -emit-obj --offload-new-driver"));
        assert!(defers("clang --cuda-device-only -c -fgpu-rdc"));
        assert!(!defers("clang --cuda-device-only -c -fgpu-rdc -fno-gpu-rdc"));
        assert!(!defers("clang --cuda-device-only -S -fgpu-rdc"));
    }
}
