//! A tick's events, each packed once and laid out for those who are to hear it.

use std::ops::Range;

use bevy_ecs::world::World;
use smallvec::SmallVec;
use tickwright_sim::{Cell, InterestGrid, Reach, Side, UnitId};

use super::{
    Registry, Withheld,
    event_list::{EventList, EventSlice},
    roll::{Record, Roll},
};
use crate::wire::{BitWriter, EVENT_KIND_GROUP_BITS};

/// The most that one event may take. It is far below the backlog at which a client is resynchronised.
pub const EVENT_BYTES_MAX: usize = 4096;

#[derive(Default)]
pub(super) struct Events {
    /// In the order told.
    all: Vec<Told>,
    packed: Vec<u8>,
    /// The events that are not for all who are near, as indexes into `all`, by hearer.
    addresses: Vec<(Hearer, usize)>,
    /// The same events, and each hearer's stretch of them.
    addressed: EventList,
    stretches: Vec<(Hearer, Range<usize>)>,
    pub withheld: Vec<Withheld>,
}

struct Told {
    order: u64,
    reach: Reach,
    kind: usize,
    /// Of `packed`.
    span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hearer {
    Everyone,
    Side(Side),
    /// The players of a side whose view has this cell at its centre.
    SideIn(Side, [i32; 2]),
    Owner(UnitId),
}

impl Hearer {
    fn side_in(side: Side, centre: Cell) -> Self {
        Self::SideIn(side, centre.0.to_array())
    }

    fn all_that_include(unit: &Record) -> [Self; 4] {
        [Self::Everyone, Self::Side(unit.side), Self::side_in(unit.side, unit.cell), Self::Owner(unit.id)]
    }
}

impl Events {
    pub fn capture(&mut self, world: &World, registry: &Registry, roll: &mut Roll) {
        self.pack(world, registry);
        self.all.sort_unstable_by_key(|told| told.order);
        self.addresses.clear();
        for (index, told) in self.all.iter().enumerate() {
            match told.reach {
                Reach::Near(at_cm) => roll.chunks.tell(at_cm, roll.tick, told.order, &self.packed[told.span.clone()]),
                Reach::Everyone => self.addresses.push((Hearer::Everyone, index)),
                Reach::Side(side) => self.addresses.push((Hearer::Side(side), index)),
                Reach::Owner(unit) => self.addresses.push((Hearer::Owner(roll.riders.played_unit(unit)), index)),
                Reach::SideNear(side, at_cm) => {
                    let centres = roll.places.grid.view(roll.places.grid.cell_at(at_cm));
                    self.addresses.extend(centres.map(|centre| (Hearer::side_in(side, centre), index)));
                }
            }
        }
        self.lay_out_addressed();
    }

    pub fn are_any_addressed(&self) -> bool {
        !self.addresses.is_empty()
    }

    /// The events that a unit's player hears, besides those for all who are near.
    #[inline]
    pub fn addressed_to(&self, unit: &Record) -> SmallVec<[EventSlice<'_>; 5]> {
        let slice_for = |hearer| Some(self.addressed.slice(self.stretch_of(hearer)?));
        Hearer::all_that_include(unit).into_iter().filter_map(slice_for).collect()
    }

    /// The kind and size of each event that a unit's player hears.
    pub fn heard_by(&self, unit: &Record, grid: &InterestGrid) -> impl Iterator<Item = (usize, f32)> {
        let is_near =
            |told: &&Told| matches!(told.reach, Reach::Near(at_cm) if grid.sees(unit.cell, grid.cell_at(at_cm)));
        let stretches = Hearer::all_that_include(unit).into_iter().filter_map(|hearer| self.stretch_of(hearer));
        let addressed = stretches.flatten().map(|place| &self.all[self.addresses[place].1]);
        self.all.iter().filter(is_near).chain(addressed).map(|told| (told.kind, told.span.len() as f32))
    }

    #[inline]
    fn stretch_of(&self, hearer: Hearer) -> Option<Range<usize>> {
        let found = self.stretches.binary_search_by_key(&hearer, |(hearer, _)| *hearer).ok()?;
        Some(self.stretches[found].1.clone())
    }

    fn lay_out_addressed(&mut self) {
        self.addresses.sort_unstable();
        self.addressed.clear();
        self.stretches.clear();
        for of_hearer in self.addresses.chunk_by(|a, b| a.0 == b.0) {
            let first = self.addressed.count();
            for told in of_hearer.iter().map(|&(_, index)| &self.all[index]) {
                self.addressed.push(told.order, &self.packed[told.span.clone()]);
            }
            self.stretches.push((of_hearer[0].0, first..self.addressed.count()));
        }
    }

    fn pack(&mut self, world: &World, registry: &Registry) {
        self.all.clear();
        self.packed.clear();
        self.withheld.clear();
        for (kind, &(name, read_events)) in registry.event_readers.iter().enumerate() {
            read_events(world, &mut |order, reach, write| {
                let start = self.packed.len();
                let mut writer = BitWriter::new(&mut self.packed);
                writer.varint(kind as u64, EVENT_KIND_GROUP_BITS);
                write(&mut writer);
                drop(writer);
                let span = start..self.packed.len();
                if span.len() <= EVENT_BYTES_MAX {
                    self.all.push(Told { order, reach, kind, span });
                } else {
                    self.withheld.push(Withheld { name, unit: None, bytes: span.len() });
                    self.packed.truncate(start);
                }
            });
        }
    }
}
