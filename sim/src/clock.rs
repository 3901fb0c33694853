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
    /// The ticks that `ms` takes, rounded up.
    pub fn ticks_in(self, ms: u32) -> u64 {
        (u64::from(ms) * u64::from(self.hz)).div_ceil(1000)
    }
}
