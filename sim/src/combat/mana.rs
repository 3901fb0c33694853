//! Mana and the other resources: gaining and losing them, by effects and with time.

use tickwright_data::{ResourceId, ResourceRow, Tables, UnitRow};

use super::{Combat, UnitRef, is_fighting, scheduler::Timer};
use crate::{Editions, Mana, MaxMana, Pool, Pools, unit::add_within};

/// Adds mana or another resource, or takes it away. Returns by how much it changed.
pub(super) fn add(combat: &mut Combat, unit: UnitRef, resource: Option<ResourceId>, points: i64) -> u32 {
    let changed = change(combat, unit, resource, points);
    regain_later(combat, unit);
    changed
}

fn change(combat: &mut Combat, unit: UnitRef, resource: Option<ResourceId>, points: i64) -> u32 {
    let mut entity = combat.world.entity_mut(unit.entity);
    match resource {
        Some(resource) => entity.get_mut::<Pools>().map_or(0, |mut pools| pools.add(resource, points)),
        None => match entity.get_components_mut::<(&mut Mana, &MaxMana)>() {
            Ok((mut mana, full)) => add_within(&mut mana.0, points, full.0),
            Err(_) => 0,
        },
    }
}

/// Sets the unit's timer, unless it is set already or no resource would change with time.
pub(super) fn regain_later(combat: &mut Combat, unit: UnitRef) {
    let entity = combat.world.entity(unit.entity);
    let is_short = entity.get::<Mana>().zip(entity.get::<MaxMana>()).is_some_and(|(mana, full)| mana.0 < full.0);
    // A rate changes when a fight ends, so the timer runs until then.
    let pools_may_change = entity.get::<Pools>().is_some_and(|pools| {
        let resources = &combat.world.resource::<Editions>().tables().resources;
        is_fighting(entity, combat.clock)
            || pools.0.iter().any(|pool| changes_when_idle(pool, &resources[pool.resource]))
    });
    let is_wanted = pools_may_change || is_short && combat.row_of(unit, |row| row.mana_per_s) > 0;
    if is_wanted && !std::mem::replace(&mut combat.fighter(unit).is_regaining_mana, true) {
        combat.set_timer(combat.clock.tick + u64::from(combat.clock.hz), unit.id, Timer::RegainMana);
    }
}

fn changes_when_idle(pool: &Pool, row: &ResourceRow) -> bool {
    row.idle_per_s > 0 && pool.points < pool.max_points || row.idle_per_s < 0 && pool.points > 0
}

/// Starts the timer of a unit that has begun to fight, since its resources may now have another rate.
pub(super) fn note_fight(combat: &mut Combat, unit: UnitRef) {
    if combat.world.get::<Pools>(unit.entity).is_some() {
        regain_later(combat, unit);
    }
}

/// Adds one second's worth of each resource.
pub(super) fn on_timer(combat: &mut Combat, unit: UnitRef) {
    change(combat, unit, None, combat.row_of(unit, |row| row.mana_per_s).into());
    if let Some(before) = combat.world.get::<Pools>(unit.entity) {
        let resources = &combat.world.resource::<Editions>().tables().resources;
        let is_fighting = is_fighting(combat.world.entity(unit.entity), combat.clock);
        let mut after = before.clone();
        for &Pool { resource, .. } in &before.0 {
            let ResourceRow { per_s, idle_per_s, .. } = resources[resource];
            after.add(resource, if is_fighting { per_s } else { idle_per_s }.into());
        }
        if after != *before {
            combat.world.entity_mut(unit.entity).insert(after);
        }
    }
    combat.fighter(unit).is_regaining_mana = false;
    regain_later(combat, unit);
}

/// Gives a unit the mana and resources that it was born with.
pub(super) fn restore(combat: &mut Combat, unit: UnitRef) {
    change(combat, unit, None, u32::MAX.into());
    let tables = combat.world.resource::<Editions>().tables();
    if let Some(pools) = combat.row_of(unit, |row| Pools::at_birth(row, tables)) {
        combat.world.entity_mut(unit.entity).insert(pools);
        regain_later(combat, unit);
    }
}

/// Gives a unit the resources of its edited row. It keeps the points that fit.
pub(super) fn refit_pools(combat: &mut Combat, unit: UnitRef, row: &UnitRow, tables: &Tables) {
    let mut entity = combat.world.entity_mut(unit.entity);
    let Some(mut pools) = Pools::at_birth(row, tables) else {
        entity.remove::<Pools>();
        return;
    };
    for pool in &mut pools.0 {
        let held = entity.get::<Pools>().and_then(|before| before.get(pool.resource));
        pool.points = held.map_or(pool.points, |held| held.points.min(pool.max_points));
    }
    entity.insert(pools);
    regain_later(combat, unit);
}
