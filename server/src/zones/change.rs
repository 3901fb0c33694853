//! What the journal records of zones.

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tickwright_data::{Game, Tables};
use tickwright_sim::{Command, Json, SavedParts, SavedSpace, Tick};

use crate::address::{Address, ZoneId};

#[derive(Serialize, Deserialize)]
pub(crate) enum ZoneChange {
    Open {
        zone: ZoneId,
        address: Address,
        parameters: Option<Json>,
        seed: u64,
        tick: Tick,
    },
    /// The realm starts afresh.
    OpenRealm {
        seed: u64,
    },
    Close(ZoneId),
    Command(ZoneId, Command),
    /// An `InputLog`'s bytes.
    Inputs(ZoneId, Vec<u8>),
    /// The world was changed directly, and has become this.
    Edited(Box<Image>),
    Reload(Arc<Game>),
}

/// One world, as of its place in the journal.
#[derive(Serialize, Deserialize)]
pub(crate) struct Image {
    pub zone: ZoneId,
    pub address: Address,
    /// Its bytes, which the tick has no time to join.
    parts: Vec<Bytes>,
    /// Absent for the tables in force, which nearly every space goes by alone.
    tables: Vec<Option<Arc<Tables>>>,
}

impl Image {
    pub(super) fn new(zone: ZoneId, address: Address, SavedParts { parts, tables }: SavedParts, game: &Game) -> Self {
        let unless_in_force = |tables| Some(tables).filter(|tables| !Arc::ptr_eq(tables, &game.tables));
        Self { zone, address, parts, tables: tables.into_iter().map(unless_in_force).collect() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.parts.concat()
    }

    pub(super) fn into_saved(self, game: &Game) -> SavedSpace {
        let bytes = self.bytes();
        let tables = self.tables.into_iter().map(|tables| tables.unwrap_or_else(|| game.tables.clone()));
        SavedSpace { bytes, tables: tables.collect() }
    }
}
