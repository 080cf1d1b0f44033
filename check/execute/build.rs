//! Compiles the interpreters, which need `_Float16`: clang 15, or GCC 12 on x86-64 and 13 on Arm.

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

/// One unit for all the files of some folders, which reads the standard library's headers once.
fn unit(name: &str, folders: &[&str]) -> PathBuf {
    let mut includes = Vec::new();
    for folder in folders.iter().map(Path::new) {
        for entry in fs::read_dir(Path::new(SOURCES).join(folder)).expect("a folder of the source")
        {
            let file = folder.join(entry.expect("a readable entry").file_name());
            if file.extension().is_some_and(|suffix| suffix == "cpp") {
                includes.push(format!("#include \"{}\"\n", file.display()));
            }
        }
    }
    includes.sort();
    let unit = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join(name);
    fs::write(&unit, includes.concat()).expect("the build folder is writable");
    unit
}

fn main() {
    println!("cargo::rerun-if-changed={SOURCES}");
    if cfg!(clippy) {
        return;
    }
    let mut build = cc::Build::new();
    build.cpp(true).std("c++2b").opt_level(2).warnings(false).include(SOURCES);
    build.file(unit("gfx942.cpp", &["gfx942"])).file(unit("sm_90.cpp", &["sm_90", "."]));
    build.flag("-ffp-contract=off").flag("-fno-math-errno");
    if let Some(clang) = clang() {
        build.compiler(clang);
    }
    build.compile("gepsink_interpreter");
}
