//! The game that ships in the program.

use std::path::Path;

use glam::ivec2;
use tickwright_data::Game;

use crate::support::grid;

#[test]
fn the_embedded_game_is_the_one_in_assets() {
    let game = Game::built_in();
    assert_eq!(game, Game::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../assets/game")).unwrap());
    assert_eq!((game.settings.player_unit.as_str(), game.settings.first_space.as_str()), ("warrior", "arena"));
}

#[test]
fn the_arena_has_an_open_start_and_a_narrow_corridor() {
    let game = Game::built_in();
    let arena = &game.spaces[0].map;
    let rows = grid(arena);
    assert_eq!((arena.starts[0].min_cm, arena.starts[0].max_cm), (ivec2(5_200, 5_200), ivec2(7_600, 7_600)));
    assert!(rows[52..76].iter().all(|row| !row[52..76].contains('#')));
    let corridor: Vec<&str> = rows[18..21].iter().map(|row| &row[56..72]).collect();
    assert_eq!(corridor, ["#".repeat(16), ".".repeat(16), "#".repeat(16)]);
}
