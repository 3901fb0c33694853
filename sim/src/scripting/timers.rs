//! A game's own timers. One that is waiting costs nothing, and is saved with the world.

use std::{collections::BTreeMap, sync::Arc};

use bevy_ecs::{prelude::*, system::SystemParam};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Clock, Phase, Rule, Rules, Tick,
    rules::{Turn, name_of, runner},
};

/// The system parameter that starts and cancels the timers of one type, which has been given a handler.
#[derive(SystemParam)]
pub struct Timers<'w, T: Send + Sync + 'static> {
    waiting: ResMut<'w, Waiting<T>>,
    clock: Res<'w, Clock>,
}

/// By the tick that each is due in, and then in the order started.
#[derive(Resource, Serialize, Deserialize)]
struct Waiting<T: Send + Sync + 'static>(BTreeMap<(Tick, u64), T>);

impl<T: Send + Sync + 'static> Default for Waiting<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Send + Sync + 'static> Timers<'_, T> {
    /// Has the handler run with `value` after this long, and no sooner than the next tick. Gives that tick.
    pub fn start(&mut self, after_ms: u32, value: T) -> Tick {
        let due = self.clock.tick + self.clock.ticks_in(after_ms).max(1);
        let last = self.waiting.0.range((due, 0)..(due + 1, 0)).next_back();
        let place = last.map_or(0, |((_, place), _)| place + 1);
        self.waiting.0.insert((due, place), value);
        due
    }

    /// Drops every waiting timer whose value is meant.
    pub fn cancel(&mut self, is_meant: impl Fn(&T) -> bool) {
        self.waiting.0.retain(|_, value| !is_meant(value));
    }
}

/// Runs a system with the value of each of the [`Timers`] of one type, as it falls due.
///
/// # Panics
/// If the type has a handler already.
pub fn timer<T, M: 'static, S>(rules: &mut Rules, handler: S)
where
    T: Serialize + DeserializeOwned + Send + Sync + 'static,
    S: Rule<In<T>, M>,
{
    let name = std::any::type_name::<Timers<T>>();
    assert!(!rules.0.saved.has_resource(name), "`{name}` has a handler already");
    rules.saved_resource::<Waiting<T>>(name);
    rules.has_work_at(|world| world.resource::<Waiting<T>>().0.keys().next().map(|&(due, _)| due));
    let build = move |world: &mut World| {
        let mut handle = runner(handler.clone(), world);
        Box::new(move |world: &mut World| {
            let tick = world.resource::<Clock>().tick;
            while let Some(due) = world.resource_mut::<Waiting<T>>().0.first_entry().filter(|it| it.key().0 <= tick) {
                handle(due.remove(), world);
            }
        }) as _
    };
    rules.insert(Turn(Phase::Think, 0), name_of::<S>(), Arc::new(build));
}

/// Runs a system at a period, which is rounded up to whole ticks.
pub fn every<M: 'static, S>(rules: &mut Rules, period_ms: u32, system: S)
where
    S: Rule<(), M>,
{
    let period_ticks = move |clock: Clock| clock.ticks_in(period_ms).max(1);
    rules.has_work_at(move |world| {
        let clock = *world.resource::<Clock>();
        Some((clock.tick + 1).next_multiple_of(period_ticks(clock)))
    });
    let build = move |world: &mut World| {
        let mut run = runner(system.clone(), world);
        Box::new(move |world: &mut World| {
            let clock = *world.resource::<Clock>();
            if clock.tick.is_multiple_of(period_ticks(clock)) {
                run((), world);
            }
        }) as _
    };
    rules.insert(Turn(Phase::Think, 0), name_of::<S>(), Arc::new(build));
}
