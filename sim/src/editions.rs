//! The tables in force, and the earlier ones that something under way still goes by.

use std::{collections::BTreeMap, sync::Arc};

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_data::{Action, Game, Tables};

/// Every reload makes a new edition. A cast, projectile or buff remembers the one that it began with.
#[derive(Resource, Serialize, Deserialize)]
pub struct Editions {
    number: u32,
    #[serde(skip)]
    tables: Arc<Tables>,
    grace_ms: u32,
    has_screens: bool,
    earlier: BTreeMap<u32, Earlier>,
}

/// Tables are saved apart from a world's bytes.
#[derive(Serialize, Deserialize)]
struct Earlier(#[serde(skip)] Arc<Tables>);

fn has_screens(game: &Game) -> bool {
    let mut rows = game.tables.groups.iter().flat_map(|(_, group)| &group.rows);
    rows.any(|row| matches!(row.action, Action::Screen { .. }))
}

impl Editions {
    pub(crate) fn new(game: &Game) -> Self {
        Self {
            number: 0,
            tables: game.tables.clone(),
            grace_ms: game.settings.grace_ms,
            has_screens: has_screens(game),
            earlier: BTreeMap::new(),
        }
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

    /// Whether any row raises a screen. Only then are homing projectiles followed tick by tick.
    pub(crate) fn has_screens(&self) -> bool {
        self.has_screens
    }

    #[inline]
    pub(crate) fn get(&self, number: u32) -> &Arc<Tables> {
        if number == self.number { &self.tables } else { &self.earlier[&number].0 }
    }

    pub(crate) fn publish(&mut self, game: &Game) {
        self.earlier.insert(self.number, Earlier(std::mem::replace(&mut self.tables, game.tables.clone())));
        (self.number, self.grace_ms) = (self.number + 1, game.settings.grace_ms);
        self.has_screens = has_screens(game);
    }

    /// For a world in which nothing goes by earlier tables.
    pub(crate) fn replace(&mut self, game: &Game) {
        *self = Self { number: self.number + 1, ..Self::new(game) };
    }

    pub(crate) fn all_tables(&self) -> Vec<Arc<Tables>> {
        self.earlier.values().map(|earlier| &earlier.0).chain([&self.tables]).cloned().collect()
    }

    /// Takes back what [`all_tables`](Self::all_tables) gave, if it is all there.
    pub(crate) fn fill_in(&mut self, all: &[Arc<Tables>]) -> Option<()> {
        let is_whole = all.len() == self.earlier.len() + 1;
        let slots = self.earlier.values_mut().map(|earlier| &mut earlier.0).chain([&mut self.tables]);
        is_whole.then(|| slots.zip(all).for_each(|(slot, tables)| *slot = tables.clone()))
    }

    pub(crate) fn keep_only(&mut self, is_in_use: impl Fn(u32) -> bool) {
        self.earlier.retain(|&number, _| is_in_use(number));
    }
}
