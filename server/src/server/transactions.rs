//! Passing worlds' transactions to the store, and its answers back.

use std::collections::BTreeMap;

use tickwright_sim::{Command, Receipt};
use tickwright_store::{Operation, Outcome, RecordError, Request};

use super::{Change, Server, ZoneId};

/// What open zones have asked and the store has not answered, by id.
#[derive(Default)]
pub(super) struct Transactions(BTreeMap<u128, Sent>);

struct Sent {
    zone: ZoneId,
    receipt: Receipt,
    /// A copy, since a world that has panicked is not read.
    operations: Vec<Operation>,
}

impl Server {
    /// Passes on what a world has newly asked of the store.
    pub(super) fn send_transactions(&mut self, zone: ZoneId) {
        for (receipt, id, operations) in self.zones[zone].take_transactions() {
            self.transactions.0.insert(id, Sent { zone, receipt, operations: operations.clone() });
            self.transact(id, operations);
        }
    }

    pub(super) fn transact(&mut self, id: u128, operations: Vec<Operation>) {
        if self.custodian.is_keeping {
            self.ask_store(Request::Transact { id, tick: self.mark(), operations });
        } else {
            self.take_outcome(id, Err(RecordError::Invalid("this server has no store".into())));
        }
    }

    /// Moves the unanswered transactions of a zone that is closing to the ledger, so that a crash cannot lose them.
    pub(super) fn adopt_transactions(&mut self, zone: ZoneId) {
        let orphans: Vec<_> = self.transactions.0.extract_if(.., |_, sent| sent.zone == zone).collect();
        for (id, sent) in orphans {
            self.change(Change::Adopt(id, sent.operations));
        }
    }

    pub(super) fn take_outcome(&mut self, id: u128, outcome: Outcome) {
        if let Some(Sent { zone, receipt, .. }) = self.transactions.0.remove(&id) {
            // A zone that has failed takes no answer.
            drop(self.command(zone, &Command::Answer(receipt, outcome)));
        } else if self.ledger.transactions.contains_key(&id) {
            self.change(Change::Transacted(id));
        }
        self.ask_store(Request::Forget { id, tick: self.mark() });
    }
}
