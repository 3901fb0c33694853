//! Playing in a browser. The page is a thin view of a real client, which runs here behind a simulated link.
//!
//! ```text
//! tab -> WebSocket task -> intents -> client's thread -> link -> UDP -> the server
//! tab <- WebSocket task <- mailbox <- client's thread
//! ```

mod aim;
mod character;
mod chat;
mod client;
mod event;
mod frame;
mod intent;
mod mailbox;
mod names;
pub(crate) mod socket;
pub(crate) mod state;
mod tooltip;
mod visuals;
