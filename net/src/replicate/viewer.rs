//! One client's view: a baseline for each chunk in it, and the choice of which to send when not all fit.

use std::cmp::Reverse;

use glam::IVec2;
use tickwright_sim::{Cell, Tick};

use super::{
    Census,
    chunks::{Chunks, HiddenChunk, News},
    close_ups::NEAR_CM,
    confidants::Confidants,
    encoder::Encoder,
    packer::Packer,
    receipts::{Flight, Receipt},
    roll::Roll,
    stream::Stream,
};
use crate::wire::{Acks, BitWriter, Section};

/// What the server knows of one client's knowledge. It belongs to a session, and never affects the world.
#[derive(Default)]
pub struct Viewer {
    pub(super) flight: Flight,
    pub(super) own: Receipt,
    pub(super) confidants: Confidants,
    /// From its first event on.
    pub(super) stream: Option<Box<Stream>>,
    pub(super) view: View,
}

impl Viewer {
    /// The sequence of the last datagram sent, which acks are near.
    pub fn last_sent(&self) -> u64 {
        self.flight.last_sent()
    }

    /// How many ticks before `tick` was the newest datagram that the client has confirmed: about a round trip.
    pub fn ack_age_ticks(&self, tick: Tick) -> Option<u64> {
        self.flight.ack_age_ticks(tick)
    }

    /// Has the owner's part sent whole until the client confirms it, since it is of another unit from now on.
    pub fn change_unit(&mut self) {
        self.view.fall_out_of_step(&self.own);
        self.own = Receipt::default();
    }

    /// The row of cells that it was last in. Those of one row share most of what they are sent.
    pub fn row(&self) -> i32 {
        self.view.listed_for.map_or(0, |(centre, _)| centre.0.y)
    }

    /// The share of recent datagrams that never came to be confirmed, from 0 to 1.
    pub fn loss(&self) -> f32 {
        self.flight.loss()
    }

    /// Takes note of the datagrams that the client has applied.
    #[inline]
    pub fn confirm(&mut self, acks: Acks) {
        self.flight.confirm(acks);
    }
}

/// The chunks in view.
///
/// Mostly they all travel in the first datagram of every tick, beside the owner's part, and so come to have its
/// baseline. The view is then *in step*: its own receipts are left alone, and it is sent as one piece that is
/// shared with everyone who has the same centre and baseline.
#[derive(Default)]
pub(super) struct View {
    /// The centre and the layout of chunks that `watches` was listed for.
    listed_for: Option<(Cell, u64)>,
    centre_index: u32,
    /// Since this tick, the watches have been the same and have all gone in the first datagram.
    together_since: Option<Tick>,
    is_in_step: bool,
    watches: Vec<Watch>,
    /// Those of hidden allies. Few viewers share them, so they are never in step.
    hidden_watches: Vec<Watch>,
}

struct Watch {
    chunk: u32,
    /// A chunk's index may pass to another part, even of another cell.
    cell_index: u32,
    part_index: u16,
    is_hidden: bool,
    receipt: Receipt,
}

impl Watch {
    fn is_close(&self, at_cm: IVec2, roll: &Roll) -> bool {
        let grid = &roll.places.grid;
        let corner_cm = grid.corner_cm(roll.chunks.cells[self.cell_index as usize].cell);
        (at_cm - at_cm.max(corner_cm).min(corner_cm + grid.span_cm())).abs().max_element() <= NEAR_CM
    }
}

impl View {
    /// Follows the centre, and cells that gain or lose parts. Baselines last while their chunks stay in view.
    #[inline]
    pub fn follow(&mut self, centre: Cell, own: &Receipt, roll: &Roll) {
        let layout_at = |index: u32| roll.chunks.notices[index as usize].layout;
        if self.listed_for.is_none_or(|(listed, layout)| listed != centre || layout != layout_at(self.centre_index)) {
            self.fall_out_of_step(own);
            self.centre_index = roll.chunks.index_of(centre);
            self.listed_for = Some((centre, layout_at(self.centre_index)));
            self.list(&roll.chunks);
        }
    }

