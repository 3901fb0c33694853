//! Brings a database up to this release's format, in one transaction under the shared lock.

use std::collections::BTreeSet;

use super::link::{Fault, Link};

/// Each takes the format up by one. Once released, a migration never changes.
const MIGRATIONS: &[&str] = &[include_str!("../../migrations/1.sql"), include_str!("../../migrations/2.sql")];
pub const FORMAT: u64 = MIGRATIONS.len() as u64;

const TABLES: [&str; 10] = [
    "tickwright",
    "characters",
    "servers",
    "names",
    "records",
    "removed",
    "outcomes",
    "deliveries",
    "delivery_counts",
    "refunds",
];
/// Where format 1 noted its format. In any other database, a table of this name is another program's.
const FORMAT_1_TABLE: &str = "migrations";
const WRITE_INFO: &str = "
    INSERT INTO tickwright (id, format) SELECT item ->> 0, CAST(item ->> 1 AS BIGINT) FROM {batch} WHERE true
    ON CONFLICT (id) DO UPDATE SET format = excluded.format";

/// What a database says of itself.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct DatabaseInfo {
    /// 0 if it has none of the tables.
    pub format: u64,
    /// It gets one with format 2.
    pub id: Option<String>,
}

/// Needs no right but to read.
pub async fn identify(link: &mut Link) -> Result<DatabaseInfo, Fault> {
    let mut columns = BTreeSet::new();
    let tables = TABLES.into_iter().chain([FORMAT_1_TABLE]).map(|table| [table]).collect();
    for row in link.batch(link.dialect.columns, tables).await? {
        columns.insert((row.text(0)?, row.text(1)?));
    }
    let has = |table: &str, column: &str| columns.contains(&(table.to_owned(), column.to_owned()));
    if has("tickwright", "format") {
        let rows = link.script("SELECT format, id FROM tickwright").await?;
        let row = rows.first().ok_or_else(|| Fault::Rejected("the table `tickwright` has lost its row".into()))?;
        return Ok(DatabaseInfo { format: row.number(0)?, id: Some(row.text(1)?) });
    }
    if has(FORMAT_1_TABLE, "format") && has("characters", "tenure") {
        return Ok(DatabaseInfo { format: 1, id: None });
    }
    match columns.iter().find(|(table, _)| table != FORMAT_1_TABLE) {
        Some((table, _)) => Err(Fault::Rejected(format!(
            "another program has a table `{table}` in it; give this server a database or a schema of its own"
        ))),
        None => Ok(DatabaseInfo::default()),
    }
}

/// Returns what the database has become. One that is as new as this release, or newer, is left as it is.
pub async fn run(link: &mut Link) -> Result<DatabaseInfo, Fault> {
    link.begin().await?;
    link.script(link.dialect.lift_timeout).await?;
    link.slow_script(link.dialect.lock).await?;
    // Another server may have been first.
    let mut info = identify(link).await?;
    if info.format < FORMAT {
        for migration in &MIGRATIONS[info.format as usize..] {
            link.slow_script(&migration.replace("{random_id}", link.dialect.random_id)).await?;
        }
        if info.format == 1 {
            // This is what makes the release of format 1 refuse the database.
            link.script("INSERT INTO migrations (format) VALUES (2)").await?;
        }
        info = DatabaseInfo { format: FORMAT, id: Some(info.id.map_or_else(new_id, Ok)?) };
        link.batch(WRITE_INFO, vec![(&info.id, FORMAT)]).await?;
    }
    link.slow_script("COMMIT").await?;
    Ok(info)
}

fn new_id() -> Result<String, Fault> {
    let mut id = [0; 16];
    getrandom::fill(&mut id).map_err(|error| Fault::Away(error.to_string()))?;
    Ok(hex::encode(id))
}
