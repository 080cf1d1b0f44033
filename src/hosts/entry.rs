//! What the loader and the shim call. No panic gets past these functions.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

use super::passes::{Pass, Phase};
use crate::driver::Parameter;
use crate::llvm::{self, Function, Run, Stream, Text, host};

thread_local! {
    static LAST_PANIC: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Runs when the library is loaded, before any other constructor in it. A host may load it for
/// its options alone, with `-fplugin` or `-load`.
#[cfg_attr(not(any(test, feature = "program")), used, unsafe(link_section = ".init_array.00101"))]
#[cfg_attr(any(test, feature = "program"), expect(dead_code))]
static ON_LOAD: extern "C" fn() = on_load;

extern "C" fn on_load() {
    if !llvm::bind_to_host() {
        return;
    }
    // The hook belongs to this library's own copy of std. A panic becomes a warning.
    panic::set_hook(Box::new(|info| LAST_PANIC.set(info.to_string().replace('\n', " "))));
    for parameter in Parameter::public() {
        let (value, help) = parameter.help();
        host::add_option(parameter.name(), value, help);
    }
}

/// A callback can only decline, and LLVM would then say "unknown pass".
fn or_stop(pass: Result<Pass, String>) -> Box<Pass> {
    pass.map_or_else(|cause| host::stop(&format!("error: {cause}")), Box::new)
}

#[unsafe(no_mangle)]
extern "C" fn gepsink_pass_parse(name: Text) -> Option<Box<Pass>> {
    Pass::parse(&name.to_text()).map(or_stop)
}

#[unsafe(no_mangle)]
extern "C" fn gepsink_pass_automatic(phase: Phase) -> Box<Pass> {
    or_stop(Pass::automatic(phase))
}

#[unsafe(no_mangle)]
extern "C" fn gepsink_pass_drop(_pass: Box<Pass>) {}

#[unsafe(no_mangle)]
extern "C" fn gepsink_pass_print(pass: &Pass, stream: &mut Stream) {
    llvm::write_to(stream, pass.to_string().as_str().into());
}

#[unsafe(no_mangle)]
extern "C" fn gepsink_pass_kind(pass: &Pass) -> u32 {
    pass.kind()
}

#[unsafe(no_mangle)]
extern "C" fn gepsink_pass_run(pass: &Pass, run: &Run) -> bool {
    let function = Function::new(run);
    panic::catch_unwind(AssertUnwindSafe(|| pass.run(&function))).unwrap_or_else(|_| {
        function.warn(&format!(
            "{pass} failed on {} and left it unchanged: {}",
            function.name(),
            LAST_PANIC.take()
        ));
        false
    })
}

/// The run has no analyses and no back end.
#[unsafe(no_mangle)]
extern "C" fn gepsink_pass_skipped(run: &Run) {
    _ = panic::catch_unwind(AssertUnwindSafe(|| Pass::skipped(&Function::new(run))));
}
