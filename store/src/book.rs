//! What a transaction does to records, in memory.

use std::collections::{BTreeSet, HashMap};

use serde::de::IgnoredAny;

use crate::{KEY_BYTES_MAX, OPERATIONS_MAX, Operation, Outcome, Record, RecordError, VALUE_BYTES_MAX};

/// The records that a batch is about.
pub struct RecordBook {
    pub(crate) records: HashMap<String, Record>,
    pub(crate) changed: BTreeSet<String>,
    /// The highest version that any removed record had. Starting new ones above it spares keeping removed keys.
    pub(crate) removed_version: u64,
}

impl RecordBook {
    /// Does the operations in order, all or none.
    pub fn transact(&mut self, operations: &[Operation]) -> Outcome {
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
            self.changed.insert(key.to_owned());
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
