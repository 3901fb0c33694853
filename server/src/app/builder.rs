//! Adding a game's systems, types and tables, one call each.

use std::{
    any::{TypeId, type_name},
    marker::PhantomData,
    ops::Deref,
    path::PathBuf,
    process::ExitCode,
};

use bevy_ecs::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use tickwright_net::{
    Audience,
    wire::{Callable, Message, Named},
};
use tickwright_sim::{Committed, Delivered, GameEvent, Performed, Phase, Rule, Sent, UnitId, register};

use super::{code::GameCode, realm_builder::RealmApp};
use crate::calls::{Call, Reply, add_call};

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

/// What a crate above this one gives to an [`App`]: the built-in features and the command line.
pub trait Distribution: Sized {
    /// Adds the features that every game has.
    fn add_built_ins(app: App<Self>) -> App<Self>;

    /// Runs the command line.
    fn run(code: GameCode) -> ExitCode;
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
    /// Adds a feature: a function that makes its own calls on the app. Adding one again does nothing, so a feature can
    /// add those that it needs.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// fn blessings(app: App) -> App {
    ///     app.on(|In(Joined { unit, .. }): In<Joined>, mut orders: Orders| orders.buff(unit, "blessed"))
    /// }
    /// App::default().add(blessings);
    /// ```
    #[expect(clippy::should_implement_trait, reason = "it is not arithmetic")]
    pub fn add<F: FnOnce(Self) -> Self + 'static>(mut self, feature: F) -> Self {
        // A function pointer, or a closure that captures, shares its type with others that do something else.
        let is_repeat = size_of::<F>() == 0 && !self.code.features.insert(TypeId::of::<F>());
        if is_repeat { self } else { feature(self) }
    }

    /// Adds systems and state to the realm: the one world of a server that has no map, and outlives every space.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// #[derive(Resource, Default, Serialize, Deserialize)]
    /// #[serde(crate = "tickwright::serde")]
    /// struct Visits(u64);
    ///
    /// fn count(_: In<LoggedIn>, mut visits: ResMut<Visits>) {
    ///     visits.0 += 1;
    /// }
    /// App::default().realm(|realm| realm.resource::<Visits>().on(count));
    /// ```
    pub fn realm(self, add: impl FnOnce(RealmApp) -> RealmApp) -> Self {
        add(RealmApp(self.code)).0.into()
    }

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

    /// Runs a system once for each event of the type that it takes: [`Opened`](tickwright_sim::Opened),
    /// [`Joined`](tickwright_sim::Joined), [`Left`](tickwright_sim::Left), [`Damaged`](tickwright_sim::Damaged),
    /// [`Died`](tickwright_sim::Died), or another [`GameEvent`].
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// fn reward(In(Died { killer, .. }): In<Died>, mut orders: Orders) {
    ///     orders.heal(killer, 200, killer);
    /// }
    /// App::default().on(reward);
    /// ```
    pub fn on<E: GameEvent, M: 'static>(mut self, handler: impl Rule<In<E>, M>) -> Self {
        register::on(&mut self.code.rules, handler);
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

    /// Sends a component of characters to their own players alone, as changes, and recovers it with the world.
    ///
    /// It can take up to 256 KiB. Add it with [`saved`](Self::saved) too, to keep it between spaces and logins.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// #[derive(Component, Serialize, Deserialize)]
    /// #[serde(crate = "tickwright::serde")]
    /// struct Bag(Vec<String>);
    /// packed!(Bag(items));
    ///
    /// App::default().private::<Bag>().saved::<Bag>("bag");
    /// ```
    pub fn private<T: Component + Named + Serialize + DeserializeOwned>(mut self) -> Self {
        self.code.registry.private::<T>();
        self.code.rules.saved::<T>(T::NAME);
        self
    }

    /// Recovers a component of units with the world. No client is sent it, and it ends with its unit.
    pub fn component<T: Component + Serialize + DeserializeOwned>(mut self) -> Self {
        self.code.rules.saved::<T>(type_name::<T>());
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
        register::saved_component::<T>(&mut self.code.rules, name);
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
        register::migration(&mut self.code.rules, name, convert);
        self
    }

    /// Gives every space a resource, which is recovered with its world.
    pub fn resource<T: Resource + Default + Serialize + DeserializeOwned>(mut self) -> Self {
        self.code.rules.saved_resource::<T>(type_name::<T>());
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
        let decode = |from, bytes: &[u8]| Some((Sent { from, message: Message::unpack(bytes)? }, ()));
        register::message(&mut self.code.rules, T::NAME, decode, handler, |_, (), ()| {});
        self
    }

    /// Lets clients make calls of the type that a system takes. What the system returns is the answer.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// struct HowHurt;
    /// packed!(HowHurt {});
    ///
    /// impl Callable for HowHurt {
    ///     type Answer = u32;
    /// }
    ///
    /// fn how_hurt(In(call): In<Call<HowHurt>>, units: Units<(&Health, &MaxHealth)>) -> Result<u32, String> {
    ///     let (health, full) = units.get(call.from).ok_or("you are not here")?;
    ///     Ok(full.0 - health.0)
    /// }
    /// App::default().call(how_hurt);
    /// ```
    pub fn call<C: Callable, R: Reply<C::Answer>, M: 'static>(mut self, handler: impl Rule<In<Call<C>>, M, R>) -> Self {
        self.code.registry.call::<C>();
        add_call::<C, UnitId, R, M>(&mut self.code.rules, handler);
        self
    }

    /// Runs a system for each message of its type that the realm sends this space.
    pub fn receive<T: DeserializeOwned + 'static, M: 'static>(mut self, handler: impl Rule<In<T>, M>) -> Self {
        register::envelope(&mut self.code.rules, type_name::<T>(), handler);
        self
    }

    /// Lets a [`Commit`](tickwright_sim::Commit) carry values of a type, as JSON under a name that must not change. The
    /// system runs once for each that reaches a character, and has to put it in a [`saved`](Self::saved) component.
    ///
    /// ```
    /// # use tickwright::prelude::*;
    /// #[derive(Component, Serialize, Deserialize)]
    /// #[serde(crate = "tickwright::serde")]
    /// struct Gold(u64);
    ///
    /// fn take_gold(In(Delivered { unit, goods }): In<Delivered<Gold>>, purses: Units<&Gold>, mut orders: Orders) {
    ///     orders.insert(unit, Gold(purses.get(unit).map_or(0, |purse| purse.0) + goods.0));
    /// }
    /// App::default().saved::<Gold>("purse").goods("gold", take_gold);
    /// ```
    pub fn goods<T: Serialize + DeserializeOwned + 'static, M: 'static>(
        mut self,
        name: &'static str,
        handler: impl Rule<In<Delivered<T>>, M>,
    ) -> Self {
        register::goods(&mut self.code.rules, name, handler);
        self.code.realm_rules.share_goods_of(&self.code.rules);
        self
    }

    /// Runs a system with the outcome of each commit that this space has sent with a context of the type `T`.
    pub fn committed<T: DeserializeOwned + 'static, M: 'static>(self, handler: impl Rule<In<Committed<T>>, M>) -> Self {
        self.receive(handler)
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
        register::verb(&mut self.code.rules, verb, handler);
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
        register::table::<R>(&mut self.code.rules, name);
        register::table::<R>(&mut self.code.realm_rules, name);
        self
    }

    /// Adds a [`table`](Self::table) that clients are never sent, such as one of drop rates.
    pub fn secret_table<R: Serialize + DeserializeOwned + Send + Sync + 'static>(mut self, name: &'static str) -> Self {
        self.code.extensions.secret_table::<R>(name);
        register::table::<R>(&mut self.code.rules, name);
        register::table::<R>(&mut self.code.realm_rules, name);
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
        register::timer(&mut self.code.rules, handler);
        self
    }

    /// Runs a system at a period, which is rounded up to whole ticks.
    pub fn every<M: 'static>(mut self, period_ms: u32, system: impl Rule<(), M>) -> Self {
        register::every(&mut self.code.rules, period_ms, system);
        self
    }
}
