//! Who may be in a private copy of a space, as parties change and players log out and in.

use serde_json::Value;

use crate::{characters::hang_up, rig::*};

fn start(names: &[&str]) -> Harness {
    let mut harness = Harness::with_store(&app(), ring(["a", "dungeon", "z"]), 1);
    names.iter().for_each(|name| _ = harness.join(Ticket::named(*name), PERFECT));
    harness
}

/// Ada and Bea are a party, and in their dungeon.
fn pair_inside() -> Harness {
    let mut harness = start(&["ada", "bea"]);
    make_party(&mut harness, (0, "ada"), (1, "bea"));
    (0..2).for_each(|player| cross(&mut harness, player, "dungeon"));
    harness
}

fn company(harness: &mut Harness, player: usize) -> usize {
    harness.client(player).units().count()
}

fn go_deep(harness: &mut Harness, player: usize) {
    harness.client(player).walk_to(vec2(5.0, 27.0));
    harness.run(ms(3000));
}

fn own_m(harness: &mut Harness, player: usize) -> Vec2 {
    harness.client(player).own().unwrap().at_m
}

#[test]
fn whoever_leaves_the_party_is_sent_out_of_its_instance() {
    let mut harness = start(&["host", "p", "q", "r"]);
    cross(&mut harness, 0, "dungeon");
    for (player, name) in [(1, "p"), (2, "q"), (3, "r")] {
        make_party(&mut harness, (0, "host"), (player, name));
        cross(&mut harness, player, "dungeon");
        match name {
            "q" => harness.client(0).request(&Request::Expel(name.into())),
            _ => harness.client(player).request(&Request::LeaveParty),
        }
        harness.run(ms(300));
    }
    assert_eq!(company(&mut harness, 0), 4);
    harness.crash(0.0);
    harness.run(ms(28_000));
    assert_eq!([0, 1, 2, 3].map(|player| harness.space_of(player).unwrap()), ["dungeon", "a", "a", "a"]);
    cross(&mut harness, 1, "dungeon");
    assert_eq!(company(&mut harness, 1), 1);
}

#[test]
fn the_party_keeps_the_instance_when_the_one_who_opened_it_leaves() {
    let mut harness = start(&["ada", "bea", "cat"]);
    cross(&mut harness, 0, "dungeon");
    for guest in [(1, "bea"), (2, "cat")] {
        make_party(&mut harness, (0, "ada"), guest);
        cross(&mut harness, guest.0, "dungeon");
    }
    harness.client(0).request(&Request::LeaveParty);
    harness.run(ms(30_000));
    cross(&mut harness, 0, "dungeon");
    assert_eq!([0, 1, 2].map(|player| company(&mut harness, player)), [1, 2, 2]);
}

#[test]
fn one_who_rejoins_in_time_stays() {
    let mut harness = pair_inside();
    harness.client(1).request(&Request::LeaveParty);
    harness.run(ms(5000));
    let is_warning = |notice: &Notice| matches!(notice, Notice::Chat { text, .. } if text.contains("sent out"));
    assert_eq!([0, 1].map(|player| harness.notices(player).iter().any(is_warning)), [false, true]);
    make_party(&mut harness, (1, "bea"), (0, "ada"));
    harness.run(ms(40_000));
    assert_eq!([0, 1].map(|player| company(&mut harness, player)), [2, 2]);
}

#[test]
fn a_login_within_minutes_is_still_in_the_party_and_its_instance() {
    let mut harness = pair_inside();
    go_deep(&mut harness, 0);
    hang_up(&mut harness, 0);
    harness.run(ms(120_000));
    let ada = harness.join(Ticket::named("ada"), PERFECT);
    harness.run(ms(40_000));
    let sides: Vec<_> = harness.client(ada).units().map(|unit| unit.side()).collect();
    assert!(sides.len() == 2 && sides[0] == sides[1]);
    assert_eq!(own_m(&mut harness, ada), vec2(5.0, 27.0));
    assert_eq!(harness.client(ada).party(), ["bea", "ada"]);

    hang_up(&mut harness, ada);
    harness.run(ms(310_000));
    assert!(harness.client(1).party().is_empty());
    let ada = harness.join(Ticket::named("ada"), PERFECT);
    assert_eq!([ada, 1].map(|player| harness.space_of(player).unwrap()), ["a", "dungeon"]);
}

#[test]
fn a_login_never_lands_deep_in_a_fresh_copy() {
    let mut harness = pair_inside();
    go_deep(&mut harness, 0);
    hang_up(&mut harness, 0);
    cross(&mut harness, 1, "z");
    harness.run(ms(65_000));
    ["a", "dungeon"].into_iter().for_each(|space| cross(&mut harness, 1, space));
    let ada = harness.join(Ticket::named("ada"), PERFECT);
    assert_eq!(own_m(&mut harness, ada), vec2(10.0, 10.0));

    let raid = Ticket { space: Some("dungeon".into()), instance: Some("raid7".into()), ..Ticket::named("cat") };
    for (away_ms, at_m) in [(0, vec2(10.0, 10.0)), (5000, vec2(5.0, 27.0)), (65_000, vec2(10.0, 10.0))] {
        harness.run(ms(away_ms));
        let cat = harness.join(raid.clone(), PERFECT);
        assert_eq!(own_m(&mut harness, cat), at_m, "after {away_ms} ms");
        go_deep(&mut harness, cat);
        hang_up(&mut harness, cat);
    }
}

#[test]
fn a_tokens_instance_names_a_copy_of_its_own_space_and_of_instanced_ones() {
    let mut harness = start(&[]);
    for (name, instance) in [("p", "one"), ("q", "one"), ("r", "two")] {
        harness.join(Ticket { instance: Some(instance.into()), ..Ticket::named(name) }, PERFECT);
    }
    harness.run(ms(300));
    for (space, expected) in [("a", [2, 2, 1]), ("dungeon", [2, 2, 1]), ("z", [3, 3, 3]), ("a", [2, 2, 1])] {
        for player in 0..3 {
            if harness.space_of(player) != Some(space) {
                cross(&mut harness, player, space);
            }
        }
        assert_eq!([0, 1, 2].map(|player| company(&mut harness, player)), expected, "in {space}");
    }
}

#[test]
fn a_login_id_says_nothing_of_another_or_of_a_spaces_seed() {
    let names = ["ada", "bea", "cat"];
    let mut harness = start(&names);
    harness.run(ms(300));
    let login = |name| serde_json::from_str::<Value>(harness.saved_character(name).unwrap()).unwrap()["login"].as_u64();
    let mut logins = names.map(|name| login(name).unwrap());
    logins.sort();
    assert!(logins.windows(2).all(|pair| pair[1] - pair[0] > 1 << 32), "{logins:?}");
}
