//! Leases. A character names its holder, and the holder's one row says until when.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::link::{Fault, Link, Text, bigint};
use crate::{Identity, Timing};

/// The characters that this server believes it holds.
pub type Held = HashMap<String, Lease>;

pub struct Lease {
    pub tenure: u64,
    /// From its claim. A failover may lose a new character's row, which must come back with the same ids.
    pub identity: Option<Identity>,
}

/// Asks for [`Held`] to be compared with the database, since they may have drifted apart.
pub struct Audit {
    /// Leases that are neither held nor listed here are freed. `None` frees nothing.
    pub spare: Option<HashSet<String>>,
}

/// A run of renewals with no failure or long pause between them, timed by the database's clock.
#[derive(Clone, Copy)]
pub struct Contact {
    since_ms: u64,
    renewed_ms: u64,
}

impl Contact {
    /// The contact once a renewal has moved the leases' expiry to `expires_ms`.
    pub fn renewed(earlier: Option<Self>, expires_ms: u64, timing: Timing) -> Self {
        let lease_ms = timing.lease.as_millis() as u64;
        let renewed_ms = expires_ms.saturating_sub(lease_ms);
        let unbroken = earlier.filter(|earlier| renewed_ms.abs_diff(earlier.renewed_ms) < lease_ms / 2);
        Self { since_ms: unbroken.map_or(renewed_ms, |earlier| earlier.since_ms), renewed_ms }
    }

    /// The time by which other servers could have renewed, if the database has been there for long enough to tell.
    pub fn evict_before_ms(self, timing: Timing) -> Option<u64> {
        let length = Duration::from_millis(self.renewed_ms.saturating_sub(self.since_ms));
        (length >= timing.grace).then_some(self.renewed_ms)
    }
}

const RENEW: &str = "UPDATE servers SET expires_ms = {now_ms} + CAST($1 AS BIGINT) WHERE id = $2 RETURNING expires_ms";
const ENROL: &str = "
    INSERT INTO servers (id, expires_ms) VALUES ($2, {now_ms} + CAST($1 AS BIGINT))
    ON CONFLICT (id) DO UPDATE SET expires_ms = excluded.expires_ms
    RETURNING expires_ms";
const LASTS_UNTIL: &str = "SELECT id FROM servers WHERE id = $2 AND expires_ms >= CAST($1 AS BIGINT)";
const EVICT_EXPIRED: &str = "DELETE FROM servers WHERE expires_ms < CAST($1 AS BIGINT) AND id <> $2";
const EXPIRED: &str = "
    SELECT item ->> 0 FROM {batch}
    WHERE (SELECT expires_ms FROM characters JOIN servers ON servers.id = holder WHERE name = item ->> 0) < {now_ms}";
const RESIGN: &str = "DELETE FROM servers WHERE id = $2";
const LIST: &str = "SELECT name, tenure FROM characters WHERE holder = $2";
const RETAKE: &str = "
    UPDATE characters SET holder = $2 FROM {batch}
    WHERE name = item ->> 0 AND {own_tenure} = CAST(item ->> 1 AS BIGINT) AND tick <= CAST(item ->> 2 AS BIGINT)
    RETURNING name";
/// A tenure never falls, unless a failover has lost the claim that raised it.
const CLAIM_AGAIN: &str = "
    INSERT INTO characters (name, holder, claimant, tenure, tick, id, account)
    SELECT item ->> 0, $2, $2, CAST(item ->> 1 AS BIGINT), 0, item ->> 2, item ->> 3 FROM {batch}
    WHERE coalesce((SELECT holder FROM characters WHERE name = item ->> 0), $2) = $2
        AND coalesce((SELECT name FROM characters WHERE id = item ->> 2), item ->> 0) = item ->> 0
    ON CONFLICT (name) DO UPDATE SET holder = $2, claimant = $2, tenure = excluded.tenure, tick = 0,
        id = coalesce(characters.id, excluded.id), account = coalesce(characters.account, excluded.account)
    WHERE characters.tenure < excluded.tenure
    RETURNING name";
const FREE: &str = "
    UPDATE characters SET holder = NULL FROM {batch}
    WHERE name = item ->> 0 AND {own_tenure} = CAST(item ->> 1 AS BIGINT)";

/// What came of renewing this server's leases.
pub struct Renewal {
    pub expires_ms: u64,
    /// The leases that it turns out to have lost.
    pub lost: Vec<(String, u64)>,
}

