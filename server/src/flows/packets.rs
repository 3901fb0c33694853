//! Reading what the network has handed over.

use std::time::Duration;

use tickwright_net::{
    Arrival, ClientId,
    wire::{ClientControl, Control, Malformed},
};

use super::{admission, departure, requests};
use crate::{server::Server, sessions::Phase};

#[inline]
pub(crate) fn take(server: &mut Server, client: ClientId, arrival: Arrival<&[u8]>) {
    match arrival {
        Arrival::Connected(ticket) => server.sessions.open(client, *ticket, server.now),
        Arrival::Packet(payload, arrived_at) => {
            server.malformed_packets += u64::from(read(server, client, payload, arrived_at).is_err());
        }
        Arrival::Disconnected => departure::disconnect(server, client, 0),
        Arrival::TimedOut => departure::disconnect(server, client, server.linger_ms),
    }
}

#[inline]
fn read(server: &mut Server, client: ClientId, payload: &[u8], arrived_at: Duration) -> Result<(), Malformed> {
    match ClientControl::read(payload)? {
        Some(ClientControl::Hello { protocol }) => admission::greet(server, client, protocol),
        Some(ClientControl::Reliable(packet)) => requests::receive(server, client, packet)?,
        None => {
            // A client's first packet of inputs says that it has the content.
            if server.sessions.get(client).is_some_and(|session| matches!(session.phase, Phase::Loading(_))) {
                admission::admit(server, client);
            }
            if let Some(&Phase::Playing { zone, slot }) = server.sessions.get(client).map(|session| &session.phase) {
                server.zones.receive(zone, slot, (payload, server.pace.timing(arrived_at)))?;
            }
        }
    }
    Ok(())
}
