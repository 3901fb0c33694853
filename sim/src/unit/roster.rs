//! The indexes of a space's units, kept true however a unit comes or goes.

use std::{collections::BTreeMap, ops::Bound};

use bevy_ecs::{lifecycle::HookContext, prelude::*, world::DeferredWorld};
use rustc_hash::FxHashMap;

use crate::{
    Actor, Asleep, Barrier, Body, Gait, InputQueue, Parts, Position, UnitId, Walk,
    actor::Movers,
    mind::Intent,
    movement::{Barriers, Bodies},
    sleep::SleepIndex,
};

/// Finds units by id, and lists them in an order that is the same on every machine.
#[derive(Resource, Default)]
pub struct Roster {
    by_id: FxHashMap<UnitId, Entity>,
    in_order: BTreeMap<UnitId, Entity>,
}

impl Roster {
    /// The entity of a unit that is still here.
    pub fn entity(&self, unit: UnitId) -> Option<Entity> {
        self.by_id.get(&unit).copied()
    }

    /// Every unit, oldest first. Barriers have ids too, and are among them.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (UnitId, Entity)> {
        self.in_order.iter().map(|(unit, entity)| (*unit, *entity))
    }

    /// Those that are newer than a unit, or all.
    pub(crate) fn after(&self, unit: Option<UnitId>) -> impl Iterator<Item = (UnitId, Entity)> {
        let start = unit.map_or(Bound::Unbounded, Bound::Excluded);
        self.in_order.range((start, Bound::Unbounded)).map(|(unit, entity)| (*unit, *entity))
    }
}

/// Enters a new or loaded unit in the indexes. Fails if the entity is no unit.
pub(crate) fn add_to_indexes(world: &mut World, entity: Entity) -> Option<()> {
    let unit = world.entity(entity);
    let (id, at_cm) = (*unit.get::<UnitId>()?, unit.get::<Position>()?.cm());
    if let Some(&barrier) = unit.get::<Barrier>() {
        world.part_mut::<Barriers>().insert(id, barrier);
    } else {
        let (body, actor) = (*unit.get::<Body>()?, unit.get::<Actor>()?);
        let is_solid = actor.is_solid();
        let goal = *unit.get()?;
        let is_walking = unit.get::<Intent>().is_some_and(|intent| intent.0.walk != Walk::Stay);
        let is_shown_walking = unit.get::<Gait>().is_some_and(|gait| gait.0.is_some());
        if unit.contains::<Asleep>() {
            let cell = *unit.get()?;
            world.part_mut::<SleepIndex>().insert(cell, entity);
        } else if unit.contains::<InputQueue>() || actor.is_restless() || is_walking || is_shown_walking {
            world.part_mut::<Movers>().insert(id, entity);
        }
        world.part_mut::<Bodies>().insert(id, entity, at_cm, body, is_solid);
        world.part_mut::<Bodies>().set_goal(entity, goal);
    }
    let mut roster = world.resource_mut::<Roster>();
    roster.by_id.insert(id, entity);
    roster.in_order.insert(id, entity);
    Some(())
}

pub(super) fn remove_from_indexes(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let id = *world.get::<UnitId>(entity).expect("the hook runs before the removal");
    let mut roster = world.resource_mut::<Roster>();
    roster.in_order.remove(&id);
    if roster.by_id.remove(&id).is_none() {
        return;
    }
    if let Some(&barrier) = world.get::<Barrier>(entity) {
        world.part_mut::<Barriers>().remove(id, barrier);
    } else {
        world.part_mut::<Movers>().remove(id);
        world.part_mut::<Bodies>().remove(entity);
        if let (Some(Asleep), Some(&cell)) = (world.get(entity), world.get(entity)) {
            world.part_mut::<SleepIndex>().remove(cell, entity);
        }
    }
}
