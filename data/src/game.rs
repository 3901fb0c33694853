//! The compiled game: settings, tables and spaces.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Map, UnitRow};

const DEFAULT_TICK_HZ: u32 = 30;
const OPEN_FIELD_NAME: &str = "field";
const OPEN_FIELD_SIDE_M: u32 = 200;

/// Everything that a game's files say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Game {
    /// What holds for the whole game.
    pub settings: Settings,
    /// The kinds of unit, sorted by id.
    pub units: Vec<UnitRow>,
    /// The places to play in, sorted by name. Never empty.
    pub spaces: Vec<SpaceDef>,
}

/// The contents of `game.toml`, with defaults filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Ticks a second.
    pub tick_hz: u32,
    /// The name of the space where new players appear.
    pub first_space: String,
    /// The id of the unit that players get.
    pub player_unit: String,
    /// The view of spaces that do not set their own.
    pub view: View,
}

/// A map under a name, from which the server makes a world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpaceDef {
    /// The map's file name without its extension.
    pub name: String,
    /// The ground and its walls.
    pub map: Arc<Map>,
    /// How far players see here.
    pub view: View,
}

/// The interest grid, which decides whom a player hears about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    /// The side of a cell.
    pub cell_cm: i32,
    /// The rings of cells seen around a player's own: 1 is 3 x 3 cells.
    pub reach_cells: i32,
}

impl Default for View {
    fn default() -> Self {
        Self { cell_cm: 3_200, reach_cells: 1 }
    }
}

impl Game {
    /// A game with default settings on the open field, in which players get the first of `units`.
    pub fn new(mut units: Vec<UnitRow>) -> Self {
        let player_unit = units.first().map(|unit| unit.id.clone()).unwrap_or_default();
        units.sort_by(|a, b| a.id.cmp(&b.id));
        let settings =
            Settings { tick_hz: DEFAULT_TICK_HZ, first_space: String::new(), player_unit, view: View::default() };
        Self { settings, units, spaces: Vec::new() }
            .with_map(OPEN_FIELD_NAME, Map::open(OPEN_FIELD_SIDE_M, OPEN_FIELD_SIDE_M))
    }

    /// The same game with `map` as its only space, under the game's default view.
    #[must_use]
    pub fn with_map(mut self, name: &str, map: Map) -> Self {
        self.settings.first_space = name.to_owned();
        self.spaces = vec![SpaceDef { name: name.to_owned(), map: Arc::new(map), view: self.settings.view }];
        self
    }

    /// Where the row with this id is in [`units`](Self::units).
    pub fn unit_index(&self, id: &str) -> Option<usize> {
        self.units.binary_search_by(|unit| unit.id.as_str().cmp(id)).ok()
    }

    /// Where the space of this name is in [`spaces`](Self::spaces).
    pub fn space_index(&self, name: &str) -> Option<usize> {
        self.spaces.binary_search_by(|space| space.name.as_str().cmp(name)).ok()
    }
}
