//! What monsters do, and that they do nothing while nobody sees them.

use tickwright::client::{CastEvent, Hit};

use crate::rig::*;

fn with_camps(side_m: u32, camps: impl IntoIterator<Item = Camp>) -> Map {
    let mut map = ground(side_m);
    map.camps.extend(camps);
    map
}

fn happened<E: tickwright::net::wire::Named>(player: &Player) -> Vec<E> {
    player.events.iter().filter_map(|event| if let Event::Happened(it) = event { it.get() } else { None }).collect()
}

fn apart_m(harness: &mut Harness, a: UnitId, b: UnitId) -> f32 {
    harness.at_m(a).distance(harness.at_m(b))
}

#[test]
fn a_pack_comes_together_and_surrounds_its_prey_instead_of_queueing() {
    let mut harness = alone(with_camps(60, [camp("wolf", 6, [30.0, 10.0])]), "warrior", BAD);
    harness.toughen("ada");
    harness.run(ms(3000));
    assert!(happened::<Hit>(&harness.players[0]).is_empty());
    harness.client(0).go_to(vec2(22.0, 10.0));
    harness.run(ms(9000));

    let (ada, wolves) = (harness.own_id(0), harness.all("wolf"));
    let mut angles: Vec<_> = wolves.iter().map(|&wolf| (harness.at_m(wolf) - harness.at_m(ada)).to_angle()).collect();
    angles.sort_by(f32::total_cmp);
    angles.push(angles[0] + std::f32::consts::TAU);
    assert!(angles.windows(2).all(|pair| pair[1] - pair[0] < std::f32::consts::PI), "{angles:?}");
    let hits = happened::<Hit>(&harness.players[0]);
    assert!(wolves.iter().all(|&wolf| hits.iter().any(|hit| hit.from == wolf)), "not all have bitten");
}

#[test]
fn a_boar_only_fights_back_and_goes_round_a_wall_to_do_so() {
    let mut map = with_camps(60, [camp("boar", 1, [16.0, 10.0])]);
    wall(&mut map, [0.0, 20.0], [18.0, 20.0]);
    let mut harness = alone(map, "mage", PERFECT);
    harness.run(ms(3000));
    let (ada, boar) = (harness.own_id(0), harness.all("boar")[0]);
    assert_eq!(harness.health(ada), 800);
    harness.cast(0, "frostbolt", Target::Unit(boar));
    harness.run(ms(1000));
    harness.space().apply(&Command::Teleport(ada, ivec2(800, 2300))).unwrap();
    assert!(harness.run_until(ms(9000), |harness| harness.health(ada) < 800));
    assert!(harness.at_m(boar).y > 20.0);
}

#[test]
fn past_its_leash_a_monster_goes_back_healed() {
    let mut harness = alone(with_camps(120, [camp("bandit", 1, [26.0, 10.0])]), "mage", PERFECT);
    harness.toughen("ada");
    let bandit = harness.all("bandit")[0];
    harness.cast(0, "frostbolt", Target::Unit(bandit));
    assert!(harness.run_until(ms(3000), |harness| harness.health(bandit) < 320));
    harness.client(0).go_to(vec2(10.0, 58.0));
    assert!(harness.run_until(ms(15_000), |harness| harness.at_m(bandit).y > 30.0));
    assert!(harness.run_until(ms(15_000), |harness| harness.at_m(bandit).distance(vec2(26.0, 10.0)) < 2.0));
    assert_eq!(harness.health(bandit), 320);
}

#[test]
fn a_monster_turns_to_whoever_threatens_it_most() {
    let mut harness = alone(with_camps(60, [camp("guard", 1, [17.0, 10.0])]), "warrior", PERFECT);
    let mage = harness.join(Ticket { team: None, ..of_class("bea", "mage") }, PERFECT);
    ["ada", "bea"].iter().for_each(|name| harness.toughen(name));
    let (ada, bea, guard) = (harness.own_id(0), harness.own_id(mage), harness.all("guard")[0]);
    harness.space().apply(&Command::Teleport(bea, ivec2(1000, 2400))).unwrap();
    harness.run(ms(3000));
    assert!(apart_m(&mut harness, guard, ada) < 3.0);
    harness.cast(mage, "frostbolt", Target::Unit(guard));
    assert!(harness.run_until(ms(8000), |harness| apart_m(harness, guard, bea) < 3.0));
}

#[test]
fn an_archer_keeps_its_distance_a_shaman_heals_and_the_hurt_flee() {
    let camps = [camp("archer", 1, [21.0, 10.0]), camp("shaman", 1, [22.0, 12.0])];
    let mut harness = alone(with_camps(80, camps), "warrior", PERFECT);
    harness.toughen("ada");
    let (ada, archer, shaman) = (harness.own_id(0), harness.all("archer")[0], harness.all("shaman")[0]);
    harness.run(ms(5000));
    assert!(apart_m(&mut harness, archer, ada) > 7.0);
    assert!(happened::<Hit>(&harness.players[0]).iter().any(|hit| hit.from == archer && hit.to == ada));

    harness.unit(archer).insert(Health(100));
    harness.run(ms(4000));
    assert!(
        happened::<Hit>(&harness.players[0]).iter().any(|hit| hit.is_heal && (hit.from, hit.to) == (shaman, archer))
    );
    harness.unit(shaman).insert(Health(20));
    assert!(harness.run_until(ms(4000), |harness| apart_m(harness, shaman, ada) > 17.0));
}

