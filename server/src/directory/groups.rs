//! Named sets of characters, whatever spaces they are in.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::Resource;
use serde::{Deserialize, Serialize};

use super::players::Players;
use crate::text;

const GROUPS_MAX: usize = 100_000;
const GROUPS_PER_CHARACTER_MAX: usize = 32;
pub(crate) const PARTY_PREFIX: &str = "party/";

/// The realm's resource that holds all groups.
///
/// A group whose name begins with [`PARTY_PREFIX`](Self::PARTY_PREFIX) is a party. Its members are allies unless they
/// have teams, and share their instances. A character that leaves the world leaves all of its groups except its party.
#[derive(Resource, Default, Serialize, Deserialize)]
pub struct Groups {
    /// Each group's members by when they joined, and the number of that joining by member and group.
    members: BTreeMap<String, BTreeMap<u64, String>>,
    memberships: BTreeMap<String, BTreeMap<String, u64>>,
    joined_count: u64,
    /// The characters whose spaces have yet to hear of a change.
    #[serde(skip)]
    changed: BTreeSet<String>,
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
    /// How the names of parties begin.
    pub const PARTY_PREFIX: &str = PARTY_PREFIX;

    /// Whether there is a group of this name. It may be empty.
    pub fn exists(&self, group: &str) -> bool {
        self.members.contains_key(group)
    }

    /// The names in a group, in the order in which they joined.
    pub fn members(&self, group: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.members.get(group).into_iter().flat_map(BTreeMap::values).map(|name| &**name)
    }

    /// The groups that a character is in, in order of name.
    pub fn of(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.memberships.get(name).into_iter().flat_map(BTreeMap::keys).map(|group| &**group)
    }

    /// The group that is a character's party.
    pub fn party_of(&self, name: &str) -> Option<&str> {
        self.of(name).find(|group| group.starts_with(PARTY_PREFIX))
    }

    /// Every character that is in any group, in order of name.
    pub fn all_members(&self) -> impl Iterator<Item = &str> {
        self.memberships.keys().map(|name| &**name)
    }

    /// Adds a character to a group, which is created if it does not exist.
    pub fn join(&mut self, group: &str, name: &str) {
        self.joined_count += 1;
        let joined = *self.memberships.entry(name.into()).or_default().entry(group.into()).or_insert(self.joined_count);
        self.members.entry(group.into()).or_default().insert(joined, name.into());
        self.changed.insert(name.into());
    }

    /// Takes a character out of a group. The group stays, even if it is empty now.
    pub fn leave(&mut self, group: &str, name: &str) {
        let Some(groups) = self.memberships.get_mut(name) else { return };
        if let (Some(joined), Some(members)) = (groups.remove(group), self.members.get_mut(group)) {
            members.remove(&joined);
        }
        if groups.is_empty() {
            self.memberships.remove(name);
        }
        self.changed.insert(name.into());
    }

    /// Deletes a group.
    pub fn delete(&mut self, group: &str) {
        for name in self.members.remove(group).into_iter().flat_map(BTreeMap::into_values) {
            self.leave(group, &name);
        }
    }

    pub(super) fn apply(&mut self, change: GroupChange) {
        match change {
            GroupChange::Create { group } => _ = self.members.entry(group).or_default(),
            GroupChange::Delete { group } => self.delete(&group),
            GroupChange::Join { group, name } => self.join(&group, &name),
            GroupChange::Leave { group, name } => self.leave(&group, &name),
        }
    }

    /// Says why a change that comes from outside the game's code is refused.
    pub(crate) fn check(&self, change: &GroupChange, players: &Players) -> Result<(), String> {
        use GroupChange::*;
        let (Create { group } | Delete { group } | Join { group, .. } | Leave { group, .. }) = change;
        text::check_new_name("group", group)?;
        match change {
            _ if group.starts_with(PARTY_PREFIX) => {
                Err(format!("group: names that begin `{PARTY_PREFIX}` are for parties"))
            }
            Create { .. } if self.members.len() >= GROUPS_MAX => Err(format!("there are {GROUPS_MAX} groups already")),
            Create { .. } => Ok(()),
            _ if !self.exists(group) => Err(format!("there is no group `{group}`")),
            Join { name, .. } if players.get(name).is_none() => Err("nobody of that name is playing".into()),
            Join { name, .. } if self.of(name).count() >= GROUPS_PER_CHARACTER_MAX => {
                Err(format!("`{name}` is in {GROUPS_PER_CHARACTER_MAX} groups already"))
            }
            Delete { .. } | Join { .. } | Leave { .. } => Ok(()),
        }
    }

    pub(super) fn take_changed(&mut self) -> BTreeSet<String> {
        std::mem::take(&mut self.changed)
    }
}
