//! Units: what they are, how they come to be, and how they are found.

mod roster;
mod spawn;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tickwright_data::{BuffId, KindId, SkillId, UnitRow};

pub use roster::Roster;
pub(crate) use roster::enrol;
pub(crate) use spawn::{new_id, remove, spawn, start_place, teleport};

use crate::{Rules, Steering, combat::Fighter};

/// A unit's identity within its space. Ids rise and are never reused, so a stale one finds nothing.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[component(immutable, on_remove = roster::strike_off)]
pub struct UnitId(pub u64);

impl UnitId {
    /// The id that no unit has.
    pub const NONE: Self = Self(0);
}

/// The unit's row in the `units` table.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kind(pub KindId);

/// What players see the unit called.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name(pub String);

/// The unit's team. Without one it is a team of one.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Team(pub String);

/// The unit that called this one into the world, or that called its caller. It gets the credit for kills.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summoner(pub UnitId);

/// What one unit has beyond its row, such as a player's choice for a match. Only its owner is sent it.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loadout {
    /// In place of the row's.
    pub skills: Option<Vec<SkillId>>,
    /// Held from birth, as well as the row's.
    pub buffs: Vec<BuffId>,
}

impl Loadout {
    /// The skills of a unit that has this row, and perhaps a loadout.
    pub fn skills_of<'a>(loadout: Option<&'a Self>, row: &'a UnitRow) -> &'a [SkillId] {
        loadout.and_then(|loadout| loadout.skills.as_ref()).unwrap_or(&row.skills)
    }

    pub(crate) fn birth_buffs_of(loadout: Option<&Self>, row: &UnitRow) -> SmallVec<[BuffId; 16]> {
        let extra = loadout.iter().flat_map(|loadout| &loadout.buffs).filter(|buff| !row.buffs.contains(buff));
        row.buffs.iter().chain(extra).copied().collect()
    }
}

/// Units of one side are allies, and all others enemies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Side(u64);

impl Side {
    /// The side of a team or, without one, of a unit and its summons.
    pub fn of(unit: UnitId, team: Option<&Team>, summoner: Option<&Summoner>) -> Self {
        team.map_or(Self(summoner.map_or(unit, |summoner| summoner.0).0), |team| Self::of_team(&team.0))
    }

    /// The side of the team with this name.
    pub fn of_team(name: &str) -> Self {
        // FNV-1a, which is the same on every machine. No id has the top bit.
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self(name.bytes().fold(0xcbf2_9ce4_8422_2325, mix) | 1 << 63)
    }

    /// The side of an entity that is a unit.
    pub fn of_entity(entity: EntityRef) -> Option<Self> {
        Some(Self::of(*entity.get()?, entity.get(), entity.get()))
    }
}

pub(crate) fn set_side(unit: &mut EntityWorldMut, team: Option<Team>, summoner: Option<Summoner>) {
    unit.remove::<(Team, Summoner)>();
    team.map(|team| unit.insert(team));
    summoner.map(|summoner| unit.insert(summoner));
}

/// Moves a unit to a team, with its summons and whatever its player is steering.
pub(crate) fn enlist(world: &mut World, entity: Entity, team: Option<&str>) {
    let (unit, roster) = (world.entity(entity), world.resource::<Roster>());
    let followers = unit.get::<Fighter>().into_iter().flat_map(Fighter::summons);
    let followers = followers.chain(unit.get::<Steering>().map(|steering| steering.unit));
    let all: SmallVec<[Entity; 8]> = followers.filter_map(|follower| roster.entity(follower)).chain([entity]).collect();
    for entity in all {
        let summoner = world.get(entity).copied();
        set_side(&mut world.entity_mut(entity), team.map(|team| Team(team.into())), summoner);
    }
}

/// Health points left. With none, the unit is dead.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health(pub u32);

/// Health points when unhurt.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MaxHealth(pub u32);

/// Mana points left.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mana(pub u32);

/// Mana points when rested.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MaxMana(pub u32);

/// The event of a unit coming into the world or back to life, which a client may want to draw differently from one walking into view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrived(pub UnitId);

pub(crate) fn register(rules: &mut Rules) {
    rules.resource::<Roster>().saved_resource::<spawn::UnitsEver>("units_ever").event::<Arrived>();
    rules.saved::<UnitId>("id").saved::<Kind>("kind").saved::<Name>("name").saved::<Team>("team");
    rules.saved::<Summoner>("summoner").saved::<Loadout>("loadout");
    rules.saved::<Health>("health").saved::<MaxHealth>("max_health");
    rules.saved::<Mana>("mana").saved::<MaxMana>("max_mana");
}
