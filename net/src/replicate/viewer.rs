//! One client's view: a baseline for each chunk in it, and the choice of which to send when not all fit.

use std::{cmp::Reverse, ops::Range};

use glam::IVec2;
use smallvec::SmallVec;
use tickwright_sim::{Cell, Tick};

use super::{
    Census,
    chunks::{CellUpdate, Chunks, HiddenChunk},
    encoder::{AskedViews, Encoder},
    packer::Packer,
    receipts::{Receipt, SentDatagrams},
    stream::EventStream,
    team_components::TeamComponents,
    units::ReplicatedUnits,
    viewed_chunk::ViewedChunk,
};
use crate::wire::{Acks, BitWriter, Section};

/// What one client is known to have received. It belongs to a session, and never affects the world.
#[derive(Default)]
pub struct Viewer {
    pub(super) datagrams: SentDatagrams,
    pub(super) own: Receipt,
    pub(super) team_components: TeamComponents,
    /// Created with the client's first event.
    pub(super) stream: Option<Box<EventStream>>,
    pub(super) view: View,
}

impl Viewer {
    /// The sequence of the last datagram sent. Acks are decoded relative to it.
    pub fn last_sent(&self) -> u64 {
        self.datagrams.last_sent()
    }

    /// The age at `tick` of the newest datagram that the client has confirmed: about a round trip.
    pub fn ack_age_ticks(&self, tick: Tick) -> Option<u64> {
        self.datagrams.ack_age_ticks(tick)
    }

    /// Call it when the client switches unit. The owner's part is then sent whole until the client confirms it.
    pub fn change_unit(&mut self) {
        self.view.fall_out_of_step(&self.own);
        self.own = Receipt::default();
    }

    /// The row of cells that the viewer was last in. Viewers in one row share most of their bytes.
    pub fn row(&self) -> i32 {
        self.view.listed_for.map_or(0, |(centre, _)| centre.0.y)
    }

    /// The share of recent datagrams that were never confirmed, from 0 to 1.
    pub fn loss(&self) -> f32 {
        self.datagrams.loss()
    }

    /// Reads a little of each part that the next snapshot uses. The result means nothing.
    #[inline]
    pub(super) fn prefetch(&self) -> u64 {
        let hidden = self.view.hidden_chunks.first().map_or(0, |viewed| viewed.chunk.into());
        self.stream.as_ref().map_or(0, |stream| stream.prefetch()) ^ hidden
    }

    /// Takes note of the datagrams that the client has applied.
    #[inline]
    pub fn confirm(&mut self, acks: Acks) {
        self.datagrams.confirm(acks);
    }
}

/// The chunks in view.
///
/// Usually all chunks travel in the first datagram of every tick, beside the owner's part, and so share its
/// baseline. The view is then *in step*: the chunks' receipts are not updated, and the view is sent as one piece,
/// shared with everyone who has the same centre and baseline.
#[derive(Default)]
pub(super) struct View {
    /// The centre and the layout of chunks that `chunks` was listed for.
    listed_for: Option<(Cell, u64)>,
    centre_index: u32,
    /// Since this tick, the same chunks have been in view, and all have fitted the first datagram.
    together_since: Option<Tick>,
    is_in_step: bool,
    chunks: Vec<ViewedChunk>,
    /// The chunks of hidden allies. Few viewers share them, so they are never in step.
    hidden_chunks: Vec<ViewedChunk>,
}

impl View {
    /// Follows the centre, and cells that gain or lose parts. Baselines last while their chunks stay in view.
    #[inline]
    pub fn follow(&mut self, centre: Cell, own: &Receipt, datagrams: &SentDatagrams, units: &ReplicatedUnits) {
        let layout_at = |index: u32| units.chunks.versions[index as usize].layout;
        if self.listed_for.is_none_or(|(listed, layout)| listed != centre || layout != layout_at(self.centre_index)) {
            // A shared view has a new part whole, so only a new centre ends it.
            if !self.is_in_step || self.listed_for.is_some_and(|(listed, _)| listed != centre) {
                self.fall_out_of_step(own);
            }
            self.centre_index = units.chunks.index_of(centre);
            self.listed_for = Some((centre, layout_at(self.centre_index)));
            self.list_chunks(&units.chunks);
        }
        if !self.is_in_step {
            for viewed in &mut self.chunks {
                if viewed.settle(datagrams) {
                    self.together_since = None;
                }
            }
        }
    }

