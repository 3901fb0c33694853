//! The game that ships in the program.

use std::collections::HashSet;
use std::path::Path;
use std::{fs, io};

use glam::{IVec2, ivec2};
use tickwright_data::{Bounds, Game, Gate, Map, Party, Portal, SpaceDef, Stat, UnitRow, Variable};

use crate::support::{grid, object, objects};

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
    let game = Game::built_in();
    let config = bincode::config::standard();
    let bytes = bincode::serde::encode_to_vec(&game, config).unwrap();
    assert_eq!(bincode::serde::decode_from_slice::<Game, _>(&bytes, config).unwrap().0, game);
}

fn overlap(a: Bounds, b: Bounds) -> bool {
    a.min_cm.cmple(b.max_cm).all() && b.min_cm.cmple(a.max_cm).all()
}

#[test]
fn every_portal_has_a_way_back_beside_where_it_comes_out() {
    let game = Game::built_in();
    let names: Vec<_> = game.spaces.iter().map(|space| (&*space.name, space.is_instanced)).collect();
    assert_eq!(names, [("arena", false), ("dungeon", true), ("keep", false), ("meadow", false), ("town", false)]);
    for space in &game.spaces {
        assert!(!space.map.portals.is_empty());
        for portal in &space.map.portals {
            let there = &game.space(&portal.to).unwrap().map;
            let arrival = portal.destination(there).unwrap();
            assert!(there.portals.iter().all(|other| !overlap(other.bounds, arrival)), "{portal:?}");
            let is_near = |back: &Portal| back.bounds.centre_cm().distance_squared(arrival.centre_cm()) < 1_200 * 1_200;
            assert!(there.portals.iter().any(|back| back.to == space.name && is_near(back)), "{portal:?}");
        }
    }
}

/// The tiles that can be walked to from a map's first start, with some gates closed.
fn reachable(map: &Map, closed: &[Gate]) -> HashSet<IVec2> {
    let solid = map.solid_centres();
    let size = map.size_tiles();
    let is_free = |tile: IVec2| {
        tile.cmpge(IVec2::ZERO).all()
            && tile.cmplt(size).all()
            && !solid[(tile.y * size.x + tile.x) as usize]
            && !closed.iter().any(|gate| gate.bounds.contains(map.tile_centre_cm(tile)))
    };
    let mut reached = HashSet::new();
    let mut pending = vec![map.tile_at(map.starts[0].bounds.centre_cm())];
    while let Some(tile) = pending.pop() {
        if is_free(tile) && reached.insert(tile) {
            pending.extend([IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| tile + step));
        }
    }
    reached
}

#[test]
fn every_place_can_be_reached_and_every_gate_bars_a_way() {
    for SpaceDef { name, map, .. } in Game::built_in().spaces {
        let open = reachable(&map, &[]);
        let portals = map.portals.iter().map(|portal| portal.bounds);
        let arrivals = map.marks.iter().filter(|(name, _)| name.starts_with("from_")).map(|(_, &bounds)| bounds);
        let areas = map.camps.iter().map(|camp| camp.bounds).chain(portals).chain(arrivals);
        let corners = map.camps.iter().flat_map(|camp| camp.patrol_cm.iter().copied());
        for at_cm in areas.map(Bounds::centre_cm).chain(corners) {
            assert!(open.contains(&map.tile_at(at_cm)), "{name}: {at_cm}");
        }
        for gate in &map.gates {
            let barred = reachable(&map, std::slice::from_ref(gate));
            assert!(barred.len() + 50 < open.len(), "{name}: {gate:?}");
            let is_reached = |at_cm| barred.contains(&map.tile_at(at_cm));
            assert!(gate.guards.iter().all(|&camp| is_reached(map.camps[camp].bounds.centre_cm())), "{name}: {gate:?}");
        }
    }
}

#[test]
fn only_horses_are_ridden_and_only_the_boss_resists_possession() {
    let tables = Game::built_in().tables;
    let those_for_whom = |skill: &str, share: f64| {
        let chance = tables.groups[tables.groups.find(skill).unwrap()].rows[0].chance.as_ref().unwrap();
        let share_of = |unit: &UnitRow| {
            chance.share.evaluate(|variable| {
                let is_read = |id| variable == Variable::Of(Party::Target, Stat::Attribute(id));
                unit.attributes.iter().find(|&&(id, _)| is_read(id)).map_or(0.0, |&(_, value)| value.into())
            })
        };
        Vec::from_iter(tables.units.iter().filter(|(_, unit)| share_of(unit) == share).map(|(_, unit)| &*unit.id))
    };
    assert_eq!((those_for_whom("ride", 1.0), those_for_whom("possess", 0.0)), (vec!["horse"], vec!["barrow_king"]));
}

#[test]
fn a_monster_has_a_tactic_for_each_of_its_skills_or_for_none() {
    let tables = Game::built_in().tables;
    for (_, unit) in tables.units.iter() {
        let tactics = unit.ai.map_or(&[][..], |ai| &tables.ais[ai].tactics);
        let has_tactic = |&skill: &_| tactics.iter().any(|tactic| tactic.skill == skill);
        assert!(tactics.is_empty() || unit.skills.iter().all(has_tactic), "{}", unit.id);
    }
}

#[test]
fn the_manuals_first_dungeon_goes_live_step_by_step() {
    let folder = tempfile::tempdir().unwrap();
    Game::write_built_in(folder.path()).unwrap();
    let mut game = Game::load(folder.path()).unwrap();
    let mut save = |name: &str, edit: &dyn Fn(String) -> String| {
        let path = folder.path().join(name);
        fs::write(&path, edit(fs::read_to_string(&path).unwrap_or_default())).unwrap();
        let reloaded = game.reload(folder.path()).unwrap();
        game = reloaded.game;
        reloaded.changes
    };
    assert_eq!(save("ai.csv", &|old| old + "vermin,6,8,,3,,30%"), ["ai: added vermin"]);
    assert_eq!(save("units.csv", &|old| old + "rat,90,,,,0.25,bite,,,,,,,vermin,,30"), ["units: added rat"]);
    let cellar = objects(&[
        object("type='start' width='5' height='9'", "", ""),
        object("type='camp' name='rats' x='10' width='5' height='9'", "unit=rat&count=4", ""),
        object("type='gate' x='20' width='1' height='10'", "guards=rats", ""),
        object("type='portal' x='28' width='2' height='9'", "to=town&at=square", ""),
    ]);
    let cellar = format!("<map width='30' height='10' tilewidth='1' tileheight='1'>{cellar}</map>");
    assert_eq!(save("maps/cellar.tmx", &|_| cellar.clone()), ["maps: added cellar"]);
    let portal = objects(&[object("type='portal' x='800' y='800' width='16' height='16'", "to=cellar", "")]);
    let with_portal = |old: String| old.replace("</map>", &format!("{portal}</map>"));
    assert_eq!(save("maps/arena.tmx", &with_portal), ["maps: changed arena (portals)"]);
}
