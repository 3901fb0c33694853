//! A game's code: what it adds to the built-in rules, the wire and the files.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use bevy_ecs::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use tickwright_data::{Errors, Extensions, Game};
use tickwright_net::{
    Audience, Content, Registry,
    wire::{Message, Named},
};
use tickwright_sim::{GameEvent, Performed, Phase, Rules, Sent};

/// A function that can be a system in every space, and takes `I` as its input.
pub trait Rule<I: SystemInput, M>: IntoSystem<I, (), M> + Clone + Send + Sync + 'static {}

impl<I: SystemInput, M, S: IntoSystem<I, (), M> + Clone + Send + Sync + 'static> Rule<I, M> for S {}

/// The built-in rules, and whatever a game adds to them.
///
/// All that is added is timed by the profiler, recovered after a crash and repeated by `replay`. For that, a system
/// has to be deterministic:
///
/// - its state is in components of units and in resources that are registered here, and never in a `Local`;
/// - its time comes from [`Clock`](crate::sim::Clock), and its chance from [`Random`](crate::sim::Random);
/// - where order matters, it goes through [`Units`](crate::sim::Units), and not a `Query` or a `HashMap`.
///
/// [`Harness::crash`](crate::Harness::crash) fails a test whose systems are not.
///
/// ```no_run
/// use tickwright::prelude::*;
///
/// fn welcome(In(Joined { unit, .. }): In<Joined>, mut orders: Orders) {
///     orders.buff(unit, "hastened");
/// }
///
/// fn main() -> std::process::ExitCode {
///     App::default().on(welcome).run()
/// }
/// ```
#[derive(Clone)]
pub struct App {
    pub(crate) rules: Rules,
    pub(crate) registry: Registry,
    extensions: Extensions,
    folder: Option<PathBuf>,
}

impl Default for App {
    fn default() -> Self {
        let mut extensions = Extensions::default();
        extensions.check(crate::server::check_camps);
        Self { rules: Rules::default(), registry: Registry::default(), extensions, folder: None }
    }
}

