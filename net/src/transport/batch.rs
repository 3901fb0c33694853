//! A tick's worth of traffic in each direction. Both are reused, so in steady state they allocate nothing.

use std::{ops::Range, time::Duration};

use crate::{ClientId, Ticket};

/// Enough for any ordinary packet of inputs, and small enough that a [`PacketSlot`] is one cache line.
const SLOT_PAYLOAD_BYTES: usize = 39;

/// What has come from clients since the last tick.
#[derive(Default)]
pub struct Inbox {
    /// When the batch was handed over, which is when its tick begins.
    pub closed_at: Duration,
    /// By client index. Nearly every client sends exactly one packet, so a tick reads memory in order.
    slots: Vec<PacketSlot>,
    /// Also by client index. Stored apart, so that the network thread reads it without a cache miss.
    firsts: Vec<FirstArrival>,
    /// All other arrivals, in the order in which they came.
    rest: Vec<(ClientId, Arrival<Range<usize>>)>,
    rest_payloads: Vec<u8>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct PacketSlot {
    client: ClientId,
    arrived_at: Duration,
    length: u8,
    payload: [u8; SLOT_PAYLOAD_BYTES],
}

const _: () = assert!(size_of::<PacketSlot>() == 64);

/// Where a client's first arrival is.
#[derive(Clone, Copy, PartialEq)]
enum FirstArrival {
    NotYet,
    InSlot,
    WithTheRest,
}

/// One thing from one client.
#[derive(Clone)]
pub enum Arrival<Payload> {
    /// The client connected, with a token that carried this ticket.
    Connected(Box<Ticket>),
    /// A packet, opened and authentic, and when it came.
    Packet(Payload, Duration),
    /// The client disconnected.
    Disconnected,
    /// The client has been silent for too long.
    TimedOut,
}

impl Inbox {
    /// Adds an arrival.
    #[inline]
    pub fn push(&mut self, client: ClientId, arrival: Arrival<&[u8]>) {
        let index = client.index();
        if self.firsts.len() <= index {
            let empty = PacketSlot { client, arrived_at: Duration::ZERO, length: 0, payload: [0; _] };
            self.slots.resize(index + 1, empty);
            self.firsts.resize(index + 1, FirstArrival::NotYet);
        }
        match (self.firsts[index], &arrival) {
            (FirstArrival::NotYet, &Arrival::Packet(payload, at)) if payload.len() <= SLOT_PAYLOAD_BYTES => {
                let slot = &mut self.slots[index];
                slot.client = client;
                slot.arrived_at = at;
                slot.length = payload.len() as u8;
                slot.payload[..payload.len()].copy_from_slice(payload);
                self.firsts[index] = FirstArrival::InSlot;
                return;
            }
            (FirstArrival::NotYet, _) => self.firsts[index] = FirstArrival::WithTheRest,
            _ => {}
        }
        let stored = arrival.map(|payload| {
            let start = self.rest_payloads.len();
            self.rest_payloads.extend_from_slice(payload);
            start..self.rest_payloads.len()
        });
        self.rest.push((client, stored));
    }

    /// How many arrivals the inbox holds.
    pub fn arrival_count(&self) -> usize {
        self.firsts.iter().filter(|&&first| first == FirstArrival::InSlot).count() + self.rest.len()
    }

