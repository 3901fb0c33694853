//! Transactions on records. Under the shared lock, a batch reads its keys, works in memory, and writes what changed
//! together with each outcome. An id that has an outcome is never applied again.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use super::link::{Fault, Link, Text, bigint, to_json, unreadable};
use crate::job::Job;
use crate::{Operation, Outcome, Record, RecordBook};

const READ_OUTCOMES: &str = "SELECT id, outcome FROM {batch} JOIN outcomes ON id = item ->> 0";
const WRITE_OUTCOMES: &str = "INSERT INTO outcomes (id, outcome) SELECT item ->> 0, item ->> 1 FROM {batch}";
const FORGET: &str = "DELETE FROM outcomes WHERE id IN (SELECT item ->> 0 FROM {batch})";
const READ: &str = "SELECT key, version, value FROM {batch} JOIN records ON key = item ->> 0";
const WRITE: &str = "
    INSERT INTO records (key, version, value)
    SELECT item ->> 0, CAST(item ->> 1 AS BIGINT), item ->> 2 FROM {batch} WHERE true
    ON CONFLICT (key) DO UPDATE SET version = excluded.version, value = excluded.value";
const REMOVE: &str = "DELETE FROM records WHERE key IN (SELECT item ->> 0 FROM {batch})";
const READ_REMOVED: &str = "SELECT version FROM removed";
const WRITE_REMOVED: &str = "UPDATE removed SET version = CAST($1 AS BIGINT)";

pub async fn apply(link: &mut Link, jobs: &[Job]) -> Result<HashMap<u128, Outcome>, Fault> {
    let (mut transactions, mut forgotten) = (Vec::new(), Vec::new());
    for job in jobs {
        match job {
            Job::Transact(transaction) => transactions.push(transaction),
            Job::Forget(forget) => forgotten.push([id_text(forget.id)]),
            _ => {}
        }
    }
    link.batch(FORGET, forgotten).await?;

    let mut outcomes = HashMap::new();
    for row in link.batch(READ_OUTCOMES, transactions.iter().map(|each| [id_text(each.id)]).collect()).await? {
        let id = u128::from_str_radix(&row.text(0)?, 16).map_err(unreadable)?;
        outcomes.insert(id, serde_json::from_str(&row.text(1)?).map_err(unreadable)?);
    }
    transactions.retain(|transaction| !outcomes.contains_key(&transaction.id));
    if transactions.is_empty() {
        return Ok(outcomes);
    }

    let operations = transactions.iter().flat_map(|transaction| transaction.operations.iter().flatten());
    let mut book = RecordBook::read(link, operations.map(Operation::key).collect()).await?;
    let mut fresh = Vec::new();
    for transaction in transactions {
        if let Entry::Vacant(entry) = outcomes.entry(transaction.id) {
            let operations = transaction.operations.as_deref().map_err(Clone::clone);
            let outcome = entry.insert(operations.and_then(|operations| book.transact(operations)));
            fresh.push((id_text(transaction.id), to_json(outcome)));
        }
    }
    book.write(link).await?;
    link.batch(WRITE_OUTCOMES, fresh).await?;
    Ok(outcomes)
}

fn id_text(id: u128) -> String {
    format!("{id:032x}")
}

impl RecordBook {
    async fn read(link: &mut Link, keys: BTreeSet<&str>) -> Result<Self, Fault> {
        let mut records = HashMap::new();
        for row in link.batch(READ, keys.into_iter().map(|key| [Text(key)]).collect()).await? {
            records.insert(row.text(0)?, Record { version: row.number(1)?, value: row.text(2)? });
        }
        let removed = link.query(READ_REMOVED, ()).await?;
        let removed = removed.first().ok_or_else(|| Fault::Away("the table `removed` has lost its row".into()))?;
        Ok(Self { records, changed: BTreeSet::new(), removed_version: removed.number(0)? })
    }

    async fn write(self, link: &mut Link) -> Result<(), Fault> {
        let (mut present, mut absent) = (Vec::new(), Vec::new());
        for key in &self.changed {
            match self.records.get(key) {
                Some(record) => present.push((Text(key), bigint(record.version), Text(&record.value))),
                None => absent.push([Text(key)]),
            }
        }
        if !absent.is_empty() {
            link.query(WRITE_REMOVED, bigint(self.removed_version)).await?;
        }
        link.batch(REMOVE, absent).await?;
        link.batch(WRITE, present).await.map(drop)
    }
}
