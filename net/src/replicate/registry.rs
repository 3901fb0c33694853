//! Which components and events reach clients, and who may know them.

use std::sync::Arc;

use bevy_ecs::prelude::{Component, Resource};
use tickwright_sim::*;

use super::{
    private,
    watchers::{self, MakeWatcher},
};
use crate::{
    Layout, Schema,
    wire::{Answered, BitWriter, Callable, Message, Named, component_bit},
};

/// A mask is one word, and the unit's place takes a bit of it.
pub const COMPONENTS_MAX: usize = 63;

/// Who is sent a component. Nobody else ever has its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Everyone who has the unit in view.
    Everyone,
    /// Those of them who are on its side.
    Team,
    /// The player of the unit. While they ride or possess another unit, they read it on that one too.
    Owner,
}

type EventReader = fn(&EventBuffer, EventSink);
/// Is given an event's place in the tick's order, its reach, and the means to write it.
pub(super) type EventSink<'a> = &'a mut dyn FnMut(u64, Reach, &dyn Fn(&mut BitWriter));

/// The replicated types. The default holds the built-in ones.
#[derive(Clone)]
pub struct Registry {
    /// Every space has a copy of the registry, and shares this.
    schema: Arc<Schema>,
    pub(super) masks: Masks,
    /// Each with the name of its type.
    pub(super) watchers: Vec<(&'static str, MakeWatcher)>,
    pub(super) event_readers: Vec<(&'static str, EventReader)>,
    pub(super) private_watchers: Vec<(&'static str, private::MakeWatcher)>,
}

/// Sets of components.
#[derive(Clone, Copy, Default)]
pub(super) struct Masks {
    pub public: u64,
    pub team: u64,
    /// Those that decide a unit's side.
    pub siding: u64,
    /// Those that are not public, and that a character's player is still sent while steering another unit.
    pub character: u64,
    /// Those of the engine, without which a client cannot play.
    pub built_in: u64,
}

impl Default for Registry {
    fn default() -> Self {
        use Audience::{Everyone, Owner};
        let mut all = Self {
            schema: Arc::default(),
            masks: Masks::default(),
            watchers: Vec::new(),
            event_readers: Vec::new(),
            private_watchers: Vec::new(),
        };
        // What changes most comes first, which keeps masks short.
        all.component::<Gait>(Everyone).component::<Facing>(Everyone).component::<Health>(Everyone);
        all.component::<Buffs>(Everyone).component::<Stance>(Everyone).component::<Speed>(Everyone);
        all.component::<Goal>(Everyone).component::<Forecast>(Everyone).component::<Body>(Everyone);
        all.component::<Kind>(Everyone).component::<Name>(Everyone).component::<MaxHealth>(Everyone);
        all.masks.siding = component_bit(all.watchers.len()) | component_bit(all.watchers.len() + 1);
        all.component::<Team>(Everyone).component::<Summoner>(Everyone);
        all.component::<Barrier>(Everyone).component::<Level>(Everyone);
        all.component::<OfPlayer>(Everyone).component::<Steering>(Everyone).component::<Progress>(Owner);
        // These are for predicting and casting, which a player does with the steered unit's own.
        let character = all.masks.character;
        all.component::<Actor>(Owner).component::<Mana>(Owner).component::<MaxMana>(Owner).component::<Loadout>(Owner);
        all.component::<Respawning>(Owner).component::<Pools>(Owner);
        all.masks.character = character;
        all.masks.built_in = component_bit(all.watchers.len()) - component_bit(0);
        all.private::<Bonuses>();
        all.event::<Arrived>().event::<CastEvent>().event::<CastRefused>().event::<Effect>();
        all.event::<Hit>().event::<Impact>().event::<Died>().event::<LevelledUp>();
        all
    }
}

impl Registry {
    /// Sends a component of units to its audience whenever it is added, changed or removed.
    ///
    /// # Panics
    /// If its name is taken, or there would be more than [`COMPONENTS_MAX`].
    pub fn component<T: Component + Named>(&mut self, audience: Audience) -> &mut Self {
        let bit = self.add_watcher::<T>(watchers::of_component::<T>);
        match audience {
            Audience::Everyone => self.masks.public |= bit,
            Audience::Team => self.masks.team |= bit,
            Audience::Owner => {}
        }
        self.masks.character |= bit & !self.masks.public;
        self
    }

    /// Sends a resource to every player of its space, as if it were a component of their own unit.
    ///
    /// # Panics
    /// As for a [`component`](Self::component).
    pub fn resource<R: Resource + Named>(&mut self) -> &mut Self {
        self.add_watcher::<R>(watchers::of_resource::<R>);
        self
    }

    /// Lets clients send messages of a type.
    ///
    /// # Panics
    /// If its name is taken.
    pub fn message<M: Named>(&mut self) -> &mut Self {
        declare::<M>(&mut self.schema_mut().messages);
        self.schema_mut().message_checks.push(Message::check_as::<M>);
        self
    }

    /// Lets clients make calls of a type.
    ///
    /// # Panics
    /// If a message or an event has its name.
    pub fn call<C: Callable>(&mut self) -> &mut Self {
        declare::<Answered<C>>(&mut self.schema_mut().events);
        // No snapshot carries an answer.
        self.event_readers.push((C::NAME, |_, _| {}));
        self.schema_mut().calls.push(C::NAME.into());
        self.message::<C>()
    }

    /// Sends a component of a character to its player alone, as changes, outside snapshots.
    ///
    /// # Panics
    /// If its name is taken.
    pub fn private<T: Component + Named>(&mut self) -> &mut Self {
        assert!(!self.schema.has_component(T::NAME), "two replicated types are named `{}`", T::NAME);
        declare::<T>(&mut self.schema_mut().private);
        self.private_watchers.push((T::NAME, private::watch::<T>));
        self
    }

    fn add_watcher<T: Named>(&mut self, watch: MakeWatcher) -> u64 {
        assert!(!self.schema.has_component(T::NAME), "two replicated types are named `{}`", T::NAME);
        assert!(self.watchers.len() < COMPONENTS_MAX, "at most {COMPONENTS_MAX} components can be replicated");
        declare::<T>(&mut self.schema_mut().components);
        self.watchers.push((T::NAME, watch));
        component_bit(self.watchers.len() - 1)
    }

    /// Sends the events of a type that the rules also have.
    ///
    /// # Panics
    /// If its name is taken.
    pub fn event<E: Named + Send + Sync + 'static>(&mut self) -> &mut Self {
        declare::<E>(&mut self.schema_mut().events);
        self.event_readers.push((E::NAME, |events, sink| {
            for (order, reach, event) in events.of::<E>() {
                sink(order, reach, &|writer| event.write(writer));
            }
        }));
        self
    }

    /// What clients need to read it all.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    fn schema_mut(&mut self) -> &mut Schema {
        Arc::make_mut(&mut self.schema)
    }
}

fn declare<T: Named>(layouts: &mut Vec<Layout>) {
    assert!(layouts.iter().all(|layout| layout.name != T::NAME), "two replicated types are named `{}`", T::NAME);
    layouts.push(Layout { name: T::NAME.into(), shape: T::shape() });
}
