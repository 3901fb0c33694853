//! A map as text, for `check` and the console.

use tickwright_data::Map;

/// A row of `#` (solid) and `.` for each row of tile centres.
pub fn draw_grid(map: &Map) -> Vec<String> {
    let draw = |row: &[bool]| row.iter().map(|&is_solid| if is_solid { '#' } else { '.' }).collect();
    map.solid_centres().chunks(map.size_tiles().x as usize).map(draw).collect()
}
