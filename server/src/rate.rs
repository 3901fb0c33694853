//! Limits on how often something may happen.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// One in every interval, after a burst.
#[derive(Clone, Copy)]
pub struct Rate {
    /// The time that one takes up.
    pub interval: Duration,
    /// How many may come at once, after a rest.
    pub burst: u32,
}

/// Keeps something within a [`Rate`]. It holds the time at which all that it has allowed would be over.
#[derive(Default, Serialize, Deserialize)]
pub struct RateLimiter(Duration);

impl RateLimiter {
    /// Counts one more, if the rate allows it now.
    pub fn spend(&mut self, Rate { interval, burst }: Rate, now: Duration) -> bool {
        let paid_at = self.0.max(now) + interval;
        let is_allowed = paid_at <= now + interval * burst;
        if is_allowed {
            self.0 = paid_at;
        }
        is_allowed
    }

    /// Whether it is the same as a new one, and so can be dropped.
    pub fn is_rested(&self, now: Duration) -> bool {
        self.0 <= now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_burst_it_allows_the_steady_rate() {
        let (mut limiter, rate) = (RateLimiter::default(), Rate { interval: Duration::from_millis(10), burst: 500 });
        let mut allowed_at = |seconds| (0..1000).filter(|_| limiter.spend(rate, Duration::from_secs(seconds))).count();
        assert_eq!([allowed_at(1), allowed_at(1), allowed_at(2), allowed_at(99)], [500, 0, 100, 500]);
    }
}
