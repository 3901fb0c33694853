//! SIGKILL at random moments, with a transaction under way in every tick.

use std::{
    collections::BTreeSet,
    io::{BufRead, BufReader},
    net::SocketAddr,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng};
use serde_json::Value;
use tickwright::{App, Host, HostOptions, data::Game, ecs::prelude::*, sim::*, store::Operation};

use crate::{is_full, rig::*, sized};

/// Asks for one more in every tick, so the answer to the Nth has to be N, or one was lost or applied twice.
fn count(clock: Res<Clock>, stage: Res<Stage>, mut records: ResMut<Records>) {
    if stage.game.spaces[stage.space_index].name == "arena" {
        records.transact(vec![Operation::Add { key: "count".into(), amount: 1 }]);
        tracing::info!(ran = clock.tick);
        for (receipt, outcome) in records.answers() {
            tracing::info!(asked = receipt.0, got = outcome.as_ref().unwrap()[0].as_ref().unwrap().value);
        }
    }
}

#[test]
#[ignore = "it is the server that the test below starts and kills"]
fn serve_until_killed() {
    let Ok(state) = std::env::var("VICTIM_STATE") else { return };
    let logs = tracing_subscriber::fmt().json().flatten_event(true).with_writer(std::io::stderr);
    logs.with_env_filter("info,tickwright_host::journal=trace").init();
    let options = HostOptions {
        state: state.into(),
        listen: std::env::var("VICTIM_LISTEN").unwrap().parse().unwrap(),
        ..on_free_ports()
    };
    let host = Host::start(&App::default().system(Phase::Resolve, count), Game::built_in(), &options).unwrap();
    tracing::info!(listen = %host.listen, console = %host.console);
    loop {
        thread::park();
    }
}

struct Victim {
    process: KillOnDrop,
    listen: SocketAddr,
    console: SocketAddr,
    recovered_tick: Option<u64>,
    log: thread::JoinHandle<Vec<Value>>,
}

fn start_victim(state: &Path, listen: &str) -> Victim {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args(["--ignored", "--nocapture", "serve_until_killed"])
        .env("VICTIM_STATE", state)
        .env("VICTIM_LISTEN", listen);
    let mut process = KillOnDrop(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let lines = BufReader::new(process.0.stderr.take().unwrap()).lines().map_while(Result::ok);
    let (mut lines, mut early) =
        (lines.map(|line| serde_json::from_str(&line).unwrap_or(Value::String(line))), Vec::new());
    while early.last().is_none_or(|line: &Value| line["console"].is_null()) {
        early.push(lines.next().unwrap_or_else(|| panic!("it did not start: {early:?}")));
    }
    let [listen, console] =
        ["listen", "console"].map(|key| early.last().unwrap()[key].as_str().unwrap().parse().unwrap());
    let recovered_tick = early.iter().find(|line| line["message"] == "the world is recovered from the journal");
    let recovered_tick = recovered_tick.and_then(|line| line["tick"].as_u64());
    Victim { process, listen, console, recovered_tick, log: thread::spawn(|| early.into_iter().chain(lines).collect()) }
}

/// Throws away some of what a power cut could have: whatever followed the last sync.
fn cut_unsynced(state: &Path, log: &[Value], share: f64) {
    let newest = state.join("journal").read_dir().unwrap().map(|entry| entry.unwrap().path()).max().unwrap();
    let last_sync = log.iter().rfind(|line| line["segment"] == newest.to_str().unwrap());
    let (synced_bytes, file) = (
        last_sync.map_or(0, |line| line["bytes"].as_u64().unwrap()),
        std::fs::File::options().write(true).open(newest).unwrap(),
    );
    let bytes = file.metadata().unwrap().len();
    file.set_len(bytes - ((bytes - synced_bytes) as f64 * share) as u64).unwrap();
}

#[test]
fn killed_at_random_it_loses_next_to_nothing_doubles_nobody_and_pays_once() {
    let (kill_count, bot_count, state) = (sized(3, 50), sized(12, 200), new_state());
    let mut victim = start_victim(&state, "127.0.0.1:0");
    let bots = format!("bots {} --count {bot_count} --seconds 100000 --behaviour fight --json", victim.listen);
    let (mut bots, mut random) = (KillOnDrop(tickwright(&bots).spawn().unwrap()), rand_pcg::Pcg64Mcg::seed_from_u64(1));
    let wait_for_bots = |victim: &Victim| {
        eventually("all are playing", || (get(victim.console, "/api/status")["players"] == bot_count).then_some(()));
        let units = get(victim.console, "/api/units");
        let names = || {
            units
                .as_array()
                .unwrap()
                .iter()
                .filter_map(|unit| unit["name"].as_str().filter(|name| name.starts_with("bot-")))
        };
        assert_eq!((names().count(), names().collect::<BTreeSet<_>>().len()), (bot_count, bot_count));
    };
    wait_for_bots(&victim);

    let (mut lost_ms_max, mut back_max, mut paid) = (0, Duration::ZERO, 0);
    for kill in 0..kill_count {
        thread::sleep(Duration::from_millis(random.random_range(500..sized(1000, 6000))));
        let Victim { process, listen, log, .. } = victim;
        drop(process);
        let log = log.join().unwrap();
        for line in log.iter().filter(|line| line["asked"].is_u64()) {
            assert_eq!(line["got"], line["asked"].to_string(), "before kill {kill}");
            paid = paid.max(line["asked"].as_u64().unwrap());
        }
        if kill % 2 == 1 {
            cut_unsynced(&state, &log, random.random_range(0.0..2.0f64).min(1.0));
        }
        let restarted = Instant::now();
        victim = start_victim(&state, &listen.to_string());
        wait_for_bots(&victim);
        back_max = back_max.max(restarted.elapsed());
        let (ran, recovered) =
            (log.iter().rev().find_map(|line| line["ran"].as_u64()).unwrap(), victim.recovered_tick.unwrap());
        assert!(recovered >= paid, "tick {paid} was reported as saved, but only {recovered} came back");
        lost_ms_max = lost_ms_max.max(ran.saturating_sub(recovered) * 1000 / 30);
    }
    println!(
        "{kill_count} kills, {bot_count} bots: back within {back_max:.2?}, {lost_ms_max} ms lost at most, {paid} paid once"
    );
    assert!(paid > 0 && bots.0.try_wait().unwrap().is_none());
    assert!(!is_full() || back_max < Duration::from_secs(3) && lost_ms_max <= 250);
}
