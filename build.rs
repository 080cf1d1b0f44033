//! Compiles the C++ shim against the headers of the LLVM that will host the plugin.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Each major version, and the variable that may name its folder. The last is the default.
const VERSIONS: [(u32, &str); 6] = [
    (18, "LLVM_SYS_180_PREFIX"),
    (19, "LLVM_SYS_191_PREFIX"),
    (20, "LLVM_SYS_201_PREFIX"),
    (21, "LLVM_SYS_211_PREFIX"),
    (23, "LLVM_SYS_231_PREFIX"),
    (22, "LLVM_SYS_221_PREFIX"),
];
const SHIM: &str = "src/llvm/shim";

fn chosen_version() -> Result<(u32, &'static str), String> {
    let is_on = |major: u32| env::var_os(format!("CARGO_FEATURE_LLVM{major}")).is_some();
    match VERSIONS.into_iter().filter(|version| is_on(version.0)).collect::<Vec<_>>()[..] {
        [version] | [version, (22, _)] => Ok(version),
        _ => Err("gepsink is built for one LLVM at a time. \
                  Choose one of the features llvm18 to llvm23."
            .to_owned()),
    }
}

const IS_PROGRAM: bool = cfg!(feature = "program");

fn run(command: &mut Command) -> Result<Vec<u8>, String> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("{name} can't be run: {error}"))?;
    if !output.status.success() {
        let words: Vec<_> = command.get_args().map(OsStr::to_string_lossy).collect();
        return Err(format!("{name} {} failed", words.join(" ")));
    }
    Ok(output.stdout)
}

fn ask(llvm_config: &Path, option: &str) -> Result<String, String> {
    let answer = run(Command::new(llvm_config).args(option.split(' ')))?;
    Ok(String::from_utf8_lossy(&answer).trim().to_owned())
}

fn find_llvm_config(major: u32, variable: &str) -> Result<PathBuf, String> {
    let candidates = match env::var_os(variable) {
        Some(prefix) => vec![Path::new(&prefix).join("bin/llvm-config")],
        None => vec![format!("llvm-config-{major}").into(), "llvm-config".into()],
    };
    let mut causes = Vec::new();
    for program in candidates {
        causes.push(match ask(&program, "--version") {
            Ok(version) if version.starts_with(&format!("{major}.")) => return Ok(program),
            Ok(version) => format!("{} is LLVM {version}", program.display()),
            Err(cause) => cause,
        });
    }
    Err(causes.join(", and "))
}

/// A file in the build folder, which is first on the linker's path.
fn out(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join(name)
}

fn write_out(name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    fs::write(out(name), contents).expect("the build folder is writable");
    out(name)
}

/// The header of the plugin API, and its version. A vendor's LLVM is branched between two releases,
/// so its own version tells neither.
fn plugin_api(headers: &str) -> Result<(&'static str, usize), String> {
    let read = |name: &'static str| {
        let text = fs::read_to_string(Path::new(headers).join(name)).ok()?;
        let rest = text.split_once("#define LLVM_PLUGIN_API_VERSION")?.1;
        Some((name, rest.split_whitespace().next()?.parse().ok()?))
    };
    let found =
        ["llvm/Plugins/PassPlugin.h", "llvm/Passes/PassPlugin.h"].into_iter().find_map(read);
    found.ok_or_else(|| format!("they are not in {headers}"))
}

/// LLVM's own C API, which a host that links LLVM statically leaves out. An LLVM that comes with no
/// archives has no such host.
fn c_api(llvm_config: &Path) -> Result<Option<PathBuf>, String> {
    let archive = Path::new(&ask(llvm_config, "--libdir")?).join("libLLVMCore.a");
    if !archive.exists() {
        return Ok(None);
    }
    let object = run(Command::new("ar").arg("p").arg(archive).arg("Core.cpp.o"))?;
    // After a build with link-time optimization it is bitcode, which not every linker reads.
    Ok(object.starts_with(b"\x7fELF").then(|| write_out("Core.o", object)))
}

