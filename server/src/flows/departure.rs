//! Characters staying on without their players, and leaving the world.

use std::sync::Arc;

use tickwright_net::ClientId;
use tickwright_sim::Command;
use tickwright_store::Urgency;

use super::{
    membership, messages,
    phases::{end_session, set_phase},
    saving,
};
use crate::{
    directory::{DirectoryChange, Presence},
    realm::{LoggedOut, LogoutCause},
    server::Server,
    sessions::Phase,
    storage::{Claim, Claimed, Document, Save, WriteChange},
};

/// Ends a session. Its character leaves as if the player had.
pub(super) fn dismiss(server: &mut Server, client: ClientId, reason: String) {
    part_with(server, client, reason, 0);
}

pub(super) fn disconnect(server: &mut Server, client: ClientId, linger_ms: u32) {
    part_with(server, client, "it hung up, or timed out".into(), linger_ms);
    server.sessions.close(client);
}

fn part_with(server: &mut Server, client: ClientId, reason: String, linger_ms: u32) {
    let is_played = |name: &&str| server.directory.players().client_of(name) == Some(client);
    let played = server.sessions.name_of(client).filter(is_played).map(String::from);
    end_session(server, client, reason, false);
    if let Some(name) = played {
        begin_lingering(server, &name, linger_ms);
    }
}

/// Notes that a character has no player. It leaves after so long, or after the server's usual time if it is fighting.
pub(super) fn begin_lingering(server: &mut Server, name: &str, linger_ms: u32) {
    let Some((space, unit)) = server.find(name) else { return };
    let linger_ms = if space.is_fighting(unit) { linger_ms.max(server.linger_ms) } else { linger_ms };
    let leaves_at = server.last_tick() + space.clock().ticks_in(linger_ms);
    let leaves_now = linger_ms == 0 || space.entity(unit).is_err();
    server.directory.update_player(name, |player| player.set_presence(Presence::Disconnected { leaves_at }));
    if leaves_now {
        leave(server, name);
    }
}

pub(crate) fn remove_disconnected(server: &mut Server) {
    let tick = server.last_tick();
    let is_due = |presence| matches!(presence, Presence::Disconnected { leaves_at } if leaves_at <= tick);
    let due = server.directory.players().iter().filter(|player| is_due(player.presence));
    for name in due.map(|player| player.name().to_owned()).collect::<Vec<_>>() {
        leave(server, &name);
    }
}

fn leave(server: &mut Server, name: &str) {
    let document = saving::capture(server, name);
    depart(server, name, document, LogoutCause::Left);
}

pub(crate) fn kick(server: &mut Server, name: &str, reason: &str) {
    if let Some(client) = server.directory.players().client_of(name) {
        end_session(server, client, reason.into(), false);
    }
    let mut document = saving::capture(server, name);
    if let Some(document) = &mut document {
        Arc::make_mut(document).login = None;
    }
    depart(server, name, document, LogoutCause::Kicked);
}

/// Takes a character out of its zone, and has its player, if it has one, join again from where it was.
pub(super) fn rejoin(server: &mut Server, name: &str) {
    let Some(player) = server.directory.player(name).cloned() else { return };
    if let Some(client) = player.client() {
        set_phase(server, client, Phase::Claiming);
        if let Some(session) = server.sessions.get_mut(client) {
            session.details.ticket.resumes = Some(player.lease.login);
        }
    }
    let document = saving::capture(server, name).filter(|_| !player.is_in_doubt());
    depart(server, name, document.clone(), LogoutCause::Rejoining);
    if let Some(document) = document {
        let claimed = Claimed { tenure: player.lease.tenure, identity: player.identity, document };
        server.storage.claims.set(name.into(), Claim::Held(claimed), server.now);
    }
}

/// Removes a character without saving it, because it is no longer this server's or its world is lost.
pub(super) fn abandon(server: &mut Server, name: &str) {
    if let Some(client) = server.directory.players().client_of(name) {
        end_session(server, client, "this character is playing elsewhere".into(), false);
    }
    depart(server, name, None, LogoutCause::Left);
}

pub(crate) fn release_unwanted_claims(server: &mut Server) {
    for (name, claim) in server.storage.claims.take_unwanted(server.now) {
        membership::leave_groups(server, &name);
        if let Claim::Held(Claimed { tenure, .. }) = claim {
            server.storage.requests.release(&name, tenure);
        }
    }
}

/// Without a document, the last save stands.
fn depart(server: &mut Server, name: &str, document: Option<Arc<Document>>, cause: LogoutCause) {
    let Some(player) = server.directory.player(name) else { return };
    let (zone, unit, tenure) = (player.zone, player.unit, player.lease.tenure);
    let storage = &mut server.storage;
    match document.filter(|_| storage.requests.has_store && !player.is_in_doubt()) {
        Some(document) => {
            let save = Save { name: name.into(), tenure, mark: storage.requests.mark, document };
            storage.unconfirmed.change(WriteChange::Departed(save.clone()));
            let urgency = if cause == LogoutCause::Rejoining { Urgency::Progress } else { Urgency::Leaving };
            storage.requests.save(save, urgency);
        }
        None => storage.requests.release(name, tenure),
    }
    storage.saves.documents.remove(name);
    server.directory.change(DirectoryChange::RemovePlayer(name.into()));
    // A game's own system may have removed the unit first, or the zone may have failed.
    _ = server.zones.command(zone, &Command::Remove(unit));
    if cause != LogoutCause::Rejoining {
        membership::leave_groups(server, name);
    }
    messages::tell_realm(server, &LoggedOut { name: name.into(), cause });
}
