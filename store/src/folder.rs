//! What the state folder and SQLite's file both need of the file system.

use std::fs::{DirBuilder, File};
use std::io;
use std::path::Path;

/// Tells a file from another that has taken its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileId(#[cfg(unix)] [u64; 2]);

impl FileId {
    /// It does not open the file, since closing it again would drop SQLite's locks.
    pub fn at(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        #[cfg(unix)]
        return path.metadata().ok().map(|file| Self([file.dev(), file.ino()]));
        // Windows does not let an open database be replaced.
        #[cfg(not(unix))]
        return path.exists().then_some(Self());
    }
}

/// Makes a folder that only its owner can read, unless it is there.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Makes a file's name, or its removal, outlast a power cut.
pub fn sync_parent(path: &Path) -> io::Result<()> {
    // Windows cannot open a folder as a file.
    if cfg!(unix) { File::open(parent(path))?.sync_all() } else { Ok(()) }
}
