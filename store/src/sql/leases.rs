//! Leases. A character names its holder, and the holder's one row says until when.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::link::{Fault, Link, Text, bigint};

/// The tenure of each character that this server believes it holds.
pub type Held = HashMap<String, u64>;

/// Asks for [`Held`] to be compared with the database, since they may have drifted apart.
pub struct Audit {
    /// Leases that are neither held nor listed here are freed. `None` frees nothing.
    pub spare: Option<HashSet<String>>,
}

const RENEW: &str = "UPDATE servers SET expires_ms = {now_ms} + CAST($1 AS BIGINT) WHERE id = $2 RETURNING id";
const ENROL: &str = "
    INSERT INTO servers (id, expires_ms) VALUES ($2, {now_ms} + CAST($1 AS BIGINT))
    ON CONFLICT (id) DO UPDATE SET expires_ms = excluded.expires_ms";
const EVICT_EXPIRED: &str = "DELETE FROM servers WHERE expires_ms < {now_ms} AND id <> $2";
const RESIGN: &str = "DELETE FROM servers WHERE id = $2";
const LIST: &str = "SELECT name, tenure FROM characters WHERE holder = $2";
const RETAKE: &str = "
    UPDATE characters SET holder = $2 FROM {batch}
    WHERE name = item ->> 0 AND tenure = CAST(item ->> 1 AS BIGINT) AND tick <= CAST(item ->> 2 AS BIGINT)
    RETURNING name";
const FREE: &str = "
    UPDATE characters SET holder = NULL FROM {batch}
    WHERE name = item ->> 0 AND tenure = CAST(item ->> 1 AS BIGINT)";

/// Begins a transaction in which this server's leases are good, and returns those that it turns out to have lost.
pub async fn begin(
    link: &mut Link,
    lease: Duration,
    is_contended: bool,
    held: &Held,
    audit: Option<&Audit>,
) -> Result<Vec<(String, u64)>, Fault> {
    link.begin().await?;
    if audit.is_none() {
        if is_contended {
            link.lock().await?;
        }
        // The row stays locked, so nobody can evict this server in the middle of a batch.
        if !link.query(RENEW, lease.as_millis()).await?.is_empty() {
            return Ok(Vec::new());
        }
    }
    link.lock().await?;
    link.query(ENROL, lease.as_millis()).await?;
    reconcile(link, held, audit.and_then(|audit| audit.spare.as_ref())).await
}

async fn reconcile(link: &mut Link, held: &Held, spare: Option<&HashSet<String>>) -> Result<Vec<(String, u64)>, Fault> {
    let rows = link.query(LIST, ()).await?;
    let stored = rows.iter().map(|row| Ok((row.text(0)?, row.number(1)?))).collect::<Result<Held, Fault>>()?;
    if let Some(spare) = spare {
        let strays = missing(&stored, held).filter(|(name, _)| !spare.contains(*name));
        free(link, strays).await?;
    }
    // An evicted server gets back whatever nobody has claimed since.
    let retaken = retake(link, missing(held, &stored).map(|(name, tenure)| (name, tenure, u64::MAX))).await?;
    let lost = missing(held, &stored).filter(|(name, _)| !retaken.contains(*name));
    Ok(lost.map(|(name, tenure)| (name.to_owned(), tenure)).collect())
}

fn missing<'a>(these: &'a Held, from: &'a Held) -> impl Iterator<Item = (&'a str, u64)> {
    let absent = these.iter().filter(|&(name, tenure)| from.get(name) != Some(tenure));
    absent.map(|(name, &tenure)| (name.as_str(), tenure))
}

/// Takes the lease of each name that still has that tenure and no save after that tick, and returns those names.
pub async fn retake(link: &mut Link, leases: impl Iterator<Item = (&str, u64, u64)>) -> Result<HashSet<String>, Fault> {
    let items = leases.map(|(name, tenure, tick)| (Text(name), bigint(tenure), bigint(tick))).collect();
    link.batch(RETAKE, items).await?.iter().map(|row| row.text(0)).collect()
}

/// Frees the lease of each name that still has that tenure.
pub async fn free(link: &mut Link, leases: impl Iterator<Item = (&str, u64)>) -> Result<(), Fault> {
    link.batch(FREE, leases.map(|(name, tenure)| (Text(name), bigint(tenure))).collect()).await.map(drop)
}

/// Frees the leases of servers that have gone silent. Their next renewal finds no row, which tells them.
pub async fn evict_expired(link: &mut Link) -> Result<(), Fault> {
    link.query(EVICT_EXPIRED, ()).await.map(drop)
}

pub async fn resign(link: &mut Link) -> Result<(), Fault> {
    link.query(RESIGN, ()).await.map(drop)
}
