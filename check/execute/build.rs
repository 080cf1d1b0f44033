//! Compiles the interpreter, which needs `_Float16`: GCC 12, clang 15 or later.

use std::path::{Path, PathBuf};
use std::{env, fs};

const SOURCES: &str = "interpreter";

/// The clang of the LLVM that the wheel links, if it has one, since a system's GCC may be older.
fn clang() -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed=LLVM_SYS_221_PREFIX");
    let prefix = env::var_os("LLVM_SYS_221_PREFIX").unwrap_or("/usr/lib/llvm-22".into());
    let path = Path::new(&prefix).join("bin/clang++");
    (env::var_os("CXX").is_none() && path.exists()).then_some(path)
}

fn main() {
    println!("cargo::rerun-if-changed={SOURCES}");
    println!("cargo::rustc-check-cfg=cfg(avx2)");
    let mut includes: Vec<_> = fs::read_dir(SOURCES)
        .expect("the interpreter is part of the source tree")
        .map(|entry| entry.expect("a readable entry").file_name())
        .filter(|name| Path::new(name).extension().is_some_and(|suffix| suffix == "cpp"))
        .map(|name| format!("#include \"{}\"\n", name.display()))
        .collect();
    includes.sort();
    // One unit reads the standard library's headers once.
    let unit = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("interpreter.cpp");
    fs::write(&unit, includes.concat()).expect("the build folder is writable");

    let mut build = cc::Build::new();
    build.cpp(true).std("c++2b").opt_level(2).warnings(false).file(unit).include(SOURCES);
    build.flag("-ffp-contract=off").flag("-fno-math-errno");
    if let Some(clang) = clang() {
        build.compiler(clang);
    }
    // Without these, halves and fused multiply-adds are calls, one for each lane.
    #[cfg(target_arch = "x86_64")]
    if env::var("TARGET") == env::var("HOST") && is_x86_feature_detected!("avx2") {
        build.flag("-march=x86-64-v3");
        println!("cargo::rustc-cfg=avx2");
    }
    build.compile("gepsink_interpreter");
}
