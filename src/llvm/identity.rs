//! What a function is, as text that does not change with the rest of its module.

use std::sync::LazyLock;

use indexmap::IndexSet;

use super::child::printed_by;
use super::{Function, ffi};

/// The attributes that state what a kernel may be launched with.
const BOUNDS: [&str; 7] = [
    "amdgpu-flat-work-group-size",
    "amdgpu-waves-per-eu",
    "amdgpu-num-vgpr",
    "nvvm.maxntid",
    "nvvm.reqntid",
    "nvvm.minctasm",
    "nvvm.maxnreg",
];
/// LLVM's options with these names, or names that start so and end in a dash, change no machine code.
const IDLE_OPTIONS: [&str; 9] = [
    "gepsink-",
    "o",
    "S",
    "passes",
    "disable-output",
    "load",
    "load-pass-plugin",
    "pass-remarks",
    "pass-remarks-",
];

/// The symbol without what the compiler adds to keep it apart from those of other files. That
/// depends on the file's path or on its inode.
pub fn stable_symbol(symbol: &str) -> String {
    if let Some(rest) = symbol.strip_prefix("__omp_offloading_")
        && let Some(name) = rest.splitn(3, '_').nth(2)
    {
        return format!("__omp_offloading_{name}");
    }
    let marks = [".intern.", ".static.", "__intern__", "__static__", ".llvm.", "_$_llvm_$_"];
    let is_hash = |text: &str| !text.is_empty() && text.chars().all(|it| it.is_ascii_hexdigit());
    let cut = |mark| symbol.rsplit_once(mark).filter(|parts| is_hash(parts.1));
    marks.into_iter().find_map(cut).map_or(symbol, |parts| parts.0).to_owned()
}

/// The words and signs of a line of IR, up to its comment. A string is part of one word.
fn tokens(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let mut is_quoted = false;
        let length = line.find(|letter: char| {
            is_quoted ^= letter == '"';
            !is_quoted && !letter.is_alphanumeric() && !"\"%@!#$-._".contains(letter)
        });
        let first = line.chars().next().filter(|&first| first != ';')?;
        let token;
        (token, line) = line.split_at(length.unwrap_or(line.len()).max(first.len_utf8()));
        Some(token)
    })
}

fn is_numbered(token: &str, sign: char) -> bool {
    token.strip_prefix(sign).is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Numbers metadata in the order of its first use.
fn renumbered(text: &str) -> String {
    let (mut nodes, mut result) = (IndexSet::new(), String::new());
    for token in text.lines().flat_map(tokens).filter(|token| !is_numbered(token, '#')) {
        match is_numbered(token, '!') {
            true => result += &format!("!{} ", nodes.insert_full(token).0),
            false => result.extend([token, " "]),
        }
    }
    result
}

/// Leaves out metadata, debug records, and the numbers that keep types and globals apart.
fn bare(text: &str) -> String {
    let is_debug =
        |line: &str| line.trim_start().starts_with("#dbg_") || line.contains("@llvm.dbg.");
    let mut result = String::new();
    for token in text.lines().filter(|line| !is_debug(line)).flat_map(tokens) {
        let mut name = token.trim_end_matches('"');
        let kind = name.trim_start_matches(['%', '"']).split('.').next();
        if token.starts_with('@') || matches!(kind, Some("struct" | "class" | "union")) {
            name = name
                .rsplit_once('.')
                .filter(|it| it.1.parse::<u32>().is_ok())
                .map_or(name, |it| it.0);
        }
        match name.strip_prefix('@') {
            Some(symbol) => result += &format!("@{} ", stable_symbol(symbol)),
            None if token.starts_with(['!', '#', ',']) => {}
            None => result.extend([name, " "]),
        }
    }
    result
}

/// Those that were given, with their values. None if they can't be read.
static LLVM_OPTIONS: LazyLock<Option<String>> = LazyLock::new(|| {
    let mut names = ffi::collect_list(|names| ffi::gepsink_given_llvm_options(names));
    let is_it =
        |name: &str, idle: &str| name == idle || idle.ends_with('-') && name.starts_with(idle);
    names.retain(|name| !IDLE_OPTIONS.iter().any(|idle| is_it(name, idle)));
    names.sort();
    let print = || names.iter().for_each(|name| ffi::gepsink_print_llvm_option(name.into()));
    Some(names.join(" ") + &if names.is_empty() { String::new() } else { printed_by(print)? })
});

impl Function<'_> {
    /// Its own instructions and launch bounds. They are the same in any folder, with or without
    /// debug information, and whatever plans the functions around it get.
    pub fn own_code(&self) -> String {
        let annotated = ["maxntid", "reqntid", "minctasm"]
            .map(|name| ffi::gepsink_nvvm_annotation(self.run, name.into()));
        let code = bare(&ffi::collect(|text| ffi::gepsink_describe(self.run, false, text)));
        format!("{code}{:?}{annotated:?}", BOUNDS.map(|name| self.attribute(name)))
    }

    /// Those of the host that change its machine code. None if they can't be read.
    pub fn back_end_settings(&self) -> Option<String> {
        let machine = ffi::collect(|text| ffi::gepsink_describe_machine(self.run, text));
        let route = self.has_back_end().then(|| self.route());
        Some(format!("{:?}", (self.processor(), machine, route, LLVM_OPTIONS.as_ref()?)))
    }

    /// All of the module and of the host's settings that its trials depend on.
    pub fn all_that_trials_see(&self) -> Option<String> {
        let code = renumbered(&ffi::collect(|text| ffi::gepsink_describe(self.run, true, text)));
        Some(format!(
            "{:?}{code}",
            (self.name(), self.back_end_settings()?, self.callers(), self.is_callback())
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_loses_only_what_depends_on_its_file() {
        assert_eq!(stable_symbol("_ZL1kPf.intern.9a3c"), "_ZL1kPf");
        assert_eq!(stable_symbol("_ZL1kPf__intern__9a3c"), "_ZL1kPf");
        assert_eq!(
            stable_symbol("__omp_offloading_fd00_1a2b_my_step_l7"),
            "__omp_offloading_my_step_l7"
        );
        assert_eq!(stable_symbol("a__static__variable"), "a__static__variable");
    }

    #[test]
    fn bare_code_is_the_same_with_debug_information_and_other_numbers() {
        let plain = bare("%1 = call %struct.A.3 @f(ptr @.str.2) #4\nret void");
        let other =
            "%1 = call %struct.A @f(ptr @.str.9) #1, !dbg !7 ; x\n  #dbg_value(i32 0)\nret void";
        assert_eq!(plain, bare(other));
        assert_ne!(bare("fadd %a.1, 1.5"), bare("fadd %a.2, 1.5"));
        assert_ne!(bare("fadd %a, 1.5"), bare("fadd %a, 1.25"));
        assert_ne!(bare("asm \"a; b\""), bare("asm \"a; c\""));
    }

    #[test]
    fn renumbering_keeps_which_nodes_are_the_same() {
        assert_eq!(renumbered("a !7, b !9, c !7"), renumbered("a !2, b !1, c !2"));
        assert_ne!(renumbered("a !7, b !9, c !7"), renumbered("a !7, b !9, c !9"));
    }
}
