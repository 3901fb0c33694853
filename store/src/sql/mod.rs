//! The queries, and the one transaction in which a batch is written.
//!
//! A transaction that takes a lease, a name or a record first takes the one lock that all servers share. Any other
//! touches only its own server's row and then that server's characters. So saves run side by side, and servers do not
//! wait for each other in a circle. A deadlock with anything else is retried like any failure.

mod characters;
mod dialect;
mod leases;
mod link;
mod migrate;
mod names;
mod records;

use std::collections::{HashMap, HashSet};

pub use self::dialect::Target;
pub use self::leases::{Audit, Held};
pub use self::link::Fault;
use self::link::Link;
use crate::job::{CallerId, Job};
use crate::{Error, Outcome, Owner, Timing};

/// What a committed batch came to.
#[derive(Default)]
pub struct Report {
    /// The new tenure and the document of each character that was free to claim.
    pub claimed: HashMap<String, (u64, Option<String>)>,
    /// The characters whose save or reclaim passed its compare-and-swap.
    pub matched: HashSet<String>,
    /// The tenures that an audit found to be over.
    pub lost: Vec<(String, u64)>,
    pub owners: HashMap<CallerId, Owner>,
    pub outcomes: HashMap<u128, Outcome>,
}

/// A database, connected to when it is needed.
pub struct Database {
    target: Target,
    server_id: String,
    timing: Timing,
    link: Option<Link>,
}

impl Database {
    pub async fn open(target: Target, timing: Timing, server_id: String) -> Result<Self, Error> {
        /// SQLite turns away, without waiting, one of two servers that make its file at once.
        const ATTEMPTS_MAX: u32 = 5;

        let mut database = Self { target, server_id, timing, link: None };
        let give_up_at = tokio::time::Instant::now() + timing.timeout;
        let mut attempts = 1;
        let found = loop {
            match database.migrate().await {
                Ok(found) => break found,
                Err(_) if attempts < ATTEMPTS_MAX && tokio::time::Instant::now() < give_up_at => attempts += 1,
                Err(fault) => return Err(Error::Database { name: database.target.name, cause: fault.to_string() }),
            }
            tokio::time::sleep(timing.retry_min * attempts).await;
        };
        if found > migrate::FORMAT { Err(Error::Newer { found, known: migrate::FORMAT }) } else { Ok(database) }
    }

    async fn migrate(&mut self) -> Result<u64, Fault> {
        let mut link = self.take_link().await?;
        let found = migrate::run(&mut link).await?;
        self.link = Some(link);
        Ok(found)
    }

    /// Renews this server's leases and does the jobs, all or nothing. Repeating it is safe.
    pub async fn commit(&mut self, jobs: &[Job], held: &Held, audit: Option<&Audit>) -> Result<Report, Fault> {
        let away = |fault: Fault| Fault::Away(fault.to_string());
        let mut link = self.take_link().await.map_err(away)?;
        let is_contended = jobs.iter().any(Job::is_contended);
        let lost = leases::begin(&mut link, self.timing.lease, is_contended, held, audit).await.map_err(away)?;

        let mut report = Report { lost, ..Report::default() };
        let written = async {
            characters::apply(&mut link, jobs, &mut report).await?;
            report.owners = names::apply(&mut link, jobs).await?;
            report.outcomes = records::apply(&mut link, jobs).await?;
            link.script("COMMIT").await
        }
        .await;
        let is_sound = match &written {
            Ok(_) => true,
            Err(Fault::Rejected(_)) => link.script("ROLLBACK").await.is_ok(),
            Err(Fault::Away(_)) => false,
        };
        self.link = is_sound.then_some(link);
        written.map(|_| report)
    }

    /// Gives up every lease, and disconnects.
    pub async fn resign(&mut self) -> Result<(), Fault> {
        let mut link = self.take_link().await?;
        leases::resign(&mut link).await?;
        link.close().await
    }

    /// The link is put back only when it is known to be outside a transaction. Dropping it rolls back.
    async fn take_link(&mut self) -> Result<Link, Fault> {
        match self.link.take() {
            Some(link) => Ok(link),
            None => Link::connect(&self.target, &self.server_id, self.timing.timeout).await,
        }
    }
}
