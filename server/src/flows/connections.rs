//! What each session needs at the end of a tick: its next step in joining, its deadline and its reliable packets.

use tickwright_net::{
    ClientId, Outbox,
    wire::{Control, ServerControl},
};

use super::{admission, departure};
use crate::{server::Server, sessions::Phase};

/// At shutdown there are no more ticks, so the farewell goes this many times at once.
const LAST_FAREWELL_COPIES: usize = 3;

pub(crate) fn update_awake(server: &mut Server, outbox: &mut Outbox) {
    for client in server.sessions.take_awake() {
        admission::advance(server, client);
        update(server, client, outbox);
    }
}

fn update(server: &mut Server, client: ClientId, outbox: &mut Outbox) {
    let Some(session) = server.sessions.get_mut(client) else { return };
    let is_overdue = server.now >= session.details.deadline;
    match &session.phase {
        Phase::Dismissed(_) if is_overdue => {
            outbox.hang_ups.push(client);
            server.sessions.close(client);
        }
        Phase::Dismissed(farewell) => outbox.push(client, |payload| farewell.write(payload)),
        Phase::Greeting | Phase::Claiming | Phase::Loading(_) if is_overdue => {
            let reason = if session.details.was_held_back { "the server is too busy" } else { "joining took too long" };
            departure::dismiss(server, client, reason.into());
        }
        _ if session.is_too_far_behind() => departure::dismiss(server, client, "you fell too far behind".into()),
        _ => {
            if !session.send_reliable(server.now, outbox) && matches!(session.phase, Phase::Playing { .. }) {
                return;
            }
        }
    }
    server.sessions.wake(client);
}

pub(crate) fn say_goodbye_to_all(server: &Server, reason: &str, outbox: &mut Outbox) {
    let farewell = ServerControl::Interrupted { reason: reason.into() };
    for _ in 0..LAST_FAREWELL_COPIES {
        server.sessions.iter().for_each(|session| outbox.push(session.client, |payload| farewell.write(payload)));
    }
}
