//! `tickwright serve`

use std::{
    io::{self, IsTerminal},
    net::{SocketAddr, ToSocketAddrs},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Result, ensure};
use serde_json::json;
use tickwright_data::Map;

use super::{
    Output, between,
    signals::{Signal, Signals},
};
use crate::{App, Host, HostOptions, serve::seen_from_here};

/// For HTTP connections on both ports, with room to spare, and for WebSockets.
const OPEN_FILES: usize = 10_000 + tickwright_net::WEBSOCKETS_MAX;
const HEALTH_CHECK_INTERVAL: Duration = Duration::from_millis(250);
const STUCK_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Parser)]
pub(super) struct Arguments {
    /// A game's folder [default: the built-in game]
    game: Option<PathBuf>,
    /// Play on this map instead of the game's own
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// For players: UDP for the game, and TCP for logging in and WebSocket. Port 0 picks a free one
    #[arg(long, value_name = "ADDR", value_parser = resolve, default_value_t = HostOptions::default().listen)]
    listen: SocketAddr,
    /// The address that tokens carry, if players reach the server by another than --listen
    #[arg(long, value_name = "ADDR", value_parser = resolve_public)]
    public: Option<SocketAddr>,
    /// Let anyone who can reach the server play as a guest
    #[arg(long)]
    guests: bool,
    /// For the console and the game's backend. Off loopback, it asks for a token
    #[arg(long, value_name = "ADDR", value_parser = resolve, default_value_t = HostOptions::default().console)]
    console: SocketAddr,
    /// Where the server keeps its own files
    #[arg(long, value_name = "DIR", default_value_os_t = HostOptions::default().state)]
    state: PathBuf,
    /// Keep characters here: postgres://... or sqlite:PATH [default: SQLite in --state]
    #[arg(long, value_name = "URL", env = "TICKWRIGHT_DB", hide_env_values = true)]
    db: Option<String>,
    /// Record the game, for `replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// How long a character stays after its connection has timed out, or its player has left in a fight
    #[arg(long, value_name = "S", value_parser = between(0.0, 3600.0))]
    #[arg(default_value_t = HostOptions::default().linger.as_secs_f64())]
    linger: f64,
    /// Add this many bots, who walk and fight
    #[arg(long, value_name = "N", default_value_t = 0)]
    bots: u16,
    /// The buffer to ask for on each UDP socket
    #[arg(long, value_name = "KB", value_parser = clap::value_parser!(u32).range(8..=1 << 20))]
    #[arg(default_value_t = (HostOptions::default().socket_buffer_bytes >> 10) as u32)]
    socket_buffer_kb: u32,
    /// Threads that send datagrams for the network thread. With 0, it sends them itself. The default suits this machine
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=64))]
    #[arg(default_value_t = HostOptions::default().send_threads)]
    send_threads: u8,
}

/// Takes IPv4 where a name has both kinds, since more players can reach it.
fn resolve(address: &str) -> Result<SocketAddr, String> {
    let found = address.to_socket_addrs().map_err(|error| format!("{error}; write it as host:port"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "that name has no address".into())
}

fn resolve_public(address: &str) -> Result<SocketAddr, String> {
    let reachable = Some(resolve(address)?).filter(|address| address.port() != 0 && !address.ip().is_unspecified());
    reachable.ok_or_else(|| "players need the very host and port to send to".into())
}

pub(super) fn run(app: &App, arguments: Arguments, output: Output) -> Result<()> {
    let Arguments { game, map, listen, public, guests, console, state, record, bots, send_threads, .. } = arguments;
    let watch = app.choose_folder(game);
    let mut game = super::load_game(app, watch.as_deref())?;
    if let Some(file) = map {
        game = game.with_map(&file.file_stem().unwrap_or_default().to_string_lossy(), Map::load(&file)?);
        game.check_links()?;
    }
    let summary = format!("Serving {} at {} ticks a second.", game.settings.first_space, game.settings.tick_hz);
    super::raise_file_limit(OPEN_FILES + usize::from(bots));
    if listen.ip().is_unspecified() && public.is_none() {
        tracing::warn!("without --public, a token carries the local address that it was asked for on");
    }

    // Signals are caught before the server says that it is ready.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut signals = runtime.block_on(async { Signals::catch() })?;
    let options = HostOptions {
        listen,
        public,
        guests,
        console,
        watch,
        state,
        database: arguments.db,
        record,
        linger: Duration::from_secs_f64(arguments.linger),
        bots,
        socket_buffer_bytes: (arguments.socket_buffer_kb as usize) << 10,
        send_threads,
    };
    let mut host = Host::start(app, game, &options)?;
    output.print(&json!({ "listen": host.listen, "console": host.console }), || advice(summary, &host, guests))?;

    runtime.block_on(supervise(&mut host, &mut signals))?;
    tracing::info!("shutting down");
    host.stop()
}

/// Waits for a signal to stop, or for a thread to die. A stuck tick could never be stopped, and so is an error.
async fn supervise(host: &mut Host, signals: &mut Signals) -> Result<()> {
    // Checks are counted, not timed, so that a machine that was suspended is not taken for stuck.
    let (mut heartbeat, mut still_checks) = (host.heartbeat(), 0);
    while host.is_running() {
        match tokio::time::timeout(HEALTH_CHECK_INTERVAL, signals.next()).await {
            Ok(Signal::Stop) => break,
            Ok(Signal::Reload) => host.reload().unwrap_or_else(|error| tracing::error!("{error:#}")),
            Err(_) => {
                still_checks =
                    if std::mem::replace(&mut heartbeat, host.heartbeat()) == heartbeat { still_checks + 1 } else { 0 };
                ensure!(HEALTH_CHECK_INTERVAL * still_checks < STUCK_TIME, "a tick has been stuck for {STUCK_TIME:?}");
            }
        }
    }
    Ok(())
}

fn advice(summary: String, host: &Host, are_guests_welcome: bool) -> Vec<String> {
    let (listen, console) = (seen_from_here(host.listen), seen_from_here(host.console));
    let (command, is_in_checkout) =
        (super::own_command(), super::running_package() == Some(env!("CARGO_PKG_NAME").into()));
    let link = if io::stdout().is_terminal() { host.console_link() } else { format!("http://{console}/") };
    let mut lines = vec![summary, format!("  players  {}", host.listen), format!("  console  {link}")];
    lines.push("\nTry, in another terminal:".into());
    if are_guests_welcome || host.mint.is_local() {
        lines.extend(is_in_checkout.then(|| format!("  cargo run --release --example walk -- {listen}")));
        lines.push(format!("  {command} bots {listen} --count 100 --seconds 10"));
    }
    let token = if host.console.ip().is_loopback() { "" } else { " -H 'Authorization: Bearer TOKEN'" };
    lines.push(format!("  curl{token} http://{console}/api/status\n\nCtrl-C stops the server."));
    lines
}
