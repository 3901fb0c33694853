//! One client's view: a baseline for each chunk in it, and the choice of which to send when not all fit.

use std::cmp::Reverse;

use glam::IVec2;
use tickwright_sim::Cell;

use super::{
    chunks::Chunks,
    encoder::Encoder,
    listener::Listener,
    packer::Packer,
    receipts::{Flight, Receipt},
    roll::Roll,
};
use crate::wire::Acks;

/// Over budget, a chunk whose cell is this close is sent this many times as often as the others.
const NEAR_CM: i32 = 500;
const NEAR_WEIGHT: u64 = 3;

/// What the server knows of one client's knowledge. It belongs to a session, and never affects the world.
#[derive(Default)]
pub struct Viewer {
    pub(super) flight: Flight,
    pub(super) own: Receipt,
    pub(super) listener: Listener,
    pub(super) view: View,
}

impl Viewer {
    /// The sequence of the last datagram sent, which acks are near.
    pub fn last_sent(&self) -> u64 {
        self.flight.last_sent()
    }

    /// Takes note of the datagrams that the client has applied.
    #[inline]
    pub fn confirm(&mut self, acks: Acks) {
        self.flight.confirm(acks);
    }
}

#[derive(Default)]
pub(super) struct View {
    /// The centre and the layout of chunks that `watches` was listed for.
    listed_for: Option<(Cell, u64)>,
    watches: Vec<Watch>,
    was_over_budget: bool,
}

struct Watch {
    chunk: u32,
    /// A chunk's index may pass to another part, even of another cell.
    cell_index: u32,
    part_index: u16,
    receipt: Receipt,
}

impl View {
    /// Follows the centre, and cells that gain or lose parts. Baselines last while their chunks stay in view.
    #[inline]
    pub fn follow(&mut self, centre: Cell, roll: &mut Roll, listener: &mut Listener) {
        if self.listed_for != Some((centre, roll.chunks.layout)) {
            self.list(centre, roll, listener);
        }
    }

    fn list(&mut self, centre: Cell, roll: &mut Roll, listener: &mut Listener) {
        let mut cells = smallvec::SmallVec::<[(u32, u64); 49]>::new();
        for cell in roll.places.grid.view(centre) {
            let index = roll.chunks.cell_index(cell, roll.tick);
            cells.push((index, roll.chunks.cells[index as usize].events.first_of_tick(roll.tick)));
        }
        listener.tune(&cells);

        let Chunks { cells: all_cells, layout, .. } = &roll.chunks;
        self.listed_for = Some((centre, *layout));
        self.watches.retain_mut(|watch| {
            let chunk = all_cells[watch.cell_index as usize].parts.get(usize::from(watch.part_index));
            chunk.inspect(|&&chunk| watch.chunk = chunk).is_some() && cells.iter().any(|it| it.0 == watch.cell_index)
        });
        for &(cell_index, _) in &cells {
            // Parts come and go at the end only, so the watched ones are the first.
            let watched = self.watches.iter().filter(|watch| watch.cell_index == cell_index).count();
            for (part_index, &chunk) in (0..).zip(&all_cells[cell_index as usize].parts).skip(watched) {
                self.watches.push(Watch { chunk, cell_index, part_index, receipt: Receipt::default() });
            }
        }
    }

    #[inline]
    pub fn send(&mut self, at_cm: IVec2, roll: &Roll, encoder: &mut Encoder, packer: &mut Packer) {
        if self.was_over_budget {
            self.put_most_overdue_first(at_cm, roll, packer.flight);
        }
        self.was_over_budget = false;
        for Watch { chunk, receipt, .. } in &mut self.watches {
            let section = encoder.section(roll, *chunk, receipt.baseline(packer.flight, roll.tick));
            let Some(payload) = packer.reserve(section.len()) else {
                self.was_over_budget = true;
                break;
            };
            payload.extend_from_slice(section);
            receipt.note(packer.sequence());
        }
    }

    /// A skipped chunk's claim only grows, so none starves.
    fn put_most_overdue_first(&mut self, at_cm: IVec2, roll: &Roll, flight: &Flight) {
        let grid = &roll.places.grid;
        self.watches.sort_unstable_by_key(|watch| {
            let corner_cm = grid.corner_cm(roll.chunks.cells[watch.cell_index as usize].cell);
            let away_cm = (at_cm - at_cm.clamp(corner_cm, corner_cm + grid.span_cm())).abs().max_element();
            Reverse(watch.receipt.datagrams_missed(flight) * if away_cm <= NEAR_CM { NEAR_WEIGHT } else { 1 })
        });
    }
}
