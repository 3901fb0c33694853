//! The server's side: sorts datagrams by sender, admits new clients, and keeps the connected ones alive.

mod address;
mod challenger;
mod connection;
mod handshakes;
mod issuer;
mod rejection;
mod slots;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::time::Duration;

pub use address::Address;
use challenger::Challenger;
use connection::Connection;
use handshakes::Handshakes;
pub use handshakes::{HANDSHAKES_MAX, USED_TOKENS_MAX};
pub use issuer::Issuer;
pub use rejection::Rejection;
pub use slots::ClientId;
use slots::Slots;

use super::packet::{Kind, SealedPacket};
use super::token::REQUEST_PREFIX;
use super::{TIMEOUT, USER_DATA_BYTES};

/// How long a client must be silent before a new token from its address may replace it.
///
/// A game that restarts on the same port would otherwise wait out the old timeout, and race its own. A living client
/// speaks ten times in this span, so someone who merely shares its address cannot push it out.
pub const TAKEOVER_SILENCE: Duration = Duration::from_secs(1);

/// What an accepted datagram means to the caller.
#[derive(Debug, PartialEq, Eq)]
pub enum Received<'a> {
    /// The datagram concerned only the transport.
    Nothing,
    /// A client finished its handshake.
    Connected {
        /// The new client.
        client: ClientId,
        /// What its token was minted with.
        user_data: Box<[u8; USER_DATA_BYTES]>,
    },
    /// A client sent a payload.
    Payload {
        /// The sender.
        client: ClientId,
        /// The payload, decrypted within the datagram's own buffer.
        payload: &'a [u8],
    },
    /// A client left.
    Disconnected(ClientId),
    /// A client fell silent, and is being replaced by a new one at its address.
    Displaced(ClientId),
}

/// Every connection on one port. Its `now` is the time since the Unix epoch, and must never go back.
pub struct Server<A = SocketAddr> {
    issuer: Issuer,
    challenger: Challenger,
    handshakes: Handshakes<A>,
    slots: Slots<A>,
}

impl<A: Address> Server<A> {
    /// A server that admits up to `clients_max` holders of `issuer`'s tokens. Slots take memory only once used.
    ///
    /// # Panics
    ///
    /// If `issuer`, or a clone of it, has been given to a server before.
    pub fn new(issuer: &Issuer, clients_max: usize) -> Self {
        Self {
            issuer: issuer.claim(),
            challenger: Challenger::new(),
            handshakes: Handshakes::default(),
            slots: Slots::new(u32::try_from(clients_max).unwrap_or(u32::MAX)),
        }
    }

    /// The connected clients, by rising index.
    pub fn clients(&self) -> impl Iterator<Item = ClientId> {
        self.slots.ids()
    }

    /// How many clients are connected by UDP, and how many by WebSocket.
    pub fn client_counts(&self) -> [usize; 2] {
        self.slots.counts()
    }

    /// Whether a client is connected from an address.
    pub fn has_client_at(&self, address: A) -> bool {
        self.slots.has(address)
    }

