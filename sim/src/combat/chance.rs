//! Rolls a row's chance: independently or, for an `even` row, from the caster's streak.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use tickwright_data::{Chance, EffectRow};

use super::{
    Cause, Combat,
    effects::{self, RowId},
    stats,
};
use crate::Random;

/// One caster's progress with one `even` row. Each try adds the chance to `owed`, and succeeds when that passes a
/// random threshold. This keeps the stated rate and avoids long runs of success or failure.
#[derive(Serialize, Deserialize)]
pub(super) struct Streak {
    row: RowId,
    owed: f64,
    threshold: f64,
}

/// Rolls the row's chance, and runs its `else` on a failure.
pub(super) fn passes(combat: &mut Combat, cause: &Cause, id: RowId, row: &EffectRow) -> bool {
    let Some(Chance { share, is_even, otherwise }) = &row.chance else { return true };
    let share = stats::value(combat, share, cause).clamp(0.0, 1.0);
    let mut roll: f64 = combat.world.resource_mut::<Random>().0.random();
    let mut has_passed = roll < share;
    if let Some(caster) = combat.present(cause.source.caster).filter(|_| *is_even && share > 0.0 && share < 1.0) {
        let streaks = &mut combat.fighter(caster).into_inner().streaks;
        let known = streaks.iter().position(|streak| streak.row == id).unwrap_or_else(|| {
            streaks.push(Streak { row: id, owed: 0.0, threshold: roll });
            roll = 1.0 - roll;
            streaks.len() - 1
        });
        let Streak { owed, threshold, .. } = &mut streaks[known];
        *owed += share;
        has_passed = *owed > *threshold;
        if has_passed {
            (*owed, *threshold) = (*owed - 1.0, roll);
        }
    }
    if let Some(otherwise) = otherwise.filter(|_| !has_passed) {
        effects::run_group(combat, Cause { leapt_row: None, ..*cause }, otherwise);
    }
    has_passed
}
