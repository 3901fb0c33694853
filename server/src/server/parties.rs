//! Parties: groups that players make. Members are allies, and share an instance and the experience of kills.

use std::time::Duration;

use tickwright_net::{
    ClientId, Ticket,
    wire::{Channel, Notice},
};
use tickwright_sim::{Command, Team};

use super::{
    Change, Server,
    groups::{GroupChange, PARTY_PREFIX},
    instances::solo,
    ledger::Resident,
};

const PARTY_MAX: usize = 8;
/// A member who logs out keeps their place for this long.
const ABSENCE_S_MAX: u32 = 300;
const INVITATION_TIME: Duration = Duration::from_secs(60);
/// Open to one player at once. A newer one replaces the oldest.
const INVITATIONS_MAX: usize = 8;

impl Server {
    /// A party is the team of those whose tickets give them none.
    pub(super) fn team_of(&self, ticket: &Ticket) -> Option<String> {
        ticket.team.as_deref().or(self.ledger.groups.party_of(&ticket.name)).map(String::from)
    }

    pub(super) fn invite(&mut self, host: &str, guest: &str) -> Result<(), String> {
        self.check_may_join(host, guest)?;
        let client = self.client_of(guest).ok_or("nobody of that name is playing")?;
        let invitations = &mut self.sessions.get_mut(client).expect("it is playing").details.invitations;
        invitations.retain(|(earlier, until)| earlier != host && *until > self.now);
        invitations.drain(..invitations.len().saturating_sub(INVITATIONS_MAX - 1));
        invitations.push((host.into(), self.now + INVITATION_TIME));
        self.tell_about_party(host, format!("You have invited {guest} to your party"));
        self.circulate(vec![client], &Notice::Invited(host.into()))
    }

    /// Sends one player a line of party chat from nobody.
    pub(super) fn tell_about_party(&mut self, name: &str, text: String) {
        let line = Notice::Chat { channel: Channel::Party, from: String::new(), text };
        self.circulate(self.client_of(name).into_iter().collect(), &line).expect("the server's own lines are short");
    }

    pub(super) fn accept(&mut self, client: ClientId, guest: &str, host: &str) -> Result<(), String> {
        let invitations = &mut self.sessions.get_mut(client).expect("it is playing").details.invitations;
        let invitation = invitations.extract_if(.., |(from, _)| from == host).next();
        invitation.filter(|(_, until)| *until > self.now).ok_or("they have not invited you, or not lately")?;
        self.check_may_join(host, guest)?;
        let known = self.ledger.groups.party_of(host).map(String::from);
        let group = known.unwrap_or_else(|| format!("{PARTY_PREFIX}{:x}", self.seeds.draw()));
        for name in [host, guest] {
            self.change(Change::Group(GroupChange::Join { group: group.clone(), name: name.into() }));
            self.hand_over_instances(&solo(name), &group, |_| true);
        }
        self.members_of(&group).iter().for_each(|name| self.regroup(name));
        Ok(())
    }

    pub(super) fn expel(&mut self, leader: &str, name: &str) -> Result<(), String> {
        let groups = &self.ledger.groups;
        let party = groups.party_of(leader).filter(|party| groups.members(party).next() == Some(leader));
        if groups.party_of(name) != Some(party.ok_or("you do not lead a party")?) {
            return Err("they are not in your party".into());
        }
        self.leave_party(name);
        Ok(())
    }

    /// A party of one is none. Those who stay keep its instances, except one that the leaver is alone in.
    pub(super) fn leave_party(&mut self, name: &str) {
        self.absences.remove(name);
        let Some(group) = self.ledger.groups.party_of(name).map(String::from) else { return };
        let members = self.members_of(&group);
        let others: Vec<_> = members.iter().filter(|&member| member != name).collect();
        let is_shared = |address| others.iter().any(|other| self.address_of(other) == Some(address));
        let alone_in = self.address_of(name).filter(|&address| !is_shared(address)).cloned();
        self.hand_over_instances(&group, &solo(name), |address| Some(address) == alone_in.as_ref());
        if let [last] = others[..] {
            self.hand_over_instances(&group, &solo(last), |_| true);
            self.absences.remove(last);
            self.change(Change::Group(GroupChange::Delete { group }));
        } else {
            self.change(Change::Group(GroupChange::Leave { group, name: name.into() }));
        }
        members.iter().for_each(|member| self.regroup(member));
    }

