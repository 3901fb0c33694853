//! The state folder and SQLite's files, deleted or replaced under a running server.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use tickwright_store::Urgency::*;
use tickwright_store::*;

use crate::harness::*;

/// A server on its default database, which `bob` has left and where `ann` is playing.
fn serve(database: &Database, name: &str) -> (Server, Options) {
    let options = Options { url: None, ..database.options(name) };
    let first_run = Server::open(options.clone());
    first_run.save("bob", first_run.claim("bob"), 0, "offline", Leaving);
    first_run.close();
    let server = Server::open(options.clone());
    server.claim("ann");
    server.transact(1, [add("gold", 7)]).unwrap();
    (server, options)
}

#[track_caller]
fn assert_whole(options: Options) {
    let server = Server::open(options);
    assert_eq!(server.try_claim("ann"), Ok((2, Some("online".into()))));
    assert_eq!(server.try_claim("bob"), Ok((2, Some("offline".into()))));
    assert_eq!(server.transact(2, [get("gold")]), Ok(vec![record("7", 1)]));
}

fn delete(path: &Path) {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
}

#[test]
fn whatever_is_deleted_is_reported_and_written_again() {
    for deleted in ["", "tickwright.db", "tickwright.db-wal", "tickwright.db-shm", "lock", "server-id"] {
        let database = Database::new();
        let (server, options) = serve(&database, "a");
        delete(&options.state.join(deleted));
        assert!(server.until_troubled().contains("deleted"));
        server.save("ann", 1, 0, "online", Progress);
        assert_eq!(server.answer(), saved("ann", 1, 0));
        assert!(server.health().trouble.is_some());
        assert_eq!(options.state.metadata().unwrap().mode() & 0o777, 0o700);
        assert!(matches!(error_of(options.clone()), Error::Locked(_)));
        drop(server);
        assert_whole(options);
    }
}

#[test]
fn stopping_straight_after_the_folder_is_deleted_loses_nothing() {
    let database = Database::new();
    let (server, options) = serve(&database, "a");
    server.save("ann", 1, 9, "online", Routine);
    delete(&options.state);
    server.close();
    assert_whole(options);
}

#[test]
fn a_file_put_in_the_database_s_place_is_set_aside() {
    let database = Database::new();
    let (other, other_options) = serve(&database, "other");
    other.close();
    let other_file = other_options.state.join("tickwright.db");
    let other_bytes = other_file.metadata().unwrap().len();
    let (server, options) = serve(&database, "a");
    fs::rename(other_file, options.state.join("tickwright.db")).unwrap();
    assert!(server.until_troubled().contains("replaced"));
    server.save("ann", 1, 0, "online", Progress);
    server.close();
    assert_eq!(options.state.join("tickwright.db.aside-1").metadata().unwrap().len(), other_bytes);
    assert_whole(options);
}

#[test]
fn stopping_fails_if_the_database_cannot_be_written_again() {
    let database = Database::new();
    let (server, options) = serve(&database, "a");
    delete(&options.state);
    fs::write(&options.state, "a file is in the way").unwrap();
    server.until_troubled();
    assert!(server.try_close().unwrap_err().to_string().contains("lost"));
}

#[test]
fn the_database_is_written_again_once_that_is_possible() {
    let database = Database::new();
    let (server, options) = serve(&database, "a");
    delete(&options.state);
    fs::write(&options.state, "a file is in the way").unwrap();
    server.save("ann", 1, 0, "online", Progress);
    until(|| server.health().failed_batches > 2);
    delete(&options.state);
    server.close();
    assert_whole(options);
}

#[test]
fn stopping_fails_if_the_database_was_overwritten() {
    let database = Database::new();
    let (server, options) = serve(&database, "a");
    fs::write(options.state.join("tickwright.db"), [7; 50_000]).unwrap();
    assert!(server.until_troubled().contains("overwritten"));
    server.save("ann", 1, 0, "online", Progress);
    assert!(server.try_close().is_err());
    assert!(fs::read_to_string(options.state.join("unwritten.json")).unwrap().contains("online"));
}

#[test]
fn servers_that_share_a_deleted_file_come_to_share_the_new_one() {
    let database = Database::new();
    let Some(file) = database.url.strip_prefix("sqlite:") else { return };
    let servers = [("ann", database.open("a")), ("bob", database.open("b"))];
    servers.iter().for_each(|(name, server)| _ = server.claim(name));
    delete(Path::new(file));
    for (name, server) in &servers {
        server.until_troubled();
        server.save(name, 1, 0, name, Progress);
        assert_eq!(server.answer(), saved(name, 1, 0));
    }
    assert_eq!(database.number("SELECT count(*) FROM characters WHERE document = name"), 2);
}
