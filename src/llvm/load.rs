//! Finds the host's LLVM, and makes sure that the plugin can run in it.
//!
//! Until that is done, nothing may call LLVM. The loader gets this far in any process, because every
//! reference to LLVM is weak.

use std::ffi::{CStr, CString, OsStr, c_int, c_void};
use std::fs::File;
use std::io;
use std::mem::transmute;
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use object::{Object, ReadCache};
use rustix::fs::{MemfdFlags, memfd_create};

use super::child::printed_by;
use super::host::stop;

const BUILT_FOR: &str = env!("GEPSINK_LLVM");
const SUPPORTED: [&str; 6] = ["18", "19", "20", "21", "22", "23"];
/// Every LLVM has this, however it is linked.
const PRINT_VERSION: &CStr = c"_ZN4llvm2cl19PrintVersionMessageEv";
/// Parts of the names of `StandardInstrumentations` and its members, which are used in llc alone.
const FOR_LLC: [&str; 3] = ["Instrumentation", "Change", "DroppedVariableStats"];

type Library = *mut c_void;

pub enum Loaded {
    Ready,
    /// A second copy of the plugin does the work. This is the address of its entry point.
    Again(usize),
    /// The cause has been printed.
    Unfit,
}

pub(super) fn symbol(library: Library, name: &CStr) -> Option<*mut c_void> {
    Some(unsafe { libc::dlsym(library, name.as_ptr()) }).filter(|at| !at.is_null())
}

/// What `--version` would print. A host that links LLVM statically has no other way to tell.
fn printed_version(library: Library) -> Option<String> {
    let names = [PRINT_VERSION, c"_ZN4llvm4outsEv", c"_ZN4llvm11raw_ostream14flush_nonemptyEv"];
    let [print, stream, flush] = names.map(|name| symbol(library, name));
    let (print, stream, flush) = (print?, stream?, flush?);
    printed_by(|| unsafe {
        transmute::<*mut c_void, extern "C" fn()>(print)();
        let stream = transmute::<*mut c_void, extern "C" fn() -> *mut c_void>(stream)();
        transmute::<*mut c_void, extern "C" fn(*mut c_void)>(flush)(stream);
    })
}

/// None if the library exports nothing that tells.
fn major_version(library: Library) -> Option<String> {
    type GetVersion = extern "C" fn(&mut u32, &mut u32, &mut u32);
    if let Some(function) = symbol(library, c"LLVMGetVersion") {
        let mut major = 0;
        (unsafe { transmute::<*mut c_void, GetVersion>(function) })(&mut major, &mut 0, &mut 0);
        return Some(major.to_string());
    }
    let text = printed_version(library)?;
    Some(text.split_once("LLVM version ")?.1.split('.').next()?.to_owned())
}

/// The libraries that are loaded and have an LLVM, each with its major version.
fn private_llvms() -> Vec<(CString, String)> {
    extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, names: *mut c_void) -> c_int {
        let names = unsafe { &mut *names.cast::<Vec<CString>>() };
        names.push(unsafe { CStr::from_ptr((*info).dlpi_name) }.to_owned());
        0
    }
    let mut names: Vec<CString> = Vec::new();
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut names).cast()) };
    let version = |name: CString| {
        let library = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
        Some((name, (!library.is_null()).then(|| major_version(library))??))
    };
    // A library answers for those that it needs too, and they come after it.
    names.into_iter().rev().filter_map(version).collect()
}

/// The library that holds an address. For the program, it is the name that it was started by.
fn path_of(address: *const c_void) -> PathBuf {
    let mut info = unsafe { std::mem::zeroed::<libc::Dl_info>() };
    if unsafe { libc::dladdr(address, &mut info) } == 0 {
        return PathBuf::new();
    }
    OsStr::from_bytes(unsafe { CStr::from_ptr(info.dli_fname) }.to_bytes()).into()
}

pub fn own_path() -> PathBuf {
    path_of(own_path as *const c_void)
}

