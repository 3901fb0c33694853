//! A row of the `units` table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{AiId, AttributeId, BuffId, GroupId, ResourceId, SkillId};

/// A number that every unit has, named by a column `attr.NAME` of `units`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attribute {
    /// The NAME.
    pub id: String,
}

/// Something besides mana that skills are paid in, named by a column `resource.NAME` of `units`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResourceRow {
    /// The NAME.
    pub id: String,
    /// The share that a unit is born with, in thousandths.
    pub start_permille: u16,
    /// What it gains each second while it fights. It may be below 0.
    pub per_s: i32,
    /// The same, while it does not fight.
    pub idle_per_s: i32,
    /// The `client.NAME` columns.
    pub client: BTreeMap<String, String>,
}

impl ResourceRow {
    /// The row of a resource that the `resources` table does not list.
    pub fn new(id: &str) -> Self {
        Self { id: id.to_owned(), start_permille: 1000, per_s: 0, idle_per_s: 0, client: BTreeMap::new() }
    }
}

/// Who sets off a unit's `on_touch`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TouchedBy {
    /// Every unit that is not its ally.
    #[default]
    Others,
    /// Its allies.
    Allies,
    /// Players' characters, and not their summons.
    Players,
    /// Every unit.
    All,
}

/// A kind of unit, with the numbers that each one is born with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnitRow {
    /// The name by which other rows and maps refer to it, of at most [`ID_BYTES_MAX`](crate::ID_BYTES_MAX).
    pub id: String,
    /// Full health, at least 1.
    pub health: u32,
    /// Full mana.
    pub mana: u32,
    /// The mana that it gains each second.
    pub mana_per_s: u32,
    /// Walking speed.
    pub speed_cm_per_s: u16,
    /// The radius of its round body.
    pub radius_cm: u16,
    /// The ids of the skills that it can cast.
    pub skills: Vec<SkillId>,
    /// The ids of the buffs that it holds from birth.
    pub buffs: Vec<BuffId>,
    /// The behaviour that drives it when no player does.
    pub ai: Option<AiId>,
    /// The level that it is born at, at least 1.
    pub level: u32,
    /// What killing it gives, which a party nearby shares.
    pub experience: u32,
    /// How long it stays dead; for ever if absent.
    pub respawn_ms: Option<u32>,
    /// The `solid` column: whether it blocks other bodies, and is blocked by them.
    pub is_solid: bool,
    /// Runs when it is spawned or respawns.
    pub on_spawn: Option<GroupId>,
    /// Runs when it dies, with its killer as the target.
    pub on_death: Option<GroupId>,
    /// Runs when it gives up a fight, as a monster.
    pub on_reset: Option<GroupId>,
    /// Runs when a unit begins to touch it, with that unit as the target.
    pub on_touch: Option<GroupId>,
    /// Who sets off `on_touch`.
    pub touched_by: TouchedBy,
    /// Runs when a unit uses it, with that unit as the target.
    pub on_use: Option<GroupId>,
    /// The `resource.NAME` columns: the most that it can hold of each.
    pub resources: Vec<(ResourceId, u32)>,
    /// The `attr.NAME` columns. One that is not listed is 0.
    pub attributes: Vec<(AttributeId, f32)>,
    /// The `client.NAME` columns, by name: text that only clients interpret.
    pub client: BTreeMap<String, String>,
}

impl UnitRow {
    /// The row that results when every cell but the id is empty.
    pub fn new(id: &str) -> Self {
        Self {
            id: id.to_owned(),
            health: 100,
            mana: 0,
            mana_per_s: 0,
            speed_cm_per_s: 600,
            radius_cm: 40,
            skills: Vec::new(),
            buffs: Vec::new(),
            ai: None,
            level: 1,
            experience: 0,
            respawn_ms: None,
            is_solid: true,
            on_spawn: None,
            on_death: None,
            on_reset: None,
            on_touch: None,
            touched_by: TouchedBy::default(),
            on_use: None,
            resources: Vec::new(),
            attributes: Vec::new(),
            client: BTreeMap::new(),
        }
    }
}
