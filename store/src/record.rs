//! A game's own records: JSON values by key, changed in transactions.

use serde::{Deserialize, Serialize};

/// The longest key. PostgreSQL indexes nothing much over 2,700 bytes.
pub const KEY_BYTES_MAX: usize = 512;
/// The longest value. Outcomes carry whole values, through the journal too.
pub const VALUE_BYTES_MAX: usize = 64 * 1024;
/// The most operations in one transaction.
pub const OPERATIONS_MAX: usize = 256;

/// What is stored under a key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// JSON, exactly as it was put.
    pub value: String,
    /// Rises with every change. It is never 0, and never repeats for a key, even one that was removed.
    pub version: u64,
}

/// One step of a transaction. It sees what the steps before it did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operation {
    /// Reads a record.
    Get {
        /// Which record.
        key: String,
    },
    /// Makes or replaces a record.
    Put {
        /// Which record.
        key: String,
        /// JSON.
        value: String,
        /// The version that it must have. 0 means that it must be absent.
        if_version: Option<u64>,
    },
    /// Adds to a whole number. An absent record counts as 0.
    Add {
        /// Which record.
        key: String,
        /// How much.
        amount: i64,
    },
    /// Removes a record, if there is one.
    Remove {
        /// Which record.
        key: String,
        /// The version that it must have. 0 means that it must be absent.
        if_version: Option<u64>,
    },
}

impl Operation {
    /// The key that it is about.
    pub fn key(&self) -> &str {
        let (Self::Get { key } | Self::Put { key, .. } | Self::Add { key, .. } | Self::Remove { key, .. }) = self;
        key
    }
}

/// Why a transaction changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum RecordError {
    /// `if_version` did not match.
    #[error("record {key:?} is at version {version}, which is not the one expected")]
    Conflict {
        /// Which record.
        key: String,
        /// The version that it has, or 0 if it is absent.
        version: u64,
    },
    /// [`Operation::Add`] met something other than a whole number of 64 bits.
    #[error("record {key:?} is not a whole number")]
    NotANumber {
        /// Which record.
        key: String,
    },
    /// The sum does not fit in 64 bits.
    #[error("record {key:?} would overflow")]
    Overflow {
        /// Which record.
        key: String,
    },
    /// The transaction is past a limit, has a value that is not JSON, or was rejected by the database.
    #[error("{0}")]
    Invalid(String),
}

/// Each operation's record just after that operation, or why none of them took effect.
pub type Outcome = Result<Vec<Option<Record>>, RecordError>;
