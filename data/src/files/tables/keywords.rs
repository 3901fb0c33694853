//! The fixed words of the tables, for reading them and for writing them.

use crate::{
    AimKind, Controls, EffectKind, EndsOn, Origin, Party, Relation, SkillNumber, Stat, TacticTarget, TouchedBy,
    Variable, Who,
};

pub const AIMS: &[(&str, AimKind)] = &[
    ("self", AimKind::Caster),
    ("enemy", AimKind::Enemy),
    ("ally", AimKind::Ally),
    ("unit", AimKind::Unit),
    ("point", AimKind::Point),
    ("direction", AimKind::Direction),
    ("dead", AimKind::Dead),
    ("corpse", AimKind::Corpse),
];

pub const WHO: &[(&str, Who)] = &[
    ("target", Who::Target),
    ("self", Who::Caster),
    ("enemies", Who::Enemies),
    ("allies", Who::Allies),
    ("all", Who::All),
];

pub const CONTROLS: &[(&str, Controls)] = &[
    ("root", Controls::ROOT),
    ("stun", Controls::STUN),
    ("silence", Controls::SILENCE),
    ("fear", Controls::FEAR),
    ("stealth", Controls::STEALTH),
    ("unstoppable", Controls::UNSTOPPABLE),
    ("invulnerable", Controls::INVULNERABLE),
    ("reflect", Controls::REFLECT),
    ("untargetable", Controls::UNTARGETABLE),
    ("charm", Controls::CHARM),
    ("undying", Controls::UNDYING),
];

pub const VERBS: &[(&str, EffectKind)] = &[
    ("damage", EffectKind::Damage),
    ("heal", EffectKind::Heal),
    ("buff", EffectKind::Buff),
    ("dispel", EffectKind::Dispel),
    ("interrupt", EffectKind::Interrupt),
    ("projectile", EffectKind::Projectile),
    ("charge", EffectKind::Charge),
    ("dash", EffectKind::Dash),
    ("blink", EffectKind::Blink),
    ("knockback", EffectKind::Knockback),
    ("pull", EffectKind::Pull),
    ("wall", EffectKind::Wall),
    ("summon", EffectKind::Summon),
    ("possess", EffectKind::Possess),
    ("mount", EffectKind::Mount),
    ("mana", EffectKind::Mana),
    ("drain_mana", EffectKind::DrainMana),
    ("cooldown", EffectKind::Cooldown),
    ("threat", EffectKind::Threat),
    ("taunt", EffectKind::Taunt),
    ("revive", EffectKind::Revive),
    ("teleport", EffectKind::Teleport),
    ("kill", EffectKind::Kill),
    ("use", EffectKind::Use),
    ("screen", EffectKind::Screen),
    ("consume", EffectKind::Consume),
    ("run", EffectKind::Run),
    ("open", EffectKind::Open),
    ("close", EffectKind::Close),
];

pub const ORIGINS: &[(&str, Origin)] = &[("caster", Origin::Caster), ("place", Origin::Place)];

pub const ENDS_ON: &[(&str, EndsOn)] = &[("cast", EndsOn::Cast), ("hit", EndsOn::Hit), ("hurt", EndsOn::Hurt)];

pub const TOUCHED_BY: &[(&str, TouchedBy)] = &[
    ("others", TouchedBy::Others),
    ("allies", TouchedBy::Allies),
    ("players", TouchedBy::Players),
    ("all", TouchedBy::All),
];

pub const RELATIONS: &[(&str, Relation)] =
    &[("ally", Relation::Ally), ("neutral", Relation::Neutral), ("enemy", Relation::Enemy)];

pub const SKILL_NUMBERS: &[(&str, SkillNumber)] = &[
    ("cast_ms", SkillNumber::CastMs),
    ("recovery_ms", SkillNumber::RecoveryMs),
    ("cooldown_ms", SkillNumber::CooldownMs),
    ("gcd_ms", SkillNumber::GcdMs),
    ("channel_ms", SkillNumber::ChannelMs),
    ("cost", SkillNumber::Cost),
];

pub const TACTIC_TARGETS: &[(&str, TacticTarget)] =
    &[("enemy", TacticTarget::Enemy), ("self", TacticTarget::Caster), ("ally", TacticTarget::Ally)];

/// The first word of an `area`.
#[derive(Clone, Copy, PartialEq)]
pub enum AreaShape {
    Circle,
    Cone,
    Line,
}

pub const AREA_SHAPES: &[(&str, AreaShape)] =
    &[("circle", AreaShape::Circle), ("cone", AreaShape::Cone), ("line", AreaShape::Line)];

pub const PARTIES: &[(&str, Party)] = &[("caster", Party::Caster), ("target", Party::Target)];

pub const STATS: &[(&str, Stat)] =
    &[("health", Stat::Health), ("max_health", Stat::MaxHealth), ("mana", Stat::Mana), ("level", Stat::Level)];

/// The middle of `target.buff.ID`.
pub const STACKS: &str = "buff";
/// The middle of `target.resource.NAME`, and the family of its column.
pub const RESOURCE: &str = "resource";
/// A stat whose name a game may use for an attribute instead.
pub const MAX_MANA: &str = "max_mana";
/// The family of the columns `resist.TAG`, each of which is an attribute of that name.
pub const RESIST: &str = "resist";
/// The tag that all damage has.
pub const DAMAGE_TAG: &str = "damage";

/// The names that stand alone in a formula.
pub const VARIABLES: &[(&str, Variable)] = &[
    ("dealt", Variable::Dealt),
    ("held_ms", Variable::HeldMs),
    ("hits", Variable::Hits),
    ("distance_m", Variable::DistanceM),
    ("is_ally", Variable::IsAlly),
    ("is_enemy", Variable::IsEnemy),
    ("is_behind", Variable::IsBehind),
    ("hit_wall", Variable::HitWall),
];
