//! Commits that succeed: they apply once, and keep their place among their givers' saves.

use tickwright_store::Urgency::*;
use tickwright_store::*;

use crate::harness::*;
use crate::trading::*;

#[test]
fn givers_records_and_deliveries_are_written_at_once() {
    let database = Database::new();
    let store = Stepped::with_players(&database);
    let mut trade = Commit { operations: vec![add("tax", 5)], ..swap(1) };
    trade.parcels.push(Parcel { to: None, ..parcel("ann", "", "fee") });
    trade.parcels.push(Parcel { from: None, ..parcel("", "bob", "bonus") });
    assert_eq!(store.0.step(vec![request(7, &[("ann", "no sword"), ("bob", "no shield")], [trade])], Some(6)), []);
    let contents = store.0.contents().unwrap();
    assert!(contents.documents.values().all(|document| document == "before"));
    assert!(contents.records.is_empty() && contents.deliveries.is_empty() && store.0.has_waiting_writes());

    let outcome = Answer::Transacted { id: 1, outcome: Ok(vec![record("5", 1)]) };
    let answers = [delivered("ann", 1, &["shield"]), delivered("bob", 1, &["sword", "bonus"]), outcome];
    assert_eq!(store.0.step(Vec::new(), Some(7)), answers);
    assert_eq!([store.document("ann"), store.document("bob")], ["no sword", "no shield"]);
    assert_eq!(store.waiting("bob"), ["sword", "bonus"]);
    assert_eq!(store.0.contents().unwrap().records["tax"].value, "5");
    assert!(!store.0.has_waiting_writes());
}

#[test]
fn a_fault_at_the_last_write_leaves_none_of_the_others() {
    let database = Database::new();
    let server = database.open("a");
    server.claim("ann");
    server.claim("bob");
    let veto = database.reject("INSERT ON outcomes", "true");
    server.send(request(
        0,
        &[("ann", "after")],
        [Commit { operations: vec![add("tax", 5)], ..commit(1, [parcel("ann", "bob", "sword")]) }],
    ));
    server.until_troubled();
    assert_eq!(database.document("ann"), None);
    assert_eq!(database.number("SELECT (SELECT count(*) FROM deliveries) + (SELECT count(*) FROM records)"), 0);
    drop(veto);
    assert_fails(&[server.answer(), server.answer()], &[delivered("ann", 1, &["sword"])], 1, "vetoed");
}

#[test]
fn an_id_applies_once_across_a_crash_and_a_new_tenure() {
    let database = Database::new();
    let store = Stepped::with_players(&database);
    let answers = [delivered("bob", 1, &["sword"]), done(1)];
    assert_eq!(store.run([gift(1, 1), gift(1, 1)]), [answers.clone(), answers.clone()].concat());
    store.run([save("ann", 2, "later", Routine)]);
    drop(store);

    let store = Stepped::open(&database, "a");
    assert_eq!(store.run([gift(1, 1)]), answers);
    assert_eq!(store.run([claim("ann")]), [claimed("ann", 2, "later")]);
    assert_eq!(store.run([gift(1, 1)]), [delivered("bob", 1, &["sword"]), lost("ann", 1), done(1)]);
    assert_eq!((store.document("ann"), store.waiting("ann").len(), store.waiting("bob").len()), ("later".into(), 0, 1));

    store.run([Request::Forget { id: 1, tick: 0 }]);
    assert_eq!(database.number("SELECT count(*) FROM outcomes"), 0);
}

#[test]
fn a_new_commit_is_carried_out_when_it_is_sent_together_with_a_repeat() {
    let database = Database::new();
    let store = Stepped::with_players(&database);
    store.run([gift(1, 1)]);
    let commits = [commit(1, [parcel("ann", "bob", "sword")]), commit(2, [parcel("ann", "cat", "ring")])];
    assert!(store.run([request(2, &[("ann", "neither")], commits)]).ends_with(&[done(1), done(2)]));
    assert_eq!([store.waiting("bob"), store.waiting("cat")], [["sword"], ["ring"]]);
    assert_eq!(store.document("ann"), "neither");
}

#[test]
fn a_repeat_whose_first_outcome_is_forgotten_delivers_nothing_again() {
    let database = Database::new();
    let store = Stepped::with_players(&database);
    let both = || request(1, &[("ann", "after")], [1, 2].map(|id| commit(id, [parcel("ann", "bob", "coin")])));
    store.run([both()]);
    store.run([Request::Forget { id: 1, tick: 1 }]);
    assert!(store.run([both()]).ends_with(&[done(2)]));
    assert_eq!((store.waiting("ann").len(), store.waiting("bob").len()), (0, 2));
}

