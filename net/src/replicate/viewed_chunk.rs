//! What one client has of one chunk.
//!
//! A chunk that comes into view is sent whole. On a link that loses nothing, deltas then follow at once, on the
//! condition that the client has it. Otherwise it would be sent whole in every tick of a round trip.

use glam::IVec2;
use tickwright_sim::Tick;

use super::{
    close_ups::NEAR_CM,
    packer::Packer,
    receipts::{Receipt, SentDatagrams},
    units::ReplicatedUnits,
};
use crate::wire::{BitWriter, Condition};

pub(super) struct ViewedChunk {
    pub chunk: u32,
    /// The cell and part identify the chunk, because its index can be reused.
    pub cell_index: u32,
    pub part_index: u16,
    pub is_hidden: bool,
    pub receipt: Receipt,
    /// The datagram and the tick in which it was sent whole, while that is neither confirmed nor known to be lost.
    in_flight: Option<(u64, Tick)>,
}

impl ViewedChunk {
    pub fn new(chunk: u32, cell_index: u32, part_index: u16, is_hidden: bool) -> Self {
        Self { chunk, cell_index, part_index, is_hidden, receipt: Receipt::default(), in_flight: None }
    }

    /// Learns what became of the whole chunk. Returns whether it was lost, and with it the deltas since.
    #[inline]
    pub fn settle(&mut self, datagrams: &SentDatagrams) -> bool {
        let Some(has_arrived) = self.in_flight.and_then(|(sequence, _)| datagrams.has_arrived(sequence)) else {
            return false;
        };
        self.in_flight = None;
        if !has_arrived {
            self.receipt = Receipt::default();
        }
        !has_arrived
    }

    /// The baseline of the section to [`send`](Self::send).
    #[inline]
    pub fn baseline(&mut self, datagrams: &SentDatagrams) -> Option<Tick> {
        self.in_flight.map(|(_, tick)| tick).or_else(|| self.receipt.baseline(datagrams))
    }

    /// The most that sending a section of this size takes.
    #[inline]
    pub fn bytes_for(&self, section_bytes: usize) -> usize {
        section_bytes + self.in_flight.map_or(0, |_| Condition::BYTES_MAX)
    }

    /// Returns false if the budget has no room for the section.
    #[inline(always)]
    pub fn send(&mut self, section: &[u8], units: &ReplicatedUnits, packer: &mut Packer) -> bool {
        let Some(payload) = packer.reserve(self.bytes_for(section.len())) else { return false };
        if let Some((_, tick)) = self.in_flight {
            let condition = Condition { age_ticks: (units.tick - tick) as u16, section_bytes: section.len() };
            condition.write(&units.places, &mut BitWriter::new(payload));
        }
        payload.extend_from_slice(section);
        if self.receipt.is_blank() && !self.is_hidden && !packer.datagrams.is_lossy() {
            self.in_flight = Some((packer.sequence(), units.tick));
        }
        self.receipt.note(packer.sequence());
        true
    }

    /// The baseline that it was sent with in this tick.
    pub fn last_baseline(&self, tick: Tick, datagrams: &SentDatagrams) -> Option<Tick> {
        match self.in_flight {
            Some((_, whole_at)) => (whole_at < tick).then_some(whole_at),
            None => { self.receipt }.baseline(datagrams),
        }
    }

    pub fn is_close(&self, at_cm: IVec2, units: &ReplicatedUnits) -> bool {
        let grid = &units.places.grid;
        let corner_cm = grid.corner_cm(units.chunks.cells[self.cell_index as usize].cell);
        (at_cm - at_cm.max(corner_cm).min(corner_cm + grid.span_cm())).abs().max_element() <= NEAR_CM
    }
}
