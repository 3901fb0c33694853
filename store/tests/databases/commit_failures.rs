//! Commits that fail. Their goods are neither doubled nor lost.

use tickwright_store::Urgency::*;
use tickwright_store::*;

use crate::harness::*;
use crate::trading::*;

const BOTH: &[(&str, &str)] = &[("ann", "no sword"), ("bob", "no shield")];

fn both_refunds() -> [Answer; 2] {
    [delivered("ann", 1, &["sword"]), delivered("bob", 1, &["shield"])]
}

/// Has the database reject the document that `BOTH` has for `bob`.
fn reject_bob(database: &Database) -> Undo<'_> {
    database.reject("UPDATE ON characters", "NEW.document = 'no shield'")
}

#[test]
fn a_failed_operation_an_unknown_receiver_or_a_passed_limit_gives_all_back_once() {
    let free = |to, json: &str| Parcel { from: None, ..parcel("", to, json) };
    let failures = [
        (vec![free("cat", "bonus")], vec![put("absent", "1", Some(1))], "version"),
        (vec![free("nobody", "bonus")], vec![], "no character `nobody`"),
        (vec![free("cat", &"x".repeat(GOODS_BYTES_MAX + 1))], vec![], "bytes"),
        (vec![free("cat", "bonus"); PARCELS_MAX - 1], vec![], "parcels"),
    ];
    for (parcels, operations, complaint) in failures {
        let database = Database::new();
        let store = Stepped::with_players(&database);
        let operations = [vec![add("tax", 1)], operations].concat();
        let trade = Commit { id: 1, parcels: [swap(1).parcels, parcels].concat(), operations };
        for _ in 0..2 {
            assert_fails(&store.run([request(1, BOTH, [trade.clone()])]), &both_refunds(), 1, complaint);
        }
        assert_eq!([store.document("ann"), store.document("bob")], ["no sword", "no shield"]);
        assert!(store.waiting("cat").is_empty() && store.0.contents().unwrap().records.is_empty());
    }
}

#[test]
fn one_that_fails_leaves_the_others_of_its_request_alone() {
    let database = Database::new();
    let store = Stepped::with_players(&database);
    let commits = [commit(1, [parcel("ann", "bob", "sword")]), commit(2, [parcel("ann", "nobody", "ring")])];
    let first = [delivered("ann", 1, &["ring"]), delivered("bob", 1, &["sword"]), done(1)];
    assert_fails(&store.run([request(1, &[("ann", "after")], commits)]), &first, 2, "nobody");
}

#[test]
fn a_giver_that_has_moved_on_gets_nothing_back() {
    let database = Database::new();
    let store = Stepped::with_players(&database);
    store.run([Request::Release { name: "bob".into(), tenure: 1 }]);
    Stepped::open(&database, "b").run([claim("bob")]);
    let first = [delivered("ann", 1, &["sword"]), lost("bob", 1)];
    assert_fails(&store.run([request(1, BOTH, [swap(1)])]), &first, 1, "`bob` is no longer");
    assert_eq!([store.document("ann"), store.document("bob")], ["no sword", "before"]);
    assert!(store.waiting("bob").is_empty());
}

#[test]
fn a_giver_without_a_document_gets_nothing_back_even_if_its_batch_saves_it() {
    let database = Database::new();
    let store = Stepped::with_players(&database);
    let answers = store.run([request(1, &BOTH[..1], [swap(1)]), save("bob", 1, "has the shield", Routine)]);
    assert_fails(&answers, &[delivered("ann", 1, &["sword"])], 1, "`bob`");
    assert!(store.waiting("bob").is_empty());
}

#[test]
fn rejected_goods_or_records_send_all_back() {
    let vetoes = [
        ("INSERT ON records", "true".into()),
        ("INSERT ON deliveries", format!("NEW.goods = 'sword' AND NEW.receiver = '{}'", identity("bob").character)),
    ];
    for (event, condition) in vetoes {
        let database = Database::new();
        let store = Stepped::with_players(&database);
        let veto = database.reject(event, &condition);
        let trade = || request(1, BOTH, [Commit { operations: vec![add("tax", 1)], ..swap(1) }]);
        assert_fails(&store.run([trade()]), &both_refunds(), 1, "vetoed");
        drop(veto);
        assert_fails(&store.run([trade()]), &both_refunds(), 1, "vetoed");
        assert_eq!([store.document("ann"), store.document("bob")], ["no sword", "no shield"]);
        assert!(!store.0.has_waiting_writes());
    }
}

