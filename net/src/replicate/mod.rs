//! The server's half of replication: from a world to each client's datagrams.
//!
//! After a tick, [`Replicator::capture`] packs what changed, once. [`Replicator::send`] then builds one client's
//! snapshot, nearly all of it from bytes that it shares with every client that has the same baselines.

mod allies;
mod chunks;
mod encoder;
mod listener;
mod log;
mod packer;
mod receipts;
mod registry;
mod roll;
mod viewer;

use std::ops::Range;

use bevy_ecs::prelude::*;
use glam::IVec2;
use tickwright_sim::{
    Cell, Clock, Drift, Gait, Hidden, InterestGrid, Position, Reach, Side, Speed, Summoner, Team, Tick, UnitId,
};

pub use log::{EVENT_BACKLOG_BYTES_MAX, EVENT_BYTES_MAX};
pub use packer::BUDGET_BYTES_PER_TICK;
pub use registry::{Audience, COMPONENTS_MAX, Registry};
pub use roll::UNIT_BYTES_MAX;
pub use viewer::Viewer;

use crate::{
    ClientId, Outbox,
    wire::{BitWriter, EVENT_KIND_GROUP_BITS, EVENT_TICK_BITS, Echo, Places, SnapshotHeader, SpaceId},
};
use {encoder::Encoder, log::EVENT_AGE_MS_MAX, packer::Packer, registry::Watcher, roll::Roll};

