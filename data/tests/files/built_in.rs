//! The game that ships in the program.

use std::path::Path;
use std::{fs, io};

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
    assert_eq!(
        (arena.starts[0].bounds.min_cm, arena.starts[0].bounds.max_cm),
        (ivec2(5_200, 5_200), ivec2(7_600, 7_600))
    );
    assert!(rows[52..76].iter().all(|row| !row[52..76].contains('#')));
    let corridor: Vec<&str> = rows[18..21].iter().map(|row| &row[56..72]).collect();
    assert_eq!(corridor, ["#".repeat(16), ".".repeat(16), "#".repeat(16)]);
}

#[test]
fn it_is_written_for_excel_and_never_over_other_files() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("games/mine");
    Game::write_built_in(&folder).unwrap();
    assert_eq!(Game::load(&folder).unwrap(), Game::built_in());
    assert!(fs::read_to_string(folder.join("skills.csv")).unwrap().starts_with("\u{feff}id,"));
    assert_eq!(Game::write_built_in(parent.path()).unwrap_err().kind(), io::ErrorKind::DirectoryNotEmpty);
}

#[test]
fn it_survives_bincode_with_its_formulas() {
    let (game, config) = (Game::built_in(), bincode::config::standard());
    let bytes = bincode::serde::encode_to_vec(&game, config).unwrap();
    assert_eq!(bincode::serde::decode_from_slice::<Game, _>(&bytes, config).unwrap().0, game);
}
