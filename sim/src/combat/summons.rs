//! The `summon` effect, which spawns a unit on its summoner's side.

use tickwright_data::{EffectRow, KindId};

use super::{Cause, Combat, Effect, effects, scheduler::Timer};
use crate::{NewUnit, Team, UnitId, unit};

/// Above this, the oldest summon is removed. A summon's own summons count for its summoner.
const SUMMONS_PER_UNIT_MAX: usize = 16;
/// Finding a place and making a unit costs about as much as this many other effects.
const SUMMON_EFFECTS: u32 = 64;

pub(super) fn summon(combat: &mut Combat, cause: &Cause, row: &EffectRow, effect: Effect, kind: KindId) {
    let Some(summoner) = combat.present(cause.source.credit).filter(|_| combat.spend(SUMMON_EFFECTS)) else { return };
    let team = combat.world.get::<Team>(summoner.entity).map(|team| team.0.clone());
    let new = NewUnit { team, summoner: Some(summoner.id), near_cm: Some(cause.place_cm), ..NewUnit::default() };
    let spawned = unit::spawn(combat.world, kind, &new, combat.clock.tick);
    let Some(summon) = spawned.ok().and_then(|(id, _)| combat.present(id)) else { return };

    let duration_ms = Some(effects::duration_ms(combat, cause, row)).filter(|&ms| ms > 0);
    combat.fighter(summon).summoned_by = cause.source.skill;
    adopt(combat, summoner.id, summon.id, duration_ms);
    let effect = Effect { target: Some(summon.id), place_cm: Some(summon.at_cm), duration_ms, ..effect };
    combat.tell(summon.id, summon.at_cm, effect);
    effects::run_then(combat, cause, row.then, Some(summon.id), summon.at_cm);
}

/// Registers a unit as another's summon. Without a duration it is permanent.
pub(super) fn adopt(combat: &mut Combat, summoner: UnitId, summon: UnitId, duration_ms: Option<u32>) {
    let Some(summoner) = combat.present(summoner) else { return };
    let ends_at = duration_ms.map(|ms| combat.clock.tick + combat.clock.ticks_in(ms));
    if let Some(ends_at) = ends_at {
        combat.set_timer(ends_at, summon, Timer::Remove);
    }
    let mut summons = std::mem::take(&mut combat.fighter(summoner).summons);
    summons.retain(|&(other, _)| combat.entity(other).is_some());
    summons.push((summon, ends_at));
    if summons.len() > SUMMONS_PER_UNIT_MAX {
        // Removed next tick, because a running effect may still use it.
        combat.set_timer(combat.clock.tick + 1, summons.remove(0).0, Timer::Remove);
    }
    combat.fighter(summoner).summons = summons;
}
