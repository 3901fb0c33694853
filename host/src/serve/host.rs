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
use tickwright_net::{Gateway, NetworkThread, Sockets, WallClock, netcode::Issuer};
use tickwright_server::{GameCode, PLAYERS_MAX, Passes, profile::system_names};
use tokio::sync::oneshot;

use super::{
    keeper::Keeper,
    options::HostOptions,
    recovery::{FirstWorld, GameFiles},
    secrets,
    tick_loop::{TickLoop, TickThread},
    watchdog::Watchdog,
};
use crate::{
    address::seen_from_here,
    console::{self, background, state::Console},
    content::catalogue::Catalogue,
    house_bots::HouseBots,
    http::{listener, proxies::TrustedProxies},
    login::{mint::Mint, names::Names},
    playtest::state::Playtests,
    profile::{history::History, metrics::Metrics},
    routes::{
        health,
        ports::{guarded_console_routes, player_routes},
    },
};

/// Port 0 picks a free TCP port, whose UDP twin may be taken.
const FREE_PORT_TRIES: usize = 16;
/// How long a recovered world waits for the game's files. If they take longer to prepare, they go live later.
const FILES_WAIT_MAX: Duration = Duration::from_secs(5);

/// A running server.
pub struct Host {
    /// The address that players use.
    pub listen: SocketAddr,
    /// The console's address.
    pub console: SocketAddr,
    mint: Arc<Mint>,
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
        let (listen, console) = (player_listener.local_addr()?, console_listener.local_addr()?);
        let (keeper, FirstWorld { mut server, bytes, is_recovered, attempts }) = Keeper::open(code, files, options)?;
        let console_token =
            options.console_needs_token().then(|| secrets::console_token(&options.state)).transpose()?;
        let passes = Passes::new(secrets::read_or_create(&options.state.join("resume.key"))?.as_bytes());
        (server.passes, server.linger_ms) = (passes.clone(), options.linger.as_millis().try_into().unwrap_or(u32::MAX));

        let (content, kept, terrains) = (server.content().clone(), keeper.health(), server.load_in_background()?);
        let metrics = Metrics::new(content.schema.clone());
        let (history, records) = History::new(system_names(&code.rules), metrics, content.game.settings.tick_hz);
        let (issuer, clock) = (Issuer::new(), WallClock::default());
        let gateway = Gateway::new(&issuer, PLAYERS_MAX);
        let (traffic, kernel_drops) = (gateway.traffic().clone(), sockets.kernel_drops()?);
        let (catalogue, reloads) = Catalogue::new(content, bytes, terrains);
        let names = Names::new(kept.store.clone());
        let mint = Arc::new(Mint {
            issuer,
            clock,
            catalogue: catalogue.clone(),
            listen,
            public: options.public,
            access: options.access(),
            names,
            passes,
        });
        let folder = options.watch.clone();
        let watcher = folder.as_ref().map(|folder| catalogue.watch(folder)).transpose()?;
        if is_recovered && let Some(watcher) = &watcher {
            _ = watcher.reload_now().recv_timeout(FILES_WAIT_MAX);
        }
        let (network, door) = NetworkThread::spawn(sockets, options.send_threads.into(), gateway, clock)?;
        let tick_thread = TickLoop { server, network, clock, reloads, keeper, records }.spawn(attempts)?;
        let bots = Arc::new(HouseBots::new(mint.clone(), seen_from_here(listen)));

        let health = health::routes(tick_thread.vitals.clone(), kept.clone(), clock);
        let players = player_routes(mint.clone(), door).merge(health.clone());
        let playtests = Playtests::new(mint.clone(), catalogue.clone(), seen_from_here(listen));
        let console_state = Console {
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
        let console_routes = console::routes(console_state.clone(), playtests);
        let console_routes =
            guarded_console_routes(console_routes, mint.clone(), console_token.as_deref()).merge(health);
        let sites = [(player_listener, players), (console_listener, console_routes)];
        let (stop_http, stopped) = oneshot::channel::<()>();
        let serving = listener::prepare(sites, TrustedProxies(options.trusted_proxies.as_slice().into()), async {
            tokio::spawn(background::run(console_state));
            drop(stopped.await);
        })?;
        let http_thread = thread::Builder::new().name("http".into()).spawn(serving)?;
        bots.set_count(options.bots);
        Ok(Self { listen, console, mint, console_token, bots, folder, watcher, tick_thread, stop_http, http_thread })
    }

    /// The link that opens the console on this machine. It holds the token, if one is needed, so keep it out of logs.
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
        let (Some(watcher), Some(folder)) = (&self.watcher, &self.folder) else { return Ok(()) };
        // The channel closes once the outcome is in the console's report.
        _ = watcher.reload_now().recv();
        folder.read_dir().map(drop).with_context(|| format!("{}: cannot be read", folder.display()))
    }

    /// The same as [`reload`](Self::reload), without waiting. The log tells of a change, or of an error.
    pub fn begin_reload(&self) {
        if let Some(watcher) = &self.watcher {
            watcher.reload_now();
        }
    }

    /// The same, for an operator, whom the log answers in any case.
    pub fn begin_asked_reload(&self) {
        if self.watcher.is_none() {
            tracing::info!("the game has no folder to read again");
        }
        self.mint.catalogue.confirm_next_read();
        self.begin_reload();
    }

    /// The game, with the newest edits.
    pub fn game(&self) -> Arc<Game> {
        self.mint.catalogue.game()
    }

    /// A watchdog for the tick thread.
    pub fn watchdog(&self) -> Watchdog {
        self.tick_thread.watchdog.clone()
    }

    /// Changes whenever the tick thread comes round. If it stays the same for long, a tick is stuck.
    pub fn heartbeat(&self) -> u64 {
        self.tick_thread.vitals.beat_at_ms.load(Relaxed)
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
        let sockets = Sockets::bind(listener.local_addr()?, options.socket_buffer_bytes)?;
        Ok((listener, sockets))
    };
    let retries = if options.listen.port() == 0 { FREE_PORT_TRIES } else { 0 };
    let bound = (0..retries).fold(bind(), |bound, _| bound.or_else(|_| bind()));
    bound.with_context(|| format!("--listen: cannot listen on {}", options.listen))
}
