//! A game's files, on disk or embedded in the program.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use include_dir::Dir;

use super::problem::{Place, Problem};

/// The root to which the paths of a game's files are relative.
#[derive(Clone, Copy)]
pub enum Folder<'a> {
    Disk(&'a Path),
    Embedded(&'static Dir<'static>),
    #[cfg(feature = "watch")]
    Snapshot(&'a super::watch::Snapshot),
}

impl Folder<'_> {
    /// The entries of a subfolder, sorted, without the hidden files and lock files that editors leave about.
    pub fn list(self, subfolder: &Path) -> Result<Vec<PathBuf>, Problem> {
        let mut paths: Vec<PathBuf> = match self {
            Self::Disk(root) => fs::read_dir(root.join(subfolder))
                .and_then(|entries| entries.map(|entry| Ok(subfolder.join(entry?.file_name()))).collect())
                .map_err(|error| {
                    Place::file(&root.join(subfolder)).problem(format!("cannot be read as a folder: {error}"))
                })?,
            Self::Embedded(root) => {
                root.get_dir(subfolder).unwrap_or(root).entries().iter().map(|entry| entry.path().into()).collect()
            }
            #[cfg(feature = "watch")]
            Self::Snapshot(snapshot) => snapshot.list(subfolder)?,
        };
        paths.retain(|path| !is_hidden(path));
        paths.sort();
        Ok(paths)
    }

    pub fn read(self, path: &Path, bytes_max: usize) -> Result<Vec<u8>, Problem> {
        let bytes = match self {
            Self::Disk(root) => read_from_disk(&root.join(path), bytes_max),
            Self::Embedded(root) => {
                root.get_file(path).map(|file| file.contents().to_vec()).ok_or(io::ErrorKind::NotFound.into())
            }
            #[cfg(feature = "watch")]
            Self::Snapshot(snapshot) => return snapshot.read(path, bytes_max),
        };
        bytes.map_err(|error| unreadable(path, &error))
    }

    /// Reads a file of a format that is Unicode by definition.
    pub fn read_text(self, path: &Path, bytes_max: usize) -> Result<String, Problem> {
        Ok(encoding_rs::UTF_8.decode(&self.read(path, bytes_max)?).0.into_owned())
    }
}

fn read_from_disk(path: &Path, bytes_max: usize) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > bytes_max as u64 {
        return Err(over_the_limit(bytes_max));
    }
    // It may grow while it is read.
    let mut bytes = Vec::new();
    File::open(path)?.take(bytes_max as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > bytes_max {
        return Err(over_the_limit(bytes_max));
    }
    Ok(bytes)
}

pub fn unreadable(path: &Path, error: &io::Error) -> Problem {
    Place::file(path).problem(format!("cannot be read: {error}"))
}

pub fn over_the_limit(bytes_max: usize) -> io::Error {
    io::Error::other(format!("it is over the limit of {bytes_max} bytes"))
}

pub fn is_hidden(path: &Path) -> bool {
    lowercase(path.file_name()).starts_with(['.', '~'])
}

/// A part of a path, ready to be compared as Windows and macOS would.
pub fn lowercase(part: Option<&OsStr>) -> String {
    part.unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The entry of this lower-case name.
pub fn find<'a>(files: &'a [PathBuf], name: &str) -> Option<&'a Path> {
    files.iter().map(PathBuf::as_path).find(|path| lowercase(path.file_name()) == name)
}
