//! A tick's events, each packed once and laid out for those who are to hear it.

use std::ops::Range;

use bevy_ecs::world::World;
use tickwright_sim::{InterestGrid, Reach, UnitId};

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
    /// The owners' events, each unit's together, and by unit where those end.
    owned: Vec<u8>,
    owned_ends: Vec<(UnitId, usize)>,
}

impl Events {
    pub fn capture(&mut self, world: &World, registry: &Registry, roll: &mut Roll) {
        self.pack(world, registry);
        let owner = |reach| if let Reach::Owner(unit) = reach { Some(unit) } else { None };
        self.all.sort_unstable_by_key(|&(order, reach, ..)| (owner(reach), order));
        self.owned.clear();
        self.owned_ends.clear();
        for (_, reach, _, span) in self.all.iter().cloned() {
            match reach {
                Reach::Near(at_cm) => roll.chunks.tell(at_cm, roll.tick, &self.packed[span]),
                Reach::Owner(unit) => {
                    self.owned.extend_from_slice(&self.packed[span]);
                    self.owned_ends.pop_if(|(last, _)| *last == unit);
                    self.owned_ends.push((unit, self.owned.len()));
                }
            }
        }
    }

    /// The events that only a unit's owner hears.
    #[inline]
    pub fn owned_by(&self, unit: UnitId) -> &[u8] {
        let Ok(index) = self.owned_ends.binary_search_by_key(&unit, |(unit, _)| *unit) else { return &[] };
        &self.owned[index.checked_sub(1).map_or(0, |previous| self.owned_ends[previous].1)..self.owned_ends[index].1]
    }

    /// The kind and size of each event that a unit's player hears.
    pub fn heard_by(&self, unit: &Record, grid: &InterestGrid) -> impl Iterator<Item = (usize, f32)> {
        let hears = |reach| match reach {
            Reach::Near(at_cm) => grid.sees(unit.cell, grid.cell_at(at_cm)),
            Reach::Owner(owner) => owner == unit.id,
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
