//! Things that happen once, as opposed to state, and who is to hear of them.

use std::{
    any::{Any, TypeId, type_name},
    marker::PhantomData,
};

use bevy_ecs::prelude::*;
use glam::IVec2;

use crate::{Side, UnitId};

/// Who hears of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Everyone who has this place, in centimetres, in view.
    Near(IVec2),
    /// Whoever plays this unit, also while they ride or possess another.
    Owner(UnitId),
    /// The players of this side, anywhere in the space.
    Side(Side),
    /// The players of this side who have this place, in centimetres, in view.
    SideNear(Side, IVec2),
    /// Every player in the space.
    Everyone,
}

/// The events since the end of the last tick. Their types are added by [`Rules::event`](crate::Rules::event).
///
/// They are output, not state: the host takes them after every tick, and no system should depend on them.
#[derive(Resource, Default)]
pub struct EventBuffer {
    /// Numbers the events across types, so that a hit is still heard before the death that it caused.
    count: u64,
    lists: Vec<EventsOfType>,
}

struct EventsOfType {
    type_id: TypeId,
    /// Spares reading an empty list, as most are.
    has_any: bool,
    list: Box<dyn AnyList>,
}

type List<E> = Vec<(u64, Reach, E)>;

trait AnyList: Any + Send + Sync {
    fn clear(&mut self);
}

impl<E: Send + Sync + 'static> AnyList for List<E> {
    fn clear(&mut self) {
        Vec::clear(self);
    }
}

impl EventBuffer {
    /// Whether there is no event, as in most ticks of a small space.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The events of one type, in order, each with its place among the events of all types.
    pub fn of<E: 'static>(&self) -> impl Iterator<Item = (u64, Reach, &E)> {
        let found = self.lists.iter().find(|it| it.has_any && it.type_id == TypeId::of::<E>());
        let list = found.and_then(|it| (&*it.list as &dyn Any).downcast_ref::<List<E>>());
        list.into_iter().flatten().map(|(order, reach, event)| (*order, *reach, event))
    }

    /// Tells of an event, from code that holds the whole world. A system takes a [`Herald`] instead.
    pub fn tell<E: Send + Sync + 'static>(world: &mut World, reach: Reach, event: E) {
        world.resource_mut::<Self>().push(reach, event);
    }

    fn push<E: 'static>(&mut self, reach: Reach, event: E) {
        let Some(found) = self.lists.iter_mut().find(|it| it.type_id == TypeId::of::<E>()) else {
            panic!("`{0}` cannot be told, because `event::<{0}>()` is missing from `App`", type_name::<E>());
        };
        self.count += 1;
        found.has_any = true;
        let list = (&mut *found.list as &mut dyn Any).downcast_mut::<List<E>>().expect("it has that type");
        list.push((self.count, reach, event));
    }

    pub(crate) fn add_type<E: Send + Sync + 'static>(&mut self) {
        self.lists.push(EventsOfType { type_id: TypeId::of::<E>(), has_any: false, list: Box::<List<E>>::default() });
    }

    pub(crate) fn clear(&mut self) {
        if std::mem::take(&mut self.count) > 0 {
            for EventsOfType { has_any, list, .. } in self.lists.iter_mut().filter(|it| it.has_any) {
                *has_any = false;
                list.clear();
            }
        }
    }
}

/// The system parameter that tells clients of events of one type.
#[derive(bevy_ecs::system::SystemParam)]
pub struct Herald<'w, E: Send + Sync + 'static> {
    buffer: ResMut<'w, EventBuffer>,
    event_type: PhantomData<E>,
}

impl<E: Send + Sync + 'static> Herald<'_, E> {
    /// Everyone within `reach` hears of `event` once.
    pub fn tell(&mut self, reach: Reach, event: E) {
        self.buffer.push(reach, event);
    }
}
