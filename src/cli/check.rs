//! `tickwright check`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tickwright_data::{Game, Map};

use super::Output;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A game's folder, or a map's file [default: the built-in game]
    #[arg(value_name = "GAME|MAP")]
    path: Option<PathBuf>,
    /// Print the map: a row of # (solid) and . for each row of tile centres
    #[arg(long)]
    grid: bool,
}

pub(super) fn run(Arguments { path, grid }: Arguments, output: Output) -> Result<()> {
    if let Some(file) = path.as_ref().filter(|path| !path.is_dir() && Map::is_map_file(path)) {
        let map = Map::load(file)?;
        return if grid { print_grid(&map, output) } else { output.print(&summarise(&map), || vec![describe(&map)]) };
    }
    let game = path.map_or_else(|| Ok(Game::built_in()), |folder| Game::load(&folder))?;
    if grid {
        ensure!(game.spaces.len() == 1, "--grid prints one map, and this game has several: name the map's file");
        return print_grid(&game.spaces[0].map, output);
    }
    let spaces = game.spaces.iter().map(|it| json!({ "name": it.name, "view": it.view, "map": summarise(&it.map) }));
    let compiled = json!({ "settings": game.settings, "units": game.units, "spaces": spaces.collect::<Value>() });
    output.print(&compiled, || {
        let units = format!("units: {}", game.units.iter().map(|row| &*row.id).collect::<Vec<_>>().join(", "));
        let spaces = game.spaces.iter().map(|space| format!("space {}: {}", space.name, describe(&space.map)));
        [units].into_iter().chain(spaces).chain(["no errors".into()]).collect()
    })
}

fn print_grid(map: &Map, output: Output) -> Result<()> {
    let draw = |row: &[bool]| row.iter().map(|&is_solid| if is_solid { '#' } else { '.' }).collect();
    let rows: Vec<String> = map.solid_centres().chunks(map.size_tiles().x as usize).map(draw).collect();
    output.print(&rows, || rows.clone())
}

fn solid_count(map: &Map) -> usize {
    map.solid_centres().into_iter().filter(|&is_solid| is_solid).count()
}

fn summarise(map: &Map) -> Value {
    json!({
        "size_tiles": map.size_tiles(),
        "bounds_cm": map.bounds_cm(),
        "solid_tile_centres": solid_count(map),
        "starts": map.starts,
    })
}

fn describe(map: &Map) -> String {
    let size = map.size_tiles();
    format!("{} x {} tiles, solid tile centres: {}, starts: {}", size.x, size.y, solid_count(map), map.starts.len())
}
