//! A client on a real socket and the system's clock.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    ops::{Deref, DerefMut},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use tickwright_net::{
    Content, ContentHash,
    netcode::{ConnectToken, DATAGRAM_BYTES_MAX},
};

use crate::{Client, Encrypted, Endpoint, Error, Lobby, decode_token};

/// Bounds a frame's work, whatever is sent to the socket. It is more than its buffer holds.
const READS_PER_UPDATE_MAX: usize = 1024;
const DOWNLOAD_RETRY_PAUSE: Duration = Duration::from_millis(500);
const JOIN_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// A player's connection to a server. It dereferences to the [`Client`], for input, units and events.
///
/// After a second of silence it reconnects by itself. Dropping it leaves the game.
pub struct Connection {
    client: Encrypted<Client>,
    socket: UdpSocket,
    started: Instant,
    lobby: Lobby,
    /// Content is fetched on a thread of its own, while the connection is kept alive and play goes on.
    download: Option<(ContentHash, JoinHandle<Result<Content, Error>>)>,
    /// So is the token with which to resume.
    asking: Option<JoinHandle<Result<ConnectToken, Error>>>,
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
        self.fetch_content()?;
        let mut buffer = [0; DATAGRAM_BYTES_MAX];
        for _ in 0..READS_PER_UPDATE_MAX {
            match self.socket.recv(&mut buffer) {
                Ok(length) => _ = self.client.receive(now, &mut buffer[..length]),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Anyone can forge the report of an unreachable port. Only silence ends a session.
                Err(_) => {}
            }
        }
        self.reconnect(now);
        self.client.update(now, |datagram| drop(self.socket.send(datagram)))
    }

    /// Whether it has lost touch with the server, and is trying to get back in.
    pub fn is_reconnecting(&self) -> bool {
        self.client.is_reconnecting()
    }

    /// Sets how long it goes on trying that before [`update`](Self::update) fails: 30 s, unless changed.
    pub fn set_patience(&mut self, patience: Duration) {
        self.client.patience = patience;
    }

    fn reconnect(&mut self, now: Duration) {
        if let Some(asking) = self.asking.take_if(|asking| asking.is_finished()) {
            // A new socket, since the machine's address may be what changed.
            if let Ok(token) = asking.join().expect("asking does not panic")
                && let Ok(socket) = open_socket(token.server_address())
                && self.client.resume(token, now)
            {
                self.socket = socket;
            }
        } else if let Some(pass) = self.asking.is_none().then(|| self.client.take_pass(now)).flatten() {
            let lobby = self.lobby.clone();
            self.asking = Some(thread::spawn(move || lobby.resume_token(&pass)));
        }
    }

    fn join(token: ConnectToken, lobby: Option<Lobby>) -> Result<Self, Error> {
        let client = Encrypted::new(Client::default(), token, Duration::ZERO);
        let server = client.server_address();
        let socket =
            open_socket(server).map_err(|error| Error::Unreachable(format!("cannot reach {server}: {error}")))?;
        let lobby = lobby.unwrap_or_else(|| Lobby::new(&server.to_string()));
        let mut connection = Self { client, socket, started: Instant::now(), lobby, download: None, asking: None };
        while !connection.client.session().is_playing() {
            thread::sleep(JOIN_POLL_INTERVAL);
            connection.update()?;
            connection.client.hold_events();
        }
        Ok(connection)
    }

    fn fetch_content(&mut self) -> Result<(), Error> {
        let wanted = self.client.session().wanted_content();
        if let Some((hash, download)) = self.download.take_if(|(_, download)| download.is_finished()) {
            match download.join().expect("downloading does not panic") {
                Ok(content) => self.client.begin(&content),
                Err(error) if wanted == Some(hash) && self.client.session().pass().is_none() => return Err(error),
                // It has been outdated meanwhile, or the old tables will do until the next try.
                Err(_) => {}
            }
        } else if let Some(hash) = wanted.filter(|_| self.download.is_none()) {
            let lobby = self.lobby.clone();
            let download = move || lobby.content(hash).inspect_err(|_| thread::sleep(DOWNLOAD_RETRY_PAUSE));
            self.download = Some((hash, thread::spawn(download)));
        }
        Ok(())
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
