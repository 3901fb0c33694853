//! Building one client's snapshot, from a tick that has been captured.

use bevy_ecs::entity::Entity;
use tickwright_sim::{Side, Tick};

use super::{
    Census, Viewer,
    encoder::{AskedViews, Encoder},
    events::{EventSlices, Events},
    packer::Packer,
    units::ReplicatedUnits,
};
use crate::{
    ClientId, Outbox,
    wire::{BitWriter, Echo, EventRun, HiddenCell, PAYLOAD_BYTES_MAX, PLACE_BIT, SnapshotHeader, Visit},
};

/// One client that is to get a snapshot.
pub struct Recipient<'a> {
    /// Where to send it.
    pub client: ClientId,
    /// Which of the client's visits to a space this is.
    pub visit: Visit,
    /// What the client is known to have.
    pub viewer: &'a mut Viewer,
    /// The unit that the client plays, and sees from.
    pub unit: Entity,
    /// The unit's last step, and the number of the last input that the server has.
    pub steps: (Tick, Tick),
    /// The client's newest packet since the last tick.
    pub echo: Option<Echo>,
    /// Whether to send only the cells close to the unit. It must not be set in every tick.
    pub is_thin: bool,
}

/// Builds snapshots of one tick, on one thread. A client's bytes are the same whichever sender builds them.
pub struct Sender<'a> {
    pub(super) units: &'a ReplicatedUnits,
    pub(super) events: &'a Events,
    pub(super) encoder: &'a mut Encoder,
    pub(super) asked_views: &'a mut AskedViews,
}

impl Sender<'_> {
    /// Encodes the views that were needed in the last tick, in the order of the map.
    ///
    /// Most are needed again. Clients come in no order, so encoding on demand would miss the CPU cache.
    pub fn prepare(&mut self) {
        self.encoder.prepare(self.units, self.asked_views);
    }

    /// Starts to load the memory that these clients' snapshots will need. In so short a loop, the cache misses overlap.
    #[inline]
    pub fn prefetch<'v>(&self, clients: impl Iterator<Item = (&'v Viewer, Entity)>) {
        let words = clients.map(|(viewer, unit)| viewer.prefetch() ^ self.units.prefetch_own(unit));
        std::hint::black_box(words.fold(0, u64::wrapping_add));
    }

    /// Adds a client's snapshot to the outbox. Every client of the space needs one every tick.
    ///
    /// With a census, what the snapshot holds is also counted there, which takes about as long as making it.
    #[inline]
    pub fn send(&mut self, recipient: Recipient, outbox: &mut Outbox, mut census: Option<&mut Census>) {
        let Recipient { client, visit, viewer, unit, steps: (last_step, last_received), echo, is_thin } = recipient;
        let units = self.units;
        let Some((index, record)) = units.find(unit) else { return };
        let centre = record.cell;
        let tick = units.tick;
        let Viewer { datagrams, own, team_components, stream, view } = viewer;
        view.follow(centre, own, datagrams, units);
        let update = view.cell_update(units);
        let mut slices = EventSlices::new();
        self.events.add_addressed(record, &mut slices);
        if let Some(update) = update.filter(|update| update.events.count() > 0) {
            slices.push(update.events.all());
        }
        if !slices.is_empty() {
            stream.get_or_insert_default().push(tick, &mut slices);
        }
        let hidden = update.map_or(&[][..], |update| update.hidden_of(record.side));
        view.follow_hidden(hidden);

        let header =
            SnapshotHeader { visit, sequence: 0, tick, centre, last_step, last_received, is_first: true, echo };
        let baseline = own.baseline(datagrams);
        let start_bytes = outbox.open().len();
        let mut packer = Packer::new(outbox, datagrams, client, header, |datagrams, writer: &mut BitWriter| {
            units.write_own(index, baseline, writer);
            let hidden_cells = hidden.iter().filter(|chunk| chunk.part_index == 0).map(|chunk| chunk.cell);
            HiddenCell::write_list(hidden_cells, &units.places, writer);
            let ally = |&(side, other): &(Side, u32)| (side == record.side && other != index).then_some(other);
            let allies = update.map_or(&[][..], |update| &update.with_team_components).iter().filter_map(ally);
            let character = units.riders.character_of(record.id).and_then(|entity| Some(units.find(entity)?.0));
            team_components.write((allies, character), (units, datagrams), start_bytes, writer);
            // Events get only the rest of the first datagram, which is half the budget, so they never delay state.
            let used_bytes = writer.byte_count() - start_bytes + BitWriter::HELD_BYTES_MAX + EventRun::BYTES_MAX;
            match stream {
                Some(stream) => stream.write_run(datagrams, PAYLOAD_BYTES_MAX.saturating_sub(used_bytes), writer),
                None => {
                    writer.flag(false);
                    &[]
                }
            }
        });
        let first_sequence = packer.sequence();
        if let Some(census) = census.as_deref_mut() {
            census.count_unit(units, index, units.own_mask(index, baseline) | PLACE_BIT, None);
            self.events
                .received_by(record, &units.places.grid)
                .for_each(|(kind, bytes)| census.event_bytes[kind] += bytes);
        }
        if is_thin && baseline.is_some() {
            view.send_close(record.motion.shown().cm(), baseline, units, self.encoder, &mut packer, census);
            return packer.finish();
        }
        view.send(record.motion.shown().cm(), (own, baseline), units, (self.encoder, self.asked_views), &mut packer);
        own.note(first_sequence);
        packer.finish();
        if let Some(census) = census {
            for (chunk, baseline) in view.just_sent((tick, first_sequence), baseline, datagrams) {
                census.count_chunk(units, chunk, self.encoder.usable(units, chunk, baseline), view.known_cells(units));
            }
        }
    }
}
