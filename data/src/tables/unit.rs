//! A row of the `units` table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{AiId, AttributeId, BuffId, SkillId};

/// A number that every unit has, named by a column `attr.NAME` of `units`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attribute {
    /// The NAME.
    pub id: String,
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
            attributes: Vec::new(),
            client: BTreeMap::new(),
        }
    }
}
