//! Numbering, fetching and deleting deliveries.

use tickwright_store::Urgency::*;
use tickwright_store::*;

use crate::harness::*;
use crate::trading::*;

const LIMIT: usize = FETCHED_DELIVERIES_MAX as usize;

fn applied(name: &str, tenure: u64, tick: u64, last_delivery: u64) -> Request {
    Request::Save {
        save: CharacterSave { last_delivery, ..character(name, tenure, "applied") },
        tick,
        urgency: Routine,
    }
}

#[test]
fn a_save_deletes_those_that_it_has_applied_and_numbers_never_restart() {
    let database = Database::new();
    let store = Stepped::with_players(&database);
    store.run([grant(1, "ann", &["a", "b", "c"]), grant(2, "bob", &["his"])]);
    store.run([applied("ann", 1, 5, 2)]);
    assert_eq!([store.waiting("ann"), store.waiting("bob")], [["c"], ["his"]]);
    // Neither is written: one is overtaken, and one has the wrong tenure.
    store.run([applied("ann", 1, 4, 3)]);
    store.run([applied("ann", 2, 6, 3)]);
    assert_eq!(store.waiting("ann"), ["c"]);

    let givers = vec![CharacterSave { last_delivery: 3, ..character("ann", 1, "after") }];
    store.run([Request::Commit { givers, commits: vec![commit(3, [parcel("ann", "bob", "c")])], tick: 7 }]);
    assert!(store.waiting("ann").is_empty());
    drop(store);
    assert_eq!(Stepped::open(&database, "a").run([grant(4, "ann", &["d"])]), [delivered("ann", 4, &["d"]), done(4)]);
}

#[test]
fn a_fetch_reads_those_after_a_number_on_any_server() {
    let database = Database::new();
    Stepped::with_players(&database).run([grant(1, "ann", &["a", "b", "c"]), grant(2, "bob", &["his"])]);
    let other = Stepped::open(&database, "b");
    let after = [("ann", 1), ("bob", 0), ("cat", 0), ("nobody", 0)].map(|(name, last)| (name.into(), last));
    let answers = [delivered("ann", 2, &["b", "c"]), delivered("bob", 1, &["his"])];
    assert_eq!(other.run([Request::Fetch { after: after.into() }]), answers);
    assert_eq!(other.run([fetch("ann", 3), fetch("bob", u64::MAX)]), []);
}

#[test]
fn no_answer_has_more_than_the_limit() {
    let database = Database::new();
    let store = Stepped::with_players(&database);
    let full = |first: usize| delivered("ann", first as u64, &["x"; LIMIT]);
    let last = delivered("ann", 2 * LIMIT as u64 + 1, &["last"]);
    let answers =
        store.run([grant(1, "ann", &["x"; LIMIT]), grant(2, "ann", &["x"; LIMIT]), grant(3, "ann", &["last"])]);
    assert_eq!(answers, [full(1), full(LIMIT + 1), last.clone(), done(1), done(2), done(3)]);
    assert_eq!(store.run([fetch("ann", 0)]), [full(1)]);
    assert_eq!(store.run([fetch("ann", 10)]), [full(11)]);
    store.run([applied("ann", 1, 1, 2 * LIMIT as u64)]);
    assert_eq!(store.run([fetch("ann", 0)]), [last]);
}

#[test]
fn any_goods_come_back_whole() {
    let database = Database::new();
    let store = Stepped::with_players(&database);
    let longest = "x".repeat(GOODS_BYTES_MAX);
    let texts = ["a\0b", "\u{1}0", "勇者 🐉", r#""\u0000"\"#, "007", "null", "[ 1 ]", "", &longest];
    store.run([claim("b\0b")]);
    let parcels = texts.map(|json| parcel("ann", "b\0b", json));
    assert!(store.run([request(1, &[("ann", "a\0")], [commit(1, parcels)])]).ends_with(&[done(1)]));
    assert_eq!(store.run([fetch("b\0b", 0)]), [delivered("b\0b", 1, &texts)]);
    assert_eq!(store.document("ann"), "a\0");
}

#[test]
fn one_that_cannot_be_read_hides_no_other_character_s() {
    let database = Database::new();
    // Only SQLite lets a column hold a value of another type.
    if database.is_postgres() {
        return;
    }
    let store = Stepped::with_players(&database);
    store.run([grant(1, "ann", &["hers"]), grant(2, "bob", &["his"])]);
    database.execute("UPDATE deliveries SET goods = x'ff00' WHERE goods = 'hers'");
    assert_eq!(store.run([fetch("ann", 0), fetch("bob", 0)]), [delivered("bob", 1, &["his"])]);
}

/// A third server saves the receiver meanwhile, which deletes what it has applied.
#[test]
fn two_servers_deliver_to_one_receiver_without_a_gap() {
    const GIFTS: u128 = 100;
    let database = Database::new();
    let home = database.open("home");
    home.claim("cat");
    let mut received = Vec::new();
    std::thread::scope(|scope| {
        for (first_id, name) in [(1000, "ann"), (2000, "bob")] {
            let server = database.open(name);
            scope.spawn(move || {
                server.claim(name);
                for id in first_id..first_id + GIFTS {
                    server.send(request(0, &[(name, "after")], [commit(id, [parcel(name, "cat", &id.to_string())])]));
                    assert!(matches!(server.answer(), Answer::Delivered { .. }));
                    assert_eq!(server.answer(), done(id));
                }
                assert_eq!(server.health().failed_batches, 0);
            });
        }
        until(|| {
            let last = received.len() as u64;
            let save = CharacterSave { last_delivery: last, ..character("cat", 1, "applied") };
            home.send_all(vec![fetch("cat", last), Request::Save { save, tick: 0, urgency: Progress }]);
            while let Answer::Delivered { deliveries, .. } = home.answer() {
                for Delivery { number, goods } in deliveries {
                    assert_eq!(number, received.len() as u64 + 1);
                    received.push(goods.json.parse::<u128>().unwrap());
                }
            }
            received.len() as u128 == 2 * GIFTS
        });
    });
    received.sort_unstable();
    assert_eq!(received, Vec::from_iter((1000..1000 + GIFTS).chain(2000..2000 + GIFTS)));
    assert_eq!(home.health().failed_batches, 0);
}

#[test]
fn a_backup_has_them_and_their_count() {
    let database = Database::new();
    // PostgreSQL is backed up with its own tools.
    if database.is_postgres() {
        return;
    }
    let store = Stepped::with_players(&database);
    store.run([gift(1, 1), grant(2, "cat", &["applied"])]);
    store.run([applied("cat", 1, 1, 1)]);
    let file = database.state("backup.db");
    back_up(&database.options("a"), &file).unwrap();

    let url = format!("sqlite:{}", file.display());
    let restored = Stepped(SteppedStore::open(&database.state("restored"), Some(&url)).unwrap());
    assert_eq!(restored.run([fetch("bob", 0)]), [delivered("bob", 1, &["sword"])]);
    assert_eq!(restored.run([grant(3, "cat", &["new"])]), [delivered("cat", 2, &["new"]), done(3)]);
    assert_eq!(restored.document("ann"), "after");
}
