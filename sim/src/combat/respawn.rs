//! How a dead unit comes back: at a start after its `respawn_ms`, or where it lies through `revive`.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::EffectRow;

use super::{Cause, Combat, Effect, UnitRef, buffs, flights, mana, scheduler::Timer, unit_triggers};
use crate::{
    Actor, Arrived, Body, Clock, FlightEnd, Health, InputQueue, MaxHealth, Summoner, Team, Tick, UnitId,
    actor::{self, Change},
    mind::Mind,
    unit,
};

/// On a dead unit that is to come back.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Respawning {
    /// The tick at which it does.
    pub at: Tick,
}

/// A return to life that has been announced.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Revival {
    Respawn,
    /// The row's `then` waits under the ticket.
    ByRow {
        health: Option<u32>,
        ticket: u32,
    },
}

/// Sets the timer of a unit that has just died: for its respawn or, for a summon, for the removal of its corpse.
pub(super) fn schedule(combat: &mut Combat, unit: UnitRef) {
    if combat.world.get::<Summoner>(unit.entity).is_some() {
        combat.set_timer(combat.clock.tick + u64::from(combat.clock.hz), unit.id, Timer::RemoveCorpse);
    } else if let Some(respawn_ms) = combat.row_of(unit, |row| row.respawn_ms) {
        respawn_at(combat, unit, combat.clock.tick + combat.clock.ticks_in(respawn_ms));
    }
}

/// Whether a unit is dead, and its return has not been announced.
pub(super) fn is_corpse(combat: &mut Combat, unit: UnitRef) -> bool {
    !unit::is_alive(combat.world, unit.entity) && combat.fighter(unit).revival.is_none()
}

/// Makes a unit that has just been spawned between two ticks dead, without an event, and respawns it after a wait.
pub(super) fn start_dead(combat: &mut Combat, unit: UnitId, wait_ms: u64) {
    let Some(unit) = combat.present(unit) else { return };
    buffs::strip(combat, unit, |_| true);
    combat.world.entity_mut(unit.entity).insert(Health(0));
    // Announced for the last tick and without grace, so the death starts at the unit's first step.
    let last_tick = combat.world.resource::<Clock>().tick;
    actor::announce(combat.world, (unit.id, unit.entity), Change::Die, last_tick, 0);
    respawn_at(combat, unit, combat.clock.tick + combat.clock.ticks_in(wait_ms));
}

fn respawn_at(combat: &mut Combat, unit: UnitRef, at: Tick) {
    combat.world.entity_mut(unit.entity).insert(Respawning { at });
    combat.set_timer(at, unit.id, Timer::Respawn);
}

/// Announces the respawn place. The unit revives in the step that moves it there.
pub(super) fn on_timer(combat: &mut Combat, unit: UnitRef) {
    // The timer is stale if the unit has been revived since it was set.
    let is_due = combat.world.get(unit.entity).is_some_and(|&Respawning { at }| at <= combat.clock.tick);
    if !is_due || !is_corpse(combat, unit) {
        return;
    }
    let entity = combat.world.entity(unit.entity);
    let home_cm = entity.get::<Mind>().filter(|_| !entity.contains::<InputQueue>()).map(|mind| mind.home_cm);
    let (team, body) = (entity.get::<Team>().cloned(), *entity.get::<Body>().expect("a fighter has a body"));
    let is_solid = entity.get::<Actor>().is_some_and(Actor::is_blocked_by_bodies);
    match unit::start_place(combat.world, home_cm, team.as_ref().map(|team| &*team.0), body, is_solid) {
        Some(at_cm) => announce(combat, unit, at_cm, Revival::Respawn),
        None => respawn_at(combat, unit, combat.clock.tick + u64::from(combat.clock.hz)),
    }
}

/// The `revive` effect. Without `health`, the unit gets all of it.
pub(super) fn revive(
    combat: &mut Combat,
    cause: &Cause,
    row: &EffectRow,
    effect: Effect,
    unit: UnitRef,
    health: Option<u32>,
) {
    let ticket = combat.fighter(unit).new_key();
    if is_corpse(combat, unit) {
        // If another unit stands there by then, the landing finds a place beside it.
        announce(combat, unit, unit.at_cm, Revival::ByRow { health, ticket });
        flights::await_landing(combat, unit, ticket, Cause { target: Some(unit.id), ..*cause }, row.then);
        if row.area.is_none() {
            combat.tell(unit.id, unit.at_cm, effect);
        }
    }
}

fn announce(combat: &mut Combat, unit: UnitRef, at_cm: IVec2, revival: Revival) {
    combat.fighter(unit).revival = Some(revival);
    combat.announce(unit, Change::Revive(at_cm), None);
}

/// Brings a unit to life, in the step at which its announced return has started.
pub(super) fn finish(combat: &mut Combat, unit: UnitRef) {
    combat.world.entity_mut(unit.entity).remove::<Respawning>();
    combat.fighter(unit).is_consumed = false;
    restore_to_full(combat, unit);
    combat.tell(unit.id, unit.at_cm, Arrived(unit.id));
    if let Some(Revival::ByRow { health, ticket }) = combat.fighter(unit).revival.take() {
        let mut held = combat.world.get_mut::<Health>(unit.entity).expect("a fighter has health");
        held.0 = health.map_or(held.0, |health| health.clamp(1, held.0));
        flights::land(combat, unit, ticket, FlightEnd::Arrived);
    } else {
        unit_triggers::on_spawn(combat, unit);
    }
}

/// Gives a unit that holds no buffs the health, mana, resources and buffs that it was born with.
pub(super) fn restore_to_full(combat: &mut Combat, unit: UnitRef) {
    if let Ok((mut health, full)) =
        combat.world.entity_mut(unit.entity).get_components_mut::<(&mut Health, &MaxHealth)>()
    {
        health.set_if_neq(Health(full.0));
    }
    mana::restore(combat, unit);
    buffs::give_birth_buffs(combat, unit.id);
}
