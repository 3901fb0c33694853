//! What a real server keeps from one run to the next, and what it does with what it cannot use.

use std::{fs, path::Path, time::Duration};

use serde_json::Value;
use tickwright::{
    App, Host, HostOptions,
    client::{Connection, Lobby, Vec2},
    data::Game,
    ecs::prelude::*,
    sim::*,
    store::{Answer, Options, Request, Store, Urgency},
};

use crate::rig::*;

fn walk_a_little(game: &mut Connection) -> Vec2 {
    let goal_m = game.predicted_m().unwrap() + Vec2::new(0.0, 0.5);
    game.walk_to(goal_m);
    eventually("the server has it there", || {
        game.update().unwrap();
        game.confirmed_m().filter(|at_m| at_m.distance(goal_m) < 0.02)
    })
}

#[test]
fn across_a_restart_a_client_carries_on_by_itself_and_a_name_stays_its_guests() {
    let options = on_free_ports();
    let host = start(&options);
    let options = HostOptions { listen: host.listen, ..options };
    let mut ada = Connection::guest(&host.listen.to_string(), "ada", SECRET).unwrap();
    let at_m = walk_a_little(&mut ada);
    let second = Host::start(
        &App::default(),
        Game::built_in(),
        &HostOptions { state: options.state.clone(), ..on_free_ports() },
    );
    assert!(format!("{:#}", second.err().unwrap()).contains(options.state.to_str().unwrap()));
    host.stop().unwrap();
    eventually("ada has noticed", || ada.update().map(|()| ada.is_reconnecting().then_some(())).unwrap());

    let host = start(&options);
    eventually("ada is back", || ada.update().map(|()| (!ada.is_reconnecting()).then_some(())).unwrap());
    assert_eq!(ada.confirmed_m(), Some(at_m));
    let thief = Lobby::new(&host.listen.to_string()).guest_token("ada", "another long secret");
    assert!(thief.err().unwrap().to_string().contains("someone else's"));
    host.stop().unwrap();
}

/// Claims a character in a store that no server has open, perhaps saves it, and gives what it was before.
fn swap_document(state: &Path, document: Option<&'static str>) -> Option<String> {
    let store = Store::open(Options { state: state.into(), url: None, timing: Default::default() }).unwrap();
    store.send(Request::Claim { name: "ada".into(), new_identity: Default::default() });
    let Answer::Claimed { name, tenure, document: before, .. } = eventually("it is claimed", || store.answers().next())
    else {
        panic!()
    };
    if let Some(text) = document {
        let save =
            tickwright::store::CharacterSave { name, tenure, last_delivery: 0, document: Box::new(|| text.into()) };
        store.send(Request::Save { save, tick: 0, urgency: Urgency::Leaving });
    }
    store.close().unwrap();
    before
}

#[derive(Component, serde::Serialize, serde::Deserialize)]
struct Coins(u32);

