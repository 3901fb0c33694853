//! A game's code: what it adds to the built-in rules, the wire and the files.

use std::{
    marker::PhantomData,
    ops::Deref,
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
/// - its time comes from [`Clock`](tickwright_sim::Clock), and its chance from [`Random`](tickwright_sim::Random);
/// - where order matters, it goes through [`Units`](tickwright_sim::Units), and not a `Query` or a `HashMap`.
///
/// `Harness::crash` fails a test whose systems are not.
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
pub struct App<D> {
    code: GameCode,
    distribution: PhantomData<D>,
}

/// All that has been added to an [`App`].
#[derive(Clone)]
pub struct GameCode {
    pub rules: Rules,
    pub registry: Registry,
    extensions: Extensions,
    folder: Option<PathBuf>,
}

/// What a crate above this one gives to an [`App`]: the built-in features and the command line.
pub trait Distribution: Sized {
    fn add_built_ins(app: App<Self>) -> App<Self>;
    fn run(code: GameCode) -> ExitCode;
}

impl Default for GameCode {
    fn default() -> Self {
        let mut extensions = Extensions::default();
        extensions.check(crate::server::check_camps);
        Self { rules: Rules::default(), registry: Registry::default(), extensions, folder: None }
    }
}

impl<D: Distribution> Default for App<D> {
    fn default() -> Self {
        D::add_built_ins(GameCode::default().into())
    }
}

impl<D> From<GameCode> for App<D> {
    fn from(code: GameCode) -> Self {
        Self { code, distribution: PhantomData }
    }
}

impl<D> Clone for App<D> {
    fn clone(&self) -> Self {
        self.code.clone().into()
    }
}

impl<D> Deref for App<D> {
    type Target = GameCode;

    fn deref(&self) -> &GameCode {
        &self.code
    }
}

impl<D: Distribution> App<D> {
    /// Runs the command line with these rules.
    pub fn run(self) -> ExitCode {
        D::run(self.code)
    }
}

impl<D> App<D> {
    /// Names the folder of tables and maps that commands use when they are given none, in place of the built-in game.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.code.folder = Some(folder.into());
        self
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
        self.code.rules.system(phase, system);
        self
    }

    /// Runs a system once for each occasion of the type that it takes: [`Opened`](tickwright_sim::Opened),
    /// [`Joined`](tickwright_sim::Joined), [`Left`](tickwright_sim::Left), [`Damaged`](tickwright_sim::Damaged) or
    /// [`Died`](tickwright_sim::Died).
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// fn reward(In(Died { killer, .. }): In<Died>, mut orders: Orders) {
    ///     orders.heal(killer, 200, killer);
    /// }
    /// App::default().on(reward);
    /// ```
    pub fn on<E: GameEvent, M: 'static>(mut self, handler: impl Rule<In<E>, M>) -> Self {
        self.code.rules.on(handler);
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
        self.code.registry.component::<T>(audience);
        self.code.rules.saved::<T>(T::NAME);
        self
    }

    /// Recovers a component of units with the world. No client is sent it, and it ends with its unit.
    pub fn component<T: Component + Serialize + DeserializeOwned>(mut self) -> Self {
        self.code.rules.saved::<T>(std::any::type_name::<T>());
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
        self.code.rules.lasting::<T>(name);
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
        self.code.rules.migrate(name, convert);
        self
    }

    /// Gives every space a resource, which is recovered with its world.
    pub fn resource<T: Resource + Default + Serialize + DeserializeOwned>(mut self) -> Self {
        self.code.rules.saved_resource::<T>(std::any::type_name::<T>());
        self
    }

    /// The same, and sends it to every player there, who reads it as a component of their own unit.
    pub fn replicate_resource<T: Resource + Default + Named + Serialize + DeserializeOwned>(mut self) -> Self {
        self.code.registry.resource::<T>();
        self.resource::<T>()
    }

    /// Lets systems send clients messages of this type, through a [`Herald`](tickwright_sim::Herald).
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
        self.code.registry.event::<E>();
        self.code.rules.event::<E>();
        self
    }

    /// Lets clients `send` messages of the type that a system takes, and runs it for each.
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
        self.code.registry.message::<T>();
        self.code.rules.message(T::NAME, Message::unpack, handler);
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
        self.code.extensions.verb(verb);
        self.code.rules.verb(verb, handler);
        self
    }

    /// Adds a table to the game's folder, which is checked and reloaded like the others. Systems read it as
    /// [`Rows`](tickwright_sim::Rows).
    ///
    /// The fields of `R` are its columns, and the first is the key. A field of the type
    /// [`RowName`](tickwright_data::RowName) must name a row of another table of the game's own.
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
        self.code.extensions.table::<R>(name);
        self.code.rules.table::<R>(name);
        self
    }

    /// Runs a system with the value of each of the [`Timers`](tickwright_sim::Timers) of one type, as it falls due.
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
        self.code.rules.timer(handler);
        self
    }

    /// Runs a system at a period, which is rounded up to whole ticks.
    pub fn every<M: 'static>(mut self, period_ms: u32, system: impl Rule<(), M>) -> Self {
        self.code.rules.every(period_ms, system);
        self
    }
}

impl GameCode {
    /// Compiles the game in this app's [`folder`](App::folder) or, if it names none, the built-in game.
    pub fn game(&self) -> Result<Game, Errors> {
        self.folder.as_deref().map_or_else(|| Ok(self.built_in_game()), |folder| self.game_in(folder))
    }

    /// Compiles the game in any folder, with this app's tables and `do` words.
    pub fn game_in(&self, folder: &Path) -> Result<Game, Errors> {
        Game::load_with(folder, &self.extensions)
    }

    pub fn built_in_game(&self) -> Game {
        Game { extensions: self.extensions.clone(), ..Game::built_in() }
    }

    /// The folder that a command is to use, if not the built-in game.
    pub fn choose_folder(&self, given: Option<PathBuf>) -> Option<PathBuf> {
        given.or_else(|| self.folder.clone())
    }

    /// What clients of a game under these rules fetch, and its bytes.
    pub fn content(&self, mut game: Arc<Game>) -> (Content, Vec<u8>) {
        // A game from the journal has none.
        Arc::make_mut(&mut game).extensions = self.extensions.clone();
        Content::encode(game, Arc::new(self.registry.schema().clone()))
    }
}
