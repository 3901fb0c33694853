//! A row of the `buffs` table.

use std::{collections::BTreeMap, ops::BitOr};

use serde::{Deserialize, Serialize};

use super::{AttributeId, Formula, GroupId, SkillId, Tags};

/// A set of the things that a buff can do to its bearer's freedom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Controls(pub u16);

impl Controls {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// It cannot move itself.
    pub const ROOT: Self = Self(1);
    /// It can neither move itself nor cast.
    pub const STUN: Self = Self(1 << 1);
    /// It cannot cast.
    pub const SILENCE: Self = Self(1 << 2);
    /// It runs from the caster, and cannot cast.
    pub const FEAR: Self = Self(1 << 3);
    /// Enemies are not told of it.
    pub const STEALTH: Self = Self(1 << 4);
    /// Nothing roots, stuns, frightens, slows or shoves it.
    pub const UNSTOPPABLE: Self = Self(1 << 5);
    /// No damage, and no enemy's effect, reaches it.
    pub const INVULNERABLE: Self = Self(1 << 6);
    /// Enemies' projectiles that hit it fly back as its own.
    pub const REFLECT: Self = Self(1 << 7);
    /// No other unit can aim at it, and areas and projectiles pass over it.
    pub const UNTARGETABLE: Self = Self(1 << 8);
    /// It walks towards the caster, and cannot cast.
    pub const CHARM: Self = Self(1 << 9);
    /// Damage leaves it at least one point of health.
    pub const UNDYING: Self = Self(1 << 10);

    /// The controls in either set.
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The controls in this set and not in the other.
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether the sets have a control in common.
    pub const fn has_any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Controls {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

/// What the bearer does or suffers that ends a buff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EndsOn {
    /// It releases a cast.
    Cast,
    /// It does damage.
    Hit,
    /// It takes damage of any kind.
    Hurt,
}

/// Something that a unit can hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BuffRow {
    /// Its name.
    pub id: String,
    /// For ever, if absent. Never 0.
    pub duration_ms: Option<u32>,
    /// The `duration_ms` column, if it is a formula. It is worked out when the buff is applied.
    pub duration_formula: Option<Formula>,
    /// Its kinds, for resistances and dispels.
    pub tags: Tags,
    /// What ends it early.
    pub ends_on: Vec<EndsOn>,
    /// The `control` column.
    pub controls: Controls,
    /// The bearer's walking speed, in thousandths.
    pub speed_permille: u16,
    /// The most stacks that one caster can build up, at least 1.
    pub stacks: u8,
    /// The damage that it takes in the bearer's place, worked out when it is applied.
    pub shield: Option<Formula>,
    /// Overrides the game's.
    pub grace_ms: Option<u32>,
    /// The `attr.NAME` columns, which add once for each stack.
    pub adds: Vec<(AttributeId, f32)>,
    /// The `times.NAME` columns, which multiply after all adds.
    pub times: Vec<(AttributeId, f32)>,
    /// Casting the first of a pair casts the second.
    pub swaps: Vec<(SkillId, SkillId)>,
    /// The period of `on_tick`. It is above 0 exactly if there is one.
    pub every_ms: u32,
    /// Runs once a period.
    pub on_tick: Option<GroupId>,
    /// Runs when it expires, is dispelled or its shield breaks.
    pub on_end: Option<GroupId>,
    /// Runs when the bearer releases a cast, before the cast's own group.
    pub on_cast: Option<GroupId>,
    /// Runs when the bearer does damage.
    pub on_hit: Option<GroupId>,
    /// Runs when the bearer takes damage.
    pub on_hurt: Option<GroupId>,
    /// Runs when it is applied, and each time that it is applied again.
    pub on_start: Option<GroupId>,
    /// Runs when the bearer dies.
    pub on_death: Option<GroupId>,
    /// Runs when the bearer, or its summon, kills a unit.
    pub on_kill: Option<GroupId>,
    /// The `client.NAME` columns.
    pub client: BTreeMap<String, String>,
}

impl BuffRow {
    /// The row that results when every cell but the id is empty.
    pub fn new(id: &str) -> Self {
        Self {
            id: id.to_owned(),
            duration_ms: None,
            duration_formula: None,
            tags: Tags::default(),
            ends_on: Vec::new(),
            controls: Controls::NONE,
            speed_permille: 1000,
            stacks: 1,
            shield: None,
            grace_ms: None,
            adds: Vec::new(),
            times: Vec::new(),
            swaps: Vec::new(),
            every_ms: 0,
            on_tick: None,
            on_end: None,
            on_cast: None,
            on_hit: None,
            on_hurt: None,
            on_start: None,
            on_death: None,
            on_kill: None,
            client: BTreeMap::new(),
        }
    }
}
