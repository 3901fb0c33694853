//! Reads the grids of the Moving AI pathfinding benchmarks: a few lines of header, `map`, and a row a line.

use glam::IVec2;

use crate::files::problem::{Errors, Place};
use crate::map::{DEFAULT_TILE_CM, SolidTiles};
use crate::{MAP_SIDE_TILES_MAX, Map};

/// `type`, `height`, `width` and `map`.
const HEADER_LINES: usize = 4;

pub fn read(text: &str, file: &Place, errors: &mut Errors) -> Option<Map> {
    let mut lines = (1..).zip(text.trim_end().lines().map(str::trim_end));
    let header: Vec<(u32, &str)> = lines.by_ref().take(HEADER_LINES).collect();
    if !matches!(header.as_slice(), [_, _, _, (_, "map")]) {
        errors.push(file.line(1).problem("a Moving AI grid starts with the lines `type`, `height`, `width` and `map`"));
        return None;
    }
    let [width, height] = ["width", "height"].map(|name| {
        let (line, text) =
            header.iter().find_map(|&(line, text)| Some((line, text.strip_prefix(name)?))).unwrap_or((1, ""));
        let side = text.trim().parse().ok().filter(|side| (1..=MAP_SIDE_TILES_MAX).contains(side));
        let message = format!("must be a whole number from 1 to {MAP_SIDE_TILES_MAX}");
        errors.check(side.ok_or_else(|| file.line(line).part(name).problem(message)))
    });
    let size = IVec2::new(width?, height?);

    let mut tiles = SolidTiles::new(size);
    let mut rows = 0;
    for (line, row) in lines {
        if errors.is_full() {
            return None;
        }
        let length = row.chars().count();
        if length != size.x as usize {
            errors.push(file.line(line).problem(format!("has {length} tiles, but the width is {}", size.x)));
        }
        for (x, _) in (0..).zip(row.chars()).filter(|(_, mark)| !matches!(mark, '.' | 'G')) {
            tiles.insert(IVec2::new(x, rows));
        }
        rows += 1;
    }
    if rows != size.y {
        let last_line = file.line(HEADER_LINES as u32 + rows as u32);
        errors.push(last_line.problem(format!("the grid ends after {rows} rows, but the height is {}", size.y)));
    }
    Some(Map::new(IVec2::ZERO, DEFAULT_TILE_CM, tiles))
}
