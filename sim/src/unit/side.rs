//! Who is whose ally, and changing that.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Roster, Summoner, Team, UnitId};
use crate::{Steering, combat::Fighter};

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
