//! One world: a space on a map, or the realm, which has none.

mod queries;
mod stage;

use std::{hash::BuildHasher, sync::Arc};

use bevy_ecs::prelude::*;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use tickwright_data::Game;

pub use stage::Stage;

use crate::{
    Clock, Command, CommandError, Editions, Health, Input, InputQueue, Instance, InterestGrid, LoadError, Opened,
    Position, Records, Rules, SavedSpace, Stopwatch, TablesChanged, Tick, UnitId, combat, command,
    events::{EventCount, has_events},
    gates, mind,
    rules::{InForce, Runner},
    scripting::{Unhandled, emit},
};

/// The only source of chance in a world.
#[derive(Resource, Serialize, Deserialize)]
pub struct Random(pub Pcg64Mcg);

/// A world, and the systems that tick it.
pub struct Space {
    pub(crate) world: World,
    rules: Arc<Rules>,
    /// One for each of the rules' systems.
    systems: Vec<System>,
    /// A copy of the world's, and a query: every player's packet and snapshot would otherwise look both up by type.
    clock: Clock,
    input_queues: QueryState<&'static mut InputQueue>,
    digested: QueryState<(&'static UnitId, &'static Position, &'static Health)>,
}

struct System {
    name: &'static str,
    is_handler: bool,
    run: Runner,
}

impl Space {
    /// A world with the map's monsters and gates, whose first tick will be `tick + 1`.
    pub fn new(rules: &Rules, stage: Stage, seed: u64, tick: Tick) -> Self {
        let mut space = Self::empty(rules, &stage.game.clone(), Some(stage), seed, tick);
        mind::spawn_camps(&mut space.world);
        gates::place_gates(&mut space.world, &[]);
        // Nobody was there to see them arrive.
        space.forget_events();
        emit(&mut space.world, "", || Opened);
        space
    }

    /// A world for [`Rules::without_map`]. Of the commands, it takes only messages and answers.
    pub fn without_map(rules: &Rules, game: &Game, seed: u64, tick: Tick) -> Self {
        let mut realm = Self::empty(rules, game, None, seed, tick);
        emit(&mut realm.world, "", || Opened);
        realm
    }

    /// Says which copy of its map a new space is, before its first tick.
    pub fn set_instance(&mut self, instance: Instance) {
        self.world.insert_resource(instance);
    }

    fn empty(rules: &Rules, game: &Game, stage: Option<Stage>, seed: u64, tick: Tick) -> Self {
        let mut world = World::new();
        world.insert_resource(Clock { tick, hz: game.settings.tick_hz });
        world.insert_resource(Random(Pcg64Mcg::seed_from_u64(seed)));
        world.insert_resource(Editions::new(game));
        if let Some(stage) = stage {
            world.insert_resource(InterestGrid::new(stage.definition()));
            world.insert_resource(stage);
        }
        for set_up in &rules.set_ups {
            set_up(&mut world);
        }
        world.resource_mut::<Records>().salt = seed;
        let systems = rules.systems.iter();
        let systems = systems
            .map(|it| System { name: it.name, is_handler: it.is_handler, run: (it.build)(&mut world) })
            .collect();
        let rules = Arc::new(rules.clone());
        world.insert_resource(InForce(rules.clone()));
        Self { clock: *world.resource(), input_queues: world.query(), digested: world.query(), world, rules, systems }
    }

    /// The world that [`save`](Self::save) wrote, under the same rules and on the same stage.
    pub fn load(rules: &Rules, stage: Stage, saved: &SavedSpace) -> Result<Self, LoadError> {
        Self::empty(rules, &stage.game.clone(), Some(stage), 0, 0).filled_from(saved)
    }

    /// The same, for a world without a map.
    pub fn load_without_map(rules: &Rules, game: &Game, saved: &SavedSpace) -> Result<Self, LoadError> {
        Self::empty(rules, game, None, 0, 0).filled_from(saved)
    }

    fn filled_from(mut self, saved: &SavedSpace) -> Result<Self, LoadError> {
        self.rules.saved.load(&mut self.world, saved)?;
        self.clock = *self.world.resource();
        self.input_queues.update_archetypes(&self.world);
        Ok(self)
    }

    /// All of the world's state. Equal worlds give equal bytes.
    pub fn save(&self) -> SavedSpace {
        self.rules.saved.save(&self.world)
    }

    /// A hash of chance, and of the place and health of all who are awake. It is cheap enough for every tick, and
    /// two runs that part soon differ in it.
    pub fn digest(&mut self) -> u64 {
        let hash = |(unit, position, health): (&UnitId, &Position, &Health)| {
            FxBuildHasher.hash_one((unit, position.cm(), health.0))
        };
        self.digested
            .iter(&self.world)
            .map(hash)
            .fold(self.world.resource::<Random>().0.clone().next_u64(), u64::wrapping_add)
    }

    /// Carries out a command, and returns the unit that it concerned, or [`UnitId::NONE`].
    pub fn apply(&mut self, command: &Command) -> Result<UnitId, CommandError> {
        command::carry_out(&mut self.world, command)
    }

    /// Carries out a [`Command::Input`], for a caller that sends many and already knows the unit's entity.
    #[inline]
    pub fn queue_input(&mut self, entity: Entity, step: Tick, input: Input) -> Result<(), CommandError> {
        command::offer(self.input_queues.get_mut(&mut self.world, entity).ok(), self.clock, step, input)
    }

    /// Swaps in edited tables, whose ids follow on from the present ones', as `Game::reload` sees to.
    ///
    /// What is under way finishes by the rows that it began with, and living units take their new numbers.
    pub fn reload(&mut self, game: &Game) {
        if self.world.contains_resource::<Stage>() {
            combat::reload(&mut self.world, game);
        } else {
            self.world.resource_mut::<Editions>().replace(game);
        }
        emit(&mut self.world, "", || TablesChanged);
    }

    /// Runs every system once, and then lets `observe` read what changed and what happened before that is forgotten.
    pub fn tick<S: Stopwatch>(&mut self, stopwatch: &mut S, observe: impl FnOnce(&mut World, &mut S)) {
        self.clock.tick += 1;
        *self.world.resource_mut() = self.clock;
        self.world.resource_mut::<Records>().begin_tick();
        for System { name, is_handler, run } in &mut self.systems {
            if *is_handler && self.world.resource::<Unhandled>().0 == 0 {
                stopwatch.skip();
            } else {
                stopwatch.time(name, || run(&mut self.world));
            }
        }
        self.input_queues.update_archetypes(&self.world);
        observe(&mut self.world, stopwatch);
        self.forget_events();
        self.world.clear_trackers();
        self.world.check_change_ticks();
    }

    fn forget_events(&mut self) {
        if has_events(&self.world) {
            self.rules.event_sweepers.iter().for_each(|sweep| sweep(&mut self.world));
            self.world.resource_mut::<EventCount>().0 = 0;
        }
    }

    /// The world, to change directly.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }
}
