//! Tickwright's saved characters and records, in SQLite or PostgreSQL.
//!
//! ```text
//! tick thread -> Request -> backlog -> batch -> one transaction -> Answer -> tick thread
//!                           merges; waits for the journal,
//!                           and for a database that is away
//! ```
//!
//! The feature `database` adds the `Store`. Without it the crate is only the plain types of records and commits, which a
//! simulation can use without any I/O.

mod commit;
mod record;

pub use {commit::*, record::*};

#[cfg(feature = "database")]
mod backup;
#[cfg(feature = "database")]
mod book;
#[cfg(feature = "database")]
mod error;
#[cfg(feature = "database")]
mod folder;
#[cfg(feature = "database")]
mod job;
#[cfg(feature = "database")]
mod message;
#[cfg(feature = "database")]
mod options;
#[cfg(feature = "database")]
mod skeleton;
#[cfg(feature = "database")]
mod sql;
#[cfg(feature = "database")]
mod state;
#[cfg(feature = "database")]
mod stepped;
#[cfg(feature = "database")]
mod store;
#[cfg(feature = "database")]
mod worker;

#[cfg(feature = "database")]
pub use {
    backup::*, error::*, folder::create_private_folder, message::*, options::*, skeleton::*, stepped::*, store::*,
};
