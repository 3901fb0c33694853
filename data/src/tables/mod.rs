//! The compiled tables. Rows refer to each other by ids that stay the same through reloads.

mod ai;
mod buff;
mod effect;
pub(crate) mod expression;
mod formula;
mod level;
mod own;
mod relations;
mod row_name;
mod skill;
mod table;
mod unit;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use ai::{AiRow, Tactic, TacticTarget};
pub use buff::{BuffRow, Controls, EndsOn};
pub use effect::{Action, Area, Chance, EffectKind, EffectRow, Group, Origin, ProjectileShape, Tags, Who};
#[cfg(feature = "files")]
pub(crate) use formula::Form;
pub use formula::{Formula, Party, Stat, Variable};
pub use level::LevelRow;
pub use own::{BuffName, GroupName, OwnTable, SkillName, UnitName};
pub use relations::{Relation, RelationRow, Relations};
pub use row_name::RowName;
pub use skill::{AimKind, SkillNumber, SkillRow};
pub use table::{Id, Row, Table};
pub use unit::{Attribute, ResourceRow, TouchedBy, UnitRow};

/// A row of `units`.
pub type KindId = Id<UnitRow>;
/// A row of `skills`.
pub type SkillId = Id<SkillRow>;
/// A row of `buffs`.
pub type BuffId = Id<BuffRow>;
/// The rows of `effects` that share a `group`.
pub type GroupId = Id<Group>;
/// A row of `ai`.
pub type AiId = Id<AiRow>;
/// The NAME of a column `attr.NAME`.
pub type AttributeId = Id<Attribute>;
/// The NAME of a column `resource.NAME`.
pub type ResourceId = Id<ResourceRow>;

/// All of a game's tables.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tables {
    /// The kinds of unit.
    pub units: Table<UnitRow>,
    /// What units can cast.
    pub skills: Table<SkillRow>,
    /// What units can hold.
    pub buffs: Table<BuffRow>,
    /// What skills and buffs do.
    pub groups: Table<Group>,
    /// The numbers that formulas read.
    pub attributes: Table<Attribute>,
    /// What skills are paid in, besides mana.
    pub resources: Table<ResourceRow>,
    /// Which teams are not enemies.
    pub relations: Relations,
    /// How units behave without a player.
    pub ais: Table<AiRow>,
    /// The levels, of which the first is level 1. Empty without the table.
    pub levels: Vec<LevelRow>,
    /// The attributes that take points, in order of name, and what one point adds to each.
    pub point_values: Vec<(AttributeId, f32)>,
    /// Those that the game's code declares, by name.
    pub own: BTreeMap<String, OwnTable>,
}

impl Tables {
    /// The tables that clients are sent. They lack monsters' behaviour and tactics, and a game's secret tables.
    #[must_use]
    pub fn without_secrets(&self) -> Self {
        let own = self.own.iter().filter(|(_, table)| !table.is_secret());
        Self {
            units: self.units.clone(),
            skills: self.skills.clone(),
            buffs: self.buffs.clone(),
            groups: self.groups.clone(),
            attributes: self.attributes.clone(),
            resources: self.resources.clone(),
            relations: self.relations.clone(),
            ais: Table::default(),
            levels: self.levels.clone(),
            point_values: self.point_values.clone(),
            own: own.map(|(name, table)| (name.clone(), table.clone())).collect(),
        }
    }

    /// The highest level that a total of experience reaches, at least 1.
    pub fn level_at(&self, experience: u64) -> u32 {
        self.levels.partition_point(|level| level.experience <= experience).max(1) as u32
    }
}