#[test]
fn goods_that_cannot_even_go_back_hold_up_only_their_giver() {
    let database = Database::new();
    let store = Stepped::with_players(&database);
    let veto = database.reject("INSERT ON deliveries", "NEW.goods = 'shield'");
    assert_eq!(store.run([request(1, BOTH, [swap(1)])]), [delivered("ann", 1, &["sword"])]);
    assert_eq!(store.run([save("ann", 2, "later", Progress), save("bob", 2, "later", Routine)]), [saved("ann", 1, 2)]);
    assert_eq!(store.document("bob"), "before");
    drop(veto);
    assert_fails(&store.run([]), &[delivered("bob", 1, &["shield"])], 1, "vetoed");
    assert_eq!(store.document("bob"), "later");
}

#[test]
fn a_document_that_is_too_long_holds_up_only_its_giver_until_a_newer_save() {
    let database = Database::new();
    let server = database.open("a");
    server.claim("ann");
    server.claim("bob");
    server.send(request(0, &[BOTH[0], ("bob", &"x".repeat(DOCUMENT_BYTES_MAX + 1))], [swap(1)]));
    assert_eq!(server.answer(), delivered("ann", 1, &["sword"]));
    let trouble = server.until_troubled();
    assert!(trouble.contains("\"bob\"") && trouble.contains("bytes"), "{trouble}");
    server.save("ann", 1, 0, "later", Leaving);
    assert_eq!(server.answer(), saved("ann", 1, 0));
    assert_eq!((database.document("bob"), database.number("SELECT count(*) FROM deliveries")), (None, 1));

    server.save("bob", 1, 0, "short", Routine);
    assert_fails(&[server.answer(), server.answer()], &[delivered("bob", 1, &["shield"])], 1, "bytes");
    assert_eq!(database.document("bob").unwrap(), "short");
    assert_eq!((server.health().trouble, server.health().waiting_writes), (None, 0));
}

#[test]
fn a_rejected_giver_holds_up_no_later_partner() {
    let database = Database::new();
    let store = Stepped::with_players(&database);
    let _veto = reject_bob(&database);
    store.run([request(1, BOTH, [swap(1)])]);
    let trade = commit(2, [parcel("bob", "cat", "ring"), parcel("cat", "bob", "coin")]);
    assert_eq!(store.run([request(2, &[BOTH[1], ("cat", "no coin")], [trade])]), [delivered("cat", 1, &["coin"])]);

    let answers = store.run([request(3, &[("bob", "mended")], [commit(3, [parcel("bob", "cat", "hat")])])]);
    assert_eq!(answers[..2], [delivered("bob", 1, &["shield", "ring"]), delivered("cat", 2, &["hat"])]);
    assert!(matches!(
        answers[2..],
        [
            Answer::Transacted { id: 1, outcome: Err(_) },
            Answer::Transacted { id: 2, outcome: Err(_) },
            Answer::Transacted { id: 3, outcome: Ok(_) },
        ]
    ));
    assert!(!store.0.has_waiting_writes());
}

#[test]
fn a_crash_between_two_refunds_pays_each_once() {
    for is_still_rejected in [false, true] {
        let database = Database::new();
        let store = Stepped::with_players(&database);
        let veto = reject_bob(&database);
        store.run([request(1, BOTH, [swap(1)])]);
        drop(store);

        let _veto = is_still_rejected.then_some(veto);
        let store = Stepped::open(&database, "a");
        let answers = store.run([request(1, BOTH, [swap(1)]), save("bob", 2, "later", Routine)]);
        assert!(matches!(answers.last(), Some(Answer::Transacted { id: 1, outcome: Err(_) })), "{answers:?}");
        assert_eq!([store.waiting("ann"), store.waiting("bob")], [["sword"], ["shield"]]);
        assert_eq!((store.document("bob"), database.number("SELECT count(*) FROM refunds")), ("later".into(), 0));
    }
}

#[test]
fn a_rejected_giver_that_logs_in_from_its_old_save_gets_no_refund() {
    let database = Database::new();
    let store = Stepped::with_players(&database);
    let veto = reject_bob(&database);
    store.run([request(1, BOTH, [swap(1)])]);
    drop((store, veto));

    let store = Stepped::open(&database, "a");
    assert_eq!(store.run([claim("bob")]), [claimed("bob", 2, "before")]);
    for tenure in [2, 1] {
        store.run([Request::Commit {
            givers: vec![character("bob", tenure, "before")],
            commits: vec![swap(1)],
            tick: 1,
        }]);
        assert!(store.waiting("bob").is_empty());
    }
}

#[test]
fn a_refund_that_waits_survives_a_shutdown() {
    let database = Database::new();
    let server = database.open("a");
    server.claim("ann");
    server.claim("bob");
    let veto = reject_bob(&database);
    server.send(request(0, BOTH, [swap(1)]));
    server.close();
    drop(veto);

    let store = Stepped::open(&database, "a");
    assert!(store.run([claim("bob")]).ends_with(&[claimed("bob", 2, "no shield")]));
    assert_eq!([store.waiting("ann"), store.waiting("bob")], [["sword"], ["shield"]]);
}
