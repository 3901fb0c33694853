//! Reads a game's folder. Every reader adds what it finds wrong to one list and carries on, so that a designer
//! sees all problems at once.

mod built_in;
mod changes;
mod describe;
mod folder;
mod maps;
mod names;
mod problem;
mod reload;
mod settings;
mod sheet;
mod tables;
#[cfg(feature = "watch")]
mod watch;

use std::path::Path;
use std::sync::Arc;

use self::folder::Folder;
pub use self::problem::{Errors, Problem};
pub use self::reload::Reloaded;
use self::settings::Spaces;
#[cfg(feature = "watch")]
pub use self::watch::Watcher;
use crate::{Game, Map, SpaceDef, Tables};

impl Game {
    /// Compiles the game in a folder, or lists all that is wrong with it.
    pub fn load(folder: &Path) -> Result<Self, Errors> {
        compile(Folder::Disk(folder))
    }
}

impl Map {
    /// Compiles one Tiled map or Moving AI grid, or lists all that is wrong with it.
    pub fn load(file: &Path) -> Result<Self, Errors> {
        let mut errors = Errors::new();
        let map = maps::read(Folder::Disk(Path::new("")), file, &mut errors);
        errors.into_result(map)
    }

    /// Whether the path ends in `.tmx`, `.tmj`, `.json` or `.map`, in any letter case.
    pub fn is_map_file(path: &Path) -> bool {
        maps::Format::of(path).is_some()
    }
}

fn compile(folder: Folder<'_>) -> Result<Game, Errors> {
    let mut errors = Errors::new();
    let Some(files) = errors.check(folder.list(Path::new(""))) else { return Err(errors) };

    let mut game = tables::read(folder, &files, &Tables::default(), &mut errors);

    let maps = maps::read_all(folder, &files, &mut errors);
    if let Some(first) = maps.keys().next() {
        game.settings.first_space = first.clone();
        // A broken map still has a name for the settings to refer to. Its problems keep this stand-in from play.
        let space = |(name, map): (String, Option<Map>)| SpaceDef {
            name,
            map: Arc::new(map.unwrap_or_else(|| Map::open(1, 1))),
            view: game.settings.view,
        };
        game.spaces = maps.into_iter().map(space).collect();
    }

    settings::apply(folder, &files, &mut game, Spaces::All, &mut errors);
    errors.into_result(Some(game))
}
