//! How a buff limits its bearer's movement and casting, and which limits an unstoppable unit ignores.

use tickwright_data::{BuffRow, Controls};

use super::HeldBuff;
use crate::{
    Heading,
    actor::{Change, Hindrance},
    combat::{Combat, UnitRef},
};

const MOVEMENT_CONTROLS: Controls = Controls::ROOT.with(Controls::STUN).with(Controls::FEAR);
const FULL_SPEED_PERMILLE: u16 = 1000;

impl Hindrance {
    pub(super) fn of(row: &BuffRow, away: Heading) -> Self {
        let flees = row.controls.has_any(Controls::FEAR).then_some(away);
        Self { controls: row.controls, speed_permille: row.speed_permille, flees }
    }

    pub(super) fn for_unstoppable(self) -> Self {
        let speed_permille = self.speed_permille.max(FULL_SPEED_PERMILLE);
        Self { controls: self.controls.without(MOVEMENT_CONTROLS), speed_permille, flees: None }
    }

    pub(super) fn needs_announcing(self) -> bool {
        self.controls.has_any(MOVEMENT_CONTROLS | Controls::SILENCE) || self.speed_permille != FULL_SPEED_PERMILLE
    }
}

/// Removes the roots, stuns, fears and slows from a unit's buffs. The buffs themselves stay.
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
