//! Saving a large world without holding up a tick.
//!
//! Most of its units are asleep, and seldom change. They are encoded ahead, some in each tick. The last step encodes
//! the other units, and the sleepers that have changed since the first. The result is the save of that last moment.

use std::{ops::Range, sync::Arc};

use bevy_ecs::{archetype::ArchetypeId, change_detection::Tick as ChangeTick, prelude::*};
use bytes::Bytes;
use tickwright_data::Tables;

use super::{Saved, UnitEncoder};
use crate::{Asleep, Clock, Editions, Roster, UnitId};

/// A [`SavedSpace`](super::SavedSpace) whose bytes have yet to be joined, which another thread can do.
pub struct SavedParts {
    /// In order.
    pub parts: Vec<Bytes>,
    /// The editions that it goes by.
    pub tables: Vec<Arc<Tables>>,
}

/// A save that [`Space::continue_save`](crate::Space::continue_save) is working on. It is for one space.
#[derive(Default)]
pub struct GradualSave {
    /// What has changed after this has to be encoded again.
    began_at: Option<ChangeTick>,
    /// The units up to this one have been looked at.
    last_seen: Option<UnitId>,
    /// The bytes of each step.
    buffers: Vec<Bytes>,
    /// In order of id.
    sleepers: Vec<EncodedSleeper>,
}

struct EncodedSleeper {
    unit: UnitId,
    /// A unit that loses a component gets another archetype, but no change tick.
    archetype: ArchetypeId,
    span: Span,
}

/// Some bytes of one of the buffers.
#[derive(Clone)]
struct Span {
    buffer: usize,
    range: Range<usize>,
}

impl GradualSave {
    pub(crate) fn advance(
        &mut self,
        saved: &Saved,
        world: &mut World,
        clock: Clock,
        unit_count: usize,
    ) -> Option<SavedParts> {
        let sleepers = world.resource::<Roster>().after(self.last_seen).filter(|&(_, entity)| is_asleep(world, entity));
        let sleepers: Vec<_> = sleepers.take(unit_count).collect();
        if sleepers.len() < unit_count {
            return Some(std::mem::take(self).finish(saved, world, clock));
        }
        self.began_at.get_or_insert_with(|| world.increment_change_tick());
        let mut encoder = UnitEncoder::new(&saved.components, world);
        let mut bytes = Vec::new();
        for (unit, entity) in sleepers {
            let span = Span::of_written(self.buffers.len(), &mut bytes, |bytes| encoder.encode(entity, bytes));
            self.sleepers.push(EncodedSleeper { unit, archetype: archetype_of(world, entity), span });
            self.last_seen = Some(unit);
        }
        self.buffers.push(bytes.into());
        None
    }

    fn finish(mut self, saved: &Saved, world: &mut World, clock: Clock) -> SavedParts {
        let has_changed = self.changed_sleepers(saved, world);
        let mut bytes = saved.encode_all_but_units(world, clock);
        let mut spans = vec![Span { buffer: self.buffers.len(), range: 0..bytes.len() }];
        let mut encoder = UnitEncoder::new(&saved.components, world);
        let mut sleepers = self.sleepers.iter().peekable();
        for (unit, entity) in world.resource::<Roster>().iter() {
            while sleepers.next_if(|sleeper| sleeper.unit < unit).is_some() {}
            let is_current = |sleeper: &&EncodedSleeper| {
                sleeper.unit == unit
                    && !has_changed[entity.index_u32() as usize]
                    && sleeper.archetype == archetype_of(world, entity)
            };
            let span = match sleepers.next_if(is_current) {
                Some(sleeper) => sleeper.span.clone(),
                None => Span::of_written(self.buffers.len(), &mut bytes, |bytes| encoder.encode(entity, bytes)),
            };
            match spans.last_mut().filter(|last| last.buffer == span.buffer && last.range.end == span.range.start) {
                Some(last) => last.range.end = span.range.end,
                None => spans.push(span),
            }
        }
        self.buffers.push(bytes.into());
        let parts = spans.into_iter().map(|Span { buffer, range }| self.buffers[buffer].slice(range)).collect();
        SavedParts { parts, tables: world.resource::<Editions>().all_tables() }
    }

    /// By entity index. A unit that has woken and fallen asleep again is among them, since its [`Asleep`] is new.
    fn changed_sleepers(&self, saved: &Saved, world: &mut World) -> Vec<bool> {
        let Some(began_at) = self.began_at else { return Vec::new() };
        let mut has_changed = vec![false; world.entities().len() as usize];
        world.last_change_tick_scope(began_at, |world| {
            for codec in &saved.components {
                (codec.for_each_changed_sleeper)(world, &mut |entity| has_changed[entity.index_u32() as usize] = true);
            }
        });
        has_changed
    }
}

impl Span {
    fn of_written(buffer: usize, bytes: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) -> Self {
        let start = bytes.len();
        write(bytes);
        Self { buffer, range: start..bytes.len() }
    }
}

fn is_asleep(world: &World, entity: Entity) -> bool {
    world.entity(entity).contains::<Asleep>()
}

fn archetype_of(world: &World, entity: Entity) -> ArchetypeId {
    world.entity(entity).location().archetype_id
}
