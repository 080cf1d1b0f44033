//! The program that loaded the plugin: its options, and how to end it.

use std::ffi::c_void;
use std::mem::transmute;

use super::{ffi, load};

/// Before LLVM 20, clang-linker-wrapper runs device LTO itself, and `-Xoffload-linker` can't give
/// it a plugin.
pub const LINKER_WRAPPER_TAKES_PLUGINS: bool = !cfg!(any(llvm = "18", llvm = "19"));

/// The host's own command line.
pub fn arguments() -> Vec<String> {
    std::env::args_os().map(|text| text.to_string_lossy().into_owned()).collect()
}

/// Registers `-gepsink-NAME`. `value` is what `-help` calls its value, and is empty for a switch.
pub fn add_option(name: &'static str, value: &'static str, help: &'static str) {
    ffi::gepsink_add_option(name.into(), value.into(), help.into());
}

/// The parameters that were given as options, as a pipeline spells them.
pub fn given_options() -> Vec<String> {
    ffi::collect_list(|items| ffi::gepsink_command_line(items))
}

/// Ends the host as an ordinary error does. LLVM's fatal errors would ask for a bug report.
pub fn stop(message: &str) -> ! {
    eprintln!("{message}");
    // This deletes the output files that the host has begun.
    if let Some(function) =
        load::symbol(libc::RTLD_DEFAULT, c"_ZN4llvm3sys20RunInterruptHandlersEv")
    {
        let clean_up = unsafe { transmute::<*mut c_void, extern "C" fn()>(function) };
        clean_up();
    }
    unsafe { libc::_exit(1) }
}
