//! Percentiles.

use serde::Serialize;

/// A summary of many measurements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Spread {
    /// The median.
    pub p50: f64,
    /// One sample in a hundred is larger.
    pub p99: f64,
    /// The largest sample.
    pub max: f64,
    /// The average.
    pub mean: f64,
}

impl Spread {
    /// Percentiles are by nearest rank. Without samples, all values are zero.
    pub fn of(samples: impl IntoIterator<Item = f32>) -> Self {
        let mut sorted: Vec<f32> = samples.into_iter().collect();
        sorted.sort_unstable_by(f32::total_cmp);
        let percentile = |percent| rounded(nearest_rank(&sorted, percent));
        let mean = sorted.iter().copied().map(f64::from).sum::<f64>() / sorted.len().max(1) as f64;
        Self { p50: percentile(50), p99: percentile(99), max: percentile(100), mean: rounded(mean) }
    }
}

/// A percentile of sorted samples, or zero if there are none.
pub(crate) fn nearest_rank(sorted: &[f32], percent: usize) -> f32 {
    sorted.get((sorted.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or(0.0)
}

/// To four decimals, which keeps JSON short. Adding zero turns an empty sum's -0 into 0.
pub fn rounded(value: impl Into<f64>) -> f64 {
    (value.into() * 1e4).round() / 1e4 + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let spread = Spread::of((1..=200u8).rev().map(f32::from));
        assert_eq!(spread, Spread { p50: 100.0, p99: 198.0, max: 200.0, mean: 100.5 });
        assert_eq!(Spread::of([]), Spread::default());
    }
}
