//! Pause, step and slow motion. Packets are read at the usual rate whatever the pace; only ticks are left out.

use std::time::Duration;

use tickwright_net::wire::Notice;

use super::{Server, play::Timing};

/// Any slower, and clients would take the gaps for an outage.
pub const PACE_MIN: f32 = 0.05;

pub(super) struct Pace {
    pub rate: f32,
    /// The share of a tick that has built up, and the steps that have been asked for.
    owed_ticks: f32,
    /// The present, by the real clock and by the game's.
    real_time: Duration,
    pub game_time: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        Self { rate: 1.0, owed_ticks: 0.0, real_time: Duration::ZERO, game_time: Duration::ZERO }
    }
}

impl Pace {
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

impl Server {
    /// How fast the game is running, from 0 to 1.
    pub fn pace(&self) -> f32 {
        self.pace.rate
    }

    /// Runs the game at a share of its usual pace, and has clients follow. 0 pauses it.
    pub fn set_pace(&mut self, rate: f32) {
        let rate = if rate > 0.0 { rate.clamp(PACE_MIN, 1.0) } else { 0.0 };
        // Pausing twice must not cancel the steps that were asked for in between.
        if rate != self.pace.rate {
            (self.pace.rate, self.pace.owed_ticks) = (rate, 0.0);
        }
        self.notify_all(&Notice::Pace(rate));
    }

    /// Pauses the game if it is running, and has it run one more tick.
    pub fn step(&mut self) {
        if self.pace.rate > 0.0 {
            self.set_pace(0.0);
        }
        let tick_time = Duration::from_secs(1) / self.content.game.settings.tick_hz;
        self.pace.owed_ticks += 1.0;
        self.pace.game_time += tick_time;
        self.notify_all(&Notice::Stepped(tick_time));
    }

    fn notify_all(&mut self, notice: &Notice) {
        self.sessions.greeted().into_iter().for_each(|client| self.sessions.notify(client, notice));
    }
}
