//! Which units an effect can reach: allies, enemies and neutral units each take different ones.

use tickwright_data::{Action, Controls, EffectRow, Relation, Who};

use super::{Cause, Combat, UnitRef, cause::Source};
use crate::{Allegiance, TeamRules, UnitId};

impl Combat<'_> {
    pub(super) fn allegiance(&self, unit: UnitRef) -> Allegiance {
        Allegiance::of_entity(self.world.entity(unit.entity)).expect("a unit has an id")
    }

    /// What a unit is to the source of an effect.
    pub(super) fn relation(&self, source: Source, unit: UnitRef) -> Relation {
        match self.is_free_for_all {
            true if self.side(unit) == source.allegiance.side => Relation::Ally,
            true => Relation::Enemy,
            false => TeamRules::of(self.world).relation(source.allegiance, self.allegiance(unit)),
        }
    }

    pub(super) fn is_enemy(&self, source: Source, unit: UnitRef) -> bool {
        self.relation(source, unit) == Relation::Enemy
    }
}

/// Whether an area or a projectile for `who` finds a unit.
pub(super) fn is_found_by(combat: &Combat, source: Source, who: Who, unit: UnitRef) -> bool {
    let is_wanted = match who {
        Who::Allies => combat.relation(source, unit) == Relation::Ally,
        Who::All => true,
        Who::Enemies | Who::Target | Who::Caster => combat.is_enemy(source, unit),
    };
    is_wanted && is_targetable(combat, source, unit)
}

fn is_targetable(combat: &Combat, source: Source, unit: UnitRef) -> bool {
    unit.id == source.caster || !combat.controls(unit).has_any(Controls::UNTARGETABLE)
}

/// Whether a row affects a unit. This is checked when the hit lands, not when it is cast.
pub(super) fn can_affect(combat: &Combat, cause: &Cause, row: &EffectRow, unit: UnitRef) -> bool {
    let source = cause.source;
    let is_pvp_forbidden = || {
        !combat.is_free_for_all && TeamRules::of(combat.world).forbids_pvp(source.allegiance, combat.allegiance(unit))
    };
    match (combat.relation(source, unit), &row.action) {
        (Relation::Neutral, Action::Use) => !is_pvp_forbidden(),
        (_, Action::Use | Action::Run) => true,
        (Relation::Enemy, _) => !combat.controls(unit).has_any(Controls::INVULNERABLE),
        _ if source.is_ordered => true,
        (Relation::Ally, action) if is_harmful(action) => !is_pvp_forbidden() || is_own(combat, source, unit),
        (Relation::Ally, _) | (_, Action::Heal { .. } | Action::Mana { .. } | Action::Revive { .. }) => true,
        // Only the game knows whether its own word does harm.
        (Relation::Neutral, Action::Custom { .. }) => !is_pvp_forbidden(),
        (Relation::Neutral, _) => false,
    }
}

fn is_harmful(action: &Action) -> bool {
    use Action::{Consume, Damage, DrainMana, Interrupt, Kill, Knockback};
    matches!(action, Consume | Damage { .. } | DrainMana { .. } | Interrupt | Kill | Knockback { .. })
}

/// Whether a unit is the one that gets the credit for an effect, or one of its summons.
fn is_own(combat: &Combat, source: Source, unit: UnitRef) -> bool {
    super::cause::credit_of(combat, unit) == source.credit
}

/// The unit that a projectile or flight ends at, unless it has died, left or become impossible to hit.
pub(super) fn reachable(combat: &Combat, cause: &Cause, unit: Option<UnitId>) -> Option<UnitRef> {
    let source = cause.source;
    let is_immune = |unit| combat.controls(unit).has_any(Controls::INVULNERABLE) && combat.is_enemy(source, unit);
    combat.living(unit?).filter(|&unit| is_targetable(combat, source, unit) && !is_immune(unit))
}
