//! Health and mana, dying and coming back.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_data::{Controls, GroupId};

use super::{Cause, Combat, Died, Hit, UnitRef, buffs, cause::Source, healing, scheduler::Timer};
use crate::{
    Arrived, Body, Clock, Damaged, Health, InputQueue, Killed, Kind, Mana, MaxHealth, MaxMana, Side, Summoner, Team,
    Tick, UnitId,
    actor::{self, Change},
    mind::{self, Mind},
    release_control,
    scripting::emit,
    unit,
};

/// On a dead unit that is to come back.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Respawning {
    /// The tick at which it does.
    pub at: Tick,
}

/// The units whose health ran out in this tick, each with the source of the last hit. They die together, after everyone
/// has acted.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct Dying(Vec<(UnitId, Source)>);

pub(super) fn settle_deaths(world: &mut World) {
    let mut dying = std::mem::take(&mut world.resource_mut::<Dying>().0);
    let tick = world.resource::<Clock>().tick;
    let combat = &mut Combat::new(world, tick);
    // A game's own systems may have added heals since the effects ran.
    healing::run_pending(combat);
    for (unit, source) in dying.drain(..) {
        if let Some(unit) = combat.present(unit) {
            die(combat, unit, source);
        }
    }
    world.resource_mut::<Dying>().0 = dying;
}

/// Deals damage, to shields first. Returns the health that the unit lost.
pub(super) fn damage(combat: &mut Combat, cause: &Cause, group: Option<GroupId>, unit: UnitRef, points: u32) -> u32 {
    if combat.controls(unit).has_any(Controls::INVULNERABLE) {
        return 0;
    }
    let mut left = points;
    for shield in combat.fighter(unit).held.iter_mut().filter_map(|held| held.shield.as_mut()) {
        let taken = left.min(*shield);
        (*shield, left) = (*shield - taken, left - taken);
    }
    let absorbed = Some(points - left).filter(|&absorbed| absorbed > 0);
    let mut health = combat.world.get_mut::<Health>(unit.entity).expect("it is living");
    let amount = left.min(health.0);
    health.0 -= amount;
    if health.0 == 0 {
        combat.world.resource_mut::<Dying>().0.push((unit.id, cause.source));
    }

    let Source { caster, skill, .. } = cause.source;
    combat.tell(unit.id, unit.at_cm, Hit { from: caster, to: unit.id, group, skill, is_heal: false, amount, absorbed });
    if points > 0 {
        let by = cause.source.credit;
        let absorbed = absorbed.unwrap_or(0);
        emit(combat.world, "", || Damaged { unit: unit.id, by, skill, amount, absorbed });
    }
    if combat.side(unit) != cause.source.side {
        for party in [Some(unit), combat.present(cause.source.credit)].into_iter().flatten() {
            combat.fighter(party).fought_at = Some(combat.clock.tick);
        }
        if mind::are_any(combat.world)
            && let Some(attacker) = combat.entity(caster)
        {
            mind::note_damage_dealt(combat.world, attacker);
        }
    }
    provoke(combat, cause, unit, points);
    if !cause.is_reaction && points > 0 {
        buffs::run_reactions(combat, caster, unit.id, amount, |row| row.on_hit);
        buffs::run_reactions(combat, unit.id, caster, amount, |row| row.on_hurt);
    }
    if absorbed.is_some() {
        buffs::refresh(combat, unit);
        buffs::end(combat, unit, |held| held.shield == Some(0));
    }
    amount
}

/// Tells monsters and pets that an enemy has attacked a unit.
pub(super) fn provoke(combat: &mut Combat, cause: &Cause, unit: UnitRef, threat: u32) {
    if mind::are_any(combat.world) && combat.side(unit) != cause.source.side {
        mind::provoke(combat.world, unit.id, cause.source.caster, threat);
    }
}

/// Whether a unit died before this tick. One whose health has only just run out still acts.
pub(super) fn has_died(combat: &Combat, unit: UnitRef) -> bool {
    !unit::is_alive(combat.world, unit.entity)
        && combat.world.resource::<Dying>().0.iter().all(|&(dying, _)| dying != unit.id)
}

