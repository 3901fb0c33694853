//! Paths into the tables, and into a game's own types.

use std::fs;

use serde_json::json;
use tickwright_ffi::*;

use crate::rig::*;

#[test]
fn columns_are_read_by_path_and_follow_a_reload() {
    let mut yard = Yard::new();
    let ada = yard.join("ada");
    let [mage, bolt] = [ada.find(TwOf::Kind, "mage"), ada.find(TwOf::Skill, "frostbolt")].map(|row| row as u64);
    assert_eq!(ada.name(TwOf::Skill, bolt).unwrap(), "frostbolt");
    assert_eq!(ada.number(TwOf::Skill, bolt, "range_cm"), Ok(3000.0));
    assert_eq!(ada.number(TwOf::Kind, mage, "client.model.scale"), Ok(1.5));
    assert_eq!(ada.json(TwOf::Skill, bolt, "client"), json!({ "name": "Frostbolt" }));
    assert_eq!(ada.text(TwOf::Skill, bolt, "client.icon"), Err(ABSENT));
    assert_eq!(ada.text(TwOf::Skill, TW_NO_ROW as u64, "animation"), Err(ABSENT));
    assert_eq!(ada.number(TwOf::Skill, bolt, "animation"), Err(BAD_ARGUMENT));
    assert_eq!(ada.text(TwOf::Game, 0, "settings.first_space").unwrap(), "yard");
    assert_eq!(ada.number(TwOf::Game, 0, "tables.bridges.north.toll"), Ok(3.0));
    assert_eq!(ada.number(TwOf::Skill, bolt, "rang_cm"), Err(BAD_ARGUMENT));
    assert!(message().contains("has no `rang_cm`"), "{}", message());
    let of_game = |path| ada.number(TwOf::Game, 0, path);
    assert_eq!(
        ["settings.tick", "tables.brides.north.toll", "tables.bridges.north.tol"].map(of_game),
        [Err(BAD_ARGUMENT); 3]
    );
    assert_eq!(of_game("tables.bridges.south.toll"), Err(ABSENT));

    let skills = yard.folder.join("skills.csv");
    fs::write(&skills, fs::read_to_string(&skills).unwrap().replace("Frostbolt", "Icicle")).unwrap();
    yard.host.reload().unwrap();
    ada.until("the tables changed", || (ada.read(tw_link).edition > 1).then_some(()));
    assert_eq!(ada.text(TwOf::Skill, bolt, "client.name").unwrap(), "Icicle");
}

#[test]
fn a_games_own_message_comes_back_as_an_event_and_a_component() {
    let yard = Yard::new();
    let ada = yard.join("ada");
    let number = |path| ada.number(TwOf::Unit, ada.id(), path);
    assert_eq!(number("Satchel.coins"), Err(ABSENT));
    let deposit =
        json!({ "coins": -7, "motto": "på vakt", "keys": [3, u64::MAX], "charm": { "luck": 0.5, "is_cursed": true } });
    ok(ada.send("Deposit", &deposit.to_string()));

    let receipt = ada.hear(TwEventKind::Custom).index.into();
    assert_eq!(ada.name(TwOf::Event, receipt).unwrap(), "Receipt");
    assert_eq!(ada.json(TwOf::Event, receipt, ""), json!({ "Receipt": { "unit": ada.id(), "coins": -7 } }));
    assert_eq!(ada.number(TwOf::Event, receipt, "Hit.amount"), Err(ABSENT));

    ada.until("it was in the satchel", || number("Satchel.coins").ok());
    assert_eq!(ada.json(TwOf::Unit, ada.id(), "")["Satchel"], deposit);
    let paths =
        ["Satchel.coins", "Satchel.keys", "Satchel.keys.0", "Satchel.charm.luck", "Satchel.charm.is_cursed", "Mana"];
    assert_eq!(paths.map(number), [-7.0, 2.0, 3.0, 0.5, 1.0, 400.0].map(Ok));
    assert_eq!(["Satchel.keys.2", "Goal.at_cm.x", "Buffs.held.0.ending.first"].map(number), [Err(ABSENT); 3]);
    assert_eq!(["Sachel", "Satchel.cash", "Satchel.motto", "Satchel.coins.x"].map(number), [Err(BAD_ARGUMENT); 4]);
}

#[test]
fn a_call_is_answered_after_the_private_data_that_it_changed() {
    let yard = Yard::new();
    let (ada, bo) = (yard.join("ada"), yard.join("bo"));
    let answer = || u64::from(ada.hear(TwEventKind::Custom).index);

    let refused = ok(ada.send("Mine", r#"{"count": 0}"#));
    let event = answer();
    assert_eq!(ada.number(TwOf::Event, event, "Mine.call"), Ok(refused.into()));
    assert_eq!(ada.text(TwOf::Event, event, "Mine.error").unwrap(), "mine at least one gem");

    let accepted = ok(ada.send("Mine", r#"{"count": 500}"#));
    let event = answer();
    assert_eq!(
        ["Mine.call", "Mine.answer"].map(|path| ada.number(TwOf::Event, event, path)),
        [Ok(accepted.into()), Ok(500.0)]
    );
    assert_eq!(ada.text(TwOf::Unit, ada.id(), "Vault.gems.499").unwrap(), "gem 499");

    bo.until("bo saw ada", || bo.name(TwOf::Unit, ada.id()).ok());
    assert_eq!(bo.number(TwOf::Unit, ada.id(), "Vault.gems"), Err(ABSENT));
}

#[test]
fn a_message_that_does_not_fit_the_schema_is_refused_with_its_place() {
    let yard = Yard::new();
    let ada = yard.join("ada");
    let long = json!({ "coins": 1, "motto": "x".repeat(2000), "keys": [] }).to_string();
    for (name, json, words) in [
        ("Withdraw", "{}", "`Withdraw`"),
        ("Deposit", "{", "not JSON"),
        ("Deposit", r#"{"coins": 1, "keys": []}"#, "`Deposit.motto` should be text"),
        ("Deposit", r#"{"coins": 1, "motto": "", "keys": [1, -1]}"#, "`Deposit.keys.1` should be a whole number"),
        ("Deposit", r#"{"coins": 1, "motto": "", "keys": [], "chram": null}"#, "`Deposit` has no field `chram`"),
    ] {
        assert_eq!(ada.send(name, json), BAD_ARGUMENT, "{json}");
        assert!(message().contains(words), "{}", message());
    }
    ok(ada.send("Deposit", &long));
    assert_eq!(
        ada.text(TwOf::Event, ada.hear(TwEventKind::Refused).index.into(), "Refused").unwrap(),
        "that is too long"
    );
}
