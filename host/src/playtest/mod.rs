//! Playing in a browser. The page is a thin view of a real client, which runs here behind a simulated link.
//!
//! ```text
//! tab -> WebSocket task -> intents -> player's thread -> link -> UDP -> the server
//! tab <- WebSocket task <- mailbox <- player's thread
//! ```

mod aim;
mod character;
mod chat;
mod frame;
mod intent;
mod mailbox;
mod notice;
mod player;
pub(crate) mod socket;
mod spectacle;
pub(crate) mod state;
mod tooltip;
