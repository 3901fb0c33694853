//! Applies edited tables, and drops old editions when nothing uses them any more.

use bevy_ecs::{prelude::*, query::Allow};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tickwright_data::{BuffId, Game, Id, Row, Table, Tables};

use super::{Combat, Fighter, UnitRef, buffs, mana, scheduler::Scheduler, stats::Departed, touch};
use crate::{
    Actor, Asleep, Body, Clock, Editions, Health, Kind, Loadout, Mana, MaxHealth, MaxMana, Parts, Records, Roster,
    Speed, Tick, UnitId, actor::Change, growth, mind::Mind, unit::modifiers,
};

const FORGET_INTERVAL_S: u64 = 10;

pub(crate) fn reload(world: &mut World, game: &Game) {
    let old = world.resource::<Editions>().tables().clone();
    world.resource_mut::<Editions>().publish(game);
    let units: Vec<UnitId> = world.resource::<Roster>().iter().map(|(unit, _)| unit).collect();
    let tick = world.resource::<Clock>().tick + 1;
    let combat = &mut Combat::new(world, tick);
    for unit in units {
        combat.present(unit).and_then(|unit| update_unit(combat, unit, &old, &game.tables));
    }
    forget_unused(world);
}

/// Whether a row still exists. Only a loadout can name a deleted row, because the table checks do not see loadouts.
pub(super) fn is_live<R: Row>(table: &Table<R>, id: Id<R>) -> bool {
    table.get(id).is_some_and(|row| table.find(row.name()) == Some(id))
}

/// The buffs that these tables give a unit from birth.
pub(super) fn birth_buffs(unit: EntityRef, tables: &Tables) -> SmallVec<[BuffId; 16]> {
    let buffs = unit.get::<Kind>().map(|kind| Loadout::birth_buffs_of(unit.get(), &tables.units[kind.0]));
    buffs.into_iter().flatten().filter(|&buff| is_live(&tables.buffs, buff)).collect()
}

/// Gives a unit the numbers of its edited row. A barrier has no row.
fn update_unit(combat: &mut Combat, unit: UnitRef, old: &Tables, new: &Tables) -> Option<()> {
    let clock = combat.clock;
    let edition = combat.edition();
    let mut entity = combat.world.entity_mut(unit.entity);
    let kind = entity.get::<Kind>()?.0;
    let before = &old.units[kind];
    let row = &new.units[kind];
    let mut actor = entity.get_mut::<Actor>()?;
    if actor.bypass_change_detection().cooldowns.shorten(new, clock) {
        actor.set_changed();
    }
    if row.ai.is_some() && !entity.contains::<Mind>() {
        entity.insert(Mind::new(unit.at_cm));
    }
    if (before.health, before.mana, before.mana_per_s) != (row.health, row.mana, row.mana_per_s) {
        // Health and mana keep their percentage, rounded up so that an edit kills nobody.
        let scaled = |points: u32, from: u32, to: u32| match from {
            0 => to,
            _ => (u64::from(points.min(from)) * u64::from(to)).div_ceil(from.into()) as u32,
        };
        let [was_full, full] = [before, row].map(|row| modifiers::max_health(entity.as_readonly(), row.health));
        let health = scaled(entity.get::<Health>()?.0, was_full, full);
        let mana = scaled(entity.get::<Mana>()?.0, before.mana, row.mana);
        entity.insert((Health(health), MaxHealth(full), Mana(mana), MaxMana(row.mana)));
        mana::regain_later(combat, unit);
    }
    if !before.resources.is_empty() || !row.resources.is_empty() {
        mana::refit_pools(combat, unit, row, new);
    }
    if row.on_touch.is_some() {
        touch::watch(combat, unit);
    }
    let is_reshaped = (before.radius_cm, before.is_solid) != (row.radius_cm, row.is_solid);
    if is_reshaped || before.speed_cm_per_s != row.speed_cm_per_s {
        let speed = Speed { cm_per_s: row.speed_cm_per_s };
        let mut entity = combat.world.entity_mut(unit.entity);
        // Waking every monster of a large map for one step would make the tick too long.
        if !is_reshaped && entity.contains::<Asleep>() {
            *entity.get_mut::<Speed>()? = entity.get_mut::<Actor>()?.set_speed_asleep(speed);
        } else {
            let body = Body { radius_cm: row.radius_cm };
            combat.announce(unit, Change::Refit { speed, body, is_solid: row.is_solid }, None);
        }
    }

    modifiers::apply(&mut combat.world.entity_mut(unit.entity), new);
    growth::settle_level(combat.world, unit.entity);
    let [had, has] = [old, new].map(|tables| birth_buffs(combat.world.entity(unit.entity), tables));
    let is_kept = |buff| had.contains(&buff) && has.contains(&buff) && old.buffs[buff] == new.buffs[buff];
    if !had.iter().chain(&has).all(|&buff| is_kept(buff)) {
        buffs::strip(combat, unit, |held| held.is_innate && !is_kept(held.buff));
        combat.living(unit.id)?;
        has.iter().filter(|&&buff| !is_kept(buff)).for_each(|&buff| buffs::give_birth_buff(combat, unit, buff));
    }
    // The rows of these buffs are unchanged, but the groups that they run may have been edited.
    combat.fighter(unit).held.iter_mut().filter(|held| held.is_innate).for_each(|held| held.source.edition = edition);
    Some(())
}

