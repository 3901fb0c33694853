//! `tickwright serve`

use std::{
    io::{self, IsTerminal},
    net::{IpAddr, SocketAddr, ToSocketAddrs},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use ipnet::IpNet;
use serde_json::json;
use tickwright_data::Errors;
use tickwright_host::{
    Access, GameFiles, Host, HostOptions, RecoveryAttempts, console_token_shell_expression, local_address,
};
use tickwright_server::GameCode;
use tokio::task::spawn_blocking;

use super::{
    Output, between,
    signals::{Signal, Signals},
};

/// For HTTP connections on both ports, with room to spare, and for WebSockets.
const OPEN_FILES: usize = 10_000 + tickwright_net::WEBSOCKETS_MAX;
const HEALTH_CHECK_INTERVAL: Duration = Duration::from_millis(250);
/// A recovery that is stopped after this long counts as one that hung.
const HUNG_START_TIME: Duration = Duration::from_secs(60);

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
    /// Believe the X-Forwarded-For of a proxy at this address, or in this range. It can be given several times
    #[arg(long, value_name = "IP[/BITS]", value_parser = parse_range, value_delimiter = ',')]
    trusted_proxy: Vec<IpNet>,
    /// For the console and the game's backend. Unless all is for this machine alone, it asks for a token:
    /// TICKWRIGHT_TOKEN, or else the one in console.token in --state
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
    /// The same, for reading them
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=16))]
    #[arg(default_value_t = HostOptions::default().receive_threads)]
    receive_threads: u8,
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

/// Takes one address, or a range such as 172.17.0.0/16.
fn parse_range(text: &str) -> Result<IpNet, &'static str> {
    let range = text.parse().or_else(|_| text.parse::<IpAddr>().map(|ip| ip.to_canonical().into()));
    range.map_err(|_| "write an address, or a range such as 198.51.100.0/24")
}

pub(super) fn run(code: &GameCode, arguments: Arguments, output: Output) -> Result<()> {
    let Arguments { game, map, listen, public, guests, console, state, record, bots, send_threads, .. } = arguments;
    let options = HostOptions {
        listen,
        public,
        guests,
        trusted_proxies: arguments.trusted_proxy,
        console,
        watch: code.choose_folder(game),
        state,
        database: arguments.db,
        record,
        linger: Duration::from_secs_f64(arguments.linger),
        bots,
        socket_buffer_bytes: (arguments.socket_buffer_kb as usize) << 10,
        send_threads,
        receive_threads: arguments.receive_threads,
    };
    super::raise_file_limit(OPEN_FILES + usize::from(bots));
    if listen.ip().is_unspecified() && public.is_none() {
        tracing::warn!("without --public, a token carries the local address that it was asked for on");
    }

    // This thread only waits, so that it handles signals even if the others are stuck.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let mut signals = Signals::catch()?;
        let Some(host) = start(code, map, &options, &mut signals).await? else { return Ok(()) };
        output.print(&json!({ "listen": host.listen, "console": host.console }), || advice(&host, &options))?;
        let watchdog = host.watchdog();
        tokio::select! {
            outcome = serve(host, &mut signals) => outcome,
            stuck = watchdog.until_stuck() => Err(stuck),
        }
    });
    runtime.shutdown_background();
    outcome
}

/// Returns `None` if a signal to stop comes first. The journal then stays as it is, for the next start.
async fn start(
    code: &GameCode,
    map: Option<PathBuf>,
    options: &HostOptions,
    signals: &mut Signals,
) -> Result<Option<Host>> {
    let attempts = RecoveryAttempts::read(&options.state);
    let started = Instant::now();
    let code = code.clone();
    let options = options.clone();
    let starting = spawn_blocking(move || {
        let files = read_files(&code, options.watch.as_deref(), map.as_deref())?;
        Host::start_from(&code, files, &options)
    });
    tokio::select! {
        host = starting => host.context("the server could not start")?.map(Some),
        () = signals.stop() => {
            tracing::info!("stopping before the server has started");
            if started.elapsed() < HUNG_START_TIME {
                attempts.cancel();
            }
            Ok(None)
        }
    }
}

fn read_files(code: &GameCode, folder: Option<&Path>, map: Option<&Path>) -> Result<GameFiles> {
    let game = match super::load_game(code, folder) {
        Ok(game) => Ok(game),
        Err(error) => Err(error.downcast::<Errors>()?),
    };
    let Some(file) = map else { return Ok(GameFiles { game, given_space: None }) };
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let game = game.and_then(|game| {
        let map = game.load_map(file)?;
        let game = game.with_map(&name, map);
        game.check_links().map(|()| game)
    });
    Ok(GameFiles { game, given_space: Some(name.into()) })
}

/// Waits for a signal to stop, or for a thread to die, and then stops the server.
async fn serve(host: Host, signals: &mut Signals) -> Result<()> {
    // A file may have been saved since it was read.
    host.begin_reload();
    while host.is_running() {
        match tokio::time::timeout(HEALTH_CHECK_INTERVAL, signals.next()).await {
            Ok(Signal::Stop) => break,
            Ok(Signal::Reload) => host.begin_operator_reload(),
            Err(_) => {}
        }
    }
    tracing::info!("shutting down");
    spawn_blocking(|| host.stop()).await?
}

fn advice(host: &Host, options: &HostOptions) -> Vec<String> {
    let listen = local_address(host.listen);
    let console = local_address(host.console);
    let command = super::own_command();
    let is_in_checkout = super::running_package() == Some(env!("CARGO_PKG_NAME").into());
    let link = if io::stdout().is_terminal() { host.console_link() } else { format!("http://{console}/") };
    let settings = &host.game().settings;
    let summary = format!("Serving {} at {} ticks a second.", settings.first_space, settings.tick_hz);
    let mut lines = vec![summary, format!("  players  {}", host.listen), format!("  console  {link}")];
    lines.push("\nTry, in another terminal:".into());
    if options.access() != Access::TokenHolders {
        lines.extend(is_in_checkout.then(|| format!("  cargo run --release --example walk -- {listen}")));
        lines.push(format!("  {command} bots {listen} --count 100 --seconds 10"));
    }
    let header = if options.console_needs_token() {
        format!(" -H \"Authorization: Bearer {}\"", console_token_shell_expression(&options.state))
    } else {
        String::new()
    };
    lines.push(format!("  curl{header} http://{console}/api/status\n\nCtrl-C stops the server."));
    lines
}
