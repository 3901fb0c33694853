//! Resets a monster that has given up a fight to its state at spawn.

use bevy_ecs::prelude::*;
use glam::IVec2;

use super::{
    Cause, Combat, Fighter, UnitRef, buffs, effects, life,
    scheduler::{Scheduler, Timer},
};
use crate::{Actor, Tick, UnitId, actor::Change, unit::is_alive};

/// Schedules a monster's reset, which also moves it to `place_cm` if given.
pub(crate) fn reset_at(world: &mut World, unit: UnitId, due: Tick, place_cm: Option<IVec2>) {
    world.resource_mut::<Scheduler>().set_timer(due, unit, Timer::Reset(place_cm));
}

pub(super) fn reset(combat: &mut Combat, unit: UnitRef, place_cm: Option<IVec2>) {
    if !is_alive(combat.world, unit.entity) {
        return;
    }
    let tick = combat.clock.tick;
    let fighter = combat.fighter(unit).into_inner();
    fighter.streaks.clear();
    fighter.after_landing.clear();
    fighter.fought_at = None;
    fighter.reset_at = tick;
    for (summon, _) in std::mem::take(&mut fighter.summons) {
        combat.set_timer(tick, summon, Timer::Remove);
    }

    effects::interrupt(combat, unit);
    if let Some(mut actor) = combat.world.get_mut::<Actor>(unit.entity) {
        let cooling: Vec<_> = actor.cooldowns_left(tick).collect();
        cooling.into_iter().for_each(|(skill, _)| actor.set_cooldown(skill, tick));
    }
    buffs::strip(combat, unit, |_| true);
    life::restore_to_full(combat, unit);
    if let Some(place_cm) = place_cm {
        combat.announce(unit, Change::Place(place_cm), None);
    }
}

/// Whether a delayed row is cancelled, because its monster was reset after the row was scheduled.
pub(super) fn is_cancelled(combat: &Combat, cause: &Cause, reached_at: Tick) -> bool {
    let fighter = combat.entity(cause.source.credit).and_then(|entity| combat.world.get::<Fighter>(entity));
    fighter.is_some_and(|fighter| reached_at < fighter.reset_at)
}
