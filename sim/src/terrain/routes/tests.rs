//! A graph takes too long to build during a tick, so a unit of an unprepared size finds routes without one.

use std::sync::Arc;

use glam::ivec2;
use tickwright_data::{Game, Map, Shape, Table};

use crate::{Command, NewUnit, Position, Roster, Rules, Space, Stage, Untimed};

fn graph_count(stage: &Stage) -> usize {
    stage.terrain.routes.graphs.lock().unwrap().len()
}

fn with_radius(game: &Game, unit: &str, radius_cm: u16) -> Arc<Game> {
    let mut rows: Vec<_> = game.tables.units.iter().map(|(_, row)| row.clone()).collect();
    rows.iter_mut().find(|row| row.id == unit).unwrap().radius_cm = radius_cm;
    let mut game = game.clone();
    Arc::make_mut(&mut game.tables).units = Table::new(rows);
    Arc::new(game)
}

#[test]
fn a_pet_of_any_size_finds_its_way_and_the_tick_builds_no_graph() {
    let mut map = Map::open(30, 30);
    let points_cm = vec![ivec2(1400, 0), ivec2(1500, 0), ivec2(1500, 2000), ivec2(1400, 2000)];
    map.add_shape(Shape { points_cm, closed: true });
    let stage = Stage::new(Arc::new(Game::built_in().with_map("test", map)), 0);
    let graphs_before = graph_count(&stage);
    // A skill summons the first kind. Nothing summons the second.
    for kind in ["spirit_wolf", "bone_servant"] {
        let mut space = Space::new(&Rules::default(), stage.clone(), 1, 0);
        space.reload(&with_radius(&stage.game, "bone_servant", 57));
        let mut spawn = |new| space.apply(&Command::Spawn(Box::new(new))).unwrap();
        let master = spawn(NewUnit::at("healer", ivec2(2000, 1200)));
        let pet = spawn(NewUnit { summoner: Some(master), ..NewUnit::at(kind, ivec2(900, 1200)) });
        space.apply(&Command::Possess(master)).unwrap();
        let pet = space.world().resource::<Roster>().entity(pet).unwrap();

        let mut path_cm = Vec::new();
        for _ in 0..200 {
            space.tick(&mut Untimed, |_, _| {});
            path_cm.push(space.world().get::<Position>(pet).unwrap().cm());
        }
        assert!(path_cm.iter().any(|at_cm| at_cm.y > 2000) && path_cm[199].x > 1500, "{kind} did not walk round");
        assert_eq!(graph_count(&stage), graphs_before, "{kind}");
    }
}
