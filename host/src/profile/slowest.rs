//! The slowest ticks of any period within the last ten minutes.

use std::{collections::VecDeque, time::Duration};

use tickwright_server::profile::TickRecord;

pub(crate) const SLOWEST_WINDOW_S: u32 = 600;
const LISTED_MAX: usize = 20;

/// A tick is dropped once 20 later ticks were as slow, because it can then never be listed again.
/// About 150 ticks remain out of ten minutes.
#[derive(Default)]
pub(crate) struct SlowTicks {
    /// Oldest first.
    candidates: VecDeque<Candidate>,
}

struct Candidate {
    record: TickRecord,
    later_slower_count: usize,
}

impl SlowTicks {
    pub(super) fn add(&mut self, record: &TickRecord) {
        let oldest_end = record.ended_at.saturating_sub(Duration::from_secs(SLOWEST_WINDOW_S.into()));
        self.candidates.retain_mut(|candidate| {
            candidate.later_slower_count += usize::from(record.ms >= candidate.record.ms);
            candidate.later_slower_count < LISTED_MAX && candidate.record.ended_at >= oldest_end
        });
        self.candidates.push_back(Candidate { record: record.clone(), later_slower_count: 0 });
    }

    /// The slowest ticks that ended after `time`, slowest first.
    pub fn since(&self, time: Duration) -> Vec<&TickRecord> {
        let mut records: Vec<_> = self.iter().filter(|record| record.ended_at > time).collect();
        records.sort_by(|a, b| b.ms.total_cmp(&a.ms));
        records.truncate(LISTED_MAX);
        records
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &TickRecord> {
        self.candidates.iter().map(|candidate| &candidate.record)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_list_is_exact_while_bursts_age_out_of_the_ten_minutes() {
        const TICK_HZ: u64 = 10;
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        let mut slow = SlowTicks::default();
        let mut all_ms = Vec::new();
        for tick in 1..=1500 * TICK_HZ {
            let is_in_burst = tick % (700 * TICK_HZ) < 40;
            let mut record = TickRecord::default();
            record.ended_at = Duration::from_secs(1000) + Duration::from_millis(tick * 1000 / TICK_HZ);
            record.ms = random.random_range(1.0..2.0) * if is_in_burst { 100.0 } else { 1.0 };
            slow.add(&record);
            all_ms.push(record.ms);
            if tick % (50 * TICK_HZ) != 45 {
                continue;
            }
            for seconds in [10, SLOWEST_WINDOW_S.into()] {
                let mut expected: Vec<f32> = all_ms.iter().rev().take((seconds * TICK_HZ) as usize).copied().collect();
                expected.sort_by(|a, b| b.total_cmp(a));
                let listed = slow.since(record.ended_at - Duration::from_secs(seconds));
                assert_eq!(listed.iter().map(|it| it.ms).collect::<Vec<_>>(), expected[..LISTED_MAX], "tick {tick}");
            }
            assert!(slow.iter().count() < 300);
        }
    }
}
