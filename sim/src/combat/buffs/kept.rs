//! Saving a character's buffs, and restoring them in another world.

use bevy_ecs::prelude::*;
use tickwright_data::{BuffId, DURATION_MS_MAX, Relation};

use super::{HeldBuff, shown, timing};
use crate::{
    Allegiance, Character, Clock, KeptBuff, Side, TeamRules, UnitId,
    actor::Change,
    combat::{
        Combat, Fighter, UnitRef,
        cause::{self, Source},
        mana, stats,
    },
    unit,
};

pub(crate) fn kept_buffs<'a>(world: &'a World, unit: EntityRef<'a>, clock: Clock) -> impl Iterator<Item = KeptBuff> {
    let held = unit.get::<Fighter>().into_iter().flat_map(|fighter| &fighter.held);
    held.filter(|held| !held.is_innate || held.ends_at.is_some()).map(move |held| {
        let HeldBuff { source: Source { caster, allegiance, .. }, stacks, shield, began_at, ends_at, .. } = *held;
        let row = held.row(world.resource());
        let age_ms = clock.ms_in(clock.tick.saturating_sub(began_at));
        KeptBuff {
            id: row.id.clone(),
            stacks,
            left_ms: ends_at.map(|ends_at| clock.ms_in(ends_at.saturating_sub(clock.tick))),
            since_pulse_ms: age_ms.checked_rem(row.every_ms.into()).unwrap_or(0),
            shield,
            is_hostile: Allegiance::of_entity(unit)
                .is_some_and(|own| TeamRules::of(world).relation(own, allegiance) != Relation::Ally),
            caster: (Some(&caster) != unit.get()).then(|| stats::named_numbers(world, caster)),
        }
    })
}

/// Gives a new unit a character's buffs, and returns those that the tables lack.
pub(in crate::combat) fn restore(combat: &mut Combat, unit: UnitId, past: &Character) -> Vec<KeptBuff> {
    let unit = combat.living(unit).expect("it has just been made");
    let tables = combat.tables(combat.edition());
    if past.health.is_some() {
        // A saved character keeps only the remaining time of its timed birth buffs, so the fresh ones are removed.
        super::strip(combat, unit, |held| held.ends_at.is_some());
    }
    mana::regain_later(combat, unit);
    let mut unknown = Vec::new();
    for kept in &past.buffs {
        if let Some(buff) = tables.buffs.find(&kept.id) {
            restore_buff(combat, unit, buff, kept);
        } else {
            unknown.push(kept.clone());
        }
    }
    unknown
}

fn restore_buff(combat: &mut Combat, unit: UnitRef, buff: BuffId, kept: &KeptBuff) -> Option<()> {
    let clock = combat.clock;
    let tables = combat.tables(combat.edition());
    let mut source = cause::source(combat, unit, combat.edition(), None);
    if let Some(numbers) = &kept.caster {
        // The caster is not in this world, so it is treated as a departed unit.
        let caster = unit::new_id(combat.world);
        stats::adopt_departed(combat.world, caster, numbers);
        let enemy = Allegiance { side: Side::of(caster, None, None), is_of_player: false };
        let allegiance = if kept.is_hostile { enemy } else { source.allegiance };
        source = Source { caster, credit: caster, allegiance, ..source };
    }
    let row = &tables.buffs[buff];
    let longest_ms = if row.duration_formula.is_some() { Some(DURATION_MS_MAX) } else { row.duration_ms };
    super::apply(combat, &cause::on_unit(combat, source, unit), unit, buff, longest_ms, false)?;

    let held = &mut combat.fighter(unit).into_inner().held;
    let index = held.iter().position(|held| held.buff == buff && held.source.caster == source.caster)?;
    let left_ms = longest_ms.map(|ms| kept.left_ms.unwrap_or(u64::MAX).min(ms.into()));
    let age_ticks = clock.ticks_in(kept.since_pulse_ms.min(row.every_ms.into())).min(clock.tick - 1);
    let now = clock.tick - 1;
    let restored = &mut held[index];
    (restored.stacks, restored.began_at) = (kept.stacks.clamp(1, row.stacks), now - age_ticks);
    restored.shield = restored.shield.map(|full| kept.shield.unwrap_or(full));
    restored.ends_at = left_ms.map(|ms| now + clock.ticks_in(ms));
    restored.ends_ms = restored.ends_at.map(|ends_at| clock.ms_in(ends_at - restored.began_at));
    let HeldBuff { key, hindrance, .. } = *restored;
    timing::set_timer(combat, unit, index, row);
    if hindrance.needs_announcing() {
        let steps = left_ms.map(|ms| clock.ticks_in(ms) as u32);
        combat.announce(unit, Change::Hold { key, hindrance, steps }, row.grace_ms);
    }
    shown::refresh(combat, unit);
    Some(())
}
