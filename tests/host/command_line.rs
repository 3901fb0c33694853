//! The binary, as scripts call it.

use std::{fs, path::Path};

use crate::rig::*;

#[test]
fn serve_takes_bots_and_ends_cleanly_on_a_signal() {
    let Serving { mut process, listen, console } = Serving::start("");

    // The second run logs in as the same characters.
    for (count, full_clients) in [(130, 65), (3, 3)] {
        let report = json_of(&format!("bots {listen} --count {count} --seconds 2 --rtt 80 --loss 1 --json"));
        assert_eq!([&report["connected"], &report["dropped"], &report["full_clients"]], [count, 0, full_clients]);
        assert!(report["feedback_ms"]["p50"].as_f64().unwrap() > 80.0);
        assert!(["snapshots_per_s", "bytes_per_tick"].iter().all(|&key| report[key].as_f64().unwrap() > 0.0));
    }
    eventually("the bots have left", || (get(console, "/api/status")["players"] == 0).then_some(()));

    #[cfg(unix)]
    {
        process.signal("TERM");
        assert_eq!(process.exit_code(), Some(0));
        let (code, _, stderr) = run(&mut tickwright(&format!("bots {listen} --count 1")));
        assert!(code == 1 && stderr.contains("cannot reach"), "{stderr}");
    }
}

#[test]
fn bench_reports_each_system_and_agrees_with_its_witnesses() {
    for (arguments, visible) in [("field --players 400", 65.0..100.0), ("crowd --players 150", 150.0..150.1)] {
        let report = json_of(&format!("bench {arguments} --json"));
        assert!(visible.contains(&report["visible_mean"].as_f64().unwrap()), "{report}");
        assert!(report["systems"]["take_steps"].as_f64().unwrap() > 0.0);
        assert!(report["bytes_per_client_tick"].as_f64().unwrap() < if visible.start < 100.0 { 160.0 } else { 600.0 });
    }
}

#[test]
fn check_lists_every_error_with_its_file_and_place() {
    let game = tempfile::tempdir().unwrap();
    fs::create_dir(game.path().join("maps")).unwrap();
    fs::write(game.path().join("units.csv"), "id,helth,speed_mps\nman,10,fast\n").unwrap();
    fs::write(game.path().join("maps/town.tmx"), "<map>\n<layer>\n</map>").unwrap();
    for command in ["check", "serve"] {
        let (code, stdout, stderr) = run(tickwright(command).arg(game.path()));
        assert_eq!((code, &*stdout), (1, ""));
        for place in ["units.csv:1: helth", "units.csv:2: speed_mps", "town.tmx:3"] {
            assert!(stderr.contains(place), "{stderr}");
        }
    }
    assert_eq!(json_of("check --json")["units"]["mage"]["health"], 800);
}

#[test]
fn check_draws_the_grid_of_a_real_map() {
    let map = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/maps/tmw/maps/001-1.tmx");
    if !map.exists() {
        return eprintln!("skipped: {} is absent", map.display());
    }
    let (code, grid, _) = run(tickwright("check --grid").arg(map));
    assert_eq!((code, grid.lines().count(), grid.matches('#').count(), grid.len()), (0, 140, 14_864, 141 * 140));
}

#[test]
fn a_wrong_call_exits_with_two() {
    for arguments in ["dance", "bench field --players 0", "bots 127.0.0.1:1 --loss 101", "serve --listen 7777"] {
        assert_eq!(run(&mut tickwright(arguments)).0, 2, "{arguments}");
    }
}
