//! Gates, and routes that follow them.

use crate::rig::*;

/// A wall down x = 20 with a gate at y = 9 to 11, and perhaps a way round at the far end.
fn gated(gate: impl FnOnce(Gate) -> Gate, wall_ends_m: f32) -> Map {
    let mut map = ground(40);
    wall(&mut map, [20.0, 0.0], [20.0, 9.0]);
    wall(&mut map, [20.0, 11.0], [20.0, wall_ends_m]);
    let (name, bounds) = (Some("door".into()), bounds([19.75, 9.0], [20.25, 11.0]));
    map.gates.push(gate(Gate {
        name,
        bounds,
        starts_open: false,
        open_ms: None,
        closed_ms: None,
        triggers: vec![],
        team: None,
        guards: vec![],
    }));
    map
}

fn is_closed(harness: &mut Harness) -> bool {
    harness.client(0).barriers().count() == 1
}

fn call(harness: &mut Harness, is_open: bool) {
    harness.space().apply(&Command::Gate { name: "door".into(), is_open }).unwrap();
}

#[test]
fn a_click_goes_round_a_closed_gate_through_an_open_one_and_nowhere_without_a_way() {
    let mut harness = alone(gated(|gate| gate, 30.0), "mage", BAD);
    let ada = harness.own_id(0);
    for (goal_m, furthest_m) in [(vec2(30.0, 10.0), 30.0..31.5), (vec2(10.0, 10.0), 9.5..10.5)] {
        harness.run(ms(1000));
        assert!(harness.client(0).go_to(goal_m));
        let mut y_m = 0.0f32;
        assert!(harness.run_until(ms(10_000), |harness| {
            y_m = y_m.max(harness.at_m(ada).y);
            harness.at_m(ada) == goal_m
        }));
        assert!(furthest_m.contains(&y_m), "{y_m}");
        call(&mut harness, true);
    }
    assert!(harness.players[0].corrections_m.is_empty());

    let mut harness = alone(gated(|gate| gate, 40.0), "mage", PERFECT);
    assert!(!harness.client(0).go_to(vec2(30.0, 10.0)));
    assert!(harness.space().apply(&Command::Gate { name: "hatch".into(), is_open: true }).is_err());
}

#[test]
fn a_route_is_found_again_when_a_gate_closes_across_it() {
    let mut harness = alone(gated(|gate| Gate { starts_open: true, ..gate }, 30.0), "mage", BAD);
    harness.client(0).go_to(vec2(30.0, 10.0));
    harness.run(ms(500));
    call(&mut harness, false);
    harness.run(ms(10_000));
    assert_eq!((harness.at_m(harness.own_id(0)), harness.players[0].corrections_m.len()), (vec2(30.0, 10.0), 0));
}

#[test]
fn a_timed_gate_lets_through_a_player_who_leans_on_it_with_no_correction() {
    let mut harness =
        alone(gated(|gate| Gate { open_ms: Some(1000), closed_ms: Some(4000), ..gate }, 40.0), "mage", BAD);
    let ada = harness.own_id(0);
    harness.client(0).walk(Vec2::X);
    harness.run(ms(2500));
    assert!(harness.at_m(ada).x < 19.5);
    harness.run(ms(4000));
    assert!(harness.at_m(ada).x > 25.0 && is_closed(&mut harness) && harness.players[0].corrections_m.is_empty());
}

#[test]
fn a_trigger_holds_a_gate_open_for_its_team_only() {
    let triggers = vec![bounds([8.0, 8.0], [12.0, 12.0])];
    let mut harness = alone(gated(|gate| Gate { triggers, team: Some("red".into()), ..gate }, 40.0), "mage", PERFECT);
    harness.run(ms(1000));
    assert!(is_closed(&mut harness));
    let red = harness.join(Ticket { team: Some("red".into()), ..Ticket::named("red") }, PERFECT);
    harness.run(ms(5000));
    assert!(!is_closed(&mut harness));
    harness.client(red).go_to(vec2(10.0, 20.0));
    harness.run(ms(2500));
    assert!(is_closed(&mut harness));
}

#[test]
fn a_gate_is_open_while_its_guards_are_dead() {
    let mut map = gated(|gate| Gate { guards: vec![0], ..gate }, 40.0);
    map.camps.push(camp("boar", 2, [10.0, 18.0]));
    let mut harness = alone(map, "mage", PERFECT);
    for boar in harness.all("boar") {
        assert!(is_closed(&mut harness));
        harness.unit(boar).insert(Health(1));
        harness.cast(0, "frostbolt", Target::Unit(boar));
        harness.run(ms(2500));
    }
    assert!(!is_closed(&mut harness));
    harness.run(ms(20_000));
    assert!(is_closed(&mut harness));
}

#[test]
fn a_gate_that_a_system_closes_is_seen() {
    let app =
        App::default().system(Phase::Resolve, |health: Query<&Health>, mut orders: tickwright::prelude::Orders| {
            health.iter().any(|health| health.0 == 1).then(|| orders.set_gate("door", false));
        });
    let mut harness = Harness::new(&app, world([("a", gated(|gate| Gate { starts_open: true, ..gate }, 30.0))]), 1);
    harness.join(of_class("ada", "mage"), PERFECT);
    assert!(!is_closed(&mut harness));
    let ada = harness.own_id(0);
    harness.unit(ada).insert(Health(1));
    harness.run(ms(300));
    assert!(is_closed(&mut harness));
}
