//! Making a unit from its table row, finding it a place, and removing it.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::KindId;

use super::{
    Arrived, Health, Kind, Mana, MaxHealth, MaxMana, Name, OfPlayer, Pools, Team, UnitId, add_to_indexes, side,
};
use crate::{
    Actor, Body, Buffs, CommandError, Drift, Editions, Facing, Forecast, Gait, Goal, Level, NewUnit, Parts, PlayerInfo,
    Position, Progress, Random, Speed, Stage, Stance, Tick, Watched, actor,
    combat::{Combat, Fighter},
    command::entity_of,
    mind::Mind,
    movement::{Trail, free_place},
    release_control,
};

/// How many units this space has had, which is the newest one's id.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct UnitsEver(u64);

pub(crate) fn new_id(world: &mut World) -> UnitId {
    let ever = world.part_mut::<UnitsEver>();
    ever.0 += 1;
    UnitId(ever.0)
}

/// The nearest free place to `near_cm` or, without that, to one of the team's starts.
pub(crate) fn start_place(
    world: &mut World,
    near_cm: Option<IVec2>,
    team: Option<&str>,
    body: Body,
    is_solid: bool,
) -> Option<IVec2> {
    let terrain = world.resource::<Stage>().terrain.clone();
    let wish_cm = near_cm.or_else(|| terrain.pick_start(team, &mut world.resource_mut::<Random>().0))?;
    free_place(world, wish_cm, body, is_solid)
}

/// Gives the place that the unit is bound for.
pub(crate) fn teleport(
    world: &mut World,
    unit: (UnitId, Entity),
    near_cm: Option<IVec2>,
) -> Result<IVec2, CommandError> {
    let body = *world.get::<Body>(unit.1).ok_or(CommandError::NoSuchUnit(unit.0))?;
    let team = world.get::<Team>(unit.1).cloned();
    let is_solid = world.get::<Actor>(unit.1).is_some_and(Actor::is_blocked_by_bodies);
    let team = team.as_ref().map(|team| &*team.0);
    let at_cm = start_place(world, near_cm, team, body, is_solid).ok_or(CommandError::NoRoom)?;
    actor::place(world, unit, at_cm);
    Ok(at_cm)
}

/// `tick` is the one whose snapshots will first show it.
pub(crate) fn spawn(
    world: &mut World,
    kind: KindId,
    new: &NewUnit,
    tick: Tick,
) -> Result<(UnitId, Entity), CommandError> {
    let tables = world.resource::<Editions>().tables().clone();
    let row = &tables.units[kind];
    let (body, speed) = (Body { radius_cm: row.radius_cm }, Speed { cm_per_s: row.speed_cm_per_s });
    let at_cm = start_place(world, new.near_cm, new.team.as_deref(), body, row.is_solid).ok_or(CommandError::NoRoom)?;
    let is_of_player = new.character.is_some() || new.summoner.is_some_and(|unit| side::is_of_player(world, unit));

    let (id, cell) = (new_id(world), world.resource::<Stage>().grid.cell_at(at_cm));
    let trail = Trail::new(at_cm, *world.resource());
    // Each insertion leaves a table behind, with a column for every component so far. So the many come last.
    let mut unit = world.spawn_empty();
    if new.character.is_some() {
        unit.insert((Progress::default(), PlayerInfo::default()));
    }
    if let Some(name) = &new.name {
        unit.insert(Name(name.clone()));
    }
    if let Some(team) = &new.team {
        unit.insert(Team(team.clone()));
    }
    if let Some(summoner) = new.summoner {
        unit.insert(super::Summoner(summoner));
    }
    if is_of_player {
        unit.insert(OfPlayer);
    }
    if let Some(pools) = Pools::at_birth(row, &tables) {
        unit.insert(pools);
    }
    if row.level > 1 {
        unit.insert(Level(row.level));
    }
    if row.ai.is_some() {
        unit.insert(Mind::new(at_cm));
    }
    if new.loadout != super::Loadout::default() {
        unit.insert(new.loadout.clone());
    }
    unit.insert((
        (id, Kind(kind), cell, trail, Watched(false)),
        (Position::at(at_cm), body, speed, Facing(0), Gait(None), Goal(None), Stance::Standing, Drift::default()),
        (Health(row.health), MaxHealth(row.health), Mana(row.mana), MaxMana(row.mana)),
        (Actor::new(speed, row.is_solid), Forecast(None), Fighter::default(), Buffs::default()),
    ));
    let entity = unit.id();
    add_to_indexes(world, entity).expect("it has an id and a body");
    let mut combat = Combat::new(world, tick);
    combat.begin_life(id, row);
    combat.tell(id, at_cm, Arrived(id));
    Ok((id, entity))
}

pub(crate) fn remove(world: &mut World, unit: UnitId) -> Result<(), CommandError> {
    let entity = entity_of(world, unit)?;
    release_control(world, unit);
    crate::scripting::leave(world, unit, entity);
    world.despawn(entity);
    Ok(())
}
