//! A server on real sockets and the real clock: a tick thread, a network thread and an HTTP thread.

mod catalogue;
mod house_bots;
mod keeper;
mod secrets;
mod strain;
mod tick_loop;

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener},
    path::PathBuf,
    sync::{Arc, Mutex, atomic::Ordering::Relaxed},
    thread::{self, JoinHandle},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use tickwright_data::{Game, Watcher};
use tickwright_net::{Gateway, NetworkThread, SOCKET_BUFFER_BYTES, Sockets, WallClock, netcode::Issuer};
use tokio::sync::oneshot;

pub(crate) use catalogue::{Catalogue, warn_of_unused_groups};
pub(crate) use house_bots::HouseBots;
pub(crate) use keeper::KeeperHealth;
pub(crate) use tick_loop::{Question, Vitals};

use crate::{
    App, http,
    passes::Passes,
    playtest::Playtests,
    profile::{History, Metrics, system_names},
    server::{DEFAULT_LINGER, PLAYERS_MAX},
};
use {
    keeper::Keeper,
    tick_loop::{TickLoop, TickThread},
};

/// Port 0 picks a free TCP port, whose UDP twin may be taken.
const FREE_PORT_TRIES: usize = 16;
const CORES_PER_SEND_THREAD: usize = 3;
/// One thread still reads and seals everything, so more are unlikely to help.
const SEND_THREADS_USEFUL: usize = 3;

/// Where a [`Host`] listens, and whom it lets in. The defaults admit this machine only.
#[derive(Clone)]
pub struct HostOptions {
    /// For players: UDP for the game, and TCP for logging in and WebSocket. Port 0 picks a free one.
    pub listen: SocketAddr,
    /// The address that tokens carry, if players reach the server by another than `listen`.
    pub public: Option<SocketAddr>,
    /// Whether anyone who can reach the server may play as a guest.
    pub guests: bool,
    /// For the console, and the game's backend.
    pub console: SocketAddr,
    /// The folder that the game was loaded from. Tables that are saved there go live at once.
    pub watch: Option<PathBuf>,
    /// Where the server keeps its own files. No two servers can share it.
    pub state: PathBuf,
    /// `postgres://...` or `sqlite:PATH`. By default, SQLite in `state`.
    pub database: Option<String>,
    /// Where to write a recording of the game, for `replay`.
    pub record: Option<PathBuf>,
    /// How long a character stays after its connection has timed out, or its player has left in a fight.
    pub linger: Duration,
    /// How many bots walk and fight from the start.
    pub bots: u16,
    /// The buffer to ask for on each UDP socket.
    pub socket_buffer_bytes: usize,
    /// How many threads send datagrams for the network thread. With none, it sends them itself.
    pub send_threads: u8,
}

impl Default for HostOptions {
    fn default() -> Self {
        Self {
            listen: ([127, 0, 0, 1], 7777).into(),
            public: None,
            guests: false,
            console: ([127, 0, 0, 1], 7778).into(),
            watch: None,
            state: ".tickwright".into(),
            database: None,
            record: None,
            linger: DEFAULT_LINGER,
            bots: 0,
            socket_buffer_bytes: SOCKET_BUFFER_BYTES,
            send_threads: (std::thread::available_parallelism().map_or(0, usize::from) / CORES_PER_SEND_THREAD)
                .min(SEND_THREADS_USEFUL) as u8,
        }
    }
}

/// A running server.
pub struct Host {
    /// The address that players use.
    pub listen: SocketAddr,
    /// The console's address.
    pub console: SocketAddr,
    pub(crate) mint: Arc<http::Mint>,
    console_token: Option<String>,
    bots: Arc<HouseBots>,
    folder: Option<PathBuf>,
    watcher: Option<Watcher>,
    tick_thread: TickThread,
    stop_http: oneshot::Sender<()>,
    http_thread: JoinHandle<()>,
}

