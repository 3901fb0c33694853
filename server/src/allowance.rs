//! Limits on how often something may happen.

use std::time::Duration;

/// One in every interval, after a burst.
#[derive(Clone, Copy)]
pub struct Rate {
    pub interval: Duration,
    pub burst: u32,
}

/// When what has been allowed so far would have finished, at the steady rate.
#[derive(Default)]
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_burst_it_allows_the_steady_rate() {
        let (mut allowance, rate) = (RateLimiter::default(), Rate { interval: Duration::from_millis(10), burst: 500 });
        let mut allowed_at =
            |seconds| (0..1000).filter(|_| allowance.spend(rate, Duration::from_secs(seconds))).count();
        assert_eq!([allowed_at(1), allowed_at(1), allowed_at(2), allowed_at(99)], [500, 0, 100, 500]);
    }
}
