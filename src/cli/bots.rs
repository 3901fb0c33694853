//! `tickwright bots`

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tickwright_client::Lobby;
use tickwright_net::Conditions;

use super::Output;
use crate::bots::{Report, Swarm};

/// The same on every run, so that each bot gets its own character back.
const SECRET: &str = "a bot has no secrets";
const SPARE_FILES: usize = 64;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The server, as host:port
    #[arg(value_name = "ADDR")]
    server: String,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = super::player_count())]
    count: usize,
    /// How long to play, once all have joined
    #[arg(long, value_name = "S", default_value_t = 10.0, value_parser = between(0.1, 1e6))]
    seconds: f64,
    /// What they do
    #[arg(long, value_enum, default_value_t = Behaviour::Walk)]
    behaviour: Behaviour,
    /// Add this round trip
    #[arg(long, value_name = "MS", default_value_t = 0.0, value_parser = between(0.0, 5000.0))]
    rtt: f64,
    /// Vary the round trip evenly by up to this much either way
    #[arg(long, value_name = "MS", default_value_t = 0.0, value_parser = between(0.0, 5000.0))]
    jitter: f64,
    /// Lose this share of datagrams, in each direction
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = between(0.0, 100.0))]
    loss: f64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Behaviour {
    /// Walk, and turn every second or two
    Walk,
}

fn between(min: f64, max: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (min..=max).contains(number));
        number.ok_or_else(|| format!("must be a number from {min} to {max}"))
    }
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let Arguments { server, count, seconds, behaviour: Behaviour::Walk, rtt, jitter, loss } = arguments;
    super::raise_file_limit(count + SPARE_FILES);
    let conditions = Conditions { rtt_ms: rtt, jitter_ms: jitter, loss_percent: loss, ..Conditions::default() };
    let lobby = Lobby::new(&server);
    let mut swarm = Swarm::new(lobby.clone(), count, conditions, move |name| lobby.guest_token(name, SECRET));

    let joining = output.progress("joining", count);
    while swarm.settled_count() < count {
        swarm.turn()?;
        joining.set_position(swarm.settled_count() as u64);
    }
    drop(joining);
    swarm.begin_measuring();
    let (playing, started) = (output.progress("playing", seconds as usize), Instant::now());
    while started.elapsed() < Duration::from_secs_f64(seconds) && swarm.is_anyone_left() {
        swarm.turn()?;
        playing.set_position(started.elapsed().as_secs());
    }
    drop(playing);

    let report = swarm.report();
    output.print(&report, || describe(&report, count))?;
    let failures: Vec<String> =
        report.failures.iter().map(|(cause, bots)| format!("{bots} of {count}: {cause}")).collect();
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok(())
}

fn describe(report: &Report, count: usize) -> Vec<String> {
    let Report { connected, dropped, full_clients, snapshots_per_s, snapshots_per_s_min, feedback_ms, .. } = report;
    vec![
        format!("connected  {connected} of {count}, {full_clients} of them full clients"),
        format!("dropped    {dropped}"),
        format!("snapshots  {snapshots_per_s:.1} a second, and {snapshots_per_s_min:.1} for the worst served"),
        format!("received   {:.0} bytes a tick, encrypted", report.bytes_per_tick),
        format!("sent       {:.1} packets a second", report.packets_sent_per_s),
        format!("feedback   {:.0} ms p50, {:.0} ms p99", feedback_ms.p50, feedback_ms.p99),
    ]
}
