//! Players' messages. Each player's are handled in the order sent, whatever their types.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Sent;
use crate::{
    Phase, Roster, Rules, UnitId,
    rules::{Turn, name_of, runner},
};

/// After the handlers of `Joined`, and before all systems.
const TURN: Turn = Turn(Phase::Think, -1);

#[derive(Resource, Default, Serialize, Deserialize)]
struct Inbox {
    /// The name of the message that each handler takes.
    names: Vec<String>,
    /// In the order of arrival.
    waiting: Vec<Delivery>,
}

/// A message, still packed, for one handler.
#[derive(Serialize, Deserialize)]
struct Delivery {
    handler: usize,
    from: UnitId,
    bytes: Vec<u8>,
}

#[derive(Resource, Default)]
struct Handlers(Vec<Handler>);

type Handler = Box<dyn FnMut(&mut World, Delivery) + Send + Sync>;

impl Rules {
    /// Runs a system for each [`Command::Message`](crate::Command::Message) of this name that `decode` accepts.
    pub fn message<T: 'static, M: 'static, S>(&mut self, name: &'static str, decode: fn(&[u8]) -> Option<T>, handler: S)
    where
        S: IntoSystem<In<Sent<T>>, (), M> + Clone + Send + Sync + 'static,
    {
        self.saved_resource::<Inbox>("messages").resource::<Handlers>();
        let build = move |world: &mut World| {
            let mut handle = runner(handler.clone(), world);
            let index = world.resource::<Inbox>().names.len();
            world.resource_mut::<Inbox>().names.push(name.into());
            world.resource_mut::<Handlers>().0.push(Box::new(move |world, Delivery { from, bytes, .. }| {
                if let Some(message) = world.resource::<Roster>().entity(from).and_then(|_| decode(&bytes)) {
                    handle(Sent { from, message }, world);
                }
            }));
            Box::new(move |world: &mut World| take_turn(world, index)) as _
        };
        self.insert(TURN, name_of::<S>(), Arc::new(build));
    }
}

/// Queues a message for each handler of its name.
pub(crate) fn receive(world: &mut World, from: UnitId, name: &str, bytes: &[u8]) {
    let Some(Inbox { names, waiting }) = world.get_resource_mut().map(Mut::into_inner) else { return };
    let handlers = (0..names.len()).filter(|&handler| names[handler] == name);
    waiting.extend(handlers.map(|handler| Delivery { handler, from, bytes: bytes.into() }));
}

/// Delivers one handler's messages, and with them any that the same players sent earlier.
fn take_turn(world: &mut World, handler: usize) {
    let waiting = &mut world.resource_mut::<Inbox>().into_inner().waiting;
    if waiting.iter().all(|delivery| delivery.handler != handler) {
        return;
    }
    let mut senders = FxHashSet::default();
    let is_due = |delivery: &mut Delivery| {
        if delivery.handler == handler {
            senders.insert(delivery.from);
        }
        senders.contains(&delivery.from)
    };
    // Newest first, so that a sender is known before their earlier messages are met.
    waiting.reverse();
    let due: Vec<_> = waiting.extract_if(.., is_due).collect();
    waiting.reverse();
    world.resource_scope(|world, mut handlers: Mut<Handlers>| {
        due.into_iter().rev().for_each(|delivery| handlers.0[delivery.handler](world, delivery));
    });
}
