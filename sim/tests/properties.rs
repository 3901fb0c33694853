//! Seeded properties of a whole space: nothing overlaps, and the same commands give the same world.

use std::sync::Arc;

use glam::{DVec2, IVec2, ivec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tickwright_data::{Bounds, Game, Map, Shape, Start, UnitRow};
use tickwright_sim::*;

const KINDS: [(&str, u16, u16); 4] = [("man", 40, 600), ("rat", 5, 300), ("ogre", 130, 200), ("bolt", 30, 10_000)];

fn stage_on(map: Map) -> Stage {
    let row = |(id, radius_cm, speed_cm_per_s)| UnitRow { radius_cm, speed_cm_per_s, ..UnitRow::new(id) };
    Stage::new(Arc::new(Game::new(KINDS.map(row).into()).with_map("test", map)), 0)
}

/// Scattered tiles, thin slanted walls and triangles, with a start at one point.
fn rough_stage(random: &mut Pcg64Mcg) -> Stage {
    let row = |_| (0..40).map(|_| if random.random_bool(0.08) { '#' } else { '.' }).collect();
    let mut map = Map::from_rows(&(0..24).map(row).collect::<Vec<String>>());
    for corners in [2, 2, 2, 3, 3] {
        let centre_cm = ivec2(random.random_range(0..4000), random.random_range(0..2400));
        let corner = |_| centre_cm + ivec2(random.random_range(-400..400), random.random_range(-400..400));
        map.add_shape(Shape { points_cm: (0..corners).map(corner).collect(), closed: corners > 2 });
    }
    map.starts.push(Start { bounds: Bounds { min_cm: ivec2(2000, 1200), max_cm: ivec2(2000, 1200) }, team: None });
    stage_on(map)
}

fn spawn(kind: &str, team: Option<&str>) -> Command {
    Command::Spawn(Box::new(NewUnit { kind: kind.into(), team: team.map(Into::into), ..NewUnit::default() }))
}

/// A tick's worth of joining, leaving, and inputs that come early, late and in bursts.
fn play(space: &mut Space, random: &mut Pcg64Mcg) {
    let units: Vec<_> = space.world().resource::<Roster>().iter().collect();
    for &(unit, entity) in &units {
        let received = space.world().get::<InputQueue>(entity).unwrap().last_received();
        let lasting = (unit.0 * 7 + space.clock().tick / 20) as u16;
        let walk = match lasting % 3 {
            0 => Walk::To(ivec2(2000, 1200)),
            _ => Walk::Along(Heading::new(lasting.wrapping_mul(1571))),
        };
        for step in received + 1..=received + random.random_range(0..3) {
            let _ = space.apply(&Command::Input {
                unit,
                step,
                input: Input { walk, facing: Facing(lasting as u8), ..Input::default() },
            });
        }
        if random.random_ratio(1, 200) {
            space.apply(&Command::Remove(unit)).unwrap();
        }
    }
    for _ in units.len()..80 {
        if let Ok(unit) = space.apply(&spawn(KINDS[random.random_range(0..KINDS.len())].0, None)) {
            space.apply(&Command::Possess(unit)).unwrap();
        }
    }
    space.tick(&mut Untimed, |_, _| {});
}

fn bodies(space: &Space) -> Vec<(UnitId, IVec2, f64)> {
    let world = space.world();
    let read = |(unit, entity)| {
        (unit, world.get::<Position>(entity).unwrap().cm(), world.get::<Body>(entity).unwrap().radius_cm.into())
    };
    world.resource::<Roster>().iter().map(read).collect()
}

/// By brute force, with none of the world's own geometry.
fn assert_nothing_overlaps(space: &Space, faces: &[[IVec2; 2]], context: &str) {
    let bodies = bodies(space);
    for (index, &(unit, at_cm, radius_cm)) in bodies.iter().enumerate() {
        let at = at_cm.as_dvec2();
        for &(other, other_cm, other_radius_cm) in &bodies[..index] {
            let apart_cm = at.distance(other_cm.as_dvec2());
            assert!(apart_cm >= radius_cm + other_radius_cm, "{context}: {unit:?} overlaps {other:?}");
        }
        for [a, b] in faces.iter().map(|face| face.map(DVec2::from)) {
            let nearest = a.lerp(b, ((at - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0));
            assert!(at.distance(nearest) > radius_cm - 1e-6, "{context}: {unit:?} overlaps the wall {a} to {b}");
        }
    }
}

#[test]
fn nothing_ever_overlaps_or_gets_inside_a_wall() {
    for seed in 0..12 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let stage = rough_stage(&mut random);
        let map = stage.terrain.map().clone();
        let faces = map.wall_segments();
        let solid = map.solid_centres();
        let mut space = Space::new(&Rules::default(), stage, seed, 0);
        for tick in 0..200 {
            play(&mut space, &mut random);
            assert_nothing_overlaps(&space, &faces, &format!("seed {seed}, tick {tick}"));
            for (unit, at_cm, _) in bodies(&space).into_iter().filter(|body| body.2 > 71.0) {
                // A body this large covers the centre of the tile that it is on.
                let tile = map.tile_at(at_cm);
                assert!(!solid[(tile.y * 40 + tile.x) as usize], "seed {seed}: {unit:?} is inside a wall");
            }
        }
    }
}

#[test]
fn the_same_commands_give_the_same_world_also_across_a_save_and_load() {
    let rules = Rules::default();
    for seed in 0..8 {
        let stage = rough_stage(&mut Pcg64Mcg::seed_from_u64(seed));
        let mut runs = [(); 2].map(|()| (Space::new(&rules, stage.clone(), seed, 0), Pcg64Mcg::seed_from_u64(seed)));
        for tick in 0..150 {
            let before = runs[0].0.save();
            runs.iter_mut().for_each(|(space, random)| play(space, random));
            assert_ne!(runs[0].0.save(), before);
            assert!(runs[0].0.save() == runs[1].0.save(), "seed {seed}: the worlds part at tick {tick}");
            if tick % 40 == 17 {
                runs[1].0 = Space::load(&rules, stage.clone(), &runs[1].0.save()).unwrap();
            }
        }
    }
}

#[test]
fn a_damaged_or_foreign_save_is_refused() {
    let mut rules = Rules::default();
    let stage = stage_on(Map::open(10, 10));
    let mut space = Space::new(&rules, stage.clone(), 0, 0);
    space.apply(&spawn("man", None)).unwrap();
    let saved = space.save();
    let cut = SavedSpace { bytes: saved.bytes[..saved.bytes.len() - 3].into(), ..saved.clone() };
    assert!(matches!(Space::load(&rules, stage.clone(), &cut), Err(LoadError::Damaged(_))));
    rules.saved_resource::<Sightings>("more");
    assert!(matches!(Space::load(&rules, stage, &saved), Err(LoadError::OtherRules { .. })));
}

#[test]
fn a_crowd_fills_its_start_room_and_no_other() {
    let mut map = Map::from_rows(&["....#........"; 4]);
    map.starts.push(Start { bounds: Bounds { min_cm: ivec2(350, 200), max_cm: ivec2(350, 200) }, team: None });
    let faces = map.wall_segments();
    let mut space = Space::new(&Rules::default(), stage_on(map), 0, 0);
    let refusal = std::iter::repeat_with(|| space.apply(&spawn("man", None))).find_map(Result::err);
    assert_eq!(refusal, Some(CommandError::NoRoom));
    assert!(bodies(&space).len() >= 16 && bodies(&space).iter().all(|(_, at_cm, _)| at_cm.x < 400));
    assert_nothing_overlaps(&space, &faces, "a full room");
}

#[test]
fn without_a_start_players_spread_over_the_largest_region() {
    let mut space = Space::new(&Rules::default(), stage_on(Map::from_rows(&["......#............"; 12])), 0, 0);
    for _ in 0..40 {
        space.apply(&spawn("man", None)).unwrap();
    }
    let in_columns = |x_cm: std::ops::Range<i32>| bodies(&space).iter().filter(|it| x_cm.contains(&it.1.x)).count();
    assert_eq!(in_columns(0..700), 0);
    assert!((12..=28).contains(&in_columns(700..1300)));
}

#[test]
fn a_team_appears_at_its_own_start() {
    let mut map = Map::open(50, 10);
    for (x_cm, team) in [(500, Some("red")), (2500, None), (4500, Some("blue"))] {
        map.starts.push(Start {
            bounds: Bounds { min_cm: ivec2(x_cm, 100), max_cm: ivec2(x_cm, 900) },
            team: team.map(Into::into),
        });
    }
    let mut space = Space::new(&Rules::default(), stage_on(map), 0, 0);
    for team in [Some("blue"), Some("red"), Some("green")] {
        space.apply(&spawn("man", team)).unwrap();
    }
    assert_eq!(bodies(&space).iter().map(|(_, at_cm, _)| at_cm.x).collect::<Vec<_>>(), [4500, 500, 2500]);
}
