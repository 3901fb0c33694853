//! Has a character saved as soon as one of a game's saved components changes.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{
    Clock, Outgoing, Phase, Progress, Rules, Tick, UnitId,
    rules::{Runner, Turn, runner},
};

const SYSTEM_NAME: &str = "autosave";
/// A component that changes all the time, as a timer does, is saved this many times, and then once an interval.
const BURST_SAVES: u64 = 5;
const SAVE_INTERVAL_MS: u32 = 1000;

/// Makes the system that finds the changes of one type.
pub(super) type WatcherRecipe = fn(&mut World) -> Runner;

/// The characters that have changed lately. It decides only when they are saved, so it is not saved itself.
#[derive(Resource, Default)]
struct Throttles(FxHashMap<UnitId, Throttle>);

#[derive(Default)]
struct Throttle {
    is_changed: bool,
    budget: SaveBudget,
}

/// Limits how often a change has one character saved.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct SaveBudget {
    /// When its saves so far would have ended, at one an interval.
    rested_at: Tick,
}

impl SaveBudget {
    /// Says whether a save is allowed now, and counts it if so.
    pub fn spend(&mut self, clock: Clock) -> bool {
        let interval_ticks = clock.ticks_in(SAVE_INTERVAL_MS);
        let is_allowed = self.rested_at <= clock.tick + (BURST_SAVES - 1) * interval_ticks;
        if is_allowed {
            self.rested_at = clock.tick.max(self.rested_at) + interval_ticks;
        }
        is_allowed
    }
}

pub(super) fn watcher<T: Component>(world: &mut World) -> Runner {
    let mut run = runner(note_changes::<T>, world);
    Box::new(move |world| _ = run((), world))
}

fn note_changes<T: Component>(
    changed: Query<&UnitId, (Changed<T>, With<Progress>)>,
    mut removed: RemovedComponents<T>,
    characters: Query<&UnitId, With<Progress>>,
    mut throttles: ResMut<Throttles>,
) {
    for &unit in changed.iter().chain(removed.read().filter_map(|entity| characters.get(entity).ok())) {
        throttles.0.entry(unit).or_default().is_changed = true;
    }
}

fn ask_for_saves(world: &mut World, mut throttles: Mut<Throttles>) {
    let clock = *world.resource::<Clock>();
    throttles.0.retain(|&unit, Throttle { is_changed, budget }| {
        if *is_changed && budget.spend(clock) {
            Outgoing::Save(unit).send(world);
            *is_changed = false;
        }
        budget.rested_at > clock.tick
    });
}

/// Adds one system for all of the saved components so far, after every other.
pub(super) fn register(rules: &mut Rules) {
    let recipes = rules.0.saved_components.watchers.clone();
    let build = move |world: &mut World| {
        world.init_resource::<Throttles>();
        let mut watchers: Vec<_> = recipes.iter().map(|recipe| recipe(world)).collect();
        Box::new(move |world: &mut World| {
            watchers.iter_mut().for_each(|watch| watch(world));
            world.resource_scope(ask_for_saves);
        }) as Runner
    };
    let turn = Turn(Phase::Interest, i8::MAX);
    rules.edit().systems.retain(|recipe| recipe.turn != turn);
    rules.insert(turn, SYSTEM_NAME, Arc::new(build));
}
