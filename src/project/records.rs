//! Writes the report's records. `python/gepsink/_project/records.py` reads them, and `docs/reference.md`
//! describes them.
//!
//! Each file has the records of one unit, such as a source file for one processor, as lines of JSON. A
//! later compilation of the unit replaces it, so a function that is gone leaves no record behind.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{digest, replace};

pub const VERSION: u32 = 1;

/// Those that are not yet written, by their folder and their unit.
#[derive(Default)]
pub struct Records(BTreeMap<(PathBuf, String), String>);

impl Records {
    pub fn add(&mut self, folder: &Path, unit: &str, record: &impl Serialize) {
        let line = serde_json::to_string(record).expect("a record is plain data");
        self.0.entry((folder.to_owned(), digest(unit))).or_default().extend([&line, "\n"]);
    }

    pub fn write(&mut self) -> Result<(), String> {
        std::mem::take(&mut self.0).into_iter().try_for_each(|((folder, unit), lines)| {
            replace(&folder, &format!("{unit}.jsonl"), &lines).map_err(|error| {
                format!("gepsink can't write its report to {}: {error}", folder.display())
            })
        })
    }
}

/// A pass is not told that a module has ended, unless it runs on the last function.
impl Drop for Records {
    fn drop(&mut self) {
        self.write().unwrap_or_else(|cause| eprintln!("warning: {cause}"));
    }
}
