//! Maps and saves from other projects, which are read from `../shared` beside the workspace, if it is there.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use tickwright_data::Map;

use crate::support::game;

fn shared(subfolder: &str) -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(subfolder);
    if !folder.is_dir() {
        eprintln!("skipped: there is no {}", folder.display());
    }
    folder.is_dir().then_some(folder)
}

fn maps_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| maps_under(entry.unwrap().path())).collect(),
        Err(_) => Map::is_map_file(&path).then_some(path).into_iter().collect(),
    }
}

#[test]
fn every_map_loads() {
    for folder in ["maps", "paths"].into_iter().filter_map(shared) {
        let paths = maps_under(folder);
        assert!(!paths.is_empty());
        for path in paths {
            Map::load(&path).unwrap_or_else(|errors| panic!("{errors}"));
        }
    }
}

#[test]
fn solid_centres_match_the_known_counts() {
    let Some(maps) = shared("maps") else { return };
    let known = [
        ("tmw/maps/001-1.tmx", [140, 140], 14_864),
        ("tmw/maps/099-8.tmx", [403, 403], 94_900),
        ("tuxemon/mods/tuxemon/maps/cotton_town.tmx", [40, 40], 676),
        ("phaser/examples/post-1/assets/tilemaps/tuxemon-town.tmx", [40, 40], 691),
        ("phaser/examples/post-1/assets/tilemaps/tuxemon-town.json", [40, 40], 691),
        ("phaser/examples/post-5/assets/tilemaps/level.tmx", [47, 13], 256),
        ("workadventure/office.tmj", [31, 21], 285),
    ];
    for (path, size, solid) in known {
        let map = Map::load(&maps.join(path)).unwrap();
        let found = map.solid_centres().into_iter().filter(|&solid| solid).count();
        assert_eq!((map.size_tiles().to_array(), found), (size, solid), "{path}");
    }
}

/// The saved sheet's columns are not a unit's, so a header that renames them goes above its rows.
#[test]
fn text_saves_of_one_sheet_agree() {
    let Some(saves) = shared("saves") else { return };
    let load = |name: &str, delimiter: &str, damage_column: &str| {
        let header = format!("id,client.name,attr.slow,attr.cooldown,{damage_column},attr.formula,#broken,client.note");
        let encode = |text: String| match delimiter {
            "\t" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.into_bytes(),
        };
        let old_header = encode("id,name,slow,cooldown,damage,formula,broken,note".replace(',', delimiter));
        let saved = fs::read(saves.join(name)).unwrap();
        let rows = saved.strip_prefix(old_header.as_slice()).unwrap();
        // Two Chinese words are too few for a guess.
        let settings = b"encoding = 'gbk'".to_vec();
        game(&[("units.csv", [&encode(header.replace(',', delimiter)), rows].concat()), ("game.toml", settings)])
    };
    let clean = load("skills-utf8.csv", ",", "health").unwrap();
    let first = &clean.tables.describe()["units"]["1"];
    assert_eq!(json!([first["client.name"], first["health"], first["attr.slow"]]), json!(["寒冰箭", 1_200, 0.4]));
    assert_eq!(load("skills-gbk.csv", ",", "health").unwrap(), clean);
    assert_eq!(load("skills-utf16-tab.txt", "\t", "health").unwrap(), clean);
    assert_eq!(load("skills-de-semicolon.csv", ";", "#damage"), load("skills-utf8.csv", ",", "#damage"));
    let ambiguous = load("skills-de-semicolon.csv", ";", "health").unwrap_err().to_string();
    assert!(ambiguous.starts_with("units.csv:2: health: `1.200` is ambiguous"), "{ambiguous}");
}

#[test]
fn a_saved_workbook_has_the_header_of_its_text_saves() {
    let Some(saves) = shared("saves") else { return };
    let errors = game(&[("units.xlsx", fs::read(saves.join("skills.xlsx")).unwrap())]).unwrap_err();
    let unknown: Vec<&str> = errors.iter().filter_map(|problem| problem.column.as_deref()).collect();
    assert_eq!(unknown, ["name", "slow", "cooldown", "damage", "formula", "broken", "note"]);
}
