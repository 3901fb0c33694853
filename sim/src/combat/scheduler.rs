//! Timers and delayed effects. They cost nothing until they are due.

use std::collections::{BTreeMap, VecDeque};

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tickwright_data::GroupId;

use super::{
    Cause, Combat, buffs, effects, life,
    projectiles::{self, Shot},
    reset,
};
use crate::{Tick, UnitId};

/// Effects that may be waiting at once. More are dropped.
const DELAYED_EFFECTS_MAX: usize = 262_144;
/// An effect that overload has delayed this long is dropped, so that the backlog ends soon after the overload.
const EFFECT_LATENESS_MS_MAX: u32 = 1000;

#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct Scheduler {
    /// These are cheap, and always run on time.
    timers: Queue<(UnitId, Timer)>,
    /// These run within the tick's limit on effects.
    delayed: Queue<(Cause, DelayedEffect)>,
    pub last_shot: u16,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Timer {
    /// The buff with this key may pulse or end.
    Buff(u32),
    RegainMana,
    Respawn,
    /// Resets a monster that has given up its fight, and moves it to the position if there is one.
    Reset(Option<IVec2>),
    Remove,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum DelayedEffect {
    Group(GroupId),
    /// A delayed or repeating row. `run` counts its runs from 1, and `reached_at` is the tick at which its group ran.
    Row {
        group: GroupId,
        row: u8,
        run: u32,
        reached_at: Tick,
    },
    /// A homing projectile reaches its target.
    Arrival {
        then: GroupId,
    },
    /// An aimed projectile flies on.
    Shot(Shot),
}

/// By tick, and then in the order added.
#[derive(Serialize, Deserialize)]
struct Queue<T> {
    by_tick: BTreeMap<Tick, VecDeque<T>>,
    count: usize,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { by_tick: BTreeMap::new(), count: 0 }
    }
}

impl<T> Queue<T> {
    fn push(&mut self, due: Tick, item: T) {
        self.count += 1;
        self.by_tick.entry(due).or_default().push_back(item);
    }

    fn pop_due(&mut self, tick: Tick) -> Option<(Tick, T)> {
        let mut earliest = self.by_tick.first_entry().filter(|earliest| *earliest.key() <= tick)?;
        let found = (*earliest.key(), earliest.get_mut().pop_front()?);
        if earliest.get().is_empty() {
            earliest.remove();
        }
        self.count -= 1;
        Some(found)
    }
}

impl Scheduler {
    pub fn causes(&self) -> impl Iterator<Item = &Cause> {
        self.delayed.by_tick.values().flatten().map(|(cause, _)| cause)
    }

    pub fn set_timer(&mut self, due: Tick, unit: UnitId, timer: Timer) {
        self.timers.push(due, (unit, timer));
    }
}

/// Schedules the removal of a unit or barrier.
pub(crate) fn remove_at(world: &mut World, unit: UnitId, due: Tick) {
    world.resource_mut::<Scheduler>().set_timer(due, unit, Timer::Remove);
}

pub(super) fn defer(combat: &mut Combat, due: Tick, cause: Cause, effect: DelayedEffect) {
    let delayed = &mut combat.world.resource_mut::<Scheduler>().into_inner().delayed;
    if delayed.count < DELAYED_EFFECTS_MAX {
        delayed.push(due, (cause, effect));
    }
}

pub(super) fn run_due(combat: &mut Combat) {
    let tick = combat.clock.tick;
    let mut leaving = SmallVec::<[UnitId; 16]>::new();
    while let Some((_, (unit, timer))) = combat.world.resource_mut::<Scheduler>().timers.pop_due(tick) {
        let Some(unit) = combat.present(unit) else { continue };
        match timer {
            Timer::Buff(key) => buffs::on_timer(combat, unit, key),
            Timer::RegainMana => life::regain_mana(combat, unit),
            Timer::Respawn => life::respawn(combat, unit),
            Timer::Reset(place_cm) => reset::reset(combat, unit, place_cm),
            Timer::Remove => leaving.push(unit.id),
        }
    }
    // Removals come last, so that a summon still runs a pulse due in its final tick. A unit may be listed twice.
    for unit in leaving {
        _ = crate::unit::remove(combat.world, unit);
    }
    while combat.tick_budget > 0
        && let Some((due, (cause, effect))) = combat.world.resource_mut::<Scheduler>().delayed.pop_due(tick)
    {
        if due + combat.clock.ticks_in(EFFECT_LATENESS_MS_MAX) >= tick {
            combat.with_new_budget(|combat| run_delayed(combat, cause, effect));
        }
    }
}

fn run_delayed(combat: &mut Combat, cause: Cause, effect: DelayedEffect) {
    match effect {
        DelayedEffect::Group(group) => effects::run_group(combat, cause, group),
        DelayedEffect::Row { group, row, run, reached_at } => {
            effects::repeat_row(combat, cause, (group, row), run, reached_at)
        }
        DelayedEffect::Arrival { then } => projectiles::arrive(combat, cause, then),
        DelayedEffect::Shot(shot) => projectiles::advance(combat, cause, shot),
    }
}
