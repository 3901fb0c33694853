//! A seeded brawl with the built-in game's skills: it repeats exactly, and bodies keep their distance.

use std::{fs, sync::Arc};

use glam::{DVec2, IVec2, ivec2};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64Mcg;
use tickwright_data::{Game, Map};
use tickwright_sim::*;

const FIGHTER_COUNT: usize = 24;
const RELOAD_TICK: u64 = 250;

/// The built-in game in a small room with pillars, and an edit of it that resizes units and changes their buffs.
fn game_and_edit() -> (Game, Game) {
    let folder = tempfile::tempdir().unwrap();
    Game::write_built_in(folder.path()).unwrap();
    let game = Game::built_in();
    for (file, old, new) in [
        ("units.csv", "warrior,1200,100,15,6,0.4", "warrior,700,100,15,7,0.7"),
        ("units.csv", ",aura,", ",lifesteal,"),
        ("buffs.csv", "1000,poison_tick", "300,poison_tick"),
        ("effects.csv", "circle 3", "circle 5"),
    ] {
        let text = fs::read_to_string(folder.path().join(file)).unwrap();
        assert!(text.contains(old), "{file} lacks {old}");
        fs::write(folder.path().join(file), text.replace(old, new)).unwrap();
    }
    let edit = game.reload(folder.path()).unwrap().game;
    let row = |y| (0..20).map(|x| if x % 7 == 5 && y % 6 > 3 { '#' } else { '.' }).collect();
    (game.with_map("room", Map::from_rows(&(0..15).map(row).collect::<Vec<String>>())), edit)
}

fn random_input(space: &Space, units: &[UnitId], random: &mut Pcg64Mcg) -> Input {
    let skills: Vec<_> = space.world().resource::<Editions>().tables().skills.iter().map(|(id, _)| id).collect();
    let target = *units.choose(random).unwrap();
    let heading = Heading::new(random.random());
    let target_cm = space.entity(target).map_or(IVec2::ZERO, |it| space.world().get::<Position>(it).unwrap().cm());
    let aim = match random.random_range(0..10) {
        0 => Aim::Direction(heading),
        1 => Aim::Point(ivec2(random.random_range(-500..2500), random.random_range(-500..2000))),
        2 => Aim::Unit(target, [IVec2::MIN, IVec2::MAX][random.random_range(0..2)]),
        _ => Aim::Unit(target, target_cm),
    };
    let order = match random.random_range(0..40) {
        0 => Some(Order::Cancel),
        1..12 => skills.choose(random).copied().map(Order::Cast),
        _ => None,
    };
    let heard_lag = random.random_range(0..12);
    let view_lag_quarters = random.random();
    Input { walk: Walk::Along(heading), facing: Facing(random.random()), order, aim, heard_lag, view_lag_quarters }
}

fn join(space: &mut Space, random: &mut Pcg64Mcg) {
    let skills = space.world().resource::<Editions>().tables().skills.iter().map(|(id, _)| id).collect();
    let new = NewUnit {
        kind: ["warrior", "mage", "healer"].choose(random).unwrap().to_string(),
        team: [Some("red"), Some("blue"), None].choose(random).unwrap().map(Into::into),
        loadout: Loadout { skills: Some(skills), buffs: Vec::new() },
        ..NewUnit::default()
    };
    if let Ok(unit) = space.apply(&Command::Spawn(Box::new(new))) {
        space.apply(&Command::Possess(unit)).unwrap();
    }
}

/// Plays one tick, and gives the number who died in it.
fn play(space: &mut Space, edit: &Game, random: &mut Pcg64Mcg) -> usize {
    let world = space.world();
    let (units, received): (Vec<_>, Vec<_>) = (world.resource::<Roster>().iter())
        .filter_map(|(unit, entity)| Some((unit, world.get::<InputQueue>(entity)?.last_received())))
        .unzip();
    for (&unit, received) in units.iter().zip(received) {
        for step in received + 1..=received + random.random_range(0..3) {
            let input = random_input(space, &units, random);
            // One that is too far ahead is refused.
            let _ = space.apply(&Command::Input { unit, step, input });
        }
        if random.random_ratio(1, 1000) {
            space.apply(&Command::Remove(unit)).unwrap();
        }
    }
    (units.len()..FIGHTER_COUNT).for_each(|_| join(space, random));
    if space.clock().tick == RELOAD_TICK {
        space.reload(edit);
    }
    let mut deaths = 0;
    space.tick(&mut Untimed, |world, _| deaths = world.resource::<EventBuffer>().of::<Died>().count());
    deaths
}

/// By brute force, with none of the world's own geometry.
fn assert_standing_bodies_are_apart(space: &Space, faces: &[[IVec2; 2]], context: &str) {
    let world = space.world();
    let standing: Vec<_> = (world.resource::<Roster>().iter())
        .map(|(unit, entity)| (unit, world.entity(entity)))
        .filter(|(_, it)| it.get::<Actor>().is_some_and(Actor::is_solid))
        .map(|(unit, it)| (unit, it.get::<Position>().unwrap().cm().as_dvec2(), it.get::<Body>().unwrap().radius_cm))
        .collect();
    for (index, &(unit, at_cm, radius_cm)) in standing.iter().enumerate() {
        for &(other, other_cm, other_radius_cm) in &standing[..index] {
            let touching_cm = f64::from(radius_cm + other_radius_cm);
            assert!(at_cm.distance(other_cm) >= touching_cm, "{context}: {unit:?} overlaps {other:?}");
        }
        for [a, b] in faces.iter().map(|face| face.map(DVec2::from)) {
            let nearest_cm = a.lerp(b, ((at_cm - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0));
            assert!(at_cm.distance(nearest_cm) > f64::from(radius_cm) - 1e-6, "{context}: {unit:?} overlaps a wall");
        }
    }
}

#[test]
fn a_brawl_repeats_exactly_across_saves_and_a_reload_and_no_standing_body_overlaps() {
    let ((game, edit), rules) = (game_and_edit(), Rules::default());
    let stage = Stage::new(Arc::new(game), 0);
    let faces = stage.terrain.map().wall_segments();
    for seed in 0..4 {
        let mut runs = [(); 2].map(|()| (Space::new(&rules, stage.clone(), seed, 0), Pcg64Mcg::seed_from_u64(seed)));
        let mut death_count = 0;
        for tick in 0..700 {
            let context = format!("seed {seed}, tick {tick}");
            death_count += runs.each_mut().map(|(space, random)| play(space, &edit, random))[0];
            assert_standing_bodies_are_apart(&runs[0].0, &faces, &context);
            if tick % 23 == 0 {
                let saved = runs[1].0.save();
                assert!(runs[0].0.save() == saved, "{context}: the worlds have parted");
                runs[1].0 = Space::load(&rules, stage.clone(), &saved).unwrap();
            }
        }
        assert!(death_count >= 5, "seed {seed}: only {death_count} died");
    }
}
