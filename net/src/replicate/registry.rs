//! Which components and events reach clients, and who may know them.

use bevy_ecs::prelude::{Changed, Component, Entity, World};
use tickwright_sim::*;

use super::roll::Roll;
use crate::{
    Layout, Schema,
    wire::{BitWriter, Bits, Named, component_bit},
};

/// A mask is one word, and the unit's place takes a bit of it.
pub const COMPONENTS_MAX: usize = 63;

/// Who is sent a component. Nobody else ever has its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Everyone who has the unit in view.
    Everyone,
    /// The player of the unit.
    Owner,
}

/// Copies one component's changes from a world to the roll.
pub(super) type Watcher = Box<dyn FnMut(&World, &mut Roll) + Send>;
/// Is given an event's place in the tick's order, its reach, and the means to write it.
pub(super) type EventSink<'a> = &'a mut dyn FnMut(u64, Reach, &dyn Fn(&mut BitWriter));

/// The replicated types. The default holds the built-in ones.
#[derive(Clone)]
pub struct Registry {
    schema: Schema,
    pub(super) public_mask: u64,
    pub(super) watchers: Vec<fn(&mut World, usize) -> Watcher>,
    pub(super) event_readers: Vec<fn(&World, EventSink)>,
}

impl Default for Registry {
    fn default() -> Self {
        use Audience::{Everyone, Owner};
        let mut all =
            Self { schema: Schema::default(), public_mask: 0, watchers: Vec::new(), event_readers: Vec::new() };
        // What changes most comes first, which keeps masks short.
        all.component::<Gait>(Everyone).component::<Facing>(Everyone).component::<Health>(Everyone);
        all.component::<Buffs>(Everyone).component::<Stance>(Everyone).component::<Speed>(Everyone);
        all.component::<Goal>(Everyone).component::<Body>(Everyone).component::<Kind>(Everyone);
        all.component::<Name>(Everyone).component::<MaxHealth>(Everyone).component::<Team>(Everyone);
        all.component::<Summoner>(Everyone).component::<Barrier>(Everyone).component::<Level>(Everyone);
        all.component::<Steering>(Everyone).component::<Progress>(Owner);
        all.component::<Actor>(Owner).component::<Mana>(Owner).component::<MaxMana>(Owner).component::<Loadout>(Owner);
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
        assert!(self.watchers.len() < COMPONENTS_MAX, "at most {COMPONENTS_MAX} components can be replicated");
        if audience == Audience::Everyone {
            self.public_mask |= component_bit(self.watchers.len());
        }
        declare::<T>(&mut self.schema.components);
        self.watchers.push(watch::<T>);
        self
    }

    /// Sends the events of a type that the rules also have.
    ///
    /// # Panics
    /// If its name is taken.
    pub fn event<E: Named + Send + Sync + 'static>(&mut self) -> &mut Self {
        declare::<E>(&mut self.schema.events);
        self.event_readers.push(|world, sink| {
            for (order, reach, event) in world.resource::<Happenings<E>>().iter() {
                sink(order, reach, &|writer| event.write(writer));
            }
        });
        self
    }

    /// What clients need to read it all.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }
}

fn declare<T: Named>(layouts: &mut Vec<Layout>) {
    assert!(layouts.iter().all(|layout| layout.name != T::NAME), "two replicated types are named `{}`", T::NAME);
    layouts.push(Layout { name: T::NAME.into(), shape: T::shape() });
}

fn watch<T: Component + Named>(world: &mut World, index: usize) -> Watcher {
    let mut changed = world.query_filtered::<(Entity, &T), Changed<T>>();
    let (id, mut scratch, mut packed) = (world.register_component::<T>(), Vec::new(), Bits::default());
    Box::new(move |world, roll| {
        world.removed_with_id(id).for_each(|entity| roll.withdraw(entity, index));
        let newcomers = std::mem::take(&mut roll.newcomers);
        let of_newcomers = newcomers.iter().filter_map(|&entity| Some((entity, world.get::<T>(entity)?)));
        changed.iter(world).chain(of_newcomers).for_each(|(entity, component)| {
            packed.repack(&mut scratch, |writer| component.write(writer));
            if let Err(bytes) = roll.set(entity, index, &mut packed) {
                tracing::error!("`{}` is not sent: it makes its unit {bytes} bytes, which is over the limit", T::NAME);
            }
        });
        roll.newcomers = newcomers;
    })
}
