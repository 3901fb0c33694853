//! Who is whose ally, and changing that.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tickwright_data::{Relation, Relations};

use super::{Roster, Summoner, Team, UnitId};
use crate::{Editions, Progress, Stage, Steering, combat::Fighter};

/// Units of one side are allies. Others are enemies, unless the `relations` table or a space without PvP says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Side(u64);

impl Side {
    /// The side of a team or, without one, of a unit and its summons.
    pub fn of(unit: UnitId, team: Option<&Team>, summoner: Option<&Summoner>) -> Self {
        team.map_or(Self(summoner.map_or(unit, |summoner| summoner.0).0), |team| Self::of_team(&team.0))
    }

    /// The side of the team with this name.
    pub fn of_team(name: &str) -> Self {
        Self(Relations::key(name))
    }

    /// The side of an entity that is a unit.
    pub fn of_entity(entity: EntityRef) -> Option<Self> {
        Some(Self::of(*entity.get()?, entity.get(), entity.get()))
    }
}

/// Marks a player's character, its summons, and a unit that its player steers.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct OfPlayer;

/// What decides a unit's relation to other units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allegiance {
    /// Its side.
    pub side: Side,
    /// Whether it is marked [`OfPlayer`].
    pub is_of_player: bool,
}

impl Allegiance {
    /// The allegiance of an entity that is a unit.
    pub fn of_entity(entity: EntityRef) -> Option<Self> {
        Some(Self { side: Side::of_entity(entity)?, is_of_player: entity.contains::<OfPlayer>() })
    }
}

/// Who may harm whom in one space.
#[derive(Clone, Copy)]
pub struct TeamRules<'a> {
    /// The `relations` table.
    pub relations: &'a Relations,
    /// The space's `pvp` setting.
    pub is_pvp: bool,
}

impl<'a> TeamRules<'a> {
    /// The rules of a world that has a map.
    pub fn of(world: &'a World) -> Self {
        Self::new(world.resource(), world.resource())
    }

    pub(crate) fn new(editions: &'a Editions, stage: &Stage) -> Self {
        Self { relations: &editions.tables().relations, is_pvp: stage.definition().is_pvp }
    }

    /// What two units are to each other.
    pub fn relation(self, one: Allegiance, other: Allegiance) -> Relation {
        if one.side == other.side {
            return Relation::Ally;
        }
        match self.relations.between((one.side.0, one.is_of_player), (other.side.0, other.is_of_player)) {
            Relation::Enemy if self.forbids_pvp(one, other) => Relation::Neutral,
            relation => relation,
        }
    }

    pub(crate) fn forbids_pvp(self, one: Allegiance, other: Allegiance) -> bool {
        !self.is_pvp && one.is_of_player && other.is_of_player
    }

    /// Whether units of different sides are always enemies, so that comparing sides is enough.
    pub(crate) fn is_free_for_all(self) -> bool {
        self.is_pvp && self.relations.is_empty()
    }
}

pub(super) fn is_of_player(world: &World, unit: UnitId) -> bool {
    world.resource::<Roster>().entity(unit).is_some_and(|entity| world.get::<OfPlayer>(entity).is_some())
}

pub(crate) fn set_side(unit: &mut EntityWorldMut, team: Option<Team>, summoner: Option<Summoner>) {
    unit.remove::<(Team, Summoner)>();
    if unit.contains::<Progress>() || summoner.is_some_and(|summoner| is_of_player(unit.world(), summoner.0)) {
        unit.insert_if_new(OfPlayer);
    } else {
        unit.remove::<OfPlayer>();
    }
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