    /// Updates `chunks` to one for each chunk in view. Chunks that stay in view keep their baselines.
    fn list_chunks(&mut self, all: &Chunks) {
        let in_view = &all.cells[self.centre_index as usize].in_view;
        let parts_of = |cell_index: u32| &all.cells[cell_index as usize].parts;
        self.chunks.retain_mut(|viewed| {
            let Some(&chunk) = parts_of(viewed.cell_index).get(usize::from(viewed.part_index)) else { return false };
            viewed.chunk = chunk;
            in_view.contains(&viewed.cell_index)
        });
        for &cell_index in in_view {
            // Parts are added and removed only at the end, so the known ones come first.
            let known_count = self.chunks.iter().filter(|viewed| viewed.cell_index == cell_index).count();
            for (part_index, &chunk) in (0..).zip(parts_of(cell_index)).skip(known_count) {
                self.chunks.push(ViewedChunk::new(chunk, cell_index, part_index, false));
            }
        }
    }

    /// Updates `hidden_chunks` to match `hidden`, in the same order. In most ticks they already do.
    #[inline]
    pub fn follow_hidden(&mut self, hidden: &[HiddenChunk]) {
        let chunks = &mut self.hidden_chunks;
        for (place, &HiddenChunk { cell_index, part_index, chunk, .. }) in hidden.iter().enumerate() {
            let is_same = |viewed: &ViewedChunk| viewed.cell_index == cell_index && viewed.part_index == part_index;
            match chunks[place..].iter().position(is_same) {
                Some(0) => {}
                Some(offset) => chunks.swap(place, place + offset),
                None => chunks.insert(place, ViewedChunk::new(chunk, cell_index, part_index, true)),
            }
            chunks[place].chunk = chunk;
        }
        chunks.truncate(hidden.len());
    }

