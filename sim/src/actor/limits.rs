//! Range checks for an [`Actor`]. A client does not predict with an actor that fails them, because sums could overflow.

use glam::IVec2;
use tickwright_data::SPEED_CM_PER_S_MAX;

use super::Actor;
use crate::{Speed, Tick};

pub(super) fn is_actor(actor: &Actor) -> bool {
    is_speed(actor.speed)
        && is_speed(actor.base_speed)
        && actor.flight.is_none_or(|flight| is_place(flight.to_cm) && is_tick(flight.lands_at))
        && actor.announced.iter().all(|announcement| announcement.is_within_limits())
        && actor.is_casting_within_limits()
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
