//! Skipping idle ticks, and saving over several ticks, give exactly what the plain ways do.

use std::sync::Arc;

use bevy_ecs::prelude::{Component, In, Res, ResMut, Resource};
use glam::{IVec2, ivec2};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use tickwright_data::{Bounds, Camp, Game, Map};
use tickwright_sim::*;

#[derive(Resource, Default, Serialize, Deserialize)]
struct Log(Vec<(Tick, u8)>);

#[derive(Component, Serialize, Deserialize)]
struct Mark(u8);

/// A game with every kind of rule that lets a space be idle.
fn rules() -> Rules {
    let mut rules = Rules::default();
    rules.saved_resource::<Log>("log").saved::<Mark>("mark");
    register::every(&mut rules, 7000, |clock: Res<Clock>, mut log: ResMut<Log>| log.0.push((clock.tick, 0)));
    register::on(&mut rules, |_: In<Died>, mut timers: Timers<u8>| _ = timers.start(1500, 1));
    register::timer(&mut rules, |In(it): In<u8>, clock: Res<Clock>, mut log: ResMut<Log>| log.0.push((clock.tick, it)));
    rules
}

fn units_with<T: Component>(space: &Space) -> Vec<UnitId> {
    let all = space.world().resource::<Roster>().iter().map(|(unit, _)| unit);
    all.filter(|&unit| space.get::<T>(unit).is_some()).collect()
}

/// One of the things that can reach a world from outside. Many are refused, as for a unit that is dead.
fn disturb(space: &mut Space, random: &mut Pcg64Mcg) {
    let &unit = units_with::<Health>(space).choose(random).unwrap();
    let near_cm = space.get::<Position>(unit).unwrap().cm();
    let entity = space.entity(unit).unwrap();
    let pick = |names: &[&str], random: &mut Pcg64Mcg| names.choose(random).unwrap().to_string();
    let command = match random.random_range(0..12) {
        0 => Command::Spawn(Box::new(NewUnit::at(&pick(&["wolf", "mage"], random), near_cm))),
        1 => Command::Buff(unit, pick(&["poisoned", "feared", "shielded", "stunned"], random)),
        2 => Command::RunGroup { unit, group: pick(&["totem", "ice_wall", "meteor", "lightning"], random), by: unit },
        3 => Command::Teleport(unit, near_cm + ivec2(300, 0)),
        4 => Command::Gate { name: "tomb_door".into(), is_open: random.random() },
        5 if units_with::<Health>(space).len() > 3 => Command::Remove(unit),
        6 => {
            space.world_mut().entity_mut(entity).insert(Mark(random.random()));
            return;
        }
        7 => {
            let marked = units_with::<Mark>(space).first().map(|&unit| space.entity(unit).unwrap());
            return marked.into_iter().for_each(|entity| _ = space.world_mut().entity_mut(entity).remove::<Mark>());
        }
        8 => return space.reload(&space.world().resource::<Stage>().game.clone()),
        _ => Command::Damage { unit, points: random.random_range(0..4000), by: unit },
    };
    _ = space.apply(&command);
}

/// Now and then a player comes to one of the monsters, and soon leaves.
fn come_and_go(space: &mut Space, random: &mut Pcg64Mcg) {
    match units_with::<InputQueue>(space).first() {
        Some(&player) if random.random_ratio(1, 40) => _ = space.apply(&Command::Remove(player)).unwrap(),
        None if random.random_ratio(1, 400) => {
            let near_cm = space.get::<Position>(*units_with::<Health>(space).choose(random).unwrap()).unwrap().cm();
            let new = NewUnit { character: Some(Character::default()), ..NewUnit::at("warrior", near_cm) };
            let player = space.apply(&Command::Spawn(Box::new(new))).unwrap();
            space.apply(&Command::Possess(player)).unwrap();
        }
        _ => {}
    }
}

#[test]
fn a_space_that_skips_its_idle_ticks_stays_equal_to_one_that_runs_them() {
    const TICKS: u64 = 3000;
    let (game, rules) = (Arc::new(Game::built_in()), rules());
    for (seed, name) in (0..8).zip(["dungeon", "dungeon", "dungeon", "town"].iter().cycle()) {
        let stage = Stage::new(game.clone(), game.space_index(name).unwrap());
        let mut runs = [(); 2].map(|()| (Space::new(&rules, stage.clone(), seed, 0), Pcg64Mcg::seed_from_u64(seed)));
        let mut skipped_count = 0;
        for tick in 0..TICKS {
            for (space, random) in &mut runs {
                come_and_go(space, random);
                if random.random_ratio(1, 50) {
                    disturb(space, random);
                }
            }
            let [(plain, _), (skipping, _)] = &mut runs;
            plain.tick(&mut Untimed, |_, _| {});
            if skipping.skip_tick_if_idle() {
                skipped_count += 1;
            } else {
                skipping.tick(&mut Untimed, |_, _| {});
            }
            assert!(plain.save().bytes == skipping.save().bytes, "{name}, seed {seed}: they part at tick {tick}");
        }
        assert!(name == &"town" || skipped_count > TICKS / 4, "seed {seed}: it skipped only {skipped_count} ticks");
    }
}

#[test]
fn a_cleared_dungeon_is_idle_unless_a_system_of_the_game_runs_in_every_tick() {
    let game = Arc::new(Game::built_in());
    let stage = Stage::new(game.clone(), game.space_index("dungeon").unwrap());
    let is_idle = |rules: &Rules| {
        let mut space = Space::new(rules, stage.clone(), 0, 0);
        units_with::<Health>(&space).into_iter().for_each(|unit| _ = space.apply(&Command::Remove(unit)).unwrap());
        (0..400).for_each(|_| space.tick(&mut Untimed, |_, _| {}));
        assert_eq!(units_with::<Barrier>(&space), [], "the death of their guards has opened the gates");
        (0..400).all(|_| space.skip_tick_if_idle())
    };
    assert_eq!([is_idle(&Rules::default()), is_idle(Rules::default().system(Phase::Act, || {}))], [true, false]);
}

#[test]
fn a_save_over_several_ticks_is_that_of_its_last_moment() {
    let rules = rules();
    let mut map = Map::open(300, 300);
    let bounds = Bounds { min_cm: IVec2::ZERO, max_cm: IVec2::splat(30_000) };
    let (unit, team) = ("wolf".into(), Camp::DEFAULT_TEAM.into());
    map.camps.push(Camp { name: None, bounds, unit, count: 200, team, patrol_cm: Vec::new(), is_patrol_a_loop: false });
    let stage = Stage::new(Arc::new(Game::built_in().with_map("wilds", map)), 0);
    for seed in 0..30 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut space = Space::new(&rules, stage.clone(), seed, 0);
        for unit in units_with::<Health>(&space).into_iter().step_by(10) {
            let entity = space.entity(unit).unwrap();
            space.world_mut().entity_mut(entity).insert(Mark(0));
        }
        let (mut save, mut step_count) = (GradualSave::default(), 0);
        let saved = loop {
            if let Some(saved) = space.continue_save(&mut save, 20) {
                break saved;
            }
            step_count += 1;
            disturb(&mut space, &mut random);
            (0..random.random_range(0..40)).for_each(|_| come_and_go(&mut space, &mut random));
            (0..random.random_range(0..4)).for_each(|_| space.tick(&mut Untimed, |_, _| {}));
        };
        assert!(step_count >= 5, "seed {seed}: it took {step_count} steps");
        assert!(saved.parts.concat() == space.save().bytes, "seed {seed}");
    }
}
