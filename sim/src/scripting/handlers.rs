//! Systems that run once for each time that something happens.
//!
//! Each has a queue, which is saved with the world, and a turn in the tick like any other system. So handlers are
//! timed, replayed and recovered as systems are, and one that sets off another cannot recurse.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::{GameEvent, Performed};
use crate::{
    Rules,
    rules::{name_of, runner},
};

/// For each handler of one kind of occasion: the topic that it listens for, and what it has yet to hear.
#[derive(Resource, Serialize, Deserialize)]
struct Queues<E: Send + Sync + 'static>(Vec<(String, Vec<E>)>);

impl<E: Send + Sync + 'static> Default for Queues<E> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

pub(crate) fn is_awaited<E: GameEvent>(world: &World) -> bool {
    world.contains_resource::<Queues<E>>()
}

/// Queues an occasion for each of its handlers. Only `do` words have a topic.
#[inline]
pub(crate) fn emit<E: GameEvent>(world: &mut World, topic: &str, occasion: impl Fn() -> E) {
    let Some(mut queues) = world.get_resource_mut::<Queues<E>>() else { return };
    queues.0.iter_mut().filter(|(listened, _)| listened == topic).for_each(|(_, queue)| queue.push(occasion()));
}

/// Takes back what no handler has heard yet, and says whether there was any.
pub(super) fn retract<E: GameEvent>(world: &mut World, is_meant: impl Fn(&E) -> bool) -> bool {
    let Some(mut queues) = world.get_resource_mut::<Queues<E>>() else { return false };
    queues.0.iter_mut().map(|(_, queue)| queue.extract_if(.., |it| is_meant(it)).count()).sum::<usize>() > 0
}

impl Rules {
    /// Runs a system once for each occasion of the type that it takes as input.
    pub fn on<E: GameEvent, M: 'static>(
        &mut self,
        handler: impl IntoSystem<In<E>, (), M> + Clone + Send + Sync + 'static,
    ) {
        self.handler("", handler);
    }

    /// Runs a system each time that a row of `effects` with this `do` does.
    pub fn verb<M: 'static>(
        &mut self,
        verb: &'static str,
        handler: impl IntoSystem<In<Performed>, (), M> + Clone + Send + Sync + 'static,
    ) {
        self.handler(verb, handler);
    }

    fn handler<E: GameEvent, M: 'static, S: IntoSystem<In<E>, (), M> + Clone + Send + Sync + 'static>(
        &mut self,
        topic: &'static str,
        handler: S,
    ) {
        self.saved_resource::<Queues<E>>(std::any::type_name::<E>());
        let build = move |world: &mut World| {
            let queues = &mut world.resource_mut::<Queues<E>>().into_inner().0;
            let index = queues.len();
            queues.push((topic.into(), Vec::new()));
            let (mut handle, mut due) = (runner(handler.clone(), world), Vec::new());
            Box::new(move |world: &mut World| {
                std::mem::swap(&mut world.resource_mut::<Queues<E>>().0[index].1, &mut due);
                due.drain(..).for_each(|occasion| handle(occasion, world));
            }) as _
        };
        self.insert(E::TURN, name_of::<S>(), Arc::new(build));
    }
}
