//! The groups that a buff runs when its bearer casts, hits, is hurt, kills or dies, and the buffs that end then.

use smallvec::SmallVec;
use tickwright_data::{BuffRow, EndsOn, GroupId};

use super::HeldBuff;
use crate::{
    Editions, UnitId,
    combat::{
        Cause, Combat, Fighter, UnitRef,
        cause::{self, ShotOrigin},
        effects,
    },
};

/// Groups to run, each with its buff. They are listed first, so that a buff that ends still runs its group.
pub(in crate::combat) type Groups = SmallVec<[(HeldBuff, GroupId); 2]>;

pub(in crate::combat) fn react_to_cast(combat: &mut Combat, caster: UnitRef) {
    let groups = groups_of(combat, caster, |row| row.on_cast);
    super::end(combat, caster, |held| held.ends_on(EndsOn::Cast));
    run_as_appliers(combat, caster, groups);
}

/// Runs the attacker's `on_hit` and the victim's `on_hurt`, unless the damage itself comes from one of those.
pub(in crate::combat) fn react_to_damage(combat: &mut Combat, cause: &Cause, victim: UnitRef, dealt: u32) {
    let attacker = cause.source.caster;
    if let Some(attacker) = combat.present(attacker).filter(|_| !cause.is_reaction) {
        let groups = groups_of(combat, attacker, |row| row.on_hit);
        super::end(combat, attacker, |held| held.ends_on(EndsOn::Hit));
        run_as_bearer(combat, attacker, groups, victim.id, Some(dealt));
    }
    let groups = if cause.is_reaction { Groups::new() } else { groups_of(combat, victim, |row| row.on_hurt) };
    super::end(combat, victim, |held| held.ends_on(EndsOn::Hurt));
    run_as_bearer(combat, victim, groups, attacker, Some(dealt));
}

pub(in crate::combat) fn react_to_kill(combat: &mut Combat, killer: UnitId, victim: UnitRef) {
    if let Some(killer) = combat.present(killer) {
        run_as_bearer(combat, killer, groups_of(combat, killer, |row| row.on_kill), victim.id, None);
    }
}

pub(in crate::combat) fn groups_on_death(combat: &Combat, unit: UnitRef) -> Groups {
    groups_of(combat, unit, |row| row.on_death)
}

/// Runs groups with each buff's applier as the caster, and its bearer as the target.
pub(in crate::combat) fn run_as_appliers(combat: &mut Combat, bearer: UnitRef, groups: Groups) {
    for (held, group) in groups {
        effects::trigger(combat, cause_of(combat, &held, bearer), group);
    }
}

/// Runs groups with the bearer as the caster and the other party as the target. With `dealt`, they react to damage.
fn run_as_bearer(combat: &mut Combat, bearer: UnitRef, groups: Groups, other: UnitId, dealt: Option<u32>) {
    for (held, group) in groups {
        let source = cause::source(combat, bearer, held.source.edition, held.source.skill);
        let cause = cause::on_unit(combat, source, combat.present(other).unwrap_or(bearer));
        let cause = Cause { target: Some(other), dealt: dealt.unwrap_or(0), is_reaction: dealt.is_some(), ..cause };
        effects::trigger(combat, cause, group);
    }
}

fn groups_of(combat: &Combat, unit: UnitRef, group_of: fn(&BuffRow) -> Option<GroupId>) -> Groups {
    let editions = combat.world.resource::<Editions>();
    let held = combat.world.get::<Fighter>(unit.entity).into_iter().flat_map(|fighter| &fighter.held);
    held.filter_map(|held| Some((*held, group_of(held.row(editions))?))).collect()
}

pub(super) fn cause_of(combat: &Combat, held: &HeldBuff, bearer: UnitRef) -> Cause {
    let shot_origin = ShotOrigin::Bearer(bearer.id);
    Cause { is_reaction: held.is_reaction, shot_origin, ..cause::on_unit(combat, held.source, bearer) }
}