pub(super) fn forget_unused_now_and_then(world: &mut World) {
    if ticks_until_forgetting(world) == 0 {
        forget_unused(world);
        forget_hit_lists(world);
    }
}

pub(super) fn next_forgetting(world: &World) -> Option<Tick> {
    let clock = *world.resource::<Clock>();
    (has_leftovers(world) || !world.part::<Scheduler>().hit_lists.is_empty())
        .then(|| clock.tick + ticks_until_forgetting(world))
}

/// Spaces differ in their turn by their seeds, so that they do not all have it in one tick.
fn ticks_until_forgetting(world: &World) -> u64 {
    let Clock { tick, hz } = *world.resource();
    let interval_ticks = FORGET_INTERVAL_S * u64::from(hz);
    (world.resource::<Records>().salt % interval_ticks + interval_ticks - tick % interval_ticks) % interval_ticks
}

fn has_leftovers(world: &World) -> bool {
    world.resource::<Editions>().earlier_count() > 0 || !world.part::<Departed>().0.is_empty()
}

/// Drops the hit lists of casts that are over.
fn forget_hit_lists(world: &mut World) {
    if world.part::<Scheduler>().hit_lists.is_empty() {
        return;
    }
    let mut fighters = world.query_filtered::<(&Fighter, &Actor), Allow<Asleep>>();
    let scheduler = world.part::<Scheduler>();
    let mut in_use: FxHashSet<_> = scheduler.causes().filter_map(|cause| cause.hit_list).collect();
    in_use.extend(scheduler.pierced_lists());
    for (fighter, actor) in fighters.iter(world) {
        in_use.extend(fighter.after_landing.iter().filter_map(|(_, cause, _)| cause.hit_list));
        in_use.extend(actor.cast().and(fighter.channel_hits));
    }
    world.part_mut::<Scheduler>().hit_lists.keep_only(|list| in_use.contains(&list));
}

/// Drops the editions and the stats of departed units that no buff, cast or delayed effect refers to.
fn forget_unused(world: &mut World) {
    if !has_leftovers(world) {
        return;
    }
    let mut editions = FxHashSet::default();
    let mut casters = FxHashSet::default();
    let mut fighters = world.query_filtered::<(&Fighter, &Actor), Allow<Asleep>>();
    let present = world.resource::<Editions>().number();
    let departed = &world.part::<Departed>().0;
    let held = fighters.iter(world).flat_map(|(fighter, _)| {
        fighter
            .held
            .iter()
            .map(|held| &held.source)
            .chain(fighter.after_landing.iter().map(|waiting| &waiting.1.source))
    });
    for source in held.chain(world.part::<Scheduler>().causes().map(|cause| &cause.source)) {
        editions.extend(Some(source.edition).filter(|&edition| edition != present));
        casters.extend(Some(source.caster).filter(|caster| departed.contains_key(caster)));
    }
    editions.extend(fighters.iter(world).filter_map(|(_, actor)| Some(actor.cast()?.edition)));
    world.resource_mut::<Editions>().keep_only(|edition| editions.contains(&edition));
    world.part_mut::<Departed>().0.retain(|unit, _| casters.contains(unit));
}
