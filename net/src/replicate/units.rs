//! Every unit's present state, already packed, and the tick at which each piece last changed.
//!
//! That is all a delta needs: the pieces that changed after a baseline, as they are now. No past state is kept,
//! here or on the client, and a delta applies to any state that is at least as new as its baseline.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use glam::IVec2;
use tickwright_sim::{Cell, Position, Side, Tick, UnitId};

use super::{
    chunks::{Chunks, Origin, SlotId},
    dead_reckoning::DeadReckoning,
    registry::Masks,
    riders::Riders,
    values::{Values, line_bit},
};
use crate::wire::{
    BitWriter, Bits, MASK_GROUP_BITS, PLACE_BIT, Packed, Places, SlotNews, component_bit, components_in,
};

/// The most that a unit's replicated components may take together, so that any unit fits a datagram.
pub const UNIT_BYTES_MAX: u32 = 900;
const NO_RECORD: u32 = u32::MAX;

/// The replicated state of the units of a space that are awake.
pub(super) struct ReplicatedUnits {
    pub tick: Tick,
    pub places: Places,
    pub chunks: Chunks,
    /// The units first seen in this tick. All their components have to be packed.
    pub newcomers: Vec<Entity>,
    /// The units with a team component: each one's record, and when such a component last changed, came or went.
    pub with_team_components: BTreeMap<UnitId, (u32, Tick)>,
    /// The units whose side may have changed in this tick.
    side_changed: Vec<Entity>,
    pub masks: Masks,
    pub riders: Riders,
    /// The values that their units have no room for, by record and component.
    withheld: BTreeMap<(u32, usize), Bits>,
    /// Each entity's record index. The indirection keeps sleeping units, which may be most, out of the other arrays.
    indexes: Vec<u32>,
    spare_indexes: Vec<u32>,
    records: Vec<Record>,
    pub values: Values,
    /// For each record, its id and public components, packed for clients that do not know the unit.
    full_states: Vec<Bits<[u8; 64]>>,
    stale_full_states: Vec<u32>,
    scratch: Vec<u8>,
    /// The records that need a slot: new units, and units that changed cell or outgrew their chunk.
    without_slot: Vec<(u32, Option<Origin>)>,
}

/// One unit's state. Writing a delta reads only the first cache line.
#[repr(C, align(64))]
pub(super) struct Record {
    /// When the unit last moved otherwise than clients extrapolate.
    corrected_at: Tick,
    changed_at: Tick,
    present_mask: u64,
    pub motion: DeadReckoning,
    pub cell: Cell,
    /// A bit for each line of [`Values`] in which any value, or a public one, has changed since the first tick.
    changed_lines: u8,
    changed_public_lines: u8,
    /// A hidden unit is in a chunk for its own side, so its enemies are sent nothing.
    is_hidden: bool,
    /// Used instead of an `Option<Record>`, whose tag would be in the second cache line.
    is_removed: bool,
    confirmed_cm: IVec2,
    pub slot_id: Option<SlotId>,
    pub public_bits: u32,
    entity: Entity,
    pub id: UnitId,
    pub side: Side,
    /// When a component was last removed. A delta cannot express a removal.
    pub component_removed_at: Tick,
}

const _: () = assert!(std::mem::offset_of!(Record, confirmed_cm) <= 64 && size_of::<Record>() == 128);

impl ReplicatedUnits {
    pub fn new(places: Places, component_count: usize, masks: Masks) -> Self {
        Self {
            tick: 0,
            places,
            chunks: Chunks::new(places.grid),
            newcomers: Vec::new(),
            with_team_components: BTreeMap::new(),
            side_changed: Vec::new(),
            masks,
            riders: Riders::default(),
            withheld: BTreeMap::new(),
            indexes: Vec::new(),
            spare_indexes: Vec::new(),
            records: Vec::new(),
            values: Values::new(component_count),
            full_states: Vec::new(),
            stale_full_states: Vec::new(),
            scratch: Vec::new(),
            without_slot: Vec::new(),
        }
    }

    #[inline]
    pub fn record(&self, index: u32) -> &Record {
        let record = &self.records[index as usize];
        debug_assert!(!record.is_removed);
        record
    }

    /// The index and record of a unit.
    pub fn find(&self, entity: Entity) -> Option<(u32, &Record)> {
        let index = *self.indexes.get(entity.index_u32() as usize)?;
        let record = self.records.get(index as usize)?;
        (record.entity == entity).then_some((index, record))
    }

    pub fn remove(&mut self, entity: Entity) {
        let Some((index, &Record { id, slot_id, .. })) = self.find(entity) else { return };
        self.with_team_components.remove(&id);
        self.withheld.extract_if((index, 0)..(index + 1, 0), |_, _| true).for_each(drop);
        if let Some(slot_id) = slot_id {
            self.chunks.remove(slot_id, self.tick);
        }
        self.records[index as usize].is_removed = true;
        self.indexes[entity.index_u32() as usize] = NO_RECORD;
        self.spare_indexes.push(index);
    }