fn compile_shim(llvm_config: &Path) -> Result<(), String> {
    let headers = ask(llvm_config, "--includedir")?;
    let (plugin_header, api_version) = plugin_api(&headers)?;
    // Each version has added a word to the record.
    let info_words = (3 + api_version).to_string();
    println!("cargo::rustc-env=GEPSINK_INFO_WORDS={info_words}");
    println!("cargo::rustc-env=GEPSINK_HEADERS={}", ask(llvm_config, "--version")?);
    let mut includes: Vec<_> = fs::read_dir(SHIM)
        .expect("the shim is part of the source tree")
        .map(|entry| entry.expect("a readable entry").file_name())
        .filter(|name| Path::new(name).extension().is_some_and(|suffix| suffix == "cpp"))
        .map(|name| format!("#include \"{}\"\n", name.display()))
        .collect();
    includes.sort();
    // Most of the time goes to LLVM's headers, which one unit reads once.
    let unit = write_out("shim.cpp", includes.concat());

    let mut build = cc::Build::new();
    build.cpp(true).opt_level(1).file(unit).include(SHIM).flag("-isystem").flag(headers);
    for flag in ask(llvm_config, "--cxxflags")?.split_whitespace() {
        if flag.starts_with("-D") || flag.starts_with("-f") || flag.starts_with("-std") {
            build.flag(flag);
        }
    }
    // Without RTTI the shim needs no type information from the host, which may have none.
    build.flag("-fno-rtti").flag("-fvisibility=hidden");
    build.define("GEPSINK_PLUGIN_HEADER", &*format!("<{plugin_header}>"));
    build.define("GEPSINK_INFO_WORDS", &*info_words);
    if IS_PROGRAM {
        link_llvm_statically(llvm_config)?;
        build.define("GEPSINK_PROGRAM", None).compile("gepsink_shim");
        return Ok(());
    }
    build.objects(c_api(llvm_config)?).compile("gepsink_shim");
    // The plugin then loads into any process, and src/llvm/load.rs can see what is missing.
    let weaken = ["--wildcard", "--weaken-symbol=*4llvm*"];
    run(Command::new("objcopy").args(weaken).arg(out("libgepsink_shim.a"))).map(drop)
}

fn link_llvm_statically(llvm_config: &Path) -> Result<(), String> {
    // In an unoptimized build, inkwell's destructors refer to the last one.
    let parts =
        "amdgpucodegen amdgpuasmparser nvptxcodegen passes irreader bitwriter executionengine";
    let libraries = ask(llvm_config, &format!("--link-static --libs {parts}"))?;
    println!("cargo::rustc-link-arg-bins=-L{}", ask(llvm_config, "--libdir")?);
    let system = ["-l:libz.a", "-l:libzstd.a", "-lstdc++", "-lm", "-lc"];
    for library in libraries.split_whitespace().chain(system) {
        println!("cargo::rustc-link-arg-bins={library}");
    }
    Ok(())
}

fn build() -> Result<(), String> {
    let (major, variable) = chosen_version()?;
    println!("cargo::rerun-if-env-changed={variable}");
    println!("cargo::rustc-cfg=llvm=\"{major}\"");
    println!("cargo::rustc-env=GEPSINK_LLVM={major}");
    // A wrong host lacks some of llvm-plugin's symbols, and must still get to be refused by name.
    println!("cargo::rustc-link-arg=-Wl,-z,lazy");
    // A second copy of the plugin must call its own functions, and not those of the first.
    println!("cargo::rustc-link-arg=-Wl,-Bsymbolic");
    if major == 18 {
        // llvm-plugin links to libLLVM, which would bring a second LLVM into a wrong host.
        write_out("libLLVM.so", "/* An empty linker script: the host supplies LLVM. */\n");
    }
    find_llvm_config(major, variable).and_then(|program| compile_shim(&program)).map_err(|cause| {
        format!(
            "gepsink needs the headers of LLVM {major}, but {cause}. \
             Install llvm-{major}-dev, or set {variable} to the folder \
             that holds its bin/llvm-config. The features llvm18 to llvm23 choose the version."
        )
    })
}

fn main() {
    println!("cargo::rerun-if-changed={SHIM}");
    println!(r#"cargo::rustc-check-cfg=cfg(llvm, values("18", "19", "20", "21", "22", "23"))"#);
    if let Err(message) = build() {
        println!("cargo::error={message}");
    }
}
