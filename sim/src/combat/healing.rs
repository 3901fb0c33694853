//! Healing waits until all of the tick's damage is done, so who lives does not depend on who acted first.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_data::{Action, EffectRow, GroupId};

use super::{Combat, Hit, UnitRef, cause::Source};
use crate::{Editions, Health, MaxHealth, Parts, UnitId, mind};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct PendingHeals(Vec<Heal>);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Heal {
    pub source: Source,
    pub group: Option<GroupId>,
    pub unit: UnitId,
    pub points: u32,
}

/// Queues a heal until the tick's damage is done. If a later row of the group damages the same unit, it heals at once,
/// to keep the rows in order.
pub(super) fn heal_by_row(combat: &mut Combat, heal: Heal, index: u8) {
    let Some(group) = heal.group else { return heal_now(combat, heal) };
    let tables = combat.world.resource::<Editions>().get(heal.source.edition);
    let rows = &tables.groups[group].rows[usize::from(index)..];
    let hurts_the_same = |row: &EffectRow| {
        matches!(row.action, Action::Damage { .. }) && row.who == rows[0].who && row.delay_ms + row.every_ms == 0
    };
    if rows.iter().any(hurts_the_same) {
        heal_now(combat, heal);
    } else if let Some(unit) = combat.living(heal.unit) {
        // Limited to the health missing now, so that the heal does not absorb damage dealt later in the tick.
        let points = heal.points.min(missing_health(combat, unit));
        combat.world.part_mut::<PendingHeals>().0.push(Heal { points, ..heal });
    }
}

pub(super) fn is_pending(world: &World) -> bool {
    !world.part::<PendingHeals>().0.is_empty()
}

pub(super) fn run_pending(combat: &mut Combat) {
    let mut heals = std::mem::take(&mut combat.world.part_mut::<PendingHeals>().0);
    heals.drain(..).for_each(|heal| heal_now(combat, heal));
    combat.world.part_mut::<PendingHeals>().0 = heals;
}

fn missing_health(combat: &Combat, unit: UnitRef) -> u32 {
    let health = combat.world.get::<Health>(unit.entity).map_or(0, |health| health.0);
    combat.world.get::<MaxHealth>(unit.entity).map_or(0, |full| full.0.saturating_sub(health))
}

/// The dead are not healed.
pub(super) fn heal_now(combat: &mut Combat, Heal { source, group, unit, points }: Heal) {
    let Some(unit) = combat.living(unit) else { return };
    if let amount @ 1.. = points.min(missing_health(combat, unit)) {
        combat.world.get_mut::<Health>(unit.entity).expect("it is living").0 += amount;
        let Source { caster, skill, .. } = source;
        let hit = Hit { from: caster, to: unit.id, group, skill, is_heal: true, amount, absorbed: None };
        combat.tell(unit.id, unit.at_cm, hit);
        mind::note_healing(combat.world, (unit.id, unit.at_cm), caster, amount);
    }
}
