//! The rows of the `effects` table, in their groups.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{AttributeId, BuffId, Formula, GroupId, KindId, ResourceId, SkillId};

/// Effects that run in order, with a caster, a target and a place. A group leads back to itself only through a
/// row with `once`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// Its name.
    pub id: String,
    /// In the order of the file.
    pub rows: Vec<EffectRow>,
    /// Whether it, or a group that it leads to, needs to know whom the cast has hit.
    pub counts_hits: bool,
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
    /// The `duration_ms` column, if it is a formula.
    pub duration_formula: Option<Formula>,
    /// The most units that its area takes, nearest first.
    pub max_targets: Option<u32>,
    /// The `once` column: it skips the units that the cast has hit already.
    pub is_once: bool,
    /// Where its area, projectile, knockback or pull is measured from, if the row says.
    pub from: Option<Origin>,
    /// How many projectiles or summons it makes, at least 1.
    pub count: u8,
    /// How its projectiles fly.
    pub shape: ProjectileShape,
    /// Its kinds of damage or effect; or, for a dispel, the kinds of buff that it ends.
    pub tags: Tags,
    /// Runs for each unit hit, and at a wall, the end of range or a landing.
    pub then: Option<GroupId>,
    /// The `client.NAME` columns.
    pub client: BTreeMap<String, String>,
}

impl EffectRow {
    /// The row that results when every other cell is empty.
    pub fn new(action: Action) -> Self {
        Self {
            action,
            who: Who::Target,
            area: None,
            chance: None,
            delay_ms: 0,
            every_ms: 0,
            duration_ms: 0,
            duration_formula: None,
            max_targets: None,
            is_once: false,
            from: None,
            count: 1,
            shape: ProjectileShape::default(),
            tags: Tags::default(),
            then: None,
            client: BTreeMap::new(),
        }
    }

    /// Whether it skips or counts the units that its cast has hit.
    pub fn counts_hits(&self) -> bool {
        let chance = self.chance.as_ref().map(|chance| &chance.share);
        let mut formulas = [self.action.amount(), chance, self.duration_formula.as_ref()].into_iter().flatten();
        self.is_once || formulas.any(|formula| formula.reads(super::Variable::Hits))
    }

    /// Whether its area starts at the group's place, and not at the caster.
    pub fn is_area_at_place(&self) -> bool {
        // These use `from` for their own direction.
        let is_moving =
            matches!(self.action, Action::Projectile { .. } | Action::Knockback { .. } | Action::Pull { .. });
        let from = self.from.filter(|_| !is_moving);
        from.map_or(matches!(self.area, Some(Area::Circle { .. })), |from| from == Origin::Place)
    }

    /// The groups of its `then` and `else`.
    pub fn next_groups(&self) -> impl Iterator<Item = GroupId> {
        [self.then, self.chance.as_ref().and_then(|chance| chance.otherwise)].into_iter().flatten()
    }
}

impl From<Action> for EffectRow {
    fn from(action: Action) -> Self {
        Self::new(action)
    }
}

/// The `from` column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Where the caster is.
    Caster,
    /// The group's place.
    Place,
}

/// The columns that only a projectile has. A projectile that sets any of them does not home.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProjectileShape {
    /// How many units it passes through.
    pub pierce: u16,
    /// The angle between the outermost projectiles of a fan, up to 360.
    pub spread_degrees: u16,
    /// How wide a path it hits along.
    pub width_cm: Option<u16>,
    /// Whether it flies back to its caster.
    pub returns: bool,
}

/// The `tags` column.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tags {
    /// In lower case.
    pub names: Vec<String>,
    /// The attributes `resist.TAG` that a target resists it with.
    pub resistances: Vec<AttributeId>,
}

impl Tags {
    /// Whether both have a tag in common.
    pub fn has_any(&self, other: &Self) -> bool {
        self.names.iter().any(|name| other.names.contains(name))
    }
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
    /// Ends a buff; or those with the row's tags; or, without either, every timed buff that the caster's enemies gave the target.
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
    /// Gives mana, or another resource.
    Mana { amount: Formula, resource: Option<ResourceId> },
    /// Takes it. What it took is `dealt`.
    DrainMana { amount: Formula, resource: Option<ResourceId> },
    /// Takes milliseconds off a skill's cooldown, or all of it. Without a skill, it does so for every other skill.
    Cooldown { skill: Option<SkillId>, amount: Option<Formula> },
    /// Changes a monster's threat towards the caster. It may be below 0.
    Threat { amount: Formula },
    /// Has a monster attack the caster for the row's duration, and gives the caster the most threat plus the amount.
    Taunt { amount: Option<Formula> },
    /// Brings a dead unit back where it lies, with this much health or all of it.
    Revive { amount: Option<Formula> },
    /// Moves a unit through anything: to the place, to the caster, or to the caster's newest summon of a kind.
    Teleport { unit: Option<KindId> },
    /// Takes all health, whatever shields and resistances there are.
    Kill,
    /// Runs the target's `on_use`.
    Use,
    /// Opens the map's gates of a name.
    Open { gate: String },
    /// Closes them.
    Close { gate: String },
    /// Raises a line that stops only enemies' projectiles.
    Screen { length_cm: u32, width_cm: u32 },
    /// Uses up a corpse.
    Consume,
    /// Only runs the row's `then`.
    Run,
}

impl Action {
    /// Its `amount` column.
    pub fn amount(&self) -> Option<&Formula> {
        match self {
            Self::Damage { amount }
            | Self::Heal { amount }
            | Self::Mana { amount, .. }
            | Self::DrainMana { amount, .. }
            | Self::Threat { amount } => Some(amount),
            Self::Custom { amount, .. }
            | Self::Cooldown { amount, .. }
            | Self::Taunt { amount }
            | Self::Revive { amount } => amount.as_ref(),
            _ => None,
        }
    }

    /// Whether it sets `dealt` for the rows after it.
    pub fn deals(&self) -> bool {
        matches!(self, Self::Damage { .. } | Self::DrainMana { .. })
    }

    /// Whether it acts on dead units, and not on living ones.
    pub fn is_for_dead(&self) -> bool {
        matches!(self, Self::Revive { .. } | Self::Consume)
    }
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
    Mana,
    DrainMana,
    Cooldown,
    Threat,
    Taunt,
    Revive,
    Teleport,
    Kill,
    Use,
    Open,
    Close,
    Screen,
    Consume,
    Run,
}

impl EffectKind {
    /// Whether its `area` is a line that it raises, and not one that finds units.
    pub fn raises_line(self) -> bool {
        matches!(self, Self::Wall | Self::Screen)
    }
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
            Action::Mana { .. } => Self::Mana,
            Action::DrainMana { .. } => Self::DrainMana,
            Action::Cooldown { .. } => Self::Cooldown,
            Action::Threat { .. } => Self::Threat,
            Action::Taunt { .. } => Self::Taunt,
            Action::Revive { .. } => Self::Revive,
            Action::Teleport { .. } => Self::Teleport,
            Action::Kill => Self::Kill,
            Action::Use => Self::Use,
            Action::Open { .. } => Self::Open,
            Action::Close { .. } => Self::Close,
            Action::Screen { .. } => Self::Screen,
            Action::Consume => Self::Consume,
            Action::Run => Self::Run,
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
    /// The caster's enemies.
    Enemies,
    /// The caster and their allies.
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
