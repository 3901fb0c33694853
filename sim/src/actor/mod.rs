//! A unit's own timeline: all that its player predicts, counted in its own steps.
//!
//! [`Actor::act`] takes one step. The server and the client both run it, on the same state and inputs. A change from
//! outside, such as a stun, is *announced*: it starts at the first step whose input confirms that the player has
//! received it, or at a deadline. Both sides then run the same steps, so the player needs no correction.

mod announcements;
mod casting;
mod cooldowns;
mod drift;
mod flight;
mod forecast;
mod input;
mod input_queue;
mod limits;
mod referee;
mod system;

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{COORDINATE_CM_MAX, Controls, DISTANCE_CM_MAX, SkillId, SkillRow};

pub use casting::{Cast, CastPhase};
pub use cooldowns::Readiness;
pub use drift::{Drift, TakenStep};
pub use flight::landing_place;
pub use forecast::{Forecast, Pace, Upcoming};
pub use input::{Aim, Input, Moment, Order};
pub use input_queue::{BANK_MS, INPUT_LEAD_MS_MAX, InputQueue};
pub use referee::{FlightEnd, Referee, Refusal, StepEvent};
pub(crate) use {
    announcements::{Change, Hindrance},
    casting::RANGE_SLACK_CM,
    cooldowns::CooldownCut,
    flight::{Course, Launch, OWN_LEAP, leap_of},
    input_queue::{Movers, possess},
    system::{StepEvents, announce, halt, place, wake},
};

use crate::{Clock, Motion, Phase, Rules, Solids, Speed, Tick, Walk, Walls, step};
use {
    announcements::{Announcement, Hold},
    casting::Queued,
    cooldowns::Cooldowns,
    flight::Flight,
};

/// The `wakes_at` of an actor with work in every step. Unlike the next step's number it is constant, so it is not
/// resent.
const EVERY_STEP: Tick = 0;
const NEVER: Tick = Tick::MAX;

/// What moves a unit and what it is casting. Only its owner is sent it.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(summary_tick)]
// An ordinary step reads the first four fields only, so they share a cache line.
#[repr(C)]
pub struct Actor {
    /// Before this step, nothing happens unless the player orders it.
    wakes_at: Tick,
    /// A walk that overrides the player's input, as in a root or a fear.
    forced_walk: Option<Walk>,
    speed: Speed,
    /// Its row has `solid` = `no`.
    passes_bodies: bool,
    base_speed: Speed,
    is_dead: bool,
    is_carried: bool,
    announced: Vec<Announcement>,
    holds: Vec<Hold>,
    flight: Option<Flight>,
    cast: Option<Cast>,
    queued: Option<Queued>,
    pub(crate) cooldowns: Cooldowns,
    placed_at: Tick,
}

/// How others are to show a unit. Only a standing one blocks them.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub enum Stance {
    /// On the ground.
    Standing,
    /// Charging, dashing, knocked back or pulled, to about this place in centimetres.
    Flying(IVec2),
    /// Riding another unit, whose place it has.
    Carried,
    /// Fallen.
    Dead,
}

/// What a step can run into.
pub struct Surroundings<'a, Barriers: ?Sized, Bodies: ?Sized> {
    /// Ticks a second.
    pub tick_hz: u32,
    /// The map's walls.
    pub walls: &'a Walls,
    /// The barriers that are solid at this step.
    pub barriers: &'a Barriers,
    /// The other units that are standing.
    pub bodies: &'a Bodies,
    /// The step that the server has taken provisionally, because this input was late.
    pub taken: Option<TakenStep>,
}

/// One step, as the parts of [`Actor::act`] share it.
struct StepContext<'a, Barriers: ?Sized, Bodies: ?Sized, R> {
    moment: Moment,
    clock: Clock,
    input: &'a Input,
    motion: &'a mut Motion,
    around: &'a Surroundings<'a, Barriers, Bodies>,
    referee: &'a mut R,
}

impl Actor {
    /// The largest coordinate, on either axis, that a unit can have or fly to.
    pub const PLACE_CM_MAX: i32 = COORDINATE_CM_MAX + DISTANCE_CM_MAX as i32;

    pub(crate) fn new(speed: Speed, is_solid: bool) -> Self {
        Self { wakes_at: NEVER, speed, base_speed: speed, passes_bodies: !is_solid, ..Self::default() }
    }

    /// Takes one step, and says whether anything but the motion may have changed.
    #[inline(always)]
    pub fn act<Barriers: Solids + ?Sized, Bodies: Solids + ?Sized>(
        &mut self,
        motion: &mut Motion,
        (moment, input): (Moment, &Input),
        around: &Surroundings<Barriers, Bodies>,
        referee: &mut impl Referee,
    ) -> bool {
        let clock = Clock { tick: moment.step, hz: around.tick_hz };
        let is_near_barrier = !drift::is_clear_of(around.barriers, motion, around.tick_hz);
        let is_walled_in = is_near_barrier && !around.barriers.has_room(motion.position.cm(), motion.body);
        let is_eventful = moment.step >= self.wakes_at || input.order.is_some() || is_walled_in;
        let mut has_flown = false;
        let mut has_changed = false;
        if is_eventful {
            let before = self.fingerprint();
            has_flown = self
                .run_eventful_step(&mut StepContext { moment, clock, input, motion, around, referee }, is_walled_in);
            has_changed = input.order.is_some() || self.fingerprint() != before;
        }
        motion.speed = self.speed;
        let walk = self.forced_walk.unwrap_or(input.walk);
        if has_flown {
            // Others predict a unit that has landed by the way that it is about to go.
            motion.heading = walk.heading_from(motion.position.cm()).filter(|_| self.flight.is_none());
            return has_changed;
        }
        let bodies = &self.is_blocked_by_bodies().then_some(around.bodies);
        // An eventful step may have changed the unit's place or speed.
        let barriers = &(is_near_barrier || is_eventful).then_some(around.barriers);
        let taken = around.taken.filter(|_| !is_near_barrier).and_then(|taken| taken.result_for(*motion, walk));
        *motion = taken.unwrap_or_else(|| step(*motion, walk, clock, around.walls, &(barriers, bodies)));
        has_changed
    }

