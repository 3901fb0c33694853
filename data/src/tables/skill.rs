//! A row of the `skills` table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Formula, GroupId, ResourceId, Variable};
use crate::DURATION_MS_MAX;

/// What a cast has to be pointed at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AimKind {
    /// Nothing: the caster is the target. It is written `self`.
    #[default]
    #[serde(rename = "self")]
    Caster,
    /// An enemy.
    Enemy,
    /// An ally, or the caster.
    Ally,
    /// Any living unit.
    Unit,
    /// A place.
    Point,
    /// A direction.
    Direction,
    /// A dead ally.
    Dead,
    /// Any dead unit.
    Corpse,
}

impl AimKind {
    /// Whether it is one of those that take a unit.
    pub fn is_at_unit(self) -> bool {
        matches!(self, Self::Enemy | Self::Ally | Self::Unit) || self.is_at_dead()
    }

    /// Whether it takes a dead unit.
    pub fn is_at_dead(self) -> bool {
        matches!(self, Self::Dead | Self::Corpse)
    }
}

/// A column of `skills` that may hold a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is the column of its name")]
pub enum SkillNumber {
    CastMs,
    RecoveryMs,
    CooldownMs,
    GcdMs,
    ChannelMs,
    Cost,
}

impl SkillNumber {
    /// The most that the column can come to.
    pub fn most(self) -> u32 {
        if self == Self::Cost { u32::MAX } else { DURATION_MS_MAX }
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
    /// In mana, or in its `resource`.
    pub cost: u32,
    /// What it is paid in, if not mana.
    pub resource: Option<ResourceId>,
    /// The columns that hold formulas. The field of such a column is above 0; read it with [`number`](Self::number).
    pub formulas: Vec<(SkillNumber, Formula)>,
    /// A condition on the caster and the target, which holds above 0.
    pub when: Option<Formula>,
    /// How much longer than `cast_ms` the player can hold the wind-up.
    pub hold_ms: u32,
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

impl SkillRow {
    /// The value of a column for one caster. `read` gives what a formula names.
    #[inline]
    pub fn number(&self, column: SkillNumber, read: impl FnMut(Variable) -> f64) -> u32 {
        if let Some(formula) = self.formula(column) {
            return (formula.evaluate(read).round() as u32).min(column.most());
        }
        match column {
            SkillNumber::CastMs => self.cast_ms,
            SkillNumber::RecoveryMs => self.recovery_ms,
            SkillNumber::CooldownMs => self.cooldown_ms,
            SkillNumber::GcdMs => self.gcd_ms,
            SkillNumber::ChannelMs => self.channel_ms,
            SkillNumber::Cost => self.cost,
        }
    }

    /// The formula in a column, unless it holds a plain number.
    #[inline]
    pub fn formula(&self, column: SkillNumber) -> Option<&Formula> {
        self.formulas.iter().find(|(listed, _)| *listed == column).map(|(_, formula)| formula)
    }
}