/// Sets the mana regeneration timer, unless the unit's mana is full or the timer is already set.
pub(super) fn regain_mana_later(combat: &mut Combat, unit: UnitRef) {
    let entity = combat.world.entity(unit.entity);
    let is_short = entity.get::<Mana>().zip(entity.get::<MaxMana>()).is_some_and(|(mana, full)| mana.0 < full.0);
    let regains = is_short && combat.row_of(unit, |row| row.mana_per_s) > 0;
    if regains && !std::mem::replace(&mut combat.fighter(unit).is_regaining_mana, true) {
        combat.set_timer(combat.clock.tick + u64::from(combat.clock.hz), unit.id, Timer::RegainMana);
    }
}

pub(super) fn regain_mana(combat: &mut Combat, unit: UnitRef) {
    let gain = combat.row_of(unit, |row| row.mana_per_s);
    let mut entity = combat.world.entity_mut(unit.entity);
    if let Ok((mut mana, full)) = entity.get_components_mut::<(&mut Mana, &MaxMana)>() {
        mana.0 = mana.0.saturating_add(gain).min(full.0);
    }
    combat.fighter(unit).is_regaining_mana = false;
    regain_mana_later(combat, unit);
}

fn die(combat: &mut Combat, unit: UnitRef, blow: Source) {
    release_control(combat.world, unit.id);
    mind::forget(combat.world, unit.entity);
    let victim = combat.world.entity(unit.entity);
    if let (Some(&Kind(kind)), Some(side)) = (victim.get(), Side::of_entity(victim)) {
        let (at_cm, killer, blow_side) = (unit.at_cm, blow.credit, blow.side);
        emit(combat.world, "", || Killed { unit: unit.id, kind, side, at_cm, killer, blow_side });
    }
    // `Change::Die` ends all holds, so they need no announcements of their own.
    combat.fighter(unit).held.clear();
    buffs::refresh(combat, unit);
    combat.announce(unit, Change::Die, None);
    let died = Died { unit: unit.id, killer: blow.credit, skill: blow.skill };
    combat.tell(unit.id, unit.at_cm, died);
    emit(combat.world, "", || died);
    if combat.world.get::<Summoner>(unit.entity).is_some() {
        combat.set_timer(combat.clock.tick + u64::from(combat.clock.hz), unit.id, Timer::Remove);
    } else if let Some(respawn_ms) = combat.row_of(unit, |row| row.respawn_ms) {
        respawn_at(combat, unit, combat.clock.tick + combat.clock.ticks_in(respawn_ms));
    }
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
pub(super) fn respawn(combat: &mut Combat, unit: UnitRef) {
    let entity = combat.world.entity(unit.entity);
    let (team, Some(&body)) = (entity.get::<Team>().cloned(), entity.get::<Body>()) else { return };
    let home_cm = entity.get::<Mind>().filter(|_| !entity.contains::<InputQueue>()).map(|mind| mind.home_cm);
    match unit::start_place(combat.world, home_cm, team.as_ref().map(|team| &*team.0), body) {
        Some(at_cm) => combat.announce(unit, Change::Revive(at_cm), None),
        None => respawn_at(combat, unit, combat.clock.tick + u64::from(combat.clock.hz)),
    }
}

pub(super) fn revive(combat: &mut Combat, unit: UnitRef) {
    combat.world.entity_mut(unit.entity).remove::<Respawning>();
    restore_to_full(combat, unit);
    combat.tell(unit.id, unit.at_cm, Arrived(unit.id));
}

/// Gives a unit that holds no buffs the health, mana and buffs that it was born with.
pub(super) fn restore_to_full(combat: &mut Combat, unit: UnitRef) {
    let mut entity = combat.world.entity_mut(unit.entity);
    if let Ok((mut health, full_health, mut mana, full_mana)) =
        entity.get_components_mut::<(&mut Health, &MaxHealth, &mut Mana, &MaxMana)>()
    {
        health.set_if_neq(Health(full_health.0));
        mana.set_if_neq(Mana(full_mana.0));
    }
    buffs::give_birth_buffs(combat, unit.id);
}
