//! Which unit is in which chunk. A chunk is a cell's units or, in a full cell, a datagram-sized part of them.
//!
//! The hidden units of each side in a cell have chunks of their own, which only that side is sent.

use std::collections::BTreeMap;

use glam::IVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tickwright_sim::{Cell, InterestGrid, Side, Tick};

use super::{change_ticks::ChangeTicks, event_list::EventList, stream::EVENT_BACKLOG_BYTES_MAX};
use crate::wire::{HiddenCell, SLOTS_MAX, SlotNews, bits_of};

/// The most that a chunk's units may take when sent whole. The rest of a payload is for the headers.
const CHUNK_BITS_MAX: u32 = 1050 * 8;
/// A chunk this large takes no more units, which leaves room for its units to grow.
const CHUNK_BITS_FULL: u32 = 900 * 8;
/// How long an empty part is kept. It costs each viewer three bytes a tick, but each change makes all of them list their chunks again.
const IDLE_TICKS: u64 = 256;

/// A unit's slot in a chunk. The unit keeps it until it leaves, so deltas name units by slot instead of by id.
#[derive(Clone, Copy, Debug)]
pub(super) struct SlotId {
    pub chunk: u32,
    slot: u8,
}

/// A unit's previous cell, and since when it was there. A viewer that has seen the cell since then knows the unit.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    cell_index: u32,
    since: Tick,
}

/// The cells that anyone has been in or near, and their chunks.
pub(super) struct Chunks {
    grid: InterestGrid,
    pub all: Vec<Chunk>,
    pub cells: Vec<CellChunks>,
    /// Indexed as `cells`. Every viewer reads one in every tick, so they are stored apart and close together.
    pub versions: Vec<CellVersion>,
    cell_indexes: FxHashMap<Cell, u32>,
    /// The same indexes, sorted by row and column.
    pub indexes_in_order: BTreeMap<(i32, i32), u32>,
    /// The entries of `cells` that hold hidden units, by side, row and column. Each lasts while it holds any.
    hidden_indexes: BTreeMap<(Side, i32, i32), u32>,
    spare_hidden_indexes: Vec<u32>,
    spare_chunks: Vec<u32>,
}

pub(super) struct CellChunks {
    pub cell: Cell,
    /// Whether these are not the cell's own chunks, but those of one side's hidden units there.
    pub is_hidden: bool,
    /// Never empty while it is in use.
    pub parts: SmallVec<[u32; 4]>,
    update: CellUpdate,
    /// The indexes of the cells in view of this one. Empty until first needed.
    pub in_view: Box<[u32]>,
}

/// Tells a cell's viewers cheaply whether anything has changed for them.
#[derive(Default)]
pub(super) struct CellVersion {
    /// The tick that the cell's [`CellUpdate`] is for. In any other tick, it is stale.
    update_tick: Tick,
    /// Rises whenever a cell in view of this one gains or loses a part, which tells viewers to list theirs again.
    pub layout: u64,
}

/// What the viewers in one cell are sent in one tick, besides chunks.
#[derive(Default)]
pub(super) struct CellUpdate {
    /// The events anywhere in view.
    pub events: EventList,
    /// The chunks of hidden units in view, in order of side.
    hidden: Vec<HiddenChunk>,
    /// The records of the units in view that have a component for their team.
    pub with_team_components: Vec<(Side, u32)>,
}

/// All that a viewer needs to know of a chunk of hidden units, so that it need not look the cell up.
#[derive(Clone, Copy)]
pub(super) struct HiddenChunk {
    side: Side,
    pub cell: HiddenCell,
    pub cell_index: u32,
    pub part_index: u16,
    pub chunk: u32,
}

impl CellUpdate {
    /// The chunks in view that hold a side's hidden units.
    #[inline]
    pub fn hidden_of(&self, side: Side) -> &[HiddenChunk] {
        let from_first = &self.hidden[self.hidden.partition_point(|other| other.side < side)..];
        &from_first[..from_first.iter().take_while(|other| other.side == side).count()]
    }
}

