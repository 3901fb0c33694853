//! The state folder: its lock, this server's id, and the writes that a shutdown left over.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::folder::{self, FileId, sync_parent};
use crate::job::Refund;
use crate::{Commit, Error, Operation, RecordError};

const LOCK_FILE: &str = "lock";
const ID_FILE: &str = "server-id";
const DATABASE_FILE: &str = "database";
/// Begins the line of that file which has the database's id. Format 1 had no ids, and wrote only its name.
const DATABASE_ID_PREFIX: &str = "id ";
const LEFTOVERS_FILE: &str = "unwritten.json";
const LEFTOVERS_FORMAT: u32 = 1;

/// A state folder, locked for as long as this lives.
pub struct State {
    folder: PathBuf,
    lock: Lock,
    server_id: String,
    /// The text of the file `database`, once this run has written it.
    database: Option<String>,
}

struct Lock {
    file: File,
    id: Option<FileId>,
}

/// Writes that the database had not taken when the store closed.
#[derive(Default, Serialize, Deserialize)]
pub struct Leftovers {
    pub characters: Vec<LeftoverSave>,
    pub transactions: Vec<LeftoverTransaction>,
    /// They come before the saves of their givers.
    #[serde(default)]
    pub commits: Vec<LeftoverCommits>,
}

#[derive(Serialize, Deserialize)]
pub struct LeftoverCommits {
    pub tick: u64,
    pub givers: Vec<LeftoverSave>,
    pub commits: Vec<Commit>,
}

#[derive(Serialize, Deserialize)]
pub struct LeftoverSave {
    pub name: String,
    pub tenure: u64,
    pub tick: u64,
    pub document: String,
    #[serde(default)]
    pub last_delivery: u64,
    #[serde(default)]
    pub refunds: Vec<Refund>,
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
        self.characters.len() + self.transactions.len() + self.commits.len()
    }
}

impl State {
    pub fn lock(folder: &Path) -> Result<Self, Error> {
        let lock = Lock::take(folder)?;
        let path = folder.join(ID_FILE);
        let server_id = read_or_make_id(&path).map_err(at(&path))?;
        Ok(Self { folder: folder.to_owned(), lock, server_id, database: None })
    }

    /// The id under which this folder's server holds leases, in this run and the next.
    pub fn server_id(&self) -> &str {
        &self.server_id
    }

    /// Refuses any database but the one that unfinished work in this folder is meant for.
    pub fn check_database(&self, name: &str, id: Option<&str>) -> Result<(), Error> {
        let path = self.folder.join(DATABASE_FILE);
        let Some(text) = read(&path).map_err(at(&path))? else { return Ok(()) };
        let (is_same, last_name) = match text.strip_prefix(DATABASE_ID_PREFIX).and_then(|rest| rest.split_once('\n')) {
            Some((last_id, last_name)) => (Some(last_id) == id, last_name),
            None => (text == name, text.as_str()),
        };
        if is_same {
            return Ok(());
        }
        Err(at(&path)(io::Error::other(format!(
            "the last run left work unfinished for the database that was then {last_name}, and {name} is another. \
             Start and stop once with that one or, to give the work up, delete this file, {LEFTOVERS_FILE} and journal"
        ))))
    }

    /// Until [`untie`](Self::untie), a crash or a leftover write leaves work for this database.
    pub fn tie_to_database(&mut self, name: &str, id: &str) -> Result<(), Error> {
        let path = self.folder.join(DATABASE_FILE);
        let text = self.database.insert(format!("{DATABASE_ID_PREFIX}{id}\n{name}"));
        replace(&path, text.as_bytes()).map_err(at(&path))
    }

    pub fn untie(&self) -> Result<(), Error> {
        let path = self.folder.join(DATABASE_FILE);
        remove(&path).map_err(at(&path))
    }

    /// The folder, or one of the files that this run has put there, if it has been deleted or replaced.
    pub fn displaced_file(&self) -> Option<PathBuf> {
        let lock = self.folder.join(LOCK_FILE);
        if FileId::at(&lock) != self.lock.id {
            return Some(if self.folder.is_dir() { lock } else { self.folder.clone() });
        }
        [ID_FILE, DATABASE_FILE].map(|name| self.folder.join(name)).into_iter().find(|path| !path.exists())
    }

    /// Makes the folder and those files again, if one is displaced.
    pub fn repair(&mut self) -> Result<(), Error> {
        if self.displaced_file().is_none() {
            return Ok(());
        }
        if FileId::at(&self.folder.join(LOCK_FILE)) != self.lock.id {
            self.lock = Lock::take(&self.folder)?;
        }
        let path = self.folder.join(ID_FILE);
        write_id(&path, &self.server_id).map_err(at(&path))?;
        let path = self.folder.join(DATABASE_FILE);
        self.database.iter().try_for_each(|text| replace(&path, text.as_bytes())).map_err(at(&path))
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
                return replace(&path, &serde_json::to_vec(&Versioned { format: LEFTOVERS_FORMAT, writes })?);
            }
            remove(&path)
        };
        write().map_err(at(&path))
    }
}

impl Lock {
    fn take(folder: &Path) -> Result<Self, Error> {
        folder::create_private_folder(folder).map_err(at(folder))?;
        let path = folder.join(LOCK_FILE);
        let file = File::options().create(true).write(true).truncate(false).open(&path).map_err(at(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(Self { file, id: FileId::at(&path) }),
            Err(TryLockError::WouldBlock) => Err(Error::Locked(folder.to_owned())),
            Err(TryLockError::Error(cause)) => Err(Error::File { path, cause }),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started has a copy of the descriptor.
        let _ = self.file.unlock();
    }
}

fn read_or_make_id(path: &Path) -> io::Result<String> {
    if let Some(text) = read(path)? {
        let damaged = |_| io::Error::other("is not a server's id; delete it to get a new one");
        return Ok(format!("{:016x}", u64::from_str_radix(text.trim(), 16).map_err(damaged)?));
    }
    let id = format!("{:016x}", getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?);
    write_id(path, &id)?;
    Ok(id)
}

fn write_id(path: &Path, id: &str) -> io::Result<()> {
    replace(path, format!("{id}\n").as_bytes())
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.and_then(|()| sync_parent(path)),
    }
}

/// A crash leaves either the old file or the new one.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(folder::parent(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    sync_parent(path)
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
