//! Who is in the world and where, who is in which group, and whose each instance is.
//!
//! The server changes it by [`DirectoryChange`]s, which are journalled. The realm borrows it for each of its ticks, and
//! what its systems change is repeated by replaying them. So it outlives a panic of the realm.

mod groups;
mod instances;
mod players;

use bevy_ecs::prelude::World;
use serde::{Deserialize, Serialize};

pub(crate) use groups::PARTY_PREFIX;
pub use groups::{GroupChange, Groups};
pub(crate) use instances::{InstanceChange, OPENED_PREFIX};
pub use instances::{Instances, Owner};
pub(crate) use players::{Lease, Presence};
pub use players::{Player, Players};

use crate::change_log::ChangeLog;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Directory {
    players: Players,
    groups: Groups,
    instances: Instances,
    #[serde(skip)]
    pub log: ChangeLog<DirectoryChange>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum DirectoryChange {
    PutPlayer(Box<Player>),
    RemovePlayer(String),
    Group(GroupChange),
    Instance(InstanceChange),
}

impl Directory {
    pub fn players(&self) -> &Players {
        &self.players
    }

    pub fn player(&self, name: &str) -> Option<&Player> {
        self.players.get(name)
    }

    pub fn groups(&self) -> &Groups {
        &self.groups
    }

    pub fn instances(&self) -> &Instances {
        &self.instances
    }

    pub fn change(&mut self, change: DirectoryChange) {
        self.log.push(|| change.clone());
        match change {
            DirectoryChange::PutPlayer(player) => self.players.put(*player),
            DirectoryChange::RemovePlayer(name) => self.players.remove(&name),
            DirectoryChange::Group(change) => self.groups.apply(change),
            DirectoryChange::Instance(change) => self.instances.apply(change),
        }
    }

    /// Changes a character's entry, if it is in the world.
    pub fn update_player(&mut self, name: &str, update: impl FnOnce(&mut Player)) {
        let Some(mut player) = self.players.get(name).cloned() else { return };
        update(&mut player);
        self.change(DirectoryChange::PutPlayer(Box::new(player)));
    }

    pub fn change_instance(&mut self, change: InstanceChange) {
        self.change(DirectoryChange::Instance(change));
    }

    /// Those whose groups have changed since the last call.
    pub fn take_regrouped(&mut self) -> impl Iterator<Item = String> + use<> {
        self.groups.take_changed().into_iter()
    }

    /// Lends the contents to the realm's world, or takes them back.
    pub fn swap_with(&mut self, realm: &mut World) {
        std::mem::swap(&mut self.players, &mut realm.resource_mut());
        std::mem::swap(&mut self.groups, &mut realm.resource_mut());
        std::mem::swap(&mut self.instances, &mut realm.resource_mut());
    }
}
