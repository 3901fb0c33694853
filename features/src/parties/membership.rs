//! Joining and leaving parties, and what that means for their instances.

use bevy_ecs::{prelude::*, system::SystemParam};
use tickwright_net::wire::{Channel, Notice};
use tickwright_server::realm::{Address, Groups, Instances, Owner, Player, Players, RealmOrders};
use tickwright_sim::{Clock, Tick};

use super::{
    deadlines::{Deadlines, take_due},
    invitations::Invitations,
};

const PARTY_MAX: usize = 8;
/// A member who logs out keeps their place for this long.
const ABSENCE_S_MAX: u32 = 300;
/// Long enough to be invited back after a mistake.
const EVICTION_DELAY_S: u32 = 20;
const NOT_PLAYING: &str = "nobody of that name is playing";

type Granted = Result<(), &'static str>;

#[derive(SystemParam)]
pub(super) struct Parties<'w> {
    pub orders: RealmOrders<'w>,
    players: Res<'w, Players>,
    groups: ResMut<'w, Groups>,
    instances: ResMut<'w, Instances>,
    invitations: ResMut<'w, Invitations>,
    deadlines: ResMut<'w, Deadlines>,
    clock: Res<'w, Clock>,
}

impl Parties<'_> {
    pub fn invite(&mut self, host: &str, guest: &str) -> Granted {
        self.check_may_join(host, guest)?;
        if !self.players.is_connected(guest) {
            return Err(NOT_PLAYING);
        }
        self.invitations.add(host, guest, *self.clock);
        self.tell(host, format!("You have invited {guest} to your party"));
        self.orders.notify(guest, Notice::Invited(host.into()));
        Ok(())
    }

    pub fn accept(&mut self, guest: &str, host: &str) -> Granted {
        if !self.invitations.take(host, guest, *self.clock) {
            return Err("they have not invited you, or not lately");
        }
        self.check_may_join(host, guest)?;
        let party =
            self.party_of(host).unwrap_or_else(|| format!("{}{}", Groups::PARTY_PREFIX, self.orders.unique_name()));
        for name in [host, guest] {
            self.groups.join(&party, name);
            self.instances.hand_over(&Owner::Character(name.into()), &Owner::Party(party.clone()), |_| true);
        }
        self.members_of(&party).iter().for_each(|member| self.update(member));
        Ok(())
    }

    pub fn expel(&mut self, leader: &str, name: &str) -> Granted {
        let party = self.groups.party_of(leader).filter(|party| self.groups.members(party).next() == Some(leader));
        if self.groups.party_of(name) != Some(party.ok_or("you do not lead a party")?) {
            return Err("they are not in your party");
        }
        self.leave(name);
        Ok(())
    }

    /// A party of one is none. Those who stay keep its instances, except one that the leaver is alone in.
    pub fn leave(&mut self, name: &str) {
        self.deadlines.absences.remove(name);
        let Some(party) = self.party_of(name) else { return };
        let members = self.members_of(&party);
        let others: Vec<_> = members.iter().filter(|&member| member != name).collect();
        let is_shared = |address| others.iter().any(|other| self.address_of(other) == Some(address));
        let alone_in = self.address_of(name).filter(|&address| !is_shared(address)).cloned();
        let owner = Owner::Party(party.clone());
        self.instances.hand_over(&owner, &Owner::Character(name.into()), |it| Some(it) == alone_in.as_ref());
        if let [last] = others[..] {
            self.instances.hand_over(&owner, &Owner::Character(last.clone()), |_| true);
            self.deadlines.absences.remove(last);
            self.groups.delete(&party);
        } else {
            self.groups.leave(&party, name);
        }
        members.iter().for_each(|member| self.update(member));
    }

    /// Tells a client of its party, unless a new ticket has put it in another team than theirs.
    pub fn welcome_back(&mut self, name: &str, is_resumed: bool) {
        let (Some(player), Some(party)) = (self.players.get(name), self.groups.party_of(name)) else { return };
        let is_of_its_team = |member: &Player| member.ticket().team == player.ticket().team;
        if is_resumed || self.groups.members(party).filter_map(|member| self.players.get(member)).all(is_of_its_team) {
            self.deadlines.absences.remove(name);
            self.update(name);
        } else {
            self.leave(name);
        }
    }

    pub fn forget_visit(&mut self, name: &str) {
        self.invitations.forget(name);
        self.deadlines.evictions.remove(name);
    }

    /// Keeps the place of a member who has left the world. They go to the end of the list, so that another leads.
    pub fn note_absence(&mut self, name: &str) {
        let Some(party) = self.party_of(name) else { return };
        self.start_absence(name);
        self.groups.leave(&party, name);
        self.groups.join(&party, name);
        self.members_of(&party).iter().for_each(|member| self.update(member));
    }

    pub fn start_absence(&mut self, name: &str) {
        if self.groups.party_of(name).is_some() {
            let ends_at = self.tick_after(ABSENCE_S_MAX);
            self.deadlines.absences.insert(name.into(), ends_at);
        }
    }

    /// Starts or stops the time after which a character is sent out of an instance that is not its own.
    pub fn review_eviction(&mut self, name: &str) {
        if !self.is_in_foreign_instance(name) {
            self.deadlines.evictions.remove(name);
        } else if !self.deadlines.evictions.contains_key(name) {
            let due_at = self.tick_after(EVICTION_DELAY_S);
            self.deadlines.evictions.insert(name.into(), due_at);
            self.tell(name, format!("This is another party's instance. You will be sent out in {EVICTION_DELAY_S} s"));
        }
    }

    pub fn end_due_deadlines(&mut self) {
        for name in take_due(&mut self.deadlines.absences, self.clock.tick) {
            self.leave(&name);
        }
        for name in take_due(&mut self.deadlines.evictions, self.clock.tick) {
            if self.is_in_foreign_instance(&name) {
                self.orders.send_back(&name);
            }
        }
    }

    /// Works the deadlines out again, and tells every member of its party.
    pub fn restore(&mut self) {
        let members = self.groups.all_members().filter(|name| self.groups.party_of(name).is_some());
        for name in members.map(String::from).collect::<Vec<_>>() {
            if self.players.get(&name).is_some() { self.update(&name) } else { self.start_absence(&name) }
        }
        for name in self.players.iter().map(|player| player.name().to_owned()).collect::<Vec<_>>() {
            self.review_eviction(&name);
        }
    }

    fn check_may_join(&self, host: &str, guest: &str) -> Granted {
        let [host_team, guest_team] = [host, guest].map(|name| self.players.get(name).map(Player::team));
        let size = self.groups.party_of(host).map_or(1, |party| self.groups.members(party).count());
        let bars = [
            (host_team.is_none() || guest_team.is_none(), NOT_PLAYING),
            (host == guest, "you cannot invite yourself"),
            (host_team != guest_team, "a party is for one team"),
            (self.groups.party_of(guest).is_some(), "one has to leave one party to join another"),
            (size >= PARTY_MAX, "the party is full"),
        ];
        bars.into_iter().find(|(is_barred, _)| *is_barred).map_or(Ok(()), |(_, why)| Err(why))
    }

    /// Tells a player who is in its party now, and checks its right to be where it is.
    fn update(&mut self, name: &str) {
        let members = self.party_of(name).map(|party| self.members_of(&party)).unwrap_or_default();
        self.orders.notify(name, Notice::Party(members));
        self.review_eviction(name);
    }

    /// Sends one player a line of party chat from nobody.
    fn tell(&mut self, name: &str, text: String) {
        self.orders.notify(name, Notice::Chat { channel: Channel::Party, from: String::new(), text });
    }

    fn is_in_foreign_instance(&self, name: &str) -> bool {
        self.address_of(name).is_some_and(|address| self.instances.is_foreign(address, name, &self.groups))
    }

    fn party_of(&self, name: &str) -> Option<String> {
        self.groups.party_of(name).map(String::from)
    }

    fn members_of(&self, party: &str) -> Vec<String> {
        self.groups.members(party).map(String::from).collect()
    }

    fn address_of(&self, name: &str) -> Option<&Address> {
        self.players.get(name).map(Player::address)
    }

    fn tick_after(&self, seconds: u32) -> Tick {
        self.clock.tick + self.clock.ticks_in(seconds * 1000)
    }
}