    /// Hands each arrival to `each`, those of any one client in order, and leaves the inbox empty.
    #[inline]
    pub fn drain(&mut self, mut each: impl FnMut(ClientId, Arrival<&[u8]>)) {
        let filled = self.slots.iter().zip(&self.firsts).filter(|&(_, &first)| first == FirstArrival::InSlot);
        let firsts = filled.map(|(it, _)| (it.client, Arrival::Packet(&it.payload[..it.length.into()], it.arrived_at)));
        let rest = self.rest.drain(..).map(|(client, arrival)| (client, arrival.map(|span| &self.rest_payloads[span])));
        for (client, arrival) in firsts.chain(rest) {
            each(client, arrival);
        }
        self.firsts.fill(FirstArrival::NotYet);
        self.rest_payloads.clear();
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

/// Payloads stored end to end in one buffer, each with its destination.
pub(super) struct Payloads<To> {
    bytes: Vec<u8>,
    /// Each payload's destination, and its end in `bytes`.
    ends: Vec<(To, usize)>,
}

impl<To> Default for Payloads<To> {
    fn default() -> Self {
        Self { bytes: Vec::new(), ends: Vec::new() }
    }
}

impl<To: Copy> Payloads<To> {
    pub fn push(&mut self, to: To, payload: &[u8]) {
        self.bytes.extend_from_slice(payload);
        self.close(to);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (To, &[u8])> {
        self.iter_from(0)
    }

    pub fn iter_from(&self, index: usize) -> impl Iterator<Item = (To, &[u8])> {
        (index..).map_while(|index| self.get(index))
    }

    pub fn for_each_mut(&mut self, mut each: impl FnMut(To, &mut [u8])) {
        let mut start = 0;
        for &(to, end) in &self.ends {
            each(to, &mut self.bytes[std::mem::replace(&mut start, end)..end]);
        }
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<(To, &[u8])> {
        let &(to, end) = self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous].1);
        Some((to, &self.bytes[start..end]))
    }

    /// Makes one payload of the bytes that were added since the last.
    #[inline]
    fn close(&mut self, to: To) {
        self.ends.push((to, self.bytes.len()));
    }
}

/// What a tick has for clients.
#[derive(Default)]
pub struct Outbox {
    payloads: Payloads<ClientId>,
    /// Where the payload that is being built starts.
    closed_bytes: usize,
    /// The clients to disconnect, once the payloads have gone.
    pub hang_ups: Vec<ClientId>,
}

impl Outbox {
    /// Adds the payload that `write` appends.
    pub fn push(&mut self, client: ClientId, write: impl FnOnce(&mut Vec<u8>)) {
        write(self.open());
        self.close(client);
    }

    /// The payload at a position, and whom it is for.
    #[inline]
    pub fn get(&self, index: usize) -> Option<(ClientId, &[u8])> {
        self.payloads.get(index)
    }

    /// Every payload, in order.
    pub fn iter(&self) -> impl Iterator<Item = (ClientId, &[u8])> {
        self.payloads.iter()
    }

    /// How many payloads the outbox holds, and how many bytes they take.
    pub fn size(&self) -> (usize, usize) {
        (self.payloads.ends.len(), self.closed_bytes)
    }

    /// Moves the payloads of `other` to the end of this outbox.
    pub fn append(&mut self, other: &mut Self) {
        let Payloads { bytes, ends } = &mut self.payloads;
        bytes.extend_from_slice(&other.payloads.bytes);
        ends.extend(other.payloads.ends.iter().map(|&(client, end)| (client, self.closed_bytes + end)));
        self.closed_bytes = bytes.len();
        other.clear();
    }

    /// Empties the outbox.
    pub fn clear(&mut self) {
        self.payloads.clear();
        self.closed_bytes = 0;
        self.hang_ups.clear();
    }

    /// The bytes to append to, for the payload that is being built.
    #[inline]
    pub(crate) fn open(&mut self) -> &mut Vec<u8> {
        &mut self.payloads.bytes
    }

    #[inline]
    pub(crate) fn open_bytes(&self) -> usize {
        self.payloads.bytes.len() - self.closed_bytes
    }

    #[inline]
    pub(crate) fn close(&mut self, client: ClientId) {
        self.closed_bytes = self.payloads.bytes.len();
        self.payloads.close(client);
    }
}

#[test]
fn a_clients_arrivals_stay_in_order_whatever_their_kind_and_size() {
    let mut inbox = Inbox::default();
    let client = ClientId::first_at(3);
    // A length of 0 stands for a time-out.
    for lengths in [[1, 2, 0], [SLOT_PAYLOAD_BYTES + 1, SLOT_PAYLOAD_BYTES, 1], [0, 5, 6], [SLOT_PAYLOAD_BYTES, 0, 900]]
    {
        let sent = lengths.map(|length| vec![length as u8; length]);
        let mut received = Vec::new();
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
