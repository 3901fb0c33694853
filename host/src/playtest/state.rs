//! What all playtests share.

use std::{net::SocketAddr, sync::Arc};

use tokio::sync::Semaphore;

use crate::{content::live_content::LiveContent, login::tokens::TokenService};

/// Each playtest costs a thread and a full client.
pub(super) const PLAYTESTS_MAX: usize = 16;

/// What it takes to put a player in the game.
#[derive(Clone)]
pub(crate) struct Playtests {
    pub(super) tokens: Arc<TokenService>,
    pub(super) live_content: Arc<LiveContent>,
    /// The game's port, as seen from this machine.
    pub(super) server: SocketAddr,
    pub(super) permits: Arc<Semaphore>,
}

impl Playtests {
    pub fn new(tokens: Arc<TokenService>, live_content: Arc<LiveContent>, server: SocketAddr) -> Self {
        Self { tokens, live_content, server, permits: Arc::new(Semaphore::new(PLAYTESTS_MAX)) }
    }
}
