//! The whole server over real sockets, by `load.sh`.

use anyhow::Result;
use serde::Deserialize;

use crate::{
    Rig, json_of,
    page::{Table, grouped, judged},
};

const SECONDS: &str = "15";
/// Those of IPv4 and UDP.
const HEADER_BYTES: f64 = 28.0;
const TICK_HZ: f64 = 30.0;
/// The search for the largest count starts here, and goes up in steps.
const COUNT_FIRST: usize = 3000;
const COUNT_STEP: usize = 1000;

#[derive(Deserialize)]
struct Load {
    bots: Bots,
    login_s: f64,
    login_overruns: u32,
    overruns: u32,
    cpu_us_per_client_tick: f64,
    datagrams_per_client_tick: f64,
    kb_per_client: f64,
}

#[derive(Deserialize)]
struct Bots {
    connected: usize,
    dropped: usize,
    snapshots_per_s_min: f64,
    packets_sent_per_s: f64,
    bytes_per_tick: f64,
    feedback_ms: Tail,
}

#[derive(Deserialize)]
struct Tail {
    p99: f64,
}

impl Rig {
    fn load(&self, count: usize, options: &str) -> Result<Load> {
        json_of(self.script("load.sh").args([&count.to_string(), SECONDS]).args(options.split_whitespace()))
    }
}

pub fn largest_counts(rig: &Rig) -> Result<()> {
    let heads = "bots | options | not playing | snapshots a second, at worst | packets a second from a bot | overruns | server CPU a client a tick";
    let mut table = Table::new("counts", heads);
    let mut holds = |count: usize, options: &str| -> Result<bool> {
        let Load { bots, overruns, cpu_us_per_client_tick: us, .. } = rig.load(count, options)?;
        let Bots { connected, dropped, snapshots_per_s_min: rate, packets_sent_per_s: packets, .. } = bots;
        let (lost, options) = (count - connected + dropped, options.trim_start_matches("-- "));
        // The script measures from when all are in.
        let cost = if lost == 0 { format!("{overruns} | {us:.1} us") } else { " | ".into() };
        table.row(&format!("{} | `{options}` | {lost} | {rate:.1} | {packets:.1} | {cost}", grouped(count)));
        Ok(lost == 0 && rate >= 29.0)
    };
    for options in ["-- --behaviour walk", "-- --behaviour fight"] {
        let mut count = COUNT_FIRST;
        while holds(count, options)? {
            count += COUNT_STEP;
        }
    }
    holds(3000, "--send-threads 1")?;
    holds(1000, "-- --websocket")?;
    table.publish()
}

pub fn against_targets(rig: &Rig) -> Result<()> {
    let count = 3000;
    let (load, floor_us, lagged) = (rig.load(count, "")?, rig.floor("udp", count)?, rig.load(count, "-- --rtt 80")?);
    let Load { cpu_us_per_client_tick: us, login_s, login_overruns, kb_per_client: kb, .. } = load;
    // A change is repeated until it is confirmed, so loopback alone would flatter.
    let bytes = lagged.bots.bytes_per_tick + HEADER_BYTES * lagged.datagrams_per_client_tick;
    let (mbit_per_s, feedback_ms) = (bytes * 8.0 * TICK_HZ * count as f64 / 1e6, lagged.bots.feedback_ms.p99);
    let cpu = format!("{us:.1} us, {:.1} times the floor's {floor_us:.1}", us / floor_us);
    let mut table = Table::new("sockets", &format!("{} walking bots | target | measured", grouped(count)));
    for (what, figure, is_met) in [
        ("server CPU a client a tick | 1.3 times the floor", cpu, us <= 1.3 * floor_us),
        (
            "sent at `--rtt 80`, with IP and UDP headers | 200 Mbit/s",
            format!("{mbit_per_s:.0} Mbit/s"),
            mbit_per_s < 200.0,
        ),
        ("feedback at `--rtt 80`, p99 | 120 ms", format!("{feedback_ms:.0} ms"), feedback_ms < 120.0),
        ("from the first login until all play | 3 s", format!("{login_s:.1} s"), login_s <= 3.0),
        ("overruns meanwhile | none", login_overruns.to_string(), login_overruns == 0),
        ("memory a player | 20 KB", format!("{kb:.1} KB"), kb < 20.0),
    ] {
        table.row(&format!("{what} | {}", judged(figure, is_met)));
    }
    table.publish()
}
