//! An HTTP server with limits on time and size. It knows nothing of the game.

pub(crate) mod connection;
pub(crate) mod error;
pub(crate) mod extract;
mod field;
pub(crate) mod guard;
pub(crate) mod listener;
pub(crate) mod proxies;
