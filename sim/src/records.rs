//! A game's own records in the store. A system asks, and is answered in a later tick.
//!
//! What has been asked and not answered is part of the world, so after a crash it is asked again under the same id,
//! and the store applies it once.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_store::{Operation, Outcome, RecordError};

/// In one space. More are answered with an error, which bounds what an outage of the database can pile up.
const UNANSWERED_MAX: usize = 65_536;

/// Tells the answer to one transaction from the others of its space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Receipt(pub u64);

/// The resource through which systems reach the store.
#[derive(Resource, Default, Serialize, Deserialize)]
pub struct Records {
    /// The space's seed, which makes its ids unlike any other's.
    pub(crate) salt: u64,
    asked_count: u64,
    unanswered: BTreeMap<Receipt, Vec<Operation>>,
    /// For this tick's systems, and for the next's.
    answers: [Vec<(Receipt, Outcome)>; 2],
}

impl Records {
    /// Has the operations done in order, all or none.
    pub fn transact(&mut self, operations: Vec<Operation>) -> Receipt {
        self.asked_count += 1;
        let receipt = Receipt(self.asked_count);
        if self.unanswered.len() < UNANSWERED_MAX {
            self.unanswered.insert(receipt, operations);
        } else {
            self.answers[1].push((receipt, Err(RecordError::Invalid("too many transactions are waiting".into()))));
        }
        receipt
    }

    /// The answers that have come since the last tick. Each is here for one tick, and is on disk.
    pub fn answers(&self) -> &[(Receipt, Outcome)] {
        &self.answers[0]
    }

    /// For the host: what is unanswered and later than a receipt, each with its id in the store.
    pub fn unanswered_after(&self, last: Receipt) -> impl Iterator<Item = (Receipt, u128, &[Operation])> {
        self.unanswered.range(Receipt(last.0 + 1)..).map(move |(&receipt, it)| (receipt, self.id_of(receipt), &it[..]))
    }

    /// An id for a commit. Each world has a random seed, so none repeats after a restart without a journal.
    pub(crate) fn new_id(&mut self) -> u128 {
        self.asked_count += 1;
        self.id_of(Receipt(self.asked_count))
    }

    fn id_of(&self, receipt: Receipt) -> u128 {
        u128::from(self.salt) << 64 | u128::from(receipt.0)
    }

    pub(crate) fn answer(&mut self, receipt: Receipt, outcome: &Outcome) {
        self.answers[1].extend(self.unanswered.remove(&receipt).map(|_| (receipt, outcome.clone())));
    }

    pub(crate) fn has_answers(&self) -> bool {
        self.answers.iter().any(|answers| !answers.is_empty())
    }

    pub(crate) fn begin_tick(&mut self) {
        self.answers[0].clear();
        self.answers.swap(0, 1);
    }
}
