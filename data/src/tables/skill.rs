//! A row of the `skills` table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::GroupId;

/// What a cast has to be pointed at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AimKind {
    /// Nothing: the caster is the target. It is written `self`.
    #[default]
    #[serde(rename = "self")]
    Caster,
    /// A unit of another team.
    Enemy,
    /// A unit of the caster's team, or the caster.
    Ally,
    /// Any unit.
    Unit,
    /// A place.
    Point,
    /// A direction.
    Direction,
}

impl AimKind {
    /// Whether it is one of the three that take a unit.
    pub fn is_at_unit(self) -> bool {
        matches!(self, Self::Enemy | Self::Ally | Self::Unit)
    }
}

/// Something that a unit can cast.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillRow {
    /// Its name.
    pub id: String,
    /// What it is pointed at.
    pub aim: AimKind,
    /// How far it reaches: to a unit's edge from the caster's, and to a point from the caster's centre.
    pub range_cm: u32,
    /// The wind-up.
    pub cast_ms: u32,
    /// How long the caster is busy afterwards.
    pub recovery_ms: u32,
    /// How long one charge takes to come back.
    pub cooldown_ms: u32,
    /// The global cooldown that it starts. With 0, it also ignores it.
    pub gcd_ms: u32,
    /// How many casts can be stored up, at least 1.
    pub charges: u32,
    /// In mana.
    pub cost: u32,
    /// How long it is kept up after release.
    pub channel_ms: u32,
    /// The period at which a channel runs its group. It is above 0 exactly if `channel_ms` is.
    pub every_ms: u32,
    /// Walking speed while winding up and channelling, in thousandths.
    pub speed_permille: u16,
    /// The level that unlocks it, at least 1.
    pub level: u32,
    /// For clients.
    pub animation: String,
    /// The group of its name, if there is one.
    pub group: Option<GroupId>,
    /// The `client.NAME` columns.
    pub client: BTreeMap<String, String>,
}
