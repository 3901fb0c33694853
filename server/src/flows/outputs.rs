//! Doing what the worlds have asked for in a tick.

use tickwright_net::{PrivateChange, wire::PRIVATE_BYTES_MAX};
use tickwright_sim::{Outgoing, UnitId};
use tickwright_store::Urgency;

use super::{
    calls, commits, departure, lifecycle, membership, messages, portals, realm_orders, saving, transactions, transfer,
};
use crate::{address::ZoneId, faults::FaultKind, realm::RealmOrder, server::Server, zones::Output};

/// The order matters:
///
/// 1. Commits, before anything else can save one of their givers.
/// 2. Restarts, so that nobody moves into a world that has failed.
/// 3. Private data, so that a client has it before the answer that speaks of it.
/// 4. All other requests, and then transfers.
/// 5. The realm's messages, so that each finds its character's new space.
pub(crate) fn carry_out(server: &mut Server, realm_orders: Vec<RealmOrder>) {
    let mut outputs = server.zones.take_outputs();
    for (zone, output) in &mut outputs {
        send_writes(server, *zone, output);
    }
    lifecycle::restart_failed(server);
    outputs.retain(|(zone, _)| server.zones.contains(*zone));
    for (zone, output) in &mut outputs {
        output.private.drain(..).for_each(|change| send_private(server, *zone, change));
    }
    membership::update_spaces(server);
    let messages_for_spaces = realm_orders::carry_out(server, realm_orders);
    for (zone, output) in outputs {
        carry_out_rest(server, zone, output);
    }
    transfer::advance_all(server);
    realm_orders::send_to_spaces(server, messages_for_spaces);
}

pub(super) fn send_writes(server: &mut Server, zone: ZoneId, output: &mut Output) {
    transactions::send(server, zone, std::mem::take(&mut output.transactions));
    let commits = output.outgoing.extract_if(.., |request| matches!(request, Outgoing::Commit(_)));
    let commits = commits.filter_map(|request| if let Outgoing::Commit(it) = request { Some(it) } else { None });
    commits::send(server, zone, commits.collect());
}

fn send_private(server: &mut Server, zone: ZoneId, PrivateChange { unit, index, value }: PrivateChange) {
    let Some(player) = server.directory.players().of_unit(zone, unit) else { return };
    if value.as_ref().is_some_and(|value| value.len() > PRIVATE_BYTES_MAX) {
        let (component, name) = (&server.content.schema.private[usize::from(index)].name, player.name());
        let message =
            format_args!("the private `{component}` of `{name}` is not sent: it is over {PRIVATE_BYTES_MAX} bytes");
        server.faults.note(FaultKind::Withheld, component, message, server.now);
    } else if let Some(session) = player.client().and_then(|client| server.sessions.wake(client)) {
        session.details.stream.set_private(index, value);
    }
}

fn carry_out_rest(server: &mut Server, zone: ZoneId, Output { outgoing, removed, withheld, .. }: Output) {
    for client in removed {
        departure::dismiss(server, client, "your unit was removed from the world".into());
    }
    for withheld in withheld {
        server.faults.note(FaultKind::Withheld, withheld.name, withheld, server.now);
    }
    let mut to_save = Vec::new();
    for request in outgoing {
        match request {
            Outgoing::Save(unit) => to_save.push(unit),
            Outgoing::TeamChanged(unit) => with_name(server, zone, unit, membership::note_team),
            Outgoing::NearPortal(unit, portal) => {
                with_name(server, zone, unit, |server, name| portals::approach(server, name, portal, false));
            }
            Outgoing::InPortal(unit, portal) => {
                with_name(server, zone, unit, |server, name| portals::approach(server, name, portal, true));
            }
            Outgoing::Transfer(unit, to) => {
                with_name(server, zone, unit, |server, name| transfer::request(server, name, to));
            }
            Outgoing::ToRealm(message) => messages::deliver(server, ZoneId::REALM, message),
            Outgoing::Answer(id, result) => {
                if let Some(origin) = server.calls.take(id) {
                    calls::answer(server, origin, result);
                }
            }
            Outgoing::Commit(_) => unreachable!("`send_writes` has taken them"),
        }
    }
    to_save.sort_unstable();
    to_save.dedup();
    for unit in to_save {
        with_name(server, zone, unit, |server, name| saving::save(server, name, Urgency::Progress));
    }
}

/// Does nothing for a unit that is no longer a character of this zone.
fn with_name(server: &mut Server, zone: ZoneId, unit: UnitId, run: impl FnOnce(&mut Server, &str)) {
    if let Some(name) = server.directory.players().of_unit(zone, unit).map(|player| player.name().to_owned()) {
        run(server, &name);
    }
}