    /// Updates `watches` to one for each chunk in view. Chunks that stay in view keep their baselines.
    fn list(&mut self, chunks: &Chunks) {
        let in_view = &chunks.cells[self.centre_index as usize].in_view;
        let parts_of = |cell_index: u32| &chunks.cells[cell_index as usize].parts;
        self.watches.retain_mut(|watch| {
            let Some(&chunk) = parts_of(watch.cell_index).get(usize::from(watch.part_index)) else { return false };
            watch.chunk = chunk;
            in_view.contains(&watch.cell_index)
        });
        for &cell_index in in_view {
            // Parts are added and removed only at the end, so the watched ones come first.
            let watched_count = self.watches.iter().filter(|watch| watch.cell_index == cell_index).count();
            for (part_index, &chunk) in (0..).zip(parts_of(cell_index)).skip(watched_count) {
                self.watches.push(Watch {
                    chunk,
                    cell_index,
                    part_index,
                    is_hidden: false,
                    receipt: Receipt::default(),
                });
            }
        }
    }

    /// Updates `hidden_watches` to match `hidden`, in the same order. In most ticks they already do.
    #[inline]
    pub fn follow_hidden(&mut self, hidden: &[HiddenChunk]) {
        let watches = &mut self.hidden_watches;
        for (place, &HiddenChunk { cell_index, part_index, chunk, .. }) in hidden.iter().enumerate() {
            let is_same = |watch: &Watch| watch.cell_index == cell_index && watch.part_index == part_index;
            match watches[place..].iter().position(is_same) {
                Some(0) => {}
                Some(offset) => watches.swap(place, place + offset),
                None => {
                    let receipt = Receipt::default();
                    watches.insert(place, Watch { chunk, cell_index, part_index, is_hidden: true, receipt });
                }
            }
            watches[place].chunk = chunk;
        }
        watches.truncate(hidden.len());
    }

