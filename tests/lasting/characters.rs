//! Leaving and coming back, by choice or not.

use std::sync::Arc;

use serde_json::Value;
use tickwright::data::Table;

use crate::rig::*;

#[derive(Component, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Purse {
    pub coins: u32,
}

fn kept() -> Harness {
    let mut harness =
        Harness::with_store(&app().saved::<Purse>("purse"), world([("a", ground(60)), ("b", ground(60))]), 1);
    harness.join(of_class("ada", "healer"), BAD);
    harness
}

pub fn hang_up(harness: &mut Harness, player: usize) {
    let now = harness.now();
    let Player { client, up, .. } = &mut harness.players[player];
    client.disconnect(|datagram| up.send(now, datagram));
    harness.run(ms(600));
}

pub fn saved(harness: &Harness) -> Value {
    serde_json::from_str::<Value>(harness.saved_character("ada").unwrap()).unwrap()["character"].take()
}

#[test]
fn a_character_comes_back_with_its_place_health_level_cooldowns_buffs_and_a_games_own_components() {
    let mut harness = kept();
    let ada = harness.own_id(0);
    harness.unit(ada).insert((Health(123), Purse { coins: 7 }));
    harness.space().apply(&Command::GiveExperience(ada, 500)).unwrap();
    harness.client(0).spend_point("power");
    harness.client(0).walk_to(vec2(14.0, 13.0));
    harness.run(ms(1500));
    harness.cast(0, "shield", Target::Own);
    harness.run(ms(500));
    let before = harness.space().character(ada).unwrap();
    hang_up(&mut harness, 0);
    assert!(harness.server.locate("ada").is_none());
    harness.run(ms(60_000));

    let again = harness.join(Ticket::named("ada"), PERFECT);
    let ada = harness.own_id(again);
    let after = harness.space().character(ada).unwrap();
    assert_eq!(
        (&after.unit, after.at_cm, after.experience, &after.points),
        (&before.unit, Some(ivec2(1400, 1300)), 500, &before.points)
    );
    assert!(after.health.unwrap().abs_diff(before.health.unwrap()) < 30 && before.points["power"] == 1);
    assert!(before.cooldowns_ms["shield"] - after.cooldowns_ms["shield"] < 600);
    let shield =
        |character: &Character| character.buffs.iter().find_map(|buff| Some((buff.shield?, buff.left_ms?))).unwrap();
    assert!(shield(&after).0 == shield(&before).0 && shield(&before).1 - shield(&after).1 < 600);
    assert_eq!(harness.unit(ada).get(), Some(&Purse { coins: 7 }));
}

#[test]
fn progress_is_saved_at_once_and_a_place_within_seconds() {
    let mut harness = kept();
    let ada = harness.own_id(0);
    harness.space().apply(&Command::GiveExperience(ada, 42)).unwrap();
    harness.run(ms(200));
    assert_eq!(saved(&harness)["experience"], 42);
    harness.client(0).walk_to(vec2(12.0, 10.0));
    harness.run(ms(6000));
    assert_eq!(saved(&harness)["at_cm"], serde_json::json!([1200, 1000]));
}

#[test]
fn ids_that_the_tables_lack_are_kept_until_they_return() {
    let mut harness = kept();
    harness.cast(0, "haste", Target::Own);
    harness.run(ms(500));
    hang_up(&mut harness, 0);
    let (whole, before) = (Game::clone(&harness.server.content().game), saved(&harness));

    // Renamed in place, so that every other id holds.
    let mut lacking = whole.clone();
    let tables = Arc::make_mut(&mut lacking.tables);
    let renamed = |id: &str| if id.starts_with("haste") || id == "healer" { format!("{id}_") } else { id.into() };
    tables.skills = Table::new(
        tables
            .skills
            .iter()
            .map(|(_, row)| tickwright::data::SkillRow { id: renamed(&row.id), ..row.clone() })
            .collect(),
    );
    tables.buffs = Table::new(
        tables.buffs.iter().map(|(_, row)| tickwright::data::BuffRow { id: renamed(&row.id), ..row.clone() }).collect(),
    );
    tables.units =
        Table::new(tables.units.iter().map(|(_, row)| UnitRow { id: renamed(&row.id), ..row.clone() }).collect());
    harness.reload(lacking);
    let meanwhile = harness.join(Ticket::named("ada"), PERFECT);
    assert_eq!(harness.client(meanwhile).own().unwrap().row().unwrap().id, "warrior");
    harness.run(ms(20_000));
    hang_up(&mut harness, meanwhile);
    let after = saved(&harness);
    assert_eq!([&after["unit"], &after["cooldowns_ms"]], [&before["unit"], &before["cooldowns_ms"]]);
    assert_eq!(
        after["buffs"][0],
        before["buffs"]
            .as_array()
            .unwrap()
            .iter()
            .find(|buff| buff["id"].as_str().unwrap().starts_with("haste"))
            .unwrap()
            .clone()
    );

    harness.reload(whole);
    let back = harness.join(Ticket::named("ada"), PERFECT);
    assert!(harness.client(back).own().unwrap().get::<Speed>().unwrap().cm_per_s >= 600);
    assert_eq!(harness.client(back).own().unwrap().row().unwrap().id, "healer");
}

