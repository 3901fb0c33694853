//! Wave after wave of players who join, fight and leave.

use std::time::{Duration, Instant};

use crate::{is_full, memory_mb, rig::*, serve_field, sized};

#[test]
fn those_who_come_and_go_leave_nothing_behind() {
    let (server, started, length) = (serve_field("--linger 1"), Instant::now(), Duration::from_secs(sized(2, 1200)));
    let bot_count = std::env::var("SOAK_BOTS").map_or(sized(20, 1000), |count| count.parse().unwrap());
    let mut memories_mb = Vec::new();
    while started.elapsed() < length {
        let report = json_of(&format!(
            "bots {} --count {bot_count} --seconds {} --behaviour fight --json",
            server.listen,
            sized(1, 20)
        ));
        assert_eq!(report["connected"], bot_count);
        eventually("all have left, and are saved", || {
            let has_bots =
                get(server.console, "/api/units").as_array().unwrap().iter().any(|unit| unit["is_player"] == true);
            (!has_bots && get(server.console, "/api/status")["store"]["waiting_writes"] == 0).then_some(())
        });
        memories_mb.push(memory_mb(server.process.0.id()));
    }
    println!("memory after each wave of {bot_count}: {memories_mb:.1?} MB");
    assert!(
        get(server.console, "/api/status")["store"]["characters_saved"].as_u64()
            >= Some(bot_count * memories_mb.len() as u64)
    );
    assert!(!is_full() || memories_mb[memories_mb.len() - 1] < memories_mb[memories_mb.len() / 2] * 1.02);
}