    /// Keeps the place of a member who has left the world. They go to the end of the list, so another leads.
    pub(super) fn note_absence(&mut self, name: &str) {
        let party = self.ledger.groups.party_of(name).filter(|_| !self.absences.contains_key(name));
        let Some(group) = party.map(String::from) else { return };
        self.absences.insert(name.into(), self.tick_after(ABSENCE_S_MAX));
        self.change(Change::Group(GroupChange::Leave { group: group.clone(), name: name.into() }));
        self.change(Change::Group(GroupChange::Join { group: group.clone(), name: name.into() }));
        self.members_of(&group).iter().for_each(|member| self.regroup(member));
    }

    pub(super) fn drop_absent_members(&mut self) {
        let due: Vec<_> = self.absences.extract_if(.., |_, due_at| *due_at <= self.tick).collect();
        due.iter().for_each(|(name, _)| self.leave_party(name));
    }

    /// Tells a client that has just joined of its party, unless a new ticket has put it in another team than theirs.
    pub(super) fn return_to_party(&mut self, client: ClientId, name: &str, is_resumed: bool) {
        self.absences.remove(name);
        let (residents, groups) = (&self.ledger.residents, &self.ledger.groups);
        let Some(party) = groups.party_of(name) else { return };
        let is_of_another_team = |member: &Resident| member.ticket.team != residents[name].ticket.team;
        if is_resumed || !groups.members(party).filter_map(|member| residents.get(member)).any(is_of_another_team) {
            self.sessions.notify(client, &self.party_notice(name));
        } else {
            self.leave_party(name);
        }
    }

    fn members_of(&self, party: &str) -> Vec<String> {
        self.ledger.groups.members(party).map(String::from).collect()
    }

    fn check_may_join(&self, host: &str, guest: &str) -> Result<(), String> {
        let (residents, groups) = (&self.ledger.residents, &self.ledger.groups);
        let [host_team, guest_team] =
            [host, guest].map(|name| residents.get(name).map(|resident| self.assigned_team(resident)));
        let size = groups.party_of(host).map_or(1, |party| groups.members(party).count());
        let bars = [
            (host_team.is_none() || guest_team.is_none(), "nobody of that name is playing"),
            (host == guest, "you cannot invite yourself"),
            (host_team != guest_team, "a party is for one team"),
            (groups.party_of(guest).is_some(), "one has to leave one party to join another"),
            (size >= PARTY_MAX, "the party is full"),
        ];
        bars.into_iter().find(|(is_barred, _)| *is_barred).map_or(Ok(()), |(_, why)| Err(why.into()))
    }

    fn party_notice(&self, name: &str) -> Notice {
        let groups = &self.ledger.groups;
        Notice::Party(
            groups.party_of(name).into_iter().flat_map(|party| groups.members(party)).map(String::from).collect(),
        )
    }

    /// Brings a character's team, its right to be where it is, and what its player knows into line with its party.
    fn regroup(&mut self, name: &str) {
        let Some(resident) = self.ledger.residents.get(name) else { return };
        let (zone, client) = (resident.zone, resident.client());
        if self.assigned_team(resident).is_none() {
            drop(self.command(zone, &Command::Enlist(resident.unit, self.team_of(&resident.ticket))));
        }
        client.inspect(|&client| self.sessions.notify(client, &self.party_notice(name)));
        self.review_eviction(name);
    }

    /// The team that its ticket or the game's systems have put a character in, which no party changes.
    fn assigned_team(&self, resident: &Resident) -> Option<&str> {
        let space = &self.zones.get(resident.zone)?.space;
        let Team(team) = space.world().get(space.entity(resident.unit).ok()?)?;
        Some(&**team).filter(|team| !team.starts_with(PARTY_PREFIX))
    }
}
