//! Whose each private copy of a space is: a party's, or one character's. Anyone else is sent out of it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tickwright_data::SpaceDef;
use tickwright_net::Ticket;

use super::{Address, Change, Server, ledger::Presence};

/// Long enough to be invited back after a slip.
const EVICTION_DELAY_S: u32 = 20;

/// An owner is the name of a party's group, or what [`solo`] gives. An instance that a ticket names has no owner.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct InstanceOwners {
    owners: BTreeMap<Address, String>,
    owned: BTreeMap<String, BTreeSet<Address>>,
}

impl InstanceOwners {
    pub fn set(&mut self, address: Address, owner: Option<String>) {
        if let Some(earlier) = self.owners.remove(&address)
            && let Some(owned) = self.owned.get_mut(&earlier)
        {
            owned.remove(&address);
            if owned.is_empty() {
                self.owned.remove(&earlier);
            }
        }
        if let Some(owner) = owner {
            self.owned.entry(owner.clone()).or_default().insert(address.clone());
            self.owners.insert(address, owner);
        }
    }

    fn of(&self, owner: &str) -> impl Iterator<Item = &Address> + use<'_> {
        self.owned.get(owner).into_iter().flatten()
    }
}

/// The owner that a character is while it has no party.
pub(super) fn solo(name: &str) -> String {
    format!("solo/{name}")
}

impl Server {
    /// The copy of a space that is for this character.
    pub(super) fn copy_for(&mut self, space: &SpaceDef, ticket: &Ticket) -> Address {
        match self.named_instance(space, ticket) {
            None if space.is_instanced => self.private_copy(&space.name, &ticket.name),
            instance => Address { space: space.name.as_str().into(), instance: instance.cloned() },
        }
    }

    /// Whether a character that was saved at an address may come back to it.
    pub(super) fn may_return(&self, address: &Address, ticket: &Ticket) -> bool {
        let Some(space) = self.content.game.space(&address.space) else { return false };
        match self.named_instance(space, ticket) {
            None if space.is_instanced => {
                self.zones.is_open_or_opening(address) && !self.is_trespassing(&ticket.name, address)
            }
            instance => address.instance.as_ref() == instance,
        }
    }

    /// A ticket's instance applies to the ticket's own space, and to instanced ones.
    fn named_instance<'a>(&self, space: &SpaceDef, ticket: &'a Ticket) -> Option<&'a String> {
        let own_space = ticket.space.as_ref().unwrap_or(&self.content.game.settings.first_space);
        ticket.instance.as_ref().filter(|_| space.is_instanced || space.name == *own_space)
    }

    fn private_copy(&mut self, space: &str, name: &str) -> Address {
        let owner = self.owner_for(name);
        if let Some(address) = self.owned_copy(space, &owner) {
            return address.clone();
        }
        let mut address = Address { space: space.into(), instance: Some(owner.clone()) };
        if self.ledger.instances.owners.contains_key(&address) || self.zones.is_open_or_opening(&address) {
            address.instance = Some(format!("{owner}/{:x}", self.seeds.draw()));
        }
        self.change(Change::Own(address.clone(), Some(owner)));
        address
    }

    /// Those who join a party bring their copies, so it may have several. One that a member is in comes first.
    fn owned_copy(&self, space: &str, owner: &str) -> Option<&Address> {
        let owned = || self.ledger.instances.of(owner).filter(|address| *address.space == *space);
        let mut occupied = self.ledger.groups.members(owner).filter_map(|member| self.address_of(member));
        occupied.find(|&inside| owned().any(|own| own == inside)).or_else(|| owned().next())
    }

    /// Gives another owner those of an owner's instances that `is_given` accepts.
    pub(super) fn hand_over_instances(&mut self, from: &str, to: &str, is_given: impl Fn(&Address) -> bool) {
        let given: Vec<_> = self.ledger.instances.of(from).filter(|address| is_given(address)).cloned().collect();
        for address in given {
            self.change(Change::Own(address, Some(to.into())));
        }
    }

    /// For an instance that has closed, and is not to open again.
    pub(super) fn forget_instance(&mut self, address: Address) {
        if self.ledger.instances.owners.contains_key(&address) {
            self.change(Change::Own(address, None));
        }
    }

    /// Starts or stops the time after which a character is sent out of an instance that is not its own.
    pub(super) fn review_eviction(&mut self, name: &str) {
        if !self.address_of(name).is_some_and(|address| self.is_trespassing(name, address)) {
            self.evictions.remove(name);
        } else if !self.evictions.contains_key(name) {
            self.evictions.insert(name.into(), self.tick_after(EVICTION_DELAY_S));
            let warning = format!("This is another party's instance. You will be sent out in {EVICTION_DELAY_S} s");
            self.tell_about_party(name, warning);
        }
    }

    pub(super) fn evict_trespassers(&mut self) {
        let is_in_doubt = |name| self.ledger.residents.get(name).is_some_and(|it| it.presence == Presence::InDoubt);
        let due = self.evictions.iter().filter(|&(name, &due_at)| due_at <= self.tick && !is_in_doubt(name));
        for name in due.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            self.evictions.remove(&name);
            if self.address_of(&name).is_some_and(|address| self.is_trespassing(&name, address)) {
                // It joins afresh, and may not return here.
                self.lift(&name);
            }
        }
    }

    fn is_trespassing(&self, name: &str, address: &Address) -> bool {
        self.ledger.instances.owners.get(address).is_some_and(|owner| *owner != self.owner_for(name))
    }

    fn owner_for(&self, name: &str) -> String {
        self.ledger.groups.party_of(name).map_or_else(|| solo(name), String::from)
    }
}
