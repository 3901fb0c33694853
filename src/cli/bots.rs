//! `tickwright bots`

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tickwright_client::{Lobby, Transport};
use tickwright_tools::bots::{Behaviour, BotPool, CauseReport, Report};

use super::{Output, between, link::LinkArguments};

/// The same on every run, so that each bot gets its own character back.
const SECRET: &str = "a bot has no secrets";
const SPARE_FILES: usize = 64;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The server, as host:port
    #[arg(value_name = "ADDR")]
    server: String,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = tickwright_tools::player_count())]
    count: usize,
    /// How long to play, once all have joined
    #[arg(long, value_name = "S", default_value_t = 10.0, value_parser = between(0.1, 1e6))]
    seconds: f64,
    /// What they do
    #[arg(long, value_enum, default_value_t = Behaviour::Walk)]
    behaviour: Behaviour,
    /// Connect by WebSocket, as browsers do, and not by UDP
    #[arg(long)]
    websocket: bool,
    #[command(flatten)]
    link: LinkArguments,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let Arguments { server, count, seconds, behaviour, websocket, link } = arguments;
    let transport = if websocket { Transport::WebSocket } else { Transport::Udp };
    super::raise_file_limit(count + SPARE_FILES);
    let lobby = Lobby::new(&server);
    let mut pool = BotPool::new(lobby.clone(), count, (behaviour, transport, link.into()), move |number| {
        lobby.guest_token(&format!("bot-{number}"), SECRET)
    });

    let joining = output.progress("joining", count);
    while pool.settled_count() < count {
        pool.poll()?;
        joining.set_position(pool.settled_count() as u64);
    }
    drop(joining);
    pool.begin_measuring();
    let playing = output.progress("playing", seconds as usize);
    let started = Instant::now();
    while started.elapsed() < Duration::from_secs_f64(seconds) && pool.is_anyone_left() {
        pool.poll()?;
        playing.set_position(started.elapsed().as_secs());
    }
    drop(playing);

    let report = pool.report();
    // A table of zeros would only hide the reason.
    if report.connected > 0 || output.json {
        output.print(&report, || describe(&report, count))?;
    }
    let failures: Vec<String> =
        report.failures.iter().map(|(cause, bots)| format!("{bots} of {count}: {cause}")).collect();
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok(())
}

fn describe(report: &Report, count: usize) -> Vec<String> {
    let Report { connected, dropped, full_clients, snapshots_per_s, snapshots_per_s_min, feedback_ms, .. } = report;
    let mut lines = vec![
        format!("connected  {connected} of {count}, {full_clients} of them full clients"),
        format!("dropped    {dropped}, and {} reconnections", report.reconnects),
        format!("snapshots  {snapshots_per_s:.1} a second, and {snapshots_per_s_min:.1} for the worst served"),
        format!("received   {:.0} bytes a tick, encrypted", report.bytes_per_tick),
        format!("sent       {:.1} packets a second", report.packets_sent_per_s),
        format!("feedback   {:.0} ms p50, {:.0} ms p99", feedback_ms.p50, feedback_ms.p99),
        format!(
            "corrected  {:.2} times a second, by {:.2} m p50, {:.2} m p99",
            report.corrections_per_s, report.correction_m.p50, report.correction_m.p99
        ),
    ];
    for (cause, CauseReport { per_s, correction_m: size }) in
        report.correction_causes.iter().filter(|it| it.1.per_s > 0.0)
    {
        lines.push(format!("  {cause:12} {per_s:.2} a second, by {:.2} m p50, {:.2} m p99", size.p50, size.p99));
    }
    lines
}
