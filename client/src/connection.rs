//! A client on real sockets and the system's clock.

use std::{
    ops::{Deref, DerefMut},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use tickwright_net::netcode::DATAGRAM_BYTES_MAX;

use crate::{ConnectionDriver, Error, Fetched, IoRequest, Lobby, Login, Socket};

/// Bounds a frame's work, whatever is sent to the socket. It is more than its buffer holds.
const READS_PER_UPDATE_MAX: usize = 1024;
const JOIN_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// A player's connection to a server. It dereferences to a [`ConnectionDriver`], for the state of the link, and through
/// that to the [`Client`](crate::Client), for input, units and events.
///
/// After a second of silence it reconnects by itself. Dropping it leaves the game.
pub struct Connection {
    driver: ConnectionDriver,
    socket: Option<Socket>,
    started: Instant,
    lobby: Lobby,
    /// Each fetch has its own thread, so that play continues meanwhile.
    fetches: Vec<JoinHandle<Fetched>>,
}

impl Connection {
    /// Joins as [`Login::guest`], and blocks until the player's unit is in the world.
    pub fn guest(server: &str, name: &str, secret: &str) -> Result<Self, Error> {
        Self::join(Login::guest(server, name, secret))
    }

    /// Joins with a token from the game's backend, and blocks until the player's unit is in the world.
    pub fn with_token(base64: &str) -> Result<Self, Error> {
        Self::join(Login::token(base64)?)
    }

    /// Joins, and blocks until the player's unit is in the world.
    pub fn join(login: Login) -> Result<Self, Error> {
        let mut connection = Self::start(login);
        while !connection.is_playing() {
            thread::sleep(JOIN_POLL_INTERVAL);
            connection.update()?;
            connection.hold_events();
        }
        Ok(connection)
    }

    /// Begins to join, without blocking. Each [`update`](Self::update) takes it further, until it
    /// [`is_playing`](ConnectionDriver::is_playing) or the update fails.
    pub fn start(login: Login) -> Self {
        let lobby = Lobby::new(&login.server);
        let started = Instant::now();
        Self { driver: ConnectionDriver::new(login, Duration::ZERO), socket: None, started, lobby, fetches: Vec::new() }
    }

    /// Reads what has come, takes the steps that are due and sends them. It never blocks.
    ///
    /// Call it once a frame, after setting the input. It fails once the session is over, and says why.
    pub fn update(&mut self) -> Result<(), Error> {
        let now = self.started.elapsed();
        self.read_socket(now);
        for fetch in self.fetches.extract_if(.., |fetch| fetch.is_finished()) {
            self.driver.finish_fetch(now, fetch.join().expect("fetching does not panic"));
        }
        while let Some(io_request) = self.driver.next_io_request(now) {
            self.begin_io(io_request);
        }
        self.driver.update(now, sender(&mut self.socket))
    }

    fn read_socket(&mut self, now: Duration) {
        let Some(socket) = &mut self.socket else { return };
        let mut buffer = [0; DATAGRAM_BYTES_MAX];
        for _ in 0..READS_PER_UPDATE_MAX {
            match socket.receive(&mut buffer) {
                Ok(Some(datagram)) => self.driver.receive(now, datagram),
                Ok(None) => break,
                Err(error) => self.driver.lose_socket(&error.to_string()),
            }
        }
    }

    fn begin_io(&mut self, io_request: IoRequest) {
        match io_request {
            IoRequest::Fetch(fetch) => {
                let lobby = self.lobby.clone();
                self.fetches.push(thread::spawn(move || lobby.run(fetch)));
            }
            IoRequest::Open(destination) => {
                self.socket = Socket::open(destination).map_err(|it| self.driver.lose_socket(&it.to_string())).ok();
            }
        }
    }
}

fn sender(socket: &mut Option<Socket>) -> impl FnMut(&[u8]) {
    |datagram| socket.iter_mut().for_each(|socket| socket.send(datagram))
}

impl Deref for Connection {
    type Target = ConnectionDriver;

    fn deref(&self) -> &ConnectionDriver {
        &self.driver
    }
}

impl DerefMut for Connection {
    fn deref_mut(&mut self) -> &mut ConnectionDriver {
        &mut self.driver
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.driver.disconnect(sender(&mut self.socket));
    }
}
