//! Adding a game's systems and state to the realm.

use std::any::type_name;

use bevy_ecs::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use tickwright_net::wire::{Callable, Message, Named};
use tickwright_sim::{Committed, Envelope, Phase, Rule, Sent, register};

use super::code::GameCode;
use crate::{
    calls::{BackendCall, BackendReply, Call, Reply, add_call, add_endpoint},
    realm::RealmEvent,
};

/// What [`App::realm`](crate::App::realm) hands out. Its methods do for the realm what an app's do for every space.
///
/// The realm has no units. Its systems act through [`RealmOrders`](crate::realm::RealmOrders), and can read
/// [`Players`](crate::realm::Players), [`Groups`](crate::realm::Groups), the game's tables, `Clock`, `Random` and
/// `Records`.
pub struct RealmApp(pub(super) GameCode);

impl RealmApp {
    /// Gives the realm a resource, which is recovered after a crash.
    pub fn resource<T: Resource + Default + Serialize + DeserializeOwned>(mut self) -> Self {
        self.0.realm_rules.saved_resource::<T>(type_name::<T>());
        self
    }

    /// Runs a system in every tick, after all handlers.
    pub fn system<M: 'static>(mut self, system: impl Rule<(), M>) -> Self {
        self.0.realm_rules.system(Phase::Act, system);
        self
    }

    /// Runs a system at a period, which is rounded up to whole ticks.
    pub fn every<M: 'static>(mut self, period_ms: u32, system: impl Rule<(), M>) -> Self {
        register::every(&mut self.0.realm_rules, period_ms, system);
        self
    }

    /// Runs a system with the value of each of the [`Timers`](tickwright_sim::Timers) of one type, as it falls due.
    pub fn timer<T, M: 'static>(mut self, handler: impl Rule<In<T>, M>) -> Self
    where
        T: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        register::timer(&mut self.0.realm_rules, handler);
        self
    }

    /// Runs a system once for each [`RealmEvent`] of the type that it takes.
    pub fn on<E: RealmEvent, M: 'static>(mut self, handler: impl Rule<In<E>, M>) -> Self {
        E::add_handler(&mut self.0.realm_rules, handler);
        self
    }

    /// Runs a system for each message of its type that a space sends with `Orders::tell_realm`.
    pub fn receive<T: DeserializeOwned + 'static, M: 'static>(mut self, handler: impl Rule<In<T>, M>) -> Self {
        register::envelope(&mut self.0.realm_rules, type_name::<T>(), handler);
        self
    }

    /// Runs a system with the outcome of each commit that the realm has sent with a context of the type `T`.
    pub fn committed<T: DeserializeOwned + 'static, M: 'static>(self, handler: impl Rule<In<Committed<T>>, M>) -> Self {
        self.receive(handler)
    }

    /// Lets clients `send` messages of the type that a system takes, from whichever space they are in.
    pub fn message<T: Named + 'static, M: 'static>(mut self, handler: impl Rule<In<Sent<T, String>>, M>) -> Self {
        self.0.registry.message::<T>();
        let decode = |_, bytes: &[u8]| {
            let (from, packed): (String, Vec<u8>) = Envelope::open(bytes)?;
            Some((Sent { from, message: Message::unpack(&packed)? }, ()))
        };
        register::message(&mut self.0.realm_rules, T::NAME, decode, handler, |_, (), ()| {});
        self
    }

    /// Lets clients make calls of the type that a system takes, from whichever space they are in.
    pub fn call<C: Callable, R: Reply<C::Answer>, M: 'static>(
        mut self,
        handler: impl Rule<In<Call<C, String>>, M, R>,
    ) -> Self {
        self.0.registry.call::<C>();
        add_call::<C, String, R, M>(&mut self.0.realm_rules, handler);
        self
    }

    /// Answers `POST /api/call/NAME` on the console with a system. Both the body and the answer are JSON.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// fn is_online(In(call): In<BackendCall<String>>, players: Res<Players>) -> Result<bool, String> {
    ///     Ok(players.get(&call.body).is_some())
    /// }
    /// App::default().realm(|realm| realm.endpoint("is_online", is_online));
    /// ```
    ///
    /// # Panics
    /// If the name is taken, or is not made of ASCII letters, digits, `_` and `-`.
    pub fn endpoint<Body: DeserializeOwned + 'static, R: BackendReply, M: 'static>(
        mut self,
        name: &str,
        handler: impl Rule<In<BackendCall<Body>>, M, R>,
    ) -> Self {
        let is_plain = !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it));
        assert!(is_plain, "`{name}` cannot name an endpoint; use ASCII letters, digits, `_` and `-`");
        let check = |json: &[u8]| serde_json::from_slice::<Body>(json).map(drop).map_err(|error| error.to_string());
        let earlier = self.0.endpoints.insert(name.into(), check);
        assert!(earlier.is_none(), "two endpoints are named `{name}`");
        add_endpoint(&mut self.0.realm_rules, name, handler);
        self
    }
}
