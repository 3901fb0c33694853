//! Moving a session from one phase to the next.

use tickwright_net::{
    ClientId,
    wire::{Notice, ServerControl, Welcome},
};

use crate::{server::Server, sessions::Phase};

/// A farewell has to fit a datagram.
const REASON_BYTES_MAX: usize = 1000;

/// Ends any play, and begins a phase.
pub(super) fn set_phase(server: &mut Server, client: ClientId, phase: Phase) {
    let earlier = server.sessions.wake(client).map(|session| session.enter(phase, server.now));
    if let Some(Phase::Playing { zone, slot }) = earlier {
        server.zones[zone].plays.remove(slot);
    }
}

/// Ends a session, and leaves its character to the caller. If the cause is temporary, the client tries again.
pub(super) fn end_session(server: &mut Server, client: ClientId, mut reason: String, is_temporary: bool) {
    reason.truncate(reason.floor_char_boundary(REASON_BYTES_MAX));
    tracing::debug!(?client, reason, "dismissed");
    let farewell =
        if is_temporary { ServerControl::Interrupted { reason } } else { ServerControl::Farewell { reason } };
    set_phase(server, client, Phase::Dismissed(Box::new(farewell)));
}

/// Tells a client what to fetch and where it is. If that is on another map than before, a new visit begins.
pub(super) fn welcome(server: &mut Server, client: ClientId, is_new_visit: bool) {
    let Some(session) = server.sessions.get_mut(client) else { return };
    let address = match &session.phase {
        Phase::Loading(address) => address,
        &Phase::Playing { zone, .. } => &server.zones[zone].address,
        Phase::Greeting | Phase::Claiming | Phase::Dismissed(_) => return,
    };
    let Some(space_index) = server.content.game.space_index(&address.space) else {
        return set_phase(server, client, Phase::Claiming);
    };
    let (details, space) = (&mut session.details, &server.content.game.spaces[space_index]);
    let earlier = details.space.replace(space.clone());
    details.visit.0 += u32::from(earlier.is_some_and(|earlier| is_new_visit || !earlier.is_same(space)));
    let (visit, space_index) = (details.visit, space_index as u32);
    let welcome = Welcome { visit, space_index, content: server.content.hash, tick: server.last_tick() };
    server.sessions.notify(client, &Notice::Welcome(welcome));
}

/// Starts sending snapshots to a client, beginning with a full one.
pub(super) fn begin_play(server: &mut Server, client: ClientId, name: &str) {
    set_phase(server, client, Phase::Claiming);
    let (Some(session), Some(player)) = (server.sessions.get_mut(client), server.directory.player(name)) else {
        return;
    };
    let slot = server.zones[player.zone].add_play(client, session.details.visit, player.unit);
    session.phase = Phase::Playing { zone: player.zone, slot: slot.expect("the unit is possessed") };
    session.details.has_played = true;
}

/// Has a character's client, if it has one, forget what it saw and play where the character now is.
pub(super) fn begin_new_visit(server: &mut Server, name: &str) {
    let Some(player) = server.directory.player(name) else { return };
    let Some(client) = player.client() else { return };
    set_phase(server, client, Phase::Loading(Box::new(player.address.clone())));
    welcome(server, client, true);
    begin_play(server, client, name);
}
