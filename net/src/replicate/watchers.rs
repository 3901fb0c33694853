//! Finding the replicated components that have changed in a tick, and packing them.

use bevy_ecs::{
    component::{ComponentId, StorageType},
    prelude::*,
    storage::Table,
};
use tickwright_sim::{InputQueue, UnitId};

use super::units::ReplicatedUnits;
use crate::wire::{Bits, Named, bits_of};

/// Copies one component's changes from a world to the replicated units.
type Watcher = Box<dyn FnMut(&World, &mut ReplicatedUnits, &mut Scratch) + Send>;
/// Is given the component's index in the schema.
pub(super) type MakeWatcher = fn(&mut World, usize) -> (ComponentId, Watcher);

#[derive(Default)]
pub(super) struct Scratch {
    bytes: Vec<u8>,
    packed: Bits,
}

/// The watchers of one space. Masks have a bit for each.
pub(super) struct Watchers {
    all: Vec<Watcher>,
    ids: Vec<ComponentId>,
    unit_id: ComponentId,
    /// Those whose columns have a summary tick, which tells whether any row has changed. The built-in ones do.
    summarised_mask: u64,
    scratch: Scratch,
}

impl Watchers {
    pub fn new(world: &mut World, makers: impl Iterator<Item = MakeWatcher>) -> Self {
        let (ids, all): (Vec<_>, _) = makers.enumerate().map(|(index, make)| make(world, index)).unzip();
        let is_summarised = |id| {
            let info = world.components().get_info(id);
            info.is_some_and(|info| info.summary_tick() && info.storage_type() == StorageType::Table)
        };
        let summarised_mask = ids.iter().rfold(0, |mask, &id| mask << 1 | u64::from(is_summarised(id)));
        Self { all, ids, unit_id: world.register_component::<UnitId>(), summarised_mask, scratch: Scratch::default() }
    }

    pub fn run(&mut self, world: &World, units: &mut ReplicatedUnits) {
        let unchanged_mask = if units.newcomers.is_empty() { self.unchanged_mask(world) } else { 0 };
        for (_, watcher) in self.all.iter_mut().enumerate().filter(|(index, _)| unchanged_mask >> index & 1 == 0) {
            watcher(world, units, &mut self.scratch);
        }
    }

    /// Those that are known to have been neither changed nor removed in this tick.
    fn unchanged_mask(&self, world: &World) -> u64 {
        let has_changed = |table: &Table, id| {
            let changed_at = table.get_summary_tick(id);
            changed_at.is_some_and(|tick| tick.get().is_newer_than(world.last_change_tick(), world.read_change_tick()))
        };
        let mut mask = self.summarised_mask;
        for table in world.storages().tables.iter().filter(|it| !it.is_empty() && it.has_column(self.unit_id)) {
            bits_of(mask).filter(|&index| has_changed(table, self.ids[index])).for_each(|index| mask ^= 1 << index);
        }
        for (id, _) in world.removed_components().iter().filter(|it| it.1.iter_current_update_messages().len() > 0) {
            mask &= !self.ids.iter().position(|own| own == id).map_or(0, |index| 1 << index);
        }
        mask
    }
}

pub(super) fn of_component<T: Component + Named>(world: &mut World, index: usize) -> (ComponentId, Watcher) {
    let mut changed = world.query_filtered::<(Entity, &T), Changed<T>>();
    let id = world.register_component::<T>();
    let watcher: Watcher = Box::new(move |world, units, Scratch { bytes, packed }| {
        world.removed_with_id(id).for_each(|entity| units.withdraw(entity, index));
        let newcomers = std::mem::take(&mut units.newcomers);
        let of_newcomers = newcomers.iter().filter_map(|&entity| Some((entity, world.get::<T>(entity)?)));
        changed.iter(world).chain(of_newcomers).for_each(|(entity, component)| {
            packed.repack(bytes, |writer| component.write(writer));
            units.set(entity, index, packed);
        });
        units.newcomers = newcomers;
    });
    (id, watcher)
}

pub(super) fn of_resource<R: Resource + Named>(world: &mut World, index: usize) -> (ComponentId, Watcher) {
    let mut players = world.query_filtered::<Entity, With<InputQueue>>();
    let mut new_players = world.query_filtered::<Entity, Added<InputQueue>>();
    let mut sent = None;
    let watcher: Watcher = Box::new(move |world, units, Scratch { bytes, packed }| {
        // A character that is left for a mount would keep a stale copy, and a mount one that nobody reads.
        let has_no_player = |&entity: &Entity| world.get::<InputQueue>(entity).is_none();
        world.removed::<InputQueue>().filter(has_no_player).for_each(|entity| units.withdraw(entity, index));
        packed.repack(bytes, |writer| world.resource::<R>().write(writer));
        let give = |entity| units.set(entity, index, &mut packed.clone());
        if sent.as_ref() == Some(&*packed) {
            new_players.iter(world).for_each(give);
        } else {
            players.iter(world).for_each(give);
            sent = Some(packed.clone());
        }
    });
    (world.register_component::<R>(), watcher)
}
