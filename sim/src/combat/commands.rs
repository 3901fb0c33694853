//! Effects that a command asks for, with no cast behind them.

use bevy_ecs::prelude::*;
use tickwright_data::{BuffId, GroupId};

use super::{
    Combat, buffs,
    cause::{self, Cause, Source},
    effects, evasion,
    healing::{self, Heal},
    life,
};
use crate::{Clock, CommandError, UnitId};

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
        CommandEffect::Buff(buff) => _ = buffs::apply(combat, &cause, target, buff, false),
        CommandEffect::Dispel(buff) => buffs::dispel(combat, &cause, target, Some(buff)),
        CommandEffect::Damage(_) if evasion::evades_command(combat, source, target) => {}
        CommandEffect::Damage(points) => _ = life::damage(combat, &cause, None, target, points),
        CommandEffect::Heal(points) => healing::heal_now(combat, Heal { source, group: None, unit, points }),
        CommandEffect::Group(group) => effects::run_group(combat, cause, group),
    });
    Ok(unit)
}
