//! Finding the replicated components that have changed in a tick, and packing them.

use bevy_ecs::{component::ComponentId, prelude::*};
use tickwright_sim::{
    Barrier, Body, InputQueue, Kind, Level, Loadout, MaxHealth, MaxMana, Name, OfPlayer, Pools, Progress, Respawning,
    Steering, Summoner, Team,
};

use super::units::ReplicatedUnits;
use crate::wire::{Bits, Named};

/// Copies one component's changes from a world to the replicated units.
type Watcher = Box<dyn FnMut(&World, &mut ReplicatedUnits) + Send>;
/// Is given the component's index in the schema.
pub(super) type MakeWatcher = fn(&mut World, usize) -> (ComponentId, Watcher);

/// In a small space, one query for all of these costs far less than a query for each.
type SeldomChanged = Or<(
    Changed<Barrier>,
    Changed<Body>,
    Changed<Kind>,
    Changed<Level>,
    Changed<Loadout>,
    Changed<MaxHealth>,
    Changed<MaxMana>,
    Changed<Name>,
    Changed<OfPlayer>,
    Changed<Pools>,
    Changed<Progress>,
    Changed<Respawning>,
    Changed<Steering>,
    Changed<Summoner>,
    Changed<Team>,
)>;

/// The watchers of one space.
pub(super) struct Watchers {
    in_every_tick: Vec<Watcher>,
    /// Those of the components that `seldom_changed` looks at.
    seldom: Vec<Watcher>,
    seldom_changed: QueryState<(), SeldomChanged>,
}

impl Watchers {
    pub fn new(world: &mut World, makers: impl Iterator<Item = MakeWatcher>) -> Self {
        let mut all = Self { in_every_tick: Vec::new(), seldom: Vec::new(), seldom_changed: world.query_filtered() };
        for (index, make) in makers.enumerate() {
            let (id, watcher) = make(world, index);
            let is_seldom = all.seldom_changed.component_access().access().has_read(id);
            if is_seldom { &mut all.seldom } else { &mut all.in_every_tick }.push(watcher);
        }
        all
    }

    pub fn run(&mut self, world: &World, units: &mut ReplicatedUnits) {
        self.in_every_tick.iter_mut().for_each(|watcher| watcher(world, units));
        let mut removals = world.removed_components().iter();
        if !units.newcomers.is_empty()
            || removals.any(|(_, removed)| removed.iter_current_update_messages().len() > 0)
            || self.seldom_changed.iter(world).next().is_some()
        {
            self.seldom.iter_mut().for_each(|watcher| watcher(world, units));
        }
    }
}

pub(super) fn of_component<T: Component + Named>(world: &mut World, index: usize) -> (ComponentId, Watcher) {
    let mut changed = world.query_filtered::<(Entity, &T), Changed<T>>();
    let (id, mut scratch, mut packed) = (world.register_component::<T>(), Vec::new(), Bits::default());
    let watcher: Watcher = Box::new(move |world, units| {
        world.removed_with_id(id).for_each(|entity| units.withdraw(entity, index));
        let newcomers = std::mem::take(&mut units.newcomers);
        let of_newcomers = newcomers.iter().filter_map(|&entity| Some((entity, world.get::<T>(entity)?)));
        changed.iter(world).chain(of_newcomers).for_each(|(entity, component)| {
            packed.repack(&mut scratch, |writer| component.write(writer));
            units.set(entity, index, &mut packed);
        });
        units.newcomers = newcomers;
    });
    (id, watcher)
}

pub(super) fn of_resource<R: Resource + Named>(world: &mut World, index: usize) -> (ComponentId, Watcher) {
    let mut players = world.query_filtered::<Entity, With<InputQueue>>();
    let mut new_players = world.query_filtered::<Entity, Added<InputQueue>>();
    let (mut scratch, mut packed, mut sent) = (Vec::new(), Bits::default(), None);
    let watcher: Watcher = Box::new(move |world, units| {
        // A character that is left for a mount would keep a stale copy, and a mount one that nobody reads.
        let has_no_player = |&entity: &Entity| world.get::<InputQueue>(entity).is_none();
        world.removed::<InputQueue>().filter(has_no_player).for_each(|entity| units.withdraw(entity, index));
        packed.repack(&mut scratch, |writer| world.resource::<R>().write(writer));
        let give = |entity| units.set(entity, index, &mut packed.clone());
        if sent.as_ref() == Some(&packed) {
            new_players.iter(world).for_each(give);
        } else {
            players.iter(world).for_each(give);
            sent = Some(packed.clone());
        }
    });
    (world.register_component::<R>(), watcher)
}
