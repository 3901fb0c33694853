//! The server's WebSockets. Each binary message is one datagram, so all that lies beyond here is shared with UDP.
//!
//! They live on the network thread, with no task or channel between a socket and the gateway. A socket that cannot
//! keep up loses datagrams, which the protocol expects of any link.

mod acceptor;
mod stream;

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    task::{Context, Poll},
    time::Duration,
};

use slab::Slab;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tungstenite::{WebSocket, protocol::Role};

pub use acceptor::{WEBSOCKETS_MAX, WebSocketAcceptor, WebSocketPermit, WebSocketRefusal};

use crate::{
    Traffic, WebSocketId,
    netcode::DATAGRAM_BYTES_MAX,
    websocket::{self, Framed},
};
use {
    acceptor::Arrival,
    stream::{PolledStream, Readable},
};

/// How long a socket may be without a client: before its handshake, or after its session.
const IDLE_TIME_MAX: Duration = Duration::from_secs(5);
/// The limit for one socket: what a client at the highest tick rate sends within one timeout.
const MESSAGES_PER_SECOND_MAX: u32 = 2048;
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct WebSockets {
    arrivals: UnboundedReceiver<Arrival>,
    open: Slab<OpenSocket>,
    next_serial: u64,
    readable: Arc<Readable>,
    /// The sockets with datagrams that are not yet written.
    unflushed: Vec<WebSocketId>,
    sweep_at: Duration,
    traffic: Arc<Traffic>,
}

struct OpenSocket {
    id: WebSocketId,
    socket: Framed<PolledStream>,
    messages_this_second: u32,
    idle_since: Duration,
    _permit: WebSocketPermit,
}

impl WebSockets {
    pub fn new(traffic: Arc<Traffic>) -> (Self, WebSocketAcceptor) {
        let (sender, arrivals) = unbounded_channel();
        (
            Self {
                arrivals,
                open: Slab::default(),
                next_serial: 0,
                readable: Arc::default(),
                unflushed: Vec::new(),
                sweep_at: Duration::ZERO,
                traffic,
            },
            WebSocketAcceptor::new(sender),
        )
    }

    /// Takes in new sockets, and is ready when any socket has something to read.
    pub fn poll_readable(&mut self, now: Duration, context: &mut Context) -> Poll<()> {
        while let Poll::Ready(Some(arrival)) = self.arrivals.poll_recv(context) {
            self.admit(now, arrival);
        }
        self.readable.poll(context)
    }

    /// The next datagram of the socket whose turn it is, with its length.
    pub fn receive(&mut self, buffer: &mut [u8; DATAGRAM_BYTES_MAX]) -> Option<(WebSocketId, usize)> {
        loop {
            let id = self.readable.pop()?;
            let Some(open) = self.get(id) else { continue };
            match open.socket.receive(buffer) {
                Ok(None) => {}
                Ok(Some(_)) if open.messages_this_second == MESSAGES_PER_SECOND_MAX => {
                    self.close(id, &"too many messages in a second");
                }
                Ok(Some(length)) => {
                    open.messages_this_second += 1;
                    self.readable.push(id);
                    return Some((id, length));
                }
                Err(error) => self.close(id, &error),
            }
        }
    }

    /// Queues a datagram for the next [`flush`](Self::flush), unless its socket is behind or closed.
    pub fn push(&mut self, id: WebSocketId, datagram: &[u8]) {
        match self.get(id).map(|open| open.socket.push(datagram)) {
            Some(Ok(true)) if self.unflushed.last() != Some(&id) => self.unflushed.push(id),
            Some(Ok(false)) => _ = self.traffic.skipped.fetch_add(1, Relaxed),
            Some(Err(error)) => self.close(id, &error),
            Some(Ok(true)) | None => {}
        }
    }

    /// Writes what has been pushed, with one system call for each socket.
    pub fn flush(&mut self) {
        while let Some(id) = self.unflushed.pop() {
            if let Some(Err(error)) = self.get(id).map(|open| open.socket.flush()) {
                self.close(id, &error);
            }
        }
    }

    /// Takes in new sockets. Once a second, also closes idle sockets and resets the rate limits.
    pub fn maintain(&mut self, now: Duration, has_client: impl Fn(WebSocketId) -> bool) {
        while let Ok(arrival) = self.arrivals.try_recv() {
            self.admit(now, arrival);
        }
        if now < self.sweep_at {
            return;
        }
        self.sweep_at = now + SWEEP_INTERVAL;
        self.open.retain(|_, open| {
            open.messages_this_second = 0;
            open.socket.stream().begin_second();
            if has_client(open.id) {
                open.idle_since = now;
            }
            now - open.idle_since < IDLE_TIME_MAX
        });
    }

    fn admit(&mut self, now: Duration, Arrival { stream, already_read, permit }: Arrival) {
        let id = WebSocketId { index: self.open.vacant_key(), serial: self.next_serial };
        self.next_serial += 1;
        let stream = PolledStream::new(stream, id, self.readable.clone());
        let Ok(stream) = stream.inspect_err(|error| tracing::debug!(%error, "taking over a WebSocket")) else { return };
        let socket = WebSocket::from_partially_read(stream, already_read, Role::Server, Some(websocket::config()));
        self.open.insert(OpenSocket {
            id,
            socket: Framed::new(socket),
            messages_this_second: 0,
            idle_since: now,
            _permit: permit,
        });
        self.readable.push(id);
    }

    fn get(&mut self, id: WebSocketId) -> Option<&mut OpenSocket> {
        self.open.get_mut(id.index).filter(|open| open.id == id)
    }

    /// The socket's client stays until it times out or resumes, as a silent UDP client does.
    fn close(&mut self, id: WebSocketId, cause: &dyn std::fmt::Display) {
        tracing::trace!(%cause, "closing a WebSocket");
        self.open.remove(id.index);
    }
}