/// The order of fields is fixed, so that those which every view reads share a cache line.
#[repr(C, align(64))]
pub(super) struct Chunk {
    pub cell_index: u32,
    pub part_index: u16,
    born_at: Tick,
    pub changed_at: Tick,
    /// When the number of slots last changed.
    pub resized_at: Tick,
    /// When a unit last came from another chunk.
    entered_at: Tick,
    pub slots: Vec<Slot>,
    slots_changed_at: SlotTicks,
    slots_entered_at: SlotTicks,
    bits: u32,
}

/// A tick for each slot. They are kept apart from the slots, so that a search reads little memory.
type SlotTicks = [ChangeTicks; SLOTS_MAX.div_ceil(ChangeTicks::COUNT)];

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub record: Option<u32>,
    filled_at: Tick,
    origin: Origin,
    bits: u32,
}

impl Chunks {
    pub fn new(grid: InterestGrid) -> Self {
        Self {
            grid,
            all: Vec::new(),
            cells: Vec::new(),
            versions: Vec::new(),
            cell_indexes: FxHashMap::default(),
            indexes_in_order: BTreeMap::default(),
            hidden_indexes: BTreeMap::default(),
            spare_hidden_indexes: Vec::new(),
            spare_chunks: Vec::new(),
        }
    }

    fn cell_index(&mut self, cell: Cell, tick: Tick) -> u32 {
        if let Some(&index) = self.cell_indexes.get(&cell) {
            return index;
        }
        let index = self.add_cell(cell, false);
        self.cell_indexes.insert(cell, index);
        self.indexes_in_order.insert((cell.0.y, cell.0.x), index);
        self.add_part(index, tick);
        index
    }

    /// The index of the chunks for a side's hidden units in a cell.
    pub fn hidden_index(&mut self, side: Side, cell: Cell, tick: Tick) -> u32 {
        let key = (side, cell.0.y, cell.0.x);
        if let Some(&index) = self.hidden_indexes.get(&key) {
            return index;
        }
        let index = self.spare_hidden_indexes.pop().unwrap_or_else(|| self.add_cell(cell, true));
        self.cells[index as usize].cell = cell;
        self.hidden_indexes.insert(key, index);
        self.add_part(index, tick);
        index
    }

    fn add_cell(&mut self, cell: Cell, is_hidden: bool) -> u32 {
        self.cells.push(CellChunks {
            cell,
            is_hidden,
            parts: SmallVec::default(),
            update: CellUpdate::default(),
            in_view: Box::default(),
        });
        self.versions.push(CellVersion::default());
        self.cells.len() as u32 - 1
    }

    /// Drops the hidden chunks that are empty, and lists the rest for their viewers.
    pub fn list_hidden(&mut self, tick: Tick) {
        let mut hidden_indexes = std::mem::take(&mut self.hidden_indexes);
        hidden_indexes.retain(|&(side, ..), &mut index| {
            let CellChunks { cell, ref mut parts, .. } = self.cells[index as usize];
            while parts.last().is_some_and(|&chunk| self.all[chunk as usize].slots.is_empty()) {
                self.spare_chunks.extend(parts.pop());
            }
            if parts.is_empty() {
                self.spare_hidden_indexes.push(index);
                return false;
            }
            let listed = HiddenCell { cell, part_count: parts.len() as u16 };
            for (part_index, chunk) in (0..).zip(parts.clone()) {
                let hidden = HiddenChunk { side, cell: listed, cell_index: index, part_index, chunk };
                self.update_viewers(cell, tick, |update| update.hidden.push(hidden));
            }
            true
        });
        self.hidden_indexes = hidden_indexes;
    }

    /// The index of a cell that a unit is in.
    pub fn index_of(&self, cell: Cell) -> u32 {
        self.cell_indexes[&cell]
    }

    /// The index of a cell. Also fills in the cell's `in_view`.
    pub fn centre_index(&mut self, centre: Cell, tick: Tick) -> u32 {
        let index = self.cell_index(centre, tick);
        if self.cells[index as usize].in_view.is_empty() {
            self.cells[index as usize].in_view =
                self.grid.view(centre).map(|cell| self.cell_index(cell, tick)).collect();
        }
        index
    }

    #[inline]
    pub fn cell_update(&self, cell_index: u32, tick: Tick) -> Option<&CellUpdate> {
        (self.versions[cell_index as usize].update_tick == tick).then(|| &self.cells[cell_index as usize].update)
    }

