//! A standby that takes over without the last commits, and an address that leads to another database.

use tickwright_store::Urgency::*;
use tickwright_store::*;

use crate::harness::*;

/// Lets `play` change the characters, and then puts them back as they were.
fn lose_commits(database: &Database, play: impl FnOnce()) {
    database.execute("CREATE TABLE standby AS SELECT * FROM characters");
    play();
    database.execute("DELETE FROM characters; INSERT INTO characters SELECT * FROM standby; DROP TABLE standby");
}

#[test]
fn a_tenure_that_was_given_out_twice_is_only_the_second_server_s() {
    for has_left in [false, true] {
        let database = Database::new();
        let (a, b) = (database.open("a"), database.open("b"));
        lose_commits(&database, || assert_eq!(a.claim("ann"), 1));
        assert_eq!(b.claim("ann"), 1);
        b.save("ann", 1, 0, "from b", if has_left { Leaving } else { Progress });
        assert_eq!(b.answer(), saved("ann", 1, 0));

        a.save("ann", 1, 0, "from a", Leaving);
        assert_eq!(a.answer(), lost("ann", 1));
        assert_eq!(a.reclaim("ann", 1, 0), lost("ann", 1));
        a.send(Request::Release { name: "ann".into(), tenure: 1 });
        a.close();
        assert_eq!((database.document("ann").unwrap().as_str(), database.leases()), ("from b", u64::from(!has_left)));
    }
}

#[test]
fn a_claim_that_the_standby_never_saw_is_made_again() {
    let database = Database::new();
    let server = database.open("a");
    server.save("old", server.claim("old"), 0, "before", Leaving);
    server.answer();
    lose_commits(&database, || assert_eq!([server.claim("old"), server.claim("new")], [2, 1]));

    let stopped = database.stop();
    server.save("old", 2, 0, "after", Progress);
    server.until_troubled();
    drop(stopped);
    assert_eq!(server.answer(), saved("old", 2, 0));
    server.save("new", 1, 0, "after", Progress);
    assert_eq!(server.answer(), saved("new", 1, 0));
    assert_eq!(database.leases(), 2);
    server.send(Request::Claim { name: "new".into(), new_identity: identity("other") });
    assert_eq!(server.answer(), claimed("new", 2, "after"), "it keeps its ids");
}

#[test]
#[ignore = "needs PostgreSQL: store/check"]
fn nothing_is_written_to_another_database_that_answers_at_the_same_address() {
    let database = Database::postgres();
    let server = database.open("a");
    server.claim("ann");
    database.execute("UPDATE tickwright SET id = 'other' || id");
    drop(database.stop());
    server.save("ann", 1, 0, "rich", Progress);
    assert!(server.until_troubled().contains("another database"));
    assert_eq!(database.document("ann"), None);

    database.execute("UPDATE tickwright SET id = substr(id, 6)");
    assert_eq!(server.answer(), saved("ann", 1, 0));
}
