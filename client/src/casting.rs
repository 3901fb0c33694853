//! The types that describe the player's casts and cooldowns.

use std::time::Duration;

use glam::Vec2;
use tickwright_data::{SkillId, Tables};
use tickwright_net::Replica;
use tickwright_sim::{Buffs, CastPhase, Kind, Level, Loadout, Refusal, UnitId, choose_skill};

/// What a cast is pointed at. A skill takes what it can from it: a direction from a point, or a point from a unit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Target {
    /// The player's own unit, or the way that it faces.
    #[default]
    Own,
    /// A unit.
    Unit(UnitId),
    /// A place, in metres.
    Point(Vec2),
    /// The way that a vector points.
    Direction(Vec2),
}

/// The player's cast under way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Casting {
    /// What is being cast.
    pub skill: SkillId,
    /// A wind-up, a channel or a recovery.
    pub phase: CastPhase,
    /// How much of the phase has passed, from 0 to 1.
    pub progress: f32,
}

/// How soon one of the player's skills can be cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cooldown {
    /// The skill that pressing it would cast, which a buff may have swapped.
    pub skill: SkillId,
    /// The casts that are stored up.
    pub charges: u32,
    /// Until it has a charge and the global cooldown allows it.
    pub wait: Duration,
}

/// The skill that pressing one casts, by the buffs that the server last showed.
pub(crate) fn real_skill(own: &Replica, tables: &Tables, pressed: SkillId) -> Result<SkillId, Refusal> {
    let row = own.get().and_then(|Kind(kind)| tables.units.get(kind)).ok_or(Refusal::NotKnown)?;
    let Buffs(buffs) = own.get().unwrap_or_default();
    let held = buffs.iter().filter_map(|held| tables.buffs.get(held.buff));
    choose_skill((Loadout::skills_of(own.get().as_ref(), row), Level::of(own.get())), tables, held, pressed)
}
