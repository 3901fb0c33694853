//! SQLite's files: copying them, and noticing when they are no longer the ones that a connection has open.
//!
//! SQLite goes on reading and writing a deleted file without a word, so all of it is lost only once that closes.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::{NamedTempFile, TempPath};

use super::link::{Fault, Link};
use crate::folder::{self, FileId};

/// What follows the database's path in those of the database, its log, and the log's index.
const SUFFIXES: [&str; 3] = ["", "-wal", "-shm"];

/// When a file was last written, and its length.
type Stamp = (SystemTime, u64);

/// The files that a connection has open.
pub struct OpenFiles {
    /// Absolute, and through no link.
    pub path: PathBuf,
    ids: [Option<FileId>; 3],
    stamp: Option<Stamp>,
}

impl OpenFiles {
    /// For a connection that has just opened `path` and read from it.
    pub fn note(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize()?;
        let ids = with_suffixes(&path).map(|path| FileId::at(&path));
        Ok(Self { stamp: stamp(&path), path, ids })
    }

    /// One that has been deleted or replaced.
    pub fn displaced(&self) -> Option<PathBuf> {
        let mut files = with_suffixes(&self.path).into_iter().zip(self.ids);
        files.find(|(path, id)| FileId::at(path) != *id).map(|(path, _)| path)
    }

    /// Whether another database has taken this one's path.
    pub fn is_replaced(&self) -> bool {
        FileId::at(&self.path).is_some_and(|id| Some(id) != self.ids[0])
    }

    /// Call it after each write, so that only those of others lead to a check.
    pub fn note_write(&mut self) {
        self.stamp = stamp(&self.path);
    }

    /// If another process has written to the database, checks that it did so through SQLite.
    pub async fn check_integrity(&mut self, link: &mut Link) -> Result<(), Fault> {
        let stamp = stamp(&self.path);
        if stamp == self.stamp {
            return Ok(());
        }
        // The pages in memory would hide what is on disk.
        let rows = link.slow_script("PRAGMA shrink_memory; PRAGMA quick_check(1)").await;
        match rows.and_then(|rows| rows.iter().map(|row| row.text(0)).collect::<Result<String, _>>()) {
            Ok(verdict) if verdict == "ok" => {
                self.stamp = stamp;
                Ok(())
            }
            Ok(why) | Err(Fault::Away(why) | Fault::Rejected(why)) => {
                let path = self.path.display();
                Err(Fault::Away(format!("{path} was overwritten or damaged; stop, and restore a backup: {why}")))
            }
        }
    }

    /// Deletes what is left of this connection's log, which would corrupt any other database at its path.
    pub fn remove_log(&self) -> io::Result<()> {
        for (path, id) in with_suffixes(&self.path).into_iter().zip(self.ids).skip(1) {
            if id.is_some() && FileId::at(&path) == id {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// Moves the database that has replaced this one out of the way, under the first free number.
    pub fn set_replacement_aside(&self) -> io::Result<()> {
        let mut numbered = (1..).map(|number| self.path.with_added_extension(format!("aside-{number}")));
        let aside = numbered.find(|path| !path.exists()).expect("the numbers do not end");
        for (from, to) in with_suffixes(&self.path).into_iter().zip(with_suffixes(&aside)) {
            if from.exists() {
                fs::rename(from, to)?;
            }
        }
        tracing::warn!("the file that had replaced the database is kept as {}", aside.display());
        Ok(())
    }

    /// Puts a copy at the path. It overwrites only this connection's own file, since another server may be first.
    pub fn put_back(&self, copy: TempPath) -> io::Result<()> {
        if FileId::at(&self.path) == self.ids[0] {
            copy.persist(&self.path)?;
        } else {
            copy.persist_noclobber(&self.path)?;
        }
        folder::sync_parent(&self.path)
    }
}

/// Writes all that a connection sees to a private, synced file in the folder of `destination`.
pub async fn copy(link: &mut Link, destination: &Path) -> io::Result<TempPath> {
    let copy = NamedTempFile::new_in(folder::parent(destination))?.into_temp_path();
    let path = copy.to_str().ok_or_else(|| io::Error::other("its path is not UTF-8"))?;
    link.slow_script(&format!("VACUUM INTO '{}'", path.replace('\'', "''"))).await.map_err(io::Error::other)?;
    File::options().write(true).open(&copy)?.sync_all()?;
    Ok(copy)
}

fn with_suffixes(path: &Path) -> [PathBuf; 3] {
    SUFFIXES.map(|suffix| {
        let mut path = path.as_os_str().to_owned();
        path.push(suffix);
        path.into()
    })
}

fn stamp(path: &Path) -> Option<Stamp> {
    let file = path.metadata().ok()?;
    Some((file.modified().ok()?, file.len()))
}
