//! Two servers on one database, and restarts.

use std::time::Duration;

use tickwright_store::Urgency::*;
use tickwright_store::*;

use crate::harness::*;

const SHORT_LEASE: Timing = Timing { lease: Duration::from_millis(200), ..TIMING };

#[test]
fn a_character_moves_to_another_server_only_once_it_is_free() {
    let database = Database::new();
    let (a, b) = (database.open("a"), database.open("b"));
    a.claim("ann");
    assert_eq!(b.try_claim("ann"), Err(ClaimError::HeldElsewhere));
    a.save("ann", 1, 0, "from a", Leaving);
    assert_eq!(a.answer(), saved("ann", 1, 0));
    assert_eq!(b.try_claim("ann"), Ok((2, Some("from a".into()))));

    a.send(Request::Release { name: "ann".into(), tenure: 1 });
    assert_eq!(a.try_claim("ann"), Err(ClaimError::HeldElsewhere));
    a.save("ann", 1, 0, "stale", Routine);
    assert_eq!(a.answer(), lost("ann", 1));
    b.send(Request::Release { name: "ann".into(), tenure: 2 });
    b.barrier();
    assert_eq!(a.try_claim("ann"), Ok((3, Some("from a".into()))));
}

/// Each server adds one to every character that it gets, and lets it go. Two owners at once would lose a count.
#[test]
fn racing_servers_never_both_own_a_character() {
    const CHARACTERS: usize = 20;
    const WINS: u64 = 200;
    let database = Database::new();
    let race = |server_name: &str| {
        let server = database.open(server_name);
        (0..CHARACTERS).for_each(|index| server.send(claim(&index.to_string())));
        let (mut wins, mut racing) = (0, CHARACTERS);
        while racing > 0 {
            match server.answer() {
                Answer::Claimed { name, tenure, document, .. } => {
                    let count = document.map_or(0, |count| count.parse().unwrap()) + 1;
                    assert_eq!(count, tenure);
                    server.save(&name, tenure, 0, &count.to_string(), Leaving);
                    wins += 1;
                }
                Answer::Saved { name, .. } | Answer::Refused { name, why: ClaimError::HeldElsewhere }
                    if wins < WINS =>
                {
                    server.send(claim(&name));
                }
                Answer::Saved { .. } | Answer::Refused { why: ClaimError::HeldElsewhere, .. } => racing -= 1,
                other => panic!("{other:?}"),
            }
        }
        assert_eq!(server.health().failed_batches, 0);
        wins
    };
    let wins = std::thread::scope(|scope| {
        ["a", "b"].map(|name| scope.spawn(move || race(name))).map(|racer| racer.join().unwrap())
    });
    assert_eq!(database.number("SELECT sum(CAST(document AS BIGINT)) FROM characters"), wins[0] + wins[1]);
}

#[test]
fn an_idle_server_keeps_renewing() {
    let database = Database::new();
    let server = database.open_with("a", SHORT_LEASE);
    server.claim("ann");
    let expiry_ms = || database.number("SELECT expires_ms FROM servers");
    let first_ms = expiry_ms();
    until(|| expiry_ms() > first_ms + 400);
}

#[test]
fn a_dead_server_s_leases_expire() {
    let database = Database::new();
    database.open_with("a", SHORT_LEASE).claim("ann");
    let b = database.open("b");
    until(|| b.try_claim("ann").is_ok());
    assert_eq!(database.open("a").reclaim("ann", 1, 0), lost("ann", 1));
}

#[test]
fn a_restarted_server_takes_its_own_leases_at_once() {
    let database = Database::new();
    let crashed = database.open("a");
    crashed.claim_crowd(3);
    crashed.sync(10);
    crashed.save("player-0", 1, 10, "kept", Progress);
    crashed.save("player-1", 1, 10, "ahead of the recovered world", Progress);
    crashed.until_written();
    drop(crashed);

    let (a, b) = (database.open("a"), database.open("b"));
    assert_eq!(b.try_claim("player-0"), Err(ClaimError::HeldElsewhere));
    assert_eq!(a.reclaim("player-0", 1, 10), reclaimed("player-0", 1));
    assert_eq!(a.reclaim("player-1", 1, 9), lost("player-1", 1));
    assert_eq!(a.reclaim("nobody", 1, 10), lost("nobody", 1));
    assert_eq!(a.claim("player-2"), 2);
    // The tick of an earlier tenure's save does not count against a later one.
    assert_eq!(a.claim("player-1"), 2);
    assert_eq!(a.reclaim("player-1", 2, 0), reclaimed("player-1", 2));
}

#[test]
fn leases_that_a_restarted_server_does_not_reclaim_are_freed() {
    let database = Database::new();
    database.open("a").claim_crowd(2);
    let a = database.open_with("a", Timing { reclaim: Duration::from_millis(200), ..TIMING });
    assert_eq!(a.reclaim("player-0", 1, 0), reclaimed("player-0", 1));

    let b = database.open("b");
    until(|| b.try_claim("player-1").is_ok());
    assert_eq!(b.try_claim("player-0"), Err(ClaimError::HeldElsewhere));
}

#[test]
fn a_server_that_was_cut_off_learns_what_it_lost_and_keeps_the_rest() {
    let database = Database::new();
    let (a, b) = (database.open_with("a", SHORT_LEASE), database.open("b"));
    a.claim_crowd(2);
    let cut = database.cut_off("a");
    a.until_troubled();
    until(|| b.try_claim("player-0").is_ok());
    drop(cut);

    assert_eq!(a.answer(), lost("player-0", 1));
    a.until_healthy();
    assert_eq!(database.leases(), 2);
    a.save("player-1", 1, 0, "still mine", Progress);
    assert_eq!(a.answer(), saved("player-1", 1, 0));
}

#[test]
fn after_an_outage_a_living_holder_has_time_to_renew() {
    let database = Database::new();
    let timing = Timing { grace: FOREVER, ..SHORT_LEASE };
    let (a, b) = (database.open_with("a", timing), database.open_with("b", timing));
    a.claim("ann");
    // The database is back for the others before it is for `a`.
    let cut = database.cut_off("a");
    let stopped = database.stop();
    a.save("ann", 1, 0, "97 experience", Leaving);
    b.until_troubled();
    std::thread::sleep(timing.lease * 2);
    drop(stopped);
    b.until_healthy();
    assert_eq!(b.try_claim("ann"), Err(ClaimError::Unavailable));
    assert_eq!(database.open_with("new", timing).try_claim("ann"), Err(ClaimError::Unavailable));

    drop(cut);
    assert_eq!(a.answer(), saved("ann", 1, 0));
    assert_eq!(b.try_claim("ann"), Ok((2, Some("97 experience".into()))));
}

#[test]
fn the_time_to_renew_starts_again_with_each_outage_and_ends() {
    let database = Database::new();
    let timing = Timing { grace: Duration::from_secs(2), ..TIMING };
    let b = database.open_with("b", timing);
    b.barrier();
    std::thread::sleep(timing.grace);
    database.open_with("dead", SHORT_LEASE).claim("ann");
    let stopped = database.stop();
    b.send(Request::Transact { id: 1, tick: 0, operations: Vec::new() });
    b.until_troubled();
    let outage_at = std::time::Instant::now();
    drop(stopped);
    b.answer();
    until(|| b.try_claim("ann").is_ok());
    assert!(outage_at.elapsed() >= timing.grace);
}
