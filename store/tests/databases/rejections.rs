//! One write that the database will not take.

use tickwright_store::Urgency::*;
use tickwright_store::*;

use crate::harness::*;

#[test]
fn a_rejected_save_holds_up_only_its_own_character_and_is_kept() {
    let database = Database::new();
    let server = database.open("a");
    let names = server.claim_crowd(20);
    let veto = database.reject("UPDATE ON characters", "NEW.document = 'player-7'");
    names.iter().for_each(|name| server.save(name, 1, 1, name, Routine));
    server.sync(1);
    until(|| server.health().waiting_writes == 1);
    let trouble = server.until_troubled();
    assert!(trouble.contains("\"player-7\"") && trouble.contains("vetoed"), "{trouble}");
    assert_eq!(database.number("SELECT count(document) FROM characters"), 19);
    server.claim("newcomer");
    server.close();

    let server = database.open("a");
    server.until_troubled();
    server.send(claim("player-7"));
    server.barrier();
    drop(veto);
    assert_eq!(server.answer(), claimed("player-7", 2, "player-7"));
    server.until_healthy();
}

#[test]
fn a_newer_save_replaces_one_that_is_too_long() {
    let database = Database::new();
    let server = database.open("a");
    server.claim("ann");
    server.save("ann", 1, 0, &"x".repeat(DOCUMENT_BYTES_MAX + 1), Progress);
    assert!(server.until_troubled().contains("bytes"));
    server.save("ann", 1, 0, "short", Routine);
    assert_eq!(server.answer(), saved("ann", 1, 0));
    assert_eq!(server.health().trouble, None);
}

#[test]
fn a_rejected_transaction_fails_for_good_and_the_rest_go_on_in_order() {
    let database = Database::new();
    let server = database.open("a");
    let veto = database.reject("INSERT ON records", "NEW.key = 'key-2'");
    let operations = |id| vec![add("count", 1), add(&format!("key-{id}"), 1)];
    (0..5).for_each(|id| server.send(Request::Transact { id, tick: 1, operations: operations(id) }));
    server.sync(1);
    for id in 0..5 {
        let Answer::Transacted { id: answered, outcome } = server.answer() else { panic!() };
        assert_eq!((answered, matches!(outcome, Err(RecordError::Invalid(_)))), (id, id == 2));
    }
    drop(veto);
    assert!(server.transact(2, operations(2)).is_err());
    assert_eq!(server.transact(9, [get("count")]), Ok(vec![record("4", 4)]));
}

#[test]
fn a_character_that_cannot_be_read_is_refused_and_left_alone() {
    let database = Database::new();
    let server = database.open("a");
    database.execute(
        "INSERT INTO characters (name, holder, tenure, tick, document) VALUES ('ann', NULL, -5, 0, 'precious')",
    );
    assert_eq!(server.try_claim("ann"), Err(ClaimError::Unreadable));
    assert_eq!((database.document("ann").unwrap().as_str(), database.leases()), ("precious", 0));
    server.claim("bob");
}

#[test]
fn a_document_stored_as_a_blob_is_read_only_if_it_is_text() {
    let database = Database::new();
    // Only SQLite lets a column hold a value of another type.
    if database.is_postgres() {
        return;
    }
    let server = database.open("a");
    database
        .execute("INSERT INTO characters (name, holder, tenure, tick, document) VALUES ('ann', NULL, 1, 0, x'ff00')");
    assert_eq!(server.try_claim("ann"), Err(ClaimError::Unreadable));
    assert_eq!(database.number("SELECT count(*) FROM characters WHERE document = x'ff00' AND holder IS NULL"), 1);
    database.execute("UPDATE characters SET document = CAST('mended' AS BLOB)");
    assert_eq!(server.try_claim("ann"), Ok((2, Some("mended".into()))));
}

#[test]
fn characters_are_saved_while_records_cannot_be_written() {
    let database = Database::new();
    let server = database.open("a");
    server.claim("ann");
    database.execute("ALTER TABLE records RENAME TO away");
    server.send(Request::Transact { id: 1, tick: 1, operations: vec![add("gold", 1)] });
    server.save("ann", 1, 1, "rich", Progress);
    server.barrier();
    server.sync(1);
    assert_eq!(server.answer(), saved("ann", 1, 1));
    assert!(server.until_troubled().contains("records"));

    database.execute("ALTER TABLE away RENAME TO records");
    assert_eq!(server.answer(), Answer::Transacted { id: 1, outcome: Ok(vec![record("1", 1)]) });
}
