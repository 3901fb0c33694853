//! The client's side of a connection, from its first request to its end.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use super::link::Link;
use super::packet::{CHALLENGE_BYTES, KEEP_ALIVE_BYTES, Kind, SealedPacket};
use super::token::ConnectToken;

/// Where a [`Client`] stands. Every state after `Connected` is final: trying again takes a new token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientState {
    /// Presenting the token, and waiting for a challenge.
    SendingRequest,
    /// Answering the challenge, and waiting for a slot.
    SendingResponse,
    /// Payloads can flow.
    Connected,
    /// One side closed the connection on purpose.
    Disconnected,
    /// The server is full.
    Denied,
    /// No challenge came: the server is out of reach, or does not accept the token.
    RequestTimedOut,
    /// The server sent a challenge, but never a slot.
    ResponseTimedOut,
    /// The server fell silent after the connection was made.
    TimedOut,
    /// The token ran out before the handshake finished.
    TokenExpired,
}

impl ClientState {
    /// Whether the handshake is still under way.
    pub fn is_connecting(self) -> bool {
        matches!(self, Self::SendingRequest | Self::SendingResponse)
    }

    /// Whether the connection, or the attempt at one, is over.
    pub fn is_closed(self) -> bool {
        !self.is_connecting() && self != Self::Connected
    }
}

impl fmt::Display for ClientState {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::SendingRequest => "asking to connect",
            Self::SendingResponse => "answering the server's challenge",
            Self::Connected => "connected",
            Self::Disconnected => "disconnected",
            Self::Denied => "the server is full",
            Self::RequestTimedOut => "the server did not answer",
            Self::ResponseTimedOut => "the server stopped answering during the handshake",
            Self::TimedOut => "the connection timed out",
            Self::TokenExpired => "the connect token expired before a connection was made",
        })
    }
}

/// One connection to a server. Its `now` may come from any monotonic clock.
pub struct Client {
    state: ClientState,
    token: ConnectToken,
    started_at: Duration,
    challenge: [u8; CHALLENGE_BYTES],
    link: Link,
}

impl Client {
    /// Begins to connect. The first [`update`](Self::update) sends the request.
    pub fn new(token: ConnectToken, now: Duration) -> Self {
        let link = Link::new(now, token.params.client_to_server.clone(), token.params.server_to_client.clone());
        Self { state: ClientState::SendingRequest, token, started_at: now, challenge: [0; CHALLENGE_BYTES], link }
    }

    /// Where the connection stands.
    pub fn state(&self) -> ClientState {
        self.state
    }

    /// How long it has heard nothing authentic from the server.
    pub fn silence(&self, now: Duration) -> Duration {
        self.link.silence(now)
    }

    /// The address to which the caller connects its socket.
    pub fn server_address(&self) -> SocketAddr {
        self.token.params.server_address
    }

    /// Opens a datagram from the server in place, and returns its payload if it has one.
    pub fn receive<'a>(&mut self, now: Duration, datagram: &'a mut [u8]) -> Option<&'a [u8]> {
        use ClientState::*;

        let packet = SealedPacket::parse(datagram)?;
        match (self.state, packet.kind) {
            (SendingRequest | SendingResponse, Kind::Denied) => {
                self.link.open_handshake(packet)?;
                self.state = Denied;
            }
            (SendingRequest, Kind::Challenge) => {
                self.challenge = self.link.open_handshake(packet)?.try_into().ok()?;
                self.link.restart_timers(now);
                self.state = SendingResponse;
            }
            (SendingResponse | Connected, Kind::KeepAlive) => {
                self.link.open(now, packet).ok()?;
                self.state = Connected;
            }
            (Connected, Kind::Payload) => return self.link.open(now, packet).ok(),
            (Connected, Kind::Disconnect) => {
                self.link.open(now, packet).ok()?;
                self.state = Disconnected;
            }
            _ => {}
        }
        None
    }

    /// Sends a payload if connected, and otherwise does nothing.
    ///
    /// A payload has from 1 to [`PAYLOAD_BYTES_MAX`](super::PAYLOAD_BYTES_MAX) bytes. Any other size is a bug in the
    /// caller: a debug build panics, and a release build drops the payload.
    pub fn send(&mut self, now: Duration, payload: &[u8], send: impl FnMut(&[u8])) {
        if self.state == ClientState::Connected {
            self.link.send_payload(now, payload, send);
        }
    }

    /// Drives the handshake, keep-alives and timeouts. Call it at least ten times a second.
    pub fn update(&mut self, now: Duration, mut send: impl FnMut(&[u8])) {
        use ClientState::*;

        // Measured as a span, since the player's clock may be far from the server's.
        let expired = now.saturating_sub(self.started_at) >= self.token.lifetime();
        let timed_out = self.link.silence(now) >= self.token.params.timeout();
        match self.state {
            SendingRequest | SendingResponse if expired => self.state = TokenExpired,
            SendingRequest if timed_out => self.state = RequestTimedOut,
            SendingResponse if timed_out => self.state = ResponseTimedOut,
            Connected if timed_out => self.state = TimedOut,
            _ if !self.link.is_send_due(now) => {}
            SendingRequest => {
                self.link.mark_sent(now);
                send(&self.token.sealed.to_request());
            }
            SendingResponse => self.link.send(now, Kind::Response, &self.challenge, send),
            // Servers ignore the body of a keep-alive.
            Connected => self.link.send(now, Kind::KeepAlive, &[0; KEEP_ALIVE_BYTES], send),
            _ => {}
        }
    }

    /// Closes the connection, and tells the server so that it need not wait for the timeout.
    pub fn disconnect(&mut self, send: impl FnMut(&[u8])) {
        // The server gives out the slot on hearing our response, before we know of it.
        if matches!(self.state, ClientState::SendingResponse | ClientState::Connected) {
            self.link.send_disconnect(send);
        }
        if !self.state.is_closed() {
            self.state = ClientState::Disconnected;
        }
    }
}
