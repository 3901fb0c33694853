//! Transactions on records. Under the shared lock, a batch reads its keys, works in memory, and writes what changed
//! together with each outcome. An id that has an outcome is never applied again.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use serde::de::IgnoredAny;

use super::link::{Fault, Link, Text, bigint, to_json, unreadable};
use crate::job::Job;
use crate::{KEY_BYTES_MAX, OPERATIONS_MAX, Operation, Outcome, Record, RecordError, VALUE_BYTES_MAX};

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
    let mut ledger = Ledger::read(link, operations.map(Operation::key).collect()).await?;
    let mut fresh = Vec::new();
    for transaction in transactions {
        if let Entry::Vacant(entry) = outcomes.entry(transaction.id) {
            let operations = transaction.operations.as_deref().map_err(Clone::clone);
            let outcome = entry.insert(operations.and_then(|operations| ledger.transact(operations)));
            fresh.push((id_text(transaction.id), to_json(outcome)));
        }
    }
    ledger.write(link).await?;
    link.batch(WRITE_OUTCOMES, fresh).await?;
    Ok(outcomes)
}

fn id_text(id: u128) -> String {
    format!("{id:032x}")
}

/// The records that a batch is about.
struct Ledger<'a> {
    records: HashMap<String, Record>,
    changed: BTreeSet<&'a str>,
    /// The highest version that any removed record had. Starting new ones above it spares keeping removed keys.
    removed_version: u64,
}

impl<'a> Ledger<'a> {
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
        for key in self.changed {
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

    fn transact(&mut self, operations: &'a [Operation]) -> Outcome {
        validate(operations).map_err(RecordError::Invalid)?;
        let mut draft = HashMap::<&str, Option<Record>>::new();
        let mut removed_version = self.removed_version;
        let mut results = Vec::with_capacity(operations.len());
        for operation in operations {
            let key = operation.key();
            let before = draft.get(key).map_or_else(|| self.records.get(key), Option::as_ref);
            let after = operate(operation, before, &mut removed_version)?;
            if after.as_ref() != before {
                draft.insert(key, after.clone());
            }
            results.push(after);
        }

        self.removed_version = removed_version;
        for (key, record) in draft {
            self.changed.insert(key);
            match record {
                Some(record) => self.records.insert(key.to_owned(), record),
                None => self.records.remove(key),
            };
        }
        Ok(results)
    }
}

fn operate(
    operation: &Operation,
    before: Option<&Record>,
    removed_version: &mut u64,
) -> Result<Option<Record>, RecordError> {
    let key = || operation.key().to_owned();
    let version = before.map_or(0, |record| record.version);
    let value = match operation {
        Operation::Put { if_version: Some(expected), .. } | Operation::Remove { if_version: Some(expected), .. }
            if *expected != version =>
        {
            return Err(RecordError::Conflict { key: key(), version });
        }
        Operation::Get { .. } => return Ok(before.cloned()),
        Operation::Remove { .. } => {
            *removed_version = version.max(*removed_version);
            return Ok(None);
        }
        Operation::Put { value, .. } => value.clone(),
        Operation::Add { amount, .. } => {
            let number = before.map_or(Ok(0), |record| serde_json::from_str::<i64>(&record.value));
            let number = number.map_err(|_| RecordError::NotANumber { key: key() })?;
            number.checked_add(*amount).ok_or_else(|| RecordError::Overflow { key: key() })?.to_string()
        }
    };
    Ok(Some(Record { value, version: before.map_or(*removed_version, |record| record.version) + 1 }))
}

fn validate(operations: &[Operation]) -> Result<(), String> {
    if operations.len() > OPERATIONS_MAX {
        return Err(format!("a transaction may have {OPERATIONS_MAX} operations, not {}", operations.len()));
    }
    for operation in operations {
        let key = operation.key();
        if !(1..=KEY_BYTES_MAX).contains(&key.len()) {
            return Err(format!("a key must be 1 to {KEY_BYTES_MAX} bytes long, not {}", key.len()));
        }
        if let Operation::Put { value, .. } = operation {
            if value.len() > VALUE_BYTES_MAX {
                return Err(format!("record {key:?} may have {VALUE_BYTES_MAX} bytes, not {}", value.len()));
            }
            serde_json::from_str::<IgnoredAny>(value)
                .map_err(|error| format!("record {key:?} is not JSON: {error}"))?;
        }
    }
    Ok(())
}
