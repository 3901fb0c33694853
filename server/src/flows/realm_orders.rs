//! Carrying out what the realm's systems have ordered.

use tickwright_net::{
    ClientId,
    wire::{STREAMED_EVENT_BYTES_MAX, StreamItem},
};
use tickwright_sim::{Envelope, Json, TransferTo};

use super::{departure, messages, routing, transfer};
use crate::{
    address::Address,
    directory::InstanceChange,
    faults::FaultKind,
    realm::{InstanceClosed, RealmOrder, To},
    server::Server,
    zones::ZONES_MAX,
};

/// Of JSON. Every checkpoint holds them.
const PARAMETER_BYTES_MAX: usize = 256 << 10;

/// Gives back the messages for spaces, which have to wait until this tick's characters have moved.
pub(super) fn carry_out(server: &mut Server, orders: Vec<RealmOrder>) -> Vec<RealmOrder> {
    let mut for_spaces = Vec::new();
    for order in orders {
        match order {
            RealmOrder::Notify(to, notice) => {
                if server.sessions.broadcast(clients(server, &to), &notice).is_err() {
                    report(server, "notice", "a notice from the realm does not fit a datagram".into());
                }
            }
            RealmOrder::Event(to, name, bytes) => send_event(server, &to, name, bytes),
            RealmOrder::Open(address, parameters) => open_instance(server, address, parameters),
            RealmOrder::Close(address) => close_instance(server, address),
            RealmOrder::Transfer(name, to) => transfer::request(server, &name, to),
            RealmOrder::Kick { name, reason } => departure::kick(server, &name, &reason),
            message => for_spaces.push(message),
        }
    }
    for_spaces
}

pub(super) fn send_to_spaces(server: &mut Server, orders: Vec<RealmOrder>) {
    for order in orders {
        match order {
            RealmOrder::ToSpace(address, message) => send_to_space(server, address, message),
            RealmOrder::ToEverySpace(message) => {
                for zone in server.zones.iter().map(|zone| zone.id).collect::<Vec<_>>() {
                    messages::deliver(server, zone, message.clone());
                }
            }
            RealmOrder::ToSpaceOf(name, message) => {
                if let Some(player) = server.directory.player(&name) {
                    messages::deliver(server, player.zone, message.followed_by(&player.unit));
                }
            }
            _ => unreachable!("`carry_out` has done the others"),
        }
    }
}

fn send_to_space(server: &mut Server, address: Address, message: Envelope) {
    if let Some(zone) = server.zones.at(&address) {
        messages::deliver(server, zone, message);
    } else if server.directory.instances().opened().contains_key(&address) {
        server.directory.change_instance(InstanceChange::Hold(address, message));
    }
}

fn clients(server: &Server, to: &To) -> Vec<ClientId> {
    let players = server.directory.players();
    let names: Vec<&str> = match to {
        To::Player(name) => vec![name],
        To::Group(group) => server.group(group).collect(),
        To::Near { name, reach_cm } => {
            let reach_cm = (*reach_cm).min(1 << 28) as i32;
            server.find(name).map(|(space, unit)| space.characters_near(unit, reach_cm)).unwrap_or_default()
        }
        To::Everyone => return players.iter().filter_map(|player| player.client()).collect(),
    };
    names.into_iter().filter_map(|name| players.client_of(name)).collect()
}

fn send_event(server: &mut Server, to: &To, name: &str, bytes: Vec<u8>) {
    let Some(kind) = server.content.schema.event_kind(name) else {
        return report(server, name, format!("the realm sends the event `{name}`; register it with `App::event`"));
    };
    if bytes.len() > STREAMED_EVENT_BYTES_MAX {
        return report(server, name, format!("the event `{name}` takes more than {STREAMED_EVENT_BYTES_MAX} bytes"));
    }
    let fragments = StreamItem::Event(kind, bytes).fragments();
    for client in clients(server, to) {
        if let Some(session) = server.sessions.wake(client) {
            session.details.stream.send(&fragments);
        }
    }
}

fn open_instance(server: &mut Server, address: Address, parameters: Json) {
    let space = &*address.space;
    if server.content.game.space(space).is_none() {
        report(server, space, format!("the realm opens `{space}`, but the game has no such space"));
    } else if parameters.text().len() > PARAMETER_BYTES_MAX {
        report(server, space, format!("the realm opens `{space}` with parameters of over {PARAMETER_BYTES_MAX} bytes"));
    } else if server.directory.instances().opened().len() >= ZONES_MAX {
        report(server, space, format!("the realm cannot open `{space}`, since it has {ZONES_MAX} instances already"));
    } else {
        server.directory.change_instance(InstanceChange::Open(address.clone(), parameters));
        routing::need_zone(server, &address);
        return;
    }
    messages::tell_realm(server, &InstanceClosed { address });
}

fn close_instance(server: &mut Server, address: Address) {
    let inside = server.zones.at(&address).into_iter().flat_map(|zone| server.directory.players().names_in(zone));
    for name in inside.cloned().collect::<Vec<_>>() {
        if server.directory.player(&name).is_some_and(|player| player.transfer.is_none()) {
            transfer::request(server, &name, TransferTo::Back);
        }
    }
    server.directory.change_instance(InstanceChange::BeginClosing(address));
}

fn report(server: &mut Server, subject: &str, message: String) {
    server.faults.note(FaultKind::Undeliverable, subject, message, server.now);
}