/// Begins a transaction in which this server's leases are good.
pub async fn begin(
    link: &mut Link,
    lease: Duration,
    is_contended: bool,
    held: &Held,
    audit: Option<&Audit>,
) -> Result<Renewal, Fault> {
    link.begin().await?;
    if audit.is_none() {
        if is_contended {
            link.lock().await?;
        }
        // The row stays locked, so nobody can evict this server in the middle of a batch.
        if let Some(row) = link.query(RENEW, lease.as_millis()).await?.first() {
            return Ok(Renewal { expires_ms: row.number(0)?, lost: Vec::new() });
        }
    }
    link.lock().await?;
    let rows = link.query(ENROL, lease.as_millis()).await?;
    let row = rows.first().ok_or_else(|| Fault::Away("the table `servers` takes no rows".into()))?;
    let lost = reconcile(link, held, audit.and_then(|audit| audit.spare.as_ref())).await?;
    Ok(Renewal { expires_ms: row.number(0)?, lost })
}

async fn reconcile(link: &mut Link, held: &Held, spare: Option<&HashSet<String>>) -> Result<Vec<(String, u64)>, Fault> {
    let rows = link.query(LIST, ()).await?;
    let stored = rows
        .iter()
        .map(|row| Ok((row.text(0)?, Lease { tenure: row.number(1)?, identity: None })))
        .collect::<Result<Held, Fault>>()?;
    if let Some(spare) = spare {
        let strays = missing(&stored, held).filter(|(name, _)| !spare.contains(*name));
        free(link, strays).await?;
    }
    // An evicted server gets back whatever nobody has claimed since.
    let mut retaken = retake(link, missing(held, &stored).map(|(name, tenure)| (name, tenure, u64::MAX))).await?;
    let others = missing(held, &stored).filter(|(name, _)| !retaken.contains(*name));
    let items = others.map(|(name, tenure)| {
        let ids = held[name].identity.as_ref();
        (Text(name), bigint(tenure), ids.map(|ids| Text(&ids.character)), ids.map(|ids| Text(&ids.account)))
    });
    for row in link.batch(CLAIM_AGAIN, items.collect()).await? {
        retaken.insert(row.text(0)?);
    }
    let lost = missing(held, &stored).filter(|(name, _)| !retaken.contains(*name));
    let mut lost: Vec<_> = lost.map(|(name, tenure)| (name.to_owned(), tenure)).collect();
    // A stepped store must answer in the same order in every run.
    lost.sort_unstable();
    Ok(lost)
}

fn missing<'a>(these: &'a Held, from: &'a Held) -> impl Iterator<Item = (&'a str, u64)> {
    let absent = these.iter().filter(|&(name, lease)| from.get(name).is_none_or(|other| other.tenure != lease.tenure));
    absent.map(|(name, lease)| (name.as_str(), lease.tenure))
}

/// Takes the lease of each name that still has that tenure of this server and no save after that tick, and returns those.
pub async fn retake(link: &mut Link, leases: impl Iterator<Item = (&str, u64, u64)>) -> Result<HashSet<String>, Fault> {
    let items = leases.map(|(name, tenure, tick)| (Text(name), bigint(tenure), bigint(tick))).collect();
    link.batch(RETAKE, items).await?.iter().map(|row| row.text(0)).collect()
}

/// Frees the lease of each name that still has that tenure.
pub async fn free(link: &mut Link, leases: impl Iterator<Item = (&str, u64)>) -> Result<(), Fault> {
    link.batch(FREE, leases.map(|(name, tenure)| (Text(name), bigint(tenure))).collect()).await.map(drop)
}

/// Frees the leases of servers that have gone silent. Their next renewal finds no row, which tells them.
pub async fn evict_expired(link: &mut Link, before_ms: u64) -> Result<(), Fault> {
    link.query(EVICT_EXPIRED, before_ms).await.map(drop)
}

/// Those of the names whose holder's leases have expired.
pub async fn expired(link: &mut Link, names: impl Iterator<Item = &str>) -> Result<HashSet<String>, Fault> {
    link.batch(EXPIRED, names.map(|name| [Text(name)]).collect()).await?.iter().map(|row| row.text(0)).collect()
}

/// Whether this server's leases last until then at least.
pub async fn lasts_until(link: &mut Link, expires_ms: u64) -> Result<bool, Fault> {
    Ok(!link.query(LASTS_UNTIL, expires_ms).await?.is_empty())
}

pub async fn resign(link: &mut Link) -> Result<(), Fault> {
    link.query(RESIGN, ()).await.map(drop)
}
