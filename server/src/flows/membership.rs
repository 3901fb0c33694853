//! Keeping spaces up to date with their characters' groups, and the directory with their teams.

use tickwright_net::Ticket;
use tickwright_sim::{Command, PlayerInfo, Team, UnitId};

use crate::{
    address::ZoneId,
    directory::{DirectoryChange, GroupChange, PARTY_PREFIX},
    server::Server,
};

/// A party is the team of those whose tickets give them none.
pub(super) fn team_of(server: &Server, ticket: &Ticket) -> Option<String> {
    ticket.team.as_deref().or(server.directory.groups().party_of(&ticket.name)).map(String::from)
}

/// For every character whose groups have changed.
pub(crate) fn update_spaces(server: &mut Server) {
    for name in server.directory.take_regrouped() {
        let Some(player) = server.directory.player(&name) else { continue };
        let (zone, unit, wanted) = (player.zone, player.unit, team_of(server, &player.ticket));
        let present = server.zones[zone].space.get::<Team>(unit).map(|team| &team.0);
        if assigned_team(server, zone, unit).is_none() && present != wanted.as_ref() {
            _ = server.zones.command(zone, &Command::Enlist(unit, wanted));
        }
        send_player_info(server, &name);
    }
}

pub(super) fn send_player_info(server: &mut Server, name: &str) {
    let Some(player) = server.directory.player(name) else { return };
    let groups = server.directory.groups();
    let info = PlayerInfo {
        identity: player.identity.clone(),
        party: groups.party_of(name).map(String::from),
        groups: groups.of(name).map(String::from).collect(),
    };
    // A system may have removed the unit, or the zone may have failed.
    _ = server.zones.command(player.zone, &Command::SetPlayerInfo(player.unit, Box::new(info)));
}

/// Notes in the directory the team that a character's unit is in now.
pub(super) fn note_team(server: &mut Server, name: &str) {
    let Some(player) = server.directory.player(name) else { return };
    let team = assigned_team(server, player.zone, player.unit).map(String::from);
    if team != player.team {
        server.directory.update_player(name, |player| player.team = team);
    }
}

/// Takes a character that is not in the world out of every group but its party.
pub(super) fn leave_groups(server: &mut Server, name: &str) {
    if server.directory.player(name).is_some() {
        return;
    }
    let groups = server.directory.groups().of(name).filter(|group| !group.starts_with(PARTY_PREFIX));
    for group in groups.map(String::from).collect::<Vec<_>>() {
        server.directory.change(DirectoryChange::Group(GroupChange::Leave { group, name: name.into() }));
    }
}

/// The team that its ticket or the game's systems have put a unit in, which no party changes.
fn assigned_team(server: &Server, zone: ZoneId, unit: UnitId) -> Option<&str> {
    let Team(team) = server.zones[zone].space.get(unit)?;
    Some(&**team).filter(|team| !team.starts_with(PARTY_PREFIX))
}