#[test]
fn a_patrol_walks_there_and_back_and_a_wanderer_stays_about_its_home() {
    let corners_cm = vec![ivec2(3000, 3000), ivec2(4000, 3000), ivec2(4000, 4000)];
    let camps =
        [Camp { patrol_cm: corners_cm.clone(), ..camp("bandit", 2, [30.0, 30.0]) }, camp("boar", 1, [15.0, 40.0])];
    let mut harness = alone(with_camps(60, camps), "mage", PERFECT);
    let (bandit, boar, mut visited, mut strayed_m) = (harness.all("bandit")[1], harness.all("boar")[0], vec![], 0.0f32);
    harness.run_until(ms(30_000), |harness| {
        let at_m = harness.at_m(bandit);
        visited.extend(corners_cm.iter().position(|corner_cm| at_m.distance(corner_cm.as_vec2() / 100.0) < 2.0));
        strayed_m = strayed_m.max(harness.at_m(boar).distance(vec2(15.0, 40.0)));
        false
    });
    visited.dedup();
    assert!(visited.starts_with(&[0, 1, 2, 1, 0, 1, 2]), "{visited:?}");
    assert!((1.0..8.1).contains(&strayed_m), "{strayed_m}");
}

#[derive(Resource, Default)]
struct Told(Vec<(bool, UnitId)>);

fn note_sightings(sightings: Res<Sightings>, told: Option<ResMut<Told>>) {
    let changes =
        sightings.gained.iter().map(|&unit| (true, unit)).chain(sightings.lost.iter().map(|&unit| (false, unit)));
    if let Some(mut told) = told {
        told.0.extend(changes);
    }
}

#[test]
fn what_nobody_sees_sleeps_but_its_timers_come_due_and_systems_are_told() {
    let game = world([("a", with_camps(224, [camp("boar", 1, [200.0, 200.0])]))]);
    let mut harness = Harness::new(&app().system(Phase::Think, note_sightings), game, 1);
    harness.space().world_mut().init_resource::<Told>();
    harness.join(of_class("ada", "mage"), BAD);
    let (ada, boar) = (harness.own_id(0), harness.all("boar")[0]);
    harness.run(ms(20_000));
    assert!(harness.unit(boar).contains::<Asleep>() && harness.at_m(boar) == vec2(200.0, 200.0));

    harness.space().apply(&Command::Teleport(ada, ivec2(19_000, 20_000))).unwrap();
    harness.run(ms(1000));
    assert_eq!(harness.client(0).unit(boar).unwrap().get(), Some(MaxHealth(260)));
    harness.unit(boar).insert(Health(1));
    harness.cast(0, "frostbolt", Target::Unit(boar));
    assert!(harness.run_until(ms(3000), |harness| harness.health(boar) == 0));
    harness.space().apply(&Command::Teleport(ada, ivec2(1000, 1000))).unwrap();
    harness.run(ms(21_000));
    assert_eq!((harness.health(boar), harness.at_m(boar)), (260, vec2(200.0, 200.0)));
    assert!(harness.unit(boar).contains::<Asleep>());
    assert_eq!(harness.space().world().resource::<Told>().0, [(true, boar), (false, boar)]);
    harness.assert_agrees(0, "far from the boar");
}

#[test]
fn a_pet_follows_assists_and_expires() {
    let mut harness = alone(with_camps(80, [camp("boar", 1, [40.0, 40.0])]), "healer", PERFECT);
    let (ada, boar) = (harness.own_id(0), harness.all("boar")[0]);
    harness.space().apply(&Command::GiveExperience(ada, 100_000)).unwrap();
    harness.run(ms(200));
    harness.cast(0, "spirit_wolf", Target::Point(vec2(11.0, 11.0)));
    harness.run(ms(2000));
    let pet = harness.all("spirit_wolf")[0];
    harness.client(0).go_to(vec2(32.0, 32.0));
    harness.run(ms(7000));
    assert!(harness.at_m(ada) == vec2(32.0, 32.0) && apart_m(&mut harness, pet, ada) < 4.5);
    assert!(happened::<CastEvent>(&harness.players[0]).iter().all(|cast| cast.unit != pet));

    harness.cast(0, "slow", Target::Unit(boar));
    harness.run(ms(5000));
    let hits = happened::<Hit>(&harness.players[0]);
    assert!(hits.iter().any(|hit| (hit.from, hit.to) == (pet, boar)), "{hits:?}");
    assert!(harness.run_until(ms(120_000), |harness| harness.all("spirit_wolf").is_empty()));
}

#[test]
fn a_horde_gets_through_a_door_to_its_prey_within_the_budget_for_routes() {
    let mut map = with_camps(40, [camp("boar", 150, [28.0, 10.0])]);
    wall(&mut map, [18.0, 0.0], [18.0, 22.0]);
    wall(&mut map, [18.0, 25.0], [18.0, 40.0]);
    let mut game = world([("a", map)]);
    let tables = std::sync::Arc::make_mut(&mut game.tables);
    let eager = |(_, row): (_, &tickwright::data::AiRow)| tickwright::data::AiRow {
        aggro_cm: 3000,
        assist_cm: 5000,
        leash_cm: 9000,
        ..row.clone()
    };
    tables.ais = tickwright::data::Table::new(tables.ais.iter().map(eager).collect());
    let mut harness = Harness::new(&app(), game, 1);
    harness.join(of_class("ada", "warrior"), PERFECT);
    harness.toughen("ada");
    let ada = harness.own_id(0);
    for to_cm in [ivec2(2000, 300), ivec2(500, 1000)] {
        harness.space().apply(&Command::Teleport(ada, to_cm)).unwrap();
        harness.run(ms(700));
    }
    harness.run(ms(60_000));
    let through = harness.all("boar").into_iter().filter(|&boar| harness.at_m(boar).x < 18.0).count();
    assert!(through >= 145, "{through}");
}
