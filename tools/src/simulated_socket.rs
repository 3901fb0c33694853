//! A client's socket, perhaps behind a simulated bad link. Bots and playtests both use it.

use std::{io, time::Duration};

use tickwright_client::{Destination, Socket};
use tickwright_net::{Conditions, Pipe, netcode::DATAGRAM_BYTES_MAX};

/// A simulated link looks at the socket this often, so as to add little but its own delay.
const LISTEN_INTERVAL: Duration = Duration::from_millis(2);

/// A socket that can add delay and loss.
pub struct SimulatedSocket {
    socket: Socket,
    /// The pipes to and from the server. Without them, datagrams go straight to and from the socket.
    pipes: Option<Box<[Pipe; 2]>>,
    seed: u64,
}

impl SimulatedSocket {
    /// Opens a socket. `seed` decides which datagrams are delayed or lost.
    pub fn open(server: Destination, conditions: Conditions, seed: u64) -> io::Result<Self> {
        let mut opened = Self { socket: Socket::open(server)?, pipes: None, seed };
        opened.set_conditions(conditions);
        Ok(opened)
    }

    /// Switches to a new connection, and keeps the simulated link.
    pub fn replace_socket(&mut self, socket: Socket) {
        self.socket = socket;
    }

    /// Changes the link. Datagrams that are already in flight are not affected.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        match &mut self.pipes {
            Some(pipes) => pipes.iter_mut().for_each(|pipe| pipe.conditions = conditions),
            None if conditions == Conditions::default() => {}
            None => self.pipes = Some(Box::new([0, 1].map(|way| Pipe::new(conditions, 2 * self.seed + way)))),
        }
    }

    /// Moves received datagrams from the socket into the simulated link.
    pub fn listen(&mut self, now: Duration) {
        if let Some([_, down]) = self.pipes.as_deref_mut() {
            read_all(&mut self.socket, |datagram| down.send(now, datagram));
        }
    }

    /// When to [`listen`](Self::listen) again, so that the simulated delay stays accurate.
    pub fn next_listen(&self, now: Duration) -> Option<Duration> {
        self.pipes.as_ref().map(|_| now + LISTEN_INTERVAL)
    }

    /// Hands over every datagram that has arrived.
    pub fn receive(&mut self, now: Duration, mut each: impl FnMut(&mut [u8])) {
        match self.pipes.as_deref_mut() {
            Some([_, down]) => std::iter::from_fn(|| down.receive(now)).for_each(|mut datagram| each(&mut datagram)),
            None => read_all(&mut self.socket, each),
        }
    }

    /// Sends a datagram through the simulated link.
    pub fn send(&mut self, now: Duration, datagram: &[u8]) {
        match self.pipes.as_deref_mut() {
            Some([up, _]) => up.send(now, datagram),
            None => self.send_at_once(datagram),
        }
    }

    /// Bypasses the simulated link. Use it to disconnect, when no [`flush`](Self::flush) will follow.
    pub fn send_at_once(&mut self, datagram: &[u8]) {
        self.socket.send(datagram);
    }

    /// Sends the datagrams whose delay is over, and returns when the next one is due.
    pub fn flush(&mut self, now: Duration) -> Option<Duration> {
        let [up, _] = self.pipes.as_deref_mut()?;
        while let Some(datagram) = up.receive(now) {
            self.socket.send(&datagram);
        }
        up.next_arrival()
    }
}

fn read_all(socket: &mut Socket, mut each: impl FnMut(&mut [u8])) {
    let mut buffer = [0; DATAGRAM_BYTES_MAX];
    // Errors are ignored: the client notices a dead socket by its timeout.
    while let Ok(Some(datagram)) = socket.receive(&mut buffer) {
        each(datagram);
    }
}
