//! Reads a lock file. `python/gepsink/_project/lock.py` writes it, and `docs/reference.md` describes it.
//!
//! ```text
//! gepsink-lock 1
//! _Z4copyPf gfx942 share+rows 5f0c1a9be2d47731  # copy
//! ```

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Serialize;

use super::renamed::Renamed;

const HEADER: &str = "gepsink-lock";
const VERSION: u32 = 1;
const FINGERPRINT_DIGITS: usize = 16;

/// What a line pins a plan for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct LockKey {
    pub symbol: String,
    pub processor: String,
    pub fingerprint: String,
}

fn fingerprint(code: &str) -> String {
    super::digest(code)[..FINGERPRINT_DIGITS].to_owned()
}

impl LockKey {
    /// `code` changes whenever the function does.
    pub fn new(symbol: String, processor: String, code: &str) -> Self {
        Self { symbol, processor, fingerprint: fingerprint(code) }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Pin {
    Plan(&'static str),
    Changed,
    Missing,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Lock(BTreeMap<LockKey, &'static str>);

fn words(line: &str) -> Vec<String> {
    line.split('#').next().unwrap_or(line).split_whitespace().map(str::to_lowercase).collect()
}

fn check_header(line: &str) -> Result<(), String> {
    match &words(line)[..] {
        [name, version] if name == HEADER => match version.parse() {
            Ok(VERSION) => Ok(()),
            Ok(newer) if newer > VERSION => Err(format!(
                "it is of version {newer}, from a newer release; this gepsink reads version {VERSION}"
            )),
            _ => Err(format!("'{version}' is no version")),
        },
        _ => Err(format!("a lock file starts with '{HEADER} {VERSION}'")),
    }
}

fn parse_line(line: &str, plans: &[&'static str]) -> Result<(LockKey, &'static str), String> {
    let (symbol, rest) = if line.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(line).into_iter();
        let symbol = strings.next().and_then(Result::ok).ok_or("its quoted symbol is malformed")?;
        (symbol, &line[strings.byte_offset()..])
    } else {
        let (symbol, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        (symbol.to_owned(), rest)
    };
    let Ok([processor, plan, fingerprint]) = <[String; 3]>::try_from(words(rest)) else {
        return Err("a line has a symbol, a processor, a plan and a fingerprint".to_owned());
    };
    if fingerprint.len() != FINGERPRINT_DIGITS
        || !fingerprint.chars().all(|it| it.is_ascii_hexdigit())
    {
        return Err(format!("'{fingerprint}' is not {FINGERPRINT_DIGITS} hexadecimal digits"));
    }
    match plans.iter().find(|&&name| name == plan) {
        Some(name) => Ok((LockKey { symbol, processor, fingerprint }, name)),
        None => Err(format!("this release has no plan named '{plan}'")),
    }
}

impl Lock {
    /// The error has the number of its line.
    fn parse(text: &str, plans: &[&'static str]) -> Result<Self, (usize, String)> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let lines = (1..).zip(text.split(['\n', '\r']).map(str::trim));
        let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let (number, header) = lines.next().unwrap_or((1, ""));
        check_header(header).map_err(|cause| (number, cause))?;
        let mut lock = Self::default();
        for (number, line) in lines {
            let (key, plan) = parse_line(line, plans).map_err(|cause| (number, cause))?;
            if lock.0.insert(key, plan).is_some_and(|earlier| earlier != plan) {
                return Err((
                    number,
                    "an earlier line gives this function another plan".to_owned(),
                ));
            }
        }
        Ok(lock)
    }

    /// `plans` are the names that a line may have.
    pub fn read(path: &Path, plans: &[&'static str]) -> Result<Self, String> {
        let name = path.display();
        let bytes =
            fs::read(path).map_err(|error| format!("cannot read the lock file {name}: {error}"))?;
        Self::parse(&String::from_utf8_lossy(&bytes), plans)
            .map_err(|(line, cause)| format!("{name}:{line}: {cause}"))
    }

    /// The lines that a function had under other symbols, as before a lambda was inserted. There are none if
    /// it has its own. `code` is what the key's fingerprint was made of.
    pub fn former(&self, key: &LockKey, code: &str) -> Vec<LockKey> {
        if self.0.contains_key(key) {
            return Vec::new();
        }
        let code = Renamed::new(code, &key.symbol);
        let others = self.0.keys().filter(|it| it.processor == key.processor);
        let fitting = others.filter(|it| fingerprint(&code.under(&it.symbol)) == it.fingerprint);
        let fitting = Vec::from_iter(fitting.cloned());
        let do_agree = fitting.iter().all(|it| self.0[it] == self.0[&fitting[0]]);
        if do_agree { fitting } else { Vec::new() }
    }

    pub fn pin(&self, key: &LockKey, code: &str) -> Pin {
        if let Some(plan) = self.0.get(self.former(key, code).first().unwrap_or(key)) {
            return Pin::Plan(plan);
        }
        let first = LockKey { fingerprint: String::new(), ..key.clone() };
        let is_namesake =
            |it: &LockKey| (&it.symbol, &it.processor) == (&key.symbol, &key.processor);
        match self.0.range(first..).next() {
            Some((other, _)) if is_namesake(other) => Pin::Changed,
            _ => Pin::Missing,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST_VERSION: &str = include_str!("../../test/Inputs/stored/version-1.lock");

    fn parse(text: &str) -> Result<Lock, (usize, String)> {
        Lock::parse(text, &["stock", "share+rows", "narrow"])
    }

    fn pin(symbol: &str, processor: &str, fingerprint: &str) -> Pin {
        let [symbol, processor, fingerprint] = [symbol, processor, fingerprint].map(str::to_owned);
        parse(FIRST_VERSION).unwrap().pin(&LockKey { symbol, processor, fingerprint }, "")
    }

    #[test]
    fn a_file_of_version_1_pins_its_plans() {
        assert_eq!(pin("a \"b\" #c", "sm_90", "0123456789abcdef"), Pin::Plan("narrow"));
        assert_eq!(pin("a \"b\" #c", "sm_90", "1123456789abcdef"), Pin::Changed);
        assert_eq!(pin("a \"b\" #c", "sm_80", "0123456789abcdef"), Pin::Missing);
    }

    #[test]
    fn unchanged_code_keeps_its_plan_unless_the_lines_that_fit_it_disagree() {
        let code = |symbol: &str| format!("define @{symbol} ( ) ret");
        let key = |symbol: &str| LockKey::new(symbol.into(), "sm_90".into(), &code(symbol));
        let with = |plans: [_; 2], symbol| {
            Lock([key("a"), key("b")].into_iter().zip(plans).collect())
                .pin(&key(symbol), &code(symbol))
        };
        assert_eq!(with(["narrow", "narrow"], "c"), Pin::Plan("narrow"));
        assert_eq!(with(["narrow", "stock"], "c"), Pin::Missing);
        assert_eq!(with(["narrow", "stock"], "b"), Pin::Plan("stock"));
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let clean = parse(FIRST_VERSION).unwrap();
        for end in ["\r\n", "\r", " \t\n\n"] {
            let saved =
                format!("\u{feff}{}", FIRST_VERSION.replace('\n', end).replace("sm_90", "SM_90"));
            assert_eq!(parse(&saved).unwrap(), clean);
        }
    }

    #[test]
    fn a_line_that_is_cut_anywhere_is_refused_with_its_number() {
        let line = "k gfx942 share+rows 0123456789abcdef";
        for end in 1..line.len() {
            assert_eq!(parse(&format!("{HEADER} 1\r\n\r\n{}", &line[..end])).unwrap_err().0, 3);
        }
    }
}
