//! Writes fixtures to a temporary folder, and loads them.

use std::fmt::Debug;
use std::fs;

use tempfile::TempDir;
use tickwright_data::{Errors, Game, Map};

pub fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    folder
}

pub fn game(files: &[(&str, impl AsRef<[u8]>)]) -> Result<Game, Errors> {
    Game::load(folder(files).path())
}

pub fn units(csv: impl AsRef<[u8]>) -> Result<Game, Errors> {
    game(&[("units.csv", csv)])
}

/// Loads the first of the files.
pub fn map(files: &[(&str, impl AsRef<[u8]>)]) -> Result<Map, Errors> {
    Map::load(&folder(files).path().join(files[0].0))
}

/// A map of 4 x 2 tiles of 10 pixels, whose body starts on line 2.
pub fn tmx(body: &str) -> String {
    format!("<map orientation='orthogonal' width='4' height='2' tilewidth='10' tileheight='10'>\n{body}\n</map>")
}

pub fn town(body: &str) -> Result<Map, Errors> {
    map(&[("town.tmx", tmx(body))])
}

pub fn layer(attributes: &str, csv: &str) -> String {
    format!("<layer width='4' height='2' {attributes}><data encoding='csv'>{csv}</data></layer>")
}

/// The same map as [`tmx`] in JSON, whose further fields start on line 2.
pub fn tmj(fields: &str) -> String {
    format!("{{\"width\":4,\"height\":2,\"tilewidth\":10,\"tileheight\":10,\n{}}}", fields.replace('\'', "\""))
}

pub fn grid(map: &Map) -> Vec<String> {
    let row = |row: &[bool]| row.iter().map(|&solid| if solid { '#' } else { '.' }).collect();
    map.solid_centres().chunks(map.size_tiles().x as usize).map(row).collect()
}

/// Asserts that there are these problems and no others. In a pattern, `*` stands for any text, as does its end.
#[track_caller]
pub fn assert_problems(result: Result<impl Debug, Errors>, patterns: &[&str]) {
    assert_lines(&result.unwrap_err().to_string(), patterns);
}

/// The same, for a game's warnings.
#[track_caller]
pub fn assert_warnings(game: &Game, patterns: &[&str]) {
    assert_lines(&Errors::from_iter(game.warnings()).to_string(), patterns);
}

#[track_caller]
fn assert_lines(report: &str, patterns: &[&str]) {
    assert_eq!(report.lines().count(), patterns.len(), "{report}");
    for (line, pattern) in report.lines().zip(patterns) {
        let (start, later) = pattern.split_once('*').unwrap_or((pattern, ""));
        assert!(line.strip_prefix(start).is_some_and(|rest| rest.contains(later)), "no `{pattern}` in:\n{report}");
    }
}

/// An object on one line. Its properties are written like `unit=wolf&count:int=3`.
pub fn object(attributes: &str, properties: &str, figure: &str) -> String {
    let property = |(key, value): (&str, &str)| {
        let (name, kind) = key.split_once(':').unwrap_or((key, "string"));
        format!("<property name='{name}' type='{kind}' value='{value}'/>")
    };
    let properties: String = properties.split('&').filter_map(|pair| pair.split_once('=')).map(property).collect();
    format!("<object {attributes}><properties>{properties}</properties>{figure}</object>")
}

/// A layer with each object on a line of its own, from the next line on.
pub fn objects(list: &[String]) -> String {
    format!("<objectgroup>\n{}</objectgroup>", list.join("\n"))
}

/// A tileset of one tile.
pub fn tileset(collides: bool) -> String {
    format!(
        "<tileset><tile id='0'><properties><property name='collides' value='{collides}'/></properties></tile></tileset>"
    )
}
