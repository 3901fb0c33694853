//! Compiles a folder as the next version of a running game.

use std::path::Path;

use super::folder::Folder;
use super::problem::Errors;
use super::settings::{self, Spaces};
use super::{changes, tables};
use crate::{Game, SpaceDef};

/// The next version of a running game.
#[derive(Clone, Debug, PartialEq)]
pub struct Reloaded {
    /// The new tables and settings, with the running game's spaces, `tick_hz` and view.
    pub game: Game,
    /// What differs, in the designer's terms: `frostbolt.cooldown_ms 1500 -> 1200`. Empty if nothing does.
    pub changes: Vec<String>,
    /// Which of `tick_hz` and `view` the files set differently from the running game.
    pub needs_restart: Vec<String>,
}

impl Game {
    /// Compiles a folder's tables and settings as the next version of this game. Maps are not read.
    ///
    /// Every name keeps its id. A new one gets the next id, and a deleted one is retired until it comes back.
    pub fn reload(&self, folder: &Path) -> Result<Reloaded, Errors> {
        reload(self, Folder::Disk(folder))
    }
}

pub fn reload(running: &Game, folder: Folder<'_>) -> Result<Reloaded, Errors> {
    let mut errors = Errors::new();
    let Some(files) = errors.check(folder.list(Path::new(""))) else { return Err(errors) };

    let mut game = tables::read(folder, &files, &running.tables, &mut errors);
    game.settings.first_space = running.settings.first_space.clone();
    game.spaces = running.spaces.iter().map(|space| SpaceDef { view: game.settings.view, ..space.clone() }).collect();
    settings::apply(folder, &files, &mut game, Spaces::Running, &mut errors);
    let mut game = errors.into_result(Some(game))?;

    let needs_restart = fixed_settings_that_differ(running, &game);
    game.settings.tick_hz = running.settings.tick_hz;
    game.settings.view = running.settings.view;
    game.spaces.clone_from(&running.spaces);
    Ok(Reloaded { changes: changes::between(running, &game), game, needs_restart })
}

fn fixed_settings_that_differ(old: &Game, new: &Game) -> Vec<String> {
    let a_space_differs = old.spaces.iter().zip(&new.spaces).any(|(old, new)| old.view != new.view);
    let settings = [
        ("tick_hz", old.settings.tick_hz != new.settings.tick_hz),
        ("view", old.settings.view != new.settings.view || a_space_differs),
    ];
    settings.into_iter().filter(|&(_, differs)| differs).map(|(name, _)| name.to_owned()).collect()
}
