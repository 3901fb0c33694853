//! A mount goes to another space with its rider.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Character, describe, pets, restore_unit};
use crate::{
    Clock, CommandError, Editions, Kind, Name, NewUnit, Position, Roster, Steering, UnitId,
    command::entity_of,
    control::{Borrowed, Steered},
    mind::{self, Mind},
    take_control, unit,
};

/// What a character is riding, on its way to another space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    origin: Origin,
    name: Option<String>,
    /// Absent, the ride has no end.
    ride_left_ms: Option<u64>,
    state: Character,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Origin {
    /// It is among its rider's pets, which travel in any case.
    Pet,
    /// A camp must not run out of monsters. So that one goes home, and its rider gets a copy until they get off.
    Camp,
    /// Any other unit moves to the new space for good, in its own team.
    Moved { team: Option<String> },
}

/// The unit that a character is riding.
pub(crate) fn ridden_by(world: &World, rider: Entity) -> Option<(UnitId, Entity)> {
    let mount = world.get::<Steering>(rider).filter(|steering| steering.is_carried)?.unit;
    Some((mount, world.resource::<Roster>().entity(mount)?))
}

/// A mount that cannot be captured whole has to stay behind, so it gives nothing.
pub(crate) fn capture(world: &World, rider: Entity) -> Option<Mount> {
    let (_, entity) = ridden_by(world, rider)?;
    let (mount, clock) = (world.entity(entity), *world.resource::<Clock>());
    let steered = mount.get::<Steered>()?;
    let origin = if is_pet(world, rider, entity) {
        Origin::Pet
    } else if mount.contains::<Borrowed>() || camp_home_cm(world, entity).is_some() {
        Origin::Camp
    } else {
        Origin::Moved { team: steered.own_side.0.as_ref().map(|team| team.0.clone()) }
    };
    let ride_left_ms = steered.until.map(|until| clock.ms_in(until.saturating_sub(clock.tick)));
    let (state, unsaved) = describe(world, mount)?;
    let name = mount.get::<Name>().map(|name| name.0.clone());
    unsaved.is_empty().then_some(Mount { origin, name, ride_left_ms, state })
}

/// For a mount whose rider has just left for another space.
pub(crate) fn send_away(world: &mut World, (mount, entity): (UnitId, Entity)) {
    if world.resource::<Roster>().entity(mount).is_none() {
        return;
    }
    // A camp with no room left at home keeps its monster where it is.
    _ = match camp_home_cm(world, entity) {
        Some(home_cm) => {
            mind::forget(world, entity);
            unit::teleport(world, (mount, entity), Some(home_cm)).map(drop)
        }
        None => unit::remove(world, mount),
    };
}

/// Puts a character that has just arrived, and has a player, back on its mount.
pub(crate) fn restore(world: &mut World, rider: UnitId, mount: &Mount, clock: Clock) -> Result<UnitId, CommandError> {
    let (rider_entity, row) = (entity_of(world, rider)?, mount.state.unit.clone().unwrap_or_default());
    let kind = world.resource::<Editions>().tables().units.find(&row).ok_or(CommandError::NoSuchRow("units", row))?;
    let unit = if mount.origin == Origin::Pet {
        let pet = pets::of(world, rider_entity).into_iter().find(|&(_, pet, _)| world.get(pet) == Some(&Kind(kind)));
        pet.ok_or(CommandError::NoRoom)?.0
    } else {
        let team = if let Origin::Moved { team } = &mount.origin { team.clone() } else { None };
        let near_cm = world.get::<Position>(rider_entity).map(|position| position.cm());
        let new = NewUnit { name: mount.name.clone(), team, near_cm, ..NewUnit::default() };
        let spawned = unit::spawn(world, kind, &new, clock.tick)?;
        restore_unit(world, spawned, &mount.state, Character::default(), clock)
            .inspect_err(|_| _ = world.despawn(spawned.1))?;
        if mount.origin == Origin::Camp {
            world.entity_mut(spawned.1).insert(Borrowed);
        }
        spawned.0
    };
    let until = mount.ride_left_ms.map(|left_ms| clock.tick + clock.ticks_in(left_ms));
    take_control(world, rider, Steering { unit, is_carried: true }, until);
    Ok(unit)
}

fn is_pet(world: &World, owner: Entity, entity: Entity) -> bool {
    pets::of(world, owner).iter().any(|&(_, pet, _)| pet == entity)
}

fn camp_home_cm(world: &World, entity: Entity) -> Option<glam::IVec2> {
    world.get::<Mind>(entity).filter(|mind| mind.camp.is_some()).map(|mind| mind.home_cm)
}
