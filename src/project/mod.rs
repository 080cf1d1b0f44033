//! What outlasts a compilation: the cache of decisions, the lock file, a profile and the report's records.

mod cache;
mod lock;
mod profile;
mod records;
mod renamed;

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

pub use cache::Cache;
pub use lock::{Lock, LockKey, Pin};
pub use profile::hot_symbols;
pub use records::{Records, VERSION as RECORD_VERSION};

/// How the name of a file starts until it is whole.
const PARTIAL: &str = ".gepsink-partial-";

/// 32 hexadecimal digits.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes.as_ref()))
}

/// Changes when a program does. Reading all of one would take longer than a cache may.
pub fn stamp(program: &Path) -> Option<(u64, i64, i64)> {
    fs::metadata(program).ok().map(|it| (it.size(), it.mtime(), it.mtime_nsec()))
}

/// Other processes see the old file or the new one, and never a part.
fn replace(folder: &Path, name: &str, contents: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // `tempfile_in` would put the random name into its error, which would then be news each time.
    let mut file =
        tempfile::Builder::new().prefix(PARTIAL).make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(contents.as_bytes())?;
    Ok(file.persist(folder.join(name)).map(drop)?)
}
