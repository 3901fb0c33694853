//! Units: what they are, how they come to be, and how they are found.

pub(crate) mod modifiers;
mod pools;
mod roster;
mod side;
mod spawn;
mod stats;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tickwright_data::{BuffId, KindId, SkillId, UnitRow};

pub use modifiers::{Bonus, Bonuses, Modifier};
pub(crate) use pools::add_within;
pub use pools::{Pool, Pools};
pub use roster::Roster;
pub(crate) use roster::add_to_indexes;
pub use side::{Allegiance, OfPlayer, Side, TeamRules};
pub(crate) use side::{enlist, set_side};
pub(crate) use spawn::{UnitsEver, new_id, remove, spawn, start_place, teleport};
pub use stats::Stats;

use crate::Rules;

/// A unit's identity within its space. Ids rise and are never reused, so a stale one finds nothing.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[component(immutable, on_remove = roster::remove_from_indexes)]
pub struct UnitId(pub u64);

impl UnitId {
    /// The id that no unit has.
    pub const NONE: Self = Self(0);
}

/// The unit's row in the `units` table.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Kind(pub KindId);

/// What players see the unit called.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Name(pub String);

/// The unit's team. Without one it is a team of one.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Team(pub String);

/// The unit that called this one into the world, or that called its caller. It gets the credit for kills.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Summoner(pub UnitId);

/// What one unit has beyond its row, such as a player's choice for a match. Only its owner is sent it.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Loadout {
    /// In place of the row's.
    pub skills: Option<Vec<SkillId>>,
    /// Held from birth, as well as the row's.
    pub buffs: Vec<BuffId>,
}

impl Loadout {
    /// The skills of a unit that has this row, and perhaps a loadout.
    pub fn skills_of<'a>(loadout: Option<&'a Self>, row: &'a UnitRow) -> &'a [SkillId] {
        loadout.and_then(|loadout| loadout.skills.as_ref()).unwrap_or(&row.skills)
    }

    pub(crate) fn birth_buffs_of(loadout: Option<&Self>, row: &UnitRow) -> SmallVec<[BuffId; 16]> {
        let extra = loadout.iter().flat_map(|loadout| &loadout.buffs).filter(|buff| !row.buffs.contains(buff));
        row.buffs.iter().chain(extra).copied().collect()
    }
}

/// Health points left. With none, the unit is dead.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Health(pub u32);

#[inline]
pub(crate) fn is_alive(world: &World, entity: Entity) -> bool {
    world.get::<Health>(entity).is_some_and(|health| health.0 > 0)
}

/// Health points when unhurt.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct MaxHealth(pub u32);

/// Mana points left.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Mana(pub u32);

/// Mana points when rested.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct MaxMana(pub u32);

/// The event of a unit coming into the world or back to life, as opposed to walking into view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrived(pub UnitId);

pub(crate) fn register(rules: &mut Rules) {
    rules.saved_part::<UnitsEver>("units_ever").event::<Arrived>();
    rules.saved::<UnitId>("id").saved::<Kind>("kind").saved::<Name>("name").saved::<Team>("team");
    rules.saved::<Summoner>("summoner").saved::<Loadout>("loadout");
    rules.saved::<modifiers::Modifiers>("modifiers").saved::<Bonuses>("bonuses");
    rules.saved::<Health>("health").saved::<MaxHealth>("max_health");
    rules.saved::<Mana>("mana").saved::<MaxMana>("max_mana").saved::<Pools>("pools").saved::<OfPlayer>("of_player");
}
