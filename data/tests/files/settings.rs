//! `game.toml`, and the spaces of a folder.

use tickwright_data::{Errors, Game, UnitRow, View};

use crate::support::{assert_problems, game, tmj, tmx, units};

fn with_settings(toml: &str) -> Result<Game, Errors> {
    let map = tmx("");
    game(&[("game.toml", toml), ("units.csv", "id\nwolf\nboar"), ("maps/town.tmx", &map), ("maps/cave.tmx", &map)])
}

#[test]
fn only_units_are_required() {
    assert_eq!(units("id\nwolf\nboar").unwrap(), Game::new(vec![UnitRow::new("wolf"), UnitRow::new("boar")]));
}

#[test]
fn the_first_map_by_name_and_the_first_row_are_the_defaults() {
    let settings = with_settings("").unwrap().settings;
    assert_eq!((settings.first_space.as_str(), settings.player_unit.as_str()), ("cave", "wolf"));
}

#[test]
fn a_space_overrides_only_the_keys_that_it_sets() {
    let toml = "\u{feff}tick_hz = 60\r\ngrace_ms = 0\nfirst_space = 'town'\nplayer_unit = 'boar'\n\
                [view]\ncell_m = 12.5\n[spaces.town.view]\nreach_cells = 2";
    let Game { settings, spaces, .. } = with_settings(toml).unwrap();
    assert_eq!((settings.tick_hz, settings.first_space.as_str(), settings.player_unit.as_str()), (60, "town", "boar"));
    assert_eq!(settings.grace_ms, 0);
    assert_eq!(spaces[0].view, View { cell_cm: 1_250, reach_cells: 1 });
    assert_eq!(spaces[1].view, View { cell_cm: 1_250, reach_cells: 2 });
}

#[test]
fn every_wrong_key_is_listed() {
    let toml = "tick_hz = 500\ntickhz = 30\nfirst_space = 'twon'\nplayer_unit = 'Wolf'\n\
                [view]\ncell_m = nan\nreach_cells = 1.5\n[spaces.caves]";
    let expected = [
        "game.toml:1: tick_hz: *10 to 128",
        "game.toml:2: tickhz: *`tick_hz`",
        "game.toml:3: first_space: *`town`",
        "game.toml:4: player_unit: *`wolf`",
        "game.toml:6: cell_m: *8 to 256",
        "game.toml:7: reach_cells: *whole",
        "game.toml:8: caves: *`cave`",
    ];
    assert_problems(with_settings(toml), &expected);
    assert_problems(with_settings("grace_ms = 1001"), &["game.toml:1: grace_ms: *0 to 1000"]);
}

#[test]
fn a_key_that_has_fallen_into_a_section_says_where_it_belongs() {
    let fallen = with_settings("[spaces.town]\nencoding = 'gbk'");
    assert_problems(fallen, &["game.toml:2: encoding: *above the first [section]"]);
}

#[test]
fn broken_toml_names_its_line() {
    assert_problems(with_settings("# rate\ntick_hz ="), &["game.toml:2: "]);
    assert_problems(with_settings(&format!("a = {}", "[".repeat(100_000))), &["game.toml:1: "]);
}

#[test]
fn all_files_are_reported_at_once_and_a_broken_map_keeps_its_name() {
    let files = [("game.toml", "first_space = 'a'\nx = 1"), ("units.csv", "id,mana\nwolf,-1"), ("maps/a.tmx", "<map")];
    assert_problems(game(&files), &["a.tmx:1: ", "game.toml:2: x: ", "units.csv:2: mana: "]);
}

#[test]
fn what_editors_leave_in_the_folder_is_ignored() {
    let files = [
        ("Units.CSV", "id\nwolf"),
        (".~lock.units.csv#", "x"),
        ("~$units.xlsx", "x"),
        ("lu20293.tmp", "x"),
        ("readme.txt", "\""),
        ("maps/._town.tmx", "x"),
        ("maps/tiles.json", r#"{"type":"tileset"}"#),
        ("maps/town.tmx", &tmx("")),
    ];
    assert_eq!(game(&files).unwrap().spaces.iter().map(|space| &space.name).collect::<Vec<_>>(), ["town"]);
}

#[test]
fn two_maps_cannot_share_a_name() {
    let files = [("units.csv", "id\nwolf"), ("maps/a.tmx", &tmx("")), ("maps/a.tmj", &tmj("'layers':[]"))];
    assert_problems(game(&files), &["a.tmx: a.tmj is also the space `a`"]);
}

#[test]
fn a_missing_folder_is_one_problem() {
    assert_problems(Game::load("no-such-game".as_ref()), &["no-such-game: cannot be read"]);
}
