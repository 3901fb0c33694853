//! Passing worlds' transactions to the store, and the outcomes of transactions and commits back.

use tickwright_sim::{Command, Receipt};
use tickwright_store::{Operation, Outcome, RecordError, Request};

use crate::{
    address::ZoneId,
    server::Server,
    storage::{Transaction, WriteChange},
};

pub(super) fn send(server: &mut Server, zone: ZoneId, transactions: Vec<(Receipt, u128, Vec<Operation>)>) {
    for (receipt, id, operations) in transactions {
        server.storage.transactions.insert(id, Transaction { zone, receipt, operations: operations.clone() });
        if server.storage.requests.has_store {
            server.storage.requests.transact(id, operations);
        } else {
            take_outcome(server, id, Err(RecordError::Invalid("this server has no store".into())));
        }
    }
}

/// Takes over the unanswered transactions of a world that is about to be dropped, so that a crash cannot lose them.
pub(super) fn adopt(server: &mut Server, zone: ZoneId) {
    let storage = &mut server.storage;
    for (id, sent) in storage.transactions.extract_if(.., |_, sent| sent.zone == zone) {
        storage.unconfirmed.change(WriteChange::Orphaned(id, sent.operations));
    }
}

pub(super) fn take_outcome(server: &mut Server, id: u128, outcome: Outcome) {
    let storage = &mut server.storage;
    // A zone that has failed or closed takes no answer.
    if let Some(Transaction { zone, receipt, .. }) = storage.transactions.remove(&id) {
        _ = server.zones.command(zone, &Command::Answer(receipt, outcome));
    } else {
        if let Some(zone) = storage.unconfirmed.sender_of(id) {
            _ = server.zones.command(zone, &Command::Committed(id, outcome));
        }
        storage.unconfirmed.change(WriteChange::Answered(id));
    }
    storage.requests.push(Request::Forget { id, tick: storage.requests.mark });
}
