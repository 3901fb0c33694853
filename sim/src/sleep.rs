//! Who is being watched. A monster that nobody can see is put where no query looks, and so costs nothing.

use bevy_ecs::{entity_disabling::DefaultQueryFilters, prelude::*, query::QueryState};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::{
    Actor, Cell, InputQueue, InterestGrid, Rules, UnitId,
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
    dozed: Vec<Entity>,
}

impl Sightings {
    /// Those that fell asleep then.
    pub fn dozed(&self) -> &[Entity] {
        &self.dozed
    }
}

#[derive(Resource, Default)]
pub(crate) struct Dormitory {
    sleepers: FxHashMap<Cell, Vec<Entity>>,
    /// The cells that players were in when `watched` was worked out, and those that they are in now.
    occupied: [FxHashSet<Cell>; 2],
    watched: FxHashSet<Cell>,
}

impl Dormitory {
    /// Lists all of a world's sleepers afresh.
    pub fn rebuild(world: &mut World) {
        let mut dormitory = Self::default();
        for (entity, &cell) in world.query_filtered::<(Entity, &Cell), With<Asleep>>().iter(world) {
            dormitory.insert(cell, entity);
        }
        world.insert_resource(dormitory);
    }

    pub fn insert(&mut self, cell: Cell, entity: Entity) {
        self.sleepers.entry(cell).or_default().push(entity);
        // It may have been put straight in view.
        self.occupied[0].clear();
    }

    pub fn remove(&mut self, cell: Cell, entity: Entity) {
        self.sleepers.get_mut(&cell).into_iter().for_each(|sleepers| sleepers.retain(|&other| other != entity));
    }

    /// Follows the players, and gives the sleepers that they now see.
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

type Unplayed = (Entity, &'static UnitId, &'static Cell, &'static mut Watched, &'static Actor, Has<Mind>);

fn wake_the_watched(
    world: &mut World,
    players: &mut QueryState<&Cell, With<InputQueue>>,
    unplayed: &mut QueryState<Unplayed, Without<InputQueue>>,
) {
    let mut sightings = std::mem::take(&mut *world.resource_mut::<Sightings>());
    let mut dormitory = std::mem::take(&mut *world.resource_mut::<Dormitory>());
    let Sightings { gained, lost, dozed } = &mut sightings;
    gained.clear();
    lost.clear();
    dozed.clear();

    if !dormitory.sleepers.is_empty() || unplayed.iter(world).next().is_some() {
        for entity in dormitory.follow(players.iter(world).copied(), world.resource()) {
            world.entity_mut(entity).remove::<Asleep>();
        }
    }
    for (entity, &unit, cell, mut watched, actor, has_mind) in unplayed.iter_mut(world) {
        if watched.set_if_neq(Watched(dormitory.watched.contains(cell))) {
            if watched.0 { &mut *gained } else { &mut *lost }.push(unit);
        }
        if has_mind && !watched.0 && !actor.is_restless() {
            dozed.push(entity);
            dormitory.sleepers.entry(*cell).or_default().push(entity);
        }
    }
    gained.sort_unstable();
    lost.sort_unstable();
    for &entity in &*dozed {
        mind::prepare_for_sleep(world, entity);
        world.entity_mut(entity).insert(Asleep);
    }
    *world.resource_mut::<Sightings>() = sightings;
    *world.resource_mut::<Dormitory>() = dormitory;
}

/// Lets queries find a unit again, until it has come to rest.
pub(crate) fn wake(world: &mut World, entity: Entity) {
    let mut unit = world.entity_mut(entity);
    if unit.take::<Asleep>().is_some() {
        let cell = *unit.get().expect("a unit has a cell");
        world.resource_mut::<Dormitory>().remove(cell, entity);
    }
}

/// Puts a unit that has just been made to sleep, before anything has had to look at it.
pub(crate) fn tuck_in(world: &mut World, entity: Entity) {
    let mut unit = world.entity_mut(entity);
    if unit.contains::<Mind>() && unit.get::<Actor>().is_some_and(|actor| !actor.is_restless()) {
        let cell = *unit.insert(Asleep).get().expect("a unit has a cell");
        world.resource_mut::<Dormitory>().insert(cell, entity);
    }
}

pub(crate) fn register(rules: &mut Rules) {
    rules.set_ups.push(std::sync::Arc::new(|world| {
        world.init_resource::<DefaultQueryFilters>();
        world.register_disabling_component::<Asleep>();
    }));
    rules.resource::<Dormitory>().saved_resource::<Sightings>("sightings");
    rules.saved::<Asleep>("asleep").saved::<Watched>("watched").system(crate::Phase::Interest, wake_the_watched);
}
