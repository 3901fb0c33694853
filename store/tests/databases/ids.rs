//! The ids of characters and accounts.

use std::collections::BTreeSet;

use tickwright_store::*;

use crate::harness::*;
use crate::trading::*;

/// Claims a character, and offers it ids that it must not take.
#[track_caller]
fn ids_of(store: &Stepped, name: &str) -> Identity {
    match &store.run([Request::Claim { name: name.into(), new_identity: identity("unused") }])[..] {
        [Answer::Claimed { identity, .. }] => identity.clone(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_character_keeps_those_of_its_first_claim() {
    let database = Database::new();
    assert_eq!(ids_of(&Stepped::with_players(&database), "ann"), identity("ann"));
}

#[test]
fn migrating_gives_distinct_ones_that_outlast_a_change_of_name() {
    let database = Database::new();
    database.execute(include_str!("format-1.sql"));
    database.execute(
        "WITH RECURSIVE numbers (number) AS (SELECT 1 UNION ALL SELECT number + 1 FROM numbers WHERE number < 998)
         INSERT INTO characters SELECT 'knight-' || number, NULL, 1, 0, NULL FROM numbers",
    );
    let store = Stepped::open(&database, "a");
    let all = database.execute("SELECT id FROM characters UNION ALL SELECT account FROM characters");
    let all: BTreeSet<_> = all.into_iter().map(Option::unwrap).collect();
    assert_eq!(all.len(), 2000);
    assert!(all.iter().all(|id| id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit())));

    store.run([grant(1, "ann", &["sword"])]);
    let ids = ids_of(&store, "ann");
    assert!(all.contains(&ids.character) && all.contains(&ids.account));
    assert_eq!(ids_of(&store, "ann"), ids);
    store.run([Request::Release { name: "ann".into(), tenure: 5 }]);
    drop(store);

    database.execute("UPDATE characters SET name = 'anna' WHERE name = 'ann'");
    let store = Stepped::open(&database, "a");
    assert_eq!(ids_of(&store, "anna"), ids);
    store.run([claim("ann")]);
    assert_eq!(store.run([fetch("ann", 0), fetch("anna", 0)]), [delivered("anna", 1, &["sword"])]);
}

#[test]
fn a_row_that_was_added_by_hand_can_receive_goods() {
    let database = Database::new();
    let store = Stepped::open(&database, "a");
    database.execute("INSERT INTO characters (name, tenure, tick) VALUES ('ann', 0, 0)");
    assert_eq!(store.run([grant(1, "ann", &["sword"])]), [delivered("ann", 1, &["sword"]), done(1)]);
    store.run([claim("ann")]);
    assert_eq!(store.waiting("ann"), ["sword"]);
}
