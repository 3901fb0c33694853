//! Experience, levels, points and the skills that unlock.

use crate::rig::*;

fn experience(harness: &mut Harness, player: usize) -> u64 {
    harness.client(player).own().unwrap().get::<Progress>().unwrap().experience
}

#[test]
fn a_kill_is_shared_by_the_party_nearby_and_by_nobody_else() {
    let mut map = ground(60);
    map.camps.push(camp("wolf", 1, [25.0, 10.0]));
    let mut harness = alone(map, "mage", PERFECT);
    let [bea, cat] = ["bea", "cat"].map(|name| harness.join(Ticket::named(name), PERFECT));
    make_party(&mut harness, (0, "ada"), (bea, "bea"));
    let wolf = harness.all("wolf")[0];
    harness.unit(wolf).insert(Health(1));
    harness.cast(0, "frostbolt", Target::Unit(wolf));
    harness.run(ms(2000));
    assert_eq!([0, bea, cat].map(|player| experience(&mut harness, player)), [10, 10, 0]);
}

#[test]
fn the_party_nearby_gets_the_experience_of_a_poisoner_who_has_taken_a_portal() {
    let mut game = ring(["a", "b", "c"]);
    std::sync::Arc::make_mut(&mut game.spaces[0].map).camps.push(camp("boar", 1, [12.0, 16.0]));
    let mut harness = Harness::new(&app(), game, 1);
    let [ada, bea] = ["ada", "bea"].map(|name| harness.join(of_class(name, "healer"), PERFECT));
    make_party(&mut harness, (ada, "ada"), (bea, "bea"));
    let boar = harness.all("boar")[0];
    harness.unit(boar).insert(Health(45));
    harness.cast(ada, "poison", Target::Unit(boar));
    harness.run(ms(400));
    cross(&mut harness, ada, "b");
    assert!(harness.health(boar) > 0);
    harness.run(ms(4000));
    assert_eq!([ada, bea].map(|player| experience(&mut harness, player)), [0, 15]);
}

#[test]
fn a_level_unlocks_a_skill_and_gives_points_that_formulas_feel() {
    let mut harness = alone(ground(60), "mage", PERFECT);
    let (ada, tables) = (harness.own_id(0), harness.server.content().game.tables.clone());
    let frostbolt_damage = |harness: &mut Harness| {
        let dummy = harness.spawn("warrior", vec2(15.0, 10.0));
        harness.run(ms(2000));
        harness.cast(0, "frostbolt", Target::Unit(dummy));
        harness.run(ms(1000));
        let lost = 1200 - harness.health(dummy);
        harness.unit(dummy).despawn();
        lost
    };
    let (possess, at_first) = (tables.skills.find("possess").unwrap(), frostbolt_damage(&mut harness));
    harness.client(0).spend_point("power");
    harness.cast(0, "possess", Target::Own);
    harness.run(ms(200));
    let refusal = |event: &Event| if let Event::Happened(it) = event { it.get::<CastRefused>() } else { None };
    assert_eq!(harness.players[0].events.iter().find_map(refusal).unwrap().why, Refusal::Locked);
    assert_eq!(harness.notices(0), [Notice::Refused("there are no points to spend".into())]);

    harness.space().apply(&Command::GiveExperience(ada, tables.levels[2].experience)).unwrap();
    let by_level = frostbolt_damage(&mut harness);
    assert_eq!(harness.client(0).own().unwrap().get(), Some(Level(3)));
    assert!(harness.client(0).cooldown(possess).is_some());
    assert_eq!(harness.client(0).free_points(), tables.levels[2].points);
    (0..=tables.levels[2].points).for_each(|_| harness.client(0).spend_point("power"));
    let by_points = frostbolt_damage(&mut harness);
    assert!(at_first <= by_level && by_level < by_points, "{at_first}, {by_level}, {by_points}");
    assert_eq!((harness.client(0).free_points(), harness.notices(0).len()), (0, 1));
}
