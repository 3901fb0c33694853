//! A tick's events, each packed once and laid out for the players who receive it.

use std::{hash::Hash, ops::Range};

use bevy_ecs::world::World;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tickwright_sim::{EventBuffer, InterestGrid, Reach, Side, UnitId};

use super::{
    Registry, Withheld,
    event_list::{EventList, EventSlice},
    units::{Record, ReplicatedUnits},
};
use crate::wire::{BitWriter, EVENT_KIND_GROUP_BITS};

/// The most that one event may take. It is far below the backlog at which a client is resynchronised.
pub const EVENT_BYTES_MAX: usize = 4096;

#[derive(Default)]
pub(super) struct Events {
    /// In the order in which they happened.
    all: Vec<PackedEvent>,
    packed: Vec<u8>,
    for_everyone: EventList,
    by_side: EventsBy<Side>,
    /// By a side, and the cell at the centre of a player's view.
    by_side_and_cell: EventsBy<(Side, [i32; 2])>,
    by_owner: EventsBy<UnitId>,
    pub withheld: Vec<Withheld>,
}

struct PackedEvent {
    order: u64,
    reach: Reach,
    kind: usize,
    /// Where the event is in `packed`.
    span: Range<usize>,
}

/// Events grouped by a key that says who receives them.
struct EventsBy<Key> {
    /// Each with an index into [`Events::all`].
    pending: Vec<(Key, u32)>,
    list: EventList,
    /// Each key's events in `list`.
    ranges: FxHashMap<Key, Range<usize>>,
}

impl<Key> Default for EventsBy<Key> {
    fn default() -> Self {
        Self { pending: Vec::new(), list: EventList::default(), ranges: FxHashMap::default() }
    }
}

impl<Key: Copy + Hash + Ord> EventsBy<Key> {
    /// Replaces the last tick's events with the pending ones.
    fn lay_out<'a>(&mut self, bytes_of: impl Fn(u32) -> &'a [u8]) {
        self.list.clear();
        self.ranges.clear();
        self.pending.sort_unstable();
        for group in self.pending.chunk_by(|a, b| a.0 == b.0) {
            let first = self.list.count();
            group.iter().for_each(|&(_, index)| self.list.push(index, bytes_of(index)));
            self.ranges.insert(group[0].0, first..self.list.count());
        }
        self.pending.clear();
    }

    #[inline]
    fn add_slice<'a>(&'a self, key: Key, slices: &mut EventSlices<'a>) {
        if let Some(range) = self.ranges.get(&key) {
            slices.push(self.list.slice(range.clone()));
        }
    }
}

/// One player's events, with room for a slice of each [`Reach`]. No slice is empty.
pub(super) type EventSlices<'a> = SmallVec<[EventSlice<'a>; 5]>;

impl Events {
    pub fn capture(&mut self, world: &World, registry: &Registry, units: &mut ReplicatedUnits) {
        self.pack(world.resource(), registry);
        self.all.sort_unstable_by_key(|event| event.order);
        self.for_everyone.clear();
        let bytes_of = |index: u32| &self.packed[self.all[index as usize].span.clone()];
        for (index, event) in (0..).zip(&self.all) {
            match event.reach {
                Reach::Near(at_cm) => units.chunks.add_event(at_cm, units.tick, index, bytes_of(index)),
                Reach::Everyone => self.for_everyone.push(index, bytes_of(index)),
                Reach::Side(side) => self.by_side.pending.push((side, index)),
                Reach::Owner(unit) => self.by_owner.pending.push((units.riders.played_unit(unit), index)),
                Reach::SideNear(side, at_cm) => {
                    let centres = units.places.grid.view(units.places.grid.cell_at(at_cm));
                    self.by_side_and_cell.pending.extend(centres.map(|centre| ((side, centre.0.to_array()), index)));
                }
            }
        }
        self.by_side.lay_out(bytes_of);
        self.by_side_and_cell.lay_out(bytes_of);
        self.by_owner.lay_out(bytes_of);
    }

    /// Adds the events that a unit's player receives, except those with [`Reach::Near`].
    #[inline]
    pub fn add_addressed<'a>(&'a self, unit: &Record, slices: &mut EventSlices<'a>) {
        if self.for_everyone.count() > 0 {
            slices.push(self.for_everyone.all());
        }
        self.by_side.add_slice(unit.side, slices);
        self.by_side_and_cell.add_slice((unit.side, unit.cell.0.to_array()), slices);
        self.by_owner.add_slice(unit.id, slices);
    }

    /// The kind and size of each event that a unit's player receives.
    pub fn received_by(&self, unit: &Record, grid: &InterestGrid) -> impl Iterator<Item = (usize, f32)> {
        let is_near = |event: &&PackedEvent| match event.reach {
            Reach::Near(at_cm) => grid.sees(unit.cell, grid.cell_at(at_cm)),
            _ => false,
        };
        let mut slices = EventSlices::new();
        self.add_addressed(unit, &mut slices);
        let addressed = slices.into_iter().flat_map(EventSlice::orders).map(|index| &self.all[index as usize]);
        self.all.iter().filter(is_near).chain(addressed).map(|event| (event.kind, event.span.len() as f32))
    }

    fn pack(&mut self, events: &EventBuffer, registry: &Registry) {
        self.all.clear();
        self.packed.clear();
        self.withheld.clear();
        if events.is_empty() {
            return;
        }
        for (kind, &(name, read_events)) in registry.event_readers.iter().enumerate() {
            read_events(events, &mut |order, reach, write| {
                let start = self.packed.len();
                let mut writer = BitWriter::new(&mut self.packed);
                writer.varint(kind as u64, EVENT_KIND_GROUP_BITS);
                write(&mut writer);
                drop(writer);
                let span = start..self.packed.len();
                if span.len() <= EVENT_BYTES_MAX {
                    self.all.push(PackedEvent { order, reach, kind, span });
                } else {
                    self.withheld.push(Withheld { name, unit: None, bytes: span.len() });
                    self.packed.truncate(start);
                }
            });
        }
    }
}
