//! Saving and loading on one server.

use tickwright_store::Urgency::*;
use tickwright_store::*;

use crate::harness::*;

#[test]
fn a_claim_straight_after_leaving_reads_that_save() {
    let database = Database::new();
    let server = database.open("a");
    assert_eq!(server.try_claim("ann"), Ok((1, None)));

    server.save("ann", 1, 5, "level 2", Leaving);
    server.send(claim("ann"));
    server.barrier();
    server.sync(5);
    assert_eq!(server.answer(), saved("ann", 1, 5));
    assert_eq!(server.answer(), claimed("ann", 2, "level 2"));
}

#[test]
fn a_save_waits_for_the_journal() {
    let database = Database::new();
    let server = database.open("a");
    server.claim("ann");
    server.save("ann", 1, 7, "rich", Progress);
    server.sync(6);
    server.barrier();
    assert_eq!((database.document("ann"), server.health().waiting_writes), (None, 1));

    server.sync(7);
    assert_eq!(server.answer(), saved("ann", 1, 7));
    assert_eq!(database.document("ann").unwrap(), "rich");
}

#[test]
fn not_even_tick_zero_is_synced_at_first() {
    let database = Database::new();
    let store = Store::open(database.options("a")).unwrap();
    store.send(Request::Transact { id: 1, tick: 0, operations: vec![add("gold", 1)] });
    block_on(store.handle().owner_of("ann")).unwrap();
    assert_eq!(store.answers().next(), None);
}

#[test]
fn routine_saves_wait_for_a_batch_and_progress_does_not() {
    let database = Database::new();
    let server = database.open_with("a", Timing { batch: FOREVER, ..TIMING });
    server.claim("ann");
    server.claim("bob");
    server.save("ann", 1, 0, "walked", Routine);
    server.save("bob", 1, 0, "won", Progress);
    assert_eq!(server.answer(), saved("bob", 1, 0));
    assert_eq!(database.document("ann"), None);

    server.close();
    assert_eq!(database.document("ann").unwrap(), "walked");
}

#[test]
fn waiting_saves_merge_into_the_newest_with_the_highest_urgency() {
    let database = Database::new();
    let server = database.open_with("a", Timing { batch: FOREVER, ..TIMING });
    server.claim("ann");
    for (tick, urgency) in [(1, Routine), (2, Progress)] {
        let document = Box::new(|| unreachable!("a save that was replaced is never serialised"));
        server.send(Request::Save { save: CharacterSave { document, ..character("ann", 1, "") }, tick, urgency });
    }
    server.save("ann", 1, 3, "newest", Routine);
    server.barrier();
    server.sync(3);
    assert_eq!(server.answer(), saved("ann", 1, 3));
    assert_eq!((database.document("ann").unwrap().as_str(), server.health().characters_saved), ("newest", 1));
}

#[test]
fn saves_ahead_of_the_journal_do_not_starve_older_ones() {
    let database = Database::new();
    let server = database.open("a");
    server.claim("ann");
    for tick in 1..=100 {
        server.save("ann", 1, tick, &tick.to_string(), Routine);
    }
    server.barrier();
    assert_eq!(server.health().waiting_writes, 2);

    server.sync(50);
    until(|| database.document("ann").is_some());
    assert!(database.document("ann").unwrap().parse::<u64>().unwrap() <= 50);
    server.sync(100);
    server.until_written();
    assert_eq!(database.document("ann").unwrap(), "100");
}

#[test]
fn a_replayed_save_does_not_undo_a_later_one() {
    let database = Database::new();
    let server = database.open("a");
    server.claim("ann");
    server.sync(9);
    for (tick, document) in [(9, "later"), (4, "earlier")] {
        server.save("ann", 1, tick, document, Progress);
        assert_eq!(server.answer(), saved("ann", 1, tick));
    }
    assert_eq!(database.document("ann").unwrap(), "later");
}

#[test]
fn any_text_comes_back_whole() {
    let database = Database::new();
    let server = database.open("a");
    let texts = [
        "a\0b",
        "a\0c",
        "a\u{1}0b",
        "\u{1}\0\u{1}1",
        "勇者 🐉 مرحبا",
        "'); DROP TABLE x; --",
        r#""\u0000"\"#,
        "007",
        "null",
        "",
    ];
    for text in texts {
        assert_eq!(server.try_claim(text), Ok((1, None)));
        server.save(text, 1, 0, text, Leaving);
        assert_eq!(server.answer(), saved(text, 1, 0));
        assert_eq!(server.try_claim(text), Ok((2, Some(text.into()))));
    }
    for (id, text) in (0..).zip(texts) {
        let (key, value) = (format!("{text}!"), serde_json::to_string(text).unwrap());
        server.transact(id, [put(&key, &value, Some(0))]).unwrap();
        assert_eq!(server.transact(id + 100, [get(&key)]), Ok(vec![record(&value, 1)]));
        assert_eq!(block_on(server.handle().claim_name(text, Owner::Backend)), Ok(true));
        assert_eq!(block_on(server.handle().owner_of(text)), Ok(Some(Owner::Backend)));
    }
}

#[test]
fn closing_writes_a_large_crowd_and_frees_it() {
    let database = Database::new();
    let server = database.open("a");
    let names = server.claim_crowd(30_000);
    names.iter().for_each(|name| server.save(name, 1, 99, name, Routine));
    server.close();
    assert_eq!(database.number("SELECT count(*) FROM characters WHERE document = name"), 30_000);
    assert_eq!(database.leases(), 0);
}

#[test]
fn a_document_that_panics_stops_the_store_visibly() {
    let database = Database::new();
    let store = Store::open(database.options("a")).unwrap();
    store.handle().journal_synced(0);
    let document = Box::new(|| panic!("a game's bug"));
    store.send(Request::Save {
        save: CharacterSave { document, ..character("ann", 1, "") },
        tick: 0,
        urgency: Progress,
    });
    until(|| !store.is_running());
    assert!(store.handle().health().trouble.is_some());
    assert!(matches!(store.close(), Err(Error::Panicked)));
}
