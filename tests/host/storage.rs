//! Names, backups and the state folder, through the real program.

use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
};

use serde_json::json;
use tickwright::{
    client::Connection,
    store::{Answer, Operation, Options, Request, Store, skeletons},
};

use crate::rig::*;

fn log_in(server: &Serving, name: &str) -> u16 {
    request(server.listen, "/login", &[], Some(&json!({ "name": name, "secret": SECRET }).to_string())).0
}

#[test]
fn a_guest_s_new_name_is_visible_and_unlike_any_other() {
    let server = Serving::start("");
    for name in ["Zoë", "Zoë", "علی\u{200c}رضا", "लक्ष्मी", "น้ำผึ้ง", "김민준", "👩\u{200d}🚀", "house-botanist"]
    {
        assert_eq!(log_in(&server, name), 200, "{name}");
    }
    for name in ["Zoë\u{200b}", "\u{202e}ëoZ", "\u{3164}"] {
        assert_eq!(log_in(&server, name), 400, "{name:?}");
    }
    for name in ["Zoe\u{308}", "ZOË", "Z\u{43e}ë", "علیرضا", "house-bot-1", "House-B0t-I0", "h\u{43e}use\u{2010}bot-７"]
    {
        assert_eq!(log_in(&server, name), 403, "{name:?}");
    }
}

#[test]
fn the_backend_s_new_name_is_visible_but_may_look_like_a_guest_s() {
    let server = Serving::start("");
    let mint = |name: &str| request(server.console, "/api/tokens", &[], Some(&json!({ "name": name }).to_string())).0;
    assert_eq!([log_in(&server, "ada"), mint("Ada"), log_in(&server, "ada")], [200; 3]);
    assert_eq!(mint("\u{202e}ada"), 400);
}

#[test]
fn no_two_bots_names_look_alike() {
    let mut owners = std::collections::HashMap::new();
    for number in 1..=65_536 {
        for skeleton in skeletons(&format!("bot-{number}")) {
            assert_eq!(*owners.entry(skeleton).or_insert(number), number);
        }
    }
}

#[test]
#[cfg(unix)]
fn a_deleted_state_folder_makes_the_server_unready_and_loses_nobody() {
    let state = new_state();
    let arguments = format!("--state {}", state.display());
    let mut server = Serving::start(&arguments);
    let token = request(server.console, "/api/tokens", &[], Some(r#"{"name": "merlin", "unit": "mage"}"#)).1;
    let _merlin = Connection::with_token(token["token"].as_str().unwrap()).unwrap();
    fs::remove_dir_all(&state).unwrap();
    eventually("it is unready", || (request(server.listen, "/readyz", &[], None).0 == 503).then_some(()));
    server.process.signal("TERM");
    assert_eq!(server.process.exit_code(), Some(0));
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&state.metadata().unwrap()) & 0o777, 0o700);

    let server = Serving::start(&arguments);
    assert_eq!(log_in(&server, "merlin"), 403);
    let token = request(server.console, "/api/tokens", &[], Some(r#"{"name": "merlin"}"#)).1;
    let merlin = Connection::with_token(token["token"].as_str().unwrap()).unwrap();
    assert_eq!(merlin.own().unwrap().row().unwrap().id, "mage");
}

/// Adds to two records in one transaction, and gives what they come to.
fn add_to_both(store: &Store, id: u128, amount: i64) -> Vec<i64> {
    let operations = ["a", "b"].map(|key| Operation::Add { key: key.into(), amount }).into();
    store.handle().journal_synced(0);
    store.send(Request::Transact { id, tick: 0, operations });
    let Answer::Transacted { outcome, .. } = eventually("it is written", || store.answers().next()) else { panic!() };
    outcome.unwrap().into_iter().map(|record| record.unwrap().value.parse().unwrap()).collect()
}

#[test]
fn a_backup_under_steady_commits_is_whole_and_overwrites_nothing() {
    let (state, restored) = (new_state(), new_state());
    let open = |state| Store::open(Options { state, url: None, timing: Default::default() }).unwrap();
    let file = restored.join("tickwright.db");
    let back_up = |options: &str| run(tickwright(&format!("backup {options}")).arg(&file));
    let from_state = format!("--state {}", state.display());
    for (options, complaint) in [(&*from_state, "tickwright.db"), ("--db postgres:///game", "pg_dump")] {
        let (code, _, stderr) = back_up(options);
        assert!(code == 1 && stderr.contains(complaint), "{stderr}");
    }
    assert_eq!(state.read_dir().unwrap().count() + restored.read_dir().unwrap().count(), 0);

    let (store, is_done) = (open(state.clone()), AtomicBool::new(false));
    add_to_both(&store, 0, 1000);
    let (code, _, stderr) = thread::scope(|scope| {
        scope.spawn(|| (1..).take_while(|_| !is_done.load(Relaxed)).for_each(|id| _ = add_to_both(&store, id, 1)));
        let outcome = back_up(&from_state);
        is_done.store(true, Relaxed);
        outcome
    });
    assert_eq!((code, store.handle().health().trouble), (0, None), "{stderr}");
    assert!(back_up(&from_state).2.contains("exists already"));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
    let sums = add_to_both(&open(restored), u128::MAX, 0);
    assert!(sums[0] >= 1000 && sums[0] == sums[1], "{sums:?}");
}

#[test]
fn tls_settings_from_the_environment_are_honoured_or_refused() {
    let home = new_state();
    let refusal = |variables: &[(&str, &str)]| {
        let url = format!("postgres:///game?host={}", home.join("no-socket").display());
        let mut serve = tickwright(&format!("serve --listen 127.0.0.1:0 --console 127.0.0.1:0 --db {url}"));
        run(serve.env("HOME", &home).env("APPDATA", &home).envs(variables.iter().copied())).2
    };
    assert!(refusal(&[("PGSSLMODE", "require")]).contains("cannot open the database"));
    let unsound: [&[_]; 4] = [
        &[("PGSSLMODE", "verify_full")],
        &[("PGSSLMODE", "verify-ca")],
        &[("PGSSLMODE", "require"), ("PGSSLROOTCERT", "ca.pem")],
        &[("PGCHANNELBINDING", "require")],
    ];
    for variables in unsound {
        assert!(refusal(variables).contains("use sslmode=verify-full"), "{variables:?}");
    }
    let folder = home.join(if cfg!(windows) { "postgresql" } else { ".postgresql" });
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("root.crt"), "").unwrap();
    assert!(refusal(&[("PGSSLMODE", "require")]).contains("root.crt"));
}
