//! Which effects a monster evades, and what it needs to know of its attacker's buffs.

use tickwright_data::{Action, BuffId, Controls, EffectRow, EndsOn, GroupId, Tables};

use super::{Cause, Combat, Fighter, UnitRef, cause::Source, life};
use crate::{
    Clock, Editions, Side, UnitId,
    control::Steered,
    mind::{self, Attacker, Mind},
};

/// Invulnerability that lasts no longer than this in all is a dodge, which a monster can wait out.
const DODGE_MS_MAX: u32 = 1000;
const SHELTERS: Controls = Controls::INVULNERABLE.with(Controls::UNTARGETABLE);

impl Fighter {
    /// Whether no attack can hurt it now.
    pub fn is_invulnerable(&self) -> bool {
        self.controls.has_any(SHELTERS)
    }

    pub fn is_untargetable(&self) -> bool {
        self.controls.has_any(Controls::UNTARGETABLE)
    }

    /// Whether it is invulnerable for longer than a dodge.
    pub fn is_sheltered(&self, clock: Clock) -> bool {
        let mut invulnerabilities = self.held.iter().filter(|held| held.has_control(SHELTERS));
        self.is_invulnerable() && invulnerabilities.any(|held| held.lasts_over(clock.ticks_in(DODGE_MS_MAX)))
    }

    /// Who gave it each of its buffs, and the side that they were on.
    pub fn buff_casters(&self) -> impl Iterator<Item = (UnitId, Side)> {
        self.held.iter().map(|held| (held.source.caster, held.source.allegiance.side))
    }
}

/// Whether a monster evades a row because it cannot fight back. An evaded attack still provokes it.
pub(super) fn evades(combat: &mut Combat, cause: &Cause, row: &EffectRow, unit: UnitRef) -> bool {
    let source = cause.source;
    if matches!(row.action, Action::Use | Action::Run) || row.action.is_for_dead() {
        return false;
    }
    if source.is_ordered {
        return evades_command(combat, source, unit);
    }
    if !mind::are_any(combat.world) || combat.world.get::<Mind>(unit.entity).is_none() {
        return false;
    }
    if !combat.is_enemy(source, unit) {
        // A possessed monster cannot fight the side that it has been put on.
        let is_steered = combat.world.get::<Steered>(unit.entity).is_some();
        return is_steered && source.caster != unit.id && matches!(row.action, Action::Damage { .. });
    }
    let attacker = match combat.present(attacker_of(combat, source)).filter(|&caster| !life::has_died(combat, caster)) {
        Some(caster) if stays_hidden(combat, caster, source) => Attacker::Hidden,
        Some(caster) => Attacker::Present(caster.entity),
        None => Attacker::Absent(source.allegiance.side),
    };
    let is_evaded = !mind::accept_attack(combat.world, unit.entity, attacker);
    if is_evaded {
        life::provoke(combat, cause, unit, 1);
    }
    is_evaded
}

/// A monster evades a command's effect only if it comes from an enemy while the monster is returning from a fight.
pub(super) fn evades_command(combat: &Combat, source: Source, unit: UnitRef) -> bool {
    mind::is_returning(combat.world, unit.entity) && combat.is_enemy(source, unit)
}

/// Whom a monster holds responsible for an effect. For a summon that it cannot attack, such as a trap, it is the summoner.
pub(super) fn attacker_of(combat: &Combat, source: Source) -> UnitId {
    let is_out_of_reach = |caster| combat.controls(caster).has_any(Controls::UNTARGETABLE);
    let blames_summoner = source.credit != source.caster && combat.present(source.caster).is_some_and(is_out_of_reach);
    if blames_summoner { source.credit } else { source.caster }
}

/// Whether a caster holds stealth that neither the skill nor a hit ends.
fn stays_hidden(combat: &Combat, caster: UnitRef, source: Source) -> bool {
    let editions = combat.world.resource::<Editions>();
    let tables = editions.get(source.edition);
    let skill_group = source.skill.and_then(|skill| tables.skills[skill].group);
    let held = combat.world.get::<Fighter>(caster.entity).into_iter().flat_map(|fighter| &fighter.held);
    held.filter(|held| held.has_control(Controls::STEALTH)).any(|held| {
        let is_ended_by_hit = held.ends_on(EndsOn::Hit)
            || dispels(editions.get(held.source.edition), held.row(editions).on_hit, held.buff);
        !is_ended_by_hit && !dispels(tables, skill_group, held.buff)
    })
}

/// Whether a group ends a buff for certain, and at once.
fn dispels(tables: &Tables, group: Option<GroupId>, buff: BuffId) -> bool {
    let mut rows = group.into_iter().flat_map(|group| &tables.groups[group].rows);
    rows.any(|row| row.action == Action::Dispel { buff: Some(buff) } && row.chance.is_none() && row.delay_ms == 0)
}
