//! Units: what they are, how they come to be, and how they are found.

mod roster;
mod spawn;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

pub use roster::Roster;
pub(crate) use roster::enrol;
pub(crate) use spawn::spawn;

use crate::Rules;

/// A unit's identity within its space. Ids rise and are never reused, so a stale one finds nothing.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[component(immutable, on_remove = roster::strike_off)]
pub struct UnitId(pub u64);

/// The index of the unit's row in the `units` table.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kind(pub u32);

/// What players see the unit called.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name(pub String);

/// The unit's side. Without one it is a team of one.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Team(pub String);

/// Health points left.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health(pub u32);

/// Health points when unhurt.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MaxHealth(pub u32);

/// Mana points left.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mana(pub u32);

/// Mana points when rested.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MaxMana(pub u32);

/// The event of a unit coming into the world, which a client may want to draw differently from one walking into view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrived(pub UnitId);

pub(crate) fn register(rules: &mut Rules) {
    rules.resource::<Roster>().saved_resource::<spawn::UnitsEver>("units_ever").event::<Arrived>();
    rules.saved::<UnitId>("id").saved::<Kind>("kind").saved::<Name>("name").saved::<Team>("team");
    rules.saved::<Health>("health").saved::<MaxHealth>("max_health");
    rules.saved::<Mana>("mana").saved::<MaxMana>("max_mana");
}