    #[inline]
    pub fn news<'a>(&self, roll: &'a Roll) -> Option<&'a News> {
        roll.chunks.news(self.centre_index, roll.tick)
    }

    /// The cells whose units the client is taken to know as of any chunk's baseline.
    pub fn known_cells<'a>(&self, roll: &'a Roll) -> &'a [u32] {
        if self.is_in_step { &roll.chunks.cells[self.centre_index as usize].in_view } else { &[] }
    }

    /// `own` is the receipt of the owner's part before this tick, with its baseline.
    #[inline]
    pub fn send(
        &mut self,
        at_cm: IVec2,
        (own, own_baseline): (&Receipt, Option<Tick>),
        roll: &Roll,
        encoder: &mut Encoder,
        packer: &mut Packer,
    ) {
        if self.together_since.is_some() && own_baseline >= self.together_since {
            let sections = encoder.view(roll, self.centre_index, own_baseline);
            if packer.first_has_room_for(sections.len())
                && let Some(payload) = packer.reserve(sections.len())
            {
                self.is_in_step = true;
                payload.extend_from_slice(sections);
                if !self.hidden_watches.is_empty() {
                    send_in_turns(&mut self.hidden_watches, roll, encoder, packer);
                }
                return;
            }
            self.fall_out_of_step(own);
        }
        self.send_one_by_one(at_cm, roll, encoder, packer);
    }

    /// Sends only the chunks within [`NEAR_CM`]. No receipt is kept of them, so baselines stay together, and a later
    /// delta tells it all again.
    pub fn send_close(
        &mut self,
        at_cm: IVec2,
        own_baseline: Option<Tick>,
        roll: &Roll,
        encoder: &mut Encoder,
        packer: &mut Packer,
        mut census: Option<&mut Census>,
    ) {
        let all = self.watches.iter_mut().chain(&mut self.hidden_watches);
        for watch in all.filter(|watch| watch.is_close(at_cm, roll)) {
            let is_in_step = self.is_in_step && !watch.is_hidden;
            let baseline = if is_in_step { own_baseline } else { watch.receipt.baseline(packer.flight) };
            let section = encoder.chunk(roll, watch.chunk, baseline);
            let Some(payload) = packer.reserve(section.len()) else { break };
            payload.extend_from_slice(section);
            if let Some(census) = census.as_deref_mut() {
                census.count_chunk(roll, watch.chunk, encoder.usable(roll, watch.chunk, baseline), &[]);
            }
        }
    }

    /// The chunks of the snapshot that began with `first_sequence`, each with its baseline.
    pub fn just_sent(
        &self,
        first_sequence: u64,
        own_baseline: Option<Tick>,
        flight: &Flight,
    ) -> impl Iterator<Item = (u32, Option<Tick>)> {
        let all = self.watches.iter().chain(&self.hidden_watches);
        all.filter_map(move |&Watch { chunk, mut receipt, is_hidden, .. }| match self.is_in_step && !is_hidden {
            true => Some((chunk, own_baseline)),
            false => (receipt.datagrams_missed(flight) <= flight.last_sent() - first_sequence)
                .then(|| (chunk, receipt.baseline(flight))),
        })
    }

    fn fall_out_of_step(&mut self, own: &Receipt) {
        self.together_since = None;
        if std::mem::take(&mut self.is_in_step) {
            self.watches.iter_mut().for_each(|watch| watch.receipt = *own);
        }
    }

    fn send_one_by_one(&mut self, at_cm: IVec2, roll: &Roll, encoder: &mut Encoder, packer: &mut Packer) {
        let size = |it: &mut Watch| encoder.chunk(roll, it.chunk, it.receipt.baseline(packer.flight)).len();
        if packer.has_room_for(self.watches.iter_mut().chain(&mut self.hidden_watches).map(size)) {
            send_each(&mut self.watches, roll, encoder, packer);
            self.together_since = self.together_since.or(Some(roll.tick)).filter(|_| packer.first_has_room_for(0));
            send_each(&mut self.hidden_watches, roll, encoder, packer);
        } else {
            self.together_since = None;
            self.send_close_ups(at_cm, roll, encoder, packer);
            self.watches.append(&mut self.hidden_watches);
            send_in_turns(&mut self.watches, roll, encoder, packer);
            self.hidden_watches.extend(self.watches.extract_if(.., |watch| watch.is_hidden));
        }
    }

    /// Where they would spill into the second datagram, they skip every other tick, or a large chunk might never fit.
    fn send_close_ups(&self, at_cm: IVec2, roll: &Roll, encoder: &mut Encoder, packer: &mut Packer) {
        let (count, pieces) = encoder.close_ups.around(roll, self.centre_index, at_cm);
        let bytes = Section::BYTES_MAX + pieces.iter().map(|piece| piece.len()).sum::<usize>();
        if count > 1
            && (packer.first_has_room_for(bytes) || roll.tick.is_multiple_of(2))
            && let Some(payload) = packer.reserve(bytes)
        {
            Section::of_close_ups(count).write(&roll.places, &mut BitWriter::new(payload));
            pieces.into_iter().for_each(|piece| payload.extend_from_slice(piece));
        }
    }
}

/// Sends as many as the budget allows. The longest overdue go first, so none starves.
#[inline]
fn send_in_turns(watches: &mut [Watch], roll: &Roll, encoder: &mut Encoder, packer: &mut Packer) {
    watches.sort_by_key(|watch| Reverse(watch.receipt.datagrams_missed(packer.flight)));
    send_each(watches, roll, encoder, packer);
}

#[inline]
fn send_each(watches: &mut [Watch], roll: &Roll, encoder: &mut Encoder, packer: &mut Packer) {
    for Watch { chunk, receipt, .. } in watches {
        let section = encoder.chunk(roll, *chunk, receipt.baseline(packer.flight));
        let Some(payload) = packer.reserve(section.len()) else { break };
        payload.extend_from_slice(section);
        receipt.note(packer.sequence());
    }
}
