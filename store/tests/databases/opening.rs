//! The state folder, URLs and migrations.

use tickwright_store::*;

use crate::harness::*;

#[test]
fn the_state_folder_is_private_and_has_one_server() {
    let database = Database::new();
    let options = Options { url: None, ..database.options("new/100% état #1") };
    let server = Server::open(options.clone());
    assert!(options.state.join("tickwright.db").exists());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&options.state.metadata().unwrap()) & 0o777, 0o700);
    assert!(matches!(error_of(options.clone()), Error::Locked(_)));
    server.close();
    Server::open(options);
}

#[test]
fn servers_may_migrate_at_once() {
    let database = &Database::new();
    std::thread::scope(|scope| {
        for name in ["a", "b", "c", "d"] {
            scope.spawn(move || database.open(name).claim(name));
        }
    });
    assert_eq!(database.leases(), 4);
}

#[test]
fn a_database_from_a_newer_release_is_refused() {
    let database = Database::new();
    database.open("a").close();
    database.execute("UPDATE tickwright SET format = 1000");
    assert!(matches!(error_of(database.options("a")), Error::Newer { found: 1000, .. }));
}

#[test]
fn kept_writes_that_cannot_be_read_are_refused_and_left_alone() {
    let database = Database::new();
    database.open("a").close();
    let file = database.state("a").join("unwritten.json");
    for (text, complaint) in [(r#"{"format":2,"writes":7}"#, "newer release"), (r#"{"format":1,"#, "line 1")] {
        std::fs::write(&file, text).unwrap();
        let error = error_of(database.options("a")).to_string();
        assert!(error.contains("unwritten.json") && error.contains(complaint), "{error}");
        assert_eq!(std::fs::read_to_string(&file).unwrap(), text);
    }
}

#[test]
fn a_bad_url_is_refused_without_showing_its_password() {
    let database = Database::new();
    let urls = ["mysql://me:hunter2@host/db", "postgres://me:hunter2@host:port/db", "postgres://me:1/hunter2@host/db"];
    for url in urls.into_iter().chain(["postgres://me@localhost/db?sslpassword=hunter2"]) {
        let options = Options { url: Some(url.into()), ..database.options("a") };
        let error = error_of(options.clone());
        assert!(matches!(error, Error::Url(_)), "{error}");
        assert!(!format!("{error} {error:?} {options:?}").contains("hunter2"));
    }
}

#[test]
fn a_database_of_format_1_opens() {
    let database = Database::new();
    database.execute(include_str!("format-1.sql"));
    let server = database.open("a");
    assert_eq!(server.try_claim("ann"), Ok((4, Some(r#"{"level":7}"#.into()))));
    assert_eq!(server.try_claim("勇者"), Ok((2, None)));
    assert_eq!(block_on(server.handle().owner_of("ann")), Ok(Some(Owner::Guest([0xab; 32]))));
    assert_eq!(block_on(server.handle().owner_of("勇者")), Ok(Some(Owner::Backend)));
    assert_eq!(server.transact(42, [add("gold", 50)]), Ok(vec![record("150", 2)]));
    assert_eq!(server.transact(43, []), Err(RecordError::Conflict { key: "gold".into(), version: 2 }));
    assert_eq!(server.transact(44, [get("gold"), add("new", 1)]), Ok(vec![record("150", 2), record("1", 6)]));
    // That release must refuse it from here on.
    assert!(database.number("SELECT max(format) FROM migrations") > 1);
}

#[test]
fn another_database_is_refused_after_a_crash_but_not_after_a_clean_stop() {
    let database = Database::new();
    let url = Some(format!("sqlite:{}", database.state("a").join("other.db").display()));
    let other = Options { url, ..database.options("a") };
    drop(database.open("a"));
    assert!(error_of(other.clone()).to_string().contains("left work unfinished"));
    database.open("a").close();
    tickwright_store::Store::open(other).unwrap().close().unwrap();
}

#[test]
fn after_a_crash_a_database_is_known_by_its_id_and_not_by_its_address() {
    let database = Database::new();
    let crashed = database.open("a");
    crashed.claim("ann");
    drop(crashed);
    let url = match database.is_postgres() {
        true => format!("{}&host=127.0.0.1", database.url),
        false => database.url.replace("test.db", "a/../test.db"),
    };
    let moved = Server::open(Options { url: Some(url), ..database.options("a") });
    assert_eq!(moved.reclaim("ann", 1, 0), reclaimed("ann", 1));
    drop(moved);

    let of_commits = ["deliveries", "delivery_counts", "refunds"];
    for table in
        ["characters", "servers", "names", "records", "removed", "outcomes", "tickwright"].iter().chain(&of_commits)
    {
        database.execute(&format!("DROP TABLE IF EXISTS {table}"));
    }
    assert!(error_of(database.options("a")).to_string().contains("left work unfinished"));
    database.open("b").close();
    assert!(error_of(database.options("a")).to_string().contains("left work unfinished"));
}

#[test]
fn work_that_format_1_left_unfinished_is_known_by_its_database_s_address() {
    let database = Database::new();
    let options = Options { url: None, ..database.options("a") };
    Server::open(options.clone()).close();
    std::fs::write(options.state.join("database"), "tickwright.db in the state folder").unwrap();
    assert!(error_of(database.options("a")).to_string().contains("left work unfinished"));
    Server::open(options).close();
}

#[test]
fn another_program_s_table_of_migrations_is_left_alone() {
    for column in ["version", "format"] {
        let database = Database::new();
        database.execute(&format!("CREATE TABLE migrations ({column} BIGINT); INSERT INTO migrations VALUES (7)"));
        for tenure in [1, 2] {
            assert_eq!(database.open("a").claim("ann"), tenure);
        }
        assert_eq!(database.number(&format!("SELECT sum({column}) FROM migrations")), 7);
    }
}

#[test]
fn another_program_s_table_of_characters_is_refused_with_advice() {
    let database = Database::new();
    database.execute("CREATE TABLE characters (id BIGINT); INSERT INTO characters VALUES (7)");
    let error = error_of(database.options("a")).to_string();
    assert!(error.contains("`characters`") && error.contains("of its own"), "{error}");
    assert_eq!(database.number("SELECT id FROM characters"), 7);
}

#[test]
fn tls_settings_that_the_driver_would_not_honour_are_refused() {
    let database = Database::new();
    for query in ["sslmode=require&sslrootcert=ca.pem", "sslmode=verify-ca", "sslrootcert=system", "sslmode=sure"] {
        let url = Some(format!("postgres:///game?host={}&{query}", database.state("no-socket").display()));
        let error = error_of(Options { url, ..database.options("a") });
        assert!(error.to_string().contains("sslmode=verify-full"), "{query}: {error}");
    }
}
