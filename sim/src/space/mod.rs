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
    Clock, Command, CommandError, Editions, EventBuffer, GradualSave, Health, Input, InputQueue, Instance, LoadError,
    Opened, Outgoing, OutgoingQueue, Parts, Position, Records, Rules, SavedParts, SavedSpace, Stopwatch, TablesChanged,
    Tick, UnitId, combat, command, gates, mind,
    rules::{InForce, Recipe, Registered, Runner},
    scripting::{Unhandled, emit},
    state::MapState,
};

/// The only source of chance in a world.
#[derive(Resource, Serialize, Deserialize)]
pub struct Random(pub Pcg64Mcg);

/// A world, and the systems that tick it.
pub struct Space {
    pub(crate) world: World,
    rules: Arc<Registered>,
    /// One for each of the rules' systems.
    runners: Vec<Runner>,
    /// A copy of the world's, and a query: every player's packet and snapshot would otherwise look both up by type.
    clock: Clock,
    input_queues: QueryState<&'static mut InputQueue>,
    digested: QueryState<(&'static UnitId, &'static Position, &'static Health)>,
    /// No system has work before this tick, unless the world is changed from outside.
    idle_until: Tick,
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
        self.world_mut().insert_resource(instance);
    }

    fn empty(rules: &Rules, game: &Game, stage: Option<Stage>, seed: u64, tick: Tick) -> Self {
        let mut world = World::new();
        world.insert_resource(Clock { tick, hz: game.settings.tick_hz });
        world.insert_resource(Random(Pcg64Mcg::seed_from_u64(seed)));
        world.insert_resource(Editions::new(game));
        if let Some(stage) = stage {
            world.insert_resource(stage);
        }
        let rules = rules.0.clone();
        for set_up in &rules.set_ups {
            set_up(&mut world);
        }
        world.resource_mut::<Records>().salt = seed;
        world.part_mut::<InForce>().0 = rules.clone();
        let runners = rules.systems.iter().map(|recipe| (recipe.build)(&mut world)).collect();
        Self {
            clock: *world.resource(),
            input_queues: world.query(),
            digested: world.query(),
            world,
            rules,
            runners,
            idle_until: 0,
        }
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
        self.clock = self.rules.saved.load(&mut self.world, saved)?;
        *self.world.resource_mut() = self.clock;
        self.input_queues.update_archetypes(&self.world);
        Ok(self)
    }

    /// All of the world's state. Equal worlds give equal bytes.
    pub fn save(&self) -> SavedSpace {
        self.rules.saved.save(&self.world, self.clock)
    }

    /// The same over several ticks, for a world with many sleeping units. Call it between ticks until it gives the save.
    ///
    /// Each call but the last encodes up to `unit_count` sleeping units. The last adds whatever is awake or has changed.
    pub fn continue_save(&mut self, save: &mut GradualSave, unit_count: usize) -> Option<SavedParts> {
        save.advance(&self.rules.saved, &mut self.world, self.clock, unit_count)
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
        command::carry_out(self.world_mut(), command)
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
        if self.world_mut().contains_resource::<Stage>() {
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
        for (Recipe { name, is_handler, .. }, run) in self.rules.systems.iter().zip(&mut self.runners) {
            if *is_handler && self.world.part::<Unhandled>().0 == 0 {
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
        self.idle_until = self.next_work().unwrap_or(Tick::MAX);
    }

    /// Lets a tick pass without running it, if it would change nothing but the time. Returns whether it did.
    ///
    /// It does not touch the world. The [`Clock`] there catches up as soon as the world is run or changed.
    #[inline]
    pub fn skip_tick_if_idle(&mut self) -> bool {
        let is_idle = self.clock.tick + 1 < self.idle_until;
        self.clock.tick += u64::from(is_idle);
        is_idle
    }

    fn next_work(&self) -> Option<Tick> {
        if self.world.get_resource::<MapState>().is_some_and(|state| !state.movers.is_empty()) {
            return Some(0);
        }
        self.rules.next_work.iter().filter_map(|next_tick| next_tick(&self.world)).min()
    }

    /// Takes what the world has asked of its server.
    pub fn take_outgoing(&mut self) -> impl Iterator<Item = Outgoing> {
        self.world.resource_mut::<OutgoingQueue>().into_inner().0.drain(..)
    }

    fn forget_events(&mut self) {
        self.world.resource_mut::<EventBuffer>().clear();
    }

    /// Makes sure that the next tick is not skipped.
    pub fn wake(&mut self) {
        if std::mem::take(&mut self.idle_until) > 0 {
            *self.world.resource_mut() = self.clock;
        }
    }

    /// The world, to change directly.
    pub fn world_mut(&mut self) -> &mut World {
        self.wake();
        &mut self.world
    }
}