#[test]
fn a_ticket_that_names_another_space_outranks_the_saved_place() {
    let mut harness = kept();
    hang_up(&mut harness, 0);
    for (wished, expected) in [(Some("b"), "b"), (None, "b"), (Some("a"), "a")] {
        let player = harness.join(Ticket { space: wished.map(Into::into), ..Ticket::named("ada") }, PERFECT);
        assert_eq!(harness.space_of(player), Some(expected));
        hang_up(&mut harness, player);
    }
}

#[test]
fn neither_pulling_the_cable_nor_quitting_escapes_a_fight() {
    for is_polite in [false, true] {
        let mut harness = kept();
        let (ada, mage) = (harness.own_id(0), harness.join(of_class("bea", "mage"), PERFECT));
        let strike = |harness: &mut Harness| {
            let before = harness.health(ada);
            harness.cast(mage, "frostbolt", Target::Unit(ada));
            assert!(harness.run_until(ms(1500), |harness| harness.health(ada) < before));
        };
        strike(&mut harness);
        if is_polite {
            hang_up(&mut harness, 0)
        } else {
            harness.players[0].set_conditions(DEAD)
        }
        harness.run(ms(15_000));
        strike(&mut harness);
        harness.run(ms(16_000));
        assert!(harness.server.locate("ada").is_none());
    }
}

#[test]
fn after_an_outage_of_any_length_a_client_resumes_by_itself() {
    for (outage_ms, is_same_unit) in [(1500, true), (12_000, true), (100_000, false)] {
        let mut harness = kept();
        harness.players[0].client.patience = ms(200_000);
        let ada = harness.own_id(0);
        harness.client(0).walk_to(vec2(20.0, 20.0));
        harness.run(ms(3000));
        harness.players[0].set_conditions(DEAD);
        harness.run(ms(outage_ms));
        assert!(harness.players[0].client.is_reconnecting());
        harness.players[0].set_conditions(BAD);
        assert!(harness.run_until(ms(3000), |harness| !harness.players[0].client.is_reconnecting()), "{outage_ms}");
        let now = harness.own_id(0);
        assert_eq!((now == ada, harness.at_m(now)), (is_same_unit, vec2(20.0, 20.0)));
        harness.assert_agrees(0, "after the outage");
    }
}

#[test]
fn a_new_connection_from_the_same_address_resumes_the_same_unit() {
    let mut harness = kept();
    harness.run(ms(1000));
    let ada = harness.own_id(0);
    // Not quite dead, so that a new token can be had.
    harness.players[0].down.conditions.loss_percent = 99.99;
    assert!(harness.run_until(ms(3000), |harness| harness.players[0].client.resume_count() == 1));
    harness.players[0].set_conditions(BAD);
    assert!(harness.run_until(ms(5000), |harness| !harness.players[0].client.is_reconnecting()));
    assert_eq!(harness.own_id(0), ada);
}

#[test]
fn a_session_that_was_kicked_or_replaced_while_out_of_touch_cannot_come_back() {
    for is_kicked in [true, false] {
        let mut harness = kept();
        harness.run(ms(500));
        harness.players[0].set_conditions(DEAD);
        let rival = (!is_kicked).then(|| harness.join(of_class("ada", "healer"), PERFECT));
        assert!(!is_kicked || harness.server.kick("ada", "goodbye"));
        harness.run(ms(3000));
        harness.players[0].set_conditions(PERFECT);
        harness.run(ms(3000));
        assert!(harness.players[0].ending.as_ref().unwrap().to_string().contains("has logged in since"));
        assert!(rival.is_none_or(|rival| harness.players[rival].client.session().is_playing()));
    }
}

#[test]
fn logging_out_and_in_does_not_cut_the_wait_for_a_respawn_short() {
    for (respawn_ms, class, revives_after_s) in
        [(Some(100_000), None, 100), (Some(100_000), Some("mage"), 100), (None, None, 50)]
    {
        let mut game = world([("a", ground(60))]);
        let tables = Arc::make_mut(&mut game.tables);
        tables.units = Table::new(tables.units.iter().map(|(_, row)| UnitRow { respawn_ms, ..row.clone() }).collect());
        let mut harness = Harness::with_store(&app(), game, 1);
        harness.join(Ticket::named("ada"), PERFECT);
        let (ada, died_at) = (harness.own_id(0), harness.now());
        harness.command("ada", Command::Damage { unit: ada, points: u32::MAX, by: ada }).unwrap();
        harness.run(ms(20_000));
        hang_up(&mut harness, 0);
        harness.run(ms(29_400));
        let again = harness.join(Ticket { unit: class.map(Into::into), ..Ticket::named("ada") }, PERFECT);
        let is_alive = |harness: &mut Harness| harness.client(again).own().unwrap().get() != Some(Health(0));
        assert!(harness.run_until(ms(60_000), is_alive));
        assert_eq!((harness.now() - died_at).as_secs(), revives_after_s, "{respawn_ms:?}, {class:?}");
    }
}
