//! What the console says of a running server's costs.

use std::time::Duration;

use serde_json::Value;
use tickwright::{App, Host, HostOptions, data::Game, ecs::prelude::*, sim::*};

use crate::rig::*;

/// Long enough to top the list on any machine, and once a second to overrun.
fn dawdle(clock: Res<Clock>) {
    std::thread::sleep(Duration::from_millis(if clock.tick.is_multiple_of(30) { 80 } else { 15 }));
}

fn slow_host() -> Host {
    let app = App::default().system(Phase::Act, dawdle);
    let host = Host::start(&app, Game::built_in(), &HostOptions { bots: 4, ..on_free_ports() }).unwrap();
    eventually("the bots have played for a while", || {
        let status = get(host.console, "/api/status");
        (status["players"] == 4 && status["tick"].as_u64() > Some(100)).then_some(())
    });
    host
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

fn named<'a>(rows: &'a Value, name: &str) -> &'a Value {
    rows.as_array().unwrap().iter().find(|row| row["name"] == name).unwrap_or_else(|| panic!("no {name} in {rows}"))
}

#[test]
fn a_games_own_system_is_timed_and_explains_the_slowest_ticks() {
    let host = slow_host();
    let profile = get(host.console, "/api/profile");
    let total_ms: f64 = profile["systems"].as_array().unwrap().iter().map(|system| number(&system["mean"])).sum();
    assert!((total_ms / number(&profile["tick_ms"]["mean"]) - 1.0).abs() < 0.05, "{profile}");
    assert!(number(&named(&profile["systems"], "dawdle")["p50"]) >= 15.0);
    assert!(number(&named(&profile["spaces"], "arena")["ms"]["max"]) >= 80.0);
    assert!(number(&profile["late_ms"]["max"]) >= 40.0);
    for component in ["Position", "Gait", "Actor", "ids and headers"] {
        assert!(number(&named(&profile["components"], component)["bytes_per_tick"]) > 0.0, "{component}");
    }
    assert_eq!(named(&profile["components"], "Loadout")["bytes_per_tick"], 0.0);
    assert_eq!(named(&get(host.console, "/api/profile?space=moon")["systems"], "dawdle")["max"], 0.0);

    let slowest = get(host.console, "/api/slowest");
    let is_explained = |tick: &Value| {
        tick["top"][0]["system"] == "dawdle" && tick["top"][0]["space"] == "arena" && number(&tick["ms"]) >= 80.0
    };
    assert!(slowest["ticks"].as_array().unwrap().iter().filter(|tick| is_explained(tick)).count() >= 3, "{slowest}");
    assert_eq!(get(host.console, "/api/clients").as_array().unwrap().len(), 4);

    let metrics = get_text(host.console, "/metrics");
    for line in ["tickwright_players 4", r#"tickwright_system_seconds_total{space="arena",system="dawdle"} "#] {
        assert!(metrics.contains(line), "{metrics}");
    }
    assert!(!metrics.contains("house-bot") && !metrics.contains("tickwright_overruns_total 0"));
    host.stop().unwrap();
}

#[test]
fn a_panic_in_a_games_own_system_is_among_the_warnings() {
    fn stumble(clock: Res<Clock>) {
        assert!(clock.tick != 10, "the floor gave way");
    }
    let host = Host::start(&App::default().system(Phase::Act, stumble), Game::built_in(), &on_free_ports()).unwrap();
    eventually("the status has it", || {
        get(host.console, "/api/status")["warnings"].to_string().contains("the floor gave way").then_some(())
    });
    host.stop().unwrap();
}

#[test]
fn profile_prints_the_systems_and_writes_a_trace_of_nested_spans() {
    let (host, folder) = (slow_host(), tempfile::tempdir().unwrap());
    let file = folder.path().join("trace.json");
    let report = json_of(&format!("profile {} --seconds 2 --json --trace {}", host.console, file.display()));
    assert!(number(&report["systems"]["dawdle"]["p50"]) >= 15.0 && number(&report["tick_ms"]["max"]) >= 15.0);

    let trace: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let [system, space, tick] = ["dawdle", "arena", "tick"].map(|name| named(&trace["traceEvents"], name));
    let span_us = |slice: &Value| (number(&slice["ts"]), number(&slice["ts"]) + number(&slice["dur"]));
    for (inner, outer) in [(system, space), (space, tick)] {
        assert!(span_us(outer).0 <= span_us(inner).0 && span_us(inner).1 <= span_us(outer).1, "{inner} in {outer}");
    }
    assert!(number(&system["dur"]) >= 15_000.0);

    let (code, _, stderr) = run(&mut tickwright(&format!("profile {} --space moon", host.console)));
    assert!(code == 1 && stderr.contains("no `moon`"), "{stderr}");
    host.stop().unwrap();
}

#[test]
fn bench_compares_with_an_earlier_run_and_fails_past_the_threshold() {
    let (folder, mut report) = (tempfile::tempdir().unwrap(), json_of("bench field --players 50 --json"));
    let file = folder.path().join("old.json");
    for (old_ms, players, code, complaint) in [(1e3, 50, 0, ""), (1e-5, 50, 1, "take_steps"), (1e3, 51, 1, "is not of")]
    {
        report["systems"].as_object_mut().unwrap().values_mut().for_each(|ms| *ms = old_ms.into());
        report["cpu_ms_per_tick"] = old_ms.into();
        std::fs::write(&file, report.to_string()).unwrap();
        let arguments = format!("bench field --players {players} --compare {} --threshold 10", file.display());
        let (exit_code, stdout, stderr) = run(&mut tickwright(&arguments));
        assert!(exit_code == code && stderr.contains(complaint), "{stderr}");
        assert_eq!(stdout.contains("change"), players == 50);
    }
    let (code, _, stderr) =
        run(&mut tickwright(&format!("bench field --players 50 --buffs 9 --compare {}", file.display())));
    assert!(code == 1 && stderr.contains("was run with no options, and this run has --buffs 9"), "{stderr}");
}

#[test]
fn a_server_that_logs_can_be_traced_and_so_can_its_recording() {
    let folder = tempfile::tempdir().unwrap();
    let [recording, file] = ["game.rec", "trace.json"].map(|name| folder.path().join(name).display().to_string());
    let server = Serving::start(&format!("--record {recording} --bots 1"));
    // An empty space runs no system.
    eventually("the bot plays", || (get(server.console, "/api/status")["players"] == 1).then_some(()));
    let take_trace = |command: String| {
        json_of(&format!("{command} --json --trace {file}"));
        let trace: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        assert_eq!(named(&trace["traceEvents"], "take_steps")["ph"], "X");
        std::fs::remove_file(&file).unwrap();
    };
    take_trace(format!("profile {} --seconds 1", server.console));
    drop(server);
    take_trace(format!("replay {recording} --to 5"));
}
