//! Delivering each event to one client once and in order, however many datagrams are lost.
//!
//! A client's events are a stream of bytes: for each tick that has any, a batch of those in its view and its own.

use smallvec::SmallVec;
use tickwright_sim::Tick;

use super::{
    event_list::{EventSlice, merge},
    receipts::SentDatagrams,
};
use crate::wire::{BitWriter, EventRun, write_batch_header};

/// A client that is further behind than this is resynchronised.
pub const EVENT_BACKLOG_BYTES_MAX: usize = 64 << 10;
/// On a lossy link, an unconfirmed backlog up to this size is repeated in every snapshot, so that a loss costs
/// only a tick. Otherwise an event is sent once, and again when it proves lost.
const REPEATED_BYTES_MAX: usize = 512;

/// Offsets count the bytes of the whole stream.
#[derive(Default)]
pub(super) struct EventStream {
    /// The stream from the offset `base` on. Confirmed bytes are dropped in batches, since that moves the rest.
    bytes: Vec<u8>,
    base: u64,
    confirmed: u64,
    /// The offset to send from next.
    sent: u64,
    sent_max: u64,
    /// Events before `confirmed` were dropped, and the client has not yet confirmed that it knows.
    is_resynchronising: bool,
    in_flight: SmallVec<[SentRun; 6]>,
}

struct SentRun {
    sequence: u64,
    from: u64,
    to: u64,
}

impl EventStream {
    /// Reads a little of each part that the next tick uses. The result means nothing.
    #[inline]
    pub fn prefetch(&self) -> u64 {
        let ends = [self.bytes.first(), self.bytes.last()].map(|byte| byte.map_or(0, |&byte| u64::from(byte)));
        ends[0] ^ ends[1] ^ self.sent ^ self.in_flight.last().map_or(0, |run| run.to)
    }

    /// Adds a tick's events. There has to be at least one.
    #[inline]
    pub fn push(&mut self, tick: Tick, slices: &mut [EventSlice]) {
        let length = slices.iter().map(EventSlice::byte_count).sum::<usize>();
        if self.bytes_from(self.confirmed).len() + length > EVENT_BACKLOG_BYTES_MAX {
            // Skips past any offset that the client can have, so that it sees the gap.
            self.sent_max += u64::from(self.sent_max > self.confirmed || !self.is_resynchronising);
            self.confirmed = self.sent_max;
            self.sent = self.sent_max;
            self.is_resynchronising = true;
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

    /// Writes the header of a run of up to `room_bytes` into the newest datagram, and returns the run's bytes.
    #[inline]
    pub fn write_run(&mut self, datagrams: &SentDatagrams, room_bytes: usize, writer: &mut BitWriter) -> &[u8] {
        if self.bytes.is_empty() {
            writer.flag(false);
            return &[];
        }
        self.apply_acks(datagrams);
        let repeats = self.bytes_from(self.confirmed).len() <= REPEATED_BYTES_MAX && datagrams.is_lossy();
        let from = if repeats { self.confirmed } else { self.sent };
        let unsent = &self.bytes[(from - self.base) as usize..];
        let run = &unsent[..unsent.len().min(room_bytes)];
        writer.flag(!run.is_empty());
        if !run.is_empty() {
            let is_after_gap = self.is_resynchronising && from == self.confirmed;
            EventRun { from, length: run.len(), is_after_gap }.write(writer);
            self.sent = from + run.len() as u64;
            self.sent_max = self.sent_max.max(self.sent);
            self.in_flight.push(SentRun { sequence: datagrams.last_sent(), from, to: self.sent });
        }
        run
    }

    fn apply_acks(&mut self, datagrams: &SentDatagrams) {
        while let Some(&SentRun { sequence, from, to }) = self.in_flight.first()
            && let Some(has_arrived) = datagrams.has_arrived(sequence)
        {
            self.in_flight.remove(0);
            // A run that arrived after a gap was of no use to the client.
            if to > self.confirmed && has_arrived && from <= self.confirmed {
                self.confirmed = to;
                self.sent = self.sent.max(to);
                self.is_resynchronising = false;
            } else if to > self.confirmed {
                self.sent = self.confirmed;
            }
        }
        let confirmed_bytes = (self.confirmed - self.base) as usize;
        // A short buffer reuses the same cache lines, and this never moves more bytes than it drops.
        if 2 * confirmed_bytes >= self.bytes.len() {
            self.bytes.drain(..confirmed_bytes);
            self.base = self.confirmed;
        }
    }

    fn bytes_from(&self, offset: u64) -> &[u8] {
        &self.bytes[(offset - self.base) as usize..]
    }
}
