//! A tick's worth of traffic in each direction. Both are reused, so in steady state they allocate nothing.

use std::{ops::Range, time::Duration};

use crate::{ClientId, Ticket};

/// Enough for any ordinary packet of inputs, and little enough that a pigeonhole is one cache line.
const PIGEONHOLE_BYTES: usize = 39;

/// What has come from clients since the last tick.
#[derive(Default)]
pub struct Inbox {
    /// When the batch was handed over, which is when its tick begins.
    pub closed_at: Duration,
    /// By client index. Nearly every client has one packet and no more, so a tick reads memory forwards, not at random.
    pigeonholes: Vec<Pigeonhole>,
    /// Also by index. Kept apart, they spare the network thread a wait for each pigeonhole's memory.
    firsts: Vec<First>,
    /// All else, in the order that it came.
    rest: Vec<(ClientId, Arrival<Range<usize>>)>,
    rest_payloads: Vec<u8>,
    arrival_count: usize,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Pigeonhole {
    client: ClientId,
    arrived_at: Duration,
    length: u8,
    payload: [u8; PIGEONHOLE_BYTES],
}

const _: () = assert!(size_of::<Pigeonhole>() == 64);

/// Where a client's first arrival is.
#[derive(Clone, Copy, PartialEq)]
enum First {
    Awaited,
    InPigeonhole,
    WithTheRest,
}

/// One thing from one client.
#[derive(Clone)]
pub enum Arrival<Payload> {
    /// It connected, with a token that carried this.
    Connected(Box<Ticket>),
    /// A packet, opened and authentic, and when it came.
    Packet(Payload, Duration),
    /// It hung up.
    Disconnected,
    /// It has been silent for too long.
    TimedOut,
}

impl Inbox {
    /// Adds an arrival.
    #[inline]
    pub fn push(&mut self, client: ClientId, arrival: Arrival<&[u8]>) {
        self.arrival_count += 1;
        let index = client.index();
        if self.firsts.len() <= index {
            let empty = Pigeonhole { client, arrived_at: Duration::ZERO, length: 0, payload: [0; _] };
            self.pigeonholes.resize(index + 1, empty);
            self.firsts.resize(index + 1, First::Awaited);
        }
        match (self.firsts[index], &arrival) {
            (First::Awaited, &Arrival::Packet(payload, at)) if payload.len() <= PIGEONHOLE_BYTES => {
                let hole = &mut self.pigeonholes[index];
                (hole.client, hole.arrived_at, hole.length) = (client, at, payload.len() as u8);
                hole.payload[..payload.len()].copy_from_slice(payload);
                return self.firsts[index] = First::InPigeonhole;
            }
            (First::Awaited, _) => self.firsts[index] = First::WithTheRest,
            _ => {}
        }
        let stored = arrival.map(|payload| {
            let start = self.rest_payloads.len();
            self.rest_payloads.extend_from_slice(payload);
            start..self.rest_payloads.len()
        });
        self.rest.push((client, stored));
    }

    /// How many arrivals it holds.
    pub fn arrival_count(&self) -> usize {
        self.arrival_count
    }

    /// Hands each arrival to `each`, those of any one client in order, and leaves the inbox empty.
    #[inline]
    pub fn drain(&mut self, mut each: impl FnMut(ClientId, Arrival<&[u8]>)) {
        let filled = self.pigeonholes.iter().zip(&self.firsts).filter(|&(_, &first)| first == First::InPigeonhole);
        let firsts = filled.map(|(it, _)| (it.client, Arrival::Packet(&it.payload[..it.length.into()], it.arrived_at)));
        let rest = self.rest.drain(..).map(|(client, arrival)| (client, arrival.map(|span| &self.rest_payloads[span])));
        for (client, arrival) in firsts.chain(rest) {
            each(client, arrival);
        }
        self.firsts.fill(First::Awaited);
        self.rest_payloads.clear();
        self.arrival_count = 0;
    }
}

impl<Payload> Arrival<Payload> {
    #[inline]
    fn map<Other>(self, convert: impl FnOnce(Payload) -> Other) -> Arrival<Other> {
        match self {
            Self::Connected(ticket) => Arrival::Connected(ticket),
            Self::Packet(payload, at) => Arrival::Packet(convert(payload), at),
            Self::Disconnected => Arrival::Disconnected,
            Self::TimedOut => Arrival::TimedOut,
        }
    }
}

/// What a tick has for clients.
#[derive(Default)]
pub struct Outbox {
    payloads: Vec<u8>,
    /// Each payload's client, and its end in `payloads`.
    ends: Vec<(ClientId, usize)>,
    closed_bytes: usize,
    /// The clients to disconnect, once the payloads have gone.
    pub hang_ups: Vec<ClientId>,
}

impl Outbox {
    /// Adds the payload that `write` appends.
    pub fn push(&mut self, client: ClientId, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.payloads);
        self.close(client);
    }

    /// The payload at a position, and whom it is for.
    #[inline]
    pub fn get(&self, index: usize) -> Option<(ClientId, &[u8])> {
        let &(client, end) = self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous].1);
        Some((client, &self.payloads[start..end]))
    }

    /// Every payload, in order.
    pub fn iter(&self) -> impl Iterator<Item = (ClientId, &[u8])> {
        (0..).map_while(|index| self.get(index))
    }

    /// How many payloads it holds, and how many bytes they take.
    pub fn size(&self) -> (usize, usize) {
        (self.ends.len(), self.closed_bytes)
    }

    /// Moves another's payloads to the end of this one's.
    pub fn append(&mut self, other: &mut Self) {
        self.payloads.extend_from_slice(&other.payloads);
        self.ends.extend(other.ends.iter().map(|&(client, end)| (client, self.closed_bytes + end)));
        self.closed_bytes = self.payloads.len();
        other.clear();
    }

    /// Empties it.
    pub fn clear(&mut self) {
        self.payloads.clear();
        self.ends.clear();
        self.closed_bytes = 0;
        self.hang_ups.clear();
    }

    /// The bytes to append to, for the payload that is being built.
    #[inline]
    pub(crate) fn open(&mut self) -> &mut Vec<u8> {
        &mut self.payloads
    }

    #[inline]
    pub(crate) fn open_bytes(&self) -> usize {
        self.payloads.len() - self.closed_bytes
    }

    #[inline]
    pub(crate) fn close(&mut self, client: ClientId) {
        self.closed_bytes = self.payloads.len();
        self.ends.push((client, self.closed_bytes));
    }
}

#[test]
fn a_clients_arrivals_stay_in_order_whatever_their_kind_and_size() {
    let (mut inbox, client) = (Inbox::default(), ClientId::first_at(3));
    // A length of 0 stands for a time-out.
    for lengths in [[1, 2, 0], [PIGEONHOLE_BYTES + 1, PIGEONHOLE_BYTES, 1], [0, 5, 6], [PIGEONHOLE_BYTES, 0, 900]] {
        let (sent, mut received) = (lengths.map(|length| vec![length as u8; length]), Vec::new());
        for payload in &sent {
            inbox.push(
                client,
                if payload.is_empty() { Arrival::TimedOut } else { Arrival::Packet(payload, Duration::ZERO) },
            );
        }
        inbox.drain(|_, arrival| {
            received.push(if let Arrival::Packet(payload, _) = arrival { payload.to_vec() } else { Vec::new() })
        });
        assert_eq!(received, sent);
    }
}
