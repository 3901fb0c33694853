//! The compiled game: settings, tables and spaces.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Extensions, GameOrigin, Map, Table, Tables, UnitRow, decoded};

const DEFAULT_TICK_HZ: u32 = 30;
const DEFAULT_GRACE_MS: u32 = 250;
const OPEN_FIELD_NAME: &str = "field";
const OPEN_FIELD_SIDE_M: u32 = 200;

/// Everything that a game's files say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Game {
    /// What holds for the whole game.
    pub settings: Settings,
    /// Units, skills, effects, buffs, behaviours and levels.
    pub tables: Arc<Tables>,
    /// The places to play in, sorted by name. Never empty.
    pub spaces: Vec<SpaceDef>,
    /// What its files were compiled with, and its reloads will be.
    #[serde(skip)]
    pub extensions: Extensions,
    /// What it remembers of its files.
    #[serde(skip)]
    pub origin: GameOrigin,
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
    /// How long a change to a player's movement may wait for their client to hear of it.
    pub grace_ms: u32,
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
    /// Whether each party gets a copy of its own.
    pub is_instanced: bool,
    /// Whether players can harm each other here.
    pub is_pvp: bool,
}

impl SpaceDef {
    /// A space that is instanced if its map says so.
    pub(crate) fn new(name: &str, map: Arc<Map>, view: View) -> Self {
        Self { name: name.to_owned(), is_instanced: map.is_instanced, is_pvp: true, map, view }
    }

    /// Whether both describe the same world. It is quick if a reload has kept the map's `Arc`.
    pub fn is_same(&self, other: &Self) -> bool {
        self.name == other.name
            && self.view == other.view
            && (Arc::ptr_eq(&self.map, &other.map) || self.map == other.map)
    }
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
    pub fn new(units: Vec<UnitRow>) -> Self {
        let player_unit = units.first().map(|unit| unit.id.clone()).unwrap_or_default();
        Self::with_defaults(Tables { units: Table::new(units), ..Tables::default() }, player_unit)
    }

    pub(crate) fn with_defaults(tables: Tables, player_unit: String) -> Self {
        let settings = Settings {
            tick_hz: DEFAULT_TICK_HZ,
            first_space: OPEN_FIELD_NAME.into(),
            player_unit,
            grace_ms: DEFAULT_GRACE_MS,
            view: View::default(),
        };
        let field = Arc::new(Map::open(OPEN_FIELD_SIDE_M, OPEN_FIELD_SIDE_M));
        let spaces = vec![SpaceDef::new(OPEN_FIELD_NAME, field, settings.view)];
        Self {
            settings,
            tables: Arc::new(tables),
            spaces,
            extensions: Extensions::default(),
            origin: GameOrigin::default(),
        }
    }

    /// The same game with `map` as its only space, under the game's default view. Reloads keep it.
    ///
    /// Portals that lead out of the map are dropped. What is left may name things that the game lacks, which
    /// `check_links` finds.
    #[must_use]
    pub fn with_map(mut self, name: &str, mut map: Map) -> Self {
        map.portals.retain(|portal| portal.to == name);
        map.origin.is_given = true;
        self.settings.first_space = name.to_owned();
        self.spaces = vec![SpaceDef::new(name, Arc::new(map), self.settings.view)];
        self
    }

    #[cfg(feature = "files")]
    pub(crate) fn has_given_map(&self) -> bool {
        self.spaces.iter().any(|space| space.map.origin.is_given)
    }

    /// The space of this name.
    pub fn space(&self, name: &str) -> Option<&SpaceDef> {
        self.space_index(name).map(|index| &self.spaces[index])
    }

    /// Where the space of this name is in [`spaces`](Self::spaces).
    pub fn space_index(&self, name: &str) -> Option<usize> {
        self.spaces.binary_search_by(|space| space.name.as_str().cmp(name)).ok()
    }

    /// Checks the numbers that a client computes with, or names the part that is beyond its limits.
    pub fn check_limits(&self) -> Result<(), &'static str> {
        decoded::check_limits(self)
    }
}
