//! Compiles a folder as the next version of a running game.

use std::sync::Arc;

use super::changes;
use super::folder::Folder;
use super::problem::Errors;
use crate::Game;

/// The next version of a running game.
#[derive(Clone, Debug, PartialEq)]
pub struct Reloaded {
    /// The new game, with the running one's `tick_hz`. A space whose map is unchanged has the same `Arc` of it, but
    /// its index moves as others come and go.
    pub game: Game,
    /// What differs, in the designer's terms: `frostbolt.cooldown_ms 1500 -> 1200`. Empty if nothing does.
    pub changes: Vec<String>,
    /// The settings that differ but cannot change under a running game. Only `tick_hz` is such.
    pub needs_restart: Vec<String>,
}

pub fn reload(running: &Game, folder: Folder<'_>) -> Result<Reloaded, Errors> {
    let mut game = super::compile(folder, &running.extensions, Some(running))?;
    keep_equal_maps(running, &mut game);
    let tick_hz = std::mem::replace(&mut game.settings.tick_hz, running.settings.tick_hz);
    let needs_restart = Vec::from_iter((tick_hz != running.settings.tick_hz).then(|| "tick_hz".to_owned()));
    Ok(Reloaded { changes: changes::between(running, &game), game, needs_restart })
}

/// A save that only paints the scenery must not disturb those who play there.
fn keep_equal_maps(running: &Game, game: &mut Game) {
    for space in &mut game.spaces {
        if let Some(old) = running.space(&space.name).map(|old| &old.map)
            && !Arc::ptr_eq(old, &space.map)
            && *old == space.map
        {
            old.origin.set_source(space.map.origin.source());
            space.map = old.clone();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_map_is_parsed_once_for_each_text_that_it_has() {
        let folder = tempfile::tempdir().unwrap();
        Game::write_built_in(folder.path()).unwrap();
        let game = Game::load(folder.path()).unwrap();
        // Each parse makes a new source.
        let is_parsed_by_a_reload = || {
            let before = game.spaces[0].map.origin.source().unwrap();
            let after = game.reload(folder.path()).unwrap().game.spaces[0].map.origin.source().unwrap();
            !Arc::ptr_eq(&before, &after)
        };
        assert!(!is_parsed_by_a_reload());
        let arena = folder.path().join("maps/arena.tmx");
        fs::write(&arena, fs::read_to_string(&arena).unwrap() + "\n").unwrap();
        assert_eq!([is_parsed_by_a_reload(), is_parsed_by_a_reload()], [true, false]);
    }
}
