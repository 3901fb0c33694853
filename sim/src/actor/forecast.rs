//! Tells others of the next change in a unit's movement, where the server knows it ahead.
//!
//! A client predicts its neighbours as going on as they are. A landing, the end of a cast or an announced stun would
//! otherwise reach it a round trip after it had walked into the place.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::Controls;

use super::{Actor, CastPhase, Change, Hindrance, InputQueue, NEVER, Stance};
use crate::{Body, Clock, Editions, Heading, Solids, Speed, Tick, Walk, movement::PREDICTED_MS_MAX};

/// A unit with no other body this near needs no forecast, because nobody can reach it within a round trip.
const AUDIENCE_CM: u16 = 350;
/// A forecast that nothing has changed is worked out again this often, since its step and other bodies come nearer.
pub(super) const REFRESH_TICKS: u64 = 4;

/// The next change in how a unit moves, if one is known, is soon, and can matter to another unit.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Forecast(pub Option<Upcoming>);

/// A change in how a unit moves. For a unit in flight, it is the landing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upcoming {
    /// The low bits of the step in which it happens.
    pub step_low_bits: u8,
    /// How the unit walks from then on. With none, it leaves its place and blocks nobody.
    pub pace: Option<Pace>,
}

/// How a unit walks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pace {
    /// How fast.
    pub speed: Speed,
    /// Which way, unless it stands still.
    pub heading: Option<Heading>,
}

impl Upcoming {
    /// The step in which it happens, given the tick in which it was sent.
    pub fn step(self, tick: Tick) -> Tick {
        tick.saturating_add_signed(self.step_low_bits.wrapping_sub(tick as u8).cast_signed().into())
    }
}

impl Forecast {
    /// The forecast for a unit at a place. Without a player, only its landing is known.
    pub(super) fn of(
        actor: &Actor,
        (at_cm, body, others): (IVec2, Body, &impl Solids),
        input_queue: Option<&InputQueue>,
        (clock, editions): (Clock, &Editions),
    ) -> Self {
        let audience = Body { radius_cm: body.radius_cm + AUDIENCE_CM };
        if actor.wakes_at == NEVER || others.has_room(actor.flight.map_or(at_cm, |flight| flight.to_cm), audience) {
            return Self(None);
        }
        let last_step = input_queue.map_or(clock.tick, InputQueue::last_step);
        let walk = input_queue.map_or(Walk::Stay, |it| it.last_input.walk);
        let heard_lag = input_queue.map_or(0, |it| it.last_input.heard_lag);
        let starts = actor.announced.iter().map(|it| (it.expected_step(last_step, heard_lag), it.change));
        let cast = actor.cast.filter(|cast| cast.is_interruptible()).and_then(|cast| {
            let row = editions.get(cast.edition).skills.get(cast.skill)?;
            let channel_ms = if cast.phase == CastPhase::WindUp { row.channel_ms } else { 0 };
            Some((cast.ends_at() + clock.ticks_in(channel_ms), row.speed_permille))
        });
        let pace_at = |step: Tick, from_cm: IVec2| {
            let held = actor.holds.iter().filter(|hold| hold.moves_again_at > step).map(|hold| hold.hindrance);
            let begun = starts.clone().filter_map(|(start, change)| match change {
                Change::Hold { hindrance, .. } if start <= step => Some(hindrance),
                _ => None,
            });
            let casting_permille = cast.filter(|&(end, _)| end > step).map(|(_, permille)| permille);
            Pace::of(actor.base_speed, held.chain(begun), casting_permille, (from_cm, walk))
        };
        let upcoming = match (actor.stance(), actor.flight) {
            (Stance::Flying(_), Some(flight)) => Some((flight.lands_at, Some(pace_at(flight.lands_at, flight.to_cm)))),
            (Stance::Standing, _) if input_queue.is_some() => {
                let take_off = starts.clone().find(|(_, change)| change.vacates_place()).map(|(step, _)| (step, None));
                let hold_ends = actor.holds.iter().map(|hold| hold.moves_again_at);
                let steps = starts.clone().map(|(step, _)| step).chain(hold_ends).chain(cast.map(|(end, _)| end));
                let present = pace_at(last_step, at_cm);
                let paces = steps.filter(|&step| step != NEVER).map(|step| (step, pace_at(step, at_cm)));
                let changes = paces.filter(|(_, pace)| *pace != present).map(|(step, pace)| (step, Some(pace)));
                take_off.into_iter().chain(changes).min_by_key(|&(step, _)| step)
            }
            _ => None,
        };
        let is_near = |step: Tick| step.abs_diff(clock.tick) <= clock.ticks_in(PREDICTED_MS_MAX).min(i8::MAX as u64);
        let near = upcoming.filter(|&(step, _)| is_near(step));
        Self(near.map(|(step, pace)| Upcoming { step_low_bits: step as u8, pace }))
    }
}

impl Pace {
    /// How a unit would walk under some hindrances, if its player went on asking for `walk`.
    fn of(
        base_speed: Speed,
        hindrances: impl Iterator<Item = Hindrance> + Clone,
        casting_permille: Option<u16>,
        (from_cm, walk): (IVec2, Walk),
    ) -> Self {
        let is_pinned = hindrances.clone().any(|it| it.controls.has_any(Controls::ROOT | Controls::STUN));
        let walk = hindrances.clone().filter_map(|it| it.forced_walk).last().unwrap_or(walk);
        let heading = walk.heading_from(from_cm).filter(|_| !is_pinned);
        let speed = base_speed.times(hindrances.map(|it| it.speed_permille).chain(casting_permille));
        // All ways of standing still are the same to others.
        Self { speed: if heading.is_some() { speed } else { Speed { cm_per_s: 0 } }, heading }
    }
}

impl Change {
    fn vacates_place(self) -> bool {
        matches!(self, Self::Launch(_) | Self::Die | Self::Place(_) | Self::Carry)
    }
}
