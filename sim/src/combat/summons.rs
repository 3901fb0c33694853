//! The effect that calls a unit into the world, on its summoner's side.

use tickwright_data::{EffectRow, KindId};

use super::{Cause, Combat, Effect, agenda::Timer};
use crate::{NewUnit, Team, UnitId, unit};

/// One more sends the oldest away. A summon's summons count as its summoner's.
const SUMMONS_PER_UNIT_MAX: usize = 16;
/// Finding a place and making a unit costs about as much as this many other effects.
const SUMMON_EFFECTS: u32 = 64;

impl Combat<'_> {
    pub(super) fn summon(&mut self, cause: &Cause, row: &EffectRow, effect: Effect, kind: KindId) {
        let Some(summoner) = self.present(cause.source.credit).filter(|_| self.burn(SUMMON_EFFECTS)) else { return };
        let team = self.world.get::<Team>(summoner.entity).map(|team| team.0.clone());
        let new = NewUnit { team, summoner: Some(summoner.id), near_cm: Some(cause.place_cm), ..NewUnit::default() };
        let spawned = unit::spawn(self.world, kind, &new, self.clock.tick);
        let Some(summon) = spawned.ok().and_then(|(id, _)| self.present(id)) else { return };

        let duration_ms = Some(row.duration_ms).filter(|&ms| ms > 0);
        self.adopt_summon(summoner.id, summon.id, duration_ms);
        let effect = Effect { target: Some(summon.id), place_cm: Some(summon.at_cm), duration_ms, ..effect };
        self.tell(summon.id, summon.at_cm, effect);
        self.run_then(cause, row.then, Some(summon.id), summon.at_cm);
    }

    /// Counts a unit among another's summons, for a time or for good.
    pub fn adopt_summon(&mut self, summoner: UnitId, summon: UnitId, duration_ms: Option<u32>) {
        let Some(summoner) = self.present(summoner) else { return };
        let ends_at = duration_ms.map(|ms| self.clock.tick + self.clock.ticks_in(ms));
        if let Some(ends_at) = ends_at {
            self.set_timer(ends_at, summon, Timer::Remove);
        }
        let mut summons = std::mem::take(&mut self.fighter(summoner).summons);
        summons.retain(|&(other, _)| self.entity(other).is_some());
        summons.push((summon, ends_at));
        if summons.len() > SUMMONS_PER_UNIT_MAX {
            // Not at once: something that is running may be about to use it.
            self.set_timer(self.clock.tick + 1, summons.remove(0).0, Timer::Remove);
        }
        self.fighter(summoner).summons = summons;
    }
}
