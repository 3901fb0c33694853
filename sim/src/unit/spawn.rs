//! Making a unit from its table row.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Arrived, Health, Kind, Mana, MaxHealth, MaxMana, Name, Team, UnitId, enrol};
use crate::{
    Body, CommandError, Facing, Gait, Goal, Happenings, InterestGrid, NewUnit, Position, Random, Reach, Speed, Stage,
    movement::Bodies,
};

/// How many units this space has had, which is the newest one's id.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct UnitsEver(u64);

pub(crate) fn spawn(world: &mut World, spawn: &NewUnit) -> Result<UnitId, CommandError> {
    let Stage { game, terrain, .. } = world.resource::<Stage>().clone();
    let kind = game.unit_index(&spawn.kind).ok_or_else(|| CommandError::NoSuchKind(spawn.kind.clone()))?;
    let row = &game.units[kind];
    let body = Body { radius_cm: row.radius_cm };
    let wish_cm = spawn
        .near_cm
        .or_else(|| terrain.pick_start(spawn.team.as_deref(), &mut world.resource_mut::<Random>().0))
        .ok_or(CommandError::NoRoom)?;
    let free_cm = terrain.nearest_free(wish_cm, body, &world.resource::<Bodies>().except(Entity::PLACEHOLDER));
    let at_cm = free_cm.ok_or(CommandError::NoRoom)?;

    let mut ever = world.resource_mut::<UnitsEver>();
    ever.0 += 1;
    let id = UnitId(ever.0);
    let cell = world.resource::<InterestGrid>().cell_at(at_cm);
    let mut unit = world.spawn((
        (id, Kind(kind as u32), cell),
        (Position::at(at_cm), body, Speed { cm_per_s: row.speed_cm_per_s }, Facing(0), Gait(None), Goal(None)),
        (Health(row.health), MaxHealth(row.health), Mana(row.mana), MaxMana(row.mana)),
    ));
    if let Some(name) = &spawn.name {
        unit.insert(Name(name.clone()));
    }
    if let Some(team) = &spawn.team {
        unit.insert(Team(team.clone()));
    }
    let entity = unit.id();
    enrol(world, entity).expect("it has an id and a body");
    Happenings::tell(world, Reach::Near(at_cm), Arrived(id));
    Ok(id)
}
