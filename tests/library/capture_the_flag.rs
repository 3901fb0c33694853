#[path = "../../examples/capture_the_flag/rules.rs"]
mod rules;

use tickwright::{client::Request, prelude::*};

use crate::{LAGGY, seconds};
use rules::*;

const RED_BASE_M: Vec2 = Vec2::new(7.0, 15.0);
const BLUE_BASE_M: Vec2 = Vec2::new(53.0, 15.0);

/// Ada and Cat are red, and Bob is blue.
fn pitch() -> (Harness, [usize; 3]) {
    let mut harness = Harness::with_store(&app(), app().game().unwrap(), 1);
    let players = ["ada", "bob", "cat"].map(|name| harness.join(Ticket::named(name), LAGGY));
    harness.run(seconds(1));
    (harness, players)
}

fn state(harness: &Harness, player: usize) -> Match {
    harness.players[player].client.own().unwrap().get().unwrap()
}

/// Each flag's team, and whether it is at home.
fn flags(harness: &mut Harness) -> Vec<(String, bool)> {
    let world = harness.server.space_mut(0).world_mut();
    let mut flags = Vec::from_iter(world.query::<&Flag>().iter(world).map(|flag| (flag.team.clone(), flag.is_home)));
    flags.sort();
    flags
}

fn go(harness: &mut Harness, player: usize, to_m: Vec2) {
    harness.players[player].client.go_to(to_m);
    let is_there = |it: &mut Harness| it.players[player].client.confirmed_m().unwrap().distance(to_m) < 1.0;
    assert!(harness.run_until(seconds(20), is_there));
    harness.run(seconds(1));
    harness.players[player].client.walk(Vec2::ZERO);
}

fn announcements(harness: &Harness, player: usize) -> Vec<String> {
    harness.players[player].heard().into_iter().map(|Announcement(text)| text).collect()
}

#[test]
fn three_captures_win_a_round_even_through_a_crash_and_the_next_begins() {
    let (mut harness, [ada, bob, _]) = pitch();
    for captures in 1..=3 {
        go(&mut harness, ada, BLUE_BASE_M);
        assert_eq!(state(&harness, bob).standings[1].carrier, Some(harness.players[ada].unit()));
        if captures == 2 {
            harness.crash(0.0);
            harness.run(seconds(4));
        }
        go(&mut harness, ada, RED_BASE_M);
        assert_eq!(state(&harness, bob).standings[0].captures, captures);
    }
    assert_eq!(announcements(&harness, bob), ["red scores", "red scores", "red scores", "red wins round 1"]);
    assert!(!state(&harness, bob).is_on);
    assert!(harness.saved_character("ada").unwrap().contains(r#""career":{"captures":3}"#));

    harness.run(seconds(10));
    let next = state(&harness, bob);
    assert_eq!((next.round, next.is_on, next.standings[0].captures), (2, true, 0));
    assert_eq!(flags(&mut harness), [("blue".into(), true), ("red".into(), true)]);
    assert!(harness.players[ada].client.own().unwrap().at_m.x < 5.0);
}

#[test]
fn a_carrier_who_dies_or_leaves_drops_the_flag_and_its_team_can_return_it() {
    for is_killed in [true, false] {
        let (mut harness, [ada, bob, _]) = pitch();
        let (unit, dropped_m) = (harness.players[ada].unit(), Vec2::new(45.0, 10.0));
        go(&mut harness, ada, BLUE_BASE_M);
        go(&mut harness, ada, dropped_m);
        match is_killed {
            true => _ = harness.command("ada", Command::Damage { unit, points: 300, by: unit }).unwrap(),
            false => _ = harness.server.kick("ada", "enough"),
        }
        harness.run(seconds(1));
        assert_eq!(flags(&mut harness)[0], ("blue".into(), false));
        go(&mut harness, bob, dropped_m + Vec2::X);
        assert_eq!(flags(&mut harness), [("blue".into(), true), ("red".into(), true)]);
    }
}

#[test]
fn the_games_own_effect_sends_a_flag_home() {
    let (mut harness, [ada, bob, _]) = pitch();
    go(&mut harness, ada, BLUE_BASE_M);
    go(&mut harness, ada, Vec2::new(45.0, 10.0));
    go(&mut harness, bob, Vec2::new(47.0, 10.0));
    let (carrier, client) = (harness.players[ada].unit(), &mut harness.players[bob].client);
    let disarm = client.skill("disarm").unwrap();
    client.cast(disarm, Target::Unit(carrier));
    harness.run(seconds(2));
    assert_eq!((state(&harness, ada).standings[1].carrier, flags(&mut harness).len()), (None, 2));
}

#[test]
fn a_round_that_runs_out_of_time_is_a_draw() {
    let (mut harness, [ada, ..]) = pitch();
    harness.run(seconds(300));
    assert_eq!(announcements(&harness, ada), ["round 1 is a draw"]);
}

#[test]
fn a_party_does_not_change_the_teams_that_the_game_has_made() {
    let (mut harness, [ada, _, cat]) = pitch();
    ["bob", "cat"].into_iter().for_each(|name| harness.players[ada].client.request(&Request::Invite(name.into())));
    harness.run(seconds(1));
    (1..3).for_each(|guest| harness.players[guest].client.request(&Request::Accept("ada".into())));
    harness.run(seconds(1));
    assert_eq!(harness.players[cat].client.party(), ["ada", "cat"]);
    let teams = harness.players.iter().map(|player| player.client.own().unwrap().get::<Team>().unwrap().0);
    assert_eq!(Vec::from_iter(teams), ["red", "blue", "red"]);
}
