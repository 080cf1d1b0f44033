//! A folder of values by key, which any number of processes share without locks.
//!
//! An entry is a file, whose first line is a digest of its key and its value. It is no stored format:
//! a key names the layout of its value. The first digit of a key picks one of 16 subfolders, and
//! each keeps to its share of the limit, so that a write looks at few files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{PARTIAL, digest, replace};

const SUBFOLDERS: u64 = 16;
/// A process trims a subfolder at its first write there, and then after this part of the share. To do it
/// at each write would take quadratic time.
const TRIMS_PER_SHARE: u64 = 64;

/// Counts a write, and says whether the subfolder is due.
fn is_time_to_trim(folder: &Path, bytes: u64, share: u64) -> bool {
    static ALLOWED: Mutex<BTreeMap<PathBuf, u64>> = Mutex::new(BTreeMap::new());
    let mut allowed = ALLOWED.lock().unwrap_or_else(PoisonError::into_inner);
    let left = allowed.get(folder).and_then(|left| left.checked_sub(bytes));
    allowed.insert(folder.to_owned(), left.unwrap_or(share / TRIMS_PER_SHARE));
    left.is_none()
}

#[derive(Clone, Copy)]
pub struct Cache<'a> {
    pub folder: &'a Path,
    /// It ends the name of each entry.
    pub suffix: &'static str,
    pub most_bytes: Option<u64>,
}

impl Cache<'_> {
    fn place(&self, key: &str) -> (PathBuf, String) {
        (self.folder.join(&key[..1]), format!("{key}{}", self.suffix))
    }

    /// `key` is a digest. A damaged entry is a miss.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let (folder, name) = self.place(key);
        let file = File::open(folder.join(name)).ok()?;
        let text = io::read_to_string(&file).ok()?;
        let (check, value) = text.split_once('\n')?;
        // Entries go in the order of their last use. A cache may be read-only.
        _ = file.set_modified(SystemTime::now());
        serde_json::from_str(value).ok().filter(|_| check == digest([key, value].concat()))
    }

    pub fn put(&self, key: &str, value: &impl Serialize) -> io::Result<()> {
        let ((folder, name), value) = (self.place(key), serde_json::to_string(value)?);
        let text = format!("{}\n{value}", digest([key, &value].concat()));
        replace(&folder, &name, &text)?;
        match self.most_bytes.map(|limit| limit / SUBFOLDERS) {
            Some(share) if is_time_to_trim(&folder, text.len() as u64, share) => {
                self.trim(&folder, share)
            }
            _ => Ok(()),
        }
    }

    /// It deletes no file but its own.
    fn trim(&self, folder: &Path, share: u64) -> io::Result<()> {
        let describe = |entry: fs::DirEntry| {
            let (name, data) = (entry.file_name().into_string().ok()?, entry.metadata().ok()?);
            let is_ours = name.ends_with(self.suffix) || name.starts_with(PARTIAL);
            is_ours.then_some((data.modified().ok()?, data.len(), name))
        };
        let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(describe).collect();
        entries.sort();
        let mut kept = 0;
        for (used, bytes, name) in entries.into_iter().rev() {
            kept += bytes;
            let is_being_written =
                name.starts_with(PARTIAL) && !used.elapsed().is_ok_and(|it| it.as_secs() > 3600);
            if kept > share && !is_being_written {
                // Another process may have been quicker.
                _ = fs::remove_file(folder.join(name));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const SUFFIX: &str = ".entry";

    #[test]
    fn any_damage_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path(), suffix: SUFFIX, most_bytes: None };
        cache.put("a1", &123).unwrap();
        assert_eq!(cache.get("a1"), Some(123));
        let path = folder.path().join(format!("a/a1{SUFFIX}"));
        let whole = fs::read_to_string(&path).unwrap();
        fs::write(path.with_file_name(format!("a2{SUFFIX}")), &whole).unwrap();
        assert_eq!(cache.get::<u32>("a2"), None);
        for damaged in ["", &whole[..whole.len() - 1], &whole.replace("\n123", "\n124")] {
            fs::write(&path, damaged).unwrap();
            assert_eq!(cache.get::<u32>("a1"), None);
        }
    }

    #[test]
    fn a_subfolder_is_trimmed_at_first_and_then_only_after_many_writes() {
        let share = TRIMS_PER_SHARE * 25;
        let due: Vec<_> = (0..5).map(|_| is_time_to_trim("a".as_ref(), 10, share)).collect();
        assert_eq!(due, [true, false, false, true, false]);
    }

    #[test]
    fn the_entry_that_was_used_longest_ago_goes_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let cache =
            Cache { folder: folder.path(), suffix: SUFFIX, most_bytes: Some(SUBFOLDERS * 70) };
        for (key, age) in [("a1", 20), ("a2", 10)] {
            cache.put(key, &1).unwrap();
            let file = File::open(folder.path().join(format!("a/{key}{SUFFIX}"))).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        fs::write(folder.path().join("a/notes"), [0; 100]).unwrap();
        cache.get::<u32>("a1").unwrap();
        cache.put("a3", &1).unwrap();
        assert_eq!(["a1", "a2", "a3"].map(|key| cache.get(key)), [Some(1), None, Some(1)]);
        assert!(folder.path().join("a/notes").exists());
    }
}
