//! A call as a game's handler sees it.

use std::marker::PhantomData;

use bevy_ecs::{prelude::*, system::SystemParam};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickwright_net::wire::{Callable, Message, Packed, pack};
use tickwright_sim::{Envelope, Outgoing, OutgoingQueue, Rule, Rules, UnitId, register};

type Encoded = Result<Vec<u8>, String>;

/// A call from a player. It can hold any value of its type, whatever an honest client would send.
pub struct Call<C, From = UnitId> {
    /// The player's character, which is in this space. In the realm, it is its name.
    pub from: From,
    /// What they ask.
    pub request: C,
    /// For answering later, through [`Answers`].
    pub caller: Caller<C>,
}

/// Who waits for the answer to a call. It can be kept in a resource, or be sent with a commit or to another world.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Caller<C>(u64, PhantomData<fn(C)>);

impl<C> Clone for Caller<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Caller<C> {}

/// A `POST /api/call/NAME` from the game's backend.
pub struct BackendCall<Body> {
    /// The request's JSON.
    pub body: Body,
    /// For answering later, through [`Answers`].
    pub caller: BackendCaller,
}

/// A backend that waits for an answer. It can be kept and sent as a [`Caller`] can.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BackendCaller(u64);

/// A handler returns `Ok(Deferred)` if it will answer later, through [`Answers`].
pub struct Deferred;

/// What the handler of a call returns: its answer or [`Deferred`], or else why it refuses.
pub trait Reply<Answer>: 'static {
    #[doc(hidden)]
    fn encode(self) -> Option<Encoded>;
}

/// The same, for the handler of a backend's call.
pub trait BackendReply: 'static {
    #[doc(hidden)]
    fn encode(self) -> Option<Encoded>;
}

impl<Answer: Packed + 'static> Reply<Answer> for Result<Answer, String> {
    fn encode(self) -> Option<Encoded> {
        Some(self.map(|answer| pack(&answer)))
    }
}

impl<Answer> Reply<Answer> for Result<Deferred, String> {
    fn encode(self) -> Option<Encoded> {
        self.err().map(Err)
    }
}

impl<Answer: Serialize + 'static> BackendReply for Result<Answer, String> {
    fn encode(self) -> Option<Encoded> {
        Some(self.and_then(|answer| to_json(&answer)))
    }
}

impl BackendReply for Result<Deferred, String> {
    fn encode(self) -> Option<Encoded> {
        self.err().map(Err)
    }
}

fn to_json(answer: &impl Serialize) -> Encoded {
    serde_json::to_vec(answer).map_err(|error| format!("the answer cannot be written as JSON: {error}"))
}

/// The system parameter that answers calls after their handlers have returned [`Deferred`].
///
/// Only the first answer counts. After 30 s without one, the server answers with an error.
#[derive(SystemParam)]
pub struct Answers<'w> {
    outgoing: ResMut<'w, OutgoingQueue>,
}

impl Answers<'_> {
    /// Answers a player, or says why the call is refused.
    pub fn answer<C: Callable>(&mut self, caller: Caller<C>, result: Result<C::Answer, String>) {
        self.outgoing.0.push(Outgoing::Answer(caller.0, result.map(|answer| pack(&answer))));
    }

    /// Answers the game's backend, or says why the call is refused.
    pub fn answer_backend<Answer: Serialize>(&mut self, caller: BackendCaller, result: Result<Answer, String>) {
        self.outgoing.0.push(Outgoing::Answer(caller.0, result.and_then(|answer| to_json(&answer))));
    }
}

/// What a world is sent for a call. `from` is of the type that its handlers take.
pub(crate) fn call_bytes(id: u64, from: &impl Serialize, request: &[u8]) -> Vec<u8> {
    Envelope::named("a call", &(id, from, request)).bytes
}

/// The name of the message that carries an endpoint's calls. No type can have it.
pub(crate) fn endpoint_message(endpoint: &str) -> String {
    format!("/api/call/{endpoint}")
}

pub(crate) fn add_call<C: Callable, From: DeserializeOwned + 'static, R: Reply<C::Answer>, M: 'static>(
    rules: &mut Rules,
    handler: impl Rule<In<Call<C, From>>, M, R>,
) {
    let decode = |_, bytes: &[u8]| {
        let (id, from, request): (u64, From, Vec<u8>) = Envelope::open(bytes)?;
        Some((Call { from, request: Message::unpack(&request)?, caller: Caller(id, PhantomData) }, id))
    };
    register::message(rules, C::NAME, decode, handler, |world, id, reply| send(world, id, reply.encode()));
}

pub(crate) fn add_endpoint<Body: DeserializeOwned + 'static, R: BackendReply, M: 'static>(
    rules: &mut Rules,
    endpoint: &str,
    handler: impl Rule<In<BackendCall<Body>>, M, R>,
) {
    let decode = |_, bytes: &[u8]| {
        let (id, (), json): (u64, (), Vec<u8>) = Envelope::open(bytes)?;
        Some((BackendCall { body: serde_json::from_slice(&json).ok()?, caller: BackendCaller(id) }, id))
    };
    let name = endpoint_message(endpoint).leak();
    register::message(rules, name, decode, handler, |world, id, reply| send(world, id, reply.encode()));
}

fn send(world: &mut World, id: u64, answer: Option<Encoded>) {
    if let Some(answer) = answer {
        Outgoing::Answer(id, answer).send(world);
    }
}
