//! The program that loaded the plugin: its version and its options.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;

use super::ffi;

const BUILT_FOR: &str = env!("GEPSINK_LLVM");
const SUPPORTED: [&str; 5] = ["18", "19", "20", "21", "22"];

/// Before LLVM 20, clang-linker-wrapper runs device LTO itself, and `-Xoffload-linker` can't give
/// it a plugin.
pub const LINKER_WRAPPER_TAKES_PLUGINS: bool = !cfg!(any(llvm = "18", llvm = "19"));

/// The host's own command line.
pub fn arguments() -> Vec<String> {
    std::env::args_os().map(|text| text.to_string_lossy().into_owned()).collect()
}

/// The parameters that were given as options, as a pipeline spells them.
pub fn given_options() -> Vec<String> {
    ffi::collect_list(|items| ffi::gepsink_command_line(items))
}

fn symbol(name: &CStr) -> Option<*mut c_void> {
    Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }).filter(|at| !at.is_null())
}

/// None if the host exports nothing that tells. inkwell's call would not load in an old host.
fn major_version() -> Option<String> {
    type GetVersion = extern "C" fn(&mut u32, &mut u32, &mut u32);
    type GetVersionString = extern "C" fn() -> *const c_char;
    if let Some(function) = symbol(c"LLVMGetVersion") {
        let mut major = 0;
        let get = unsafe { transmute::<*mut c_void, GetVersion>(function) };
        get(&mut major, &mut 0, &mut 0);
        return Some(major.to_string());
    }
    // Before LLVM 16 there is only this, which says "LLVM version 14.0.6".
    let function = symbol(c"_ZN4llvm16LTOCodeGenerator16getVersionStringEv")?;
    let text = unsafe { CStr::from_ptr(transmute::<*mut c_void, GetVersionString>(function)()) };
    Some(text.to_str().ok()?.rsplit(' ').next()?.split('.').next()?.to_owned())
}

/// Ends the process if the host is another LLVM than the plugin was built for.
///
/// Until this returns, nothing may call LLVM. The loader gets this far because the shim's calls
/// are bound lazily, and whatever else the plugin refers to is in every LLVM since 14.
pub(super) fn refuse_another_version() {
    let remedy = |version: &str| {
        format!(
            "cargo build --release --features llvm{version}, or ./install COMPILER, \
             in gepsink's source folder"
        )
    };
    let problem = match major_version() {
        Some(host) if host == BUILT_FOR => return,
        Some(host) if SUPPORTED.contains(&host.as_str()) => {
            format!("the host is LLVM {host}. Build the right one with {}", remedy(&host))
        }
        Some(host) => format!(
            "the host is LLVM {host}. gepsink works with LLVM {} to {}: use such a host, \
             and build the plugin for its version N with {}",
            SUPPORTED[0],
            SUPPORTED[SUPPORTED.len() - 1],
            remedy("N")
        ),
        None => "the host does not export LLVM's symbols, so it can't run plugins".to_owned(),
    };
    stop(&format!("gepsink: error: this plugin was built for LLVM {BUILT_FOR}, but {problem}."))
}

/// Ends the host as an ordinary error does. LLVM's fatal errors would ask for a bug report.
pub(super) fn stop(message: &str) -> ! {
    eprintln!("{message}");
    // This deletes the output files that the host has begun.
    if let Some(function) = symbol(c"_ZN4llvm3sys20RunInterruptHandlersEv") {
        let clean_up = unsafe { transmute::<*mut c_void, extern "C" fn()>(function) };
        clean_up();
    }
    unsafe { libc::_exit(1) }
}
