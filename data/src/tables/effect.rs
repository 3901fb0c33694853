//! The rows of the `effects` table, in their groups.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{BuffId, Formula, GroupId, KindId};

/// Effects that run in order, with a caster, a target and a place. No group leads back to itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// Its name.
    pub id: String,
    /// In the order of the file.
    pub rows: Vec<EffectRow>,
}

/// One effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EffectRow {
    /// The `do` column, with the columns that go with it.
    pub action: Action,
    /// Whom it is done to.
    pub who: Who,
    /// With an area, it is done to everyone there that `who` allows. A wall's is in its action instead.
    pub area: Option<Area>,
    /// Without one, it always happens.
    pub chance: Option<Chance>,
    /// How long it waits.
    pub delay_ms: u32,
    /// Above 0, it repeats at this period for `duration_ms`, which is then at least as long.
    pub every_ms: u32,
    /// How long it repeats; or the life of a wall, above 0; or that of a summon, possession or ride, where 0
    /// is for ever.
    pub duration_ms: u32,
    /// Runs for each unit hit, and at a wall, the end of range or a landing.
    pub then: Option<GroupId>,
    /// The `client.NAME` columns.
    pub client: BTreeMap<String, String>,
}

/// What an effect does. Speeds are above 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each field is the column of its name")]
pub enum Action {
    /// Takes health, after shields.
    Damage { amount: Formula },
    /// Gives health.
    Heal { amount: Formula },
    /// Applies a buff.
    Buff { buff: BuffId },
    /// Ends a buff; or, without one, every timed buff that the caster's enemies gave the target.
    Dispel { buff: Option<BuffId> },
    /// Ends a wind-up or a channel.
    Interrupt,
    /// Homes on the target or, without one, flies along the aim for its distance or else the skill's range.
    Projectile { speed_cm_per_s: u32, distance_cm: Option<u32> },
    /// Flies the caster up to the target, or else to the place; no further than its distance, if it has one.
    Charge { speed_cm_per_s: u32, distance_cm: Option<u32> },
    /// Flies the caster along the aim, for its distance or else the skill's range, and no further than a point.
    Dash { speed_cm_per_s: u32, distance_cm: Option<u32> },
    /// The same, in no time.
    Blink { distance_cm: Option<u32> },
    /// Flies the target away from the place.
    Knockback { speed_cm_per_s: u32, distance_cm: u32 },
    /// Flies the target up to the caster; no further than its distance, if it has one.
    Pull { speed_cm_per_s: u32, distance_cm: Option<u32> },
    /// Raises a wall, centred on the place and across the aim. Its size is the row's `line`.
    Wall { length_cm: u32, width_cm: u32 },
    /// Adds a unit of the caster's team near the place.
    Summon { unit: KindId },
    /// Gives the caster's player control of the target, a unit without a player. The caster stands where it is.
    Possess,
    /// The same, but the caster is carried along.
    Mount,
    /// A word that the game's code has added, and carries out.
    Custom {
        verb: String,
        amount: Option<Formula>,
        buff: Option<BuffId>,
        unit: Option<KindId>,
        distance_cm: Option<u32>,
    },
}

/// The `do` column, without the columns that go with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is the action of the same name")]
pub enum EffectKind {
    Damage,
    Heal,
    Buff,
    Dispel,
    Interrupt,
    Projectile,
    Charge,
    Dash,
    Blink,
    Knockback,
    Pull,
    Wall,
    Summon,
    Possess,
    Mount,
    Custom,
}

impl From<&Action> for EffectKind {
    fn from(action: &Action) -> Self {
        match action {
            Action::Damage { .. } => Self::Damage,
            Action::Heal { .. } => Self::Heal,
            Action::Buff { .. } => Self::Buff,
            Action::Dispel { .. } => Self::Dispel,
            Action::Interrupt => Self::Interrupt,
            Action::Projectile { .. } => Self::Projectile,
            Action::Charge { .. } => Self::Charge,
            Action::Dash { .. } => Self::Dash,
            Action::Blink { .. } => Self::Blink,
            Action::Knockback { .. } => Self::Knockback,
            Action::Pull { .. } => Self::Pull,
            Action::Wall { .. } => Self::Wall,
            Action::Summon { .. } => Self::Summon,
            Action::Possess => Self::Possess,
            Action::Mount => Self::Mount,
            Action::Custom { .. } => Self::Custom,
        }
    }
}

/// Whom an effect is done to.
///
/// A row with an area has one of the last three. A projectile without one has those, for what it can hit if it
/// does not home, or the first if its row names no side. Any other row has one of the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Who {
    /// The group's target.
    Target,
    /// The caster. It is written `self`.
    #[serde(rename = "self")]
    Caster,
    /// Those of other teams.
    Enemies,
    /// Those of the caster's team, and the caster.
    Allies,
    /// Everyone.
    All,
}

/// Where an effect finds its targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each field is as its name says")]
pub enum Area {
    /// Around the place.
    Circle { radius_cm: u32 },
    /// From the caster, along the aim. The angle is the whole opening, from 1 to 360.
    Cone { radius_cm: u32, degrees: u32 },
    /// From the caster, along the aim.
    Line { length_cm: u32, width_cm: u32 },
}

/// How likely an effect is. With an area, it is rolled for each unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chance {
    /// From 0 to 1.
    pub share: Formula,
    /// The `even` column: each caster's successes are spread out, at the same rate.
    pub is_even: bool,
    /// The `else` column: the group to run on a failure.
    pub otherwise: Option<GroupId>,
}