    /// Records a unit's position, and the place that its owner is sent, which lacks any provisional steps.
    #[inline]
    pub fn place(
        &mut self,
        entity: Entity,
        id: UnitId,
        cell: Cell,
        (position, confirmed_cm): (Position, IVec2),
        stride_fine: IVec2,
    ) {
        let index = self.indexes.get(entity.index_u32() as usize).copied().unwrap_or(NO_RECORD);
        let Some(record) = self.records.get_mut(index as usize) else {
            return self.add(entity, id, cell, position, confirmed_cm);
        };
        record.confirmed_cm = confirmed_cm;
        if record.motion.advance(position, self.tick, stride_fine) {
            record.corrected_at = self.tick;
            if let Some(slot_id) = record.slot_id {
                self.chunks.touch(slot_id, self.tick);
            }
        }
        if cell != record.cell {
            record.cell = cell;
            self.free_slot(index);
        }
    }

    #[cold]
    fn add(&mut self, entity: Entity, id: UnitId, cell: Cell, position: Position, confirmed_cm: IVec2) {
        let index = self.spare_indexes.pop().map_or(self.records.len(), |index| index as usize);
        self.indexes.resize(self.indexes.len().max(entity.index_u32() as usize + 1), NO_RECORD);
        self.indexes[entity.index_u32() as usize] = index as u32;
        self.values.begin(index as u32);
        let framing = Bits::pack(|writer| {
            SlotNews::Filled.write_after(0, writer);
            id.write(writer);
            writer.varint(self.masks.public | PLACE_BIT, MASK_GROUP_BITS);
        });
        let record = Record {
            entity,
            id,
            side: Side::of(id, None, None),
            cell,
            confirmed_cm,
            motion: DeadReckoning::new(position),
            corrected_at: self.tick,
            is_hidden: false,
            is_removed: false,
            slot_id: None,
            changed_at: self.tick,
            component_removed_at: self.tick,
            changed_lines: 0,
            changed_public_lines: 0,
            present_mask: 0,
            public_bits: framing.count() + self.places.motion_bits(None),
        };
        if let Some(spare) = self.records.get_mut(index) {
            *spare = record;
        } else {
            self.records.push(record);
            self.full_states.push(Bits::default());
        }
        self.newcomers.push(entity);
        self.without_slot.push((index as u32, None));
        self.stale_full_states.push(index as u32);
    }

    pub fn set_hidden(&mut self, entity: Entity, is_hidden: bool) {
        if let Some((index, record)) = self.find(entity)
            && record.is_hidden != is_hidden
        {
            self.records[index as usize].is_hidden = is_hidden;
            self.free_slot(index);
        }
    }

    /// Frees a unit's slot. The unit gets a new one at the end of the tick.
    fn free_slot(&mut self, index: u32) {
        let slot_id = self.records[index as usize].slot_id.take();
        self.without_slot.push((index, slot_id.map(|slot_id| self.chunks.remove(slot_id, self.tick))));
    }

    /// Stores a component's value, and leaves `value` as a buffer to reuse. Values that do not fit are withheld.
    pub fn set(&mut self, entity: Entity, component: usize, value: &mut Bits) {
        let Some((index, record)) = self.find(entity) else { return };
        let bit = component_bit(component);
        if record.present_mask & bit != 0 && self.values.holds(index, component, value) {
            return;
        }
        self.withheld.remove(&(index, component));
        while value.count() > self.values.bit_count(index, bit) && !self.has_room_for(index, component, value) {
            // The largest value is withheld. The game's components go before the built-in ones.
            let rank = |(component, bits)| (self.masks.built_in & component_bit(component) == 0, bits);
            let others = components_in(self.record(index).present_mask & !bit);
            let sizes = others.map(|other| (other, self.values.bit_count(index, component_bit(other))));
            let (largest, _) = sizes.chain([(component, value.count())]).max_by_key(|&it| rank(it)).expect("one is");
            let bits = if largest == component { std::mem::take(value) } else { self.values.copy(index, largest) };
            self.withdraw(entity, largest);
            self.withheld.insert((index, largest), bits);
            if largest == component {
                return;
            }
        }
        self.replace(index, component, Some(value));
    }

    pub fn withdraw(&mut self, entity: Entity, component: usize) {
        let Some((index, &Record { present_mask, .. })) = self.find(entity) else { return };
        self.withheld.remove(&(index, component));
        if present_mask & component_bit(component) != 0 {
            self.replace(index, component, None);
        }
    }

