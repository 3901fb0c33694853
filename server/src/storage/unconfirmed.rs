//! The writes that no world holds any more, and that the store has not confirmed. A recovery sends them again.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use tickwright_store::{Commit, Operation};

use super::requests::Save;
use crate::{address::ZoneId, change_log::ChangeLog};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct UnconfirmedWrites {
    /// The last saves of those who have left the world, by name.
    departures: BTreeMap<String, Save>,
    /// The transactions of zones that have closed, by id.
    transactions: BTreeMap<u128, Vec<Operation>>,
    /// In the order sent, and the key of each commit's batch by its id.
    batches: BTreeMap<u64, CommitBatch>,
    batch_keys: BTreeMap<u128, u64>,
    #[serde(skip)]
    pub log: ChangeLog<WriteChange>,
}

/// Commits that have to be written together, because they share givers.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CommitBatch {
    /// Where they came from.
    pub zone: ZoneId,
    pub givers: Vec<Save>,
    /// The store answers them from the front.
    pub commits: VecDeque<Commit>,
    pub mark: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum WriteChange {
    Departed(Save),
    Saved(String),
    Orphaned(u128, Vec<Operation>),
    Committing(CommitBatch),
    /// A transaction or a commit.
    Answered(u128),
}

impl UnconfirmedWrites {
    pub fn departures(&self) -> &BTreeMap<String, Save> {
        &self.departures
    }

    pub fn transactions(&self) -> &BTreeMap<u128, Vec<Operation>> {
        &self.transactions
    }

    pub fn batches(&self) -> impl Iterator<Item = &CommitBatch> {
        self.batches.values()
    }

    /// The zone that waits for the answer to a commit.
    pub fn sender_of(&self, commit: u128) -> Option<ZoneId> {
        Some(self.batches[self.batch_keys.get(&commit)?].zone)
    }

    pub fn change(&mut self, change: WriteChange) {
        self.log.push(|| change.clone());
        match change {
            WriteChange::Departed(save) => _ = self.departures.insert(save.name.clone(), save),
            WriteChange::Saved(name) => _ = self.departures.remove(&name),
            WriteChange::Orphaned(id, operations) => _ = self.transactions.insert(id, operations),
            WriteChange::Committing(batch) => self.add_batch(batch),
            WriteChange::Answered(id) => self.remove(id),
        }
    }

    fn add_batch(&mut self, batch: CommitBatch) {
        // An earlier save still has the goods, and must not be sent again after the commit.
        for giver in &batch.givers {
            self.departures.remove(&giver.name);
        }
        let key = self.batches.last_key_value().map_or(0, |(last, _)| last + 1);
        self.batch_keys.extend(batch.commits.iter().map(|commit| (commit.id, key)));
        self.batches.insert(key, batch);
    }

    fn remove(&mut self, id: u128) {
        self.transactions.remove(&id);
        let Some(key) = self.batch_keys.remove(&id) else { return };
        let commits = &mut self.batches.get_mut(&key).expect("the two maps agree").commits;
        commits.remove(commits.iter().position(|commit| commit.id == id).expect("the two maps agree"));
        if commits.is_empty() {
            self.batches.remove(&key);
        }
    }
}
