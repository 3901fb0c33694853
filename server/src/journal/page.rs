//! What the journal holds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickwright_data::Game;
use tickwright_sim::Tick;

use crate::{
    address::ZoneId,
    directory::DirectoryChange,
    storage::WriteChange,
    zones::{Image, ZoneChange},
};

/// Is to be called once its page is on disk.
pub type OnSynced = Box<dyn FnOnce() + Send>;

/// What one call of `Server::tick` did, and what was done since the one before. It is kept whole or not at all.
#[derive(Default, Serialize, Deserialize)]
pub struct Page {
    /// Counts pages. Writes to the store wait for theirs to be synced.
    pub mark: u64,
    pub(crate) entries: Vec<Entry>,
    /// With nobody in the world, it is not worth a sync.
    #[serde(skip)]
    pub is_worth_syncing: bool,
    /// Whether a commit, a transfer or a backend waits for it. Then it is synced at once.
    #[serde(skip)]
    pub is_urgent: bool,
    #[serde(skip)]
    pub on_synced: Vec<OnSynced>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Entry {
    /// Always the first of its page.
    Checkpoint(Box<Checkpoint>),
    Image(Box<Image>),
    /// Every zone of the last checkpoint has had its image, or has closed.
    Covered,
    Zones(ZoneChange),
    Directory(DirectoryChange),
    Writes(WriteChange),
    /// Every world ticked, and came to this.
    Tick {
        digest: u64,
    },
}

/// All of the server's lasting state but its worlds.
#[derive(Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub tick: Tick,
    pub game: Arc<Game>,
    /// The directory and the unconfirmed writes, encoded.
    pub parts: Vec<u8>,
    pub zones: Vec<ZoneId>,
    pub opened_count: u64,
}

impl Page {
    pub fn is_checkpoint(&self) -> bool {
        matches!(self.entries.first(), Some(Entry::Checkpoint(_)))
    }

    /// Whether the last checkpoint is complete with this page.
    pub fn covers(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry, Entry::Covered))
    }
}
