//! Finds the changes that no event reports, as behind a symbolic link or on a network or container mount.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::PathBuf;
use std::time::SystemTime;

use super::sources::Located;

/// What the file system says of each file that a reload reads, by the paths that events have.
pub struct Stamps(BTreeMap<PathBuf, Stamp>);

#[derive(PartialEq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    /// The inode and its time of change, which tell a file from another of the same size and age.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamps {
    pub fn take(located: &Located) -> Self {
        let entries = located.folders().into_iter().flat_map(fs::read_dir).flatten().flatten();
        let paths = entries.map(|entry| entry.path()).filter(|path| located.contains(path));
        Self(paths.filter_map(|path| fs::metadata(&path).ok().map(|file| (path, Stamp::of(&file)))).collect())
    }

    /// The files that have changed, come or gone.
    pub fn changed_since(&self, before: &Self) -> Vec<PathBuf> {
        let paths = self.0.keys().chain(before.0.keys());
        paths.filter(|&path| self.0.get(path) != before.0.get(path)).cloned().collect()
    }
}

impl Stamp {
    fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            bytes: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode: (file.ino(), file.ctime(), file.ctime_nsec()),
        }
    }
}
