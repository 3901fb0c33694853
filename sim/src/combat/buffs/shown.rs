//! What clients are shown of a unit's buffs.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_data::{BuffId, Controls};

use super::HeldBuff;
use crate::{
    Tick,
    combat::{Combat, Fighter, Hidden, UnitRef},
};

/// The buffs that a unit holds, as everyone is shown them, the oldest first.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Buffs(pub Vec<Buff>);

/// One caster's buff on one unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buff {
    /// Its row.
    pub buff: BuffId,
    /// How often it has been applied, up to its limit.
    pub stacks: u8,
    /// When it ends, unless it never does.
    pub ending: Option<Ending>,
    /// The damage that it can still take.
    pub shield: Option<u32>,
}

/// The tick at which a buff ends, in few bits, since every change to a unit's buffs sends them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    /// Whether the end was near enough to use the short form.
    pub is_soon: bool,
    /// The low [`bits`](Self::bits) of the tick.
    pub low_bits: u32,
}

impl Ending {
    /// A quarter of the range means "already ended", because a client's copy of a unit can be older than its newest
    /// tick.
    const PAST_SHARE: u64 = 4;

    fn new(ends_at: Tick, tick: Tick) -> Self {
        let is_soon = ends_at.saturating_sub(tick) < (1 << Self::bits(true)) / 2;
        Self { is_soon, low_bits: (ends_at % (1 << Self::bits(is_soon))) as u32 }
    }

    /// The longer form is enough for the longest duration at the highest tick rate.
    pub const fn bits(is_soon: bool) -> u32 {
        if is_soon { 9 } else { 20 }
    }
}

impl Buff {
    /// The ticks from `tick` until it ends, unless it never does.
    pub fn ticks_left(&self, tick: Tick) -> Option<u64> {
        let Ending { is_soon, low_bits } = self.ending?;
        let range = 1 << Ending::bits(is_soon);
        let left = u64::from(low_bits).wrapping_sub(tick) % range;
        Some(if left < range - range / Ending::PAST_SHARE { left } else { 0 })
    }
}

/// Updates everything derived from a unit's buffs: the `Buffs` component, its controls and its stealth.
pub(in crate::combat) fn refresh(combat: &mut Combat, unit: UnitRef) {
    let tick = combat.clock.tick;
    let mut entity = combat.world.entity_mut(unit.entity);
    let Ok((mut fighter, mut buffs)) = entity.get_components_mut::<(&mut Fighter, &mut Buffs)>() else { return };
    buffs.0.clear();
    buffs.0.extend(fighter.held.iter().map(|&HeldBuff { buff, stacks, shield, ends_at, .. }| Buff {
        buff,
        stacks,
        shield,
        ending: ends_at.map(|ends_at| Ending::new(ends_at, tick)),
    }));
    let controls = fighter.held.iter().fold(Controls::NONE, |all, held| all | held.hindrance.controls);
    let was_hidden = std::mem::replace(&mut fighter.controls, controls).has_any(Controls::STEALTH);
    match (was_hidden, controls.has_any(Controls::STEALTH)) {
        (false, true) => _ = entity.insert(Hidden),
        (true, false) => _ = entity.remove::<Hidden>(),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ticks_left_are_right_from_the_start_to_past_the_end() {
        let applied_at = (1 << 32) - 100;
        for ticks in [1, 255, 256, 3600 * 128] {
            let ending = Some(Ending::new(applied_at + ticks, applied_at));
            let buff = Buff { buff: BuffId::new(0), stacks: 1, ending, shield: None };
            for passed in [0, ticks / 2, ticks, ticks + 100] {
                assert_eq!(buff.ticks_left(applied_at + passed), Some(ticks.saturating_sub(passed)));
            }
        }
    }
}
