//! Getting each event to one client once and in order, however many datagrams are lost.
//!
//! A client's events are a stream of bytes: for each tick that has any, a batch of those in its view and its own.

use smallvec::SmallVec;
use tickwright_sim::Tick;

use super::{
    event_list::{EventSlice, merge},
    receipts::Flight,
};
use crate::wire::{BitWriter, EventRun, write_batch_header};

/// A client that is further behind than this is resynchronised.
pub const EVENT_BACKLOG_BYTES_MAX: usize = 64 << 10;
/// On a lossy link, up to this much that is unconfirmed goes again in every snapshot, so that a loss delays it by
/// only a tick. Otherwise an event is sent once, and again when it proves lost.
const REPEATED_BYTES_MAX: usize = 512;

/// Offsets count the bytes of the whole stream.
#[derive(Default)]
pub(super) struct Stream {
    /// From the offset `base` on. What is confirmed is dropped only now and then, since that moves the rest.
    bytes: Vec<u8>,
    base: u64,
    confirmed: u64,
    /// Where to go on from, and the furthest that was ever sent.
    sent: u64,
    sent_max: u64,
    /// The client has yet to confirm that it knows that events before `confirmed` are lost to it.
    is_resynchronising: bool,
    in_flight: SmallVec<[Sent; 6]>,
}

struct Sent {
    sequence: u64,
    from: u64,
    to: u64,
}

impl Stream {
    /// Starts to load the end of the buffer. A write that misses the CPU cache stalls all later writes.
    #[inline]
    pub fn prefetch(&self) {
        std::hint::black_box(self.bytes.last().copied());
    }

    /// Adds a tick's events. There has to be at least one.
    #[inline]
    pub fn push(&mut self, tick: Tick, slices: &mut [EventSlice]) {
        let length = slices.iter().map(EventSlice::byte_count).sum::<usize>();
        if self.from(self.confirmed).len() + length > EVENT_BACKLOG_BYTES_MAX {
            // Past anything that the client can have, so that it sees the gap.
            self.sent_max += u64::from(self.sent_max > self.confirmed || !self.is_resynchronising);
            (self.confirmed, self.sent, self.is_resynchronising) = (self.sent_max, self.sent_max, true);
            self.base = self.confirmed;
            self.bytes.clear();
            self.in_flight.clear();
        }
        if length > EVENT_BACKLOG_BYTES_MAX {
            return write_batch_header(tick, 0, &mut self.bytes);
        }
        write_batch_header(tick, length, &mut self.bytes);
        merge(slices, &mut self.bytes);
    }

    /// Ends the head of the datagram that `flight` has just launched with the header of a run of up to `room_bytes`,
    /// and gives the bytes that are to follow it.
    #[inline]
    pub fn write_run(&mut self, flight: &Flight, room_bytes: usize, writer: &mut BitWriter) -> &[u8] {
        if self.bytes.is_empty() {
            writer.flag(false);
            return &[];
        }
        self.settle(flight);
        let repeats = self.from(self.confirmed).len() <= REPEATED_BYTES_MAX && flight.is_lossy();
        let from = if repeats { self.confirmed } else { self.sent };
        let unsent = &self.bytes[(from - self.base) as usize..];
        let run = &unsent[..unsent.len().min(room_bytes)];
        writer.flag(!run.is_empty());
        if !run.is_empty() {
            let is_after_gap = self.is_resynchronising && from == self.confirmed;
            EventRun { from, length: run.len(), is_after_gap }.write(writer);
            self.sent = from + run.len() as u64;
            self.sent_max = self.sent_max.max(self.sent);
            self.in_flight.push(Sent { sequence: flight.last_sent(), from, to: self.sent });
        }
        run
    }

    fn settle(&mut self, flight: &Flight) {
        while let Some(&Sent { sequence, from, to }) = self.in_flight.first()
            && let Some(has_arrived) = flight.fate(sequence)
        {
            self.in_flight.remove(0);
            // A run that arrived after a gap was of no use to the client.
            if to > self.confirmed && has_arrived && from <= self.confirmed {
                (self.confirmed, self.sent, self.is_resynchronising) = (to, self.sent.max(to), false);
            } else if to > self.confirmed {
                self.sent = self.confirmed;
            }
        }
        let spent_bytes = (self.confirmed - self.base) as usize;
        // A short buffer reuses the same cache lines, and this never moves more bytes than it drops.
        if 2 * spent_bytes >= self.bytes.len() {
            self.bytes.drain(..spent_bytes);
            self.base = self.confirmed;
        }
    }

    fn from(&self, offset: u64) -> &[u8] {
        &self.bytes[(offset - self.base) as usize..]
    }
}
