//! Keeping time with the server.
//!
//! A client runs two clocks, both in the server's ticks. Inputs are taken ahead, so that each lands just before its
//! tick. Other units are drawn behind, so that the snapshot after the drawn moment has nearly always come.

use std::{collections::VecDeque, time::Duration};

/// A clock runs at most this much faster or slower to reach its target, which nobody notices.
const PACE_SHIFT_MAX: f64 = 0.05;
/// A clock that is further off than this jumps. It is half of how late the server lets an input be.
const DRIFT_S_MAX: f64 = 0.3;

/// The time that the game goes by. It keeps to the real time, except when the server changes its pace.
#[derive(Default)]
pub(crate) struct GameClock {
    slowdown: f32,
    /// The real time and the game's, at the last change.
    anchor: (Duration, Duration),
}

impl GameClock {
    pub fn pace(&self) -> f32 {
        1.0 - self.slowdown
    }

    pub fn time(&self, now: Duration) -> Duration {
        let passed = now.saturating_sub(self.anchor.0);
        self.anchor.1 + passed.saturating_sub(passed.mul_f64(self.slowdown.into()))
    }

    pub fn set_pace(&mut self, now: Duration, pace: f32) {
        self.anchor = (now, self.time(now));
        self.slowdown = if (0.0..1.0).contains(&pace) { 1.0 - pace } else { 0.0 };
    }

    pub fn skip(&mut self, time: Duration) {
        self.anchor.1 += time.min(Duration::from_secs(1));
    }
}

/// Estimates a clock offset as a quantile of recent measurements, which allows for jitter but ignores outliers.
pub(crate) struct OffsetEstimator {
    samples_s: VecDeque<f64>,
    sorted_s: Vec<f64>,
    window: usize,
    quantile: f64,
    target_s: f64,
    /// The offset in use, and when it was last moved.
    offset: Option<(f64, Duration)>,
}

impl OffsetEstimator {
    pub fn new(window: usize, quantile: f64) -> Self {
        Self { samples_s: VecDeque::new(), sorted_s: Vec::new(), window, quantile, target_s: 0.0, offset: None }
    }

    pub fn measure(&mut self, sample_s: f64) {
        if self.samples_s.len() == self.window {
            self.samples_s.pop_front();
        }
        self.samples_s.push_back(sample_s);
        self.sorted_s.clear();
        self.sorted_s.extend(&self.samples_s);
        let rank = (self.sorted_s.len() as f64 * self.quantile) as usize;
        self.target_s = *self.sorted_s.select_nth_unstable_by(rank, f64::total_cmp).1;
    }

    /// The offset to use now, on its way to the quantile plus `margin_s`; or `None` before the first measurement.
    pub fn offset_s(&mut self, now: Duration, margin_s: f64) -> Option<f64> {
        self.samples_s.front()?;
        let target_s = self.target_s + margin_s;
        let offset_s = match self.offset {
            Some((offset_s, moved_at)) if (target_s - offset_s).abs() < DRIFT_S_MAX => {
                let shift_s_max = PACE_SHIFT_MAX * now.saturating_sub(moved_at).as_secs_f64();
                offset_s + (target_s - offset_s).clamp(-shift_s_max, shift_s_max)
            }
            _ => target_s,
        };
        self.offset = Some((offset_s, now));
        Some(offset_s)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_ignores_an_outlier_shifts_gently_to_a_small_change_and_jumps_to_a_large_one() {
        let mut estimator = OffsetEstimator::new(30, 0.9);
        let mut offset_after = |samples_s: &[f64], at_s| {
            samples_s.iter().for_each(|&sample_s| estimator.measure(sample_s));
            estimator.offset_s(Duration::from_secs(at_s), 0.0)
        };
        assert_eq!(offset_after(&[], 0), None);
        assert_eq!(offset_after(&[1.0; 30], 0), Some(1.0));
        assert_eq!(offset_after(&[9.0], 1), Some(1.0));
        assert_eq!(offset_after(&[1.2; 30], 2), Some(1.05));
        assert_eq!(offset_after(&[2.0; 30], 3), Some(2.0));
    }
}
