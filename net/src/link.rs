//! A bad network on demand, for tests, bots and the lab. The same seed gives the same fate to every datagram.

use std::{cmp::Reverse, collections::BinaryHeap, time::Duration};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// How bad a link is. The default is perfect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conditions {
    /// The mean round trip.
    pub rtt_ms: f64,
    /// The round trip varies evenly by up to this much either way.
    pub jitter_ms: f64,
    /// The share of datagrams lost, in each direction.
    pub loss_percent: f64,
    /// The share of datagrams that arrive twice.
    pub duplicate_percent: f64,
    /// The share of datagrams that take up to 100 ms longer, and so are overtaken.
    pub reorder_percent: f64,
}

const REORDER_DELAY_MS_MAX: f64 = 100.0;

/// One direction of a link.
pub struct Pipe {
    /// These may change at any time. What is under way is not affected.
    pub conditions: Conditions,
    random: Pcg64Mcg,
    /// By time of arrival, and then in the order sent.
    under_way: BinaryHeap<Reverse<(Duration, u64, Vec<u8>)>>,
    sent_count: u64,
}

impl Pipe {
    /// An empty pipe.
    pub fn new(conditions: Conditions, seed: u64) -> Self {
        Self { conditions, random: Pcg64Mcg::seed_from_u64(seed), under_way: BinaryHeap::new(), sent_count: 0 }
    }

    /// Puts a datagram in.
    pub fn send(&mut self, now: Duration, datagram: &[u8]) {
        let Conditions { rtt_ms, jitter_ms, loss_percent, duplicate_percent, reorder_percent } = self.conditions;
        let mut share = || self.random.random::<f64>();
        let copies = if share() * 100.0 < loss_percent { 0 } else { 1 + u8::from(share() * 100.0 < duplicate_percent) };
        for _ in 0..copies {
            let detour_ms = if share() * 100.0 < reorder_percent { share() * REORDER_DELAY_MS_MAX } else { 0.0 };
            let delay_ms = (rtt_ms + jitter_ms * (2.0 * share() - 1.0)).max(0.0) / 2.0 + detour_ms;
            self.sent_count += 1;
            let arrival = now + Duration::from_secs_f64(delay_ms / 1000.0);
            self.under_way.push(Reverse((arrival, self.sent_count, datagram.to_vec())));
        }
    }

    /// Takes out the next datagram that has arrived by `now`.
    pub fn receive(&mut self, now: Duration) -> Option<Vec<u8>> {
        self.next_arrival().filter(|&arrival| arrival <= now)?;
        self.under_way.pop().map(|Reverse((_, _, datagram))| datagram)
    }

    /// When the next datagram will come out.
    pub fn next_arrival(&self) -> Option<Duration> {
        self.under_way.peek().map(|Reverse((arrival, ..))| *arrival)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipe_has_half_the_round_trip_and_jitter_and_all_of_the_loss() {
        let mut pipe = Pipe::new(Conditions { rtt_ms: 150.0, jitter_ms: 20.0, loss_percent: 5.0, ..<_>::default() }, 1);
        (0..10_000).for_each(|_| pipe.send(Duration::ZERO, &[]));
        let mut arrived_by = |ms| std::iter::from_fn(|| pipe.receive(Duration::from_millis(ms))).count();
        assert_eq!(arrived_by(65), 0);
        assert!((4600..4900).contains(&arrived_by(75)));
        assert!((4600..4900).contains(&arrived_by(85)));
        assert_eq!(arrived_by(1000), 0);
    }
}
