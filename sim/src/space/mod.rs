//! One world on one map.

mod stage;

use std::{hash::BuildHasher, sync::Arc};

use bevy_ecs::prelude::*;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

pub use stage::Stage;

use crate::{
    Clock, Editions, Health, InputQueue, InterestGrid, LoadError, Name, Opened, Position, Progress, Records, Rules,
    SavedSpace, Stopwatch, Tick, UnitId, gates, mind,
    movement::Bodies,
    rules::{InForce, Runner},
    scripting::emit,
};

/// The only source of chance in a world.
#[derive(Resource, Serialize, Deserialize)]
pub struct Random(pub Pcg64Mcg);

/// A world, and the systems that tick it.
pub struct Space {
    pub(crate) world: World,
    rules: Arc<Rules>,
    systems: Vec<(&'static str, Runner)>,
    /// A copy of the world's, and a query: every player's packet and snapshot would otherwise look both up by type.
    pub(crate) clock: Clock,
    pub(crate) pilots: QueryState<&'static mut InputQueue>,
    digested: QueryState<(&'static UnitId, &'static Position, &'static Health)>,
}

impl Space {
    /// A world with the map's monsters and gates, whose first tick will be `tick + 1`.
    pub fn new(rules: &Rules, stage: Stage, seed: u64, tick: Tick) -> Self {
        let mut space = Self::empty(rules, stage, seed, tick);
        mind::spawn_camps(&mut space.world);
        gates::place_gates(&mut space.world, &[]);
        // Nobody was there to see them arrive.
        space.forget_events();
        emit(&mut space.world, "", || Opened);
        space
    }

    fn empty(rules: &Rules, stage: Stage, seed: u64, tick: Tick) -> Self {
        let mut world = World::new();
        world.insert_resource(Clock { tick, hz: stage.game.settings.tick_hz });
        world.insert_resource(Random(Pcg64Mcg::seed_from_u64(seed)));
        world.insert_resource(InterestGrid::new(stage.definition()));
        world.insert_resource(Editions::new(&stage.game));
        world.insert_resource(stage);
        for set_up in &rules.set_ups {
            set_up(&mut world);
        }
        world.resource_mut::<Records>().salt = seed;
        let systems = rules.systems.iter().map(|recipe| (recipe.name, (recipe.build)(&mut world))).collect();
        let rules = Arc::new(rules.clone());
        world.insert_resource(InForce(rules.clone()));
        Self { clock: *world.resource(), pilots: world.query(), digested: world.query(), world, rules, systems }
    }

    /// The world that [`save`](Self::save) wrote, under the same rules and on the same stage.
    pub fn load(rules: &Rules, stage: Stage, saved: &SavedSpace) -> Result<Self, LoadError> {
        let mut space = Self::empty(rules, stage, 0, 0);
        rules.saved.load(&mut space.world, saved)?;
        space.clock = *space.world.resource();
        space.pilots.update_archetypes(&space.world);
        Ok(space)
    }

    /// All of the world's state. Equal worlds give equal bytes.
    pub fn save(&self) -> SavedSpace {
        self.rules.saved.save(&self.world)
    }

    /// A hash of chance, and of the place and health of all who are awake. It is cheap enough for every tick, and
    /// two runs that part soon differ in it.
    pub fn digest(&mut self) -> u64 {
        let hash = |(unit, position, health): (&UnitId, &Position, &Health)| {
            FxBuildHasher.hash_one((unit, position.fine(), health.0))
        };
        self.digested
            .iter(&self.world)
            .map(hash)
            .fold(self.world.resource::<Random>().0.clone().next_u64(), u64::wrapping_add)
    }

    /// The names of the characters within reach of a unit, in no order.
    pub fn characters_near(&self, unit: UnitId, reach_cm: i32) -> Vec<&str> {
        let (world, mut names) = (&self.world, Vec::new());
        let place_cm = |entity| world.get::<Position>(entity).map(|position| position.cm().as_dvec2());
        let Some(centre_cm) = self.entity(unit).ok().and_then(place_cm) else { return names };
        world.resource::<Bodies>().units_near(centre_cm.as_ivec2(), reach_cm, |_, entity| {
            let is_near = place_cm(entity).is_some_and(|at_cm| at_cm.distance(centre_cm) <= reach_cm.into());
            names.extend(
                world.get::<Progress>(entity).and(world.get::<Name>(entity)).filter(|_| is_near).map(|it| &*it.0),
            );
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

    /// Runs every system once, and then lets `observe` read what changed and what happened before that is forgotten.
    pub fn tick<S: Stopwatch>(&mut self, stopwatch: &mut S, observe: impl FnOnce(&mut World, &mut S)) {
        self.clock.tick += 1;
        *self.world.resource_mut() = self.clock;
        self.world.resource_mut::<Records>().begin_tick();
        for (name, system) in &mut self.systems {
            stopwatch.time(name, || system(&mut self.world));
        }
        self.pilots.update_archetypes(&self.world);
        observe(&mut self.world, stopwatch);
        self.forget_events();
        self.world.clear_trackers();
        self.world.check_change_ticks();
    }

    fn forget_events(&mut self) {
        self.rules.event_sweepers.iter().for_each(|sweep| sweep(&mut self.world));
    }

    /// The time in this space.
    #[inline]
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// The inputs of a unit that had a player at the end of the last tick.
    #[inline]
    pub fn pilot(&self, entity: Entity) -> Option<&InputQueue> {
        self.pilots.get_manual(&self.world, entity).ok()
    }

    /// The world, to read.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to change directly. Unlike a [`Command`](crate::Command), such a change cannot be replayed.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }
}
