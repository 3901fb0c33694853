//! Claiming and saving characters.

use std::collections::HashMap;

use super::link::{Fault, Link, Text, bigint};
use super::{Claimed, Report, deliveries, leases};
use crate::job::{Job, Save, Step};
use crate::{DOCUMENT_BYTES_MAX, Identity, Urgency};

/// Rows that another server holds are left out beforehand, since a conflict would lock them against its saves.
const CLAIM: &str = "
    INSERT INTO characters (name, holder, claimant, tenure, tick, id, account)
    SELECT item ->> 0, $2, $2, 1, 0, item ->> 1, item ->> 2 FROM {batch}
    WHERE coalesce((SELECT holder FROM characters WHERE name = item ->> 0), $2) = $2
    ON CONFLICT (name) DO UPDATE SET holder = $2, claimant = $2, tenure = characters.tenure + 1, tick = 0,
        id = coalesce(characters.id, excluded.id), account = coalesce(characters.account, excluded.account)
    RETURNING name, tenure, CAST(document AS TEXT), id, account";

/// It sets no indexed column, so it rewrites only the row. A save that a later one has overtaken counts as written.
const SAVE: &str = "
    UPDATE characters SET
        document = CASE WHEN tick <= CAST(item ->> 2 AS BIGINT) THEN item ->> 3 ELSE document END,
        tick = CASE WHEN tick <= CAST(item ->> 2 AS BIGINT) THEN CAST(item ->> 2 AS BIGINT) ELSE tick END
    FROM {batch}
    WHERE name = item ->> 0 AND {own_tenure} = CAST(item ->> 1 AS BIGINT)
    RETURNING name, tick";

/// Claims free the leases that expired before `evict_before_ms`. Without it they free none.
pub async fn apply(
    link: &mut Link,
    jobs: &[Job],
    evict_before_ms: Option<u64>,
    report: &mut Report,
) -> Result<(), Fault> {
    let (mut claims, mut reclaims, mut releases) = (Vec::new(), Vec::new(), Vec::new());
    for job in jobs {
        let Job::Character { name, step } = job else { continue };
        match step {
            Step::Claim(_, identity) => claims.push((name.as_str(), identity)),
            Step::Commit { .. } => unreachable!("it is never a job"),
            Step::Reclaim { tenure, tick } => reclaims.push((name.as_str(), *tenure, *tick)),
            Step::Release { tenure } => releases.push((name.as_str(), *tenure)),
            Step::Save(_) => {}
        }
    }
    let saves: Vec<_> = jobs.iter().flat_map(Job::saves).collect();
    let leaving = saves.iter().filter(|(_, save)| save.urgency == Urgency::Leaving);
    releases.extend(leaving.map(|(name, save)| (*name, save.tenure)));

    report.matched = leases::retake(link, reclaims.into_iter()).await?;
    save(link, &saves, report).await?;
    leases::free(link, releases.into_iter()).await?;
    if let Some(time_ms) = evict_before_ms
        && !claims.is_empty()
    {
        leases::evict_expired(link, time_ms).await?;
    }
    let items = claims.iter().map(|(name, ids)| [Text(name), Text(&ids.character), Text(&ids.account)]);
    for row in link.batch(CLAIM, items.collect()).await? {
        let identity = Identity { character: row.text(3)?, account: row.text(4)? };
        report
            .claimed
            .insert(row.text(0)?, Claimed { tenure: row.number(1)?, document: row.optional_text(2)?, identity });
    }
    let refused = claims.into_iter().map(|(name, _)| name).filter(|name| !report.claimed.contains_key(*name));
    report.expired = leases::expired(link, refused).await?;
    Ok(())
}

async fn save(link: &mut Link, saves: &[(&str, &Save)], report: &mut Report) -> Result<(), Fault> {
    if saves.iter().any(|(_, save)| save.document.len() > DOCUMENT_BYTES_MAX) {
        return Err(Fault::Rejected(format!("its document is over {DOCUMENT_BYTES_MAX} bytes")));
    }
    let items =
        saves.iter().map(|(name, save)| (Text(name), bigint(save.tenure), bigint(save.tick), Text(&save.document)));
    let rows = link.batch(SAVE, items.collect()).await?;
    let ticks = rows.iter().map(|row| Ok((row.text(0)?, row.number(1)?))).collect::<Result<HashMap<_, _>, Fault>>()?;
    let written = saves.iter().filter(|(name, save)| ticks.get(*name) == Some(&save.tick));
    report.written = written.clone().map(|(name, _)| name.to_string()).collect();
    let applied = written.map(|(name, save)| (*name, save.last_delivery)).filter(|&(_, last)| last > 0);
    deliveries::delete_applied(link, applied).await?;
    report.matched.extend(ticks.into_keys());
    Ok(())
}
