//! How long a monster puts up with an enemy that it cannot get at.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use crate::{Clock, Tick};

/// It gives up after this long without a way to any enemy, or this long blocked by bodies.
const PATIENCE_MS: u32 = 5000;
/// Time without a way is forgotten this many times more slowly than it passes, so a short step out gains little.
const FORGETTING_SLOWNESS: u32 = 4;
/// Blocked for this long, it does something about what is in its way.
const STUCK_MS: u32 = 1000;
/// Walking for this long without getting anywhere, as when it slides to and fro in a doorway, counts as being blocked.
const CIRCLING_MS: u32 = 1000;
/// How often it clears the way. Most of a crowd is stuck, and looking at every neighbour in every thought is dear.
const CLEARING_INTERVAL_MS: u32 = 500;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Patience {
    unreachable_ms: u32,
    blocked_ms: u32,
    clears_the_way_at: Tick,
    /// A place that it has been trying to get away from, and for how long.
    circled_cm: IVec2,
    circling_ms: u32,
}

impl Patience {
    pub fn note_reach(&mut self, is_reachable: bool, elapsed_ms: u32) {
        if is_reachable {
            self.unreachable_ms = self.unreachable_ms.saturating_sub(elapsed_ms / FORGETTING_SLOWNESS);
        } else {
            self.unreachable_ms += elapsed_ms;
        }
    }

    pub fn note_walk(&mut self, is_blocked: bool, elapsed_ms: u32) {
        if is_blocked {
            self.blocked_ms += elapsed_ms;
        } else {
            self.blocked_ms = self.blocked_ms.saturating_sub(elapsed_ms);
        }
    }

    /// Says whether it has been walking for long within `radius_cm` of one place.
    pub fn is_circling(&mut self, at_cm: IVec2, radius_cm: f64, elapsed_ms: u32) -> bool {
        if self.circled_cm.as_dvec2().distance(at_cm.as_dvec2()) < radius_cm {
            self.circling_ms += elapsed_ms;
        } else {
            self.circled_cm = at_cm;
            self.circling_ms = 0;
        }
        self.circling_ms > CIRCLING_MS
    }

    /// It has done damage.
    pub fn note_blow(&mut self) {
        self.unreachable_ms = 0;
    }

    /// It is where it wants to be.
    pub fn note_arrival(&mut self) {
        self.circling_ms = 0;
        self.blocked_ms = 0;
    }

    /// It is blocked by an enemy that it can fight.
    pub fn note_blocker(&mut self) {
        self.blocked_ms = self.blocked_ms.min(STUCK_MS + CLEARING_INTERVAL_MS);
    }

    /// It is blocked, but has no reason to give up yet. It asks again in a moment.
    pub fn wait_on(&mut self) {
        self.blocked_ms = PATIENCE_MS - STUCK_MS;
    }

    pub fn is_stuck(&self) -> bool {
        self.blocked_ms >= STUCK_MS
    }

    /// Says so once in each interval.
    pub fn is_due_to_clear_the_way(&mut self, clock: Clock) -> bool {
        let is_due = self.is_stuck() && clock.tick >= self.clears_the_way_at;
        if is_due {
            self.clears_the_way_at = clock.tick + clock.ticks_in(CLEARING_INTERVAL_MS);
        }
        is_due
    }

    /// Whether those behind it have a reason to wait. One that only waits in line itself is no reason.
    pub fn is_getting_somewhere(&self) -> bool {
        self.blocked_ms < PATIENCE_MS / 2
    }

    pub fn is_tired_of_being_blocked(&self) -> bool {
        self.blocked_ms > PATIENCE_MS
    }

    pub fn is_tired_of_having_no_way(&self) -> bool {
        self.unreachable_ms > PATIENCE_MS
    }
}
