//! Effects that a command asks for, with no cast behind them.

use bevy_ecs::prelude::*;
use tickwright_data::{BuffId, GroupId};

use super::{
    Combat,
    cause::{Cause, Source},
    healing::Heal,
};
use crate::{Clock, CommandError, UnitId};

#[derive(Clone, Copy)]
pub(crate) enum Ordered {
    Buff(BuffId),
    Dispel(BuffId),
    Damage(u32),
    Heal(u32),
    Group(GroupId),
}

/// Nothing is done to the dead. If whoever it is by has left, it is by its target.
pub(crate) fn inflict(world: &mut World, unit: UnitId, effect: Ordered, by: UnitId) -> Result<UnitId, CommandError> {
    let tick = world.resource::<Clock>().tick + 1;
    let mut combat = Combat::new(world, tick);
    combat.present(unit).ok_or(CommandError::NoSuchUnit(unit))?;
    let Some(target) = combat.living(unit) else { return Ok(unit) };
    let caster = combat.present(by).filter(|it| combat.world.get::<super::Fighter>(it.entity).is_some());
    let source = Source { is_ordered: true, ..combat.source(caster.unwrap_or(target), combat.edition(), None) };
    // A trap is no blow of its victim's, to steal life from.
    let is_reaction = source.caster == unit && matches!(effect, Ordered::Damage(_));
    let cause = Cause { is_reaction, ..combat.cause_on(source, target) };
    combat.with_fresh_fuel(|combat| match effect {
        Ordered::Buff(buff) => _ = combat.apply_buff(&cause, target, buff, false),
        Ordered::Dispel(buff) => combat.dispel(&cause, target, Some(buff)),
        Ordered::Damage(_) if combat.evades_order(source, target) => {}
        Ordered::Damage(points) => _ = combat.damage(&cause, None, target, points),
        Ordered::Heal(points) => combat.heal(Heal { source, group: None, unit, points }),
        Ordered::Group(group) => combat.run_group(cause, group),
    });
    Ok(unit)
}
