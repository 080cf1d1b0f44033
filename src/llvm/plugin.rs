//! How each version of LLVM asks for the plugin.

use std::sync::OnceLock;

use super::load::{self, Loaded};
use super::{ffi, host};

static LOADED: OnceLock<Loaded> = OnceLock::new();

/// Returns whether this copy of the plugin does the work. Nothing may call LLVM before it.
pub fn bind_to_host() -> bool {
    let is_ready = matches!(LOADED.get_or_init(load::load), Loaded::Ready);
    if is_ready {
        ffi::gepsink_register_options();
    }
    is_ready
}

#[cfg(all(llvm = "18", not(test)))]
#[llvm_plugin::plugin(name = "gepsink", version = "0.1.0")]
fn register(builder: &mut llvm_plugin::PassBuilder) {
    const _: () = assert!(matches!(env!("CARGO_PKG_VERSION").as_bytes(), b"0.1.0"));
    // The crate's callbacks give a pass no analyses, so the shim takes the builder that it wraps.
    const _: () = assert!(size_of::<llvm_plugin::PassBuilder>() == size_of::<usize>());
    let builder = unsafe { std::mem::transmute_copy(builder) };
    match LOADED.get() {
        Some(Loaded::Ready) => unsafe { ffi::gepsink_register_passes(builder) },
        Some(&Loaded::Again(entry)) => {
            #[repr(C)]
            struct OldPluginInfo([usize; 3], extern "C" fn(*mut std::ffi::c_void));
            let entry =
                unsafe { std::mem::transmute::<usize, extern "C" fn() -> OldPluginInfo>(entry) };
            (entry().1)(builder)
        }
        _ => host::stop("gepsink: error: the plugin can't run in this host"),
    }
}

/// The layout of `llvm::PassPluginLibraryInfo`, which the shim fills in.
#[cfg(not(llvm = "18"))]
#[repr(C)]
#[derive(Default)]
struct PluginInfo([usize; (env!("GEPSINK_INFO_WORDS").as_bytes()[0] - b'0') as usize]);

#[cfg(not(llvm = "18"))]
#[unsafe(export_name = "llvmGetPassPluginInfo")]
extern "C" fn plugin_info() -> PluginInfo {
    let version = concat!(env!("CARGO_PKG_VERSION"), "\0");
    let mut info = PluginInfo::default();
    match LOADED.get() {
        Some(&Loaded::Again(entry)) => {
            return unsafe { std::mem::transmute::<usize, extern "C" fn() -> PluginInfo>(entry)() };
        }
        // Such a host may have room only for a shorter record, so none can be returned.
        Some(Loaded::Unfit) => host::stop("gepsink: error: the plugin can't run in this host"),
        _ => unsafe { ffi::gepsink_plugin_info((&raw mut info).cast(), version.as_ptr().cast()) },
    }
    info
}