/// The host's LLVM, if that is a library.
pub fn llvm_library() -> Option<PathBuf> {
    let path = path_of(symbol(libc::RTLD_DEFAULT, PRINT_VERSION)?);
    path.file_name()?.to_string_lossy().contains(".so").then_some(path)
}

/// hipRTC keeps its LLVM to itself, so the loader has found none of its symbols for this copy of the
/// plugin. It finds them for a second one, if that is another file.
fn load_again(llvm: &CStr) -> io::Result<Loaded> {
    let mut copy = File::from(memfd_create("gepsink", MemfdFlags::CLOEXEC)?);
    io::copy(&mut File::open(own_path())?, &mut copy)?;
    // It stays open, or the loader would take a later file of that number for it.
    let path = CString::new(format!("/proc/self/fd/{}", copy.into_raw_fd()))?;
    let library = unsafe {
        libc::dlopen(llvm.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_GLOBAL);
        libc::dlopen(path.as_ptr(), libc::RTLD_LAZY)
    };
    let entry = (!library.is_null()).then(|| symbol(library, c"llvmGetPassPluginInfo")).flatten();
    Ok(Loaded::Again(entry.ok_or(io::ErrorKind::InvalidData)? as usize))
}

/// The symbols of LLVM that the plugin needs and the host lacks.
fn missing_symbols() -> Option<Vec<String>> {
    let file = ReadCache::new(File::open(own_path()).ok()?);
    let imports = object::File::parse(&file).ok()?.imports().ok()?;
    let is_missing = |name: &String| {
        name.contains("4llvm")
            && !FOR_LLC.iter().any(|part| name.contains(part))
            && CString::new(&**name).is_ok_and(|name| symbol(libc::RTLD_DEFAULT, &name).is_none())
    };
    let names = imports.iter().map(|it| String::from_utf8_lossy(it.name()).into_owned());
    Some(names.filter(is_missing).collect())
}

fn refuse_version(host: &str) -> ! {
    let remedy = |version: &str| {
        format!(
            "cargo build --release --features llvm{version}, or ./install COMPILER, \
             in gepsink's source folder"
        )
    };
    let advice = match SUPPORTED.contains(&host) {
        true => format!("Build the right one with {}", remedy(host)),
        false => format!(
            "gepsink works with LLVM {} to {}: use such a host, \
             and build the plugin for its version N with {}",
            SUPPORTED[0],
            SUPPORTED[SUPPORTED.len() - 1],
            remedy("N")
        ),
    };
    stop(&format!(
        "gepsink: error: this plugin was built for LLVM {BUILT_FOR}, but the host is LLVM {host}. \
         {advice}."
    ))
}

fn bind() -> Result<Loaded, String> {
    let Some(host) = major_version(libc::RTLD_DEFAULT) else {
        let found = private_llvms();
        return match (found.iter().find(|it| it.1 == BUILT_FOR), found.first()) {
            (Some((llvm, _)), _) => load_again(llvm).map_err(|error| {
                format!("it can't reach the host's LLVM ({error}). Put {llvm:?} in LD_PRELOAD")
            }),
            (_, Some((_, host))) => refuse_version(host),
            _ => Err("the host does not export LLVM's symbols, so it can't run plugins".to_owned()),
        };
    };
    if host != BUILT_FOR {
        refuse_version(&host);
    }
    match &missing_symbols().unwrap_or_default()[..] {
        [] => Ok(Loaded::Ready),
        missing => Err(format!(
            "the host lacks {} of the symbols that the headers of LLVM {} declare, such as {}. \
             A vendor's LLVM needs a plugin built with the vendor's headers: \
             run ./install COMPILER in gepsink's source folder",
            missing.len(),
            env!("GEPSINK_HEADERS"),
            missing[0]
        )),
    }
}

/// Ends the process if the host is another major version of LLVM than the plugin was built for.
pub fn load() -> Loaded {
    bind().unwrap_or_else(|problem| {
        eprintln!("gepsink: error: this plugin was built for LLVM {BUILT_FOR}, but {problem}.");
        Loaded::Unfit
    })
}
