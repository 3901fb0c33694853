//! Getting each event to one client once and in order, however many datagrams are lost.
//!
//! A client's events are a stream of bytes: for each tick that has any, a batch of those in its view and its own.

use std::collections::VecDeque;

use tickwright_sim::Tick;

use super::receipts::Flight;
use crate::wire::{BitWriter, EventRun, write_batch_header};

/// A client that is further behind than this is resynchronised.
pub const EVENT_BACKLOG_BYTES_MAX: usize = 64 << 10;
/// On a lossy link, up to this much that is unconfirmed goes again in every snapshot, so that a loss delays it by
/// only a tick. Otherwise an event is sent once, and again when it proves lost.
const REPEATED_BYTES_MAX: usize = 512;

/// Offsets count the bytes of the whole stream.
#[derive(Default)]
pub(super) struct Stream {
    /// From the offset `confirmed` on.
    backlog: Vec<u8>,
    confirmed: u64,
    /// Where to go on from, and the furthest that was ever sent.
    sent: u64,
    sent_max: u64,
    /// The client has yet to confirm that it knows that events before `confirmed` are lost to it.
    is_resynchronising: bool,
    in_flight: VecDeque<Sent>,
}

struct Sent {
    sequence: u64,
    from: u64,
    to: u64,
}

impl Stream {
    /// Adds a tick's events, if there are any.
    #[inline]
    pub fn push(&mut self, tick: Tick, pieces: [&[u8]; 2]) {
        let length = pieces[0].len() + pieces[1].len();
        if length == 0 {
            return;
        }
        if self.backlog.len() + length > EVENT_BACKLOG_BYTES_MAX {
            // Past anything that the client can have, so that it sees the gap.
            self.sent_max += u64::from(self.sent_max > self.confirmed || !self.is_resynchronising);
            (self.confirmed, self.sent, self.is_resynchronising) = (self.sent_max, self.sent_max, true);
            self.backlog.clear();
            self.in_flight.clear();
        }
        let pieces = if length > EVENT_BACKLOG_BYTES_MAX { &[][..] } else { &pieces };
        write_batch_header(tick, pieces.iter().map(|piece| piece.len()).sum(), &mut self.backlog);
        pieces.iter().for_each(|piece| self.backlog.extend_from_slice(piece));
    }

    /// Ends the head of the datagram that `flight` has just launched with the header of a run of up to `room_bytes`,
    /// and gives the bytes that are to follow it.
    #[inline]
    pub fn write_run(&mut self, flight: &Flight, room_bytes: usize, writer: &mut BitWriter) -> &[u8] {
        if self.backlog.is_empty() {
            writer.flag(false);
            return &[];
        }
        self.settle(flight);
        let repeats = self.backlog.len() <= REPEATED_BYTES_MAX && flight.is_lossy();
        let from = if repeats { self.confirmed } else { self.sent };
        let unsent = &self.backlog[(from - self.confirmed) as usize..];
        let run = &unsent[..unsent.len().min(room_bytes)];
        writer.flag(!run.is_empty());
        if !run.is_empty() {
            let is_after_gap = self.is_resynchronising && from == self.confirmed;
            EventRun { from, length: run.len(), is_after_gap }.write(writer);
            self.sent = from + run.len() as u64;
            self.sent_max = self.sent_max.max(self.sent);
            self.in_flight.push_back(Sent { sequence: flight.last_sent(), from, to: self.sent });
        }
        run
    }

    fn settle(&mut self, flight: &Flight) {
        let confirmed_before = self.confirmed;
        while let Some(&Sent { sequence, from, to }) = self.in_flight.front()
            && let Some(has_arrived) = flight.fate(sequence)
        {
            self.in_flight.pop_front();
            // A run that arrived after a gap was of no use to the client.
            if to > self.confirmed && has_arrived && from <= self.confirmed {
                (self.confirmed, self.sent, self.is_resynchronising) = (to, self.sent.max(to), false);
            } else if to > self.confirmed {
                self.sent = self.confirmed;
            }
        }
        self.backlog.drain(..(self.confirmed - confirmed_before) as usize);
    }
}
