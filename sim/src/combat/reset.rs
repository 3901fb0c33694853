//! Resets a monster that has given up a fight to its state at spawn.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{
    Cause, Combat, Fighter, UnitRef, actions, buffs, respawn,
    scheduler::{Scheduler, Timer},
    unit_triggers,
};
use crate::{Actor, Parts, Tick, UnitId, actor::Change, unit::is_alive};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Reset {
    /// Where the monster is moved to.
    pub place_cm: Option<IVec2>,
    /// A monster resets as it gives up, and again when it is back. Only that runs `on_reset`, or it would undo it.
    pub is_back: bool,
}

pub(crate) fn reset_at(world: &mut World, unit: UnitId, due: Tick, reset: Reset) {
    world.part_mut::<Scheduler>().set_timer(due, unit, Timer::Reset(reset));
}

pub(super) fn reset(combat: &mut Combat, unit: UnitRef, Reset { place_cm, is_back }: Reset) {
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

    actions::interrupt(combat, unit);
    if let Some(mut actor) = combat.world.get_mut::<Actor>(unit.entity) {
        actor.cooldowns.end_all();
    }
    buffs::strip(combat, unit, |_| true);
    respawn::restore_to_full(combat, unit);
    if let Some(place_cm) = place_cm {
        combat.announce(unit, Change::Place(place_cm), None);
    }
    if is_back {
        unit_triggers::on_reset(combat, unit);
    }
}

/// Whether a delayed row is cancelled, because its monster was reset after the row was scheduled.
pub(super) fn is_cancelled(combat: &Combat, cause: &Cause, reached_at: Tick) -> bool {
    let fighter = combat.entity(cause.source.credit).and_then(|entity| combat.world.get::<Fighter>(entity));
    fighter.is_some_and(|fighter| reached_at < fighter.reset_at)
}
