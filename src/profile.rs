//! What each system costs in each tick.

use std::{collections::VecDeque, time::Instant};

use serde::Serialize;
use tickwright_sim::Stopwatch;

/// The times of the latest ticks, whole and by system. A system's time in all spaces is added up.
#[derive(Clone)]
pub(crate) struct Profiler {
    ticks_kept: usize,
    tick_started: Instant,
    lap_started: Instant,
    tick_ms: VecDeque<f32>,
    systems: Vec<Series>,
}

#[derive(Clone)]
struct Series {
    name: &'static str,
    this_tick_ms: f32,
    ms: VecDeque<f32>,
}

/// A summary of many measurements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Spread {
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
}

impl Spread {
    /// By nearest rank, to four decimals. Without samples, all are zero.
    pub fn of(samples: impl IntoIterator<Item = f32>) -> Self {
        let mut sorted: Vec<f32> = samples.into_iter().collect();
        sorted.sort_unstable_by(f32::total_cmp);
        let percentile = |percent: usize| {
            let sample = sorted.get((sorted.len() * percent).div_ceil(100).saturating_sub(1));
            sample.map_or(0.0, |&sample| (f64::from(sample) * 1e4).round() / 1e4)
        };
        Self { p50: percentile(50), p99: percentile(99), max: percentile(100) }
    }
}

impl Profiler {
    pub fn new(ticks_kept: usize) -> Self {
        let now = Instant::now();
        Self { ticks_kept, tick_started: now, lap_started: now, tick_ms: VecDeque::new(), systems: Vec::new() }
    }

    /// Times one tick.
    pub fn measure(&mut self, tick: impl FnOnce(&mut Self)) {
        self.tick_started = Instant::now();
        self.lap_started = self.tick_started;
        tick(self);
        let keep = |samples: &mut VecDeque<f32>, ms| {
            if samples.len() == self.ticks_kept {
                samples.pop_front();
            }
            samples.push_back(ms);
        };
        keep(&mut self.tick_ms, self.tick_started.elapsed().as_secs_f32() * 1e3);
        self.systems.iter_mut().for_each(|system| keep(&mut system.ms, std::mem::take(&mut system.this_tick_ms)));
    }

    pub fn tick_ms(&self) -> Spread {
        Spread::of(self.tick_ms.iter().copied())
    }

    /// In the order in which they run.
    pub fn systems_ms(&self) -> impl Iterator<Item = (&'static str, Spread)> {
        self.systems.iter().map(|system| (system.name, Spread::of(system.ms.iter().copied())))
    }
}

impl Stopwatch for Profiler {
    fn lap(&mut self, name: &'static str) {
        let now = Instant::now();
        let ms = (now - std::mem::replace(&mut self.lap_started, now)).as_secs_f32() * 1e3;
        match self.systems.iter_mut().find(|system| system.name == name) {
            Some(system) => system.this_tick_ms += ms,
            None => self.systems.push(Series { name, this_tick_ms: ms, ms: VecDeque::new() }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        assert_eq!(Spread::of((1..=200u8).rev().map(f32::from)), Spread { p50: 100.0, p99: 198.0, max: 200.0 });
        assert_eq!(Spread::of([]), Spread::default());
    }
}
