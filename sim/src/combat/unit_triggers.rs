//! The groups that a row of `units` names. Each runs with the unit as the caster, and where it stands as the place.

use tickwright_data::{GroupId, UnitRow};

use super::{
    Cause, Combat, UnitRef,
    cause::{self, Source},
    effects,
};
use crate::{UnitId, Used, scripting::emit};

pub(super) fn on_spawn(combat: &mut Combat, unit: UnitRef) {
    run(combat, unit, unit.id, |row| row.on_spawn);
}

pub(super) fn on_death(combat: &mut Combat, unit: UnitRef, killer: UnitId) {
    run(combat, unit, killer, |row| row.on_death);
}

pub(super) fn on_reset(combat: &mut Combat, unit: UnitRef) {
    run(combat, unit, unit.id, |row| row.on_reset);
}

pub(super) fn on_touch(combat: &mut Combat, unit: UnitRef, other: UnitId) {
    run(combat, unit, other, |row| row.on_touch);
}

pub(super) fn on_use(combat: &mut Combat, unit: UnitRef, by: UnitId) {
    emit(combat.world, "", || Used { unit: unit.id, by });
    run(combat, unit, by, |row| row.on_use);
}

fn run(combat: &mut Combat, unit: UnitRef, target: UnitId, group_of: fn(&UnitRow) -> Option<GroupId>) {
    let Some(group) = combat.row_of(unit, group_of) else { return };
    let skill = combat.fighter(unit).summoned_by;
    let source = cause::source(combat, unit, combat.edition(), skill);
    let source = Source { is_ordered: !source.allegiance.is_of_player, ..source };
    let cause = cause::on_unit(combat, source, combat.present(target).unwrap_or(unit));
    effects::trigger(combat, Cause { target: Some(target), place_cm: unit.at_cm, ..cause }, group);
}
