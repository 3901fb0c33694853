//! A row of the `buffs` table.

use std::{collections::BTreeMap, ops::BitOr};

use serde::{Deserialize, Serialize};

use super::{AttributeId, Formula, GroupId, SkillId};

/// A set of the things that a buff can do to its bearer's freedom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Controls(pub u8);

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

/// Something that a unit can hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BuffRow {
    /// Its name.
    pub id: String,
    /// For ever, if absent. Never 0.
    pub duration_ms: Option<u32>,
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
    /// The `client.NAME` columns.
    pub client: BTreeMap<String, String>,
}
