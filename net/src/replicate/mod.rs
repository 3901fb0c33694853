//! The server's half of replication: from a world to each client's datagrams.
//!
//! After a tick, [`Replicator::capture`] packs what changed, once. [`Replicator::send`] then builds one client's
//! snapshot, nearly all of it from bytes that it shares with every client that has the same baselines.

mod allies;
mod census;
mod chunks;
mod confidants;
mod encoder;
mod events;
mod packer;
mod receipts;
mod registry;
mod roll;
mod stream;
mod viewer;

use bevy_ecs::prelude::*;
use glam::IVec2;
use tickwright_sim::{Cell, Clock, Drift, Gait, Hidden, InterestGrid, Position, Side, Sightings, Speed, Tick, UnitId};

pub use census::Census;
pub use events::EVENT_BYTES_MAX;
pub use packer::BUDGET_BYTES_PER_TICK;
pub use registry::{Audience, COMPONENTS_MAX, Registry};
pub use roll::UNIT_BYTES_MAX;
pub use stream::EVENT_BACKLOG_BYTES_MAX;
pub use viewer::Viewer;

use crate::{
    ClientId, Outbox,
    wire::{BitWriter, Echo, EventRun, PAYLOAD_BYTES_MAX, PLACE_BIT, Places, SnapshotHeader, Visit},
};
use {
    encoder::Encoder,
    events::Events,
    packer::Packer,
    registry::Watcher,
    roll::{Record, Roll},
};

type Placed = (Entity, &'static UnitId, &'static Cell, &'static Position, Option<Walking>);
type Walking = (&'static Gait, &'static Speed, &'static Drift);

/// Replicates one space. It may begin at any tick, and has to see every one from then on.
pub struct Replicator {
    registry: Registry,
    placed: QueryState<Placed>,
    hiding: QueryState<Entity, With<Hidden>>,
    watchers: Vec<Watcher>,
    roll: Roll,
    encoder: Encoder,
    events: Events,
}

/// One client that is to get a snapshot.
pub struct Recipient<'a> {
    /// Where to send it.
    pub client: ClientId,
    /// Which of its stays this is.
    pub visit: Visit,
    /// What it has.
    pub viewer: &'a mut Viewer,
    /// The unit that it plays, and sees from.
    pub unit: Entity,
    /// Its last step, and the number up to which it needs no input.
    pub steps: (Tick, Tick),
    /// Its newest packet since the last tick.
    pub echo: Option<Echo>,
    /// Whether to leave out all but the cells that are close to it. That must not be so in every tick.
    pub is_thin: bool,
}

impl Replicator {
    /// Prepares to replicate a space's world.
    pub fn new(registry: &Registry, world: &mut World) -> Self {
        let clock = *world.resource::<Clock>();
        let places = Places::new(*world.resource::<InterestGrid>());
        Self {
            registry: registry.clone(),
            placed: world.query(),
            hiding: world.query_filtered(),
            watchers: registry.watchers.iter().enumerate().map(|(index, watch)| watch(world, index)).collect(),
            roll: Roll::new(places, registry.watchers.len(), registry.masks),
            encoder: Encoder::new(clock.hz),
            events: Events::default(),
        }
    }

    /// Takes in what changed and what happened in the tick that has just run.
    pub fn capture(&mut self, world: &World) {
        let Clock { tick, hz } = *world.resource();
        let roll = &mut self.roll;
        roll.tick = tick;
        world.removed::<UnitId>().for_each(|entity| roll.remove(entity));
        world.resource::<Sightings>().dozed().iter().for_each(|&entity| roll.remove(entity));
        self.placed.iter(world).for_each(|(entity, &id, &cell, &position, walking)| {
            let stride_fine = || walking.and_then(|(gait, &speed, _)| Some(gait.0?.stride_fine(speed, hz)));
            let drift = walking.map_or(Drift(IVec2::ZERO), |(.., &drift)| drift);
            roll.place(entity, id, cell, (position, drift), || stride_fine().unwrap_or_default());
        });
        world.removed::<Hidden>().for_each(|entity| roll.set_hidden(entity, false));
        self.watchers.iter_mut().for_each(|watch| watch(world, roll));
        roll.update_sides(world);
        for entity in self.hiding.iter(world) {
            roll.set_hidden(entity, true);
            // A team of one has nobody to be shown to.
            if let Some((index, &Record { cell, side, .. })) =
                roll.find(entity).filter(|(_, record)| record.side != Side::of(record.id, None, None))
            {
                roll.chunks.spread(cell, tick, |news| news.hidden.push((side, index)));
            }
        }
        roll.finish_tick();
        self.events.capture(world, &self.registry, roll);
        self.encoder.begin_tick();
    }

    /// Adds a client's snapshot of this tick to the outbox. Every client of the space needs one every tick.
    ///
    /// With a census, what the snapshot holds is also counted there, which takes about as long as making it.
    #[inline]
    pub fn send(&mut self, recipient: Recipient, outbox: &mut Outbox, census: Option<&mut Census>) {
        let Recipient { client, visit, viewer, unit, steps: (last_step, last_received), echo, is_thin } = recipient;
        let Some((index, record)) = self.roll.find(unit) else { return };
        let (centre, tick) = (record.cell, self.roll.tick);
        let Viewer { flight, own, allies, confidants, stream, view } = viewer;
        view.follow(centre, own, &mut self.roll);
        let (roll, record) = (&self.roll, self.roll.record(index));
        let news = view.centre_cell(roll).news(tick);
        let [for_all, for_side, for_owner] = self.events.addressed_to(record);
        stream.push(tick, [news.map_or(&[], |news| &news.events), for_all, for_side, for_owner]);

        let header =
            SnapshotHeader { visit, sequence: 0, tick, centre, last_step, last_received, is_first: true, echo };
        let (baseline, start_bytes) = (own.baseline(flight, tick), outbox.open().len());
        let mut packer = Packer::new(outbox, flight, client, header, |flight, writer: &mut BitWriter| {
            roll.write_own(index, baseline, writer);
            let ally = |&(side, other): &(Side, u32)| (side == record.side && other != index).then_some(other);
            allies.write(
                news.iter().flat_map(|news| &news.hidden).filter_map(ally),
                roll,
                baseline,
                start_bytes,
                writer,
            );
            let confiding = news.iter().flat_map(|news| &news.confiding).filter_map(ally);
            confidants.write(confiding, (roll, flight), start_bytes, writer);
            // Events have the rest of the first datagram, which is half the budget, and so never hold back state.
            let used_bytes = writer.byte_count() - start_bytes + BitWriter::HELD_BYTES_MAX + EventRun::BYTES_MAX;
            stream.write_run(flight, PAYLOAD_BYTES_MAX.saturating_sub(used_bytes), writer)
        });
        let first_sequence = packer.sequence();
        if is_thin && baseline.is_some() {
            view.send_close(record.position.cm(), baseline, roll, &mut self.encoder, &mut packer);
            return packer.finish();
        }
        view.send(record.position.cm(), (own, baseline), roll, &mut self.encoder, &mut packer);
        own.note(first_sequence);
        packer.finish();
        if let Some(census) = census {
            census.count_unit(roll, index, roll.own_mask(index, baseline) | PLACE_BIT);
            for (chunk, baseline) in view.just_sent(first_sequence, baseline, flight, tick) {
                census.count_chunk(roll, chunk, self.encoder.usable(roll, chunk, baseline));
            }
            self.events.heard_by(record, &roll.places.grid).for_each(|(kind, bytes)| census.event_bytes[kind] += bytes);
        }
    }
}
