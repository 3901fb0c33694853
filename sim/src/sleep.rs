//! Monsters that no player can see are put to sleep. Queries skip them, so they cost nothing.

use bevy_ecs::{entity_disabling::DefaultQueryFilters, prelude::*, query::QueryState};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::{
    Actor, Cell, InputQueue, InterestGrid, Parts, Rules, Stage, UnitId,
    mind::{self, Mind},
};

/// Marks a monster that no player can see. Queries pass over it, unless they have the filter `Allow<Asleep>`.
///
/// It is still in the world: it blocks, can be hit, and its timers come due.
#[derive(Component, Serialize, Deserialize)]
pub struct Asleep;

/// Whether any player has the unit in view.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Watched(pub bool);

/// The units without a player whose [`Watched`] changed at the end of the last tick, in order of id.
#[derive(Resource, Default, Serialize, Deserialize)]
pub struct Sightings {
    /// Those that gained their first watcher.
    pub gained: Vec<UnitId>,
    /// Those that lost their last.
    pub lost: Vec<UnitId>,
    #[serde(skip)]
    fell_asleep: Vec<Entity>,
}

impl Sightings {
    /// The units that fell asleep at the end of the last tick.
    pub fn fell_asleep(&self) -> &[Entity] {
        &self.fell_asleep
    }

    fn is_empty(&self) -> bool {
        self.gained.is_empty() && self.lost.is_empty() && self.fell_asleep.is_empty()
    }
}

/// The sleeping monsters by cell, and the cells that players can see.
#[derive(Default)]
pub(crate) struct SleepIndex {
    sleepers: FxHashMap<Cell, Vec<Entity>>,
    /// The cells that players were in when `watched` was worked out, and those that they are in now.
    occupied: [FxHashSet<Cell>; 2],
    watched: FxHashSet<Cell>,
}

impl SleepIndex {
    /// Lists all of a world's sleepers afresh.
    pub fn rebuild(world: &mut World) {
        let mut index = Self::default();
        for (entity, &cell) in world.query_filtered::<(Entity, &Cell), With<Asleep>>().iter(world) {
            index.insert(cell, entity);
        }
        *world.part_mut() = index;
    }

    pub fn insert(&mut self, cell: Cell, entity: Entity) {
        self.sleepers.entry(cell).or_default().push(entity);
        // The sleeper may already be in view, so the watched cells must be recomputed.
        self.occupied[0].clear();
    }

    pub fn remove(&mut self, cell: Cell, entity: Entity) {
        self.sleepers.get_mut(&cell).into_iter().for_each(|sleepers| sleepers.retain(|&other| other != entity));
    }

    /// Updates the watched cells, and returns the sleepers that players now see.
    fn follow(&mut self, players: impl Iterator<Item = Cell>, grid: &InterestGrid) -> Vec<Entity> {
        let [before, now] = &mut self.occupied;
        now.clear();
        now.extend(players);
        if now == before && now.is_empty() == self.watched.is_empty() {
            return Vec::new();
        }
        self.watched.clear();
        self.watched.extend(now.iter().flat_map(|&cell| grid.view(cell)));
        self.occupied.swap(0, 1);
        self.watched.iter().filter_map(|cell| self.sleepers.remove(cell)).flatten().collect()
    }
}

type NonPlayer = (Entity, &'static UnitId, &'static Cell, &'static mut Watched, &'static Actor, Has<Mind>);

fn wake_the_watched(
    world: &mut World,
    players: &mut QueryState<&Cell, With<InputQueue>>,
    non_players: &mut QueryState<NonPlayer, Without<InputQueue>>,
) {
    let mut sightings = std::mem::take(&mut *world.resource_mut::<Sightings>());
    let mut index = std::mem::take(world.part_mut::<SleepIndex>());
    let Sightings { gained, lost, fell_asleep } = &mut sightings;
    gained.clear();
    lost.clear();
    fell_asleep.clear();

    if !index.sleepers.is_empty() || non_players.iter(world).next().is_some() {
        for entity in index.follow(players.iter(world).copied(), &world.resource::<Stage>().grid) {
            world.entity_mut(entity).remove::<Asleep>();
        }
    }
    for (entity, &unit, cell, mut watched, actor, has_mind) in non_players.iter_mut(world) {
        if watched.set_if_neq(Watched(index.watched.contains(cell))) {
            if watched.0 { &mut *gained } else { &mut *lost }.push(unit);
        }
        if has_mind && !watched.0 && !actor.is_restless() {
            fell_asleep.push(entity);
            index.sleepers.entry(*cell).or_default().push(entity);
        }
    }
    gained.sort_unstable();
    lost.sort_unstable();
    for &entity in &*fell_asleep {
        mind::prepare_for_sleep(world, entity);
        world.entity_mut(entity).insert(Asleep);
    }
    *world.resource_mut::<Sightings>() = sightings;
    *world.part_mut::<SleepIndex>() = index;
}

/// Lets queries find a unit again, until it has come to rest.
pub(crate) fn wake(world: &mut World, entity: Entity) {
    let mut unit = world.entity_mut(entity);
    if unit.take::<Asleep>().is_some() {
        let cell = *unit.get().expect("a unit has a cell");
        world.part_mut::<SleepIndex>().remove(cell, entity);
    }
}

/// Puts a newly spawned monster to sleep, before any system has spent time on it.
pub(crate) fn put_to_sleep(world: &mut World, entity: Entity) {
    let mut unit = world.entity_mut(entity);
    if unit.contains::<Mind>() && unit.get::<Actor>().is_some_and(|actor| !actor.is_restless()) {
        let cell = *unit.insert(Asleep).get().expect("a unit has a cell");
        world.part_mut::<SleepIndex>().insert(cell, entity);
    }
}

pub(crate) fn register(rules: &mut Rules) {
    rules.edit().set_ups.push(std::sync::Arc::new(|world| {
        world.init_resource::<DefaultQueryFilters>();
        world.register_disabling_component::<Asleep>();
    }));
    rules.saved_resource::<Sightings>("sightings");
    rules
        .saved::<Asleep>("asleep")
        .saved::<Watched>("watched")
        .built_in_system(crate::Phase::Interest, wake_the_watched);
    rules.has_work_while(|world| !world.resource::<Sightings>().is_empty());
}