#[test]
fn a_character_that_cannot_be_read_is_refused_and_left_as_it_is() {
    let unreadable =
        ["{", r#"{"version":99,"character":{}}"#, r#"{"version":1,"character":{"components":{"coins":"many"}}}"#];
    for document in unreadable {
        let options = on_free_ports();
        swap_document(&options.state, Some(document));
        let host = Host::start(&App::default().saved::<Coins>("coins"), Game::built_in(), &options).unwrap();
        let refusal = Connection::guest(&host.listen.to_string(), "ada", SECRET).err().unwrap().to_string();
        assert!(refusal.contains("cannot be read"), "{refusal}");
        host.stop().unwrap();
        assert_eq!(swap_document(&options.state, None).unwrap(), document);
    }
}

/// Kills a server that has a totem and a player in it, meddles with its state, and gives the units of the next.
fn names_after_a_kill(meddle: impl FnOnce(&Path)) -> (Vec<String>, bool) {
    let state = new_state();
    let server = Serving::start(&format!("--state {}", state.display()));
    let _ada = Connection::guest(&server.listen.to_string(), "ada", SECRET).unwrap();
    request(server.console, "/api/spawn", &[], Some(r#"{"space_id": 1, "unit": "totem"}"#));
    let status = |key: &str| get(server.console, "/api/status").pointer(key).unwrap().as_u64().unwrap();
    let saved_count = status("/store/characters_saved");
    eventually("a later tick is synced", || (status("/store/characters_saved") > saved_count + 1).then_some(()));
    drop(server);
    meddle(&state);

    let server = Serving::start(&format!("--state {}", state.display()));
    let names = eventually("the store has answered", || {
        let names = |units: Value| {
            units.as_array().unwrap().iter().map(|unit| unit["name"].as_str().unwrap().to_owned()).collect()
        };
        (get(server.console, "/api/status")["tick"].as_u64() > Some(5))
            .then(|| names(get(server.console, "/api/units")))
    });
    (names, state.join("journal.aside").exists())
}

fn edit_segments(state: &Path, edit: impl Fn(&mut Vec<u8>)) {
    for path in state.join("journal").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let mut bytes = fs::read(&path).unwrap();
        edit(&mut bytes);
        fs::write(path, bytes).unwrap();
    }
}

#[test]
fn a_torn_tail_is_cut_off_and_a_copy_kept() {
    let (names, is_set_aside) =
        names_after_a_kill(|state| edit_segments(state, |bytes| bytes.extend([7, 0, 0, 0, 1, 2, 3])));
    assert_eq!((names, is_set_aside), (vec!["ada".into(), "totem".into()], true));
}

#[test]
fn a_journal_that_is_damaged_from_the_start_is_set_aside() {
    assert_eq!(names_after_a_kill(|state| edit_segments(state, |bytes| bytes[300] ^= 1)), (vec![], true));
}

#[test]
fn a_journal_of_another_build_is_set_aside() {
    let rebuild = |bytes: &mut Vec<u8>| {
        let (length, body) = (usize::from(bytes[21]), 29);
        bytes[body + 1] ^= 1;
        let crc = crc32fast::hash(&bytes[body..body + length]);
        bytes[25..29].copy_from_slice(&crc.to_le_bytes());
    };
    assert_eq!(names_after_a_kill(|state| edit_segments(state, rebuild)), (vec![], true));
}

#[test]
fn a_journal_whose_replay_keeps_crashing_is_set_aside() {
    assert_eq!(names_after_a_kill(|state| fs::write(state.join("journal/attempts"), "..").unwrap()), (vec![], true));
}

#[test]
fn recovery_yields_to_a_character_that_has_been_played_since() {
    let state = new_state();
    let arguments = format!("--state {}", state.display());
    let server = Serving::start(&arguments);
    let _ada = Connection::guest(&server.listen.to_string(), "ada", SECRET).unwrap();
    eventually("she is saved", || (get(server.console, "/api/status")["store"]["characters_saved"] != 0).then_some(()));
    drop(server);
    swap_document(&state, Some(r#"{"version":1,"character":{"unit":"mage"}}"#));

    let server = Serving::start(&arguments);
    let ada = Connection::guest(&server.listen.to_string(), "ada", SECRET).unwrap();
    assert_eq!(
        (&*ada.own().unwrap().row().unwrap().id, get(server.console, "/api/units").as_array().unwrap().len()),
        ("mage", 1)
    );
}

fn meddle_at_tick_90(clock: Res<Clock>, mut random: ResMut<Random>) {
    if clock.tick == 90 {
        rand::Rng::next_u64(&mut random.0);
    }
}

#[test]
fn a_recording_with_a_reload_replays_exactly_and_a_difference_is_named_by_its_tick() {
    for (app, first_difference) in
        [(App::default(), Value::Null), (App::default().system(Phase::Act, meddle_at_tick_90), 90.into())]
    {
        let folder = tempfile::tempdir().unwrap();
        let (game, recording) = (folder.path().join("game"), folder.path().join("night.rec"));
        Game::write_built_in(&game).unwrap();
        let options =
            HostOptions { watch: Some(game.clone()), record: Some(recording.clone()), bots: 20, ..on_free_ports() };
        let mut host = Host::start(&app, Game::load(&game).unwrap(), &options).unwrap();
        let wait_ticks = |count| {
            let tick = || get(host.console, "/api/status")["tick"].as_u64().unwrap();
            let until = tick() + count;
            eventually("it has played on", || (tick() > until).then_some(()));
        };
        wait_ticks(45);
        let rival = HostOptions { record: options.record.clone(), ..on_free_ports() };
        let refusal = Host::start(&app, Game::built_in(), &rival).err().unwrap();
        assert!(format!("{refusal:#}").ends_with("another server is recording to it"), "{refusal:#}");
        let units = fs::read_to_string(game.join("units.csv")).unwrap();
        fs::write(game.join("units.csv"), units.replace("warrior,1200,100,15,6,", "warrior,900,100,15,8,")).unwrap();
        eventually("it has reloaded", || (get(host.console, "/api/tables")["edition"] == 1).then_some(()));
        wait_ticks(60);
        host.reload().unwrap();
        host.stop().unwrap();

        let (code, stdout, stderr) = run(&mut tickwright(&format!("replay {} --json", recording.display())));
        let report: Value = serde_json::from_str(&stdout).expect(&stderr);
        assert_eq!((&report["first_difference"], report["matches"] == true), (&first_difference, code == 0));
        assert!(report["ticks"].as_u64() >= Some(90) && report["systems"]["take_steps"]["max"].as_f64() > Some(0.0));

        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&recording.metadata().unwrap()) & 0o777, 0o600);
        let bytes = fs::read(&recording).unwrap();
        let late_cause = if first_difference.is_null() { "is torn or damaged after tick" } else { "that differs" };
        for (length, cause) in [(bytes.len() - 1, late_cause), (1000, "is empty or damaged")] {
            fs::write(&recording, &bytes[..length]).unwrap();
            let (code, stdout, stderr) = run(&mut tickwright(&format!("replay {}", recording.display())));
            assert!(code == 1 && stderr.contains(cause) && !stdout.contains("all match"), "{stdout}{stderr}");
        }
    }
}

fn hang_at_tick_20(clock: Res<Clock>) {
    if clock.tick == 20 {
        std::thread::sleep(Duration::from_secs(5));
    }
}

#[test]
fn health_and_readiness_fail_while_a_tick_is_stuck() {
    let host =
        Host::start(&App::default().system(Phase::Act, hang_at_tick_20), Game::built_in(), &on_free_ports()).unwrap();
    for expected in [503, 200] {
        let checks = [(host.listen, "/healthz"), (host.console, "/readyz")];
        eventually("both say so", || {
            checks.iter().all(|&(port, path)| request(port, path, &[], None).0 == expected).then_some(())
        });
    }
    host.stop().unwrap();
}