impl App {
    /// Names the folder of tables and maps that commands use when they are given none, in place of the built-in game.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Runs a system in every tick of every space, after the built-in ones of its phase.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// fn burn_the_middle(units: Units<&Health>, stage: Res<Stage>, mut orders: Orders) {
    ///     let Some(pit_cm) = stage.mark_cm("pit") else { return };
    ///     units.near(pit_cm, 300).for_each(|(unit, _)| orders.damage(unit, 1, unit));
    /// }
    /// App::default().system(Phase::Act, burn_the_middle);
    /// ```
    pub fn system<M: 'static>(mut self, phase: Phase, system: impl Rule<(), M>) -> Self {
        self.rules.system(phase, system);
        self
    }

    /// Runs a system once for each occasion of the type that it takes: [`Opened`](crate::sim::Opened),
    /// [`Joined`](crate::sim::Joined), [`Left`](crate::sim::Left), [`Damaged`](crate::sim::Damaged) or
    /// [`Died`](crate::sim::Died).
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// fn reward(In(Died { killer, .. }): In<Died>, mut orders: Orders) {
    ///     orders.heal(killer, 200, killer);
    /// }
    /// App::default().on(reward);
    /// ```
    pub fn on<E: GameEvent, M: 'static>(mut self, handler: impl Rule<In<E>, M>) -> Self {
        self.rules.on(handler);
        self
    }

    /// Sends a component of units to its audience whenever it changes, and recovers it with the world.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// #[derive(Component, Serialize, Deserialize)]
    /// #[serde(crate = "tickwright::serde")]
    /// struct Ammo(u16);
    /// packed!(Ammo(rounds));
    ///
    /// App::default().replicate::<Ammo>(Audience::Team);
    /// ```
    pub fn replicate<T: Component + Named + Serialize + DeserializeOwned>(mut self, audience: Audience) -> Self {
        self.registry.component::<T>(audience);
        self.rules.saved::<T>(T::NAME);
        self
    }

    /// Recovers a component of units with the world. No client is sent it, and it ends with its unit.
    pub fn component<T: Component + Serialize + DeserializeOwned>(mut self) -> Self {
        self.rules.saved::<T>(std::any::type_name::<T>());
        self
    }

    /// Keeps a component of characters through portals and between logins, as JSON under a name that must not change.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// #[derive(Component, Default, Serialize, Deserialize)]
    /// #[serde(crate = "tickwright::serde", default)] // so that fields can be added later
    /// struct Purse { gold: u64 }
    ///
    /// App::default().saved::<Purse>("purse");
    /// ```
    pub fn saved<T: Component + Serialize + DeserializeOwned>(mut self, name: &'static str) -> Self {
        self.rules.lasting::<T>(name);
        self
    }

    /// Converts what characters have stored under a name, as they log in, to a [`saved`](Self::saved) component.
    ///
    /// The name may be an old one, or the component's own. With its own name, the migration is used for the values that
    /// `Old` reads better than the component's type does: without an error, and without ignoring a field.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// #[derive(Deserialize)]
    /// #[serde(crate = "tickwright::serde")]
    /// struct OldPurse { gold: u64 }
    ///
    /// #[derive(Component, Serialize, Deserialize)]
    /// #[serde(crate = "tickwright::serde")]
    /// struct Purse { copper: u64 }
    ///
    /// App::default().saved::<Purse>("purse").migrate("purse", |old: OldPurse| Purse { copper: old.gold * 100 });
    /// ```
    pub fn migrate<Old: DeserializeOwned + 'static, T: Component>(
        mut self,
        name: &'static str,
        convert: impl Fn(Old) -> T + Send + Sync + 'static,
    ) -> Self {
        self.rules.migrate(name, convert);
        self
    }

    /// Gives every space a resource, which is recovered with its world.
    pub fn resource<T: Resource + Default + Serialize + DeserializeOwned>(mut self) -> Self {
        self.rules.saved_resource::<T>(std::any::type_name::<T>());
        self
    }

    /// The same, and sends it to every player there, who reads it as a component of their own unit.
    pub fn replicate_resource<T: Resource + Default + Named + Serialize + DeserializeOwned>(mut self) -> Self {
        self.registry.resource::<T>();
        self.resource::<T>()
    }

    /// Lets systems send clients messages of this type, through a [`Herald`](crate::sim::Herald).
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// struct Greeting(String);
    /// packed!(Greeting(text));
    ///
    /// fn greet(In(Joined { unit, name }): In<Joined>, mut herald: Herald<Greeting>) {
    ///     herald.tell(Reach::Owner(unit), Greeting(format!("Hello, {name}")));
    /// }
    /// App::default().event::<Greeting>().on(greet);
    /// ```
    pub fn event<E: Named + Send + Sync + 'static>(mut self) -> Self {
        self.registry.event::<E>();
        self.rules.event::<E>();
        self
    }

    /// Lets clients [`send`](crate::client::Client::send) messages of the type that a system takes, and runs it for each.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// struct Unstick;
    /// packed!(Unstick {});
    ///
    /// fn unstick(In(Sent { from, .. }): In<Sent<Unstick>>, mut orders: Orders) {
    ///     orders.send_to_start(from);
    /// }
    /// App::default().message(unstick);
    /// ```
    pub fn message<T: Named + 'static, M: 'static>(mut self, handler: impl Rule<In<Sent<T>>, M>) -> Self {
        self.registry.message::<T>();
        self.rules.message(T::NAME, Message::unpack, handler);
        self
    }

    /// Adds a word to the `do` column of the `effects` table, and runs a system each time that such a row does.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// fn swap(In(row): In<Performed>, places: Units<&Position>, mut orders: Orders) {
    ///     let (Some(target), Some(caster)) = (row.target, places.get(row.caster)) else { return };
    ///     orders.teleport(target, caster.cm());
    ///     orders.teleport(row.caster, row.place_cm);
    /// }
    /// App::default().effect("swap", swap);
    /// ```
    pub fn effect<M: 'static>(mut self, verb: &'static str, handler: impl Rule<In<Performed>, M>) -> Self {
        self.extensions.verb(verb);
        self.rules.verb(verb, handler);
        self
    }

    /// Adds a table to the game's folder, which is checked and reloaded like the others. Systems read it as
    /// [`Rows`](crate::sim::Rows).
    ///
    /// The fields of `R` are its columns, and the first is the key. A field of the type
    /// [`RowName`](crate::data::RowName) must name a row of another table of the game's own.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// #[derive(Serialize, Deserialize)]
    /// #[serde(crate = "tickwright::serde")]
    /// struct Shrine { mark: String, buff: BuffName, reach_m: f32 }
    ///
    /// App::default().table::<Shrine>("shrines");
    /// ```
    pub fn table<R: Serialize + DeserializeOwned + Send + Sync + 'static>(mut self, name: &'static str) -> Self {
        self.extensions.table::<R>(name);
        self.rules.table::<R>(name);
        self
    }

    /// Runs a system with the value of each of the [`Timers`](crate::sim::Timers) of one type, as it falls due.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// #[derive(Serialize, Deserialize)]
    /// #[serde(crate = "tickwright::serde")]
    /// struct Curfew(UnitId);
    ///
    /// fn admit(In(Joined { unit, .. }): In<Joined>, mut timers: Timers<Curfew>) {
    ///     timers.start(60_000, Curfew(unit));
    /// }
    /// fn send_home(In(Curfew(unit)): In<Curfew>, mut orders: Orders) {
    ///     orders.send_to_start(unit);
    /// }
    /// App::default().on(admit).timer(send_home);
    /// ```
    pub fn timer<T, M: 'static>(mut self, handler: impl Rule<In<T>, M>) -> Self
    where
        T: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        self.rules.timer(handler);
        self
    }

    /// Runs a system at a period, which is rounded up to whole ticks.
    pub fn every<M: 'static>(mut self, period_ms: u32, system: impl Rule<(), M>) -> Self {
        self.rules.every(period_ms, system);
        self
    }

    /// Compiles the game in this app's [`folder`](Self::folder) or, if it names none, the built-in game.
    pub fn game(&self) -> Result<Game, Errors> {
        self.folder.as_deref().map_or_else(|| Ok(self.built_in_game()), |folder| self.game_in(folder))
    }

    /// Compiles the game in any folder, with this app's tables and `do` words.
    pub fn game_in(&self, folder: &Path) -> Result<Game, Errors> {
        Game::load_with(folder, &self.extensions)
    }

    /// Runs the command line with these rules.
    pub fn run(self) -> ExitCode {
        crate::cli::run(self)
    }

    pub(crate) fn built_in_game(&self) -> Game {
        Game { extensions: self.extensions.clone(), ..Game::built_in() }
    }

    /// The folder that a command is to use, if not the built-in game.
    pub(crate) fn choose_folder(&self, given: Option<PathBuf>) -> Option<PathBuf> {
        given.or_else(|| self.folder.clone())
    }

    /// What clients of a game under these rules fetch, and its bytes.
    pub(crate) fn content(&self, mut game: Arc<Game>) -> (Content, Vec<u8>) {
        // A game from the journal has none.
        Arc::make_mut(&mut game).extensions = self.extensions.clone();
        Content::encode(game, Arc::new(self.registry.schema().clone()))
    }
}
