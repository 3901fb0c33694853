//! A client on a real socket and the system's clock.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    ops::{Deref, DerefMut},
    thread,
    time::{Duration, Instant},
};

use tickwright_net::netcode::{ConnectToken, DATAGRAM_BYTES_MAX};

use crate::{Client, Encrypted, Endpoint, Error, Lobby, decode_token};

/// Bounds a frame's work, whatever is sent to the socket. It is more than its buffer holds.
const READS_PER_UPDATE_MAX: usize = 1024;
const JOIN_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// A player's connection to a server. It dereferences to the [`Client`], for input, units and events.
///
/// Dropping it leaves the game.
pub struct Connection {
    client: Encrypted<Client>,
    socket: UdpSocket,
    started: Instant,
}

impl Connection {
    /// Joins as a guest, and blocks until the player's unit is in the world. `server` is as for [`Lobby::new`].
    pub fn guest(server: &str, name: &str, secret: &str) -> Result<Self, Error> {
        let lobby = Lobby::new(server);
        Self::join(lobby.guest_token(name, secret)?, Some(lobby))
    }

    /// Joins with a token from the game's backend, and blocks until the player's unit is in the world.
    pub fn with_token(base64: &str) -> Result<Self, Error> {
        Self::join(decode_token(base64)?, None)
    }

    /// Reads what has come, takes the steps that are due and sends them. It never blocks.
    ///
    /// Call it once a frame, after setting the input. It fails once the session is over, and says why.
    pub fn update(&mut self) -> Result<(), Error> {
        let now = self.started.elapsed();
        let mut buffer = [0; DATAGRAM_BYTES_MAX];
        for _ in 0..READS_PER_UPDATE_MAX {
            match self.socket.recv(&mut buffer) {
                Ok(length) => _ = self.client.receive(now, &mut buffer[..length]),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Anyone can forge the report of an unreachable port. Only silence ends a session.
                Err(_) => {}
            }
        }
        self.client.update(now, |datagram| drop(self.socket.send(datagram)))
    }

    fn join(token: ConnectToken, lobby: Option<Lobby>) -> Result<Self, Error> {
        let client = Encrypted::new(Client::default(), token, Duration::ZERO);
        let server = client.server_address();
        let socket =
            open_socket(server).map_err(|error| Error::Unreachable(format!("cannot reach {server}: {error}")))?;
        let lobby = lobby.unwrap_or_else(|| Lobby::new(&server.to_string()));
        let mut connection = Self { client, socket, started: Instant::now() };
        let hash = connection.update_until(|client| client.session().wanted_content())?;
        // The connection is kept alive meanwhile, since a large map on a slow link takes a while.
        let download = thread::spawn(move || lobby.content(hash));
        connection.update_until(|_| download.is_finished().then_some(()))?;
        connection.client.begin(&download.join().expect("downloading does not panic")?);
        connection.update_until(|client| client.session().is_playing().then_some(()))?;
        connection.client.hold_events();
        Ok(connection)
    }

    fn update_until<T>(&mut self, outcome: impl Fn(&Client) -> Option<T>) -> Result<T, Error> {
        loop {
            self.client.hold_events();
            self.update()?;
            if let Some(outcome) = outcome(&self.client) {
                return Ok(outcome);
            }
            thread::sleep(JOIN_POLL_INTERVAL);
        }
    }
}

/// A non-blocking socket that talks to one server only.
pub fn open_socket(server: SocketAddr) -> io::Result<UdpSocket> {
    let any: SocketAddr =
        if server.is_ipv4() { (Ipv4Addr::UNSPECIFIED, 0).into() } else { (Ipv6Addr::UNSPECIFIED, 0).into() };
    let socket = UdpSocket::bind(any)?;
    socket.connect(server)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

impl Deref for Connection {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl DerefMut for Connection {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.client
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.client.disconnect(|datagram| drop(self.socket.send(datagram)));
    }
}
