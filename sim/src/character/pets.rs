//! Pets go wherever their character does. A pet is a living summon that has an ai and can walk.

use bevy_ecs::prelude::*;
use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::{Character, Unsaved, describe, restore_unit};
use crate::{
    Body, Clock, Editions, Kind, Name, NewUnit, Obstacle, Position, Progress, Roster, Stage, Summoner, Team, Tick,
    UnitId,
    combat::{Combat, Fighter},
    mind, release_control, sleep, unit,
};

/// A pet walks after an owner who is teleported no further than this, with no wall between.
const WALKING_CM_MAX: f32 = 2000.0;

/// A pet that travels with a [`Character`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pet {
    /// Absent, it stays for as long as it lives.
    pub left_ms: Option<u32>,
    /// What players see it called, if a system has named it.
    pub name: Option<String>,
    /// Its row, health, mana, cooldowns, buffs and saved components.
    pub state: Character,
}

/// A character's pets, each with the tick at which its time is up. Other units have none.
pub(crate) fn of(world: &World, owner: Entity) -> Vec<(UnitId, Entity, Option<Tick>)> {
    let owner = world.entity(owner);
    let (Some(&owner_id), Some(fighter), true) = (owner.get(), owner.get::<Fighter>(), owner.contains::<Progress>())
    else {
        return Vec::new();
    };
    let as_pet = |(summon, ends_at)| {
        let entity = world.resource::<Roster>().entity(summon)?;
        let row = &world.resource::<Editions>().tables().units[world.get::<Kind>(entity)?.0];
        // A possessed summon is its possessor's meanwhile.
        let is_own = world.get(entity) == Some(&Summoner(owner_id));
        let is_pet = is_own && row.ai.is_some() && row.speed_cm_per_s > 0 && unit::is_alive(world, entity);
        is_pet.then_some((summon, entity, ends_at))
    };
    fighter.summons_with_ends().filter_map(as_pet).collect()
}

pub(super) fn capture(world: &World, owner: Entity) -> impl Iterator<Item = (Pet, Vec<Unsaved>)> {
    let clock = *world.resource::<Clock>();
    of(world, owner).into_iter().filter_map(move |(_, entity, ends_at)| {
        let left_ms = ends_at.map(|ends_at| clock.ms_in(ends_at.saturating_sub(clock.tick)) as u32);
        let (state, unsaved) = describe(world, world.entity(entity))?;
        let name = world.get::<Name>(entity).map(|name| name.0.clone());
        Some((Pet { left_ms, name, state: Character { at_cm: None, ..state } }, unsaved))
    })
}

/// Puts pets beside their owner, and returns those that cannot come here, for lack of a row or of room.
pub(super) fn restore(world: &mut World, (owner, entity): (UnitId, Entity), pets: &[Pet], clock: Clock) -> Vec<Pet> {
    let team = world.get::<Team>(entity).map(|team| team.0.clone());
    let near_cm = world.get::<Position>(entity).map(|position| position.cm());
    let new = NewUnit { team, summoner: Some(owner), near_cm, ..NewUnit::default() };
    let mut restore = |pet: &Pet| {
        let kind = world.resource::<Editions>().tables().units.find(pet.state.unit.as_ref()?)?;
        let spawned = unit::spawn(world, kind, &NewUnit { name: pet.name.clone(), ..new.clone() }, clock.tick).ok()?;
        if restore_unit(world, spawned, &pet.state, Character::default(), clock).is_err() {
            world.despawn(spawned.1);
            return None;
        }
        Combat::new(world, clock.tick).adopt_summon(owner, spawned.0, pet.left_ms);
        Some(())
    };
    pets.iter().filter(|pet| restore(pet).is_none()).cloned().collect()
}

/// Teleports the pets that could not walk to where their owner is being teleported.
pub(crate) fn follow_teleport(world: &mut World, owner: Entity, to_cm: IVec2) {
    let terrain = world.resource::<Stage>().terrain.clone();
    // A teleport lands a moment later, so the places that it is bound for do not look taken yet.
    let mut taken = Vec::from_iter(world.get(owner).map(|&body| Obstacle::body(to_cm, body)));
    let mount = super::mounts::ridden_by(world, owner);
    for (pet, entity, _) in of(world, owner).into_iter().filter(|&(pet, entity, _)| mount != Some((pet, entity))) {
        let (Some(&body), Some(position)) = (world.get::<Body>(entity), world.get::<Position>(entity)) else {
            continue;
        };
        let is_near = position.cm().as_vec2().distance(to_cm.as_vec2()) <= WALKING_CM_MAX;
        if is_near && terrain.is_way_clear(position.cm(), to_cm, body, &[]) {
            continue;
        }
        let Some(at_cm) = terrain.nearest_free(to_cm, body, &taken[..]) else { continue };
        release_control(world, pet);
        sleep::wake(world, entity);
        mind::forget(world, entity);
        if unit::teleport(world, (pet, entity), Some(at_cm)).is_ok() {
            taken.push(Obstacle::body(at_cm, body));
        }
    }
}
