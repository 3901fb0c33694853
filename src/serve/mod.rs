//! A server on real sockets and the real clock: a tick thread, a network thread and an HTTP thread.

mod catalogue;
mod console_token;
mod report;
mod tick_loop;

use std::{
    io,
    net::{SocketAddr, TcpListener},
    path::PathBuf,
    sync::Arc,
    thread::{self, JoinHandle},
};

use anyhow::{Context, Result, anyhow};
use tickwright_data::{Game, Watcher};
use tickwright_net::{Gateway, NetworkThread, SOCKET_BUFFER_BYTES, Sockets, WallClock, netcode::Issuer};
use tokio::sync::oneshot;

pub(crate) use catalogue::{Catalogue, warn_of_unused_groups};
pub(crate) use report::{Status, UnitReport};
pub(crate) use tick_loop::{Question, TickThread};

use crate::{App, Server, http, server::PLAYERS_MAX};

/// Port 0 picks a free TCP port, whose UDP twin may be taken.
const FREE_PORT_TRIES: usize = 16;

/// Where a [`Host`] listens, and whom it lets in. The defaults admit this machine only.
#[derive(Clone, Debug)]
pub struct HostOptions {
    /// For players: UDP for the game, and TCP for logging in. Port 0 picks a free one.
    pub listen: SocketAddr,
    /// The address that tokens carry, if players reach the server by another than `listen`.
    pub public: Option<SocketAddr>,
    /// Whether anyone who can reach the server may play as a guest.
    pub guests: bool,
    /// For the console, and the game's backend.
    pub console: SocketAddr,
    /// The folder that the game was loaded from. Tables that are saved there go live at once.
    pub watch: Option<PathBuf>,
    /// Where the server keeps its own files.
    pub state: PathBuf,
    /// The buffer to ask for on each UDP socket.
    pub socket_buffer_bytes: usize,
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
            socket_buffer_bytes: SOCKET_BUFFER_BYTES,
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
        let console_token =
            (!console.ip().is_loopback()).then(|| console_token::read_or_create(&options.state)).transpose()?;

        let server = Server::new(app, Arc::new(game), getrandom::u64()?, 0);
        let (issuer, clock) = (Issuer::new(), WallClock::default());
        let gateway = Gateway::new(&issuer, PLAYERS_MAX);
        let (traffic, kernel_drops) = (gateway.traffic().clone(), sockets.kernel_drops()?);
        let (catalogue, reloads) = Catalogue::new(server.content());
        let mint = Arc::new(http::Mint::new(issuer, clock, catalogue.clone(), listen, options.public));
        let watcher = options.watch.as_ref().map(|folder| catalogue.watch(folder)).transpose()?;
        let tick_thread = TickThread::spawn(server, NetworkThread::spawn(sockets, gateway, clock)?, clock, reloads)?;

        let players = http::player_routes(mint.clone(), catalogue.clone(), options.guests);
        let questions = tick_thread.questions();
        let console_state = http::Console { mint: mint.clone(), catalogue, questions, traffic, kernel_drops };
        let sites = [(player_listener, players), (console_listener, console_state.routes(console_token))];
        let (stop_http, stopped) = oneshot::channel();
        let serving = http::prepare(sites, stopped)?;
        let http_thread = thread::Builder::new().name("http".into()).spawn(serving)?;
        Ok(Self { listen, console, mint, watcher, tick_thread, stop_http, http_thread })
    }

    /// Whether all of its threads are alive. If one is not, [`stop`](Self::stop) tells why.
    pub fn is_running(&self) -> bool {
        self.tick_thread.is_running() && !self.http_thread.is_finished()
    }

    /// Stops taking logins, tells every client why the game is ending, and waits for the threads.
    pub fn stop(self) -> Result<()> {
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