    /// Calls `add` with the [`CellUpdate`] of every cell from which `cell` is seen.
    pub fn update_viewers(&mut self, cell: Cell, tick: Tick, add: impl Fn(&mut CellUpdate)) {
        let index = self.centre_index(cell, tick) as usize;
        self.for_each_in_view(index, |version, update| {
            if std::mem::replace(&mut version.update_tick, tick) != tick {
                update.events.clear();
                update.hidden.clear();
                update.with_team_components.clear();
            }
            add(update);
        });
    }

    /// Adds an event for every cell from which its place is seen.
    pub fn add_event(&mut self, at_cm: IVec2, tick: Tick, order: u32, event: &[u8]) {
        self.update_viewers(self.grid.cell_at(at_cm), tick, |CellUpdate { events, .. }| {
            // Past this, every viewer is resynchronised anyway.
            if events.byte_count() <= EVENT_BACKLOG_BYTES_MAX {
                events.push(order, event);
            }
        });
    }

    pub fn insert(
        &mut self,
        cell_index: u32,
        (record, bits): (u32, u32),
        origin: Option<Origin>,
        tick: Tick,
    ) -> SlotId {
        let mut parts = self.cells[cell_index as usize].parts.iter();
        let found = parts.find_map(|&chunk| Some(SlotId { chunk, slot: self.all[chunk as usize].free_slot(bits)? }));
        let slot_id = found.unwrap_or_else(|| {
            self.for_each_in_view(cell_index as usize, |version, _| version.layout += 1);
            SlotId { chunk: self.add_part(cell_index, tick), slot: 0 }
        });
        let chunk = &mut self.all[slot_id.chunk as usize];
        if origin.is_some() {
            chunk.entered_at = tick;
            set_slot_tick(&mut chunk.slots_entered_at, slot_id.slot, tick);
        }
        let origin = origin.unwrap_or(Origin { cell_index, since: tick });
        let slot = Slot { record: Some(record), filled_at: tick, origin, bits };
        match chunk.slots.get_mut(usize::from(slot_id.slot)) {
            Some(empty) => *empty = slot,
            None => {
                chunk.slots.push(slot);
                chunk.resized_at = tick;
            }
        }
        chunk.bits += bits;
        self.touch(slot_id, tick);
        slot_id
    }

    #[inline]
    pub fn touch(&mut self, slot_id: SlotId, tick: Tick) {
        let chunk = &mut self.all[slot_id.chunk as usize];
        chunk.changed_at = tick;
        set_slot_tick(&mut chunk.slots_changed_at, slot_id.slot, tick);
    }

    /// Records a unit's new size, and returns whether its chunk still fits a datagram.
    pub fn resize(&mut self, slot_id: SlotId, bits: u32) -> bool {
        let chunk = &mut self.all[slot_id.chunk as usize];
        chunk.bits = chunk.bits - std::mem::replace(&mut chunk.slots[usize::from(slot_id.slot)].bits, bits) + bits;
        chunk.bits <= CHUNK_BITS_MAX
    }

    pub fn remove(&mut self, slot_id: SlotId, tick: Tick) -> Origin {
        self.resize(slot_id, 0);
        self.touch(slot_id, tick);
        let chunk = &mut self.all[slot_id.chunk as usize];
        let slot = &mut chunk.slots[usize::from(slot_id.slot)];
        let origin = Origin { cell_index: chunk.cell_index, since: slot.filled_at };
        slot.record = None;
        while chunk.slots.pop_if(|slot| slot.record.is_none()).is_some() {
            chunk.resized_at = tick;
        }
        origin
    }

    /// Removes parts that have long been empty. Each tick checks a share of the cells.
    pub fn drop_idle_parts(&mut self, tick: Tick) {
        let is_idle =
            |chunk: &Chunk| chunk.part_index > 0 && chunk.slots.is_empty() && chunk.changed_at + IDLE_TICKS <= tick;
        for index in ((tick % IDLE_TICKS) as usize..self.cells.len()).step_by(IDLE_TICKS as usize) {
            while self.cells[index].parts.last().is_some_and(|&chunk| is_idle(&self.all[chunk as usize])) {
                self.spare_chunks.extend(self.cells[index].parts.pop());
                self.for_each_in_view(index, |version, _| version.layout += 1);
            }
        }
    }

