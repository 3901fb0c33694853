//! The state folder: its lock, this server's id, and the writes that a shutdown left over.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::{Error, Operation, RecordError};

const LOCK_FILE: &str = "lock";
const ID_FILE: &str = "server-id";
const DATABASE_FILE: &str = "database";
const LEFTOVERS_FILE: &str = "unwritten.json";
const LEFTOVERS_FORMAT: u32 = 1;

/// A state folder, locked for as long as this lives.
pub struct State {
    folder: PathBuf,
    lock: File,
}

/// Writes that the database had not taken when the store closed.
#[derive(Default, Serialize, Deserialize)]
pub struct Leftovers {
    pub characters: Vec<LeftoverSave>,
    pub transactions: Vec<LeftoverTransaction>,
}

#[derive(Serialize, Deserialize)]
pub struct LeftoverSave {
    pub name: String,
    pub tenure: u64,
    pub tick: u64,
    pub document: String,
}

#[derive(Serialize, Deserialize)]
pub struct LeftoverTransaction {
    pub id: u128,
    pub operations: Result<Vec<Operation>, RecordError>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    writes: T,
}

impl Leftovers {
    pub fn len(&self) -> usize {
        self.characters.len() + self.transactions.len()
    }
}

impl State {
    pub fn lock(folder: &Path) -> Result<Self, Error> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder).map_err(at(folder))?;

        let path = folder.join(LOCK_FILE);
        let lock = File::options().create(true).write(true).truncate(false).open(&path).map_err(at(&path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { folder: folder.to_owned(), lock }),
            Err(TryLockError::WouldBlock) => Err(Error::Locked(folder.to_owned())),
            Err(TryLockError::Error(cause)) => Err(Error::File { path, cause }),
        }
    }

    /// The id under which this folder's server holds leases, in this run and the next.
    pub fn server_id(&self) -> Result<String, Error> {
        let path = self.folder.join(ID_FILE);
        let read_or_make = || {
            if let Some(text) = read(&path)? {
                let damaged = |_| io::Error::other("is not a server's id; delete it to get a new one");
                return u64::from_str_radix(text.trim(), 16).map_err(damaged);
            }
            let id = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
            self.replace(&path, format!("{id:016x}\n").as_bytes())?;
            Ok(id)
        };
        read_or_make().map(|id| format!("{id:016x}")).map_err(at(&path))
    }

    /// Refuses any database but the one that unfinished work in this folder is meant for.
    pub fn check_database(&self, name: &str) -> Result<(), Error> {
        let path = self.folder.join(DATABASE_FILE);
        let check = || match read(&path)? {
            Some(last) if last != name => Err(io::Error::other(format!(
                "the last run left work unfinished for the database {last}, and this one would use {name}. \
                 Start and stop once with that one or, if it has only moved, delete this file"
            ))),
            _ => Ok(()),
        };
        check().map_err(at(&path))
    }

    /// Until [`untie`](Self::untie), a crash or a leftover write leaves work for this database.
    pub fn tie_to_database(&self, name: &str) -> Result<(), Error> {
        let path = self.folder.join(DATABASE_FILE);
        self.replace(&path, name.as_bytes()).map_err(at(&path))
    }

    pub fn untie(&self) -> Result<(), Error> {
        let path = self.folder.join(DATABASE_FILE);
        self.remove(&path).map_err(at(&path))
    }

    pub fn leftovers(&self) -> Result<Leftovers, Error> {
        let path = self.folder.join(LEFTOVERS_FILE);
        let parse = || {
            let Some(text) = read(&path)? else { return Ok(Leftovers::default()) };
            let Versioned { format, writes: serde::de::IgnoredAny } = serde_json::from_str(&text)?;
            if format != LEFTOVERS_FORMAT {
                return Err(io::Error::other(format!("has format {format}, from a newer release")));
            }
            Ok(serde_json::from_str::<Versioned<Leftovers>>(&text)?.writes)
        };
        let advise = |error| io::Error::other(format!("{error}. Mend it, or move it away to start without its writes"));
        parse().map_err(advise).map_err(at(&path))
    }

    /// Replaces the file of leftovers, or removes it if there are none.
    pub fn keep(&self, writes: &Leftovers) -> Result<(), Error> {
        let path = self.folder.join(LEFTOVERS_FILE);
        let write = || {
            if writes.len() > 0 {
                return self.replace(&path, &serde_json::to_vec(&Versioned { format: LEFTOVERS_FORMAT, writes })?);
            }
            self.remove(&path)
        };
        write().map_err(at(&path))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        match fs::remove_file(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.and_then(|()| self.sync()),
        }
    }

    /// A crash leaves either the old file or the new one.
    fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        self.sync()
    }

    fn sync(&self) -> io::Result<()> {
        // Windows cannot open a folder as a file.
        if cfg!(unix) { File::open(&self.folder)?.sync_all() } else { Ok(()) }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started has a copy of the descriptor.
        let _ = self.lock.unlock();
    }
}

fn read(path: &Path) -> io::Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some),
    }
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |cause| Error::File { path: path.to_owned(), cause }
}