    /// Opens a datagram in place, and answers it if the handshake calls for that.
    pub fn receive<'a>(
        &mut self,
        now: Duration,
        from: A,
        datagram: &'a mut [u8],
        send: impl FnMut(A, &[u8]),
    ) -> Result<Received<'a>, Rejection> {
        if datagram.first() == Some(&REQUEST_PREFIX) {
            return self.receive_request(now, from, datagram, send).map(|()| Received::Nothing);
        }
        let packet = SealedPacket::parse(datagram).ok_or(Rejection::Malformed)?;
        match packet.kind {
            Kind::KeepAlive | Kind::Payload | Kind::Disconnect => self.receive_traffic(now, from, packet),
            Kind::Response => self.receive_response(now, from, packet, send),
            Kind::Challenge | Kind::Denied => Err(Rejection::Malformed),
        }
    }

    /// Sends a payload, unless the client has gone.
    ///
    /// A payload has from 1 to [`PAYLOAD_BYTES_MAX`](super::PAYLOAD_BYTES_MAX) bytes. Any other size is a bug in the
    /// caller: a debug build panics, and a release build drops the payload.
    pub fn send(&mut self, now: Duration, client: ClientId, payload: &[u8], mut send: impl FnMut(A, &[u8])) {
        let clients_max = self.slots.clients_max();
        let Some(connection) = self.slots.get(client) else { return };
        if !connection.confirmed {
            connection.send_keep_alive(now, client, clients_max, &mut send);
        }
        connection.link.send_payload(now, payload, |datagram| send(connection.address, datagram));
    }

    /// Frees a client's slot and tells it so, unless it has already gone.
    pub fn disconnect(&mut self, client: ClientId, mut send: impl FnMut(A, &[u8])) {
        if let Some(mut connection) = self.slots.remove(client) {
            connection.link.send_disconnect(|datagram| send(connection.address, datagram));
        }
    }

    /// Sends keep-alives, drops silent clients and forgets what has expired. Call it about ten times a second.
    pub fn update(&mut self, now: Duration, mut send: impl FnMut(A, &[u8]), mut timed_out: impl FnMut(ClientId)) {
        self.handshakes.expire(now);
        let clients_max = self.slots.clients_max();
        self.slots.retain(|client, connection| {
            let alive = connection.link.silence(now) < TIMEOUT;
            if !alive {
                timed_out(client);
            } else if connection.link.is_send_due(now) {
                connection.send_keep_alive(now, client, clients_max, &mut send);
            }
            alive
        });
    }

    fn receive_request(
        &mut self,
        now: Duration,
        from: A,
        request: &[u8],
        mut send: impl FnMut(A, &[u8]),
    ) -> Result<(), Rejection> {
        let token = self.issuer.open_request(now, request)?;
        let occupant_token = self.slots.at_address(from).map(|(_, occupant)| occupant.token);
        if occupant_token == Some(token.id) {
            // A retry that the rest of its handshake overtook.
            return Ok(());
        }
        self.handshakes.claim_token(from, &token)?;
        // A client that replaces another needs no slot of its own.
        if self.slots.is_full() && occupant_token.is_none() {
            self.challenger.deny(&token.params, |datagram| send(from, datagram));
            return Err(Rejection::Full);
        }
        self.handshakes.begin(now, from, &token)?;
        self.challenger.challenge(&token, |datagram| send(from, datagram));
        Ok(())
    }

    fn receive_response(
        &mut self,
        now: Duration,
        from: A,
        packet: SealedPacket,
        mut send: impl FnMut(A, &[u8]),
    ) -> Result<Received<'static>, Rejection> {
        let Some(handshake) = self.handshakes.get(now, from) else {
            // A client repeats its response until our first keep-alive reaches it.
            let (_, connection) = self.slots.at_address(from).ok_or(Rejection::UnknownSender)?;
            return connection.link.open_handshake(packet).map(|_| Received::Nothing).ok_or(Rejection::Forged);
        };
        let response = packet.open(&handshake.params.client_to_server).ok_or(Rejection::Forged)?;
        let user_data = self.challenger.verify(handshake.token, response).ok_or(Rejection::Forged)?;

        if let Some((occupant, connection)) = self.slots.at_address(from) {
            if connection.link.silence(now) < TAKEOVER_SILENCE {
                return Ok(Received::Nothing);
            }
            // A datagram reports only one event, so the new client gets its slot with its next response.
            self.slots.remove(occupant);
            return Ok(Received::Displaced(occupant));
        }
        if self.slots.is_full() {
            self.challenger.deny(&handshake.params, |datagram| send(from, datagram));
            return Err(Rejection::Full);
        }

        let handshake = self.handshakes.finish(from).ok_or(Rejection::TokenReused)?;
        let clients_max = self.slots.clients_max();
        let (client, connection) = self.slots.insert(Connection::new(now, from, handshake.token, handshake.params));
        connection.send_keep_alive(now, client, clients_max, send);
        Ok(Received::Connected { client, user_data: Box::new(user_data) })
    }

    fn receive_traffic<'a>(
        &mut self,
        now: Duration,
        from: A,
        packet: SealedPacket<'a>,
    ) -> Result<Received<'a>, Rejection> {
        let kind = packet.kind;
        let Some((client, connection)) = self.slots.at_address(from) else {
            // The first copy of a disconnect frees the slot, so the other copies come from an unknown sender.
            return if kind == Kind::Disconnect { Ok(Received::Nothing) } else { Err(Rejection::UnknownSender) };
        };
        let body = connection.link.open(now, packet)?;
        connection.confirmed = true;
        Ok(match kind {
            Kind::Payload => Received::Payload { client, payload: body },
            Kind::Disconnect => {
                self.slots.remove(client);
                Received::Disconnected(client)
            }
            _ => Received::Nothing,
        })
    }
}
