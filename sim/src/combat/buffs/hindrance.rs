//! How a buff limits its bearer's movement and casting, and which limits an unstoppable unit ignores.

use glam::IVec2;
use tickwright_data::{BuffRow, Controls};

use super::HeldBuff;
use crate::{
    Heading, Walk,
    actor::{Change, Hindrance},
    combat::{Combat, UnitRef},
};

const MOVEMENT_CONTROLS: Controls = Controls::ROOT.with(Controls::STUN).with(Controls::FEAR).with(Controls::CHARM);
const FULL_SPEED_PERMILLE: u16 = 1000;

impl Hindrance {
    pub(super) fn of(row: &BuffRow, caster_cm: IVec2, away: Heading) -> Self {
        let walks = [(Controls::FEAR, Walk::Along(away)), (Controls::CHARM, Walk::To(caster_cm))];
        let forced_walk = walks.into_iter().find(|&(control, _)| row.controls.has_any(control)).map(|(_, walk)| walk);
        Self { controls: row.controls, speed_permille: row.speed_permille, forced_walk }
    }

    pub(super) fn for_unstoppable(self) -> Self {
        let speed_permille = self.speed_permille.max(FULL_SPEED_PERMILLE);
        Self { controls: self.controls.without(MOVEMENT_CONTROLS), speed_permille, forced_walk: None }
    }

    pub(super) fn needs_announcing(self) -> bool {
        self.controls.has_any(MOVEMENT_CONTROLS | Controls::SILENCE) || self.speed_permille != FULL_SPEED_PERMILLE
    }
}

/// Removes the roots, stuns, fears, charms and slows from a unit's buffs. The buffs themselves stay.
pub(super) fn break_free(combat: &mut Combat, unit: UnitRef) {
    for index in 0..combat.fighter(unit).held.len() {
        let HeldBuff { key, hindrance, ends_at, .. } = combat.fighter(unit).held[index];
        let left = hindrance.for_unstoppable();
        let tick = combat.clock.tick;
        if left != hindrance {
            combat.fighter(unit).held[index].hindrance = left;
            let steps = ends_at.map(|ends_at| ends_at.saturating_sub(tick) as u32);
            let rest = Change::Hold { key, hindrance: left, steps };
            combat.announce(unit, if left.needs_announcing() { rest } else { Change::Lift { key } }, None);
        }
    }
}
