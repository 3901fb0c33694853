//! The characters that are in the world.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound::{Excluded, Unbounded},
};

use bevy_ecs::prelude::Resource;
use serde::{Deserialize, Serialize};
use tickwright_net::{ClientId, Ticket};
use tickwright_sim::{Tick, TransferTo, UnitId};
use tickwright_store::Identity;

use crate::address::{Address, Place, ZoneId};

/// The realm's resource that lists every character in the world, with or without a connected player.
#[derive(Resource, Default, Serialize, Deserialize)]
pub struct Players {
    by_name: BTreeMap<String, Player>,
    names_by_unit: BTreeMap<(ZoneId, UnitId), String>,
    /// Those with a transfer that waits.
    travellers: BTreeSet<String>,
}

/// A character that is in the world.
#[derive(Clone, Serialize, Deserialize)]
pub struct Player {
    pub(crate) ticket: Ticket,
    pub(crate) identity: Identity,
    pub(crate) lease: Lease,
    pub(crate) zone: ZoneId,
    pub(crate) address: Address,
    pub(crate) unit: UnitId,
    pub(crate) team: Option<String>,
    /// Where it goes as soon as that space is open.
    pub(crate) transfer: Option<TransferTo>,
    /// Where it was before it was sent into an instance.
    pub(crate) return_to: Option<Place>,
    /// The part of `presence` that the realm can see, and that a replay therefore needs.
    pub(crate) is_connected: bool,
    #[serde(skip)]
    pub(crate) presence: Presence,
}

/// By what right this server holds a character.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Lease {
    /// The store's number, which every save quotes.
    pub tenure: u64,
    /// Names its latest login, which alone may be resumed.
    pub login: u64,
}

/// No session survives a crash, so this is not saved.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Presence {
    /// It has been recovered, and the store has yet to say that nothing newer is saved.
    #[default]
    InDoubt,
    Connected(ClientId),
    /// It stays until then, so that pulling the cable escapes no fight.
    Disconnected {
        leaves_at: Tick,
    },
}

impl Players {
    /// The character of this name.
    pub fn get(&self, name: &str) -> Option<&Player> {
        self.by_name.get(name)
    }

    /// Whether a character is in the world, and its player is connected.
    pub fn is_connected(&self, name: &str) -> bool {
        self.get(name).is_some_and(Player::is_connected)
    }

    /// All of them, in order of name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Player> {
        self.by_name.values()
    }

    pub(crate) fn of_unit(&self, zone: ZoneId, unit: UnitId) -> Option<&Player> {
        self.get(self.names_by_unit.get(&(zone, unit))?)
    }

    pub(crate) fn names_in(&self, zone: ZoneId) -> impl Iterator<Item = &String> {
        self.names_by_unit.range((zone, UnitId(0))..=(zone, UnitId(u64::MAX))).map(|(_, name)| name)
    }

    pub(crate) fn travellers(&self) -> impl Iterator<Item = &String> {
        self.travellers.iter()
    }

    /// The next name in order, going round from the last to the first.
    pub(crate) fn name_after(&self, name: &str) -> Option<&String> {
        let later = self.by_name.range::<str, _>((Excluded(name), Unbounded));
        later.chain(&self.by_name).next().map(|(name, _)| name)
    }

    pub(crate) fn client_of(&self, name: &str) -> Option<ClientId> {
        self.get(name)?.client()
    }

    pub(super) fn put(&mut self, player: Player) {
        let name = player.name().to_owned();
        self.remove(&name);
        self.names_by_unit.insert((player.zone, player.unit), name.clone());
        if player.transfer.is_some() {
            self.travellers.insert(name.clone());
        }
        self.by_name.insert(name, player);
    }

    pub(super) fn remove(&mut self, name: &str) {
        if let Some(player) = self.by_name.remove(name) {
            self.names_by_unit.remove(&(player.zone, player.unit));
            self.travellers.remove(name);
        }
    }
}

impl Player {
    /// The character's name.
    pub fn name(&self) -> &str {
        &self.ticket.name
    }

    /// Its ids, which outlast a change of name.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// What it logged in with.
    pub fn ticket(&self) -> &Ticket {
        &self.ticket
    }

    /// Where it is.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// The team that its ticket or the game's systems have put it in. Without one, its party is its team.
    pub fn team(&self) -> Option<&str> {
        self.team.as_deref()
    }

    /// Whether its player is connected. A character stays for a while after a connection breaks.
    pub fn is_connected(&self) -> bool {
        self.is_connected
    }

    pub(crate) fn set_presence(&mut self, presence: Presence) {
        self.presence = presence;
        self.is_connected = self.client().is_some();
    }

    pub(crate) fn client(&self) -> Option<ClientId> {
        if let Presence::Connected(client) = self.presence { Some(client) } else { None }
    }

    pub(crate) fn is_in_doubt(&self) -> bool {
        self.presence == Presence::InDoubt
    }

    /// Whether a login takes over its unit as it stands, and does not have it made afresh.
    pub(crate) fn is_continued_by(&self, ticket: &Ticket) -> bool {
        ticket.resumes.is_some() || *ticket == self.ticket
    }
}