    /// Each value that is withheld, as its component, its unit and its bytes.
    pub fn withheld(&self) -> impl Iterator<Item = (usize, UnitId, usize)> {
        let all = self.withheld.iter();
        all.map(|(&(index, component), bits)| (component, self.record(index).id, bits.count().div_ceil(8) as usize))
    }

    /// Restores the withheld values that now fit.
    pub fn restore_withheld(&mut self) {
        let mut withheld = std::mem::take(&mut self.withheld);
        withheld.retain(|&(index, component), value| {
            let fits = self.has_room_for(index, component, value);
            if fits {
                self.replace(index, component, Some(value));
            }
            !fits
        });
        self.withheld = withheld;
    }

    fn has_room_for(&self, index: u32, component: usize, value: &Bits) -> bool {
        let others = self.record(index).present_mask & !component_bit(component);
        self.values.bit_count(index, others) + value.count() <= 8 * UNIT_BYTES_MAX
    }

    fn replace(&mut self, index: u32, component: usize, value: Option<&mut Bits>) {
        let record = &mut self.records[index as usize];
        let bit = component_bit(component);
        let is_removed = value.is_none();
        let old_bits = self.values.bit_count(index, bit);
        self.values.set(index, component, value.unwrap_or(&mut Bits::default()), self.tick);
        record.changed_at = self.tick;
        record.changed_lines |= line_bit(component);
        record.present_mask |= bit;
        if is_removed {
            record.present_mask &= !bit;
            record.component_removed_at = self.tick;
        }
        if self.masks.siding & bit != 0 {
            self.side_changed.push(record.entity);
        }
        if self.masks.team & bit != 0 {
            match record.present_mask & self.masks.team {
                0 => self.with_team_components.remove(&record.id),
                _ => self.with_team_components.insert(record.id, (index, self.tick)),
            };
        }
        if self.masks.public & bit != 0 {
            record.public_bits = record.public_bits - old_bits + self.values.bit_count(index, bit);
            record.changed_public_lines |= line_bit(component);
            self.stale_full_states.push(index);
            let Some(slot_id) = record.slot_id else { return };
            self.chunks.touch(slot_id, self.tick);
            if is_removed || !self.chunks.resize(slot_id, record.public_bits) {
                self.free_slot(index);
            }
        }
    }

    /// Applies this tick's changes of side. Call it after the components have been captured.
    pub fn update_sides(&mut self, world: &World) {
        while let Some(entity) = self.side_changed.pop() {
            let side = world.get_entity(entity).ok().and_then(Side::of_entity);
            let Some(((index, _), side)) = self.find(entity).zip(side) else { continue };
            let record = &mut self.records[index as usize];
            if std::mem::replace(&mut record.side, side) != side && record.is_hidden {
                self.free_slot(index);
            }
        }
    }

    /// Repacks the units that changed in this tick, and gives every unit a slot in a chunk.
    pub fn finish_tick(&mut self) {
        for entity in self.newcomers.drain(..) {
            let index = self.indexes[entity.index_u32() as usize];
            let record = &mut self.records[index as usize];
            record.changed_lines = 0;
            record.changed_public_lines = 0;
        }
        self.stale_full_states.sort_unstable();
        self.stale_full_states.dedup();
        for index in self.stale_full_states.drain(..).map(|index| index as usize) {
            let record @ Record { is_removed: false, .. } = &self.records[index] else { continue };
            self.full_states[index].repack(&mut self.scratch, |writer| {
                record.id.write(writer);
                self.values.write(index as u32, record.present_mask & self.masks.public | PLACE_BIT, writer);
            });
        }
        for (index, origin) in self.without_slot.drain(..) {
            let record @ Record { slot_id: None, is_removed: false, .. } = &mut self.records[index as usize] else {
                continue;
            };
            // Even a hidden unit's player sees from its cell.
            let mut cell_index = self.chunks.centre_index(record.cell, self.tick);
            if record.is_hidden {
                cell_index = self.chunks.hidden_index(record.side, record.cell, self.tick);
            }
            // A unit is sent whole if it has lost a component, or enters a hidden chunk.
            let origin = origin.filter(|_| record.component_removed_at < self.tick && !record.is_hidden);
            record.slot_id = Some(self.chunks.insert(cell_index, (index, record.public_bits), origin, self.tick));
        }
        for &(index, _) in self.with_team_components.values() {
            let Record { cell, side, .. } = &self.records[index as usize];
            self.chunks.update_viewers(*cell, self.tick, |update| update.with_team_components.push((*side, index)));
        }
        self.chunks.list_hidden(self.tick);
        self.chunks.drop_idle_parts(self.tick);
    }

