//! What a space is made of: its systems, in order, and the state that it saves.

use std::sync::Arc;

use bevy_ecs::{prelude::*, system::RunSystemError};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    EventBuffer, Stage, Tick, actor, character, combat, control, gates, growth, interest, mind, movement, portals,
    save::Saved,
    scripting, sleep,
    state::{MapState, Part, WorldState},
    unit,
};

/// The parts of a tick, in order. Within a phase, systems run in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Units decide what to do.
    Think,
    /// Bodies move.
    Move,
    /// Units act on each other.
    Act,
    /// The consequences are settled.
    Resolve,
    /// Who sees whom is brought up to date.
    Interest,
}

/// A place in the tick: a phase, and a rank within it, where plain systems have 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn(pub(crate) Phase, pub(crate) i8);

/// Lets the host time each part of a tick, since the world may not read a clock.
pub trait Stopwatch {
    /// Runs one part, and books its time to `name`.
    fn time(&mut self, name: &'static str, run: impl FnOnce());

    /// Notes a part that had nothing to do, and did not run.
    fn skip(&mut self) {}
}

/// The stopwatch for when nobody is measuring.
pub struct Untimed;

impl Stopwatch for Untimed {
    fn time(&mut self, _name: &'static str, run: impl FnOnce()) {
        run();
    }
}

/// The systems and saved state that every space of a game has. The default holds the built-in features.
#[derive(Clone)]
pub struct Rules(pub(crate) Arc<Registered>);

/// All spaces share it.
#[derive(Clone, Default)]
pub(crate) struct Registered {
    pub systems: Vec<Recipe>,
    pub saved: Saved,
    pub saved_components: character::SavedComponents,
    pub goods: Vec<character::GoodsKind>,
    /// The names of the messages that have a handler.
    pub message_names: Vec<&'static str>,
    pub set_ups: Vec<SetUp>,
    pub next_work: Vec<NextWork>,
}

/// A function that can be a system in every world, takes `I` as its input, and returns `O`.
pub trait Rule<I: SystemInput, M, O = ()>: IntoSystem<I, O, M> + Clone + Send + Sync + 'static {}

impl<I: SystemInput, M, O, S: IntoSystem<I, O, M> + Clone + Send + Sync + 'static> Rule<I, M, O> for S {}

/// The rules that a world goes by.
#[derive(Default)]
pub(crate) struct InForce(pub Arc<Registered>);

/// The next tick in which some system has work, if nothing changes the world until then.
type NextWork = Arc<dyn Fn(&World) -> Option<Tick> + Send + Sync>;
type SetUp = Arc<dyn Fn(&mut World) + Send + Sync>;
pub(crate) type Runner = Box<dyn FnMut(&mut World) + Send + Sync>;
type Builder = Arc<dyn Fn(&mut World) -> Runner + Send + Sync>;

/// A system has state of its own, so each space builds its own from this.
#[derive(Clone)]
pub(crate) struct Recipe {
    pub turn: Turn,
    pub name: &'static str,
    pub build: Builder,
    /// A handler is skipped while nothing waits for any handler.
    pub is_handler: bool,
}

impl Default for Rules {
    fn default() -> Self {
        let mut rules = Self::without_map();
        rules.resource::<MapState>().saved_resource::<crate::Instance>("instance");
        unit::register(&mut rules);
        movement::register(&mut rules);
        actor::register(&mut rules);
        combat::register(&mut rules);
        mind::register(&mut rules);
        control::register(&mut rules);
        gates::register(&mut rules);
        growth::register(&mut rules);
        character::register(&mut rules);
        rules.saved::<crate::Cell>("cell").built_in_system(Phase::Interest, interest::assign_cells);
        sleep::register(&mut rules);
        portals::register(&mut rules);
        rules
    }
}

impl Rules {
    /// The rules of a world that has no map and no units, as the realm is.
    pub fn without_map() -> Self {
        let mut rules = Self(Arc::default());
        let saved = &mut rules.edit().saved;
        saved.add_resource::<crate::Random>("random");
        saved.add_resource::<crate::Editions>("editions");
        rules.resource::<WorldState>().resource::<EventBuffer>().resource::<crate::Roster>();
        rules.saved_resource::<crate::Records>("records").saved_resource::<crate::OutgoingQueue>("outgoing");
        rules.saved_part::<crate::commits::UnansweredCommits>("commits");
        rules.has_work_while(|world| world.resource::<crate::Records>().has_answers());
        scripting::register(&mut rules);
        rules
    }

    /// Runs `system` every tick, timed under its function's name.
    ///
    /// To stay deterministic it draws only on [`Random`](crate::Random), keeps its state in saved components and
    /// resources, and goes through units in the [`Roster`](crate::Roster)'s order wherever order matters.
    pub fn system<M: 'static, S>(&mut self, phase: Phase, system: S) -> &mut Self
    where
        S: IntoSystem<(), (), M> + Clone + Send + Sync + 'static,
    {
        self.has_work_while(|_| true).built_in_system(phase, system)
    }

    /// The same for a system that does not keep a space from being idle. If it can have work while no unit moves, it
    /// has to say so with [`has_work_at`](Self::has_work_at).
    pub(crate) fn built_in_system<M: 'static, S: Rule<(), M>>(&mut self, phase: Phase, system: S) -> &mut Self {
        let build = move |world: &mut World| {
            let mut run = runner(system.clone(), world);
            Box::new(move |world: &mut World| _ = run((), world)) as Runner
        };
        self.insert(Turn(phase, 0), name_of::<S>(), Arc::new(build));
        self
    }

