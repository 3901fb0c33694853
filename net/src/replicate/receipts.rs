//! What a client is known to have, worked out from the datagrams that it confirmed.

use tickwright_sim::Tick;

use crate::wire::{Acks, FIRST_SEQUENCE};

/// An ack counts for this many datagrams: over four seconds of them, usually.
const WINDOW: u64 = u128::BITS as u64;

/// One client's recent datagrams.
pub(super) struct SentDatagrams {
    last_sent: u64,
    newest_acked: u64,
    /// Bit `n` stands for the sequence `last_sent - n`.
    acked: u128,
    /// Laid out as `acked`: the datagrams that were the first of their tick. Every tick has one.
    firsts: u128,
    last_tick: Tick,
}

impl Default for SentDatagrams {
    fn default() -> Self {
        Self { last_sent: FIRST_SEQUENCE, newest_acked: 0, acked: 0, firsts: 0, last_tick: 0 }
    }
}

impl SentDatagrams {
    pub fn last_sent(&self) -> u64 {
        self.last_sent
    }

    /// Numbers a new datagram.
    #[inline]
    pub fn next_sequence(&mut self, tick: Tick) -> u64 {
        self.last_sent += 1;
        self.acked <<= 1;
        debug_assert!(self.last_tick == 0 || tick - self.last_tick <= 1, "a tick has gone without a snapshot");
        self.firsts = self.firsts << 1 | u128::from(std::mem::replace(&mut self.last_tick, tick) != tick);
        self.last_sent
    }

    /// The tick of the newest datagram in a mask that is laid out as `acked`.
    #[inline]
    fn tick_of_newest(&self, mask: u128) -> Option<Tick> {
        if mask == 0 {
            return None;
        }
        let later = self.firsts & !mask & (mask - 1);
        // The newest is nearly always recent, and counting the bits of a byte is much cheaper.
        let age_ticks = u8::try_from(later).map_or_else(|_| later.count_ones(), u8::count_ones);
        Some(self.last_tick - u64::from(age_ticks))
    }

    #[inline]
    pub fn confirm(&mut self, acks: Acks) {
        if let Some(back) = self.last_sent.checked_sub(acks.newest) {
            self.acked |= shifted(acks.mask.into(), back);
            self.newest_acked = self.newest_acked.max(acks.newest);
        }
    }

    pub fn ack_age_ticks(&self, tick: Tick) -> Option<u64> {
        self.tick_of_newest(self.acked).map(|acked_tick| tick - acked_tick)
    }

    /// Whether a datagram has gone missing in the last few seconds, or nothing is known yet.
    pub fn is_lossy(&self) -> bool {
        let from_newest_acked = self.acked.unbounded_shr(self.acked.trailing_zeros());
        from_newest_acked == 0 || from_newest_acked & from_newest_acked.wrapping_add(1) != 0
    }

    pub fn loss(&self) -> f32 {
        let settled_count = u128::BITS.saturating_sub(self.acked.leading_zeros() + self.acked.trailing_zeros());
        (settled_count - self.acked.count_ones()) as f32 / settled_count.max(1) as f32
    }

    /// Whether a datagram arrived, or `None` until a later ack or its age decides that.
    pub fn has_arrived(&self, sequence: u64) -> Option<bool> {
        let back = self.last_sent - sequence;
        (sequence <= self.newest_acked || back >= WINDOW).then(|| self.acked & shifted(1, back) != 0)
    }
}

/// Which datagrams carried one chunk to one client. An ack costs nothing here until the chunk is next sent.
#[derive(Clone, Copy, Default)]
pub(super) struct Receipt {
    /// Bit `n` stands for the sequence `last_sent_in - n`.
    sent_in: u128,
    last_sent_in: u64,
    /// Zero until a datagram is confirmed. No snapshot has tick zero.
    baseline: Tick,
}

impl Receipt {
    #[inline]
    pub fn note(&mut self, sequence: u64) {
        self.sent_in = shifted(self.sent_in, sequence - self.last_sent_in) | 1;
        self.last_sent_in = sequence;
    }

    /// Whether the chunk has never been sent.
    #[inline]
    pub fn is_blank(&self) -> bool {
        self.last_sent_in == 0
    }

    /// The newest tick of the chunk that the client has confirmed.
    #[inline]
    pub fn baseline(&mut self, datagrams: &SentDatagrams) -> Option<Tick> {
        let confirmed = shifted(self.sent_in, datagrams.last_sent - self.last_sent_in) & datagrams.acked;
        self.baseline = datagrams.tick_of_newest(confirmed).unwrap_or(self.baseline);
        (self.baseline != 0).then_some(self.baseline)
    }

    /// How many datagrams were sent since the last one with the chunk. A chunk that was never sent has the most.
    pub fn datagrams_missed(&self, datagrams: &SentDatagrams) -> u64 {
        datagrams.last_sent - self.last_sent_in
    }
}

#[inline]
fn shifted(mask: u128, by: u64) -> u128 {
    if by < WINDOW { mask << by } else { 0 }
}
