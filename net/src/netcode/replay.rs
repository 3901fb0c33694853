//! Remembers which packets have arrived, so that a copy of one is never acted on.

/// How far a packet may be overtaken and still be accepted: seconds of traffic at the usual tick rates.
const WINDOW_PACKETS: u64 = 256;
const WORD_BITS: u64 = u64::BITS as u64;

/// A ring of one bit for each of the latest sequence numbers.
#[derive(Default)]
pub struct ReplayWindow {
    newest: u64,
    seen: [u64; (WINDOW_PACKETS / WORD_BITS) as usize],
}

impl ReplayWindow {
    /// Whether `sequence` is known not to have arrived yet.
    pub fn is_fresh(&self, sequence: u64) -> bool {
        let (word, bit) = locate(sequence);
        sequence > self.newest || (self.newest - sequence < WINDOW_PACKETS && self.seen[word] & bit == 0)
    }

    /// Records a fresh sequence number. Its packet must have opened, or a forger could push the window out of reach.
    pub fn record(&mut self, sequence: u64) {
        let advance = sequence.saturating_sub(self.newest);
        for age in 0..advance.min(WINDOW_PACKETS) {
            let (word, bit) = locate(sequence - age);
            self.seen[word] &= !bit;
        }
        let (word, bit) = locate(sequence);
        self.seen[word] |= bit;
        self.newest += advance;
    }
}

fn locate(sequence: u64) -> (usize, u64) {
    ((sequence % WINDOW_PACKETS / WORD_BITS) as usize, 1 << (sequence % WORD_BITS))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg32;

    use super::*;

    #[test]
    fn agrees_with_remembering_everything_at_both_ends_of_the_range() {
        for start in [0, u64::MAX - 5_000] {
            let mut random = Pcg32::seed_from_u64(start);
            let mut window = ReplayWindow::default();
            let mut seen = BTreeSet::new();
            for step in 0..10_000 {
                let sequence = start.saturating_add(step + random.random_range(0..2 * WINDOW_PACKETS));
                let too_old = seen.last().is_some_and(|newest: &u64| newest.saturating_sub(sequence) >= WINDOW_PACKETS);
                let fresh = !too_old && seen.insert(sequence);
                assert_eq!(window.is_fresh(sequence), fresh, "seed {start}, sequence {sequence}");
                if fresh {
                    window.record(sequence);
                }
            }
        }
    }
}
