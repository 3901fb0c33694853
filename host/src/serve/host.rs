//! Starting a server's threads, and stopping them.

use std::{
    io,
    net::{SocketAddr, TcpListener},
    path::PathBuf,
    sync::{Arc, Mutex, atomic::Ordering::Relaxed},
    thread::{self, JoinHandle},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use tickwright_data::{Game, Watcher};
use tickwright_net::{Gateway, NetworkThread, Sockets, UdpThreads, WallClock, netcode::Issuer};
use tickwright_server::{GameCode, PLAYERS_MAX, Passes};
use tokio::sync::oneshot;

use super::{
    options::HostOptions,
    persistence::Persistence,
    recovery::{GameFiles, InitialWorld},
    secrets,
    tick_loop::{TickLoop, TickThread},
    watchdog::Watchdog,
};
use crate::{
    address::local_address,
    console::{self, background, state::Console},
    content::live_content::LiveContent,
    house_bots::HouseBots,
    http::{connection::BodyLimit, listener, proxies::TrustedProxies},
    login::{names::NameOwners, tokens::TokenService},
    playtest::state::Playtests,
    profile::{history::History, metrics::Metrics},
    routes::{
        health,
        ports::{guarded_console_routes, player_routes},
    },
};

/// Port 0 picks a free TCP port, but the UDP port of that number may be taken.
const FREE_PORT_TRIES: usize = 16;
/// How long a recovered world waits for the game's files. If they take longer to prepare, they go live later.
const FILES_WAIT_MAX: Duration = Duration::from_secs(5);

/// A running server.
pub struct Host {
    /// The address that players use.
    pub listen: SocketAddr,
    /// The console's address.
    pub console: SocketAddr,
    tokens: Arc<TokenService>,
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
    pub fn start(code: &GameCode, game: Game, options: &HostOptions) -> Result<Self> {
        Self::start_from(code, GameFiles { game: Ok(game), given_space: None }, options)
    }

    /// Like [`start`](Self::start), but files with errors are accepted if the journal can be recovered.
    pub fn start_from(code: &GameCode, files: GameFiles, options: &HostOptions) -> Result<Self> {
        files.check(&options.state)?;
        let (player_listener, sockets) = bind_player_port(options)?;
        let console_listener = listener::bind(options.console)
            .with_context(|| format!("--console: cannot listen on {}", options.console))?;
        let listen = player_listener.local_addr()?;
        let console = console_listener.local_addr()?;
        let (persistence, InitialWorld { mut server, bytes, is_recovered, attempts }) =
            Persistence::open(code, files, options)?;
        let console_token =
            options.console_needs_token().then(|| secrets::console_token(&options.state)).transpose()?;
        let passes = Passes::new(secrets::read_or_create(&options.state.join("resume.key"))?.as_bytes());
        server.passes = passes.clone();
        server.linger_ms = options.linger.as_millis().try_into().unwrap_or(u32::MAX);

        let content = server.content().clone();
        let persistence_health = persistence.health();
        let terrains = server.load_in_background()?;
        let metrics = Metrics::new(content.schema.clone());
        let (history, records) = History::new(code.system_names().all(), metrics, content.game.settings.tick_hz);
        let issuer = Issuer::new();
        let clock = WallClock::default();
        let gateway = Gateway::new(&issuer, PLAYERS_MAX);
        let traffic = gateway.traffic().clone();
        let kernel_drops = sockets.kernel_drops()?;
        let (live_content, reloads) = LiveContent::new(content, bytes, terrains);
        let names = NameOwners::new(persistence_health.store.clone());
        let tokens = Arc::new(TokenService {
            issuer,
            clock,
            live_content: live_content.clone(),
            listen,
            public: options.public,
            access: options.access(),
            names,
            passes,
        });
        let folder = options.watch.clone();
        let watcher = folder.as_ref().map(|folder| live_content.watch(folder)).transpose()?;
        if is_recovered && let Some(watcher) = &watcher {
            _ = watcher.reload_now().recv_timeout(FILES_WAIT_MAX);
        }
        let threads = UdpThreads { receiving: options.receive_threads.into(), sending: options.send_threads.into() };
        let (network, door) = NetworkThread::spawn(sockets, threads, gateway, clock)?;
        let tick_thread = TickLoop { server, network, clock, reloads, persistence, records }.spawn(attempts)?;
        let bots = Arc::new(HouseBots::new(tokens.clone(), local_address(listen)));

        let health = health::routes(tick_thread.tick_status.clone(), persistence_health.clone(), clock);
        let players = player_routes(tokens.clone(), door).merge(health.clone());
        let playtests = Playtests::new(tokens.clone(), live_content.clone(), local_address(listen));
        let console_state = Console {
            live_content,
            tick_requests: tick_thread.tick_requests.clone(),
            tick_status: tick_thread.tick_status.clone(),
            history: Arc::new(Mutex::new(history)),
            traffic,
            kernel_drops,
            bots: bots.clone(),
            clock,
            persistence_health,
        };
        let console_routes = console::routes(console_state.clone(), playtests);
        let console_routes =
            guarded_console_routes(console_routes, tokens.clone(), console_token.as_deref()).merge(health);
        let sites =
            [(player_listener, players, BodyLimit::Players), (console_listener, console_routes, BodyLimit::Console)];
        let (stop_http, stopped) = oneshot::channel::<()>();
        let serving = listener::prepare(sites, TrustedProxies(options.trusted_proxies.as_slice().into()), async {
            tokio::spawn(background::run(console_state));
            drop(stopped.await);
        })?;
        let http_thread = thread::Builder::new().name("http".into()).spawn(serving)?;
        bots.set_count(options.bots);
        Ok(Self { listen, console, tokens, console_token, bots, folder, watcher, tick_thread, stop_http, http_thread })
    }

    /// The link that opens the console on this machine. It holds the token, if one is needed, so keep it out of logs.
    pub fn console_link(&self) -> String {
        let query =
            |token| form_urlencoded::Serializer::for_suffix("?".to_owned(), 1).append_pair("token", token).finish();
        format!(
            "http://{}/{}",
            local_address(self.console),
            self.console_token.as_deref().map(query).unwrap_or_default()
        )
    }

    /// Reads the game's folder again. Saves are noticed by themselves, except on some network file systems.
    pub fn reload(&mut self) -> Result<()> {
        let (Some(watcher), Some(folder)) = (&self.watcher, &self.folder) else { return Ok(()) };
        // The channel closes once the outcome is in the console's report.
        _ = watcher.reload_now().recv();
        folder.read_dir().map(drop).with_context(|| format!("{}: cannot be read", folder.display()))
    }

    /// The same as [`reload`](Self::reload), without waiting. A change or an error is logged.
    pub fn begin_reload(&self) {
        if let Some(watcher) = &self.watcher {
            watcher.reload_now();
        }
    }

    /// Like [`begin_reload`](Self::begin_reload), but logs the result even if nothing has changed.
    pub fn begin_operator_reload(&self) {
        if self.watcher.is_none() {
            tracing::info!("the game has no folder to read again");
        }
        self.tokens.live_content.confirm_next_read();
        self.begin_reload();
    }

    /// The game, with the newest edits.
    pub fn game(&self) -> Arc<Game> {
        self.tokens.live_content.game()
    }

    /// A watchdog for the tick thread.
    pub fn watchdog(&self) -> Watchdog {
        self.tick_thread.watchdog.clone()
    }

    /// Changes with every pass of the tick loop. If it stays the same for long, a tick is stuck.
    pub fn heartbeat(&self) -> u64 {
        self.tick_thread.tick_status.heartbeat_at_ms.load(Relaxed)
    }

    /// Whether all of its threads are alive. If one is not, [`stop`](Self::stop) tells why.
    pub fn is_running(&self) -> bool {
        self.tick_thread.is_running() && !self.http_thread.is_finished() && self.is_watcher_running()
    }

    /// Stops taking logins, saves every character, tells every client why the game is ending, and waits for the threads.
    pub fn stop(self) -> Result<()> {
        self.bots.set_count(0);
        let was_watcher_running = self.is_watcher_running();
        drop((self.watcher, self.stop_http));
        let http_outcome = self.http_thread.join().map_err(|_| anyhow!("the HTTP thread panicked"));
        self.tick_thread.stop().and(http_outcome)?;
        ensure!(was_watcher_running, "the thread that watches the game's files has died");
        Ok(())
    }

    fn is_watcher_running(&self) -> bool {
        self.watcher.as_ref().is_none_or(Watcher::is_running)
    }
}

/// TCP and UDP, on one port number.
fn bind_player_port(options: &HostOptions) -> Result<(TcpListener, Sockets)> {
    let bind = || -> io::Result<_> {
        let listener = listener::bind(options.listen)?;
        let sockets =
            Sockets::bind(listener.local_addr()?, options.socket_buffer_bytes, options.receive_threads.into())?;
        Ok((listener, sockets))
    };
    let retries = if options.listen.port() == 0 { FREE_PORT_TRIES } else { 0 };
    let bound = (0..retries).fold(bind(), |bound, _| bound.or_else(|_| bind()));
    bound.with_context(|| format!("--listen: cannot listen on {}", options.listen))
}
