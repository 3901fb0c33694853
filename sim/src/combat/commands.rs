//! Effects that a command asks for, with no cast behind them.

use bevy_ecs::prelude::*;
use tickwright_data::{AimKind, BuffId, DISTANCE_CM_MAX, EffectRow, GroupId, Tags};

use super::{
    Combat, buffs,
    cause::{self, Cause, Source},
    effects::{self, COMMAND_ROW},
    evasion,
    healing::{self, Heal},
    hit_lists, life, resistance,
};
use crate::{Aim, Clock, CommandError, UnitId};

#[derive(Clone, Copy)]
pub(crate) enum CommandEffect {
    Buff(BuffId),
    Dispel(BuffId),
    Damage(u32),
    Heal(u32),
    Group(GroupId),
}

/// Runs a command's effect on a unit, unless it is dead. If `by` has left, the target counts as the caster.
pub(crate) fn inflict(
    world: &mut World,
    unit: UnitId,
    effect: CommandEffect,
    by: UnitId,
) -> Result<UnitId, CommandError> {
    let tick = world.resource::<Clock>().tick + 1;
    let combat = &mut Combat::new(world, tick);
    combat.present(unit).ok_or(CommandError::NoSuchUnit(unit))?;
    let Some(target) = combat.living(unit) else { return Ok(unit) };
    let caster = combat.present(by).filter(|it| combat.world.get::<super::Fighter>(it.entity).is_some());
    let source = Source { is_ordered: true, ..cause::source(combat, caster.unwrap_or(target), combat.edition(), None) };
    // Damage without an attacker, such as a trap's, must not trigger the victim's own `on_hit`.
    let is_reaction = source.caster == unit && matches!(effect, CommandEffect::Damage(_));
    let cause = Cause { is_reaction, ..cause::on_unit(combat, source, target) };
    combat.with_new_budget(|combat| match effect {
        CommandEffect::Buff(buff) => _ = buffs::give(combat, &cause, target, buff, 1.0),
        CommandEffect::Dispel(buff) => buffs::dispel(combat, &cause, target, Some(buff), &Tags::default()),
        CommandEffect::Damage(_) if evasion::evades_command(combat, source, target) => {}
        CommandEffect::Damage(points) => {
            let resistance = combat.tables(source.edition).attributes.find("resist.damage");
            let share = resistance::share_taken(combat, target, resistance.as_slice());
            life::damage(combat, &cause, None, target, (f64::from(points) * share).round() as u32);
        }
        CommandEffect::Heal(points) => healing::heal_now(combat, Heal { source, group: None, unit, points }),
        CommandEffect::Group(group) => effects::run_group(combat, cause, group),
    });
    Ok(unit)
}

/// Runs one row that no table has, as if `by` had cast it with this aim.
pub(crate) fn perform(world: &mut World, by: UnitId, aim: Aim, row: &EffectRow) -> Result<UnitId, CommandError> {
    let tick = world.resource::<Clock>().tick + 1;
    let combat = &mut Combat::new(world, tick);
    let tables = combat.tables(combat.edition());
    if row.delay_ms > 0 || row.every_ms > 0 {
        return Err(CommandError::Refused("an ordered effect cannot wait or repeat; use `Timers`, or a group".into()));
    }
    if !row.is_valid(&tables) || !aim.is_within_limits() {
        return Err(CommandError::Refused(
            "an ordered effect is past a limit, or names a row that is not there".into(),
        ));
    }
    let fighter = |unit| {
        let found = combat.present(unit).filter(|it| combat.world.get::<super::Fighter>(it.entity).is_some());
        found.ok_or(CommandError::NoSuchUnit(unit))
    };
    let caster = fighter(by)?;
    let source = Source { is_ordered: true, ..cause::source(combat, caster, combat.edition(), None) };
    let at_caster = Cause::at(source, caster.at_cm, aim.heading(caster.at_cm, combat.facing(caster)));
    let mut cause = match aim {
        Aim::Nothing => cause::on_unit(combat, source, caster),
        Aim::Unit(unit, _) => cause::on_unit(combat, source, fighter(unit)?),
        Aim::Point(place_cm) => {
            let range_cm = place_cm.as_dvec2().distance(caster.at_cm.as_dvec2()) as u32;
            Cause { place_cm, aim: Some(AimKind::Point), range_cm: range_cm.min(DISTANCE_CM_MAX), ..at_caster }
        }
        Aim::Direction(_) => Cause { aim: Some(AimKind::Direction), ..at_caster },
    };
    if row.counts_hits() || row.next_groups().any(|group| tables.groups[group].counts_hits) {
        cause.hit_list = Some(hit_lists::begin(combat));
    }
    combat.with_new_budget(|combat| effects::start_row(combat, &mut cause, COMMAND_ROW, row));
    Ok(by)
}
