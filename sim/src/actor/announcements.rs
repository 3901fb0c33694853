//! Changes to a unit's movement, which wait until its player has received them.
//!
//! An announcement carries final numbers, starts in order, and lasts its full duration. Only movement waits: a cast or
//! flight that the change would stop becomes *void* at once. A void cast or flight continues, so that the client's
//! prediction stays right, but it has no effect.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{Controls, DISTANCE_CM_MAX, RADIUS_CM_RANGE};

use super::{
    Actor, CooldownCut, Course, EVERY_STEP, FlightEnd, Launch, NEVER, Referee, Stance, StepContext, StepEvent, flight,
    limits::{is_place, is_speed, is_tick},
};
use crate::{Body, Position, Solids, Speed, Tick, Walk};

/// At this limit the oldest announcement stops waiting, so that the owner's state fits in a datagram.
const ANNOUNCED_MAX: usize = 8;

pub(super) const STOPS_CASTS: Controls =
    Controls::STUN.with(Controls::SILENCE).with(Controls::FEAR).with(Controls::CHARM);
pub(super) const STOPS_LEAPS: Controls = Controls::STUN.with(Controls::ROOT).with(Controls::FEAR).with(Controls::CHARM);

/// What one buff does to its bearer's movement and casting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hindrance {
    pub controls: Controls,
    pub speed_permille: u16,
    /// Where it makes its bearer go, as a fear or a charm.
    pub forced_walk: Option<Walk>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Change {
    /// Starts or renews the hold with this key, for some steps or for ever.
    Hold {
        key: u32,
        hindrance: Hindrance,
        steps: Option<u32>,
    },
    Lift {
        key: u32,
    },
    /// Ends the cast that became void when this was announced.
    Interrupt,
    Launch(Launch),
    Die,
    Revive(IVec2),
    /// Puts it on the nearest free place to this, whatever is between.
    Place(IVec2),
    /// It rides another unit, until it is placed.
    Carry,
    /// The unit's row has been edited.
    Refit {
        speed: Speed,
        body: Body,
        is_solid: bool,
    },
    Cooldown(CooldownCut),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Announcement {
    pub change: Change,
    /// The tick whose snapshots first carry it.
    tick: Tick,
    /// The longest wait, in ticks and also in steps after `last_step`, so that holding back inputs cannot extend it.
    grace: u8,
    last_step_lag: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Hold {
    key: u32,
    pub hindrance: Hindrance,
    pub moves_again_at: Tick,
    /// The steps that the hold waited to start. Casting was blocked during them, so it returns this much sooner.
    waited: u8,
}

impl Announcement {
    pub(super) fn is_within_limits(&self) -> bool {
        let is_change_within = match self.change {
            Change::Launch(Launch {
                course: Course::Along { distance_cm, .. } | Course::Towards { distance_cm, .. },
                ..
            }) => distance_cm <= DISTANCE_CM_MAX,
            Change::Revive(at_cm) | Change::Place(at_cm) => is_place(at_cm),
            Change::Refit { speed, body, .. } => is_speed(speed) && RADIUS_CM_RANGE.contains(&body.radius_cm),
            Change::Hold { .. }
            | Change::Lift { .. }
            | Change::Interrupt
            | Change::Die
            | Change::Carry
            | Change::Cooldown(_) => true,
        };
        is_change_within && is_tick(self.tick)
    }

    /// The step at which it will start, if the player's news stays as old as it is.
    pub(super) fn expected_step(&self, last_step: Tick, heard_lag: u8) -> Tick {
        (self.tick + u64::from(heard_lag)).min(self.last_tick_of_grace() + 1).max(last_step + 1)
    }

    fn last_tick_of_grace(&self) -> Tick {
        self.tick + u64::from(self.grace)
    }

    fn stops(&self, controls: Controls) -> bool {
        match self.change {
            Change::Hold { hindrance, .. } => hindrance.controls.has_any(controls),
            change => change == Change::Die,
        }
    }

    fn key(&self) -> Option<u32> {
        if let Change::Hold { key, .. } | Change::Lift { key } = self.change { Some(key) } else { None }
    }
}

impl Actor {
    /// Announces a change in `tick`, when the unit has taken `last_step`. Gives the cast that it interrupts, if any.
    pub(crate) fn announce(&mut self, change: Change, tick: Tick, last_step: Tick, grace: u64) -> Option<super::Cast> {
        let last_step_lag = tick.saturating_sub(last_step).try_into().unwrap_or(u8::MAX);
        let new = Announcement { change, tick, grace: grace.try_into().unwrap_or(u8::MAX), last_step_lag };
        let is_placing = |it: &Announcement| matches!(it.change, Change::Place(_));
        self.announced.retain(|old| !(is_placing(old) && is_placing(&new)));
        // No snapshot of this tick has been sent yet, so only the last change to each hold matters.
        self.announced.retain(|old| old.tick != tick || new.key().is_none() || old.key() != new.key());
        if self.announced.len() >= ANNOUNCED_MAX {
            self.make_room(last_step + 1);
        }
        self.announced.push(new);
        self.wakes_at = EVERY_STEP;
        if matches!(change, Change::Place(_) | Change::Revive(_)) {
            self.placed_at = tick;
        }

        if let Some(flight) = self.flight.as_mut().filter(|flight| !flight.is_forced && new.stops(STOPS_LEAPS)) {
            flight.end = FlightEnd::Void;
        }
        let interrupts = change == Change::Interrupt || new.stops(STOPS_CASTS);
        let cast = self.cast.as_mut().filter(|cast| interrupts && cast.is_interruptible() && !cast.is_void)?;
        cast.is_void = true;
        Some(*cast)
    }

    /// Starts the oldest hold or cooldown at once, or drops the oldest launch or interrupt, which a newer one would soon replace.
    fn make_room(&mut self, step: Tick) {
        let can_go = |it: &Announcement| {
            it.key().is_some() || matches!(it.change, Change::Launch(_) | Change::Interrupt | Change::Cooldown(_))
        };
        if let Some(oldest) = self.announced.iter().position(can_go) {
            let announcement = self.announced.remove(oldest);
            self.change_timers(announcement, step);
        }
    }

    /// Whether a change with any of these controls is announced but has not started.
    pub(super) fn has_announced(&self, controls: Controls) -> bool {
        self.announced.iter().any(|announcement| announcement.stops(controls))
    }

    pub(super) fn is_overdue(&self, tick: Tick) -> bool {
        self.wakes_at == EVERY_STEP && self.announced.iter().any(|it| tick > it.last_tick_of_grace())
    }

    pub(crate) fn can_cast_at(&self, step: Tick) -> bool {
        let forbids = |hold: &Hold| step + u64::from(hold.waited) < hold.moves_again_at;
        !self.holds.iter().any(|hold| hold.hindrance.controls.has_any(STOPS_CASTS) && forbids(hold))
    }

    pub(super) fn start_announced<Barriers: Solids + ?Sized, Bodies: Solids + ?Sized>(
        &mut self,
        context: &mut StepContext<Barriers, Bodies, impl Referee>,
    ) {
        let moment = context.moment;
        let is_due = |it: &Announcement| {
            let steps_taken = moment.step + u64::from(it.last_step_lag);
            moment.heard >= it.tick || moment.tick.max(steps_taken) > it.last_tick_of_grace()
        };
        let due_count = self.announced.iter().rposition(is_due).map_or(0, |last| last + 1);
        for _ in 0..due_count {
            let announcement = self.announced.remove(0);
            self.start(announcement, context);
        }
    }

    fn start<Barriers: Solids + ?Sized, Bodies: Solids + ?Sized>(
        &mut self,
        announcement: Announcement,
        context: &mut StepContext<Barriers, Bodies, impl Referee>,
    ) {
        if announcement.stops(STOPS_CASTS) || announcement.change == Change::Interrupt {
            self.cast.take_if(|cast| cast.is_void && cast.is_interruptible());
        }
        if announcement.stops(STOPS_LEAPS) && self.flight.is_some_and(|flight| !flight.is_forced) {
            flight::land_nearby(self, context);
        }
        match announcement.change {
            Change::Hold { .. } | Change::Lift { .. } | Change::Cooldown(_) => {
                self.change_timers(announcement, context.moment.step)
            }
            Change::Interrupt => {}
            Change::Launch(launch) => flight::start(self, launch, context),
            Change::Die => {
                flight::abandon(self, context.referee);
                self.holds.clear();
                (self.is_dead, self.cast, self.queued) = (true, None, None);
            }
            Change::Revive(at_cm) => {
                (self.is_dead, context.motion.position) = (false, Position::at(at_cm));
                flight::land_nearby(self, context);
                context.referee.note(StepEvent::Revived);
            }
            Change::Place(at_cm) => {
                (self.is_carried, context.motion.position) = (false, Position::at(at_cm));
                if !self.is_dead {
                    flight::land_nearby(self, context);
                }
            }
            Change::Carry => {
                flight::abandon(self, context.referee);
                self.is_carried = true;
            }
            Change::Refit { speed, body, is_solid } => {
                let is_reshaped = context.motion.body != body || self.passes_bodies == is_solid;
                (self.base_speed, self.passes_bodies, context.motion.body) = (speed, !is_solid, body);
                if is_reshaped && self.stance() == Stance::Standing {
                    flight::land_nearby(self, context);
                }
            }
        }
    }

    /// Starts or lifts a hold, or cuts a cooldown.
    fn change_timers(&mut self, announcement: Announcement, step: Tick) {
        if let Change::Cooldown(cut) = announcement.change {
            self.cooldowns.cut(cut);
        }
        self.holds.retain(|hold| Some(hold.key) != announcement.key());
        if let Change::Hold { key, hindrance, steps } = announcement.change {
            let moves_again_at = steps.map_or(NEVER, |steps| step + u64::from(steps));
            let waited = step.saturating_sub(announcement.tick + 1).try_into().unwrap_or(u8::MAX);
            self.holds.push(Hold { key, hindrance, moves_again_at, waited });
        }
    }
}
