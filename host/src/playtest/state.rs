//! What all playtests share.

use std::{net::SocketAddr, sync::Arc};

use tokio::sync::Semaphore;

use crate::{content::catalogue::Catalogue, login::mint::Mint};

/// Each has a thread and a full client.
pub(super) const PLAYTESTS_MAX: usize = 16;

/// What it takes to put a player in the game.
#[derive(Clone)]
pub(crate) struct Playtests {
    pub(super) mint: Arc<Mint>,
    pub(super) catalogue: Arc<Catalogue>,
    /// The game's port, as seen from this machine.
    pub(super) server: SocketAddr,
    pub(super) seats: Arc<Semaphore>,
}

impl Playtests {
    pub fn new(mint: Arc<Mint>, catalogue: Arc<Catalogue>, server: SocketAddr) -> Self {
        Self { mint, catalogue, server, seats: Arc::new(Semaphore::new(PLAYTESTS_MAX)) }
    }
}
