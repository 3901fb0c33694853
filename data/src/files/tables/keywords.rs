//! The fixed words of the tables, for reading them and for writing them.

use crate::{AimKind, Controls, EffectKind, Party, Stat, TacticTarget, Who};

pub const AIMS: &[(&str, AimKind)] = &[
    ("self", AimKind::Caster),
    ("enemy", AimKind::Enemy),
    ("ally", AimKind::Ally),
    ("unit", AimKind::Unit),
    ("point", AimKind::Point),
    ("direction", AimKind::Direction),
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
pub const DEALT: &str = "dealt";
