//! Each character's last save, and whose turn it is to be saved.

use std::{collections::HashMap, sync::Arc};

use super::document::Document;

/// Every character is saved this often, a few in each tick.
const SAVE_INTERVAL_S: u32 = 5;

#[derive(Default)]
pub(crate) struct LastSaves {
    /// Each character in the world as it was last captured from a whole world. A recovered one has none at first.
    pub documents: HashMap<String, Arc<Document>>,
    /// Routine saves go round the characters in order of name.
    pub last_in_turn: String,
    owed_saves: f32,
}

impl LastSaves {
    /// How many routine saves fall to this tick.
    pub fn take_due_count(&mut self, character_count: usize, tick_hz: u32) -> usize {
        self.owed_saves += character_count as f32 / (SAVE_INTERVAL_S * tick_hz) as f32;
        let due_count = self.owed_saves.trunc();
        self.owed_saves -= due_count;
        due_count as usize
    }
}
