//! Copying a database while servers use it.

use std::io::{self, ErrorKind};
use std::path::Path;

use crate::folder::{parent, sync_parent};
use crate::sql::{self, Target};
use crate::{Error, Options};

/// Writes a SQLite database, as it is at one moment, to a new file that only its owner can read.
///
/// Servers go on saving meanwhile. The database is neither changed nor migrated.
pub fn back_up(options: &Options, destination: &Path) -> Result<(), Error> {
    let at_destination = |cause| Error::File { path: destination.to_owned(), cause };
    let destination = std::path::absolute(destination).map_err(at_destination)?;
    if destination.exists() {
        return Err(at_destination(io::Error::new(ErrorKind::AlreadyExists, "exists already; choose a new name")));
    }
    let folder = parent(&destination);
    folder.metadata().map_err(|cause| Error::File { path: folder.to_owned(), cause })?;
    let target = Target::new(options)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::Start)?;
    let copy = runtime.block_on(sql::copy_database(&target, options.timing.timeout, &destination))?;
    copy.persist_noclobber(&destination).map_err(|error| at_destination(error.error))?;
    sync_parent(&destination).map_err(at_destination)
}
