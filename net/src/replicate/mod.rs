//! The server's half of replication: from a world to each client's datagrams.
//!
//! After a tick, [`Replicator::capture`] packs what changed, once. A [`Sender`] then builds one client's
//! snapshot, nearly all of it from bytes that it shares with every client that has the same baselines.

mod census;
mod change_ticks;
mod chunks;
mod close_ups;
mod dead_reckoning;
mod encoder;
mod event_list;
mod events;
mod packer;
mod private;
mod receipts;
mod registry;
mod riders;
mod sender;
mod stream;
mod team_components;
mod units;
mod values;
mod viewed_chunk;
mod viewer;
mod watchers;
mod withheld;

use bevy_ecs::prelude::*;
use tickwright_sim::{Cell, Clock, Drift, Gait, Hidden, Position, Sightings, Speed, Stage, Steering, UnitId};

pub use census::Census;
pub use encoder::Encoder;
pub use events::EVENT_BYTES_MAX;
pub use packer::BUDGET_BYTES_PER_TICK;
pub use private::{PrivateChange, PrivateWatcher};
pub use registry::{Audience, COMPONENTS_MAX, Registry};
pub use sender::{Recipient, Sender};
pub use stream::EVENT_BACKLOG_BYTES_MAX;
pub use units::UNIT_BYTES_MAX;
pub use viewer::Viewer;
pub use withheld::Withheld;

use crate::wire::Places;
use {encoder::AskedViews, events::Events, units::ReplicatedUnits, watchers::Watchers};

type Placed = (Entity, &'static UnitId, &'static Cell, &'static Position, Option<Walking>);
type Walking = (&'static Gait, &'static Speed, &'static Drift);

/// Replicates one space. It may begin at any tick, and has to see every one from then on.
pub struct Replicator {
    placed: QueryState<Placed>,
    hiding: QueryState<Entity, With<Hidden>>,
    steering: QueryState<(Entity, &'static UnitId, &'static Steering)>,
    watchers: Watchers,
    units: ReplicatedUnits,
    /// One for each sender.
    asked_views: Vec<AskedViews>,
    tick_hz: u32,
    events: Events,
}

impl Replicator {
    /// Prepares to replicate a space's world.
    pub fn new(registry: &Registry, world: &mut World) -> Self {
        let clock = *world.resource::<Clock>();
        let places = Places::new(world.resource::<Stage>().grid);
        Self {
            placed: world.query(),
            hiding: world.query_filtered(),
            steering: world.query(),
            watchers: Watchers::new(world, registry.watchers.iter().map(|&(_, make)| make)),
            units: ReplicatedUnits::new(places, registry.watchers.len(), registry.masks),
            asked_views: Vec::new(),
            tick_hz: clock.hz,
            events: Events::default(),
        }
    }

    /// Records the changes and events of the tick that has just run.
    pub fn capture(&mut self, registry: &Registry, world: &World) {
        let Clock { tick, hz } = *world.resource();
        let units = &mut self.units;
        units.tick = tick;
        world.removed::<UnitId>().for_each(|entity| units.remove(entity));
        world.resource::<Sightings>().fell_asleep().iter().for_each(|&entity| units.remove(entity));
        self.placed.iter(world).for_each(|(entity, &id, &cell, &position, walking)| {
            let stride_fine = walking.and_then(|(gait, &speed, _)| Some(gait.0?.stride_fine(speed, hz)));
            let confirmed_cm = walking.and_then(|(.., drift)| drift.confirmed_cm()).unwrap_or(position.cm());
            units.place(entity, id, cell, (position, confirmed_cm), stride_fine.unwrap_or_default());
        });
        world.removed::<Hidden>().for_each(|entity| units.set_hidden(entity, false));
        self.watchers.run(world, units);
        units.restore_withheld();
        units.update_sides(world);
        self.hiding.iter(world).for_each(|entity| units.set_hidden(entity, true));
        units.riders.replace(self.steering.iter(world));
        units.finish_tick();
        self.events.capture(world, registry, units);
    }

    /// What is too large to send in the captured tick. A component or resource is listed until it fits again.
    pub fn withheld(&self, registry: &Registry) -> impl Iterator<Item = Withheld> {
        let components = self.units.withheld().map(|(component, unit, bytes)| Withheld {
            name: registry.watchers[component].0,
            unit: Some(unit),
            bytes,
        });
        components.chain(self.events.withheld.iter().copied())
    }

    /// Returns a sender of the captured tick for each encoder, which is one for each thread. Call it once a tick.
    pub fn senders<'a>(&'a mut self, encoders: &'a mut [Encoder]) -> impl Iterator<Item = Sender<'a>> {
        let Self { units, events, asked_views, tick_hz, .. } = self;
        let units = &*units;
        let events = &*events;
        asked_views.resize_with(encoders.len(), AskedViews::default);
        encoders.iter_mut().zip(asked_views).map(move |(encoder, asked_views)| {
            encoder.begin(*tick_hz);
            Sender { units, events, encoder, asked_views }
        })
    }
}
