//! Runs passes in `opt`, as a user does.

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output};

use crate::dialect::Dialect;
use crate::ir::Function;
use crate::read::read;

#[derive(clap::Args, Clone)]
pub struct Host {
    /// The plugin to check
    #[arg(
        long,
        global = true,
        value_name = "LIB.so",
        default_value = "target/release/libgepsink.so"
    )]
    pub plugin: PathBuf,
    #[arg(long, global = true, value_name = "PATH", default_value = "opt-22")]
    pub opt: PathBuf,
    #[arg(long, global = true, value_name = "PATH", default_value = "z3")]
    pub z3: PathBuf,
}

/// A module in which every value has a name.
pub struct Module<'a> {
    host: &'a Host,
    options: Vec<String>,
    bitcode: Vec<u8>,
    pub functions: Vec<Function>,
}

/// Which rewrites of a module to check.
#[derive(Clone)]
pub enum Pipelines {
    One(String),
    /// Every plan, `trials=0`, the simple passes, and other sets of rewrites. `gepsink` gets
    /// these parameters.
    All(String),
}

pub const SMALL_BUFFERS: &str = "assume-small-buffers";

const SIMPLE: [&str; 3] =
    ["sink-gep-const-offset", "merge-gep-const-offset", "split-gep-const-offset"];

/// No plan has these sets, in which rewrites run on the results of others.
const COMPOSED: [&str; 5] = [
    "share+rows+scalar+pairs+checks+recompute4",
    "share+rebuild+rows+scalar+pairs+checks+recompute2",
    "guard+thaw+ranges+traps+join+wraps+once+share+rows+offsets+elements+narrow+step+divide+short+flags+recompute2",
    "lanes+vectors+shifts+guard+ranges+wraps+share+rebuild+walk+narrow+consecutive+divide+recompute2",
    "arrays+casts+lanes+thaw+ranges+traps+join+once+share+rebuild+rows+offsets+elements+checks+narrow+divide+short",
];

impl Host {
    pub fn dialect(&self) -> Result<Dialect, String> {
        let opt = self.opt.display();
        let output = Command::new(&self.opt).arg("--version").output();
        let output = output.map_err(|error| format!("cannot run {opt}: {error}"))?;
        let text = String::from_utf8_lossy(&output.stdout);
        let major =
            text.split_once("LLVM version ").and_then(|it| it.1.split('.').next()?.parse().ok());
        major.map(Dialect).ok_or_else(|| format!("{opt} --version names no version of LLVM"))
    }

    fn output(&self, input: &[u8], options: &[String], passes: &str) -> Result<Output, String> {
        let output = tempfile::tempfile().and_then(|mut file| {
            file.write_all(input).and_then(|()| file.rewind())?;
            let mut command = Command::new(&self.opt);
            command.arg("-load-pass-plugin").arg(&self.plugin).arg("-passes").arg(passes);
            command.args(options).stdin(file).output()
        });
        output.map_err(|error| format!("cannot run {}: {error}", self.opt.display()))
    }

    /// A warning counts as a failure: it is how the plugin reports its own.
    fn run(&self, input: &[u8], options: &[String], passes: &str) -> Result<Vec<u8>, String> {
        let output = self.output(input, options, passes)?;
        if !output.status.success() || !output.stderr.is_empty() {
            let diagnostics = String::from_utf8_lossy(&output.stderr);
            return Err(format!(
                "opt -passes='{passes}' ({}): {}",
                output.status,
                diagnostics.trim_end()
            ));
        }
        Ok(output.stdout)
    }

    pub fn load(&self, input: &[u8]) -> Result<Module<'_>, String> {
        let text = String::from_utf8_lossy(input);
        let options = text.lines().filter_map(|line| line.strip_prefix("; llc-options:"));
        let options: Vec<_> = options.flat_map(str::split_whitespace).map(str::to_owned).collect();
        let bitcode = self.run(input, &options, "instnamer")?;
        Ok(Module { host: self, options, functions: read(&bitcode)?, bitcode })
    }
}

impl Module<'_> {
    /// The highest number of a plan, in any function. An earlier plan may read as the original does.
    fn last_plan(&self, parameters: &str) -> Result<u32, String> {
        let passes = format!("print<gepsink;{parameters}>");
        let report = self.host.output(&self.bitcode, &self.options, &passes)?.stderr;
        let report = String::from_utf8_lossy(&report);
        if let Some(warning) = report.lines().find(|line| line.starts_with("warning: ")) {
            return Err(format!("opt -passes='{passes}': {warning}"));
        }
        let number = |line: &str| line.strip_prefix("  plan ")?.split_once(':')?.0.parse().ok();
        Ok(report.lines().filter_map(number).max().unwrap_or(0))
    }

    /// Calls `visit` with the pipeline, the function's index and each distinct rewrite of it.
    pub fn rewrites(
        &self,
        pipelines: &Pipelines,
        mut visit: impl FnMut(&str, usize, &Function),
    ) -> Result<(), String> {
        let mut seen = vec![Vec::new(); self.functions.len()];
        let mut changes = |passes: &str| {
            let rewritten = read(&self.host.run(&self.bitcode, &self.options, passes)?)?;
            if !rewritten.iter().map(|it| &it.name).eq(self.functions.iter().map(|it| &it.name)) {
                return Err(format!("{passes} adds or removes functions"));
            }
            for (index, after) in
                rewritten.into_iter().enumerate().filter(|it| it.1 != self.functions[it.0])
            {
                if !seen[index].contains(&after) {
                    visit(passes, index, &after);
                    seen[index].push(after);
                }
            }
            Ok(())
        };
        let parameters = match pipelines {
            Pipelines::One(passes) => return changes(passes),
            Pipelines::All(parameters) => parameters,
        };
        let planner = |first: &str| {
            format!("gepsink<{}>", format!("{first};{parameters}").trim_end_matches(';'))
        };
        for number in 1..=self.last_plan(parameters)? {
            changes(&planner(&format!("plan={number}")))?;
        }
        let composed = COMPOSED.map(|rewrites| planner(&format!("plan=1;rewrites={rewrites}")));
        let others = [planner("trials=0")].into_iter().chain(SIMPLE.map(str::to_owned));
        others.chain(composed).try_for_each(|passes| changes(&passes))
    }
}
