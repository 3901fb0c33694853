//! The numbers that an [`Actor`] can hold. A client predicts with none that is beyond them, since sums could overflow.

use glam::IVec2;
use tickwright_data::{COORDINATE_CM_MAX, DISTANCE_CM_MAX, SPEED_CM_PER_S_MAX};

use super::Actor;
use crate::{Speed, Tick};

impl Actor {
    /// No unit is, or flies to, further from zero along either axis.
    pub const PLACE_CM_MAX: i32 = COORDINATE_CM_MAX + DISTANCE_CM_MAX as i32;

    /// Whether a game could have given all of its numbers.
    pub fn is_within_limits(&self) -> bool {
        is_speed(self.speed)
            && is_speed(self.base_speed)
            && self.flight.is_none_or(|flight| is_place(flight.to_cm) && is_tick(flight.lands_at))
            && self.announced.iter().all(|announcement| announcement.is_within_limits())
            && self.is_casting_within_limits()
    }
}

pub(super) fn is_speed(speed: Speed) -> bool {
    speed.cm_per_s <= SPEED_CM_PER_S_MAX
}

pub(super) fn is_place(at_cm: IVec2) -> bool {
    at_cm.as_i64vec2().abs().max_element() <= Actor::PLACE_CM_MAX.into()
}

pub(super) fn is_tick(tick: Tick) -> bool {
    tick <= Tick::MAX / 4
}
