//! Who is sent what.

use tickwright::{data::Game, prelude::*};

use crate::{LAGGY, on_team, seconds};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Plan(String);
packed!(Plan(text));

#[derive(Debug, PartialEq)]
struct Shout(String);
packed!(Shout(text));

fn make_plan(In(Sent { from, message }): In<Sent<Plan>>, mut orders: Orders) {
    if message.0.is_empty() { orders.remove::<Plan>(from) } else { orders.insert(from, message) }
}

fn shout(In(Sent { message, .. }): In<Sent<Shout>>, mut herald: Herald<Shout>) {
    herald.tell(Reach::Side(Side::of_team(&message.0)), message);
}

fn harness() -> Harness {
    let app = App::default().replicate::<Plan>(Audience::Team).message(make_plan).event::<Shout>().message(shout);
    Harness::new(&app, Game::new(vec![tickwright::data::UnitRow::new("walker")]), 3)
}

/// In the middle of the field, where all see each other.
fn join(harness: &mut Harness, name: &str, team: &str) -> usize {
    let player = harness.join(on_team(name, team), LAGGY);
    harness.command(name, Command::Teleport(harness.players[player].unit(), IVec2::splat(11_000))).unwrap();
    player
}

fn plan_of(harness: &Harness, unit: usize, viewer: usize) -> Option<String> {
    let unit = harness.players[viewer].client.unit(harness.players[unit].unit()).expect("it is in view");
    unit.get().map(|Plan(text)| text)
}

#[test]
fn a_component_for_the_team_follows_its_value_and_the_sides() {
    let mut harness = harness();
    let [ada, bob, eve] = [("ada", "red"), ("bob", "red"), ("eve", "blue")].map(|it| join(&mut harness, it.0, it.1));
    let seen = |harness: &mut Harness| {
        harness.run(seconds(2));
        [ada, bob, eve].map(|viewer| plan_of(harness, ada, viewer).unwrap_or_default())
    };
    for text in ["left", "right", "", "back"] {
        harness.players[ada].client.send(&Plan(text.into())).unwrap();
        assert_eq!(seen(&mut harness), [text, text, ""]);
    }
    let unit = harness.players[ada].unit();
    harness.command("ada", Command::Enlist(unit, Some("blue".into()))).unwrap();
    assert_eq!(seen(&mut harness), ["back", "", "back"]);

    for to_cm in [IVec2::splat(100), IVec2::splat(11_000)] {
        harness.run(seconds(2));
        harness.command("ada", Command::Teleport(unit, to_cm)).unwrap();
    }
    assert_eq!(seen(&mut harness), ["back", "", "back"]);
}

#[test]
fn more_than_a_datagram_of_them_reaches_a_latecomer_and_then_costs_nothing() {
    let (mut harness, text) = (harness(), |ally: usize| format!("{ally:0200}"));
    for ally in 0..20 {
        join(&mut harness, &format!("ally-{ally}"), "red");
        harness.players[ally].client.send(&Plan(text(ally))).unwrap();
    }
    let [late, enemy] = [("late", "red"), ("enemy", "blue")].map(|(name, team)| join(&mut harness, name, team));
    harness.run(seconds(4));
    assert!((0..20).all(|ally| plan_of(&harness, ally, late) == Some(text(ally))));
    let [late, enemy] = [late, enemy].map(|player| &harness.players[player].datagram_bytes);
    assert!(late.iter().rev().take(10).all(|&bytes| bytes < 100), "{late:?}");
    assert!(late.iter().sum::<usize>() > enemy.iter().sum::<usize>() + 20 * 200 / 2);
}

#[test]
fn an_event_for_a_side_reaches_it_alone_wherever_it_is() {
    let mut harness = harness();
    let [ada, bob] = [("ada", "red"), ("bob", "blue")].map(|(name, team)| join(&mut harness, name, team));
    harness.command("bob", Command::Teleport(harness.players[bob].unit(), IVec2::splat(100))).unwrap();
    harness.players[ada].client.send(&Shout("blue".into())).unwrap();
    harness.run(seconds(2));
    assert_eq!([ada, bob].map(|player| harness.players[player].heard::<Shout>()), [vec![], vec![Shout("blue".into())]]);
}

#[test]
fn a_game_may_use_the_names_of_types_that_the_engine_has_gained() {
    macro_rules! with_own {
        ($($type:ident),+) => {{
            $(#[derive(Component, Serialize, Deserialize)] struct $type(u32); packed!($type(number));)+
            App::default()$(.replicate::<$type>(Audience::Owner).on(|In(Joined { unit, .. }): In<Joined>, mut orders: Orders| {
                orders.insert(unit, $type(7));
            }))+
        }};
    }
    let app = with_own!(Bonuses, Respawning);
    let mut harness = Harness::new(&app, Game::built_in(), 3);
    let ada = harness.join(Ticket::named("ada"), LAGGY);
    harness.run(seconds(1));
    let own = harness.players[ada].client.own().unwrap();
    assert!(own.value("Bonuses").is_some());
    assert_eq!(own.value("Bonuses"), own.value("Respawning"));
    assert_eq!(harness.players[ada].client.respawn_wait(), None);
}
