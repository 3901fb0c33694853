//! What a server reads of a world.

use bevy_ecs::prelude::*;
use tickwright_store::Goods;

use super::Space;
use crate::{
    Character, Clock, CommandError, InputQueue, Mount, Name, Parts, Position, Progress, Receipt, Records, UnitId,
    Unsaved,
    character::{self, mounts},
    command::entity_of,
    commits::{self, UnansweredCommits},
    movement::Bodies,
    scripting::Failures,
};

impl Space {
    /// The world, to read. While the space is idle, the [`Clock`] there is behind its [`clock`](Self::clock).
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The time in this space.
    #[inline]
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// The seed that it was made from, which no client may learn.
    pub fn seed(&self) -> u64 {
        self.world.resource::<Records>().salt
    }

    /// The entity of a unit.
    pub fn entity(&self, unit: UnitId) -> Result<Entity, CommandError> {
        entity_of(&self.world, unit)
    }

    /// One component of a unit.
    pub fn get<T: Component>(&self, unit: UnitId) -> Option<&T> {
        self.world.get(self.entity(unit).ok()?)
    }

    /// The inputs of a unit that had a player at the end of the last tick.
    #[inline]
    pub fn input_queue(&self, entity: Entity) -> Option<&InputQueue> {
        self.input_queues.get_manual(&self.world, entity).ok()
    }

    /// What lasts of a unit.
    pub fn character(&self, unit: UnitId) -> Result<Character, CommandError> {
        self.capture(unit).map(|(character, _)| character)
    }

    /// The same, and the saved components that it lacks because their values would not come back from JSON.
    pub fn capture(&self, unit: UnitId) -> Result<(Character, Vec<Unsaved>), CommandError> {
        character::capture(&self.world, unit)
    }

    /// What a character is riding.
    pub fn mount_of(&self, unit: UnitId) -> Option<Mount> {
        mounts::capture(&self.world, self.entity(unit).ok()?)
    }

    /// The number of the last delivery that a character has applied.
    pub fn last_delivery(&self, unit: UnitId) -> u64 {
        self.get::<character::deliveries::Received>(unit).map_or(0, |received| received.last_number)
    }

    /// After a panic in a handler of goods: their receiver, and the goods.
    pub fn goods_in_handler(&self) -> Option<&(UnitId, Goods)> {
        self.world.get_resource::<character::deliveries::InHandler>()?.0.as_ref()
    }

    /// Whether a character has given goods to a commit that the server has yet to take. It must not be saved until then.
    pub fn has_unsent_goods(&self, unit: UnitId) -> bool {
        commits::has_unsent_goods(&self.world, unit)
    }

    /// Whether a system waits for the answer to a transaction or a commit.
    pub fn awaits_store(&self) -> bool {
        self.world.resource::<Records>().unanswered_after(Receipt(0)).next().is_some()
            || !self.world.part::<UnansweredCommits>().0.is_empty()
    }

    /// The names of the characters within reach of a unit, in no order.
    pub fn characters_near(&self, unit: UnitId, reach_cm: i32) -> Vec<&str> {
        let (world, mut names) = (&self.world, Vec::new());
        let place_cm = |entity| world.get::<Position>(entity).map(|position| position.cm().as_dvec2());
        let Some(centre_cm) = self.entity(unit).ok().and_then(place_cm) else { return names };
        world.part::<Bodies>().units_near(centre_cm.as_ivec2(), reach_cm, |_, entity| {
            let is_near = place_cm(entity).is_some_and(|at_cm| at_cm.distance(centre_cm) <= reach_cm.into());
            if is_near && world.get::<Progress>(entity).is_some() {
                names.extend(world.get::<Name>(entity).map(|name| &*name.0));
            }
        });
        names
    }

    /// Whether a unit is alive, and has lately hurt an enemy or been hurt by one.
    pub fn is_fighting(&self, unit: UnitId) -> bool {
        self.entity(unit).is_ok_and(|entity| crate::combat::is_fighting(self.world.entity(entity), self.clock()))
    }

    /// Each saved component of a unit by name, for a person to read.
    pub fn describe(&self, entity: Entity) -> serde_json::Map<String, serde_json::Value> {
        self.rules.saved.describe(self.world.entity(entity))
    }

    /// Why the orders of its systems have failed so far, each cause once.
    pub fn failed_orders(&self) -> &[String] {
        &self.world.part::<Failures>().0
    }
}
