//! Finding the private components that have changed in a tick. A session turns them into patches.

use bevy_ecs::prelude::*;
use tickwright_sim::{Progress, UnitId};

use super::Registry;
use crate::wire::{Named, pack};

/// The new value of one private component of one character.
pub struct PrivateChange {
    /// The character.
    pub unit: UnitId,
    /// The component's index in the schema.
    pub index: u16,
    /// Packed, unless it has been removed.
    pub value: Option<Vec<u8>>,
}

/// Is given the characters that need their values even if nothing has changed, and reports each value.
type Watcher = Box<dyn FnMut(&World, &[Entity], &mut dyn FnMut(Entity, Option<Vec<u8>>)) + Send>;
pub(super) type MakeWatcher = fn(&mut World) -> Watcher;

/// Watches the private components of one space. It has to see every tick.
pub struct PrivateWatcher(Vec<Watcher>);

impl PrivateWatcher {
    /// Prepares to watch a space's world.
    pub fn new(registry: &Registry, world: &mut World) -> Self {
        Self(registry.private_watchers.iter().map(|(_, watch)| watch(world)).collect())
    }

    /// Reports what changed in the tick that has just run, and every component of the `newcomers`.
    pub fn capture(&mut self, world: &World, newcomers: &[Entity], mut report: impl FnMut(PrivateChange)) {
        for (watch, index) in self.0.iter_mut().zip(0..) {
            watch(world, newcomers, &mut |entity, value| {
                if let Some(&unit) = world.get::<Progress>(entity).and(world.get(entity)) {
                    report(PrivateChange { unit, index, value });
                }
            });
        }
    }
}

pub(super) fn watch<T: Component + Named>(world: &mut World) -> Watcher {
    let mut changed = world.query_filtered::<Entity, (Changed<T>, With<Progress>)>();
    let id = world.register_component::<T>();
    Box::new(move |world, newcomers, report| {
        for entity in changed.iter(world).chain(world.removed_with_id(id)).chain(newcomers.iter().copied()) {
            report(entity, world.get::<T>(entity).map(pack));
        }
    })
}
