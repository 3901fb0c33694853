//! Game time, which is counted in ticks.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

/// The number of a tick. It is too wide ever to wrap; only its low bits travel.
pub type Tick = u64;

/// What time it is in a space.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock {
    /// The tick that is running or, between ticks, the last that ran.
    pub tick: Tick,
    /// Ticks a second.
    pub hz: u32,
}

impl Clock {
    /// The game's time since tick 0. It stands still in a pause.
    pub fn time(self) -> std::time::Duration {
        std::time::Duration::from_millis(self.ms_in(self.tick))
    }

    /// The ticks that `ms` takes, rounded up.
    pub fn ticks_in(self, ms: impl Into<u64>) -> u64 {
        (ms.into() * u64::from(self.hz)).div_ceil(1000)
    }

    /// The whole milliseconds in some ticks.
    pub fn ms_in(self, ticks: u64) -> u64 {
        ticks.saturating_mul(1000) / u64::from(self.hz)
    }

    /// The ticks that a distance takes at a speed: rounded up, and at least one.
    pub fn ticks_to_cover(self, distance_cm: f64, speed_cm_per_s: u32) -> u64 {
        (distance_cm as u64 * u64::from(self.hz)).div_ceil(speed_cm_per_s.max(1).into()).max(1)
    }
}
