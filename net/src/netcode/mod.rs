//! Encrypted connections over UDP, by the [netcode 1.02 standard].
//!
//! A login service hands the player a [`ConnectToken`] from an [`Issuer`], over a channel that is already private.
//! The token holds the two keys of one connection, and a copy of them that only the [`Server`] can read.
//!
//! ```text
//! Client                                   Server
//!   request: the server's copy        ->   opens it, and ties the token to this address
//!                                     <-   challenge, or a denial when full
//!   response: the challenge, echoed   ->   knows that the address is real, and gives it a slot
//!                                     <-   keep-alive
//!   payloads and keep-alives         <->
//! ```
//!
//! A payload arrives intact and at most once, but may be lost or overtaken. Nothing here owns a socket or a clock:
//! each call is handed the time, and a function with which to send.
//!
//! # Departures from the standard
//!
//! None changes a byte's meaning on the wire.
//!
//! - A whole datagram, rather than its payload, is limited to [`DATAGRAM_BYTES_MAX`].
//! - The server does not look for its own address in a token, and a token makes only one connection.
//! - Until it has, a token may be tried from one UDP address and from one WebSocket.
//! - A new token may take over the address of a client that has fallen silent, without waiting for its timeout.
//! - The client tries only a token's first address. An invalid token is a [`TokenError`], not a [`ClientState`].
//!
//! [netcode 1.02 standard]: https://github.com/mas-bandwidth/netcode/blob/main/STANDARD.md

mod bytes;
pub(crate) mod cipher;
mod client;
mod key;
mod link;
mod packet;
mod replay;
#[cfg(feature = "server")]
mod server;
mod token;

use std::time::Duration;

pub use client::{Client, ClientState};
#[cfg(feature = "server")]
pub use server::{
    Address, ClientId, HANDSHAKES_MAX, Issuer, Received, Rejection, Server, TAKEOVER_SILENCE, USED_TOKENS_MAX,
};
pub use token::{CONNECT_TOKEN_BYTES, ConnectToken, TokenError};

/// The longest datagram, sent or accepted. It crosses tunnels and IPv6 links without being fragmented.
pub const DATAGRAM_BYTES_MAX: usize = 1200;

/// The most that a datagram adds to its payload: a prefix byte, the sequence number and the tag.
pub const OVERHEAD_BYTES_MAX: usize = 1 + size_of::<u64>() + key::TAG_BYTES;

/// The longest payload that can be sent, which fits a datagram at any sequence number.
pub const PAYLOAD_BYTES_MAX: usize = DATAGRAM_BYTES_MAX - OVERHEAD_BYTES_MAX;

/// The size of the note that a token carries from the login service to the server, unseen by the client.
pub const USER_DATA_BYTES: usize = 256;

/// Tells our tokens and packets from those of other games that speak netcode.
pub const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"TICKWRGT");

/// How long a token has to make its connection.
pub const TOKEN_LIFETIME: Duration = Duration::from_secs(30);

/// How long either side waits in silence before it gives up on the other.
pub const TIMEOUT: Duration = Duration::from_secs(10);

/// The standard's version and our protocol id, which every token and packet states or is sealed with.
const PROTOCOL: [u8; 21] = {
    let mut protocol = [0; 21];
    let (version, id) = protocol.split_at_mut(13);
    version.copy_from_slice(b"NETCODE 1.02\0");
    id.copy_from_slice(&PROTOCOL_ID.to_le_bytes());
    protocol
};
