//! Passing typed messages to worlds. Each is a command, so it is journalled and handled in the next tick.

use serde::Serialize;
use tickwright_sim::{Command, Envelope, UnitId};

use crate::{address::ZoneId, faults::FaultKind, server::Server};

/// Tells the realm of an event, if any handler listens for it.
pub(super) fn tell_realm<E: Serialize>(server: &mut Server, event: &E) {
    if server.code.realm_rules.handles(std::any::type_name::<E>()) {
        deliver(server, ZoneId::REALM, Envelope::of(event));
    }
}

/// Passes on a game's own message. One without a handler is a mistake in the game.
pub(super) fn deliver(server: &mut Server, zone: ZoneId, Envelope { name, bytes }: Envelope) {
    let (rules, place) =
        if zone == ZoneId::REALM { (&server.code.realm_rules, "the realm") } else { (&server.code.rules, "spaces") };
    if rules.handles(&name) {
        // A world that has panicked loses its messages, with the rest of its state.
        _ = server.zones.command(zone, &Command::Message { from: UnitId::NONE, name, bytes });
    } else {
        let message = format_args!("`{name}` is sent to {place}, but has no handler there; add one with `receive`");
        server.faults.note(FaultKind::Undeliverable, &name, message, server.now);
    }
}
