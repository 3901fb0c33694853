//! Damage and death.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_data::{Controls, GroupId};

use super::{
    Cause, Combat, Died, Fighter, Hit, UnitRef, buffs, cause::Source, evasion, healing, mana, respawn, unit_triggers,
};
use crate::{
    Clock, Damaged, Health, Killed, Kind, Parts, Side, UnitId, actor::Change, mind, release_control, scripting::emit,
    unit,
};

/// The units whose health ran out in this tick, each with the source of the last hit. They die together, after everyone
/// has acted.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Dying(pub(super) Vec<(UnitId, Source)>);

pub(super) fn settle_deaths(world: &mut World) {
    let tick = world.resource::<Clock>().tick;
    let combat = &mut Combat::new(world, tick);
    // A game's own systems may have added heals since the effects ran.
    healing::run_pending(combat);
    // What a death sets off can kill more units.
    while !combat.world.part::<Dying>().0.is_empty() {
        let dying = std::mem::take(&mut combat.world.part_mut::<Dying>().0);
        let mut deaths = Vec::new();
        for (unit, blow) in dying {
            let Some(unit) = combat.present(unit) else { continue };
            deaths.push((unit, blow, buffs::groups_on_death(combat, unit)));
            die(combat, unit, blow);
        }
        for (unit, blow, groups) in deaths {
            buffs::run_as_appliers(combat, unit, groups);
            unit_triggers::on_death(combat, unit, blow.credit);
            if combat.is_enemy(blow, unit) {
                buffs::react_to_kill(combat, blow.credit, unit);
            }
        }
        healing::run_pending(combat);
    }
}

/// Deals damage, to shields first. Returns the health that the unit lost.
pub(super) fn damage(combat: &mut Combat, cause: &Cause, group: Option<GroupId>, unit: UnitRef, points: u32) -> u32 {
    let controls = combat.controls(unit);
    if controls.has_any(Controls::INVULNERABLE) {
        return 0;
    }
    let mut left = points;
    for shield in combat.fighter(unit).held.iter_mut().filter_map(|held| held.shield.as_mut()) {
        let taken = left.min(*shield);
        (*shield, left) = (*shield - taken, left - taken);
    }
    let absorbed = points - left;
    let amount = take_health(combat, cause.source, unit, left, controls.has_any(Controls::UNDYING).into());
    report_hit(combat, cause, group, unit, (points, amount, absorbed));
    if points > 0 {
        buffs::react_to_damage(combat, cause, unit, amount);
    }
    if absorbed > 0 {
        buffs::refresh(combat, unit);
        buffs::end(combat, unit, |held| held.shield == Some(0));
    }
    amount
}

/// Takes all of a unit's health. A unit that kills itself, as a used pickup does, shows no hit.
pub(super) fn kill(combat: &mut Combat, cause: &Cause, group: Option<GroupId>, unit: UnitRef) {
    let amount = take_health(combat, cause.source, unit, u32::MAX, 0);
    if unit.id != cause.source.caster {
        report_hit(combat, cause, group, unit, (amount, amount, 0));
    }
}

/// Takes up to `points`, but leaves `spared_points`. Returns what it took.
fn take_health(combat: &mut Combat, source: Source, unit: UnitRef, points: u32, spared_points: u32) -> u32 {
    let mut health = combat.world.get_mut::<Health>(unit.entity).expect("it is living");
    let amount = points.min(health.0 - spared_points);
    health.0 -= amount;
    if health.0 == 0 {
        combat.world.part_mut::<Dying>().0.push((unit.id, source));
    }
    amount
}

/// Tells clients, handlers and monsters of a hit of `points`, which took `amount` from health and `absorbed` from shields.
fn report_hit(
    combat: &mut Combat,
    cause: &Cause,
    group: Option<GroupId>,
    unit: UnitRef,
    (points, amount, absorbed): (u32, u32, u32),
) {
    let Source { caster, credit, skill, .. } = cause.source;
    let shielded = Some(absorbed).filter(|&points| points > 0);
    let hit = Hit { from: caster, to: unit.id, group, skill, is_heal: false, amount, absorbed: shielded };
    combat.tell(unit.id, unit.at_cm, hit);
    if points > 0 {
        emit(combat.world, "", || Damaged { unit: unit.id, by: credit, skill, amount, absorbed });
    }
    if !combat.is_enemy(cause.source, unit) {
        return;
    }
    for party in [Some(unit), combat.present(credit)].into_iter().flatten() {
        combat.fighter(party).fought_at = Some(combat.clock.tick);
        mana::note_fight(combat, party);
    }
    if mind::are_any(combat.world)
        && let Some(attacker) = combat.entity(caster)
    {
        mind::note_damage_dealt(combat.world, attacker);
    }
    provoke(combat, cause, unit, points);
}

/// Tells monsters and pets that an enemy has attacked a unit.
pub(super) fn provoke(combat: &mut Combat, cause: &Cause, unit: UnitRef, threat: u32) {
    if mind::are_any(combat.world) && combat.is_enemy(cause.source, unit) {
        mind::provoke(combat.world, unit.id, evasion::attacker_of(combat, cause.source), threat);
    }
}

/// Whether a unit died before this tick. One whose health has only just run out still acts.
pub(super) fn has_died(combat: &Combat, unit: UnitRef) -> bool {
    !unit::is_alive(combat.world, unit.entity)
        && combat.world.part::<Dying>().0.iter().all(|&(dying, _)| dying != unit.id)
}

pub(super) fn is_usable_corpse(combat: &Combat, unit: UnitRef) -> bool {
    has_died(combat, unit) && combat.world.get::<Fighter>(unit.entity).is_some_and(|fighter| !fighter.is_consumed)
}

fn die(combat: &mut Combat, unit: UnitRef, blow: Source) {
    release_control(combat.world, unit.id);
    mind::forget(combat.world, unit.entity);
    let victim = combat.world.entity(unit.entity);
    if let (Some(&Kind(kind)), Some(side)) = (victim.get(), Side::of_entity(victim)) {
        let (at_cm, killer, blow_side) = (unit.at_cm, blow.credit, blow.allegiance.side);
        emit(combat.world, "", || Killed { unit: unit.id, kind, side, at_cm, killer, blow_side });
    }
    // `Change::Die` ends all holds, so they need no announcements of their own.
    combat.fighter(unit).held.clear();
    buffs::refresh(combat, unit);
    combat.announce(unit, Change::Die, None);
    let died = Died { unit: unit.id, killer: blow.credit, skill: blow.skill };
    combat.tell(unit.id, unit.at_cm, died);
    emit(combat.world, "", || died);
    respawn::schedule(combat, unit);
}
