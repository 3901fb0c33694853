//! What can go wrong in opening and closing a store.

use std::io;
use std::path::PathBuf;

/// Why a store could not be opened or closed. It never holds the database's URL, which may have a password.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Another server has the state folder.
    #[error("{} is in use by another server: stop that one, or give this one its own state folder", .0.display())]
    Locked(PathBuf),
    /// The state folder, or a file in it, cannot be used.
    #[error("{}: {cause}", path.display())]
    File {
        /// Which file.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// The URL makes no sense.
    #[error("the database's URL {0}")]
    Url(String),
    /// PostgreSQL's TLS settings ask for a check that would not be made.
    #[error("the database's TLS settings: {0}")]
    Tls(String),
    /// The database cannot be reached or prepared.
    #[error("cannot open the database {name}: {cause}")]
    Database {
        /// Which, without its user or password.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A newer release has migrated the database.
    #[error("the database has format {found}, from a newer release; this one knows formats up to {known}")]
    Newer {
        /// The database's format.
        found: u64,
        /// This release's format.
        known: u64,
    },
    /// The database's file was deleted or damaged while the store was open, and could not be mended.
    #[error("saved characters and records are lost: {0}")]
    Lost(String),
    /// The store's thread could not be started.
    #[error("cannot start the store's thread: {0}")]
    Start(io::Error),
    /// The store's thread panicked, and the writes that were waiting are gone.
    #[error("the store's thread panicked")]
    Panicked,
}

/// The database did not answer in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the server cannot reach its saved characters; try again shortly")]
pub struct Unavailable;
