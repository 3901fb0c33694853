//! Named sets of characters, whatever spaces they are in. A character leaves a game's own when it leaves the world.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tickwright_net::{
    MAIL_BYTES_MAX,
    wire::{Notice, ReliableMessage},
};

use super::{Change, Server};
use crate::text;

const GROUPS_MAX: usize = 100_000;
const GROUPS_PER_CHARACTER_MAX: usize = 32;
/// The groups whose names begin so are the server's own.
pub(super) const PARTY_PREFIX: &str = "party/";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Groups {
    /// Each group's members by when they joined, and the number of that joining by member and group.
    members: BTreeMap<String, BTreeMap<u64, String>>,
    memberships: BTreeMap<String, BTreeMap<String, u64>>,
    joined_count: u64,
}

/// A change to a group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each says what it does")]
pub enum GroupChange {
    Create { group: String },
    Delete { group: String },
    Join { group: String, name: String },
    Leave { group: String, name: String },
}

impl Groups {
    pub fn apply(&mut self, change: GroupChange) {
        match change {
            GroupChange::Create { group } => _ = self.members.entry(group).or_default(),
            GroupChange::Delete { group } => {
                self.members.remove(&group).into_iter().flatten().for_each(|(_, name)| _ = self.forget(&group, &name));
            }
            GroupChange::Join { group, name } => {
                self.joined_count += 1;
                let joined = self.memberships.entry(name.clone()).or_default().entry(group.clone());
                self.members.entry(group).or_default().insert(*joined.or_insert(self.joined_count), name);
            }
            GroupChange::Leave { group, name } => {
                self.forget(&group, &name).and_then(|joined| self.members.get_mut(&group)?.remove(&joined));
            }
        }
    }

    fn forget(&mut self, group: &str, name: &str) -> Option<u64> {
        let groups = self.memberships.get_mut(name)?;
        let joined = groups.remove(group);
        if groups.is_empty() {
            self.memberships.remove(name);
        }
        joined
    }

    /// The longest-standing first.
    pub fn members(&self, group: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.members.get(group).into_iter().flat_map(BTreeMap::values).map(|name| &**name)
    }

    pub fn of(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.memberships.get(name).into_iter().flat_map(BTreeMap::keys).map(|group| &**group)
    }

    pub fn party_of(&self, name: &str) -> Option<&str> {
        self.of(name).find(|group| group.starts_with(PARTY_PREFIX))
    }

    pub fn everyone(&self) -> BTreeSet<String> {
        self.memberships.keys().cloned().collect()
    }
}

impl Server {
    /// Creates or deletes a group, or has a character that is in the world join or leave one. A failure says why.
    pub fn change_group(&mut self, change: GroupChange) -> Result<(), String> {
        use GroupChange::*;
        let (Create { group } | Delete { group } | Join { group, .. } | Leave { group, .. }) = &change;
        let groups = &self.ledger.groups;
        text::check_new_name("group", group)?;
        match &change {
            _ if group.starts_with(PARTY_PREFIX) => {
                return Err(format!("group: names that begin `{PARTY_PREFIX}` are for parties"));
            }
            Create { .. } if groups.members.len() >= GROUPS_MAX => {
                return Err(format!("there are {GROUPS_MAX} groups already"));
            }
            Create { .. } => {}
            _ if !groups.members.contains_key(group) => return Err(format!("there is no group `{group}`")),
            Join { name, .. } if !self.ledger.residents.contains_key(name) => {
                return Err("nobody of that name is playing".into());
            }
            Join { name, .. } if groups.of(name).count() >= GROUPS_PER_CHARACTER_MAX => {
                return Err(format!("`{name}` is in {GROUPS_PER_CHARACTER_MAX} groups already"));
            }
            Delete { .. } | Join { .. } | Leave { .. } => {}
        }
        self.change(Change::Group(change));
        Ok(())
    }

    /// The names in a group, the longest-standing first.
    pub fn group(&self, group: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.ledger.groups.members(group)
    }

    /// Sends a notice to a group's members, encoded once for all of them. It has to fit a datagram.
    pub fn broadcast(&mut self, group: &str, notice: &Notice) -> Result<(), String> {
        if !self.ledger.groups.members.contains_key(group) {
            return Err(format!("there is no group `{group}`"));
        }
        let clients: Vec<_> = self.group(group).filter_map(|name| self.client_of(name)).collect();
        self.circulate(clients, notice)
    }

    /// A client that is far behind misses it, which leaves room for what it must not miss.
    pub(super) fn circulate(&mut self, clients: Vec<tickwright_net::ClientId>, notice: &Notice) -> Result<(), String> {
        let letter = ReliableMessage::new(notice).ok_or("that is too long")?;
        for client in clients {
            if self
                .sessions
                .get(client)
                .is_some_and(|session| session.details.mailbox.backlog_bytes() < MAIL_BYTES_MAX / 2)
            {
                self.sessions.post(client, letter.clone());
            }
        }
        Ok(())
    }

    pub(super) fn leave_groups(&mut self, name: &str) {
        if self.ledger.residents.contains_key(name) {
            return;
        }
        self.note_absence(name);
        let groups = self.ledger.groups.of(name).filter(|group| !group.starts_with(PARTY_PREFIX));
        for group in groups.map(String::from).collect::<Vec<_>>() {
            self.change(Change::Group(GroupChange::Leave { group, name: name.into() }));
        }
    }
}
