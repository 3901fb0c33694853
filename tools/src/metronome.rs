//! When each tick is due. Deadlines are counted from the start, so no error builds up.

use std::time::Duration;

/// After a stall, this many ticks run back to back. Any more would only make the next ones late too.
const CATCH_UP_TICKS_MAX: u64 = 5;
const NANOS_PER_S: u128 = 1_000_000_000;

/// The deadlines of ticks at a fixed rate.
pub struct Metronome {
    start: Duration,
    hz: u32,
    beat: u64,
    /// Ticks that ended after the next was due.
    pub overruns: u64,
    /// Ticks that were skipped after a stall. The game stood still for that time.
    pub skipped_ticks: u64,
}

impl Metronome {
    /// The first tick is due at `start`.
    pub fn new(start: Duration, hz: u32) -> Self {
        Self { start, hz, beat: 0, overruns: 0, skipped_ticks: 0 }
    }

    /// When the next tick is due.
    pub fn due(&self) -> Duration {
        self.start + Duration::from_nanos((u128::from(self.beat) * NANOS_PER_S).div_ceil(self.hz.into()) as u64)
    }

    /// Notes that a tick ended at `now`, and says whether that was after the next was due.
    pub fn advance(&mut self, now: Duration) -> bool {
        let beats_due = (now.saturating_sub(self.start).as_nanos() * u128::from(self.hz) / NANOS_PER_S) as u64;
        let owed = beats_due.saturating_sub(self.beat);
        let skipped = owed.saturating_sub(CATCH_UP_TICKS_MAX);
        self.overruns += u64::from(owed > 0);
        self.skipped_ticks += skipped;
        self.beat += 1 + skipped;
        owed > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_of_ticks_takes_exactly_a_day() {
        let mut metronome = Metronome::new(Duration::from_secs(7), 30);
        for _ in 0..30 * 86_400 {
            metronome.advance(metronome.due() + Duration::from_millis(20));
        }
        assert_eq!((metronome.due(), metronome.overruns), (Duration::from_secs(7 + 86_400), 0));
    }

    #[test]
    fn after_a_stall_it_catches_up_a_few_ticks_and_counts_the_rest() {
        let mut metronome = Metronome::new(Duration::ZERO, 30);
        let now = Duration::from_millis(1001);
        metronome.advance(now);
        let mut caught_up = 0;
        while metronome.due() <= now {
            metronome.advance(now);
            caught_up += 1;
        }
        assert_eq!((caught_up, metronome.skipped_ticks), (5, 25));
        assert_eq!(metronome.due(), Duration::from_nanos(1_033_333_334));
    }
}