    /// Seeing is mutual, so the cells in view of one are those from which it is seen.
    fn for_each_in_view(&mut self, index: usize, each: impl Fn(&mut CellVersion, &mut CellUpdate)) {
        for position in 0..self.cells[index].in_view.len() {
            let neighbour = self.cells[index].in_view[position] as usize;
            each(&mut self.versions[neighbour], &mut self.cells[neighbour].update);
        }
    }

    fn add_part(&mut self, cell_index: u32, tick: Tick) -> u32 {
        let parts = &mut self.cells[cell_index as usize].parts;
        let part_index = parts.len() as u16;
        let chunk = Chunk {
            cell_index,
            part_index,
            born_at: tick,
            changed_at: tick,
            resized_at: tick,
            entered_at: 0,
            slots: Vec::new(),
            bits: 0,
            slots_changed_at: SlotTicks::default(),
            slots_entered_at: SlotTicks::default(),
        };
        let index = self.spare_chunks.pop().unwrap_or(self.all.len() as u32);
        match self.all.get_mut(index as usize) {
            Some(spare) => *spare = chunk,
            None => self.all.push(chunk),
        }
        parts.push(index);
        index
    }
}

impl Chunk {
    /// Discards a baseline from before the chunk was made, since that belongs to an earlier chunk at the same index.
    #[inline]
    pub fn usable_baseline(&self, baseline: Option<Tick>) -> Option<Tick> {
        baseline.filter(|&baseline| baseline >= self.born_at)
    }

    /// A bit for each slot that has changed since `baseline`.
    #[inline]
    pub fn changed_slots(&self, baseline: Option<Tick>) -> u64 {
        match baseline {
            Some(baseline) => self.slots_after(&self.slots_changed_at, baseline),
            None => self.all_slots(),
        }
    }

    /// How a changed slot is sent, and the baseline for its unit. `taken` is from [`taken_from`](Self::taken_from).
    #[inline]
    pub fn slot_news(&self, place: usize, baseline: Option<Tick>, taken: u64) -> (SlotNews, Option<Tick>) {
        let slot = &self.slots[place];
        match slot.record {
            None => (SlotNews::Emptied, None),
            Some(_) if Some(slot.filled_at) <= baseline => (SlotNews::Changed, baseline),
            Some(_) if taken >> place & 1 == 1 => (SlotNews::Taken, baseline),
            Some(_) => (SlotNews::Filled, None),
        }
    }

    /// A bit for each slot filled since `baseline` by a unit that was then in one of these cells.
    #[inline]
    pub fn taken_from(&self, cell_indexes: &[u32], baseline: Option<Tick>) -> u64 {
        let Some(baseline) = self.usable_baseline(baseline).filter(|&baseline| baseline < self.entered_at) else {
            return 0;
        };
        let is_taken = |&place: &usize| {
            let Slot { filled_at, origin, .. } = self.slots[place];
            (origin.since..filled_at).contains(&baseline) && cell_indexes.contains(&origin.cell_index)
        };
        let entered = bits_of(self.slots_after(&self.slots_entered_at, baseline));
        entered.filter(is_taken).fold(0, |mask, place| mask | 1 << place)
    }

    #[inline]
    fn all_slots(&self) -> u64 {
        (1 << self.slots.len()) - 1
    }

    /// A bit for each slot whose tick is after `baseline`.
    #[inline]
    fn slots_after(&self, ticks: &SlotTicks, baseline: Tick) -> u64 {
        let now = self.changed_at.max(baseline);
        let in_use = &ticks[..self.slots.len().div_ceil(ChangeTicks::COUNT)];
        in_use.iter().rfold(0, |mask, ticks| mask << ChangeTicks::COUNT | ticks.after(baseline, now)) & self.all_slots()
    }

    fn free_slot(&self, bits: u32) -> Option<u8> {
        if !self.slots.is_empty() && self.bits + bits > CHUNK_BITS_FULL {
            return None;
        }
        let slot = self.slots.iter().position(|slot| slot.record.is_none()).unwrap_or(self.slots.len());
        (slot < SLOTS_MAX).then_some(slot as u8)
    }
}

#[inline]
fn set_slot_tick(ticks: &mut SlotTicks, slot: u8, tick: Tick) {
    let slot = usize::from(slot);
    ticks[slot / ChangeTicks::COUNT].set(slot % ChangeTicks::COUNT, tick);
}
