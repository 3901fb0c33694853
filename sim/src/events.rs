//! Things that happen once, as opposed to state, and who is to hear of them.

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

/// The events of one type since the end of the last tick, in order. Added by [`Rules::event`](crate::Rules::event).
///
/// They are output, not state: the host takes them after every tick, and no system should depend on them.
#[derive(Resource)]
pub struct EventBuffer<E: Send + Sync + 'static>(Vec<(u64, Reach, E)>);

/// Numbers a tick's events across types, so that a hit is still heard before the death that it caused.
#[derive(Resource, Default)]
pub(crate) struct EventCount(pub u64);

/// Whether any [`EventBuffer`] of a world holds anything. Most ticks of a small space have no event.
pub fn has_events(world: &World) -> bool {
    world.get_resource::<EventCount>().is_some_and(|count| count.0 > 0)
}

impl<E: Send + Sync + 'static> Default for EventBuffer<E> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<E: Send + Sync + 'static> EventBuffer<E> {
    /// Each event with its place among the events of all types.
    pub fn iter(&self) -> impl Iterator<Item = (u64, Reach, &E)> {
        self.0.iter().map(|(order, reach, event)| (*order, *reach, event))
    }

    pub(crate) fn forget(world: &mut World) {
        world.resource_mut::<Self>().0.clear();
    }

    /// Tells of an event, from code that holds the whole world. A system takes a [`Herald`] instead.
    pub fn tell(world: &mut World, reach: Reach, event: E) {
        let order = world.resource_mut::<EventCount>().next();
        world.resource_mut::<Self>().0.push((order, reach, event));
    }
}

impl EventCount {
    fn next(&mut self) -> u64 {
        self.0 += 1;
        self.0
    }
}

/// The system parameter that tells clients of events of one type.
#[derive(bevy_ecs::system::SystemParam)]
pub struct Herald<'w, E: Send + Sync + 'static> {
    buffer: ResMut<'w, EventBuffer<E>>,
    count: ResMut<'w, EventCount>,
}

impl<E: Send + Sync + 'static> Herald<'_, E> {
    /// Everyone within `reach` hears of `event` once.
    pub fn tell(&mut self, reach: Reach, event: E) {
        self.buffer.0.push((self.count.next(), reach, event));
    }
}
