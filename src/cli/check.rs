//! `tickwright check`

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tickwright_data::{Game, Map, Problem, Settings, Tables};
use tickwright_server::GameCode;
use tickwright_sim::{Command, NewUnit, Space, Stage};
use tickwright_tools::draw_grid;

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

pub(super) fn run(code: &GameCode, Arguments { path, grid }: Arguments, output: Output) -> Result<()> {
    if let Some(file) = path.as_ref().filter(|path| !path.is_dir() && Map::is_map_file(path)) {
        let map = Map::load(file)?;
        if grid {
            return print_grid(&map, output);
        }
        return print_with_warnings(summarise(&map), || vec![describe(&map)], &map.warnings(), output);
    }
    let game = Arc::new(super::load_game(code, code.choose_folder(path).as_deref())?);
    if grid {
        ensure!(game.spaces.len() == 1, "--grid prints one map, and this game has several: name the map's file");
        return print_grid(&game.spaces[0].map, output);
    }
    let spaces = game.spaces.iter().map(|it| json!({ "name": it.name, "view": it.view, "map": summarise(&it.map) }));
    let mut compiled = game.tables.describe();
    compiled["settings"] = json!(game.settings);
    compiled["spaces"] = spaces.collect::<Value>();
    require_room(code, &game)?;
    let lines = || {
        let Tables { units, skills, buffs, groups, own, .. } = &*game.tables;
        let counts = [units.iter().len(), skills.iter().len(), groups.iter().len(), buffs.iter().len()];
        let units =
            format!("units: {}, skills: {}, effect groups: {}, buffs: {}", counts[0], counts[1], counts[2], counts[3]);
        let spaces = game.spaces.iter().map(|space| format!("space {}: {}", space.name, describe(&space.map)));
        let own = own.iter().map(|(name, table)| format!("{name}: {}", table.json_rows().len()));
        [units].into_iter().chain(own).chain(spaces).chain(["no errors".into()]).collect()
    };
    print_with_warnings(compiled, lines, &game.warnings(), output)
}

fn print_with_warnings(
    mut result: Value,
    lines: impl FnOnce() -> Vec<String>,
    warnings: &[Problem],
    output: Output,
) -> Result<()> {
    result["warnings"] = json!(warnings);
    output.print(&result, || warnings.iter().map(|warning| format!("warning: {warning}")).chain(lines()).collect())
}

/// A game that compiles can still have nowhere for a player to stand.
fn require_room(code: &GameCode, game: &Arc<Game>) -> Result<()> {
    let Settings { first_space, player_unit, .. } = &game.settings;
    let stage = Stage::new(game.clone(), game.space_index(first_space).unwrap_or_default());
    let player = NewUnit { kind: player_unit.clone(), ..NewUnit::default() };
    let joined = Space::new(&code.rules, stage, 0, 0).apply(&Command::Spawn(Box::new(player)));
    joined.map(drop).with_context(|| format!("{first_space}: a `{player_unit}` cannot join"))
}

fn print_grid(map: &Map, output: Output) -> Result<()> {
    let rows = draw_grid(map);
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
        "camps": map.camps,
        "portals": map.portals,
        "gates": map.gates,
    })
}

fn describe(map: &Map) -> String {
    let size = map.size_tiles();
    format!("{} x {} tiles, solid tile centres: {}, starts: {}", size.x, size.y, solid_count(map), map.starts.len())
}
