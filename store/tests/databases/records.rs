//! A game's own records.

use tickwright_store::*;

use crate::harness::*;

#[test]
fn operations_see_each_other() {
    let database = Database::new();
    let server = database.open("a");
    let operations =
        [get("gold"), add("gold", 5), add("gold", -7), put("gold", "[ 1 ]", Some(2)), remove("gold", None)];
    let records = vec![None, record("5", 1), record("-2", 2), record("[ 1 ]", 3), None];
    assert_eq!(server.transact(1, operations), Ok(records));
    assert_eq!(server.transact(2, [get("gold"), remove("gold", Some(0))]), Ok(vec![None, None]));
    assert_eq!(server.transact(3, []), Ok(vec![]));
}

#[test]
fn a_transaction_that_fails_changes_nothing() {
    let database = Database::new();
    let server = database.open("a");
    server.transact(0, [add("gold", 10), put("title", "\"sir\"", None), add("most", i64::MAX)]).unwrap();
    let failures = [
        (put("title", "1", Some(0)), RecordError::Conflict { key: "title".into(), version: 1 }),
        (remove("title", Some(2)), RecordError::Conflict { key: "title".into(), version: 1 }),
        (put("absent", "1", Some(1)), RecordError::Conflict { key: "absent".into(), version: 0 }),
        (add("title", 1), RecordError::NotANumber { key: "title".into() }),
        (add("most", 1), RecordError::Overflow { key: "most".into() }),
    ];
    for (id, (operation, error)) in (1..).zip(failures) {
        assert_eq!(server.transact(id, [add("gold", -10), operation]), Err(error));
    }
    assert_eq!(server.transact(99, [get("gold")]), Ok(vec![record("10", 1)]));
}

#[test]
fn limits_are_reached_but_not_passed() {
    let database = Database::new();
    let server = database.open("a");
    let sized = |extra: usize| {
        [
            vec![add(&"k".repeat(KEY_BYTES_MAX + extra), 1)],
            vec![put("long", &format!("\"{}\"", "v".repeat(VALUE_BYTES_MAX - 2 + extra)), None)],
            vec![get("many"); OPERATIONS_MAX + extra],
        ]
    };
    for (id, operations) in (0..).zip(sized(0)) {
        server.transact(id, operations).unwrap();
    }
    let malformed = [vec![get("")], vec![put("bad", "{", None)], vec![put("bad", "\"\0\"", None)]];
    for (id, operations) in (10..).zip(sized(1).into_iter().chain(malformed)) {
        assert!(matches!(server.transact(id, operations), Err(RecordError::Invalid(_))));
    }
}

#[test]
fn a_removed_key_s_versions_are_never_reused() {
    let database = Database::new();
    let server = database.open("a");
    server.transact(1, [add("lock", 1), add("lock", 1)]).unwrap();
    server.transact(2, [remove("lock", Some(2))]).unwrap();
    assert_eq!(server.transact(3, [put("lock", "0", Some(0))]), Ok(vec![record("0", 3)]));
    assert_eq!(server.transact(4, [remove("lock", None), add("lock", 1)]), Ok(vec![None, record("1", 4)]));
}

#[test]
fn an_id_applies_once_across_a_crash_until_it_is_forgotten() {
    const ID: u128 = u128::MAX - 1;
    let database = Database::new();
    let pay = || Request::Transact { id: ID, tick: 1, operations: vec![add("gold", 100)] };
    let paid = Answer::Transacted { id: ID, outcome: Ok(vec![record("100", 1)]) };

    let crashed = database.open("a");
    crashed.send(pay());
    crashed.send(pay());
    crashed.send(Request::Forget { id: ID, tick: 2 });
    crashed.barrier();
    crashed.sync(1);
    assert_eq!([crashed.answer(), crashed.answer()], [paid.clone(), paid.clone()]);
    assert!(crashed.transact(1, [put("gold", "0", Some(2))]).is_err());
    crashed.transact(2, [add("gold", 1)]).unwrap();
    drop(crashed);

    let server = database.open("a");
    server.sync(2);
    server.send(pay());
    assert_eq!(server.answer(), paid);
    assert!(server.transact(1, [put("gold", "0", Some(2))]).is_err(), "a failure is remembered too");
    assert_eq!(server.transact(3, [get("gold")]), Ok(vec![record("101", 2)]));
    [ID, 1, 2, 3].into_iter().for_each(|id| server.send(Request::Forget { id, tick: 2 }));
    until(|| database.number("SELECT count(*) FROM outcomes") == 0);
}

#[test]
fn transactions_keep_their_order_whatever_their_ticks() {
    let database = Database::new();
    let server = database.open("a");
    server.send(Request::Transact { id: 1, tick: 5, operations: vec![add("turn", 1)] });
    server.send(Request::Transact { id: 2, tick: 0, operations: vec![add("turn", 1)] });
    server.barrier();
    server.sync(5);
    for turn in 1..=2 {
        let outcome = Ok(vec![record(&turn.to_string(), turn)]);
        assert_eq!(server.answer(), Answer::Transacted { id: turn.into(), outcome });
    }
}

#[test]
fn two_servers_trading_in_opposite_directions_lose_nothing() {
    const TRADES: u64 = 100;
    let database = Database::new();
    std::thread::scope(|scope| {
        for (first_id, from, to, amount) in [(1000, "ann", "bob", 3), (2000, "bob", "ann", 1)] {
            let server = database.open(from);
            scope.spawn(move || {
                for id in first_id..first_id + TRADES {
                    server.transact(id.into(), [add(from, -amount), add(to, amount)]).unwrap();
                }
                assert_eq!(server.health().failed_batches, 0);
            });
        }
    });
    let balances = vec![record("-200", 2 * TRADES), record("200", 2 * TRADES)];
    assert_eq!(database.open("c").transact(0, [get("ann"), get("bob")]), Ok(balances));
}
