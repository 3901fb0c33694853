//! Pacing a player's inputs: one step for each, none before its tick.
//!
//! An input is numbered with the tick that it is meant for. An early one waits, so a fast clock gains no speed.
//! A late one runs late and the backlog drains, so loss causes no correction and no lasting delay.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Actor, Clock, Drift, Facing, Input, Parts, Tick, UnitId, Walk};

/// How late an input may be and still run. After that, an empty input is used for its step.
pub const BANK_MS: u32 = 600;
/// How early an input may be and still be kept.
pub const INPUT_LEAD_MS_MAX: u32 = 1000;
/// A backlog drains at this rate, which looks to others like a sprint and not a jump.
pub(super) const STEPS_PER_TICK_MAX: usize = 3;

/// The inputs of a unit that a player controls.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
pub struct InputQueue {
    last_step: Tick,
    /// The inputs for the steps after `last_step`, without gaps.
    waiting: SmallVec<[Input; 1]>,
    /// A deadline has passed with no input, and none has come since.
    is_silent: bool,
    /// How the last step walked, which is how provisional steps do.
    pub(super) last_walk: Walk,
    pub(super) last_input: LastInput,
}

/// What forecasts need of the last input.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct LastInput {
    pub walk: Walk,
    pub heard_lag: u8,
}

impl InputQueue {
    /// The number of the last step taken.
    pub fn last_step(&self) -> Tick {
        self.last_step
    }

    /// The number up to which no input is needed any more.
    pub fn last_received(&self) -> Tick {
        self.last_step + self.waiting.len() as u64
    }

    #[inline]
    pub(crate) fn offer(&mut self, clock: Clock, step: Tick, input: Input) -> bool {
        let is_wanted = step == self.last_received() + 1 && step <= clock.tick + clock.ticks_in(INPUT_LEAD_MS_MAX);
        if is_wanted {
            self.waiting.push(input);
        }
        is_wanted
    }

    /// The next step's number and input, if one is to be taken in this tick.
    #[inline]
    pub(super) fn take_due(
        &mut self,
        tick: Tick,
        bank_ticks: u64,
        actor: &Actor,
        facing: Facing,
    ) -> Option<(Tick, Input)> {
        let owed_steps = tick.checked_sub(self.last_step).filter(|&owed| owed > 0)?;
        let input = if self.waiting.is_empty() {
            self.is_silent |= actor.is_overdue(tick);
            // Announcements and flights of a silent player run at once, without waiting `BANK_MS` for inputs.
            let must_step = owed_steps > bank_ticks || self.is_silent && actor.is_under_way();
            must_step.then_some(Input { facing, heard_lag: u8::MAX, ..Input::default() })?
        } else {
            self.is_silent = false;
            self.waiting.remove(0)
        };
        self.last_step += 1;
        self.last_input = LastInput { walk: input.walk, heard_lag: input.heard_lag };
        Some((self.last_step, input))
    }
}

/// The units that take steps, in order of id: those with an [`InputQueue`], and others while something moves them.
#[derive(Default)]
pub(crate) struct Movers(pub(super) Vec<(UnitId, Entity)>);

impl Movers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn insert(&mut self, unit: UnitId, entity: Entity) {
        if let Err(place) = self.find(unit) {
            self.0.insert(place, (unit, entity));
        }
    }

    pub fn remove(&mut self, unit: UnitId) {
        if let Ok(place) = self.find(unit) {
            self.0.remove(place);
        }
    }

    fn find(&self, unit: UnitId) -> Result<usize, usize> {
        self.0.binary_search_by_key(&unit, |(unit, _)| *unit)
    }
}

pub(crate) fn possess(world: &mut World, unit: UnitId, entity: Entity) -> Option<UnitId> {
    world.get::<Actor>(entity)?;
    let last_step = world.resource::<Clock>().tick;
    let input_queue = InputQueue { last_step, ..InputQueue::default() };
    crate::sleep::wake(world, entity);
    crate::mind::forget(world, entity);
    world.entity_mut(entity).insert((input_queue, Drift::default(), crate::Watched(true)));
    world.part_mut::<Movers>().insert(unit, entity);
    Some(unit)
}