    /// The same for one that runs only while `is_needed`. A space that never needs it keeps no state for it.
    pub(crate) fn built_in_system_if<M: 'static, S: Rule<(), M>>(
        &mut self,
        phase: Phase,
        is_needed: impl Fn(&World) -> bool + Copy + Send + Sync + 'static,
        system: S,
    ) -> &mut Self {
        let build = move |_: &mut World| {
            let (system, mut run) = (system.clone(), None);
            Box::new(move |world: &mut World| {
                if is_needed(world) {
                    run.get_or_insert_with(|| Box::new(runner(system.clone(), world)))((), world);
                }
            }) as Runner
        };
        self.insert(Turn(phase, 0), name_of::<S>(), Arc::new(build));
        self
    }

    /// The same for a plain function, which is spared the state that bevy_ecs keeps for a system in each world.
    pub(crate) fn function<F: Fn(&mut World) + Copy + Send + Sync + 'static>(
        &mut self,
        phase: Phase,
        run: F,
    ) -> &mut Self {
        self.insert(Turn(phase, 0), name_of::<F>(), Arc::new(move |_| Box::new(run)));
        self
    }

    /// Keeps a space from being idle in the tick that `next_tick` gives. It is asked at the end of a tick.
    pub(crate) fn has_work_at(
        &mut self,
        next_tick: impl Fn(&World) -> Option<Tick> + Send + Sync + 'static,
    ) -> &mut Self {
        self.edit().next_work.push(Arc::new(next_tick));
        self
    }

    /// The same, for work that is due in the next tick.
    pub(crate) fn has_work_while(&mut self, has_work: fn(&World) -> bool) -> &mut Self {
        self.has_work_at(move |world| has_work(world).then_some(0))
    }

    pub(crate) fn insert(&mut self, turn: Turn, name: &'static str, build: Builder) {
        self.add(Recipe { turn, name, build, is_handler: false });
    }

    pub(crate) fn insert_handler(&mut self, turn: Turn, name: &'static str, build: Builder) {
        self.add(Recipe { turn, name, build, is_handler: true });
    }

    fn add(&mut self, recipe: Recipe) {
        let systems = &mut self.edit().systems;
        systems.insert(systems.partition_point(|earlier| earlier.turn <= recipe.turn), recipe);
    }

    pub(crate) fn edit(&mut self) -> &mut Registered {
        Arc::make_mut(&mut self.0)
    }

    /// Whether messages of this name have a handler.
    pub fn handles(&self, message: &str) -> bool {
        self.0.message_names.contains(&message)
    }

    /// Whether characters can be sent any goods.
    pub fn has_goods(&self) -> bool {
        !self.0.goods.is_empty()
    }

    /// Lets the commits of a world without characters carry the goods that other rules have registered.
    pub fn share_goods_of(&mut self, other: &Self) {
        self.edit().goods.clone_from(&other.0.goods);
    }

    /// The names of the systems, in the order in which they run.
    pub fn system_names(&self) -> impl Iterator<Item = &'static str> {
        self.0.systems.iter().map(|recipe| recipe.name)
    }

    /// Saves a component of units with the world, under a name that is unique among them.
    pub fn saved<T: Component + Serialize + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self {
        self.edit().saved.add_component::<T>(name);
        // `World::try_query` needs this before any unit has the component.
        self.edit().set_ups.push(Arc::new(|world| _ = world.register_component::<T>()));
        self
    }

    /// Gives every space a resource, and saves it with the world.
    pub fn saved_resource<T>(&mut self, name: &'static str) -> &mut Self
    where
        T: Resource + Default + Serialize + DeserializeOwned,
    {
        self.edit().saved.add_resource::<T>(name);
        self.resource::<T>()
    }

    /// Saves a part of the engine's own state with the world.
    pub(crate) fn saved_part<T: Part + Serialize + DeserializeOwned>(&mut self, name: &'static str) -> &mut Self {
        self.edit().saved.add_part::<T>(name);
        self
    }

    /// Lets systems tell of events of this type, through a [`Herald`](crate::Herald).
    pub fn event<E: Send + Sync + 'static>(&mut self) -> &mut Self {
        self.edit().set_ups.push(Arc::new(|world| world.resource_mut::<EventBuffer>().add_type::<E>()));
        self
    }

    /// Gives every space a resource that is not saved, because it is derived from what is.
    pub fn resource<T: Resource + FromWorld>(&mut self) -> &mut Self {
        self.edit().set_ups.push(Arc::new(|world| _ = world.init_resource::<T>()));
        self
    }
}

/// The name of a function, or of the one that a closure is in.
pub(crate) fn name_of<S>() -> &'static str {
    let path = std::any::type_name::<S>();
    path.split('<').next().and_then(|path| path.rsplit("::").find(|part| !part.starts_with('{'))).unwrap_or(path)
}

/// Readies a system for one world. A run gives nothing if the system's parameters ask to skip it.
pub(crate) fn runner<I: SystemInput, O, M, S: IntoSystem<I, O, M>>(
    system: S,
    world: &mut World,
) -> impl FnMut(I::Inner<'_>, &mut World) -> Option<O> + Send + Sync + use<I, O, M, S> {
    let mut system = IntoSystem::into_system(system);
    system.initialize(world);
    move |input, world| match system.run(input, world) {
        Ok(output) => Some(output),
        Err(RunSystemError::Skipped(_)) => None,
        Err(error) => {
            let (place, foreign) = if world.contains_resource::<Stage>() {
                ("a space", "the realm's `RealmOrders`, `Players`, `Groups` or `Instances`")
            } else {
                ("the realm", "a space's `Units` or `Stage`")
            };
            panic!(
                "the system `{}` cannot run in {place}. Does it take {foreign}, or is a `timer`, `table` or \
                 `resource` missing from `App`? {error}",
                name_of::<S>()
            )
        }
    }
}
