//! Coming back from a crash when the game's files are broken, or when the journal leads to the same crash.
#![cfg(unix)]

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use serde_json::{Value, json};
use tickwright::{
    App, Host, HostOptions,
    client::Connection,
    data::Game,
    prelude::{Clock, Phase, Query, Res, UnitId},
};

use crate::rig::*;

/// The built-in game in a folder, and a state folder.
struct Site {
    game: PathBuf,
    state: PathBuf,
}

impl Site {
    fn new() -> Self {
        let game = new_state().join("game");
        Game::write_built_in(&game).unwrap();
        Self { game, state: new_state() }
    }

    fn options(&self) -> String {
        format!("{} --state {}", self.game.display(), self.state.display())
    }

    /// Leaves a journal whose world has a totem.
    fn crash(&self) {
        self.crash_with(&self.options());
    }

    fn crash_with(&self, options: &str) {
        let server = Serving::start(options);
        request(server.console, "/api/spawn", &[], Some(r#"{"space_id": 1, "unit": "totem"}"#));
        // A page that is written after this one was counted has the totem, or comes after the one that does.
        for _ in 0..3 {
            let written_bytes = || get(server.console, "/api/status")["journal_bytes"].as_u64();
            let before = written_bytes();
            eventually("the journal has grown", || (written_bytes() > before).then_some(()));
        }
    }
}

fn has_totem(server: &Serving) -> bool {
    get(server.console, "/api/units").as_array().unwrap().iter().any(|unit| unit["name"] == "totem")
}

fn data_errors(server: &Serving) -> Value {
    get(server.console, "/api/status")["data_errors"].take()
}

fn replace_in(file: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(old));
    fs::write(file, text.replacen(old, new, 1)).unwrap();
}

#[test]
fn with_broken_files_the_server_recovers_on_the_journals_and_shows_the_error_until_they_are_mended() {
    type Breakage = fn(&Path);
    let breakages: [(&str, Breakage); 5] = [
        ("skills.csv", |game| replace_in(&game.join("skills.csv"), "00,", "oo,")),
        ("arena.tmx", |game| fs::write(game.join("maps/arena.tmx"), "<map>").unwrap()),
        ("game.toml", |game| fs::write(game.join("game.toml"), "tick_hz = ").unwrap()),
        ("units.csv", |game| fs::remove_file(game.join("skills.csv")).unwrap()),
        ("game", |game| fs::remove_dir_all(game).unwrap()),
    ];
    let site = Site::new();
    site.crash();
    for (round, (blamed, break_files)) in breakages.into_iter().enumerate() {
        break_files(&site.game);
        let server = Serving::start(&site.options());
        assert!(data_errors(&server).to_string().contains(blamed), "{blamed}: {}", data_errors(&server));
        assert!(has_totem(&server), "{blamed}");
        Connection::guest(&server.listen.to_string(), "ada", SECRET).unwrap();

        let mended = Site::new().game;
        replace_in(&mended.join("units.csv"), "warrior,1200,", &format!("warrior,{},", 900 + round));
        fs::rename(&site.game, mended.with_extension("broken")).ok();
        fs::rename(mended, &site.game).unwrap();
        eventually("the mended files are live", || {
            let tables = get(server.console, "/api/tables");
            (tables["edition"] == 1 && tables["errors"] == json!([])).then_some(())
        });
    }
    assert!(!site.state.join("journal.aside").exists());
}

#[test]
fn a_given_map_is_recovered_whether_or_not_its_file_is_broken() {
    let site = Site::new();
    let map = site.game.with_file_name("yard.map");
    fs::write(&map, "type octile\nheight 2\nwidth 4\nmap\n....\n....\n").unwrap();
    let options = format!("{} --map {}", site.options(), map.display());
    site.crash_with(&options);
    for is_broken in [false, true] {
        if is_broken {
            fs::write(&map, "type").unwrap();
        }
        let mut command = Serving::command(&options);
        let log = capture_log(&mut command);
        let server = Serving::run(&mut command);
        assert!(has_totem(&server));
        assert_eq!(get(server.console, "/api/tables")["spaces"], json!(["yard"]));
        assert_eq!(log().contains("yard.map"), is_broken, "{}", log());
    }
}

#[test]
fn starts_that_fail_for_other_reasons_leave_the_journal_alone() {
    let site = Site::new();
    site.crash();
    let misspelt_folder = format!("{}s --state {}", site.game.display(), site.state.display());
    let unwritable_recording = format!("{} --record {}", site.options(), site.game.display());
    for options in [misspelt_folder, unwritable_recording] {
        for _ in 0..2 {
            assert_eq!(run(&mut Serving::command(&options)).0, 1, "{options}");
        }
    }
    assert!(has_totem(&Serving::start(&site.options())));
}

#[test]
fn sigterm_ends_a_recovery_that_does_not_end_and_costs_no_journal() {
    let site = Site::new();
    site.crash();
    // Reading a pipe that nobody writes to never ends.
    let segment = site.state.join("journal/99999999999999999999.log");
    assert!(Command::new("mkfifo").arg(&segment).status().unwrap().success());
    for _ in 0..2 {
        let mut process = KillOnDrop(Serving::command(&site.options()).spawn().unwrap());
        eventually("it is recovering", || site.state.join("journal/attempts").exists().then_some(()));
        process.signal("TERM");
        assert_eq!(process.exit_code(), Some(0));
    }
    fs::remove_file(segment).unwrap();
    assert!(has_totem(&Serving::start(&site.options())));
}

/// As running out of memory would. A world that starts afresh has no units, and so is safe.
fn end_the_process_soon_after_a_totem(clock: Res<Clock>, units: Query<&UnitId>) {
    if clock.tick.is_multiple_of(30) && !units.is_empty() {
        // The journal has all of the ticks before this one, however busy the machine is.
        std::thread::sleep(Duration::from_millis(200));
        std::process::exit(FATAL_EXIT_CODE);
    }
}

/// The test runs itself again as each server, which gets its state folder by this variable.
const SERVER_STATE: &str = "TICKWRIGHT_TEST_STATE";
const FATAL_EXIT_CODE: i32 = 134;

#[test]
fn a_journal_that_kills_each_run_is_set_aside() {
    if let Some(state) = std::env::var_os(SERVER_STATE).map(PathBuf::from) {
        let is_first_run = !state.join("journal").exists();
        let app = App::default().system(Phase::Act, end_the_process_soon_after_a_totem);
        let host = Host::start(&app, Game::built_in(), &HostOptions { state, ..on_free_ports() }).unwrap();
        let tick = || get(host.console, "/api/status")["tick"].as_u64().unwrap();
        if is_first_run {
            request(host.console, "/api/spawn", &[], Some(r#"{"space_id": 1, "unit": "totem"}"#));
        }
        let safe_tick = tick() + 31;
        eventually("it has lived through a fatal tick", || (tick() > safe_tick).then_some(()));
        return host.stop().unwrap();
    }
    let state = new_state();
    let mut server = Command::new(std::env::current_exe().unwrap());
    server.args(["--exact", "recovery::a_journal_that_kills_each_run_is_set_aside"]).env(SERVER_STATE, &state);
    let codes = [(); 4].map(|()| run(&mut server).0);
    assert_eq!(codes, [FATAL_EXIT_CODE, FATAL_EXIT_CODE, FATAL_EXIT_CODE, 0]);
    assert!(state.join("journal.aside").exists());
}

#[test]
fn a_deleted_journal_makes_the_server_unready_at_once_and_comes_back_private() {
    let site = Site::new();
    let server = Serving::start(&site.options());
    let readiness = || request(server.listen, "/readyz", &[], None);
    let journal = site.state.join("journal");
    // A checkpoint would make the journal again before anyone saw that it was gone.
    eventually("the first checkpoints are written", || {
        (get(server.console, "/api/status")["tick"].as_u64() > Some(30)).then_some(())
    });
    fs::remove_dir_all(&journal).unwrap();
    let (_, refusal) = eventually("it is unready", || Some(readiness()).filter(|it| it.0 == 503));
    assert_eq!(refusal["error"], "the journal cannot be written");
    eventually("a checkpoint has mended it", || (readiness().0 == 200).then_some(()));
    assert_eq!(journal.metadata().unwrap().permissions().mode() & 0o777, 0o700);
}
