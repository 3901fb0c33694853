//! Finds a game's maps, and hands each to the reader of its format.

mod moving_ai;
mod source;
mod tiled;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::source::MapSource;
use self::source::Texts;
pub use self::tiled::Class;
use super::folder::{self, Folder, lowercase};
use super::names::{check_id, quoted};
use super::problem::{Errors, Place, panic_as_error};
use crate::{GAME_MAPS_BYTES_MAX, Game, MAP_BYTES_MAX, Map};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Tiled,
    MovingAi,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match lowercase(path.extension()).as_str() {
            "tmx" | "tmj" | "json" => Some(Self::Tiled),
            "map" => Some(Self::MovingAi),
            _ => None,
        }
    }
}

/// The folder `maps`, among the entries beside the tables.
pub fn folder_among(files: &[PathBuf]) -> Option<&Path> {
    folder::find(files, "maps")
}

/// The maps in `maps/`, by the name of their space. One that could not be read is there as `None`.
pub fn read_all(
    folder: Folder<'_>,
    files: &[PathBuf],
    collision_classes: &[String],
    running: Option<&Game>,
    errors: &mut Errors,
) -> BTreeMap<String, Option<Arc<Map>>> {
    let paths = folder_among(files).and_then(|maps| errors.check(folder.list(maps))).unwrap_or_default();
    let mut texts = Texts::new(folder);
    let mut compiled_bytes = 0;
    let mut unchecked = Vec::new();
    let mut first_paths = BTreeMap::new();
    let mut maps = BTreeMap::new();
    for path in paths.iter().filter(|path| Map::is_map_file(path)) {
        let file = Place::file(path);
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let unchanged = running.and_then(|running| Some(running.space(&name)?.map.clone())).filter(|map| {
            map.origin.source().is_some_and(|source| {
                source.path == *path && source.collision_classes == collision_classes && texts.are_as_in(&source)
            })
        });
        if unchanged.is_none() && is_part_of_a_map(folder, path) {
            continue;
        }
        errors.check(check_id(&name).map_err(|message| file.problem(message)));
        if let Some(first) = first_paths.insert(name.clone(), file.clone()) {
            errors.push(file.problem(format!(
                "{} is also the space {}; keep only one",
                first.file_name(),
                quoted(&name)
            )));
        }
        if compiled_bytes > GAME_MAPS_BYTES_MAX || errors.is_full() {
            maps.insert(name, None);
            continue;
        }
        let map = unchanged.or_else(|| {
            let earlier_error_count = errors.count();
            let map = Arc::new(read(folder, path, collision_classes, errors)?);
            if errors.count() == earlier_error_count {
                unchecked.push((map.clone(), file.clone()));
            }
            Some(map)
        });
        compiled_bytes += map.as_deref().map_or(0, Map::geometry_bytes);
        if compiled_bytes > GAME_MAPS_BYTES_MAX {
            errors.push(
                file.problem(format!("the maps are over the limit of {GAME_MAPS_BYTES_MAX} bytes once compiled")),
            );
            unchecked.clear();
        }
        maps.insert(name, map);
    }
    // This takes time for each tile, so it waits until the maps are known to be few enough.
    for (map, file) in unchecked {
        errors.check(map.check_limits().map_err(|message| file.problem(message)));
    }
    if maps.is_empty() {
        report_misplaced(folder, files, &paths, errors);
    }
    maps
}

/// A game whose only maps are in the wrong folder would silently play on the open field.
fn report_misplaced(folder: Folder<'_>, beside_tables: &[PathBuf], in_maps: &[PathBuf], errors: &mut Errors) {
    let nested: Vec<PathBuf> = in_maps.iter().flat_map(|path| folder.list(path).unwrap_or_default()).collect();
    let is_tiled_map = |path: &&PathBuf| matches!(lowercase(path.extension()).as_str(), "tmx" | "tmj");
    for path in beside_tables.iter().chain(&nested).filter(is_tiled_map) {
        errors.push(Place::file(path).problem("a map has to be directly in the folder `maps`"));
    }
}

/// Tiled saves tilesets and templates as `.json` too, and often beside the maps.
fn is_part_of_a_map(folder: Folder<'_>, path: &Path) -> bool {
    lowercase(path.extension()) == "json"
        && folder.read_text(path, MAP_BYTES_MAX).is_ok_and(|text| tiled::is_tileset_or_template(&text))
}

/// Compiles a map by itself.
pub fn load(file: &Path, collision_classes: &[String]) -> Result<Map, Errors> {
    panic_as_error(|| {
        let mut errors = Errors::new();
        let map = read(Folder::Disk(Path::new("")), file, collision_classes, &mut errors);
        let map = errors.into_result(map)?;
        map.check_limits().map_err(|message| Place::file(file).problem(message))?;
        Ok(map)
    })
}

fn read(folder: Folder<'_>, path: &Path, collision_classes: &[String], errors: &mut Errors) -> Option<Map> {
    let file = Place::file(path);
    let format =
        errors.check(Format::of(path).ok_or_else(|| file.problem("is not a .tmx, .tmj, .json or .map file")))?;
    let text = errors.check(folder.read_text(path, MAP_BYTES_MAX))?;
    let mut source = MapSource::new(path, &text, collision_classes);
    let map = match format {
        Format::Tiled => tiled::read(folder, path, &text, &mut source, errors),
        Format::MovingAi => moving_ai::read(&text, &file, errors),
    }?;
    map.origin.set_source(Some(Arc::new(source)));
    Some(map)
}
