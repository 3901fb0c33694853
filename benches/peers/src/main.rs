//! Server cost of open-source replication libraries, as a baseline.
//!
//! ```text
//! peers replicon|lightyear field|crowd PLAYERS [--quantised]
//! ```
//!
//! Each player is a client and an entity that walks at 5 m/s, at 30 Hz. `field` gives each 92 m^2 and a view of
//! 3x3 cells of 32 m; `crowd` puts all in one cell. What is sent in tick T is acknowledged before tick T + 3.
//!
//! Timed: the server's `App::update` (acks in, movement, visibility, messages out) on one thread. Not timed:
//! joining, warm-up, carrying messages and making acks. There are no sockets, encryption, loss or inputs.
//! Player 0 is a real client, and a run fails unless it ends up with exactly the server's view of it.

mod lightyear;
mod replicon;
mod workload;

use bevy::prelude::*;
use std::{env, process::ExitCode};

const ACK_DELAY_TICKS: usize = 3;
const WARM_UP_TICKS: usize = 10;

/// A library under test, with the far ends of its connections.
trait Peer: Sized + 'static {
    const NAME: &str;
    const VERSION: &str;

    /// Sets up `server` to replicate `players`, and `client` as the first one's. Returns each player's connection.
    fn connect(server: &mut App, client: &mut App, players: &[Entity], quantised: bool) -> (Self, Vec<Entity>);

    fn set_visible(world: &mut World, connection: Entity, player: Entity, visible: bool);

    /// Delivers one tick's output and the acks now due. Returns the bytes the server sent.
    fn exchange(&mut self, server: &mut App, client: &mut App) -> usize;
}

fn process_cpu_ms() -> f64 {
    cpu_time::ProcessTime::now().as_duration().as_secs_f64() * 1e3
}

fn rss_mb() -> usize {
    memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem / 1_000_000)
}

fn run<P: Peer>(scenario: &str, players: usize, quantised: bool) {
    let (mut server, mut client) = (workload::app(), workload::app());
    let entities = workload::spawn(&mut server, players, scenario == "crowd");
    let (mut peer, connections) = P::connect(&mut server, &mut client, &entities, quantised);
    workload::start::<P>(&mut server, entities.into_iter().zip(connections));

    // A tick's cost grows with the square of the players, so large runs take fewer samples.
    let ticks = (400_000_000 / players.pow(2)).clamp(15, 300);
    let (mut cpu_ms, mut bytes, mut visible) = (Vec::new(), 0, 0);
    for tick in 0..WARM_UP_TICKS + ticks {
        let start = process_cpu_ms();
        server.update();
        let spent = process_cpu_ms() - start;
        let sent = peer.exchange(&mut server, &mut client);
        if tick >= WARM_UP_TICKS {
            cpu_ms.push(spent);
            bytes += sent;
            visible += workload::visible_pairs(server.world());
        }
    }
    workload::check(server.world(), client.world_mut(), quantised);

    cpu_ms.sort_by(f64::total_cmp);
    let [bytes, visible] = [bytes, visible].map(|total| total as f64 / (players * ticks) as f64);
    let (name, version, suffix) = (P::NAME, P::VERSION, if quantised { "-quantised" } else { "" });
    print!(r#"{{"peer":"{name}","version":"{version}","scenario":"{scenario}{suffix}","players":{players},"#);
    print!(r#""cpu_ms_per_tick":{:.2},"bytes_per_client_tick":{bytes:.1},"#, cpu_ms[ticks / 2]);
    println!(r#""visible_mean":{visible:.1},"rss_mb":{}}}"#, rss_mb());
}

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let mut arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let quantised = arguments.pop_if(|last| *last == "--quantised").is_some();
    let players = arguments.pop().and_then(|count| count.parse().ok());
    match (&arguments[..], players) {
        (["replicon", scenario @ ("field" | "crowd")], Some(players @ 1..=workload::MAX_PLAYERS)) => {
            run::<replicon::Replicon>(scenario, players, quantised)
        }
        (["lightyear", scenario @ ("field" | "crowd")], Some(players @ 1..=workload::MAX_PLAYERS)) => {
            run::<lightyear::Lightyear>(scenario, players, quantised)
        }
        _ => {
            eprintln!("usage: peers replicon|lightyear field|crowd 1..={} [--quantised]", workload::MAX_PLAYERS);
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