type Placed = (Entity, &'static UnitId, &'static Cell, &'static Position, Option<Walking>);
type Walking = (&'static Gait, &'static Speed, &'static Drift);
type Sided = (Entity, &'static UnitId, Option<&'static Team>, Option<&'static Summoner>);

/// Replicates one space. It has to see every tick of that space, from the first.
pub struct Replicator {
    space: SpaceId,
    registry: Registry,
    placed: QueryState<Placed>,
    hiding: QueryState<Sided, With<Hidden>>,
    /// The hidden units that can have allies, by side.
    hidden: Vec<(Side, UnitId, Entity)>,
    watchers: Vec<Watcher>,
    roll: Roll,
    encoder: Encoder,
    event_age_ticks_max: u64,
    /// This tick's events, as spans of `event_bytes`: at first all of them, and then only the owners', by unit.
    events: Vec<PackedEvent>,
    event_bytes: Vec<u8>,
}

struct PackedEvent {
    order: u64,
    reach: Reach,
    span: Range<usize>,
}

impl PackedEvent {
    fn owner(&self) -> Option<UnitId> {
        match self.reach {
            Reach::Owner(unit) => Some(unit),
            Reach::Near(_) => None,
        }
    }
}

/// One client that is to get a snapshot.
pub struct Recipient<'a> {
    /// Where to send it.
    pub client: ClientId,
    /// What it has.
    pub viewer: &'a mut Viewer,
    /// The unit that it plays, and sees from.
    pub unit: Entity,
    /// That unit's side.
    pub side: Side,
    /// Its last step, and the number up to which it needs no input.
    pub steps: (Tick, Tick),
    /// Its newest packet since the last tick.
    pub echo: Option<Echo>,
}

impl Replicator {
    /// Prepares to replicate a space's world.
    pub fn new(registry: &Registry, space: SpaceId, world: &mut World) -> Self {
        let clock = *world.resource::<Clock>();
        let places = Places::new(*world.resource::<InterestGrid>());
        Self {
            space,
            registry: registry.clone(),
            placed: world.query(),
            hiding: world.query_filtered(),
            hidden: Vec::new(),
            watchers: registry.watchers.iter().enumerate().map(|(index, watch)| watch(world, index)).collect(),
            roll: Roll::new(places, registry.watchers.len(), registry.public_mask),
            encoder: Encoder::new(clock.hz),
            event_age_ticks_max: clock.ticks_in(EVENT_AGE_MS_MAX),
            events: Vec::new(),
            event_bytes: Vec::new(),
        }
    }

    /// Takes in what changed and what happened in the tick that has just run.
    pub fn capture(&mut self, world: &World) {
        let Clock { tick, hz } = *world.resource();
        let roll = &mut self.roll;
        roll.tick = tick;
        world.removed::<UnitId>().for_each(|entity| roll.remove(entity));
        self.placed.iter(world).for_each(|(entity, &id, &cell, &position, walking)| {
            let stride_fine = || walking.and_then(|(gait, &speed, _)| Some(gait.0?.stride_fine(speed, hz)));
            let drift = walking.map_or(Drift(IVec2::ZERO), |(.., &drift)| drift);
            roll.place(entity, id, cell, (position, drift), || stride_fine().unwrap_or_default());
        });
        world.removed::<Hidden>().for_each(|entity| roll.set_hidden(entity, false));
        self.hidden.clear();
        for (entity, &id, team, summoner) in self.hiding.iter(world) {
            roll.set_hidden(entity, true);
            self.hidden
                .extend((team.is_some() || summoner.is_some()).then(|| (Side::of(id, team, summoner), id, entity)));
        }
        self.hidden.sort_unstable();
        self.watchers.iter_mut().for_each(|watch| watch(world, roll));
        roll.seat_everyone();
        self.pack_events(world);
        self.log_events();
        self.encoder.begin_tick();
    }

    /// Adds a client's snapshot of this tick to the outbox. Every client of the space needs one every tick.
    #[inline]
    pub fn send(&mut self, Recipient { client, viewer, unit, side, steps, echo }: Recipient, outbox: &mut Outbox) {
        let Some((_, record)) = self.roll.find(unit) else { return };
        let (id, centre, tick) = (record.id, record.cell, self.roll.tick);
        let Viewer { flight, own, allies, listener, view } = viewer;
        view.follow(centre, own, &mut self.roll, listener);
        let first_own = self.events.partition_point(|event| event.owner() < Some(id));
        for event in self.events[first_own..].iter().take_while(|event| event.owner() == Some(id)) {
            listener.tell(tick, &self.event_bytes[event.span.clone()], self.event_age_ticks_max);
        }

        let roll = &self.roll;
        let (index, record) = roll.find(unit).expect("it was found above");
        let (space, (last_step, last_received)) = (self.space, steps);
        let header =
            SnapshotHeader { space, sequence: 0, tick, centre, last_step, last_received, is_first: true, echo };
        let (baseline, start_bytes) = (own.baseline(flight, tick), outbox.open().len());
        let of_side = self.hidden.partition_point(|it| it.0 < side)..self.hidden.partition_point(|it| it.0 <= side);
        let write_own = |writer: &mut BitWriter| {
            roll.write_own(index, record, baseline, writer);
            allies.write(&self.hidden[of_side], roll, (centre, baseline), start_bytes, writer);
        };
        let mut packer = Packer::new(outbox, flight, client, header, write_own);
        let first_sequence = packer.sequence();
        listener.send(&roll.chunks, view.centre_cell(roll).heard_at == tick, &mut packer);
        view.send(record.position.cm(), (own, baseline), roll, &mut self.encoder, &mut packer);
        own.note(first_sequence);
        packer.finish();
    }

    fn pack_events(&mut self, world: &World) {
        self.events.clear();
        self.event_bytes.clear();
        for (kind, read_events) in self.registry.event_readers.iter().enumerate() {
            read_events(world, &mut |order, reach, write| {
                let start = self.event_bytes.len();
                let mut writer = BitWriter::new(&mut self.event_bytes);
                writer.varint(kind as u64, EVENT_KIND_GROUP_BITS);
                writer.bits(self.roll.tick as u32, EVENT_TICK_BITS);
                write(&mut writer);
                drop(writer);
                let span = start..self.event_bytes.len();
                if span.len() <= EVENT_BYTES_MAX {
                    self.events.push(PackedEvent { order, reach, span });
                } else {
                    let name = &self.registry.schema().events[kind].name;
                    tracing::error!("a `{name}` is not sent: its {} bytes are over the limit", span.len());
                }
            });
        }
    }

    fn log_events(&mut self) {
        let Roll { tick, chunks, .. } = &mut self.roll;
        self.events.sort_unstable_by_key(|event| (event.owner(), event.order));
        self.events.retain(|event| {
            let Reach::Near(at_cm) = event.reach else { return true };
            chunks.log(at_cm, *tick, &self.event_bytes[event.span.clone()], self.event_age_ticks_max);
            false
        });
        // One cell a tick, so that a cell that has gone quiet still lets go of its past.
        if let Some(turn) = tick.checked_rem(chunks.cells.len() as u64) {
            chunks.cells[turn as usize].events.forget_old(*tick, self.event_age_ticks_max);
        }
    }
}
