//! Tickwright's wire format, replication and transport.
//!
//! ```text
//! World -> Replicator -> Outbox -> Gateway -> datagrams -> netcode::Client -> Mirror
//! ```
//!
//! Only the `NetworkThread` touches a socket or a clock. Everything else is handed bytes and the time, so a test
//! can join both ends in memory through a [`Pipe`].
//!
//! The feature `netcode` adds encryption, `websocket` datagrams over a WebSocket, and `server` everything that a client does not need.

mod built_ins;
mod content;
mod link;
mod login;
mod mailbox;
mod mirror;
#[cfg(feature = "netcode")]
pub mod netcode;
mod pass;
#[cfg(feature = "server")]
mod replicate;
#[cfg(feature = "server")]
mod transport;
#[cfg(feature = "websocket")]
pub mod websocket;
pub mod wire;

pub use content::{CONTENT_BYTES_MAX, Content, ContentError, ContentHash, Layout, Schema};
pub use link::{Conditions, Pipe};
pub use login::{GuestLogin, Refusal, TokenGrant};
pub use mailbox::{MAIL_BYTES_MAX, Mailbox};
pub use mirror::{Event, Happening, Mirror, Own, PrivateValues, Replica};
pub use pass::Pass;
#[cfg(feature = "server")]
pub use {netcode::ClientId, replicate::*, transport::*};
