//! Brings a database up to this release's format, in one transaction under the shared lock.

use super::link::{Fault, Link};

/// Each takes the format up by one. Once released, a migration never changes.
const MIGRATIONS: &[&str] = &[include_str!("../../migrations/1.sql")];
pub const FORMAT: u64 = MIGRATIONS.len() as u64;

/// Returns the format that the database had. A newer one is left as it is.
pub async fn run(link: &mut Link) -> Result<u64, Fault> {
    link.begin().await?;
    link.lock().await?;
    link.script("CREATE TABLE IF NOT EXISTS migrations (format BIGINT NOT NULL PRIMARY KEY)").await?;
    let newest = link.script("SELECT format FROM migrations ORDER BY format DESC LIMIT 1").await?;
    let found = newest.first().map_or(Ok(0), |row| row.number(0))?;
    for (format, migration) in (1..).zip(MIGRATIONS).filter(|&(format, _)| format > found) {
        link.script(migration).await?;
        link.query("INSERT INTO migrations (format) VALUES (CAST($1 AS BIGINT))", format).await?;
    }
    link.script("COMMIT").await?;
    Ok(found)
}
