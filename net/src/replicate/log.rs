//! Events, packed once and kept in order until everyone who listens can be expected to have them.

use std::collections::VecDeque;

use tickwright_sim::Tick;

/// The most that one event may take, so that it fits a datagram.
pub const EVENT_BYTES_MAX: usize = 1000;
/// A listener that is further behind than this, in one cell or on its own stream, is resynchronised.
pub const EVENT_BACKLOG_BYTES_MAX: usize = 64 << 10;
/// Longer than a silent link survives, so an outage alone loses no event.
pub(super) const EVENT_AGE_MS_MAX: u32 = 12_000;

/// Events are numbered from zero, for ever. Offsets count the bytes of all that there ever were.
#[derive(Default)]
pub(super) struct EventLog {
    end: u64,
    entries: VecDeque<Entry>,
    bytes: Vec<u8>,
    /// The offset of `bytes[0]`.
    base_offset: u64,
}

struct Entry {
    tick: Tick,
    offset: u64,
}

impl EventLog {
    /// The number of the oldest event kept.
    pub fn first(&self) -> u64 {
        self.end - self.entries.len() as u64
    }

    /// The number that the next event will get.
    #[inline]
    pub fn end(&self) -> u64 {
        self.end
    }

    pub fn newest_tick(&self) -> Option<Tick> {
        self.entries.back().map(|entry| entry.tick)
    }

    /// The number of the first event of the present tick, whether or not there is one yet.
    pub fn first_of_tick(&self, tick: Tick) -> u64 {
        self.end - self.entries.iter().rev().take_while(|entry| entry.tick == tick).count() as u64
    }

    pub fn push(&mut self, tick: Tick, event: &[u8], age_ticks_max: u64) {
        self.entries.push_back(Entry { tick, offset: self.offset(self.end) });
        self.bytes.extend_from_slice(event);
        self.end += 1;
        self.forget_old(tick, age_ticks_max);
    }

    /// Keeps at least the newest event, with which a listener that fell behind starts again.
    pub fn forget_old(&mut self, tick: Tick, age_ticks_max: u64) {
        while self.entries.len() > 1
            && (self.entries[0].tick + age_ticks_max < tick
                || self.slice(self.first(), self.end).len() > EVENT_BACKLOG_BYTES_MAX)
        {
            self.entries.pop_front();
        }
        let dead_bytes = (self.offset(self.first()) - self.base_offset) as usize;
        if dead_bytes > self.bytes.len() / 2 {
            self.bytes.drain(..dead_bytes);
            self.base_offset += dead_bytes as u64;
        }
    }

    /// The events numbered `from..to`.
    pub fn slice(&self, from: u64, to: u64) -> &[u8] {
        &self.bytes[(self.offset(from) - self.base_offset) as usize..(self.offset(to) - self.base_offset) as usize]
    }

    /// Where a run that begins with the event `from` ends, if it is to fit `bytes_max`. It always has that one.
    pub fn end_of_run(&self, from: u64, bytes_max: usize) -> u64 {
        if self.slice(from, self.end).len() <= bytes_max {
            return self.end;
        }
        let offset_max = self.offset(from) + bytes_max as u64;
        let starting_within = self.entries.partition_point(|entry| entry.offset <= offset_max);
        (self.first() + starting_within as u64 - 1).max(from + 1)
    }

    fn offset(&self, number: u64) -> u64 {
        let entry = self.entries.get((number - self.first()) as usize);
        entry.map_or(self.base_offset + self.bytes.len() as u64, |entry| entry.offset)
    }
}
