//! What an operator chooses about a server.

use std::{net::SocketAddr, path::PathBuf, time::Duration};

use ipnet::IpNet;
use tickwright_net::{AddressScope, SOCKET_BUFFER_BYTES};
use tickwright_server::DEFAULT_LINGER;

use crate::login::access::Access;

const CORES_PER_SEND_THREAD: usize = 3;
/// One thread still reads and seals everything, so more are unlikely to help.
const SEND_THREADS_USEFUL: usize = 3;
/// Reading a datagram costs much less than sending one.
const CORES_PER_RECEIVE_THREAD: usize = 8;
const RECEIVE_THREADS_USEFUL: usize = 2;

/// Where a [`Host`](crate::Host) listens, and who may play. The defaults admit this machine only.
#[derive(Clone)]
pub struct HostOptions {
    /// For players: UDP for the game, and TCP for logging in and WebSocket. Port 0 picks a free one.
    pub listen: SocketAddr,
    /// The address that tokens carry, if players reach the server by another than `listen`.
    pub public: Option<SocketAddr>,
    /// Whether anyone who can reach the server may play as a guest.
    pub guests: bool,
    /// The proxies whose `X-Forwarded-For` is believed, so that their clients are limited one by one.
    pub trusted_proxies: Vec<IpNet>,
    /// For the console, and the game's backend. It needs a token, unless it and the game are for this machine alone.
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
    /// The same, for reading them.
    pub receive_threads: u8,
}

impl Default for HostOptions {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(0, usize::from);
        Self {
            listen: ([127, 0, 0, 1], 7777).into(),
            public: None,
            guests: false,
            trusted_proxies: Vec::new(),
            console: ([127, 0, 0, 1], 7778).into(),
            watch: None,
            state: ".tickwright".into(),
            database: None,
            record: None,
            linger: DEFAULT_LINGER,
            bots: 0,
            socket_buffer_bytes: SOCKET_BUFFER_BYTES,
            send_threads: (cores / CORES_PER_SEND_THREAD).min(SEND_THREADS_USEFUL) as u8,
            receive_threads: (cores / CORES_PER_RECEIVE_THREAD).min(RECEIVE_THREADS_USEFUL) as u8,
        }
    }
}

impl HostOptions {
    /// Who may play, given these options.
    pub fn access(&self) -> Access {
        let is_local = is_loopback(self.listen) && self.public.is_none_or(is_loopback);
        if self.guests {
            Access::Guests
        } else if is_local && self.trusted_proxies.is_empty() {
            Access::ThisMachine
        } else {
            Access::TokenHolders
        }
    }

    /// A server that others can play on may have a proxy, and a proxy's requests can look just like local ones.
    pub fn console_needs_token(&self) -> bool {
        self.access() != Access::ThisMachine || !is_loopback(self.console)
    }
}

fn is_loopback(address: SocketAddr) -> bool {
    AddressScope::of(address.ip()) == AddressScope::Loopback
}
