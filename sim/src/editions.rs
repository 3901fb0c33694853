//! The tables in force, and the earlier ones that something under way still goes by.

use std::{collections::BTreeMap, sync::Arc};

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_data::{Game, Tables};

/// Every reload makes a new edition. A cast, projectile or buff remembers the one that it began with.
#[derive(Resource, Serialize, Deserialize)]
pub struct Editions {
    number: u32,
    tables: Arc<Tables>,
    grace_ms: u32,
    earlier: BTreeMap<u32, Arc<Tables>>,
}

impl Editions {
    pub(crate) fn new(game: &Game) -> Self {
        Self { number: 0, tables: game.tables.clone(), grace_ms: game.settings.grace_ms, earlier: BTreeMap::new() }
    }

    /// The tables in force.
    pub fn tables(&self) -> &Arc<Tables> {
        &self.tables
    }

    /// How many reloads there have been.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// How many earlier editions are still kept.
    pub fn earlier_count(&self) -> usize {
        self.earlier.len()
    }

    pub(crate) fn grace_ms(&self) -> u32 {
        self.grace_ms
    }

    #[inline]
    pub(crate) fn get(&self, number: u32) -> &Arc<Tables> {
        if number == self.number { &self.tables } else { &self.earlier[&number] }
    }

    pub(crate) fn publish(&mut self, game: &Game) {
        self.earlier.insert(self.number, std::mem::replace(&mut self.tables, game.tables.clone()));
        (self.number, self.grace_ms) = (self.number + 1, game.settings.grace_ms);
    }

    pub(crate) fn keep_only(&mut self, is_in_use: impl Fn(u32) -> bool) {
        self.earlier.retain(|&number, _| is_in_use(number));
    }
}
