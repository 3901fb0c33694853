//! The queries, and the one transaction in which a batch is written.
//!
//! A transaction that takes a lease, a name or a record first takes the one lock that all servers share. Any other
//! touches only its own server's row and then that server's characters. So saves run side by side, and servers do not
//! wait for each other in a circle. A deadlock with anything else is retried like any failure.

mod characters;
mod connection;
mod contents;
mod deliveries;
mod dialect;
mod files;
mod leases;
mod link;
mod migrate;
mod names;
mod records;
mod refunds;
mod tls;
mod transactions;

use std::collections::{HashMap, HashSet};

pub use self::connection::{Connection, copy_database};
use self::deliveries::Delivered;
pub use self::dialect::Target;
use self::leases::Contact;
pub use self::leases::{Audit, Held, Lease};
pub use self::link::Fault;
use self::link::Link;
use crate::job::{CallerId, Job};
use crate::{Contents, Identity, Outcome, Owner, Timing};

/// What a committed batch came to.
#[derive(Default)]
pub struct Report {
    /// The characters that were free to claim.
    pub claimed: HashMap<String, Claimed>,
    /// The characters that were not, only because their holder has time left to return.
    pub expired: HashSet<String>,
    /// The characters whose save or reclaim passed its compare-and-swap.
    pub matched: HashSet<String>,
    /// Those of them whose stored document is now this batch's, since no later save had overtaken it.
    pub written: HashSet<String>,
    /// The tenures that an audit found to be over.
    pub lost: Vec<(String, u64)>,
    pub owners: HashMap<CallerId, Owner>,
    pub outcomes: HashMap<u128, Outcome>,
    /// What commits have added, and what fetches have found.
    pub delivered: Delivered,
    pub fetched: Delivered,
}

pub struct Claimed {
    pub tenure: u64,
    pub document: Option<String>,
    pub identity: Identity,
}

/// A migrated database, and this server's leases in it.
pub struct Database {
    pub connection: Connection,
    timing: Timing,
    contact: Option<Contact>,
    /// Until when the leases last, as of the last commit that is known to be on disk.
    expires_ms: u64,
}

impl Database {
    pub fn new(connection: Connection, timing: Timing) -> Self {
        Self { connection, timing, contact: None, expires_ms: 0 }
    }

    /// Renews this server's leases and does the jobs, all or nothing. Repeating it is safe.
    pub async fn commit(&mut self, jobs: &[Job], held: &Held, audit: Option<&Audit>) -> Result<Report, Fault> {
        let mut link = self.connection.take_link().await.map_err(Fault::into_away)?;
        let written = self.write(&mut link, jobs, held, audit).await;
        self.connection.put_link_back(link, written.as_ref().err()).await;
        if matches!(written, Err(Fault::Away(_))) {
            self.contact = None;
        }
        written
    }

    async fn write(
        &mut self,
        link: &mut Link,
        jobs: &[Job],
        held: &Held,
        audit: Option<&Audit>,
    ) -> Result<Report, Fault> {
        let is_contended = jobs.iter().any(Job::is_contended);
        let renewal =
            leases::begin(link, self.timing.lease, is_contended, held, audit).await.map_err(Fault::into_away)?;
        let contact = Contact::renewed(self.contact, renewal.expires_ms, self.timing);
        self.contact = Some(contact);

        let mut report = Report { lost: renewal.lost, ..Report::default() };
        characters::apply(link, jobs, contact.evict_before_ms(self.timing), &mut report).await?;
        report.owners = names::apply(link, jobs).await?;
        let earlier_receivers = transactions::apply(link, jobs, &mut report).await?;
        report.fetched = deliveries::fetch(link, jobs, earlier_receivers).await?;
        link.script("COMMIT").await?;
        if let Some(path) = self.connection.displaced_file() {
            return Err(Fault::Away(format!("{} was deleted or replaced", path.display())));
        }
        self.expires_ms = renewal.expires_ms;
        Ok(report)
    }

    /// Writes SQLite's database out again, after its files were deleted or replaced.
    pub async fn restore(&mut self) -> Result<(), Fault> {
        self.connection.restore(self.expires_ms).await
    }

    pub async fn contents(&mut self) -> Result<Contents, Fault> {
        let mut link = self.connection.take_link().await?;
        let contents = contents::read(&mut link).await;
        self.connection.put_link_back(link, contents.as_ref().err()).await;
        contents
    }

    /// Gives up every lease, and disconnects.
    pub async fn resign(&mut self) -> Result<(), Fault> {
        let mut link = self.connection.take_link().await?;
        leases::resign(&mut link).await?;
        link.close().await
    }
}