impl Host {
    /// Binds the ports and starts ticking.
    pub fn start(app: &App, game: Game, options: &HostOptions) -> Result<Self> {
        let (player_listener, sockets) = bind_player_port(options)?;
        let console_listener =
            http::bind(options.console).with_context(|| format!("--console: cannot listen on {}", options.console))?;
        let (listen, console) = (player_listener.local_addr()?, console_listener.local_addr()?);
        let (keeper, mut server, bytes) = Keeper::open(app, game, options)?;
        let read_token = || {
            let path = options.state.join("console.token");
            tracing::info!("the console is off loopback, so it asks for the token in {}", path.display());
            secrets::read_or_create(&path)
        };
        let console_token = (!console.ip().is_loopback()).then(read_token).transpose()?;
        let passes = Passes::new(secrets::read_or_create(&options.state.join("resume.key"))?.as_bytes());
        (server.passes, server.linger_ms) = (passes.clone(), options.linger.as_millis().try_into().unwrap_or(u32::MAX));

        let (content, kept, terrains) = (server.content().clone(), keeper.health(), server.load_in_background()?);
        let metrics = Metrics::new(content.schema.clone());
        let (history, records) = History::new(system_names(&app.rules), metrics, content.game.settings.tick_hz);
        let (issuer, clock) = (Issuer::new(), WallClock::default());
        let gateway = Gateway::new(&issuer, PLAYERS_MAX);
        let (traffic, kernel_drops) = (gateway.traffic().clone(), sockets.kernel_drops()?);
        let (catalogue, reloads) = Catalogue::new(content, bytes, terrains);
        let (names, public) = (http::Names::new(kept.store.clone()), options.public);
        let mint = Arc::new(http::Mint { issuer, clock, catalogue: catalogue.clone(), listen, public, names, passes });
        let folder = options.watch.clone();
        let watcher = folder.as_ref().map(|folder| catalogue.watch(folder)).transpose()?;
        let (network, door) = NetworkThread::spawn(sockets, options.send_threads.into(), gateway, clock)?;
        let tick_thread = TickLoop { server, network, clock, reloads, keeper, records }.spawn()?;
        let bots = Arc::new(HouseBots::new(mint.clone(), seen_from_here(listen)));

        let health = http::health_routes(tick_thread.vitals.clone(), kept.clone(), clock);
        let players = http::player_routes(mint.clone(), catalogue.clone(), door, options.guests).merge(health.clone());
        let playtests = Playtests::new(mint.clone(), catalogue.clone(), seen_from_here(listen));
        let console_state = http::Console {
            mint: mint.clone(),
            catalogue,
            questions: tick_thread.questions.clone(),
            vitals: tick_thread.vitals.clone(),
            history: Arc::new(Mutex::new(history)),
            traffic,
            kernel_drops,
            bots: bots.clone(),
            clock,
            kept,
        };
        let console_routes = console_state.clone().routes(console_token.as_deref(), playtests, health);
        let sites = [(player_listener, players), (console_listener, console_routes)];
        let (stop_http, stopped) = oneshot::channel::<()>();
        let serving = http::prepare(sites, async {
            tokio::spawn(console_state.keep_history());
            drop(stopped.await);
        })?;
        let http_thread = thread::Builder::new().name("http".into()).spawn(serving)?;
        bots.set_count(options.bots);
        Ok(Self { listen, console, mint, console_token, bots, folder, watcher, tick_thread, stop_http, http_thread })
    }

    /// The link that opens the console on this machine. Off loopback it holds the token, so keep it out of logs.
    pub fn console_link(&self) -> String {
        let query =
            |token| form_urlencoded::Serializer::for_suffix("?".to_owned(), 1).append_pair("token", token).finish();
        format!(
            "http://{}/{}",
            seen_from_here(self.console),
            self.console_token.as_deref().map(query).unwrap_or_default()
        )
    }

    /// Reads the game's folder again. Saves are noticed by themselves, except on some network file systems.
    pub fn reload(&mut self) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        // The watcher builds on what it last read, so it has to start from the new.
        self.watcher = None;
        self.mint.catalogue.reload(folder);
        self.watcher = Some(self.mint.catalogue.watch(folder)?);
        Ok(())
    }

    /// Changes whenever the tick thread comes round. If it stays the same for long, a tick is stuck.
    pub fn heartbeat(&self) -> u64 {
        self.tick_thread.vitals.beat_at_ms.load(Relaxed)
    }

    /// Whether all of its threads are alive. If one is not, [`stop`](Self::stop) tells why.
    pub fn is_running(&self) -> bool {
        self.tick_thread.is_running() && !self.http_thread.is_finished()
    }

    /// Stops taking logins, saves every character, tells every client why the game is ending, and waits for the threads.
    pub fn stop(self) -> Result<()> {
        self.bots.set_count(0);
        drop((self.watcher, self.stop_http));
        let http_outcome = self.http_thread.join().map_err(|_| anyhow!("the HTTP thread panicked"));
        self.tick_thread.stop().and(http_outcome)
    }
}

/// TCP and UDP, on one port number.
fn bind_player_port(options: &HostOptions) -> Result<(TcpListener, Sockets)> {
    let bind = || -> io::Result<_> {
        let listener = http::bind(options.listen)?;
        let sockets = Sockets::bind(listener.local_addr()?, options.socket_buffer_bytes)?;
        Ok((listener, sockets))
    };
    let retries = if options.listen.port() == 0 { FREE_PORT_TRIES } else { 0 };
    let bound = (0..retries).fold(bind(), |bound, _| bound.or_else(|_| bind()));
    bound.with_context(|| format!("--listen: cannot listen on {}", options.listen))
}

/// The address by which this machine reaches one that it listens on.
pub(crate) fn seen_from_here(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}
