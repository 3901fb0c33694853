//! What clients are shown of a unit's buffs.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_data::{BuffId, Controls};

use super::Held;
use crate::{
    Tick,
    combat::{Combat, Fighter, Hidden, Subject},
};

/// The buffs that a unit holds, as everyone is shown them, the oldest first.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Buffs(pub Vec<Buff>);

/// One caster's buff on one unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buff {
    /// Its row.
    pub buff: BuffId,
    /// How often it has been applied, up to its limit.
    pub stacks: u8,
    /// The low [`END_BITS`](Self::END_BITS) bits of the tick at which it ends.
    pub ends_at_low_bits: Option<u32>,
    /// The damage that it can still take.
    pub shield: Option<u32>,
}

impl Buff {
    /// Enough for twice the longest duration at the highest tick rate.
    pub const END_BITS: u32 = 20;

    /// The ticks from `tick` until it ends, unless it never does.
    pub fn ticks_left(&self, tick: Tick) -> Option<u64> {
        let unused_bits = u32::BITS - Self::END_BITS;
        let left = (self.ends_at_low_bits?.wrapping_sub(tick as u32) << unused_bits).cast_signed() >> unused_bits;
        Some(left.max(0) as u64)
    }
}

impl Combat<'_> {
    /// Brings what others see of a unit's buffs up to date.
    pub(in crate::combat) fn show_buffs(&mut self, unit: Subject) {
        let mut entity = self.world.entity_mut(unit.entity);
        let Ok((mut fighter, mut buffs)) = entity.get_components_mut::<(&mut Fighter, &mut Buffs)>() else { return };
        buffs.0.clear();
        buffs.0.extend(fighter.held.iter().map(|&Held { buff, stacks, shield, ends_at, .. }| Buff {
            buff,
            stacks,
            shield,
            ends_at_low_bits: ends_at.map(|tick| tick as u32 % (1 << Buff::END_BITS)),
        }));
        let controls = fighter.held.iter().fold(Controls::NONE, |all, held| all | held.hindrance.controls);
        let was_hidden = std::mem::replace(&mut fighter.controls, controls).has_any(Controls::STEALTH);
        match (was_hidden, controls.has_any(Controls::STEALTH)) {
            (false, true) => _ = entity.insert(Hidden),
            (true, false) => _ = entity.remove::<Hidden>(),
            _ => {}
        }
    }
}
