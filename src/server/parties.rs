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
    ledger::Resident,
};

const PARTY_MAX: usize = 8;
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
        let group = known.unwrap_or_else(|| format!("{PARTY_PREFIX}{:x}", self.new_seed()));
        for name in [host, guest] {
            self.change(Change::Group(GroupChange::Join { group: group.clone(), name: name.into() }));
        }
        self.ledger
            .groups
            .members(&group)
            .map(String::from)
            .collect::<Vec<_>>()
            .iter()
            .for_each(|name| self.regroup(name));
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

    /// A party of one is none.
    pub(super) fn leave_party(&mut self, name: &str) {
        let Some(group) = self.ledger.groups.party_of(name).map(String::from) else { return };
        let members: Vec<_> = self.ledger.groups.members(&group).map(String::from).collect();
        let change = if members.len() > 2 {
            GroupChange::Leave { group, name: name.into() }
        } else {
            GroupChange::Delete { group }
        };
        self.change(Change::Group(change));
        members.iter().for_each(|member| self.regroup(member));
    }

    /// Tells a client that has just joined of any party that its character is in.
    pub(super) fn show_party(&mut self, client: ClientId, name: &str) {
        if self.ledger.groups.party_of(name).is_some() {
            self.sessions.notify(client, &self.party_notice(name));
        }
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

    /// Brings a character's team, and what its player knows, into line with its party.
    fn regroup(&mut self, name: &str) {
        let Some(resident) = self.ledger.residents.get(name) else { return };
        let (zone, client) = (resident.zone, resident.client());
        if self.assigned_team(resident).is_none() {
            drop(self.command(zone, &Command::Enlist(resident.unit, self.team_of(&resident.ticket))));
        }
        client.inspect(|&client| self.sessions.notify(client, &self.party_notice(name)));
    }

    /// The team that its ticket or the game's systems have put a character in, which no party changes.
    fn assigned_team(&self, resident: &Resident) -> Option<&str> {
        let space = &self.zones.get(resident.zone)?.space;
        let Team(team) = space.world().get(space.entity(resident.unit).ok()?)?;
        Some(&**team).filter(|team| !team.starts_with(PARTY_PREFIX))
    }
}
