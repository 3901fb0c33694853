//! A tick's worth of traffic in each direction. Both are reused, so in steady state they allocate nothing.

use std::{num::NonZeroU32, ops::Range, time::Duration};

use crate::{ClientId, Ticket};

/// What has come from clients since the last tick.
#[derive(Default)]
pub struct Inbox {
    /// When the batch was handed over, which is when its tick begins.
    pub closed_at: Duration,
    arrivals: Vec<Stored>,
    payloads: Vec<u8>,
    /// By client index: the places of its first and last arrivals.
    chains: Vec<Option<(u32, u32)>>,
}

struct Stored {
    client: ClientId,
    arrival: Arrival<Range<u32>>,
    /// The place of the next from the same index. None is ever the first, which is 0.
    next: Option<NonZeroU32>,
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
        let stored = arrival.map(|payload| {
            let start = self.payloads.len() as u32;
            self.payloads.extend_from_slice(payload);
            start..self.payloads.len() as u32
        });
        self.chains.resize(self.chains.len().max(client.index() + 1), None);
        let place = self.arrivals.len() as u32;
        match &mut self.chains[client.index()] {
            Some((_, last)) => self.arrivals[std::mem::replace(last, place) as usize].next = NonZeroU32::new(place),
            chain => *chain = Some((place, place)),
        }
        self.arrivals.push(Stored { client, arrival: stored, next: None });
    }

    /// How many arrivals it holds.
    pub fn arrival_count(&self) -> usize {
        self.arrivals.len()
    }

    /// Hands each arrival to `each`, and leaves the inbox empty.
    ///
    /// They come client by client, each one's in order. That walks the sessions' memory forwards instead of at random.
    #[inline]
    pub fn drain(&mut self, mut each: impl FnMut(ClientId, Arrival<&[u8]>)) {
        for chain in self.chains.drain(..) {
            let mut place = chain.map(|(first, _)| first);
            while let Some(Stored { client, arrival, next }) = place.map(|place| &mut self.arrivals[place as usize]) {
                let arrival = std::mem::replace(arrival, Arrival::Disconnected);
                each(*client, arrival.map(|span| &self.payloads[span.start as usize..span.end as usize]));
                place = next.map(NonZeroU32::get);
            }
        }
        self.arrivals.clear();
        self.payloads.clear();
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