    /// A cheap way to detect change: a step without an order that changes the actor also changes one of these fields.
    fn fingerprint(&self) -> impl PartialEq + use<> {
        (self.wakes_at, self.speed, self.cast, self.queued, self.flight, self.announced.len(), self.holds.len())
    }

    /// Runs announcements, casting and flight. Returns whether the unit spent the step in flight.
    #[inline(never)]
    fn run_eventful_step<Barriers: Solids + ?Sized, Bodies: Solids + ?Sized>(
        &mut self,
        context: &mut StepContext<Barriers, Bodies, impl Referee>,
        is_walled_in: bool,
    ) -> bool {
        self.start_announced(context);
        self.holds.retain(|hold| hold.moves_again_at > context.moment.step);
        self.advance_casting(context);
        if is_walled_in && self.stance() == Stance::Standing {
            flight::land_nearby(self, context);
        }
        let has_flown = flight::advance(self, context);
        self.update_cache(context.referee);
        has_flown
    }

    /// Recomputes the fields that ordinary steps read.
    fn update_cache(&mut self, referee: &impl Referee) {
        self.update_speed(self.cast.and_then(|cast| cast.speed_permille(referee)));

        let forced_walk = self.holds.iter().rev().find_map(|hold| hold.hindrance.forced_walk);
        self.forced_walk = if self.is_pinned() { Some(Walk::Stay) } else { forced_walk };

        let is_busy = self.is_under_way() || self.cast.is_some() || self.queued.is_some();
        let next_hold_end = self.holds.iter().map(|hold| hold.moves_again_at).min().unwrap_or(NEVER);
        self.wakes_at = if is_busy { EVERY_STEP } else { next_hold_end };
    }

    fn update_speed(&mut self, casting_permille: Option<u16>) {
        let permilles = self.holds.iter().map(|hold| hold.hindrance.speed_permille).chain(casting_permille);
        self.speed = self.base_speed.times(permilles);
    }

    /// Sets a sleeping unit's base speed without an announcement, since it has no cast and no client. Returns the speed
    /// after its holds.
    pub(crate) fn set_speed_asleep(&mut self, base_speed: Speed) -> Speed {
        self.base_speed = base_speed;
        self.update_speed(None);
        self.speed
    }

    /// How others are to show the unit.
    pub fn stance(&self) -> Stance {
        match self.flight {
            _ if self.is_dead => Stance::Dead,
            _ if self.is_carried => Stance::Carried,
            Some(flight) => Stance::Flying(flight.to_cm),
            None => Stance::Standing,
        }
    }

    /// The controls that limit its movement at its current step.
    pub fn controls(&self) -> Controls {
        self.holds.iter().fold(Controls::NONE, |all, hold| all | hold.hindrance.controls)
    }

    fn is_held_by(&self, controls: Controls) -> bool {
        self.controls().has_any(controls)
    }

    pub(crate) fn is_pinned(&self) -> bool {
        self.is_dead || self.is_carried || self.is_held_by(Controls::ROOT | Controls::STUN)
    }

    /// Whether it blocks other bodies now.
    pub fn is_solid(&self) -> bool {
        self.stance() == Stance::Standing && !self.passes_bodies
    }

    #[inline]
    pub(crate) fn is_blocked_by_bodies(&self) -> bool {
        !self.passes_bodies
    }

    /// Whether it has to take steps even without a player.
    pub(crate) fn is_restless(&self) -> bool {
        self.wakes_at != NEVER || self.forced_walk.is_some_and(|walk| walk != Walk::Stay)
    }

    /// The last tick in which a portal, teleport or respawn was announced to it, or zero.
    pub fn placed_at(&self) -> Tick {
        self.placed_at
    }

    /// Whether something is announced, or it is in flight.
    pub fn is_under_way(&self) -> bool {
        !self.announced.is_empty() || self.flight.is_some()
    }

    /// Where and at which step the present flight ends.
    pub fn flight_end(&self) -> Option<(IVec2, Tick)> {
        self.flight.map(|flight| (flight.to_cm, flight.lands_at))
    }

    /// How soon a skill can be cast, as of the step `clock.tick`.
    pub fn readiness(&self, skill: SkillId, row: &SkillRow, clock: Clock) -> Readiness {
        self.cooldowns.readiness(skill, row, clock)
    }

    /// Whether all of its numbers are ones that a game could produce.
    pub fn is_within_limits(&self) -> bool {
        limits::is_actor(self)
    }
}

impl Speed {
    fn times(self, permilles: impl Iterator<Item = u16>) -> Self {
        let cm_per_s = permilles.fold(f64::from(self.cm_per_s), |speed, it| speed * f64::from(it) / 1000.0);
        Self { cm_per_s: (cm_per_s + 0.5).min(tickwright_data::SPEED_CM_PER_S_MAX.into()) as u16 }
    }
}

pub(crate) fn register(rules: &mut Rules) {
    rules.built_in_system(Phase::Move, system::take_steps);
    rules.saved::<Actor>("actor").saved::<InputQueue>("input_queue").saved::<Stance>("stance");
    rules.saved::<Drift>("drift").saved::<Forecast>("forecast");
}
