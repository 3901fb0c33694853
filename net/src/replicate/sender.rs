//! Building one client's snapshot, from a tick that has been captured.

use bevy_ecs::entity::Entity;
use tickwright_sim::{Side, Tick};

use super::{
    Census, Viewer,
    encoder::Encoder,
    events::{EventSlices, Events},
    packer::Packer,
    roll::Roll,
};
use crate::{
    ClientId, Outbox,
    wire::{BitWriter, Echo, EventRun, HiddenCell, PAYLOAD_BYTES_MAX, PLACE_BIT, SnapshotHeader, Visit},
};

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

/// Builds snapshots of one tick, on one thread. A client's bytes are the same whichever sender builds them.
pub struct Sender<'a> {
    pub(super) roll: &'a Roll,
    pub(super) events: &'a Events,
    pub(super) encoder: &'a mut Encoder,
}

impl Sender<'_> {
    /// Encodes, in the order of the map, the views that it was asked for in the last tick.
    ///
    /// Most will be again, and clients come in no order, so each would otherwise find its chunks gone from the cache.
    pub fn prepare(&mut self) {
        self.encoder.prepare(self.roll);
    }

    /// Adds a client's snapshot to the outbox. Every client of the space needs one every tick.
    ///
    /// With a census, what the snapshot holds is also counted there, which takes about as long as making it.
    #[inline]
    pub fn send(&mut self, recipient: Recipient, outbox: &mut Outbox, mut census: Option<&mut Census>) {
        let (Recipient { client, visit, viewer, unit, steps: (last_step, last_received), echo, is_thin }, roll) =
            (recipient, self.roll);
        if let Some(stream) = &viewer.stream {
            stream.prefetch();
        }
        let Some((index, record)) = roll.find(unit) else { return };
        let (centre, tick) = (record.cell, roll.tick);
        let Viewer { flight, own, confidants, stream, view } = viewer;
        view.follow(centre, own, roll);
        let news = view.news(roll);
        let mut slices = EventSlices::new();
        self.events.add_addressed(record, &mut slices);
        if let Some(news) = news.filter(|news| news.events.count() > 0) {
            slices.push(news.events.all());
        }
        if !slices.is_empty() {
            stream.get_or_insert_default().push(tick, &mut slices);
        }
        let hidden = news.map_or(&[][..], |news| news.hidden_of(record.side));
        view.follow_hidden(hidden);

        let header =
            SnapshotHeader { visit, sequence: 0, tick, centre, last_step, last_received, is_first: true, echo };
        let (baseline, start_bytes) = (own.baseline(flight), outbox.open().len());
        let mut packer = Packer::new(outbox, flight, client, header, |flight, writer: &mut BitWriter| {
            roll.write_own(index, baseline, writer);
            let hidden_cells = hidden.iter().filter(|chunk| chunk.part_index == 0).map(|chunk| chunk.cell);
            HiddenCell::write_list(hidden_cells, &roll.places, writer);
            let ally = |&(side, other): &(Side, u32)| (side == record.side && other != index).then_some(other);
            let allies = news.map_or(&[][..], |news| &news.confiding).iter().filter_map(ally);
            let character = roll.riders.character_of(record.id).and_then(|entity| Some(roll.find(entity)?.0));
            confidants.write((allies, character), (roll, flight), start_bytes, writer);
            // Events have the rest of the first datagram, which is half the budget, and so never hold back state.
            let used_bytes = writer.byte_count() - start_bytes + BitWriter::HELD_BYTES_MAX + EventRun::BYTES_MAX;
            match stream {
                Some(stream) => stream.write_run(flight, PAYLOAD_BYTES_MAX.saturating_sub(used_bytes), writer),
                None => {
                    writer.flag(false);
                    &[]
                }
            }
        });
        let first_sequence = packer.sequence();
        if let Some(census) = census.as_deref_mut() {
            census.count_unit(roll, index, roll.own_mask(index, baseline) | PLACE_BIT, None);
            self.events
                .received_by(record, &roll.places.grid)
                .for_each(|(kind, bytes)| census.event_bytes[kind] += bytes);
        }
        if is_thin && baseline.is_some() {
            view.send_close(record.position.cm(), baseline, roll, self.encoder, &mut packer, census);
            return packer.finish();
        }
        view.send(record.position.cm(), (own, baseline), roll, self.encoder, &mut packer);
        own.note(first_sequence);
        packer.finish();
        if let Some(census) = census {
            for (chunk, baseline) in view.just_sent(first_sequence, baseline, flight) {
                census.count_chunk(roll, chunk, self.encoder.usable(roll, chunk, baseline), view.known_cells(roll));
            }
        }
    }
}
