//! Whom a server can tell apart.

use std::{hash::Hash, net::SocketAddr};

/// Where a datagram came from, and its answer goes.
pub trait Address: Copy + Eq + Hash {
    /// Whether it is a WebSocket, and not a UDP port.
    fn is_websocket(&self) -> bool;
}

impl Address for SocketAddr {
    fn is_websocket(&self) -> bool {
        false
    }
}
