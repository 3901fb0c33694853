//! The timers that make a monster give up on an enemy that it cannot reach.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use crate::{Clock, Tick};

/// A monster gives up after this long without a route to any enemy, or this long blocked by bodies.
const GIVE_UP_MS: u32 = 5000;
/// The unreachable time runs down this many times more slowly, so a short step into reach gains little.
const DECAY_DIVISOR: u32 = 4;
/// A monster that is blocked for this long attacks or calls the units in its way.
const STUCK_MS: u32 = 1000;
/// Walking for this long without getting anywhere, as when it slides to and fro in a doorway, counts as being blocked.
const CIRCLING_MS: u32 = 1000;
/// How often a stuck monster looks for what blocks it. In a crowd, doing so in every thought is expensive.
const CLEARING_INTERVAL_MS: u32 = 500;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct GiveUpTimers {
    unreachable_ms: u32,
    blocked_ms: u32,
    clears_the_way_at: Tick,
    /// The place that the monster has been trying to leave for `circling_ms`.
    circled_cm: IVec2,
    circling_ms: u32,
}

impl GiveUpTimers {
    pub fn note_reach(&mut self, is_reachable: bool, elapsed_ms: u32) {
        if is_reachable {
            self.unreachable_ms = self.unreachable_ms.saturating_sub(elapsed_ms / DECAY_DIVISOR);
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

    /// Returns whether the monster has walked for too long within `radius_cm` of one place.
    pub fn is_circling(&mut self, at_cm: IVec2, radius_cm: f64, elapsed_ms: u32) -> bool {
        if self.circled_cm.as_dvec2().distance(at_cm.as_dvec2()) < radius_cm {
            self.circling_ms += elapsed_ms;
        } else {
            self.circled_cm = at_cm;
            self.circling_ms = 0;
        }
        self.circling_ms > CIRCLING_MS
    }

    pub fn note_damage_dealt(&mut self) {
        self.unreachable_ms = 0;
    }

    /// The monster is in position to attack.
    pub fn note_arrival(&mut self) {
        self.circling_ms = 0;
        self.blocked_ms = 0;
    }

    /// The monster is blocked by an enemy that it can fight.
    pub fn note_blocker(&mut self) {
        self.blocked_ms = self.blocked_ms.min(STUCK_MS + CLEARING_INTERVAL_MS);
    }

    /// Gives a blocked monster a little more time before it gives up.
    pub fn keep_waiting(&mut self) {
        self.blocked_ms = GIVE_UP_MS - STUCK_MS;
    }

    pub fn is_stuck(&self) -> bool {
        self.blocked_ms >= STUCK_MS
    }

    /// Returns true at most once in each interval.
    pub fn is_due_to_clear_the_way(&mut self, clock: Clock) -> bool {
        let is_due = self.is_stuck() && clock.tick >= self.clears_the_way_at;
        if is_due {
            self.clears_the_way_at = clock.tick + clock.ticks_in(CLEARING_INTERVAL_MS);
        }
        is_due
    }

    /// Whether allies behind this monster should keep waiting. They should not if it is only waiting too.
    pub fn is_making_progress(&self) -> bool {
        self.blocked_ms < GIVE_UP_MS / 2
    }

    pub fn is_blocked_too_long(&self) -> bool {
        self.blocked_ms > GIVE_UP_MS
    }

    pub fn is_unreachable_too_long(&self) -> bool {
        self.unreachable_ms > GIVE_UP_MS
    }
}
