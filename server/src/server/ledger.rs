//! What the server knows, outside any one space, that has to survive a crash. It changes only by [`Change`]s.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use tickwright_net::{ClientId, Ticket};
use tickwright_sim::{Tick, UnitId};
use tickwright_store::Operation;

use super::{
    Address, Server, ZoneId,
    groups::{GroupChange, Groups},
    instances::InstanceOwners,
    stored::Stored,
};
use crate::journal::Entry;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    pub residents: BTreeMap<String, Resident>,
    /// Those who have left the world, until the store has them.
    pub departures: BTreeMap<String, Departure>,
    pub groups: Groups,
    pub instances: InstanceOwners,
    /// The unanswered transactions of zones that have closed, by id.
    pub transactions: BTreeMap<u128, Vec<Operation>>,
}

/// A character that is in the world, with or without its player.
#[derive(Clone, Serialize, Deserialize)]
pub struct Resident {
    pub ticket: Ticket,
    pub custody: Custody,
    pub zone: ZoneId,
    pub unit: UnitId,
    #[serde(skip)]
    pub presence: Presence,
}

/// By what right this server holds a character.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Custody {
    /// The store's, which every save quotes.
    pub tenure: u64,
    /// Names its latest login, which alone may be resumed.
    pub login: u64,
}

/// No session survives a crash, so this is not saved.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Presence {
    /// It has been recovered, and the store has yet to say that nothing newer is saved.
    #[default]
    InDoubt,
    Played(ClientId),
    /// It stays until then, so that pulling the cable escapes no fight.
    Dropped {
        leaves_at: Tick,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Departure {
    pub tenure: u64,
    pub mark: u64,
    pub stored: Arc<Stored>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Change {
    Reside(Box<Resident>),
    /// With what is to be saved, unless the character is no longer this server's.
    Depart(String, Option<Box<Departure>>),
    Saved(String),
    Group(GroupChange),
    /// Gives an instance an owner, or none.
    Own(Address, Option<String>),
    Adopt(u128, Vec<Operation>),
    Transacted(u128),
}

impl Resident {
    /// Whether a login takes over its unit as it stands, and does not have it made afresh.
    pub fn is_continued_by(&self, ticket: &Ticket) -> bool {
        ticket.resumes.is_some() || *ticket == self.ticket
    }

    pub fn client(&self) -> Option<ClientId> {
        if let Presence::Played(client) = self.presence { Some(client) } else { None }
    }
}

impl Server {
    pub(super) fn change(&mut self, change: Change) {
        self.log(|| Entry::Ledger(change.clone()));
        let Ledger { residents, departures, groups, instances, transactions } = &mut self.ledger;
        match change {
            Change::Reside(resident) => _ = residents.insert(resident.ticket.name.clone(), *resident),
            Change::Depart(name, departure) => {
                residents.remove(&name);
                departures.extend(departure.map(|departure| (name, *departure)));
            }
            Change::Saved(name) => _ = departures.remove(&name),
            Change::Group(change) => groups.apply(change),
            Change::Own(address, owner) => instances.set(address, owner),
            Change::Adopt(id, operations) => _ = transactions.insert(id, operations),
            Change::Transacted(id) => _ = transactions.remove(&id),
        }
    }
}
