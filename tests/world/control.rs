//! Riding a mount, and possessing a monster.

use crate::rig::*;

fn take(skill: &str, kind: &str) -> (Harness, UnitId, UnitId) {
    let mut harness = alone(ground(200), "mage", BAD);
    harness.join(Ticket::named("watcher"), BAD);
    let (ada, other) = (harness.own_id(0), harness.spawn(kind, vec2(10.0, 12.0)));
    harness.space().apply(&Command::GiveExperience(ada, 100_000)).unwrap();
    harness.run(ms(500));
    harness.cast(0, skill, Target::Unit(other));
    assert!(harness.run_until(ms(3000), |harness| harness.own_id(0) == other));
    harness.run(ms(500));
    harness.players[0].corrections_m.clear();
    (harness, ada, other)
}

#[test]
fn a_rider_predicts_the_horse_is_carried_by_it_and_gets_down_beside_it() {
    let (mut harness, ada, horse) = take("ride", "horse");
    let from_m = harness.at_m(horse);
    harness.client(0).walk(Vec2::Y);
    harness.run(ms(2000));
    harness.client(0).walk(Vec2::ZERO);
    harness.run(ms(1000));
    assert!((harness.at_m(horse).distance(from_m) - 20.0).abs() < 0.7);
    assert_eq!(harness.at_m(ada), harness.at_m(horse));
    assert_eq!(harness.client(1).unit(ada).unwrap().get(), Some(Stance::Carried));

    harness.client(0).request(&Request::LetGo);
    harness.run(ms(1000));
    assert_eq!((harness.own_id(0), harness.client(0).units().count()), (ada, 3));
    assert!(harness.at_m(ada).distance(harness.at_m(horse)) >= 1.0);
    harness.client(0).walk_to(vec2(30.0, 40.0));
    harness.run(ms(5000));
    assert_eq!(harness.at_m(ada), vec2(30.0, 40.0));
    assert!(harness.players[0].corrections_m.iter().all(|&correction_m| correction_m < 1.5));
}

#[test]
fn a_possessed_monster_fights_for_its_holder_until_the_time_is_up() {
    let (mut harness, ada, boar) = take("possess", "boar");
    let (stood_m, watcher) = (harness.at_m(ada), harness.own_id(1));
    let beside_watcher_m = harness.at_m(watcher) + Vec2::Y;
    harness.client(0).walk_to(beside_watcher_m);
    harness.run(ms(1500));
    harness.cast(0, "gore", Target::Unit(watcher));
    harness.run(ms(1500));
    assert!(harness.health(watcher) < 1200 && harness.at_m(ada) == stood_m);
    assert_eq!(harness.client(1).unit(boar).unwrap().side(), harness.client(1).unit(ada).unwrap().side());

    assert!(harness.run_until(ms(60_000), |harness| harness.own_id(0) == ada));
    assert!(!harness.unit(boar).contains::<Summoner>() && !harness.unit(boar).contains::<InputQueue>());
}

#[test]
fn whichever_of_the_two_goes_the_other_is_left_whole() {
    let (mut harness, ada, horse) = take("ride", "horse");
    harness.unit(horse).despawn();
    harness.run(ms(1000));
    harness.client(0).walk_to(vec2(20.0, 20.0));
    harness.run(ms(4000));
    assert_eq!((harness.own_id(0), harness.at_m(ada)), (ada, vec2(20.0, 20.0)));

    let (mut harness, _, horse) = take("ride", "horse");
    harness.server.kick("ada", "goodbye");
    harness.run(ms(2000));
    assert!(
        harness.unit(horse).get::<Health>() == Some(&Health(1500)) && !harness.unit(horse).contains::<InputQueue>()
    );
}
