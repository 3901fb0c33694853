//! A game's code: its systems, and what it saves and replicates.

use std::{process::ExitCode, sync::Arc};

use bevy_ecs::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use tickwright_data::Game;
use tickwright_net::{Audience, Content, Registry, wire::Named};
use tickwright_sim::{Phase, Rules};

/// The built-in rules, and whatever a game adds to them.
///
/// ```
/// use tickwright::{App, ecs::prelude::*, net::{Audience, packed}, sim::Phase};
///
/// #[derive(Component, serde::Serialize, serde::Deserialize)]
/// struct Stamina(u16);
/// packed!(Stamina(points));
///
/// fn recover_stamina(mut pools: Query<&mut Stamina>) {
///     pools.iter_mut().filter(|pool| pool.0 < 100).for_each(|mut pool| pool.0 += 1);
/// }
///
/// let app = App::default().replicate::<Stamina>(Audience::Owner).system(Phase::Resolve, recover_stamina);
/// ```
#[derive(Clone, Default)]
pub struct App {
    pub(crate) rules: Rules,
    pub(crate) registry: Registry,
}

impl App {
    /// Runs a system in every tick of every space. See [`Rules::system`] for what it must keep to.
    pub fn system<M>(
        mut self,
        phase: Phase,
        system: impl IntoSystem<(), (), M> + Clone + Send + Sync + 'static,
    ) -> Self {
        self.rules.system(phase, system);
        self
    }

    /// Sends a component of units to its audience, and saves it with the world.
    pub fn replicate<T: Component + Named + Serialize + DeserializeOwned>(mut self, audience: Audience) -> Self {
        self.registry.component::<T>(audience);
        self.rules.saved::<T>(T::NAME);
        self
    }

    /// Keeps a component of characters through portals and between logins, as JSON under a name that must not change.
    pub fn saved<T: Component + Serialize + DeserializeOwned>(mut self, name: &'static str) -> Self {
        self.rules.lasting::<T>(name);
        self
    }

    /// Gives every space a resource, which is recovered and replayed with its world.
    pub fn resource<T: Resource + Default + Serialize + DeserializeOwned>(mut self) -> Self {
        self.rules.saved_resource::<T>(std::any::type_name::<T>());
        self
    }

    /// Lets systems tell clients of events of this type, through a [`Herald`](tickwright_sim::Herald).
    pub fn event<E: Named + Send + Sync + 'static>(mut self) -> Self {
        self.registry.event::<E>();
        self.rules.event::<E>();
        self
    }

    /// What clients of a game under these rules fetch, and its bytes.
    pub(crate) fn content(&self, game: Arc<Game>) -> (Content, Vec<u8>) {
        Content::encode(game, Arc::new(self.registry.schema().clone()))
    }

    /// Runs the command line with these rules.
    pub fn run(self) -> ExitCode {
        crate::cli::run(self)
    }
}
