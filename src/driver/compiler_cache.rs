//! Keeps ccache and sccache from storing an object under a key that lacks what made it.
//!
//! Both hash the command line, but neither our variables nor our files. Such an object would be served
//! to builds that never made its promises. Neither stores a compilation that fails, and a compiler has
//! no other way to stop them, so the compilation ends with an error that gives the setting.

use std::collections::BTreeMap;
use std::os::unix::process::{CommandExt, parent_id};
use std::path::{self, Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::{env, fs, iter};

use super::settings::{OVERRIDE, VARIABLE};
use crate::llvm::host;

const STAMP: &str = "ccache --set-config 'compiler_check=gepsink stamp %compiler%'";
const SCCACHE_KEY: &str = "SCCACHE_C_CUSTOM_CACHE_BUSTER";
const SCCACHE_FILES: &str = "SCCACHE_EXTRAFILES";
const SCCACHE_OFF: &str = "SCCACHE_NO_CACHE";

/// What an object depends on, and its command line does not show.
#[derive(Clone)]
pub struct Unseen {
    /// The parameters that came from the environment.
    pub parameters: Vec<String>,
    /// The lock file and the profile.
    pub files: Vec<String>,
}

impl Unseen {
    fn describe(&self) -> String {
        let parameters = Some(self.parameters.join(";")).filter(|list| !list.is_empty());
        let parameters = parameters.map(|list| format!("'{list}' from the environment"));
        let files = self.files.iter().map(|file| format!("the contents of {file}"));
        Vec::from_iter(parameters.into_iter().chain(files)).join(" and ")
    }

    /// Takes out the files that are in a list of those that the cache hashes.
    fn without(mut self, hashed: &str) -> Self {
        self.files.retain(|file| {
            let file = fs::canonicalize(file).ok();
            file.is_none() || env::split_paths(hashed).all(|it| it.canonicalize().ok() != file)
        });
        self
    }

    fn is_empty(&self) -> bool {
        self.parameters.is_empty() && self.files.is_empty()
    }
}

/// A process above this one.
struct Ancestor {
    id: u32,
    /// Its child on the way to this process.
    child: u32,
}

impl Ancestor {
    /// From the parent up.
    fn all() -> impl Iterator<Item = Self> {
        iter::successors(Some(Self { id: parent_id(), child: process::id() }), |it| {
            let status = fs::read_to_string(it.file("status")).ok()?;
            let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
            Some(Self { id: parent.trim().parse().ok()?, child: it.id })
        })
    }

    fn file(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.id).into()
    }

    /// That of its program, even if a link with a compiler's name started it.
    fn name(&self) -> Option<String> {
        Some(fs::read_link(self.file("exe")).ok()?.file_name()?.to_string_lossy().into_owned())
    }

    /// What its program prints for an option.
    fn ask(&self, name: &str, option: &str) -> String {
        let output =
            Command::new(self.file("exe")).arg0(name).arg(option).stdin(Stdio::null()).output();
        String::from_utf8_lossy(&output.map(|it| it.stdout).unwrap_or_default()).into_owned()
    }

    /// Whether it takes what the compiler says, to keep that with the object.
    fn captures(&self) -> bool {
        let errors = |id| fs::read_link(format!("/proc/{id}/fd/2")).ok();
        errors(self.id) != errors(self.child)
    }
}

/// Whether one of the commands in ccache's `compiler_check` is `gepsink stamp`.
fn has_stamp(check: &str) -> bool {
    let words: Vec<_> = check.split([' ', '\t', ';']).filter(|word| !word.is_empty()).collect();
    words.windows(2).any(|pair| pair[0].contains("gepsink") && pair[1] == "stamp")
}

