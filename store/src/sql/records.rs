//! Reading and writing a game's records.

use std::collections::{BTreeSet, HashMap};

use super::link::{Fault, Link, Text, bigint};
use crate::Record;
use crate::book::RecordBook;

const READ: &str = "SELECT key, version, value FROM {batch} JOIN records ON key = item ->> 0";
const WRITE: &str = "
    INSERT INTO records (key, version, value)
    SELECT item ->> 0, CAST(item ->> 1 AS BIGINT), item ->> 2 FROM {batch} WHERE true
    ON CONFLICT (key) DO UPDATE SET version = excluded.version, value = excluded.value";
const REMOVE: &str = "DELETE FROM records WHERE key IN (SELECT item ->> 0 FROM {batch})";
const READ_REMOVED: &str = "SELECT version FROM removed";
const WRITE_REMOVED: &str = "UPDATE removed SET version = CAST($1 AS BIGINT)";

pub async fn read(link: &mut Link, keys: BTreeSet<&str>) -> Result<RecordBook, Fault> {
    let mut records = HashMap::new();
    for row in link.batch(READ, keys.into_iter().map(|key| [Text(key)]).collect()).await? {
        records.insert(row.text(0)?, Record { version: row.number(1)?, value: row.text(2)? });
    }
    let removed = link.query(READ_REMOVED, ()).await?;
    let removed = removed.first().ok_or_else(|| Fault::Away("the table `removed` has lost its row".into()))?;
    Ok(RecordBook { records, changed: BTreeSet::new(), removed_version: removed.number(0)? })
}

pub async fn write(link: &mut Link, book: RecordBook) -> Result<(), Fault> {
    let (mut present, mut absent) = (Vec::new(), Vec::new());
    for key in &book.changed {
        match book.records.get(key) {
            Some(record) => present.push((Text(key), bigint(record.version), Text(&record.value))),
            None => absent.push([Text(key)]),
        }
    }
    if !absent.is_empty() {
        link.query(WRITE_REMOVED, bigint(book.removed_version)).await?;
    }
    link.batch(REMOVE, absent).await?;
    link.batch(WRITE, present).await.map(drop)
}
