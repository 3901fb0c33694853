//! Timers and delayed effects. They cost nothing until they are due.

use std::collections::{BTreeMap, VecDeque};

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tickwright_data::GroupId;

use super::{
    Cause, Combat, buffs,
    effects::{self, Repetition},
    hit_lists::{HitList, HitLists},
    mana,
    projectiles::{
        self, Shot,
        homing::{self, Homing},
        screens::Screens,
    },
    reset::{self, Reset},
    respawn, touch, unit_triggers,
};
use crate::{Parts, Tick, UnitId};

/// Effects that may be waiting at once. More are dropped.
const DELAYED_EFFECTS_MAX: usize = 262_144;
/// An effect that overload has delayed this long is dropped, so that the backlog ends soon after the overload.
const EFFECT_LATENESS_MS_MAX: u32 = 1000;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Scheduler {
    /// These are cheap, and always run on time.
    timers: Queue<(UnitId, Timer)>,
    /// These run within the tick's limit on effects.
    delayed: Queue<(Cause, DelayedEffect)>,
    pub(super) last_shot: u16,
    pub(super) hit_lists: HitLists,
    pub(super) screens: Screens,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Timer {
    /// The buff with this key may pulse or end.
    Buff(u32),
    RegainMana,
    Respawn,
    Reset(Reset),
    Remove,
    /// Removes a dead summon, unless it has been revived.
    RemoveCorpse,
    /// Runs a new unit's `on_spawn`, now that it is complete.
    Spawned,
    Touch,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum DelayedEffect {
    Group(GroupId),
    Row(Repetition),
    /// A homing projectile flies on, or reaches its target.
    Homing(Homing),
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
    pub(super) fn causes(&self) -> impl Iterator<Item = &Cause> {
        self.delayed.by_tick.values().flatten().map(|(cause, _)| cause)
    }

    /// The lists of the units that piercing projectiles have passed through.
    pub(super) fn pierced_lists(&self) -> impl Iterator<Item = HitList> {
        let effects = self.delayed.by_tick.values().flatten().map(|(_, effect)| effect);
        effects.filter_map(|effect| if let DelayedEffect::Shot(shot) = effect { shot.pierced } else { None })
    }

    pub(super) fn next_due(&self) -> Option<Tick> {
        self.timers.by_tick.keys().take(1).chain(self.delayed.by_tick.keys().take(1)).min().copied()
    }

    pub(super) fn set_timer(&mut self, due: Tick, unit: UnitId, timer: Timer) {
        self.timers.push(due, (unit, timer));
    }
}

/// Schedules the removal of a unit or barrier.
pub(crate) fn remove_at(world: &mut World, unit: UnitId, due: Tick) {
    world.part_mut::<Scheduler>().set_timer(due, unit, Timer::Remove);
}

pub(super) fn defer(combat: &mut Combat, due: Tick, cause: Cause, effect: DelayedEffect) {
    let delayed = &mut combat.world.part_mut::<Scheduler>().delayed;
    if delayed.count < DELAYED_EFFECTS_MAX {
        delayed.push(due, (cause, effect));
    }
}

pub(super) fn run_due(combat: &mut Combat) {
    let tick = combat.clock.tick;
    let [mut leaving, mut spawned] = [(); 2].map(|()| SmallVec::<[UnitId; 16]>::new());
    while let Some((_, (unit, timer))) = combat.world.part_mut::<Scheduler>().timers.pop_due(tick) {
        let Some(unit) = combat.present(unit) else { continue };
        match timer {
            Timer::Buff(key) => buffs::on_timer(combat, unit, key),
            Timer::RegainMana => mana::on_timer(combat, unit),
            Timer::Respawn => respawn::on_timer(combat, unit),
            Timer::Reset(reset) => reset::reset(combat, unit, reset),
            Timer::Touch => touch::on_timer(combat, unit),
            Timer::Spawned => spawned.push(unit.id),
            Timer::RemoveCorpse if respawn::is_corpse(combat, unit) => leaving.push(unit.id),
            Timer::Remove => leaving.push(unit.id),
            Timer::RemoveCorpse => {}
        }
    }
    // Removals come last, so that a summon still runs a pulse due in its final tick. A unit may be listed twice.
    for unit in leaving {
        _ = crate::unit::remove(combat.world, unit);
    }
    // A summon that was over the limit has left by now, so summons that summon cannot multiply.
    for unit in spawned {
        combat.living(unit).into_iter().for_each(|unit| unit_triggers::on_spawn(combat, unit));
    }
    while combat.tick_budget > 0
        && let Some((due, (cause, effect))) = combat.world.part_mut::<Scheduler>().delayed.pop_due(tick)
    {
        if due + combat.clock.ticks_in(EFFECT_LATENESS_MS_MAX) >= tick {
            combat.with_new_budget(|combat| run_delayed(combat, cause, effect));
        }
    }
}

fn run_delayed(combat: &mut Combat, cause: Cause, effect: DelayedEffect) {
    match effect {
        DelayedEffect::Group(group) => effects::run_group(combat, cause, group),
        DelayedEffect::Row(repetition) => effects::repeat_row(combat, cause, repetition),
        DelayedEffect::Homing(flight) => homing::advance(combat, cause, flight),
        DelayedEffect::Shot(shot) => projectiles::advance(combat, cause, shot),
    }
}
