//! What saving and the journal cost a busy server.

use std::{
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use crate::{is_full, rig::*, serve_field, sized};

/// Linux only, as the full runs are.
fn written_bytes(process: u32) -> f64 {
    let counts = std::fs::read_to_string(format!("/proc/{process}/io")).unwrap_or_default();
    counts.lines().find_map(|line| line.strip_prefix("write_bytes: ")?.parse().ok()).unwrap_or_default()
}

#[test]
fn saving_costs_the_tick_and_the_disk_little() {
    let (server, bot_count, seconds) = (serve_field(""), sized(10, 3000), sized(1, 60));
    let bots = format!("bots {} --count {bot_count} --seconds 600", server.listen);
    let bots = KillOnDrop(tickwright(&bots).stdout(Stdio::null()).spawn().unwrap());
    if is_full() {
        // They stand in for other machines, so on a small one the server goes first.
        assert_eq!(run(Command::new("renice").args(["19", &bots.0.id().to_string()])).0, 0);
    }
    let totals = || {
        let status = get(server.console, "/api/status");
        let count = |pointer| status.pointer(pointer).unwrap().as_f64().unwrap();
        [count("/players"), count("/store/characters_saved"), count("/overruns"), written_bytes(server.process.0.id())]
    };
    let before = eventually("all play, and are being saved", || {
        // Asking without a pause would be a load of its own.
        thread::sleep(Duration::from_millis(500));
        Some(totals()).filter(|&[players, saved, ..]| players == f64::from(bot_count) && saved >= players)
    });
    thread::sleep(Duration::from_secs(seconds));
    let (after, profile) = (totals(), get(server.console, &format!("/api/profile?seconds={seconds}")));

    let mean_ms = |is_counted: fn(&str) -> bool| -> f64 {
        let systems = profile["systems"].as_array().unwrap().iter();
        systems.filter(|it| is_counted(it["name"].as_str().unwrap())).map(|it| it["mean"].as_f64().unwrap()).sum()
    };
    let saving_ms = mean_ms(|name| ["journal", "save_characters", "digest"].contains(&name));
    let added_share = saving_ms / (mean_ms(|_| true) - saving_ms);
    let (overruns, written_mb_per_s) = (after[2] - before[2], (after[3] - before[3]) / 1e6 / seconds as f64);
    println!("tick {} ms", profile["tick_ms"]);
    println!("saving adds {:.1}%, {overruns} overruns, {written_mb_per_s:.2} MB/s", added_share * 100.0);
    assert!(saving_ms > 0.0 && after[0] == before[0]);
    assert!(!is_full() || added_share < 0.1 && overruns == 0.0 && written_mb_per_s < 2.0);
}
