//! Keeps a server connected to one database: through outages, and when SQLite's files are taken from under it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempPath;

use super::dialect::Target;
use super::files::{self, OpenFiles};
use super::link::{Fault, Link};
use super::migrate::{self, DatabaseInfo, FORMAT};
use super::{leases, names};
use crate::{Error, Timing, folder};

pub struct Connection {
    target: Target,
    server_id: String,
    timeout: Duration,
    info: DatabaseInfo,
    /// Outside any transaction. SQLite's is never given up, since it may be all that is left of a deleted database.
    link: Option<Link>,
    files: Option<OpenFiles>,
}

impl Connection {
    /// Connects, and changes nothing.
    pub async fn open(target: Target, timing: Timing, server_id: String) -> Result<Self, Error> {
        /// SQLite turns away, without waiting, one of two servers that make its file at once.
        const ATTEMPTS_MAX: u32 = 5;

        let give_up_at = tokio::time::Instant::now() + timing.timeout;
        let mut attempts = 1;
        let (link, info) = loop {
            match connect(&target, &server_id, timing.timeout).await {
                Ok(connected) => break connected,
                Err(_) if attempts < ATTEMPTS_MAX && tokio::time::Instant::now() < give_up_at => attempts += 1,
                Err(fault) => return Err(target.error(fault)),
            }
            tokio::time::sleep(timing.retry_min * attempts).await;
        };
        let files = target.file.as_deref().map(OpenFiles::note).transpose().map_err(|error| target.error(error))?;
        Ok(Self { target, server_id, timeout: timing.timeout, info, link: Some(link), files })
    }

    /// What tells the database from others, once it has been migrated.
    pub fn database_id(&self) -> Option<&str> {
        self.info.id.as_deref()
    }

    pub async fn migrate(&mut self) -> Result<(), Error> {
        let mut link = self.take_link().await.map_err(|fault| self.target.error(fault))?;
        if self.info.format < FORMAT {
            let failed = |fault| self.target.error(format!("its tables cannot be made or upgraded: {fault}"));
            self.info = migrate::run(&mut link).await.map_err(failed)?;
        }
        if self.info.format > FORMAT {
            return Err(Error::Newer { found: self.info.format, known: FORMAT });
        }
        names::fill_in_skeletons(&mut link).await.map_err(|fault| self.target.error(fault))?;
        self.put_link_back(link, None).await;
        Ok(())
    }

    /// Connects again if need be.
    pub(super) async fn take_link(&mut self) -> Result<Link, Fault> {
        match self.link.take() {
            Some(link) => Ok(link),
            None => self.reconnect().await,
        }
    }

    /// Ends the transaction that a fault has left open. Dropping a link does that too.
    pub(super) async fn put_link_back(&mut self, mut link: Link, fault: Option<&Fault>) {
        let is_kept = match (fault, &self.files) {
            (None, _) => true,
            (Some(_), Some(_)) => {
                // SQLite may have rolled back by itself.
                let _ = link.script("ROLLBACK").await;
                true
            }
            (Some(Fault::Rejected(_)), None) => link.script("ROLLBACK").await.is_ok(),
            (Some(Fault::Away(_)), None) => false,
        };
        self.link = is_kept.then_some(link);
        self.files.iter_mut().for_each(OpenFiles::note_write);
    }

    async fn reconnect(&self) -> Result<Link, Fault> {
        let (link, info) = connect(&self.target, &self.server_id, self.timeout).await?;
        if info.id != self.info.id {
            Err(Fault::Away("another database answers at its address".into()))
        } else if info.format != self.info.format {
            Err(Fault::Away(format!("another release has migrated it to format {}", info.format)))
        } else {
            Ok(link)
        }
    }

    /// One of SQLite's files that has been deleted or replaced.
    pub fn displaced_file(&self) -> Option<PathBuf> {
        self.files.as_ref()?.displaced()
    }

    /// Fails if SQLite's file has been overwritten.
    pub async fn check_integrity(&mut self) -> Result<(), Fault> {
        let (Some(files), Some(link)) = (&mut self.files, &mut self.link) else { return Ok(()) };
        files.check_integrity(link).await
    }

    /// Writes SQLite's database out again from the open files, and moves over to the new one. A file at its path that
    /// has this server's last commit, known by its leases' expiry, is the work of another server, and is used instead.
    pub(super) async fn restore(&mut self, expires_ms: u64) -> Result<(), Fault> {
        let (Some(files), Some(link)) = (&self.files, &mut self.link) else { return Ok(()) };
        let failed = |error| Fault::Away(format!("{} cannot be written again: {error}", files.path.display()));
        folder::create_private_folder(folder::parent(&files.path)).map_err(failed)?;
        let copy = files::copy(link, &files.path).await.map_err(failed)?;
        files.remove_log().map_err(failed)?;
        if !files.is_replaced() {
            files.put_back(copy).map_err(failed)?;
        } else if !self.has_commit(expires_ms).await? {
            files.set_replacement_aside().map_err(failed)?;
            files.put_back(copy).map_err(failed)?;
        }
        let link = self.reconnect().await?;
        self.files = Some(OpenFiles::note(&files.path).map_err(failed)?);
        self.link = Some(link);
        Ok(())
    }

    async fn has_commit(&self, expires_ms: u64) -> Result<bool, Fault> {
        let (mut link, info) = match connect(&self.target, &self.server_id, self.timeout).await {
            Err(Fault::Rejected(_)) => return Ok(false),
            connected => connected?,
        };
        let has_commit = info == self.info && leases::lasts_until(&mut link, expires_ms).await?;
        // The file may be about to move.
        link.close().await?;
        Ok(has_commit)
    }
}

async fn connect(target: &Target, server_id: &str, timeout: Duration) -> Result<(Link, DatabaseInfo), Fault> {
    let mut link = Link::connect(target, server_id, timeout).await?;
    let info = migrate::identify(&mut link).await?;
    Ok((link, info))
}

/// Copies a SQLite database, of any format, to a temporary file beside `destination`.
pub async fn copy_database(target: &Target, timeout: Duration, destination: &Path) -> Result<TempPath, Error> {
    let Some(file) = &target.file else {
        return Err(Error::Url("is PostgreSQL's; back that up with pg_dump".into()));
    };
    // Connecting would make it.
    file.metadata().map_err(|cause| Error::File { path: file.clone(), cause })?;
    let (mut link, info) = connect(target, "", timeout).await.map_err(|fault| target.error(fault))?;
    let copy = match info.format {
        0 => Err(target.error("no server has used it")),
        _ => files::copy(&mut link, destination).await.map_err(|cause| Error::File { path: destination.into(), cause }),
    };
    link.close().await.map_err(|fault| target.error(fault))?;
    copy
}
