//! Pause, step and slow motion. Packets are read at the usual rate whatever the pace; only ticks are left out.

use std::time::Duration;

/// Any slower, and clients would take the gaps for an outage.
pub const PACE_MIN: f32 = 0.05;

pub(crate) struct Pace {
    rate: f32,
    /// The share of a tick that has built up, and the steps that have been asked for.
    owed_ticks: f32,
    /// The present, by the real clock and by the game's.
    real_time: Duration,
    game_time: Duration,
}

/// When a packet came, and when it is being read, by the game's clock.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    pub arrived_at: Duration,
    pub now: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        Self { rate: 1.0, owed_ticks: 0.0, real_time: Duration::ZERO, game_time: Duration::ZERO }
    }
}

impl Pace {
    pub fn rate(&self) -> f32 {
        self.rate
    }

    pub fn game_time(&self) -> Duration {
        self.game_time
    }

    pub fn set_rate(&mut self, rate: f32) {
        let rate = if rate > 0.0 { rate.clamp(PACE_MIN, 1.0) } else { 0.0 };
        // Pausing twice must not cancel the steps that were asked for in between.
        if rate != self.rate {
            self.rate = rate;
            self.owed_ticks = 0.0;
        }
    }

    /// Has one more tick run.
    pub fn step(&mut self, tick_time: Duration) {
        self.owed_ticks += 1.0;
        self.game_time += tick_time;
    }

    /// Moves on to `now`, and says whether a tick is to run.
    pub fn advance(&mut self, now: Duration) -> bool {
        let passed = now.saturating_sub(std::mem::replace(&mut self.real_time, now));
        self.game_time += self.scaled(passed);
        self.owed_ticks += self.rate;
        let is_due = self.owed_ticks >= 1.0;
        self.owed_ticks -= f32::from(is_due);
        is_due
    }

    #[inline]
    pub fn timing(&self, arrived_at: Duration) -> Timing {
        let held = self.scaled(self.real_time.saturating_sub(arrived_at));
        Timing { arrived_at: self.game_time.saturating_sub(held), now: self.game_time }
    }

    #[inline]
    fn scaled(&self, time: Duration) -> Duration {
        if self.rate == 1.0 { time } else { time.mul_f64(self.rate.into()) }
    }
}
