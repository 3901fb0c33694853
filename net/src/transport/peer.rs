//! The other end, by either transport.

use std::net::SocketAddr;

use crate::netcode::Address;

/// A client's address on the players' port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Peer {
    /// A UDP port.
    Udp(SocketAddr),
    /// An open WebSocket.
    WebSocket(WebSocketId),
}

/// Names one WebSocket. Its place is reused once it closes, but a stale id never reaches the next one there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WebSocketId {
    pub(crate) index: usize,
    pub(crate) serial: u64,
}

impl Address for Peer {
    fn is_websocket(&self) -> bool {
        matches!(self, Self::WebSocket(_))
    }
}
