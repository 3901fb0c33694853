//! A row of the `ai` table, with its rows of `tactics`.

use serde::{Deserialize, Serialize};

use super::{Formula, SkillId};

/// How a unit behaves while no player drives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AiRow {
    /// Its name.
    pub id: String,
    /// It attacks enemies this near. With 0, it only fights back.
    pub aggro_cm: u32,
    /// Allies this near join in its fights.
    pub assist_cm: u32,
    /// Further than this from where the fight began, it goes back and is healed. Above 0.
    pub leash_cm: u32,
    /// How far it strolls from its place.
    pub wander_cm: u32,
    /// The mean pause between wanders.
    pub rest_ms: u32,
    /// The share of its health, in thousandths, below which it runs, once a fight. With 0, it never does.
    pub flee_permille: u16,
    /// How long it runs.
    pub flee_ms: u32,
    /// How close it comes, edge to edge. If absent, that is the shortest range among its skills that aim at an enemy,
    /// or else touching.
    pub keep_cm: Option<u32>,
    /// A summon stays this near its summoner, and attacks what they fight.
    pub follow_cm: u32,
    /// In order of preference. Without any, it tries its skills in order.
    pub tactics: Vec<Tactic>,
}

impl AiRow {
    /// The row that results when every cell but the id is empty.
    pub fn new(id: &str) -> Self {
        Self {
            id: id.to_owned(),
            aggro_cm: 0,
            assist_cm: 0,
            leash_cm: 3_000,
            wander_cm: 0,
            rest_ms: 4_000,
            flee_permille: 0,
            flee_ms: 3_000,
            keep_cm: None,
            follow_cm: 300,
            tactics: Vec::new(),
        }
    }
}

/// A skill, and when to cast it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tactic {
    /// A unit that lacks this skill skips the row.
    pub skill: SkillId,
    /// Whom it is cast on. The skill's aim allows it.
    pub on: TacticTarget,
    /// The target is at least this far.
    pub min_range_cm: u32,
    /// The target is at most this far, which is no less than `min_range_cm`.
    pub max_range_cm: Option<u32>,
    /// A condition on the caster and the target, which holds above 0.
    pub when: Option<Formula>,
}

/// Whom a tactic is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TacticTarget {
    /// The enemy that it is fighting.
    #[default]
    Enemy,
    /// Itself. It is written `self`.
    #[serde(rename = "self")]
    Caster,
    /// The most hurt ally near it. For a skill that aims at the dead, it is the nearest that the skill takes.
    Ally,
}
