//! Pacing a player's inputs: one step for each, none before its tick.
//!
//! An input is numbered with the tick that it is meant for. An early one waits, so a fast clock gains no speed.
//! A late one runs late and the backlog drains, so loss causes no correction and no lasting delay.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Clock, Facing, Input, Tick, UnitId, Walk};

/// How late an input may be and still run. After that, an empty step spends its number.
pub const BANK_MS: u32 = 600;
/// How early an input may be and still be kept.
pub const INPUT_LEAD_MS_MAX: u32 = 1000;
/// A backlog drains at this rate, which looks to others like a sprint and not a jump.
const STEPS_PER_TICK_MAX: usize = 3;

/// The inputs of a unit that a player controls.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Pilot {
    last_step: Tick,
    /// For the steps that follow the last, without a gap.
    waiting: SmallVec<[Input; 2]>,
}

impl Pilot {
    /// The number of the last step taken.
    pub fn last_step(&self) -> Tick {
        self.last_step
    }

    /// The number up to which no input is needed any more.
    pub fn last_received(&self) -> Tick {
        self.last_step + self.waiting.len() as u64
    }

    pub(crate) fn offer(&mut self, clock: Clock, step: Tick, input: Input) -> bool {
        let is_wanted = step == self.last_received() + 1 && step <= clock.tick + clock.ticks_in(INPUT_LEAD_MS_MAX);
        if is_wanted {
            self.waiting.push(input);
        }
        is_wanted
    }

    /// The inputs to run in this tick.
    #[inline]
    pub(super) fn take_due(&mut self, tick: Tick, bank_ticks: u64, facing: Facing) -> impl Iterator<Item = Input> {
        let next = move || {
            let owed_steps = tick.saturating_sub(self.last_step);
            let input = if owed_steps > 0 && !self.waiting.is_empty() {
                self.waiting.remove(0)
            } else if owed_steps > bank_ticks {
                Input { walk: Walk::Stay, facing }
            } else {
                return None;
            };
            self.last_step += 1;
            Some(input)
        };
        std::iter::from_fn(next).take(STEPS_PER_TICK_MAX)
    }
}

/// The units that have a [`Pilot`], in order of id.
#[derive(Resource, Default)]
pub(crate) struct Pilots(Vec<(UnitId, Entity)>);

impl Pilots {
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

    pub fn in_order(&self) -> impl Iterator<Item = Entity> {
        self.0.iter().map(|(_, entity)| *entity)
    }

    fn find(&self, unit: UnitId) -> Result<usize, usize> {
        self.0.binary_search_by_key(&unit, |(unit, _)| *unit)
    }
}

pub(crate) fn possess(world: &mut World, unit: UnitId, entity: Entity) {
    let last_step = world.resource::<Clock>().tick;
    world.entity_mut(entity).insert(Pilot { last_step, waiting: SmallVec::new() });
    world.resource_mut::<Pilots>().insert(unit, entity);
}
