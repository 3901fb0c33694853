//! Claiming and saving characters.

use super::link::{Fault, Link, Text, bigint};
use super::{Report, leases};
use crate::job::{Job, Step};
use crate::{DOCUMENT_BYTES_MAX, Urgency};

/// Rows that another server holds are left out beforehand, since a conflict would lock them against its saves.
const CLAIM: &str = "
    INSERT INTO characters (name, holder, claimant, tenure, tick)
    SELECT item ->> 0, $2, $2, 1, 0 FROM {batch}
    WHERE coalesce((SELECT holder FROM characters WHERE name = item ->> 0), $2) = $2
    ON CONFLICT (name) DO UPDATE SET holder = $2, claimant = $2, tenure = characters.tenure + 1, tick = 0
    RETURNING name, tenure, CAST(document AS TEXT)";

/// It sets no indexed column, so it rewrites only the row. A save that a later one has overtaken counts as written.
const SAVE: &str = "
    UPDATE characters SET
        document = CASE WHEN tick <= CAST(item ->> 2 AS BIGINT) THEN item ->> 3 ELSE document END,
        tick = CASE WHEN tick <= CAST(item ->> 2 AS BIGINT) THEN CAST(item ->> 2 AS BIGINT) ELSE tick END
    FROM {batch}
    WHERE name = item ->> 0 AND {own_tenure} = CAST(item ->> 1 AS BIGINT)
    RETURNING name";

/// Claims free the leases that expired before `evict_before_ms`. Without it they free none.
pub async fn apply(
    link: &mut Link,
    jobs: &[Job],
    evict_before_ms: Option<u64>,
    report: &mut Report,
) -> Result<(), Fault> {
    let (mut claims, mut reclaims, mut saves, mut releases) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for job in jobs {
        let Job::Character { name, step } = job else { continue };
        match step {
            Step::Claim(_) => claims.push(name.as_str()),
            Step::Reclaim { tenure, tick } => reclaims.push((name.as_str(), *tenure, *tick)),
            Step::Release { tenure } => releases.push((name.as_str(), *tenure)),
            Step::Save(save) => {
                if save.document.len() > DOCUMENT_BYTES_MAX {
                    return Err(Fault::Rejected(format!("its document is over {DOCUMENT_BYTES_MAX} bytes")));
                }
                saves.push((Text(name), bigint(save.tenure), bigint(save.tick), Text(&save.document)));
                if save.urgency == Urgency::Leaving {
                    releases.push((name.as_str(), save.tenure));
                }
            }
        }
    }

    report.matched = leases::retake(link, reclaims.into_iter()).await?;
    for row in link.batch(SAVE, saves).await? {
        report.matched.insert(row.text(0)?);
    }
    leases::free(link, releases.into_iter()).await?;
    if let Some(time_ms) = evict_before_ms
        && !claims.is_empty()
    {
        leases::evict_expired(link, time_ms).await?;
    }
    for row in link.batch(CLAIM, claims.iter().map(|name| [Text(name)]).collect()).await? {
        report.claimed.insert(row.text(0)?, (row.number(1)?, row.optional_text(2)?));
    }
    claims.retain(|name| !report.claimed.contains_key(*name));
    report.expired = leases::expired(link, claims.into_iter()).await?;
    Ok(())
}
