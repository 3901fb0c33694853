//! Passing calls to worlds, and exactly one answer back for each.

use tickwright_data::catch_panic;
use tickwright_net::wire::{STREAMED_EVENT_BYTES_MAX, StreamItem};
use tickwright_sim::{Command, UnitId};

use crate::{
    address::ZoneId,
    calls::{CallError, Origin, Respond, call_bytes, endpoint_message},
    server::Server,
};

pub(crate) fn from_backend(server: &mut Server, endpoint: &str, body: &[u8], respond: Respond) {
    match server.code.endpoints.get(endpoint).map(|check| catch_panic(|| check(body)).flatten()) {
        None => respond(Err(CallError::NoSuchEndpoint(endpoint.into()))),
        Some(Err(error)) => respond(Err(CallError::Refused(format!("body: {error}")))),
        Some(Ok(())) => {
            let (origin, name) = (Origin::Backend(respond), endpoint_message(endpoint));
            open(server, origin, ZoneId::REALM, UnitId::NONE, &name, |id| call_bytes(id, &(), body));
        }
    }
}

/// Hands a call to a world. `encode` makes its bytes from its id.
pub(super) fn open(
    server: &mut Server,
    origin: Origin,
    zone: ZoneId,
    from: UnitId,
    name: &str,
    encode: impl FnOnce(u64) -> Vec<u8>,
) {
    let id = server.calls.open(origin, zone, server.now);
    if let Err(error) = server.zones.command(zone, &Command::Message { from, name: name.into(), bytes: encode(id) }) {
        let origin = server.calls.take(id).expect("it was just opened");
        fail(server, origin, &error.to_string());
    }
}

pub(super) fn answer(server: &mut Server, origin: Origin, result: Result<Vec<u8>, String>) {
    match origin {
        Origin::Backend(respond) => {
            server.journal.after_sync(Box::new(|| respond(result.map_err(CallError::Refused))));
        }
        Origin::Client { client, number, answer_kind } => {
            let result = match &result {
                Ok(answer) if answer.len() <= STREAMED_EVENT_BYTES_MAX => Ok(&answer[..]),
                Err(why) if why.len() <= STREAMED_EVENT_BYTES_MAX => Err(&why[..]),
                _ => Err("the call was handled, but its answer is too long to send"),
            };
            if let Some(session) = server.sessions.wake(client) {
                session.details.stream.send(&StreamItem::answer(answer_kind, number, result).fragments());
            }
        }
    }
}

pub(crate) fn fail_overdue(server: &mut Server) {
    while let Some(origin) = server.calls.take_overdue(server.now) {
        fail(server, origin, "the game did not answer in time, so the call may or may not have been carried out");
    }
}

/// For a world that has panicked or is closing.
pub(super) fn fail_all_to(server: &mut Server, zone: ZoneId) {
    for origin in server.calls.take_all_to(zone) {
        fail(server, origin, "the game was interrupted, so the call may or may not have been carried out");
    }
}

fn fail(server: &mut Server, origin: Origin, why: &str) {
    match origin {
        Origin::Backend(respond) => respond(Err(CallError::Failed(why.into()))),
        client => answer(server, client, Err(why.into())),
    }
}
