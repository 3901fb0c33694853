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
mod socket;
mod spectacle;
mod tooltip;

use std::{net::SocketAddr, sync::Arc};

use axum::{
    extract::WebSocketUpgrade,
    routing::{MethodRouter, get},
};
use tokio::sync::Semaphore;

use crate::{http::Mint, serve::Catalogue};

/// Each has a thread and a full client.
const PLAYTESTS_MAX: usize = 16;
/// From the tab. The longest is a few names.
const MESSAGE_BYTES_MAX: usize = 2 << 10;

/// What it takes to put a player in the game.
#[derive(Clone)]
pub(crate) struct Playtests {
    mint: Arc<Mint>,
    catalogue: Arc<Catalogue>,
    /// The game's port, as seen from this machine.
    server: SocketAddr,
    seats: Arc<Semaphore>,
}

impl Playtests {
    pub fn new(mint: Arc<Mint>, catalogue: Arc<Catalogue>, server: SocketAddr) -> Self {
        Self { mint, catalogue, server, seats: Arc::new(Semaphore::new(PLAYTESTS_MAX)) }
    }

    /// The WebSocket. Whoever reaches it can play as anyone, so it belongs behind the console's guard.
    pub fn route<S: Clone + Send + Sync + 'static>(self) -> MethodRouter<S> {
        get(async move |upgrade: WebSocketUpgrade| {
            let upgrade = upgrade.max_message_size(MESSAGE_BYTES_MAX).max_frame_size(MESSAGE_BYTES_MAX);
            upgrade.read_buffer_size(MESSAGE_BYTES_MAX).on_upgrade(|socket| socket::serve(socket, self))
        })
    }
}
