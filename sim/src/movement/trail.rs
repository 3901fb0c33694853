//! Where a unit has lately been, so that a cast can be judged by what its caster saw.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Clock, Position, Tick};

/// The furthest that a cast is rewound, whatever its caster's latency.
pub const REWIND_MS_MAX: u32 = 400;
/// Rewinding is counted in quarters of a tick.
pub const QUARTERS_PER_TICK: u64 = 4;

const NEAR_CM: f64 = 200.0;
const FAR_CM: f64 = 600.0;

/// How far a unit is drawn from its interpolated place (0) to where it is thought to be by now (1).
///
/// Nearby units must be drawn where they block the player, so the server rewinds them less.
pub fn nearness(distance_cm: f64) -> f64 {
    ((FAR_CM - distance_cm) / (FAR_CM - NEAR_CM)).clamp(0.0, 1.0)
}

/// The unit's place at the end of each recent tick. While it stands, nothing is written.
#[derive(Component, Serialize, Deserialize)]
pub(crate) struct Trail {
    newest: Tick,
    /// By tick. Its length is a power of two.
    ring_cm: SmallVec<[IVec2; 16]>,
}

impl Trail {
    pub fn new(at_cm: IVec2, clock: Clock) -> Self {
        let length = (clock.ticks_in(REWIND_MS_MAX) as usize + 2).next_power_of_two();
        Self { newest: clock.tick, ring_cm: SmallVec::from_elem(at_cm, length) }
    }

    /// Where a viewer at `viewer_cm`, whose view is `rewind_quarters` behind `tick`, draws a unit now at `now_cm`.
    pub fn seen_cm(&self, now_cm: IVec2, viewer_cm: IVec2, tick: Tick, rewind_quarters: u16) -> IVec2 {
        if rewind_quarters == 0 {
            return now_cm;
        }
        let time = (tick * QUARTERS_PER_TICK).saturating_sub(rewind_quarters.into());
        let before = time / QUARTERS_PER_TICK;
        let share = (time % QUARTERS_PER_TICK) as f64 / QUARTERS_PER_TICK as f64;
        let then_cm = self.at_cm(before).as_dvec2().lerp(self.at_cm(before + 1).as_dvec2(), share);
        then_cm.lerp(now_cm.as_dvec2(), nearness(now_cm.as_dvec2().distance(viewer_cm.as_dvec2()))).as_ivec2()
    }

    fn at_cm(&self, tick: Tick) -> IVec2 {
        let oldest = (self.newest + 1).saturating_sub(self.ring_cm.len() as u64);
        self.ring_cm[self.slot(tick.clamp(oldest, self.newest))]
    }

    #[inline]
    fn slot(&self, tick: Tick) -> usize {
        tick as usize & (self.ring_cm.len() - 1)
    }
}

pub(super) fn record_trails(clock: Res<Clock>, mut units: Query<(&Position, &mut Trail), Changed<Position>>) {
    for (position, mut trail) in &mut units {
        let trail = trail.bypass_change_detection();
        let stood_cm = trail.ring_cm[trail.slot(trail.newest)];
        // A loaded world counts every place as changed, and must still tick as the saved one would.
        if stood_cm == position.cm() {
            continue;
        }
        for tick in (trail.newest + 1..clock.tick).rev().take(trail.ring_cm.len()) {
            let slot = trail.slot(tick);
            trail.ring_cm[slot] = stood_cm;
        }
        let slot = trail.slot(clock.tick);
        (trail.newest, trail.ring_cm[slot]) = (clock.tick, position.cm());
    }
}