#[test]
fn an_earlier_save_is_never_written_after_it() {
    // Within one tick, only the order tells which is older.
    for save_tick in [4, 5] {
        let database = Database::new();
        let store = Stepped::open(&database, "a");
        store.0.step(vec![claim("ann"), claim("bob")], None);
        store.0.step(vec![save("ann", save_tick, "has the sword", Routine)], Some(3));
        store.0.step(vec![gift(1, 5)], Some(3));
        assert_eq!(store.0.step(Vec::new(), Some(5)), [delivered("bob", 1, &["sword"]), done(1)]);
        assert_eq!(store.document("ann"), "after");
        assert!(!store.0.has_waiting_writes());

        // Recovery sends both again.
        store.run([save("ann", save_tick, "has the sword", Routine)]);
        store.run([gift(1, 5)]);
        assert_eq!((store.document("ann"), store.waiting("bob").len()), ("after".into(), 1));
    }
}

#[test]
fn an_urgent_save_that_it_replaces_is_answered_and_frees_its_lease() {
    for (urgency, leases) in [(Progress, 3), (Leaving, 2)] {
        let database = Database::new();
        let store = Stepped::with_players(&database);
        let answers = store.run([save("ann", 1, "has the sword", urgency), gift(1, 2)]);
        assert_eq!(answers, [delivered("bob", 1, &["sword"]), saved("ann", 1, 2), done(1)]);
        assert_eq!((store.document("ann"), database.leases()), ("after".into(), leases));
    }
}

#[test]
fn a_later_save_and_a_claim_wait_with_it_for_the_journal() {
    let database = Database::new();
    let store = Stepped::open(&database, "a");
    store.0.step(vec![claim("ann"), claim("bob"), claim("cat")], None);
    // The commit of `ann` waits behind one of `bob`, though her own ticks are synced.
    let slow = request(9, &[("bob", "no ring")], [commit(1, [parcel("bob", "cat", "ring")])]);
    let trade = request(5, &[("ann", "no sword"), ("bob", "nothing")], [commit(2, [parcel("ann", "cat", "sword")])]);
    let others = save("cat", 5, "goes on", Progress);
    let requests = vec![slow, trade, save("ann", 5, "later", Leaving), claim("ann"), others];
    assert_eq!(store.0.step(requests, Some(8)), [saved("cat", 1, 5)]);
    assert_eq!(database.document("ann"), None);

    let answers = store.0.step(Vec::new(), Some(9));
    assert!(answers.ends_with(&[saved("ann", 1, 5), claimed("ann", 2, "later")]), "{answers:?}");
}

#[test]
fn a_claim_reads_the_document_after_it() {
    let database = Database::new();
    let store = Stepped::open(&database, "a");
    store.0.step(vec![claim("ann"), claim("bob")], None);
    assert_eq!(store.0.step(vec![gift(1, 5), claim("ann")], Some(4)), []);
    assert_eq!(store.run([]), [delivered("bob", 1, &["sword"]), done(1), claimed("ann", 2, "after")]);
}

#[test]
fn closing_writes_one_that_waits_for_the_journal() {
    let database = Database::new();
    let server = database.open("a");
    server.claim("ann");
    server.claim("bob");
    server.send_all(vec![gift(1, 5), save("ann", 6, "later", Routine)]);
    server.close();
    assert!(!database.state("a").join("unwritten.json").exists());
    let store = Stepped::open(&database, "a");
    assert_eq!((store.document("ann"), store.waiting("bob")), ("later".into(), vec!["sword".into()]));
}

#[test]
fn it_waits_out_an_outage() {
    let database = Database::new();
    let server = database.open("a");
    server.claim("ann");
    server.claim("bob");
    let stopped = database.stop();
    server.send_all(vec![save("ann", 0, "has the sword", Routine), gift(1, 0)]);
    server.until_troubled();
    server.save("ann", 1, 0, "later", Progress);
    drop(stopped);
    let answers = [(); 3].map(|()| server.answer());
    assert_eq!(answers, [delivered("bob", 1, &["sword"]), done(1), saved("ann", 1, 0)]);
    assert_eq!((database.document("ann").unwrap().as_str(), server.health().waiting_writes), ("later", 0));
}

#[test]
fn those_that_wait_in_an_outage_survive_a_shutdown() {
    let database = Database::new();
    let file = database.state("a").join("unwritten.json");
    let server = database.open("a");
    server.claim("ann");
    server.claim("bob");
    server.send(grant(1, "bob", &["applied"]));
    server.until_written();
    let stopped = database.stop();
    let givers =
        vec![character("ann", 1, "nothing"), CharacterSave { last_delivery: 1, ..character("bob", 1, "no shield") }];
    let second = Request::Commit { givers, commits: vec![swap(3)], tick: 9 };
    server.send_all(vec![
        save("ann", 9, "has all", Routine),
        gift(u128::MAX, 9),
        second,
        save("ann", 9, "later", Routine),
    ]);
    server.close();
    drop(stopped);
    let kept = std::fs::read(&file).unwrap();

    // The second time, a crash has come between writing them and removing the file.
    for _ in 0..2 {
        std::fs::write(&file, &kept).unwrap();
        let store = Stepped::open(&database, "a");
        store.run([]);
        assert_eq!([store.document("ann"), store.document("bob")], ["later", "no shield"]);
        assert_eq!(store.waiting("ann"), ["shield"]);
        assert_eq!(store.waiting("bob"), ["sword", "sword"]);
        assert_eq!((database.leases(), file.exists()), (0, false));
    }
}