/// Where ccache has nothing to store, it becomes the compiler, and so is no ancestor.
fn under_ccache(ccache: &Ancestor, unseen: Unseen) -> Option<String> {
    // Its lines read `(origin) name = value`. Settings before the compiler outrank them.
    let shown = ccache.ask("ccache", "--show-config");
    let line = fs::read(ccache.file("cmdline")).unwrap_or_default();
    let line = String::from_utf8_lossy(&line);
    let given = line.split('\0').skip(1).map_while(|word| word.split_once('='));
    let all = shown.lines().filter_map(|line| line.split_once(" = "));
    let all = all.filter_map(|(start, value)| Some((start.rsplit_once(' ')?.1, value)));
    let settings: BTreeMap<_, _> = all.chain(given).collect();
    let setting = |name| settings.get(name).copied().unwrap_or_default();

    let unseen = unseen.without(setting("extra_files_to_hash"));
    let stores = setting("read_only") != "true" && setting("read_only_direct") != "true";
    (stores && !has_stamp(setting("compiler_check")) && !unseen.is_empty()).then(|| {
        format!(
            "ccache would store this object under a key that lacks {}. Run: {STAMP}",
            unseen.describe()
        )
    })
}

/// Older ones pass over the variable that turns storing off.
fn can_be_off(version: &str) -> bool {
    let numbers = version.split([' ', '.']).filter_map(|word| word.parse::<u32>().ok());
    numbers.take(2).ge([0, 9])
}

fn under_sccache(sccache: &Ancestor, mut unseen: Unseen) -> Option<String> {
    let is_off =
        env::var_os(SCCACHE_OFF).is_some() && can_be_off(&sccache.ask("sccache", "--version"));
    if is_off || !sccache.captures() {
        return None;
    }
    let text = |name| env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
    let (key, forced) = (text(SCCACHE_KEY), text(OVERRIDE));
    let mut remedies = Vec::new();
    if host::arguments().first().is_some_and(|name| Path::new(name).ends_with("rustc")) {
        // Its key for Rust has neither of the other two variables.
        remedies.push(format!("Set {SCCACHE_OFF}=1, with sccache 0.9 or later"));
    } else if !forced.is_empty() && key.ends_with(&forced) {
        // `gepsink bisect` and `gepsink tune` give each of their builds a key of its own.
        return None;
    } else {
        unseen = unseen.without(&text(SCCACHE_FILES));
        if forced.is_empty() && key == text(VARIABLE) {
            unseen.parameters.clear();
        }
        if !unseen.parameters.is_empty() {
            let variable = if forced.is_empty() { VARIABLE } else { OVERRIDE };
            remedies.push(format!(
                "Give each parameter as -Xclang -mllvm -Xclang -gepsink-NAME, \
                 or set {SCCACHE_KEY}=\"${variable}\" whenever that changes"
            ));
        }
        let files = unseen.files.iter().filter_map(|file| path::absolute(file).ok());
        remedies.extend(files.map(|file| format!("Add {} to {SCCACHE_FILES}", file.display())));
    }
    (!unseen.is_empty()).then(|| {
        format!(
            "sccache would store this object under a key that lacks {}. {}",
            unseen.describe(),
            remedies.join(". ")
        )
    })
}

/// Why this compilation must fail, if it must.
pub fn objection(unseen: Unseen) -> Option<String> {
    if unseen.is_empty() {
        return None;
    }
    Ancestor::all().find_map(|process| match process.name()? {
        name if name.starts_with("ccache") => under_ccache(&process, unseen.clone()),
        name if name.starts_with("sccache") => under_sccache(&process, unseen.clone()),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stamp_may_have_a_path_or_follow_another_command() {
        assert!(has_stamp("%compiler% -v;'/a b/gepsink'  stamp %compiler%"));
        assert!(!has_stamp("/opt/gepsink/bin/version %compiler%"));
    }

    #[test]
    fn only_a_recent_sccache_can_be_turned_off() {
        let versions =
            ["sccache 0.4.0-pre.6", "", "sccache 0.9.0", "sccache 0.11.0", "sccache 1.0.0"];
        assert_eq!(versions.map(can_be_off), [false, false, true, true, true]);
    }
}
