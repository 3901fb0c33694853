//! Messages to a world. Each sender's are handled in the order sent, whatever their types.
//!
//! The server is one sender, with the id [`UnitId::NONE`]. It passes on the messages of other worlds too.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Envelope, Unhandled, note_failure};
use crate::{
    Parts, Phase, Roster, Rule, Rules, UnitId,
    rules::{Turn, name_of, runner},
};

/// After the handlers of `Joined`, and before all systems.
const TURN: Turn = Turn(Phase::Think, -1);

#[derive(Resource, Default, Serialize, Deserialize)]
struct Inbox {
    /// The name of the message that each handler takes.
    names: Vec<String>,
    /// In the order of arrival.
    waiting: Vec<Queued>,
}

/// A message, still packed, for one handler.
#[derive(Serialize, Deserialize)]
struct Queued {
    handler: usize,
    from: UnitId,
    bytes: Vec<u8>,
}

#[derive(Resource, Default)]
struct Handlers(Vec<Handler>);

type Handler = Box<dyn FnMut(&mut World, Queued) + Send + Sync>;
/// Reads a message from its sender and its bytes.
type Decode<T> = fn(UnitId, &[u8]) -> Option<T>;

/// Runs a system for each [`Command::Message`](crate::Command::Message) of this name.
///
/// `decode` makes the system's input, and a value that goes to `finish` with what the system returns.
pub fn message<I: 'static, O: 'static, K: 'static, M: 'static, S: Rule<In<I>, M, O>>(
    rules: &mut Rules,
    name: &'static str,
    decode: Decode<(I, K)>,
    handler: S,
    finish: fn(&mut World, K, O),
) {
    rules.saved_resource::<Inbox>("messages").resource::<Handlers>();
    rules.edit().message_names.push(name);
    let build = move |world: &mut World| {
        let mut handle = runner(handler.clone(), world);
        let index = world.resource::<Inbox>().names.len();
        world.resource_mut::<Inbox>().names.push(name.into());
        world.resource_mut::<Handlers>().0.push(Box::new(move |world, Queued { from, bytes, .. }| {
            if from != UnitId::NONE && world.resource::<Roster>().entity(from).is_none() {
                return;
            }
            match decode(from, &bytes) {
                Some((input, kept)) => {
                    if let Some(output) = handle(input, world) {
                        finish(world, kept, output);
                    }
                }
                None if from == UnitId::NONE => {
                    note_failure(world, format!("`{name}` does not come back from its own bytes"))
                }
                None => {}
            }
        }));
        Box::new(move |world: &mut World| take_turn(world, index)) as _
    };
    rules.insert_handler(TURN, name_of::<S>(), Arc::new(build));
}

/// Runs a system for each [`Envelope`] of this name, which has to hold its input.
pub fn envelope<I: DeserializeOwned + 'static, M: 'static>(
    rules: &mut Rules,
    name: &'static str,
    handler: impl Rule<In<I>, M>,
) {
    message(rules, name, |_, bytes| Some((Envelope::open(bytes)?, ())), handler, |_, (), ()| {});
}

/// Queues a message for each handler of its name.
pub(crate) fn receive(world: &mut World, from: UnitId, name: &str, bytes: &[u8]) {
    let Some(Inbox { names, waiting }) = world.get_resource_mut().map(Mut::into_inner) else { return };
    let handlers = (0..names.len()).filter(|&handler| names[handler] == name);
    let count_before = waiting.len();
    waiting.extend(handlers.map(|handler| Queued { handler, from, bytes: bytes.into() }));
    let count = waiting.len() - count_before;
    world.part_mut::<Unhandled>().0 += count;
}

/// Delivers one handler's messages, and with them any that the same players sent earlier.
fn take_turn(world: &mut World, handler: usize) {
    let waiting = &mut world.resource_mut::<Inbox>().into_inner().waiting;
    if waiting.iter().all(|queued| queued.handler != handler) {
        return;
    }
    let mut senders = FxHashSet::default();
    let is_due = |queued: &mut Queued| {
        if queued.handler == handler {
            senders.insert(queued.from);
        }
        senders.contains(&queued.from)
    };
    // Newest first, so that a sender is known before their earlier messages are met.
    waiting.reverse();
    let due: Vec<_> = waiting.extract_if(.., is_due).collect();
    waiting.reverse();
    world.part_mut::<Unhandled>().0 -= due.len();
    world.resource_scope(|world, mut handlers: Mut<Handlers>| {
        due.into_iter().rev().for_each(|queued| handlers.0[queued.handler](world, queued));
    });
}
