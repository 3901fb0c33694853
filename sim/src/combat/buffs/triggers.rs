//! The groups that a buff runs when its bearer casts, hits or is hurt.

use smallvec::SmallVec;
use tickwright_data::{BuffRow, GroupId};

use super::HeldBuff;
use crate::{
    Editions, UnitId,
    combat::{
        Cause, Combat, Fighter, UnitRef,
        cause::{self, ShotOrigin},
        effects,
    },
};

/// Runs one of the groups of every buff that a unit holds, with its applier as the caster.
pub(in crate::combat) fn run_groups(combat: &mut Combat, unit: UnitRef, group_of: fn(&BuffRow) -> Option<GroupId>) {
    for (held, group) in groups_of(combat, unit, group_of) {
        effects::trigger(combat, cause_of(combat, &held, unit), group);
    }
}

/// Runs `on_hit` or `on_hurt`, with the bearer as the caster and the other party as the target.
pub(in crate::combat) fn run_reactions(
    combat: &mut Combat,
    bearer: UnitId,
    other: UnitId,
    dealt: u32,
    group_of: fn(&BuffRow) -> Option<GroupId>,
) {
    let Some(bearer) = combat.present(bearer) else { return };
    for (held, group) in groups_of(combat, bearer, group_of) {
        let source = cause::source(combat, bearer, held.source.edition, held.source.skill);
        let cause = cause::on_unit(combat, source, combat.present(other).unwrap_or(bearer));
        effects::trigger(combat, Cause { target: Some(other), dealt, is_reaction: true, ..cause }, group);
    }
}

fn groups_of(
    combat: &Combat,
    unit: UnitRef,
    group_of: fn(&BuffRow) -> Option<GroupId>,
) -> SmallVec<[(HeldBuff, GroupId); 2]> {
    let editions = combat.world.resource::<Editions>();
    let held = combat.world.get::<Fighter>(unit.entity).into_iter().flat_map(|fighter| &fighter.held);
    held.filter_map(|held| Some((*held, group_of(held.row(editions))?))).collect()
}

pub(super) fn cause_of(combat: &Combat, held: &HeldBuff, bearer: UnitRef) -> Cause {
    let shot_origin = ShotOrigin::Bearer(bearer.id);
    Cause { is_reaction: held.is_reaction, shot_origin, ..cause::on_unit(combat, held.source, bearer) }
}
