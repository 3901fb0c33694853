//! Systems that run once for each time that something happens.
//!
//! Each has a queue, which is saved with the world, and a turn in the tick like any other system. So handlers are
//! timed, replayed and recovered as systems are, and one that sets off another cannot recurse.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::{GameEvent, Performed};
use crate::{
    Parts, Rule, Rules,
    rules::{name_of, runner},
};

/// For each handler of one kind of event: the topic that it listens for, and what it has yet to hear.
#[derive(Resource, Serialize, Deserialize)]
struct Queues<E: Send + Sync + 'static>(Vec<(String, Vec<E>)>);

impl<E: Send + Sync + 'static> Default for Queues<E> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// How many events and messages wait for any handler. With none, no handler has to look at its queue.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Unhandled(pub usize);

pub(crate) fn is_awaited<E: GameEvent>(world: &World) -> bool {
    world.contains_resource::<Queues<E>>()
}

/// Queues an event for each of its handlers. Only `do` words have a topic.
#[inline]
pub(crate) fn emit<E: GameEvent>(world: &mut World, topic: &str, event: impl Fn() -> E) {
    let Some(mut queues) = world.get_resource_mut::<Queues<E>>() else { return };
    let mut count = 0;
    for (_, queue) in queues.0.iter_mut().filter(|(listened, _)| listened == topic) {
        queue.push(event());
        count += 1;
    }
    world.part_mut::<Unhandled>().0 += count;
}

/// Takes back what no handler has heard yet, and says whether there was any.
pub(super) fn retract<E: GameEvent>(world: &mut World, is_meant: impl Fn(&E) -> bool) -> bool {
    let Some(mut queues) = world.get_resource_mut::<Queues<E>>() else { return false };
    let count: usize = queues.0.iter_mut().map(|(_, queue)| queue.extract_if(.., |it| is_meant(it)).count()).sum();
    world.part_mut::<Unhandled>().0 -= count;
    count > 0
}

/// Runs a system once for each event of the type that it takes as input.
pub fn on<E: GameEvent, M: 'static>(rules: &mut Rules, handler: impl Rule<In<E>, M>) {
    add_handler(rules, "", handler);
}

/// Runs a system each time that a row of `effects` with this `do` does.
pub fn verb<M: 'static>(rules: &mut Rules, verb: &'static str, handler: impl Rule<In<Performed>, M>) {
    add_handler(rules, verb, handler);
}

fn add_handler<E: GameEvent, M: 'static, S: Rule<In<E>, M>>(rules: &mut Rules, topic: &'static str, handler: S) {
    rules.saved_resource::<Queues<E>>(std::any::type_name::<E>());
    let build = move |world: &mut World| {
        let queues = &mut world.resource_mut::<Queues<E>>().into_inner().0;
        let index = queues.len();
        queues.push((topic.into(), Vec::new()));
        let (mut handle, mut due) = (runner(handler.clone(), world), Vec::new());
        Box::new(move |world: &mut World| {
            std::mem::swap(&mut world.resource_mut::<Queues<E>>().0[index].1, &mut due);
            world.part_mut::<Unhandled>().0 -= due.len();
            due.drain(..).for_each(|event| _ = handle(event, world));
        }) as _
    };
    rules.insert_handler(E::TURN, name_of::<S>(), Arc::new(build));
}
