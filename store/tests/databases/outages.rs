//! A database that is stopped, stuck or full.

use std::time::Duration;

use sqlx::Connection;
use tickwright_store::Urgency::*;
use tickwright_store::*;

use crate::harness::*;

#[test]
fn writes_wait_out_a_stopped_database() {
    let seconds = std::env::var("TICKWRIGHT_TEST_OUTAGE_SECONDS").map_or(1, |seconds| seconds.parse().unwrap());
    let outage = Duration::from_secs(seconds);
    let database = Database::new();
    let server = database.open_with("a", Timing { lease: outage / 2, ..TIMING });
    let names = server.claim_crowd(50);

    let stopped = database.stop();
    server.send(Request::Transact { id: 1, tick: 0, operations: vec![add("gold", 1)] });
    server.until_troubled();
    server.send(Request::Reclaim { name: names[0].clone(), tenure: 1, tick: 0 });
    assert_eq!(server.try_claim("late"), Err(ClaimError::Unavailable));
    assert_eq!(block_on(server.handle().claim_name("late", Owner::Backend)), Err(Unavailable));
    for tick in 1..=100 {
        server.sync(tick);
        names.iter().for_each(|name| server.save(name, 1, tick, &tick.to_string(), Routine));
        std::thread::sleep(outage / 100);
    }
    until(|| server.health().waiting_writes == names.len() + 1);
    drop(stopped);

    server.until_written();
    server.until_healthy();
    let paid = Answer::Transacted { id: 1, outcome: Ok(vec![record("1", 1)]) };
    assert_eq!(Vec::from_iter(server.answers()), [reclaimed(&names[0], 1), paid]);
    assert_eq!(database.number("SELECT count(holder) FROM characters WHERE document = '100'"), 50);
    assert!(server.health().failed_batches > 0);
    server.claim("late");
}

#[test]
fn a_claim_is_refused_in_time_while_the_database_hangs_and_leaves_no_lease() {
    let database = Database::new();
    let server = database.open_with("a", Timing { answer: Duration::from_millis(200), reclaim: MOMENT, ..TIMING });
    server.transact(1, []).unwrap();
    let runtime = runtime();
    let mut operator = runtime.block_on(database.connect());
    let lock = if database.is_postgres() { "BEGIN; LOCK TABLE characters" } else { "BEGIN IMMEDIATE" };
    runtime.block_on(sqlx::raw_sql(lock).execute(&mut operator)).unwrap();

    assert_eq!(server.try_claim("ann"), Err(ClaimError::Unavailable));
    assert_eq!(block_on(server.handle().owner_of("ann")), Err(Unavailable));
    runtime.block_on(operator.close()).unwrap();
    server.transact(2, []).unwrap();
    until(|| database.leases() == 0);
}

#[test]
fn waiting_writes_survive_a_shutdown() {
    let database = Database::new();
    let file = database.state("a").join("unwritten.json");
    let server = database.open("a");
    server.claim("ann");
    let stopped = database.stop();
    server.save("ann", 1, 8, "older", Routine);
    server.save("ann", 1, 9, "newest\0", Routine);
    server.send(Request::Transact { id: u128::MAX, tick: 9, operations: vec![add("gold", 1)] });
    server.close();
    drop(stopped);
    let kept = std::fs::read(&file).unwrap();

    // The second time, a crash has come between writing them and removing the file.
    for tenure in [2, 3] {
        std::fs::write(&file, &kept).unwrap();
        let server = database.open("a");
        assert_eq!(server.try_claim("ann"), Ok((tenure, Some("newest\0".into()))));
        assert_eq!(server.transact(tenure.into(), [get("gold")]), Ok(vec![record("1", 1)]));
        until(|| !file.exists());
    }
}

#[test]
fn a_save_kept_at_shutdown_yields_to_a_later_login() {
    let database = Database::new();
    let a = database.open_with("a", Timing { lease: Duration::from_millis(200), ..TIMING });
    a.claim("ann");
    let stopped = database.stop();
    a.save("ann", 1, 0, "stale", Progress);
    a.close();
    drop(stopped);

    let b = database.open("b");
    until(|| b.try_claim("ann").is_ok());
    b.save("ann", 2, 0, "fresh", Leaving);
    b.close();
    assert_eq!(database.open("a").try_claim("ann"), Ok((3, Some("fresh".into()))));
}

#[test]
fn a_full_disk_harms_no_earlier_save_and_writing_resumes() {
    let database = Database::new();
    let first_run = database.open("a");
    first_run.claim("ann");
    first_run.save("ann", 1, 0, "small", Leaving);
    first_run.close();

    let mut options = database.options("a");
    let full = if database.is_postgres() {
        database.raise("disk_full", "UPDATE ON characters", "length(NEW.document) > 1000")
    } else {
        database.execute("CREATE TABLE ballast AS SELECT zeroblob(500000)");
        let pages = database.number("SELECT page_count FROM pragma_page_count");
        options.url = Some(format!("{}?max_page_count={pages}", database.url));
        database.undo_with("DROP TABLE ballast")
    };
    let server = Server::open(options);
    let large = "x".repeat(100_000);
    server.save("ann", server.claim("ann"), 0, &large, Progress);
    assert!(server.until_troubled().contains("full"));
    assert_eq!(database.document("ann").unwrap(), "small");

    drop(full);
    assert_eq!(server.answer(), saved("ann", 2, 0));
    assert_eq!(database.document("ann").unwrap(), large);
    server.until_healthy();
}

#[test]
fn at_the_limit_of_waiting_writes_claims_are_refused_and_nothing_is_dropped() {
    let database = Database::new();
    let server = database.open("a");
    let count = |id| server.send(Request::Transact { id, tick: 1, operations: vec![add("count", 1)] });
    (1..WAITING_WRITES_MAX as u128).for_each(count);
    assert!(!server.health().is_full);
    server.claim("ann");
    count(0);
    assert!(server.health().is_full);
    assert_eq!(server.try_claim("bob"), Err(ClaimError::Full));
    count(u128::MAX);

    server.sync(1);
    server.until_written();
    assert_eq!(server.answers().count(), WAITING_WRITES_MAX + 1);
    assert_eq!(database.number("SELECT value FROM records"), WAITING_WRITES_MAX as u64 + 1);
    server.claim("bob");
}
