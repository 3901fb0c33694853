//! Passing players' reliable requests to their spaces or to the realm, within a limit on their rate.

use std::time::Duration;

use tickwright_net::{
    ClientId,
    wire::{Malformed, Message, ReliablePacket, Request},
};
use tickwright_sim::{Command, Envelope, UnitId};

use super::{calls, messages};
use crate::{
    address::ZoneId,
    calls::{Origin, call_bytes},
    directory::Player,
    rate::Rate,
    realm::Requested,
    server::Server,
};

const REQUESTS: Rate = Rate { interval: Duration::from_millis(50), burst: 40 };

pub(super) fn receive(server: &mut Server, client: ClientId, packet: ReliablePacket) -> Result<(), Malformed> {
    let Some(session) = server.sessions.wake(client) else { return Ok(()) };
    for message in session.details.mailbox.receive(server.now, packet) {
        match message.open()? {
            Request::Call(number, message) => call(server, client, number, &message)?,
            request => grant(server, client, request).unwrap_or_else(|why| server.sessions.refuse(client, why)),
        }
    }
    Ok(())
}

/// The character of a client that may ask for one more thing.
fn sender(server: &mut Server, client: ClientId) -> Result<&Player, String> {
    let details = &mut server.sessions.get_mut(client).ok_or("your session has ended")?.details;
    if !details.requests.spend(REQUESTS, server.now) {
        return Err("you are asking for too much at once".into());
    }
    let player = server.directory.player(&details.ticket.name).filter(|player| player.client() == Some(client));
    player.ok_or_else(|| "you are not in the world yet".into())
}

fn grant(server: &mut Server, client: ClientId, request: Request) -> Result<(), String> {
    let player = sender(server, client)?;
    let (from, zone, unit) = (player.name().to_owned(), player.zone, player.unit);
    let (zone, command) = match request {
        Request::Spend(attribute) => (zone, Command::Spend(unit, attribute)),
        Request::LetGo => (zone, Command::LetGo(unit)),
        Request::Message(message) => {
            let name = message.check(&server.content.schema)?;
            if server.content.schema.answer_kind(name).is_some() {
                return Err(format!("`{name}` is a call, and has to be sent as one"));
            } else if server.code.realm_rules.handles(name) {
                let Envelope { name, bytes } = Envelope::named(name, &(from, &message.bytes));
                (ZoneId::REALM, Command::Message { from: UnitId::NONE, name, bytes })
            } else {
                (zone, Command::Message { from: unit, name: name.into(), bytes: message.bytes })
            }
        }
        request => {
            messages::tell_realm(server, &Requested { from, request });
            return Ok(());
        }
    };
    server.zones.command(zone, &command).map(drop).map_err(|error| error.to_string())
}

/// Every call of a known type gets an answer, even if it is refused.
fn call(server: &mut Server, client: ClientId, number: u32, message: &Message) -> Result<(), Malformed> {
    let schema = server.content.schema.clone();
    let name = message.name(&schema).ok_or(Malformed)?;
    let origin = Origin::Client { client, number, answer_kind: schema.answer_kind(name).ok_or(Malformed)? };
    let is_for_realm = server.code.realm_rules.handles(name);
    match sender(server, client).and_then(|player| message.check(&schema).map(|_| player)) {
        Err(why) => calls::answer(server, origin, Err(why)),
        Ok(player) if is_for_realm => {
            let from = player.name().to_owned();
            calls::open(server, origin, ZoneId::REALM, UnitId::NONE, name, |id| call_bytes(id, &from, &message.bytes));
        }
        Ok(&Player { zone, unit, .. }) => {
            calls::open(server, origin, zone, unit, name, |id| call_bytes(id, &unit, &message.bytes));
        }
    }
    Ok(())
}