    #[inline]
    pub fn cell_update<'a>(&self, units: &'a ReplicatedUnits) -> Option<&'a CellUpdate> {
        units.chunks.cell_update(self.centre_index, units.tick)
    }

    /// The cells whose units the client is taken to know as of any chunk's baseline.
    pub fn known_cells<'a>(&self, units: &'a ReplicatedUnits) -> &'a [u32] {
        if self.is_in_step { &units.chunks.cells[self.centre_index as usize].in_view } else { &[] }
    }

    /// `own` is the receipt of the owner's part before this tick, with its baseline.
    #[inline]
    pub fn send(
        &mut self,
        at_cm: IVec2,
        (own, own_baseline): (&Receipt, Option<Tick>),
        units: &ReplicatedUnits,
        (encoder, asked_views): (&mut Encoder, &mut AskedViews),
        packer: &mut Packer,
    ) {
        if self.together_since.is_some() && own_baseline >= self.together_since {
            let sections = encoder.view(units, self.centre_index, own_baseline, asked_views);
            if packer.first_has_room_for(sections.len())
                && let Some(payload) = packer.reserve(sections.len())
            {
                self.is_in_step = true;
                payload.extend_from_slice(sections);
                if !self.hidden_chunks.is_empty() {
                    send_in_turns(&mut self.hidden_chunks, units, encoder, packer);
                }
                return;
            }
            self.fall_out_of_step(own);
        }
        self.send_one_by_one(at_cm, units, encoder, packer);
    }

    /// Sends only the chunks within [`NEAR_CM`]. Receipts are not updated, so the baselines stay equal, and a later
    /// delta repeats these changes.
    pub fn send_close(
        &mut self,
        at_cm: IVec2,
        own_baseline: Option<Tick>,
        units: &ReplicatedUnits,
        encoder: &mut Encoder,
        packer: &mut Packer,
        mut census: Option<&mut Census>,
    ) {
        let all = self.chunks.iter_mut().chain(&mut self.hidden_chunks);
        for viewed in all.filter(|viewed| viewed.is_close(at_cm, units)) {
            let is_in_step = self.is_in_step && !viewed.is_hidden;
            let baseline = if is_in_step { own_baseline } else { viewed.receipt.baseline(packer.datagrams) };
            let section = encoder.chunk(units, viewed.chunk, baseline);
            let Some(payload) = packer.reserve(section.len()) else { break };
            payload.extend_from_slice(section);
            if let Some(census) = census.as_deref_mut() {
                census.count_chunk(units, viewed.chunk, encoder.usable(units, viewed.chunk, baseline), &[]);
            }
        }
    }

    /// The chunks of the snapshot that began with `first_sequence`, each with its baseline.
    pub fn just_sent(
        &self,
        (tick, first_sequence): (Tick, u64),
        own_baseline: Option<Tick>,
        datagrams: &SentDatagrams,
    ) -> impl Iterator<Item = (u32, Option<Tick>)> {
        let all = self.chunks.iter().chain(&self.hidden_chunks);
        all.filter_map(move |viewed| match self.is_in_step && !viewed.is_hidden {
            true => Some((viewed.chunk, own_baseline)),
            false => (viewed.receipt.datagrams_missed(datagrams) <= datagrams.last_sent() - first_sequence)
                .then(|| (viewed.chunk, viewed.last_baseline(tick, datagrams))),
        })
    }

    fn fall_out_of_step(&mut self, own: &Receipt) {
        self.together_since = None;
        if std::mem::take(&mut self.is_in_step) {
            self.chunks.iter_mut().for_each(|viewed| viewed.receipt = *own);
        }
    }

    fn send_one_by_one(&mut self, at_cm: IVec2, units: &ReplicatedUnits, encoder: &mut Encoder, packer: &mut Packer) {
        let mut spans = SmallVec::<[_; 32]>::new();
        let size = |viewed: &mut ViewedChunk| {
            let span = encoder.encode_chunk(units, viewed.chunk, viewed.baseline(packer.datagrams));
            spans.push(span.clone());
            viewed.bytes_for(span.len())
        };
        if packer.has_room_for(self.chunks.iter_mut().chain(&mut self.hidden_chunks).map(size)) {
            let (shared_spans, hidden_spans) = spans.split_at(self.chunks.len());
            send_encoded(&mut self.chunks, shared_spans, units, encoder, packer);
            self.together_since = self.together_since.or(Some(units.tick)).filter(|_| packer.first_has_room_for(0));
            send_encoded(&mut self.hidden_chunks, hidden_spans, units, encoder, packer);
        } else {
            self.together_since = None;
            self.send_close_ups(at_cm, units, encoder, packer);
            self.chunks.append(&mut self.hidden_chunks);
            send_in_turns(&mut self.chunks, units, encoder, packer);
            self.hidden_chunks.extend(self.chunks.extract_if(.., |viewed| viewed.is_hidden));
        }
    }

    /// Close-ups that spill into the second datagram skip every other tick, or a large chunk might never fit.
    fn send_close_ups(&self, at_cm: IVec2, units: &ReplicatedUnits, encoder: &mut Encoder, packer: &mut Packer) {
        let (count, pieces) = encoder.close_ups.around(units, self.centre_index, at_cm);
        let bytes = Section::BYTES_MAX + pieces.iter().map(|piece| piece.len()).sum::<usize>();
        if count > 1
            && (packer.first_has_room_for(bytes) || units.tick.is_multiple_of(2))
            && let Some(payload) = packer.reserve(bytes)
        {
            Section::of_close_ups(count).write(&units.places, &mut BitWriter::new(payload));
            pieces.into_iter().for_each(|piece| payload.extend_from_slice(piece));
        }
    }
}

/// Sends as many chunks as the budget allows. Those that have waited longest go first, so none starves.
#[inline]
fn send_in_turns(chunks: &mut [ViewedChunk], units: &ReplicatedUnits, encoder: &mut Encoder, packer: &mut Packer) {
    chunks.sort_by_key(|viewed| Reverse(viewed.receipt.datagrams_missed(packer.datagrams)));
    for viewed in chunks {
        let section = encoder.chunk(units, viewed.chunk, viewed.baseline(packer.datagrams));
        if !viewed.send(section, units, packer) {
            break;
        }
    }
}

#[inline]
fn send_encoded(
    chunks: &mut [ViewedChunk],
    spans: &[Range<usize>],
    units: &ReplicatedUnits,
    encoder: &Encoder,
    packer: &mut Packer,
) {
    for (viewed, span) in chunks.iter_mut().zip(spans) {
        if !viewed.send(encoder.bytes(span.clone()), units, packer) {
            break;
        }
    }
}
