//! What a release wrote opens whole. Each folder here is named for its release, and never changes.
//!
//! `0.1.0/game` is what `new` writes, with the buff `blessed` added and `blink` slowed, so that both last ten minutes.
//! `0.1.0/tickwright.db` is from serving it with a `Purse` and some records, and stopping with everyone online.

#[path = "../host/rig.rs"]
#[allow(dead_code, reason = "the host's tests use the rest")]
mod rig;

use std::{fs, path::PathBuf};

use rig::*;
use serde_json::{Value, json};
use tickwright::{
    Host, HostOptions,
    client::{Buffs, Connection},
    prelude::*,
    store::{Answer, Operation, Options, Record, Request, Store},
};

/// Each one's secret ends in its index. The last is dead.
const GUESTS: [&str; 9] =
    ["Zoë", "Zoë\u{200b}", "\u{202e}ëoZ", "Zoe\u{308}", "ZOË", "Z\u{43e}ë", "\u{3164}", "house-bot-1", "ghost"];
/// The backend's: a mage in town, with a point spent and a skill cooling down.
const MAGE: &str = "merlin";

#[derive(Component, Serialize, Deserialize)]
struct Purse {
    gold: u32,
}

fn fixture(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/upgrade/0.1.0").join(name)
}

fn old_state() -> HostOptions {
    let options = on_free_ports();
    fs::copy(fixture("tickwright.db"), options.state.join("tickwright.db")).unwrap();
    options
}

fn serve(options: &HostOptions) -> Host {
    let app = App::default().saved::<Purse>("purse");
    Host::start(&app, app.game_in(&fixture("game")).unwrap(), options).unwrap()
}

fn open_store(options: &HostOptions) -> Store {
    let store = Store::open(Options { state: options.state.clone(), url: None, timing: Default::default() }).unwrap();
    store.handle().journal_synced(0);
    store
}

fn ask(store: &Store, request: Request) -> Answer {
    store.send(request);
    eventually("the store has answered", || store.answers().next())
}

fn document(store: &Store, name: &str) -> Value {
    let Answer::Claimed { document, .. } =
        ask(store, Request::Claim { name: name.into(), new_identity: Default::default() })
    else {
        panic!()
    };
    serde_json::from_str(&document.unwrap()).unwrap()
}

fn join(host: &Host, name: &str) -> Connection {
    if let Some(index) = GUESTS.iter().position(|guest| *guest == name) {
        return Connection::guest(&host.listen.to_string(), name, &format!("{SECRET} {index}")).unwrap();
    }
    let (_, grant) = request(host.console, "/api/tokens", &[], Some(&json!({ "name": name }).to_string()));
    Connection::with_token(grant["token"].as_str().unwrap()).unwrap()
}

#[test]
fn every_character_plays_as_it_was_stored_and_is_saved_whole() {
    let (stored, options) = (open_store(&old_state()), old_state());
    let host = serve(&options);
    let mut expected = Vec::new();
    for name in GUESTS.into_iter().chain([MAGE]) {
        let (before, mut player) = (document(&stored, name), join(&host, name));
        let progress: Progress = eventually("it is told its progress", || {
            player.update().unwrap();
            player.own()?.get()
        });
        let (character, own) = (&before["character"], player.own().unwrap());
        assert_eq!((own.get(), json!(progress.experience)), (Some(Name(name.into())), character["experience"].clone()));
        if let Some(health) = character["health"].as_u64() {
            let blessed = player.tables().unwrap().buffs.find("blessed").unwrap();
            assert!(own.get::<Buffs>().unwrap().0.iter().any(|held| held.buff == blessed), "{name:?}");
            assert_eq!(own.get(), Some(Health(health as u32)), "{name:?}");
        }
        expected.push((name, before));
    }
    host.stop().unwrap();

    let saved = open_store(&options);
    for (name, before) in expected {
        let after = document(&saved, name);
        assert_ne!(after["login"], before["login"], "{name:?} was not saved again");
        assert_eq!(after["space"], before["space"]);
        let (before, after) = (&before["character"], &after["character"]);
        // The dead have no place, health or mana to keep.
        for field in ["unit", "at_cm", "health", "mana", "experience", "points", "components"] {
            assert!(before[field].is_null() || after[field] == before[field], "{name:?}: {before} became {after}");
        }
        for timer in ["/buffs/0/left_ms", "/cooldowns_ms/blink"] {
            let [before_ms, after_ms] = [before, after].map(|it| it.pointer(timer).and_then(Value::as_u64));
            let has_run_on = before_ms.map(|ms| ms / 2) <= after_ms && after_ms <= before_ms.map(|ms| ms + 100);
            assert!(has_run_on, "{name:?}: {before} became {after}");
        }
    }
}

#[test]
fn names_stay_their_owners_and_get_no_more_twins() {
    let host = serve(&old_state());
    for name in GUESTS.into_iter().chain([MAGE, "zoë", "Merlin"]) {
        let login = json!({ "name": name, "secret": SECRET }).to_string();
        assert_eq!(request(host.listen, "/login", &[], Some(&login)).0, 403, "{name:?}");
    }
    let hidden = json!({ "name": GUESTS[1] }).to_string();
    assert_eq!(request(host.console, "/api/tokens", &[], Some(&hidden)).0, 200);
    host.stop().unwrap();
}

#[test]
fn records_keep_their_values_and_versions() {
    let get = |key: &str| Operation::Get { key: key.into() };
    let operations = vec![get("guild/owls"), get("visits"), Operation::Add { key: "gone".into(), amount: 1 }];
    let answer = ask(&open_store(&old_state()), Request::Transact { id: 1, tick: 0, operations });
    let records = [(r#"{"leader":"Zoë"}"#, 1), ("10", 10), ("1", 4)];
    let records = records.map(|(value, version)| Some(Record { value: value.into(), version }));
    assert_eq!(answer, Answer::Transacted { id: 1, outcome: Ok(records.into()) });
}

#[test]
fn the_game_s_folder_passes_check() {
    let (code, stdout, stderr) = run(tickwright("check").arg(fixture("game")));
    assert_eq!(code, 0, "{stdout}{stderr}");
}
