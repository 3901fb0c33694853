//! What saving costs the disk on SQLite. It is a program of its own because Linux counts writes by process.
#![cfg(target_os = "linux")]

use std::time::Duration;

use tickwright_store::*;

const PLAYERS: u64 = 3000;
const SAVE_PERIOD_SECONDS: u64 = 5;
/// Long enough to fill the write-ahead log, so that a checkpoint is counted.
const SECONDS: u64 = 120;

/// The bytes that this process has asked to write or has sent to the disk, whichever is more.
fn bytes_written() -> u64 {
    let counters = std::fs::read_to_string("/proc/self/io").unwrap();
    let values =
        counters.lines().filter_map(|line| line.strip_prefix("wchar: ").or(line.strip_prefix("write_bytes: ")));
    values.map(|value| value.parse().unwrap()).max().unwrap()
}

fn save(store: &Store, character: u64, tick: u64) {
    let document = Box::new(move || "x".repeat(390 + ((character * 7 + tick * 3) % 21) as usize));
    let save = CharacterSave { name: format!("player-{character}"), tenure: 1, last_delivery: 0, document };
    store.send(Request::Save { save, tick, urgency: Urgency::Routine });
}

/// Stands for the end of a second: what was sent in it goes in one batch.
fn write_batch(store: &Store, tick: u64) {
    let handle = store.handle();
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(handle.owner_of("anyone")).unwrap();
    handle.journal_synced(tick);
    while handle.health().waiting_writes > 0 {
        assert_eq!(handle.health().trouble, None);
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Those who are saved together are as far apart in the table as they can be, and one in `spread` is playing.
fn bytes_per_second(spread: u64) -> u64 {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let patient = Duration::from_secs(600);
    let timing = Timing {
        batch: Duration::from_millis(2),
        answer: patient,
        timeout: patient,
        lease: patient,
        ..Timing::default()
    };
    let open = || Store::open(Options { state: folder.path().into(), url: None, timing }).unwrap();

    let store = open();
    for character in 0..PLAYERS * spread {
        let new_identity = Identity { character: format!("{character:032x}"), account: format!("{character:032x}") };
        store.send(Request::Claim { name: format!("player-{character}"), new_identity });
        save(&store, character, 0);
    }
    write_batch(&store, 0);
    store.close().unwrap();

    let store = open();
    let before = bytes_written();
    for second in 1..=SECONDS {
        let slice = (0..PLAYERS).filter(|player| player % SAVE_PERIOD_SECONDS == second % SAVE_PERIOD_SECONDS);
        slice.for_each(|player| save(&store, player * spread, second));
        write_batch(&store, second);
    }
    let bytes = bytes_written() - before;
    assert_eq!(store.handle().health().characters_saved, PLAYERS * SECONDS / SAVE_PERIOD_SECONDS);
    bytes / SECONDS
}

#[test]
fn three_thousand_players_write_under_a_megabyte_a_second() {
    for spread in [1, 10] {
        let bytes = bytes_per_second(spread);
        println!("{PLAYERS} playing of {} stored: {} kB/s", PLAYERS * spread, bytes / 1000);
        assert!(bytes < 1_000_000);
    }
}