    /// Prefetches the cache lines that writing these units will need. In so short a loop, the misses overlap.
    #[inline]
    pub fn prefetch(&self, indexes: impl Iterator<Item = u32>, is_whole: bool) {
        let words = indexes.map(|index| match is_whole {
            true => {
                self.record(index).corrected_at as u32
                    ^ self.full_states[index as usize].count()
                    ^ self.full_states[index as usize].first_word()
            }
            false => self.record(index).corrected_at as u32 ^ self.values.bit_count(index, component_bit(0)),
        });
        std::hint::black_box(words.fold(0, u32::wrapping_add));
    }

    /// Reads a little of each part that [`write_own`](Self::write_own) uses. The result means nothing.
    #[inline]
    pub fn prefetch_own(&self, entity: Entity) -> u64 {
        let Some((index, record)) = self.find(entity) else { return 0 };
        record.changed_at ^ self.values.prefetch(index, record.changed_lines)
    }

    /// Writes the news of a slot that holds a unit, after a run of unchanged slots.
    #[inline(always)]
    pub fn write_slot(
        &self,
        index: u32,
        (same_count, news): (usize, SlotNews),
        baseline: Option<Tick>,
        writer: &mut BitWriter,
    ) {
        let mask = self.public_mask(index, baseline);
        if news == SlotNews::Changed && mask == PLACE_BIT {
            SlotNews::Moved.write_after(same_count, writer);
            return self.write_place(index, baseline, writer);
        }
        news.write_after(same_count, writer);
        if news == SlotNews::Taken {
            self.record(index).id.write(writer);
        }
        self.write_public(index, mask, baseline, writer);
    }

    /// Writes what everyone may know of a unit: all of it, or what changed after `baseline`. `mask` is from
    /// [`public_mask`](Self::public_mask).
    #[inline(always)]
    pub fn write_public(&self, index: u32, mask: u64, baseline: Option<Tick>, writer: &mut BitWriter) {
        match baseline {
            Some(_) => self.values.write(index, mask, writer),
            None => writer.append(&self.full_states[index as usize]),
        }
        if mask & PLACE_BIT != 0 {
            self.write_place(index, baseline, writer);
        }
    }

    #[inline(always)]
    fn write_place(&self, index: u32, baseline: Option<Tick>, writer: &mut BitWriter) {
        let record = self.record(index);
        record.motion.write((&self.places, record.cell), baseline.map(|baseline| self.tick - baseline), writer);
    }

    /// Writes everything about a unit for its owner, who can then predict it from this alone.
    #[inline]
    pub fn write_own(&self, index: u32, baseline: Option<Tick>, writer: &mut BitWriter) {
        let record = self.record(index);
        baseline.is_none_or(|baseline| baseline < record.component_removed_at).then_some(record.id).write(writer);
        self.values.write(index, self.own_mask(index, baseline), writer);
        self.places.write_own(record.cell, record.motion.shown().cm(), record.confirmed_cm, writer);
    }

    /// Writes those components of a mask that a unit has.
    pub fn write_all_of(&self, index: u32, mask: u64, writer: &mut BitWriter) {
        self.values.write(index, self.record(index).present_mask & mask, writer);
    }

    /// The size of the components of a mask that a unit has.
    pub fn bytes_of(&self, index: u32, mask: u64) -> usize {
        self.values.bit_count(index, self.record(index).present_mask & mask).div_ceil(8) as usize
    }

    /// Whether any component of a mask may have changed, come or gone in this tick.
    pub fn has_just_changed(&self, index: u32, mask: u64) -> bool {
        self.record(index).component_removed_at == self.tick || self.own_mask(index, Some(self.tick - 1)) & mask != 0
    }

    /// The public components, and the place, to send to a client that has `baseline`.
    #[inline(always)]
    pub fn public_mask(&self, index: u32, baseline: Option<Tick>) -> u64 {
        let record = self.record(index);
        let Some(baseline) = baseline else { return record.present_mask & self.masks.public | PLACE_BIT };
        self.changed_mask(index, record.changed_public_lines, baseline) & self.masks.public
            | if record.corrected_at > baseline { PLACE_BIT } else { 0 }
    }

    /// The components to send to an owner that has `baseline`.
    #[inline]
    pub fn own_mask(&self, index: u32, baseline: Option<Tick>) -> u64 {
        let record = self.record(index);
        let baseline = baseline.filter(|&baseline| baseline >= record.component_removed_at);
        baseline.map_or(record.present_mask, |baseline| self.changed_mask(index, record.changed_lines, baseline))
    }

    /// The components that a unit has, and that changed after a baseline.
    #[inline(always)]
    fn changed_mask(&self, index: u32, line_bits: u8, baseline: Tick) -> u64 {
        let record = self.record(index);
        if record.changed_at <= baseline {
            return 0;
        }
        self.values.changed(index, line_bits, baseline, self.tick) & record.present_mask
    }
}
