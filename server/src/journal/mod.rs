//! The journal: everything that changed the worlds, in order, so that a crash or a replay can do it all again.
//!
//! ```text
//! tick thread -> a Page for each tick -> journal thread -> segment file, synced -> the store may write that tick
//!                                                       -> recording
//! ```
//!
//! A checkpoint begins each segment. Its spaces' images are spread over the ticks that follow, so that no one tick
//! pays for all of them. Once the last is on disk, the segments before are deleted.

mod file;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickwright_data::{Game, Tables};
use tickwright_sim::{Command, Tick};

pub use file::{FRAME_BYTES_MAX, Header, PageReader};

use crate::server::{Address, Change, ZoneId};

/// What one call of `Server::tick` did, and what was done since the one before. It is kept whole or not at all.
#[derive(Default, Serialize, Deserialize)]
pub struct Page {
    /// Counts pages. Writes to the store wait for theirs to be synced.
    pub mark: u64,
    pub entries: Vec<Entry>,
    /// With nobody in the world, it is not worth a sync.
    #[serde(skip)]
    pub is_worth_syncing: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Entry {
    /// Always the first of its page.
    Checkpoint(Box<Checkpoint>),
    Image(Box<Image>),
    /// Every space of the last checkpoint has had its image, or has closed.
    Covered,
    Reload(Arc<Game>),
    Open {
        zone: ZoneId,
        address: Address,
        seed: u64,
        tick: Tick,
    },
    Close(ZoneId),
    Command(ZoneId, Command),
    /// An `InputLog`'s bytes.
    Inputs(ZoneId, Vec<u8>),
    Ledger(Change),
    /// Every space ticked, and came to this.
    Tick {
        digest: u64,
    },
}

/// All of the server's lasting state but its spaces'.
#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    pub tick: Tick,
    pub game: Arc<Game>,
    pub ledger: Vec<u8>,
    pub zones: Vec<ZoneId>,
    pub opened_count: u64,
}

/// One space, as of this place in the journal.
#[derive(Serialize, Deserialize)]
pub struct Image {
    pub zone: ZoneId,
    pub address: Address,
    pub bytes: Vec<u8>,
    /// Absent for the tables in force, which nearly every space goes by alone.
    pub tables: Vec<Option<Arc<Tables>>>,
}

impl Page {
    pub fn is_checkpoint(&self) -> bool {
        matches!(self.entries.first(), Some(Entry::Checkpoint(_)))
    }

    pub fn covers(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry, Entry::Covered))
    }
}
