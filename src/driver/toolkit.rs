//! Finds the ptxas that will assemble the real object, and its options.
//!
//! A device link has both on its command line. `clang -cc1` and `flang -fc1` are told neither: their
//! driver runs ptxas afterwards. So it is asked, by running its own command again with `-###`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, parent_id};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use super::{Parameter, Parameters};
use crate::llvm::host;
use crate::machine::Ptxas;

/// What the host shows of the real ptxas.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Real {
    /// Where it is. Only the first that exists counts.
    programs: Vec<PathBuf>,
    /// None if this build doesn't run it.
    options: Option<Vec<String>>,
}

impl Real {
    /// Whether no other module can call into this one.
    pub fn is_whole_program(&self) -> bool {
        let is_relocatable = |option: &String| option == "-c" || option == "--compile-only";
        self.options.as_ref().is_some_and(|options| !options.iter().any(is_relocatable))
    }

    /// For code that no ptxas takes as a whole program.
    pub fn expect_link(&mut self) {
        self.options.get_or_insert_with(|| vec!["-c".to_owned()]);
    }
}

/// The words of each command that the driver runs. There are none if it is not the host's parent.
static JOBS: LazyLock<Result<Vec<Vec<String>>, String>> = LazyLock::new(|| {
    let Some((program, line)) = driver() else { return Ok(Vec::new()) };
    let mut words =
        line.strip_suffix(b"\0").unwrap_or(&line).split(|&byte| byte == 0).map(OsStr::from_bytes);
    let mut command = Command::new(program);
    // Its name sets its mode.
    command.arg0(words.next().unwrap_or_default()).arg("-###").args(words).stdin(Stdio::null());
    let output =
        command.output().map_err(|error| format!("cannot ask clang for its ptxas: {error}"))?;
    let text = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(format!("clang -### failed: {}", text.lines().last().unwrap_or("no message")));
    }
    Ok(text.lines().filter(|line| line.starts_with(" \"")).filter_map(shlex::split).collect())
});

/// The parent's program and its command line, if it is the same clang or flang as the host.
fn driver() -> Option<(PathBuf, Vec<u8>)> {
    let (program, parent) = (env::current_exe().ok()?, format!("/proc/{}", parent_id()));
    let name = program.file_name()?.to_string_lossy();
    let is_driver = (name.contains("clang") || name.contains("flang"))
        && fs::read_link(format!("{parent}/exe")).ok()? == program;
    Some((program, fs::read(format!("{parent}/cmdline")).ok().filter(|_| is_driver)?))
}

/// Reads `ptxas OPTIONS --gpu-name PROCESSOR --output-file OUTPUT INPUT OPTIONS`.
fn from_job(job: &[String], processor: &str) -> Option<Real> {
    let is_middle = |words: &[String]| words[..3] == ["--gpu-name", processor, "--output-file"];
    let middle = job.windows(5).position(is_middle).filter(|&at| at > 0)?;
    let options = [&job[1..middle], &job[middle + 5..]].concat();
    Some(Real { programs: vec![PathBuf::from(&job[0])], options: Some(options) })
}

/// Reads the command line of clang-nvlink-wrapper, or of a clang that stops at PTX.
fn from_arguments(arguments: &[String]) -> Real {
    let last = |prefix: &str| arguments.iter().rev().find_map(|word| word.strip_prefix(prefix));
    let in_toolkit = last("--cuda-path=").map(|toolkit| Path::new(toolkit).join("bin/ptxas"));
    let named = last("--ptxas-path=").map(PathBuf::from);
    let programs =
        named.iter().flat_map(|path| [path.clone(), path.join("ptxas")]).chain(in_toolkit);

    let is_link = arguments.first().is_some_and(|name| name.contains("nvlink-wrapper"));
    let level = last("--plugin-opt=O").or(last("-plugin-opt=O")).unwrap_or("3");
    let level = if arguments.iter().any(|word| word == "-g") { "0" } else { level };
    let passed =
        arguments.windows(2).filter(|pair| pair[0] == "-Xptxas").map(|pair| pair[1].clone());
    let options = ["-c".to_owned(), format!("-O{level}")].into_iter().chain(passed);
    Real { programs: programs.collect(), options: is_link.then(|| options.collect()) }
}

pub fn real_ptxas(processor: &str) -> Result<Real, String> {
    let job = JOBS.as_ref()?.iter().find_map(|job| from_job(job, processor));
    Ok(job.unwrap_or_else(|| from_arguments(&COMMAND)))
}

/// The words of the command that the user gave.
static COMMAND: LazyLock<Vec<String>> = LazyLock::new(|| {
    let drivers = driver().map(|(_, line)| String::from_utf8_lossy(&line).into_owned());
    drivers.map_or_else(host::arguments, |line| line.split('\0').map(str::to_owned).collect())
});

/// The file that the user's command writes, if it names one.
pub fn output() -> Option<&'static str> {
    let name = &COMMAND.windows(2).rfind(|pair| pair[0] == "-o")?[1];
    (name != "-" && !name.starts_with("/dev/")).then_some(name)
}

/// The first of `paths` that is a program, or else the one of that name on `PATH` or in an install.
fn find(name: &str, paths: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    let installs = ["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"].into_iter().filter_map(env::var_os);
    let installs = installs.map(PathBuf::from).chain(["/usr/local/cuda".into()]);
    let installed = installs.map(|install| install.join("bin").join(name));
    paths.into_iter().chain([name.into()]).chain(installed).find_map(|path| which::which(path).ok())
}

/// The error says what is missing.
pub fn for_trials(real: Real, parameters: &Parameters) -> Result<Ptxas, String> {
    let ptxas = match parameters.text(Parameter::Ptxas) {
        Some(given) => which::which(given).map_err(|_| format!("'{given}' is not a program"))?,
        None => {
            find("ptxas", real.programs).ok_or("ptxas is neither on PATH nor in a CUDA install")?
        }
    };
    let beside = [Some(ptxas.clone()), ptxas.canonicalize().ok()].into_iter().flatten();
    let nvdisasm = find("nvdisasm", beside.map(|path| path.with_file_name("nvdisasm")))
        .ok_or_else(|| format!("there is no nvdisasm beside '{}'", ptxas.display()))?;
    let stated = parameters.text(Parameter::PtxasOptions).unwrap_or("").split_whitespace();
    let options = real.options.into_iter().flatten().chain(stated.map(str::to_owned)).collect();
    Ok(Ptxas { ptxas, options, nvdisasm })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn a_job_gives_all_but_its_processor_and_files() {
        let job =
            words("/cuda/ptxas -m64 -O1 --gpu-name sm_80 --output-file a.o a.s -maxrregcount=64");
        let real = from_job(&job, "sm_80").unwrap();
        assert_eq!(real.options, Some(words("-m64 -O1 -maxrregcount=64")));
        assert!(real.is_whole_program());
        assert_eq!(from_job(&job, "sm_90"), None);
    }

    #[test]
    fn a_device_link_assembles_relocatable_code_at_its_own_level() {
        let real = from_arguments(&words("clang-nvlink-wrapper --cuda-path=/cuda -plugin-opt=O2"));
        assert_eq!(
            real,
            Real { programs: vec!["/cuda/bin/ptxas".into()], options: Some(words("-c -O2")) }
        );
        assert!(!real.is_whole_program());
        assert_eq!(from_arguments(&words("opt -g")), Real::default());
    }
}
