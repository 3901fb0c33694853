//! One world on one map.

use std::sync::Arc;

use bevy_ecs::{prelude::*, system::BoxedSystem};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use tickwright_data::Game;

use crate::{Clock, Editions, InterestGrid, LoadError, Rules, Stopwatch, Terrain, Tick};

/// The only source of chance in a world.
#[derive(Resource, Serialize, Deserialize)]
pub struct Random(pub Pcg64Mcg);

/// What a space plays on: immutable, and shared by every world on the same map.
#[derive(Resource, Clone)]
pub struct Stage {
    /// The game as the space began with it. The tables in force are in [`Editions`].
    pub game: Arc<Game>,
    /// Which of the game's spaces this is.
    pub space_index: usize,
    /// That space's map, prepared for queries.
    pub terrain: Arc<Terrain>,
}

impl Stage {
    /// Prepares one of a game's spaces. This is the slow part of making a [`Space`].
    pub fn new(game: Arc<Game>, space_index: usize) -> Self {
        let terrain = Arc::new(Terrain::new(game.spaces[space_index].map.clone()));
        Self { game, space_index, terrain }
    }
}

/// A world, and the systems that tick it.
pub struct Space {
    pub(crate) world: World,
    rules: Rules,
    systems: Vec<(&'static str, BoxedSystem)>,
}

impl Space {
    /// An empty world whose first tick will be `tick + 1`.
    pub fn new(rules: &Rules, stage: Stage, seed: u64, tick: Tick) -> Self {
        let mut world = World::new();
        world.insert_resource(Clock { tick, hz: stage.game.settings.tick_hz });
        world.insert_resource(Random(Pcg64Mcg::seed_from_u64(seed)));
        world.insert_resource(InterestGrid::new(&stage.game.spaces[stage.space_index]));
        world.insert_resource(Editions::new(&stage.game));
        world.insert_resource(stage);
        for set_up in &rules.set_ups {
            set_up(&mut world);
        }
        let mut systems: Vec<_> = rules.systems.iter().map(|recipe| (recipe.name, (recipe.build)())).collect();
        for (_, system) in &mut systems {
            system.initialize(&mut world);
        }
        Self { world, rules: rules.clone(), systems }
    }

    /// The world that [`save`](Self::save) wrote, under the same rules and on the same stage.
    pub fn load(rules: &Rules, stage: Stage, saved: &[u8]) -> Result<Self, LoadError> {
        let mut space = Self::new(rules, stage, 0, 0);
        rules.saved.load(&mut space.world, saved)?;
        Ok(space)
    }

    /// All of the world's state. Equal worlds give equal bytes.
    pub fn save(&self) -> Vec<u8> {
        self.rules.saved.save(&self.world)
    }

    /// Each saved component of a unit by name, for a person to read.
    pub fn describe(&self, entity: Entity) -> serde_json::Map<String, serde_json::Value> {
        self.rules.saved.describe(self.world.entity(entity))
    }

    /// Runs every system once, and then lets `observe` read what changed and what happened before that is forgotten.
    pub fn tick<S: Stopwatch>(&mut self, stopwatch: &mut S, observe: impl FnOnce(&mut World, &mut S)) {
        self.world.resource_mut::<Clock>().tick += 1;
        for (name, system) in &mut self.systems {
            stopwatch.time(name, || match system.run((), &mut self.world) {
                Ok(()) | Err(bevy_ecs::system::RunSystemError::Skipped(_)) => {}
                Err(error) => panic!("the system `{name}` cannot run: {error}"),
            });
        }
        observe(&mut self.world, stopwatch);
        for sweep in &self.rules.event_sweepers {
            sweep(&mut self.world);
        }
        self.world.clear_trackers();
        self.world.check_change_ticks();
    }

    /// The time in this space.
    #[inline]
    pub fn clock(&self) -> Clock {
        *self.world.resource()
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
