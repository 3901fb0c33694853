//! A tick's events, each packed once and laid out for those who are to hear it.

use std::ops::Range;

use bevy_ecs::world::World;
use glam::IVec2;
use tickwright_sim::{InterestGrid, Reach, Side, UnitId};

use super::{
    Registry,
    roll::{Record, Roll},
};
use crate::wire::{BitWriter, EVENT_KIND_GROUP_BITS};

/// The most that one event may take. It is far below the backlog at which a client is resynchronised.
pub const EVENT_BYTES_MAX: usize = 4096;

#[derive(Default)]
pub(super) struct Events {
    /// Each with its place in the tick's order and its kind, as a span of `packed`.
    all: Vec<(u64, Reach, usize, Range<usize>)>,
    packed: Vec<u8>,
    /// The events that do not go by place, each hearer's together, and by hearer where those end.
    addressed: Vec<u8>,
    addressed_ends: Vec<(Hearer, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hearer {
    Everyone,
    Side(Side),
    Owner(UnitId),
}

impl Hearer {
    /// Or else the place that it is heard from.
    fn of(reach: Reach) -> Result<Self, IVec2> {
        match reach {
            Reach::Near(at_cm) => Err(at_cm),
            Reach::Everyone => Ok(Self::Everyone),
            Reach::Side(side) => Ok(Self::Side(side)),
            Reach::Owner(unit) => Ok(Self::Owner(unit)),
        }
    }

    fn all_that_include(unit: &Record) -> [Self; 3] {
        [Self::Everyone, Self::Side(unit.side), Self::Owner(unit.id)]
    }
}

impl Events {
    pub fn capture(&mut self, world: &World, registry: &Registry, roll: &mut Roll) {
        self.pack(world, registry);
        self.all.sort_unstable_by_key(|&(order, reach, ..)| (Hearer::of(reach).ok(), order));
        self.addressed.clear();
        self.addressed_ends.clear();
        for (_, reach, _, span) in self.all.iter().cloned() {
            match Hearer::of(reach) {
                Err(at_cm) => roll.chunks.tell(at_cm, roll.tick, &self.packed[span]),
                Ok(hearer) => {
                    self.addressed.extend_from_slice(&self.packed[span]);
                    self.addressed_ends.pop_if(|(last, _)| *last == hearer);
                    self.addressed_ends.push((hearer, self.addressed.len()));
                }
            }
        }
    }

    pub fn are_any_addressed(&self) -> bool {
        !self.addressed.is_empty()
    }

    /// The events that a unit's player hears wherever it is.
    #[inline]
    pub fn addressed_to(&self, unit: &Record) -> [&[u8]; 3] {
        let ends = &self.addressed_ends;
        Hearer::all_that_include(unit).map(|hearer| {
            let Ok(index) = ends.binary_search_by_key(&hearer, |(hearer, _)| *hearer) else { return &[][..] };
            &self.addressed[index.checked_sub(1).map_or(0, |previous| ends[previous].1)..ends[index].1]
        })
    }

    /// The kind and size of each event that a unit's player hears.
    pub fn heard_by(&self, unit: &Record, grid: &InterestGrid) -> impl Iterator<Item = (usize, f32)> {
        let hears = |reach| match Hearer::of(reach) {
            Err(at_cm) => grid.sees(unit.cell, grid.cell_at(at_cm)),
            Ok(hearer) => Hearer::all_that_include(unit).contains(&hearer),
        };
        self.all.iter().filter(move |event| hears(event.1)).map(|(.., kind, span)| (*kind, span.len() as f32))
    }

    fn pack(&mut self, world: &World, registry: &Registry) {
        self.all.clear();
        self.packed.clear();
        for (kind, read_events) in registry.event_readers.iter().enumerate() {
            read_events(world, &mut |order, reach, write| {
                let start = self.packed.len();
                let mut writer = BitWriter::new(&mut self.packed);
                writer.varint(kind as u64, EVENT_KIND_GROUP_BITS);
                write(&mut writer);
                drop(writer);
                let span = start..self.packed.len();
                if span.len() <= EVENT_BYTES_MAX {
                    self.all.push((order, reach, kind, span));
                } else {
                    let name = &registry.schema().events[kind].name;
                    tracing::error!("a `{name}` is not sent: its {} bytes are over the limit", span.len());
                }
            });
        }
    }
}
