//! The characters whose players steer another unit: a mount, or one that they possess.

use bevy_ecs::entity::Entity;
use rustc_hash::FxHashMap;
use tickwright_sim::{Steering, UnitId};

/// Rebuilt in every tick.
#[derive(Default)]
pub(super) struct Riders {
    steered_by_character: FxHashMap<UnitId, UnitId>,
    characters_by_steered: FxHashMap<UnitId, Entity>,
}

impl Riders {
    pub fn replace<'a>(&mut self, characters: impl Iterator<Item = (Entity, &'a UnitId, &'a Steering)>) {
        self.steered_by_character.clear();
        self.characters_by_steered.clear();
        for (entity, &character, steering) in characters {
            self.steered_by_character.insert(character, steering.unit);
            self.characters_by_steered.insert(steering.unit, entity);
        }
    }

    /// The unit that a unit's player steers, which is nearly always the same one.
    pub fn played_unit(&self, unit: UnitId) -> UnitId {
        self.steered_by_character.get(&unit).copied().unwrap_or(unit)
    }

    /// The character whose player steers this unit instead.
    #[inline]
    pub fn character_of(&self, steered: UnitId) -> Option<Entity> {
        self.characters_by_steered.get(&steered).copied()
    }
}
