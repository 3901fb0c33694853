//! A game's own state, whatever its shape: when it is saved, and what happens when it cannot be.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    characters::{Purse, hang_up, saved},
    rig::*,
};

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Notes {
    score: f32,
    by_tile: BTreeMap<(i32, i32), u8>,
}

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Loose {
    rank: u8,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

fn start(app: App) -> (Harness, UnitId) {
    let mut harness = Harness::with_store(&app, ring(["a", "b", "c"]), 1);
    harness.join(Ticket::named("ada"), PERFECT);
    harness.run(ms(300));
    let ada = harness.own_id(0);
    (harness, ada)
}

fn component_of<T: Component + Clone>(harness: &mut Harness, name: &str) -> Option<T> {
    let (space, unit) = harness.server.locate(name).unwrap();
    space.world().get(space.entity(unit).unwrap()).cloned()
}

#[test]
fn a_saved_component_is_stored_as_soon_as_it_comes_changes_or_goes() {
    let (mut harness, ada) = start(app().saved::<Purse>("purse"));
    type Change = fn(&mut EntityWorldMut);
    let changes: [(Change, Value); 3] = [
        (|unit| _ = unit.insert(Purse { coins: 7 }), json!({ "purse": { "coins": 7 } })),
        (|unit| unit.get_mut::<Purse>().unwrap().coins = 8, json!({ "purse": { "coins": 8 } })),
        (|unit| _ = unit.remove::<Purse>(), json!({})),
    ];
    for (change, expected) in changes {
        change(&mut harness.unit(ada));
        harness.run(ms(200));
        assert_eq!(saved(&harness)["components"], expected);
    }
}

#[test]
fn one_that_changes_in_every_tick_is_stored_once_a_second() {
    let earn = |mut purses: Query<&mut Purse>| purses.iter_mut().for_each(|mut purse| purse.coins += 1);
    let (mut harness, ada) = start(app().saved::<Purse>("purse").system(Phase::Act, earn));
    harness.unit(ada).insert(Purse { coins: 0 });
    harness.run(ms(6000));
    let mut stored = std::collections::BTreeSet::new();
    for _ in 0..300 {
        harness.run_tick();
        stored.insert(saved(&harness)["components"]["purse"]["coins"].as_u64());
    }
    assert!((10..=13).contains(&stored.len()), "{stored:?}");
}

#[test]
fn a_crossing_is_stored_at_once() {
    let (mut harness, _) = start(app());
    for space in ["b", "c", "a"] {
        harness.client(0).walk(Vec2::X);
        assert!(harness.run_until(ms(5000), |harness| harness.space_of(0) == Some(space)));
        harness.run(ms(150));
        assert_eq!(serde_json::from_str::<Value>(harness.saved_character("ada").unwrap()).unwrap()["space"], space);
    }
}

#[test]
fn a_value_that_json_cannot_hold_is_refused_and_all_else_is_saved() {
    let good = Notes { score: 2.5, ..Notes::default() };
    for bad in [
        Notes { score: f32::NAN, ..Notes::default() },
        Notes { score: f32::INFINITY, ..Notes::default() },
        Notes { by_tile: [((1, 2), 3)].into(), ..Notes::default() },
    ] {
        let (mut harness, ada) = start(app().saved::<Notes>("notes"));
        harness.is_forgiving = true;
        harness.unit(ada).insert(good.clone());
        harness.run(ms(6000));
        harness.unit(ada).insert(bad);
        harness.command("ada", Command::GiveExperience(ada, 42)).unwrap();
        harness.run(ms(11_000));
        cross(&mut harness, 0, "b");
        assert_eq!(component_of(&mut harness, "ada"), Some(good.clone()));
        hang_up(&mut harness, 0);
        harness.join(Ticket::named("ada"), PERFECT);
        assert_eq!(component_of(&mut harness, "ada"), Some(good.clone()));
        assert_eq!(saved(&harness)["experience"], 42);
    }
}

#[test]
#[should_panic(expected = "the saved component `notes` of `ada`")]
fn the_harness_names_a_component_that_cannot_be_saved() {
    let (mut harness, ada) = start(app().saved::<Notes>("notes"));
    harness.unit(ada).insert(Notes { score: f32::NAN, ..Notes::default() });
    harness.run(ms(6000));
}

#[test]
fn a_saved_component_with_flattened_fields_survives_a_crash() {
    let loose = Loose { rank: 3, rest: [("title".into(), json!(["sir", 1.5]))].into() };
    let given = loose.clone();
    let give = move |In(joined): In<Joined>, mut orders: Orders| orders.insert(joined.unit, given.clone());
    let (mut harness, _) = start(app().saved::<Loose>("loose").on(give));
    harness.run(ms(11_000));
    harness.crash(0.0);
    assert_eq!(component_of(&mut harness, "ada"), Some(loose));
}

#[test]
fn a_space_whose_state_cannot_be_written_plays_on_and_its_players_are_saved() {
    #[derive(Resource, Default, Serialize, Deserialize)]
    struct Weather(Loose);
    let mut harness = Harness::with_store(&app().resource::<Weather>(), ring(["a", "b", "c"]), 1);
    harness.is_forgiving = true;
    harness.join(Ticket::named("ada"), PERFECT);
    let ada = harness.own_id(0);
    harness.run(ms(25_000));
    assert_eq!(harness.own_id(0), ada);
    harness.command("ada", Command::GiveExperience(ada, 42)).unwrap();
    harness.run(ms(300));
    harness.crash(0.0);
    harness.run(ms(5000));
    assert_eq!(harness.client(0).own().unwrap().get::<Progress>().unwrap().experience, 42);
}

#[test]
fn a_migration_converts_an_old_name_or_an_old_shape_once() {
    #[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    struct Wallet {
        copper: u32,
    }
    let convert = |old: Purse| Wallet { copper: old.coins * 100 };
    let app = app().saved::<Wallet>("wallet").migrate("wallet", convert).migrate("purse", convert);
    let (mut harness, _) = start(app);
    for (stored, expected) in [
        (json!({ "purse": { "coins": 7 } }), json!({ "wallet": { "copper": 700 } })),
        (json!({ "wallet": { "coins": 7 } }), json!({ "wallet": { "copper": 700 } })),
        (json!({ "wallet": { "copper": 7 } }), json!({ "wallet": { "copper": 7 } })),
        (
            json!({ "wallet": {}, "purse": { "coins": 7 } }),
            json!({ "wallet": { "copper": 0 }, "purse": { "coins": 7 } }),
        ),
    ] {
        let character = serde_json::from_str(&json!({ "components": stored }).to_string()).unwrap();
        let new = NewUnit { character: Some(character), ..NewUnit::at("mage", ivec2(500, 500)) };
        let unit = harness.command("ada", Command::Spawn(Box::new(new))).unwrap();
        assert_eq!(json!(harness.space().character(unit).unwrap().components), expected);
    }
}

#[test]
#[should_panic(expected = "Poison")]
fn the_harness_names_a_component_that_is_too_large_to_send() {
    let (mut harness, ada) = start(app());
    harness.unit(ada).insert(Poison { stacks: 1, note: "seventeen letters ".repeat(60) });
    harness.run(ms(100));
}
