//! What is on its way between the server and the store.

mod claims;
mod document;
mod requests;
mod saves;
mod unconfirmed;

use std::collections::BTreeMap;

use tickwright_sim::Receipt;
use tickwright_store::{Goods, Operation};

pub(crate) use claims::{Claim, Claimed};
pub(crate) use document::Document;
pub(crate) use requests::Save;
pub(crate) use unconfirmed::{CommitBatch, UnconfirmedWrites, WriteChange};

use crate::address::ZoneId;

#[derive(Default)]
pub(crate) struct Storage {
    pub requests: requests::StoreRequests,
    pub claims: claims::Claims,
    pub saves: saves::LastSaves,
    pub unconfirmed: UnconfirmedWrites,
    /// The unanswered transactions of open zones, by id. The worlds hold them too, and recover them.
    pub transactions: BTreeMap<u128, Transaction>,
    /// The goods whose handlers have panicked since the last reload, by their receiver's name.
    pub withheld_goods: BTreeMap<String, Vec<Goods>>,
}

pub(crate) struct Transaction {
    pub zone: ZoneId,
    pub receipt: Receipt,
    /// A copy, since a world that has panicked is not read.
    pub operations: Vec<Operation>,
}
