//! Turns datagrams into an inbox, and payloads into datagrams. Whatever is not authentic stops here, and is counted.

use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use crate::{
    Arrival, ClientId, Inbox, Ticket,
    netcode::{self, Address, Issuer, Received, Rejection},
};

/// An honest client sends one packet a tick. The rest is for a link that delays packets and delivers them together.
pub const PACKETS_PER_TICK_MAX: u8 = 16;
const UPKEEP_INTERVAL: Duration = Duration::from_millis(100);

/// The server's end of every connection.
pub struct Gateway<A = SocketAddr> {
    server: netcode::Server<A>,
    inbox: Inbox,
    /// How many packets each client has in the inbox, by client index.
    packet_counts: Vec<u8>,
    upkeep_at: Duration,
    traffic: Arc<Traffic>,
}

/// Counts, which any thread may read.
#[derive(Default)]
pub struct Traffic {
    /// Datagrams read, good or bad.
    pub received: AtomicU64,
    /// Payloads sent.
    pub sent: AtomicU64,
    /// Datagrams not sent, because their WebSocket or the UDP socket was behind.
    pub skipped: AtomicU64,
    /// Clients that are connected by UDP.
    pub udp_clients: AtomicU64,
    /// Clients that are connected by WebSocket.
    pub websocket_clients: AtomicU64,
    rejected: [AtomicU64; Rejection::ALL.len()],
}

impl Traffic {
    /// The datagrams dropped, by cause.
    pub fn rejected(&self) -> impl Iterator<Item = (&'static str, u64)> {
        Rejection::ALL.into_iter().map(|cause| (cause.name(), self.rejected[cause as usize].load(Relaxed)))
    }
}

impl<A: Address> Gateway<A> {
    /// Accepts the tokens of `issuer`, from up to `clients_max` clients at once.
    pub fn new(issuer: &Issuer, clients_max: usize) -> Self {
        Self {
            server: netcode::Server::new(issuer, clients_max),
            inbox: Inbox::default(),
            packet_counts: Vec::new(),
            upkeep_at: Duration::ZERO,
            traffic: Arc::default(),
        }
    }

    /// Its counters.
    pub fn traffic(&self) -> &Arc<Traffic> {
        &self.traffic
    }

    /// Takes in one datagram. A handshake is answered at once, through `send`.
    pub fn receive(&mut self, now: Duration, from: A, datagram: &mut [u8], send: impl FnMut(A, &[u8])) {
        self.traffic.received.fetch_add(1, Relaxed);
        let received = self.server.receive(now, from, datagram, send);
        if let Err(cause) = received.and_then(|received| self.add_to_inbox(now, received)) {
            self.traffic.rejected[cause as usize].fetch_add(1, Relaxed);
        }
    }

    fn add_to_inbox(&mut self, now: Duration, received: Received) -> Result<(), Rejection> {
        match received {
            Received::Nothing => {}
            Received::Connected { client, user_data } => {
                self.packet_counts.resize(self.packet_counts.len().max(client.index() + 1), 0);
                let ticket = Ticket::read(&user_data).ok_or(Rejection::Malformed)?;
                self.inbox.push(client, Arrival::Connected(Box::new(ticket)));
            }
            Received::Payload { client, payload } => {
                let count = &mut self.packet_counts[client.index()];
                if *count == PACKETS_PER_TICK_MAX {
                    return Err(Rejection::RateLimited);
                }
                *count += 1;
                self.inbox.push(client, Arrival::Packet(payload, now));
            }
            Received::Disconnected(client) => self.inbox.push(client, Arrival::Disconnected),
            Received::Displaced(client) => self.inbox.push(client, Arrival::TimedOut),
        }
        Ok(())
    }

    /// Handles timeouts and keep-alives, and then swaps the full inbox for an empty one.
    pub fn hand_over(&mut self, now: Duration, inbox: &mut Inbox, send: impl FnMut(A, &[u8])) {
        if now >= self.upkeep_at {
            self.upkeep_at = now + UPKEEP_INTERVAL;
            self.server.update(now, send, |client| self.inbox.push(client, Arrival::TimedOut));
        }
        let [udp_count, websocket_count] = self.server.client_counts();
        self.traffic.udp_clients.store(udp_count as u64, Relaxed);
        self.traffic.websocket_clients.store(websocket_count as u64, Relaxed);
        self.inbox.closed_at = now;
        self.packet_counts.fill(0);
        std::mem::swap(&mut self.inbox, inbox);
    }

    /// Seals one payload, unless its client has gone.
    pub fn send(&mut self, now: Duration, client: ClientId, payload: &[u8], send: impl FnMut(A, &[u8])) {
        self.traffic.sent.fetch_add(1, Relaxed);
        self.server.send(now, client, payload, send);
    }

    /// Ends one connection.
    pub fn hang_up(&mut self, client: ClientId, send: impl FnMut(A, &[u8])) {
        self.server.disconnect(client, send);
    }

    /// Whether a client is connected from an address.
    pub fn has_client_at(&self, address: A) -> bool {
        self.server.has_client_at(address)
    }

    /// Everyone who is connected.
    pub fn clients(&self) -> Vec<ClientId> {
        self.server.clients().collect()
    }
}
