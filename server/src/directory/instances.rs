//! Whose each instance is: a character's, a party's, or the realm's.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use bevy_ecs::prelude::Resource;
use serde::{Deserialize, Serialize};
use tickwright_sim::{Envelope, Json};

use super::groups::Groups;
use crate::address::Address;

/// How the names of the instances that the realm opens begin.
pub(crate) const OPENED_PREFIX: &str = "realm/";

/// The realm's resource that says who owns each private instance. A portal leads to the one that a character's party
/// owns or, without a party, to its own. An instance that a ticket or an order names has no owner.
#[derive(Resource, Default, Serialize, Deserialize)]
pub struct Instances {
    owners: BTreeMap<Address, Owner>,
    owned: BTreeMap<Owner, BTreeSet<Address>>,
    opened: BTreeMap<Address, OpenedInstance>,
}

/// Whose an instance is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Owner {
    /// The character of this name, while it has no party.
    Character(String),
    /// The party whose group has this name.
    Party(String),
}

/// An instance that the realm has opened.
#[derive(Serialize, Deserialize)]
pub(crate) struct OpenedInstance {
    pub parameters: Json,
    /// The messages that wait for it to load.
    pub held: Vec<Envelope>,
    /// It lets nobody in, and closes once it is empty.
    pub is_closing: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum InstanceChange {
    Own(Address, Owner),
    Open(Address, Json),
    Hold(Address, Envelope),
    ClearHeld(Address),
    BeginClosing(Address),
    Forget(Address),
}

impl Owner {
    /// The owner whose instances a character may enter.
    pub fn of(name: &str, groups: &Groups) -> Self {
        groups.party_of(name).map_or_else(|| Self::Character(name.into()), |party| Self::Party(party.into()))
    }
}

/// It displays as the name of its first instance of a space.
impl fmt::Display for Owner {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Character(name) => write!(formatter, "solo/{name}"),
            Self::Party(group) => formatter.write_str(group),
        }
    }
}

impl Instances {
    /// Whose an instance is.
    pub fn owner(&self, address: &Address) -> Option<&Owner> {
        self.owners.get(address)
    }

    /// The instances of one owner.
    pub fn of(&self, owner: &Owner) -> impl Iterator<Item = &Address> + use<'_> {
        self.owned.get(owner).into_iter().flatten()
    }

    /// Whether an instance is another's than this character's or its party's.
    pub fn is_foreign(&self, address: &Address, name: &str, groups: &Groups) -> bool {
        self.owner(address).is_some_and(|owner| *owner != Owner::of(name, groups))
    }

    /// Gives another owner those of an owner's instances that `is_given` accepts. Nobody is sent out of them.
    pub fn hand_over(&mut self, from: &Owner, to: &Owner, is_given: impl Fn(&Address) -> bool) {
        let given: Vec<_> = self.of(from).filter(|address| is_given(address)).cloned().collect();
        given.into_iter().for_each(|address| self.own(address, to.clone()));
    }

    pub(crate) fn opened(&self) -> &BTreeMap<Address, OpenedInstance> {
        &self.opened
    }

    /// Whether an address is that of an instance which the realm has opened, and which has closed or is closing.
    pub(crate) fn is_over(&self, address: &Address) -> bool {
        address.instance.as_ref().is_some_and(|name| name.starts_with(OPENED_PREFIX))
            && self.opened.get(address).is_none_or(|opened| opened.is_closing)
    }

    pub(super) fn apply(&mut self, change: InstanceChange) {
        match change {
            InstanceChange::Own(address, owner) => self.own(address, owner),
            InstanceChange::Open(address, parameters) => {
                self.opened.insert(address, OpenedInstance { parameters, held: Vec::new(), is_closing: false });
            }
            InstanceChange::Hold(address, message) => self.update(&address, |opened| opened.held.push(message)),
            InstanceChange::ClearHeld(address) => self.update(&address, |opened| opened.held.clear()),
            InstanceChange::BeginClosing(address) => self.update(&address, |opened| opened.is_closing = true),
            InstanceChange::Forget(address) => {
                self.disown(&address);
                self.opened.remove(&address);
            }
        }
    }

    fn update(&mut self, address: &Address, update: impl FnOnce(&mut OpenedInstance)) {
        if let Some(opened) = self.opened.get_mut(address) {
            update(opened);
        }
    }

    fn own(&mut self, address: Address, owner: Owner) {
        self.disown(&address);
        self.owned.entry(owner.clone()).or_default().insert(address.clone());
        self.owners.insert(address, owner);
    }

    fn disown(&mut self, address: &Address) {
        let Some(owner) = self.owners.remove(address) else { return };
        let owned = self.owned.get_mut(&owner).expect("the two maps agree");
        owned.remove(address);
        if owned.is_empty() {
            self.owned.remove(&owner);
        }
    }
}
