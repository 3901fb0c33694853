//! A designer's folder, from `new` to saves that reach a running server's clients.

use std::{fs, path::Path, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;
use tickwright::{
    App, Host, HostOptions,
    client::{Buffs, Connection, Event, Hit, Target},
    data::Game,
};

use crate::rig::*;

fn save_effects(folder: &Path, amount: &str) {
    fs::write(folder.join("effects.csv"), format!("group,do,amount\nprick,damage,{amount}\n")).unwrap();
}

/// A game in which a man can hurt himself by 7.
fn watched_host() -> (TempDir, Host) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("units.csv"), "id,health,skills\nman,100000,prick\n").unwrap();
    fs::write(folder.path().join("skills.csv"), "id\nprick\n").unwrap();
    save_effects(folder.path(), "7");
    let options = HostOptions { watch: Some(folder.path().into()), ..on_free_ports() };
    let host = Host::start(&App::default(), Game::load(folder.path()).unwrap(), &options).unwrap();
    (folder, host)
}

fn damage_of_next_cast(player: &mut Connection) -> u32 {
    let skill = player.skill("prick").unwrap();
    eventually("the cast hits", || {
        // Pressed until it lands, since a stalled machine can lose a press.
        player.cast(skill, Target::Own);
        player.update().unwrap();
        player.events().iter().find_map(|event| match event {
            Event::Happened(happening) => happening.get::<Hit>().map(|hit| hit.amount),
            _ => None,
        })
    })
}

fn data_errors(host: &Host) -> Value {
    get(host.console, "/api/status")["data_errors"].take()
}

#[test]
fn a_save_reaches_a_connected_clients_tables_and_next_cast() {
    let (folder, host) = watched_host();
    let mut ada = Connection::guest(&host.listen.to_string(), "ada", SECRET).unwrap();
    let first_tables = ada.tables().cloned();
    save_effects(folder.path(), "11");
    eventually("ada has the new tables", || ada.update().ok().filter(|()| ada.tables() != first_tables.as_ref()));
    assert_eq!(damage_of_next_cast(&mut ada), 11);
}

#[test]
fn a_broken_save_is_reported_and_leaves_the_game_running_until_it_is_mended() {
    let (folder, host) = watched_host();
    let mut ada = Connection::guest(&host.listen.to_string(), "ada", SECRET).unwrap();
    save_effects(folder.path(), "11 + caster.helth");
    let error =
        eventually("the error shows", || ada.update().ok().and(data_errors(&host)[0].as_str().map(String::from)));
    assert!(error.contains("effects.csv:2: amount") && error.contains("caster.health"), "{error}");
    assert_eq!(damage_of_next_cast(&mut ada), 7);

    save_effects(folder.path(), "7");
    eventually("the error clears", || ada.update().ok().filter(|()| data_errors(&host) == json!([])));
}

#[test]
#[cfg(unix)]
fn a_reload_that_finds_the_folder_gone_does_not_end_reloading() {
    let (folder, mut host) = watched_host();
    let away = folder.path().with_extension("away");
    fs::rename(&folder, &away).unwrap();
    assert!(host.reload().is_err());

    fs::rename(&away, &folder).unwrap();
    host.reload().unwrap();
    assert_eq!(data_errors(&host), json!([]));
}

#[test]
#[cfg(unix)]
fn sighup_is_answered_in_the_log_even_if_nothing_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    Game::write_built_in(folder.path()).unwrap();
    for (game, answer) in [(folder.path().to_str().unwrap(), "the game has not changed"), ("", "no folder to read")] {
        let mut command = Serving::command(game);
        let log = capture_log(&mut command);
        let server = Serving::run(&mut command);
        server.process.signal("HUP");
        eventually("the log answers", || log().contains(answer).then_some(()));
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Omen {
    id: String,
    #[serde(deserialize_with = "fear_13")]
    number: u32,
}

fn fear_13<'de, D: serde::Deserializer<'de>>(cell: D) -> Result<u32, D::Error> {
    serde::Deserialize::deserialize(cell).inspect(|&number| assert!(number != 13, "an unlucky number"))
}

#[test]
fn a_save_that_panics_is_an_error_and_the_next_one_goes_live() {
    let folder = tempfile::tempdir().unwrap();
    Game::write_built_in(folder.path()).unwrap();
    let save = |number: u32| fs::write(folder.path().join("omens.csv"), format!("id,number\ncat,{number}\n")).unwrap();
    save(1);
    let app = App::default().table::<Omen>("omens");
    let options = HostOptions { watch: Some(folder.path().into()), ..on_free_ports() };
    let mut host = Host::start(&app, app.game_in(folder.path()).unwrap(), &options).unwrap();

    save(13);
    host.reload().unwrap();
    assert!(data_errors(&host).to_string().contains("an unlucky number"), "{}", data_errors(&host));
    save(2);
    eventually("it is live", || (get(host.console, "/api/tables")["edition"] == 1).then_some(()));
    assert_eq!(data_errors(&host), json!([]));
    host.stop().unwrap();
}

#[test]
fn a_token_chooses_skills_and_buffs() {
    let host = start(&on_free_ports());
    let ask = |body: Value| request(host.console, "/api/tokens", &[], Some(&body.to_string()));
    let (_, grant) = ask(json!({ "name": "ada", "unit": "mage", "skills": ["hook", "renew"], "buffs": ["lifesteal"] }));
    let ada = Connection::with_token(grant["token"].as_str().unwrap()).unwrap();
    assert_eq!(ada.skills(), ["hook", "renew"].map(|name| ada.skill(name).unwrap()));
    let Buffs(held) = ada.own().unwrap().get().unwrap();
    assert!(held.iter().map(|held| &ada.tables().unwrap().buffs[held.buff].id).eq(["lifesteal"]));

    let (status, refusal) = ask(json!({ "name": "bob", "skills": ["hok"] }));
    assert!(status == 400 && refusal["error"].as_str().unwrap().starts_with("skills: the game has no `hok`"));
}

#[test]
fn new_writes_the_built_in_game_once_and_check_passes_it() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("my game");
    let succeeds =
        |verb| Command::new(env!("CARGO_BIN_EXE_tickwright")).arg(verb).arg(&folder).output().unwrap().status.success();
    assert_eq!(["new", "check", "new"].map(succeeds), [true, true, false]);
    assert_eq!(Game::load(&folder).unwrap(), Game::built_in());
}
