//! Every unit's present state, already packed, and the tick at which each piece last changed.
//!
//! That is all a delta needs: the pieces that changed after a baseline, as they are now. No past state is kept,
//! here or on the client, and a delta applies to any state that is at least as new as its baseline.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use glam::IVec2;
use tickwright_sim::{Cell, Drift, FINE_PER_CM, Position, Side, Tick, UnitId};

use super::{
    chunks::{Chunks, Origin, Seat},
    registry::Masks,
};
use crate::wire::{
    BitWriter, Bits, MASK_GROUP_BITS, PLACE_BIT, Packed, Places, SlotNews, component_bit, components_in,
};

/// The most that a unit's replicated components may take together, so that any unit fits a datagram.
pub const UNIT_BYTES_MAX: u32 = 900;
const NO_RECORD: u32 = u32::MAX;

/// The replicated state of the units of a space that are awake.
pub(super) struct Roll {
    pub tick: Tick,
    pub places: Places,
    pub chunks: Chunks,
    /// Those that it has first seen in this tick, all of whose components are news.
    pub newcomers: Vec<Entity>,
    /// The records of those that have a component for their team.
    confiding: BTreeMap<UnitId, u32>,
    /// Those whose side may have changed in this tick.
    turncoats: Vec<Entity>,
    masks: Masks,
    component_count: usize,
    /// By entity: the index of its record. So sleepers, who may be nearly all, take no room in the rest.
    indexes: Vec<u32>,
    spare_indexes: Vec<u32>,
    records: Vec<Option<Record>>,
    /// Both have `component_count` entries for each record.
    values: Vec<Bits>,
    /// The low bits of a tick. Once in their period an old change passes for new, and is merely sent again.
    changed_at: Vec<u16>,
    /// By record: its id and all that everyone may know of it, which every newcomer to its chunk is sent.
    wholes: Vec<Bits<[u8; 64]>>,
    stale_wholes: Vec<u32>,
    scratch: Vec<u8>,
    /// Records that need a place in a chunk: the new, those that changed cell, and those that outgrew theirs.
    unseated: Vec<(u32, Option<Origin>)>,
}

pub(super) struct Record {
    entity: Entity,
    pub id: UnitId,
    pub side: Side,
    pub cell: Cell,
    pub position: Position,
    /// Where others are shown it, which is further on while its inputs are late.
    shown: Position,
    /// It sits in no chunk, so that its enemies are sent nothing.
    is_hidden: bool,
    pub seat: Option<Seat>,
    /// What clients add to the place every tick, until told otherwise.
    velocity_fine: IVec2,
    /// When the unit last left the course that clients assume.
    strayed_at: Tick,
    /// When any component last changed, and when one was last removed, which a delta cannot say.
    changed_at: Tick,
    pub reshaped_at: Tick,
    /// When a component for the team last changed, came or went.
    pub confided_at: Tick,
    present_mask: u64,
    pub public_bits: u32,
    all_bits: u32,
}

impl Roll {
    pub fn new(places: Places, component_count: usize, masks: Masks) -> Self {
        let (records, values, changed_at, wholes, stale_wholes, scratch, unseated) = Default::default();
        let (tick, chunks) = (0, Chunks::new(places.grid));
        Self {
            tick,
            places,
            chunks,
            newcomers: Vec::new(),
            confiding: BTreeMap::new(),
            turncoats: Vec::new(),
            masks,
            component_count,
            indexes: Vec::new(),
            spare_indexes: Vec::new(),
            records,
            values,
            changed_at,
            wholes,
            stale_wholes,
            scratch,
            unseated,
        }
    }

    #[inline]
    pub fn record(&self, index: u32) -> &Record {
        self.records[index as usize].as_ref().expect("the index is of a unit that is here")
    }

    /// The index and record of a unit.
    pub fn find(&self, entity: Entity) -> Option<(u32, &Record)> {
        let index = *self.indexes.get(entity.index_u32() as usize)?;
        let record = self.records.get(index as usize)?.as_ref()?;
        (record.entity == entity).then_some((index, record))
    }

    pub fn remove(&mut self, entity: Entity) {
        let Some((index, &Record { id, seat, .. })) = self.find(entity) else { return };
        self.confiding.remove(&id);
        seat.inspect(|&seat| _ = self.chunks.vacate(seat, self.tick));
        (self.records[index as usize], self.indexes[entity.index_u32() as usize]) = (None, NO_RECORD);
        self.spare_indexes.push(index);
    }

    /// Notes where a unit is. While it keeps to its stride, or stands, clients know that without being told.
    #[inline]
    pub fn place(
        &mut self,
        entity: Entity,
        id: UnitId,
        cell: Cell,
        (position, drift): (Position, Drift),
        stride_fine: impl Fn() -> IVec2,
    ) {
        let index = self.indexes.get(entity.index_u32() as usize).copied().unwrap_or(NO_RECORD);
        let Some(Some(record)) = self.records.get_mut(index as usize) else {
            return self.add(entity, id, cell, position);
        };
        record.position = position;
        let now = match drift.0 {
            IVec2::ZERO => position,
            drift_fine => Position::rounded(position.cm(), position.carry_fine() + drift_fine),
        };
        let before = std::mem::replace(&mut record.shown, now);
        let moved_fine = now.fine() - before.fine();
        // With the remainder within half a centimetre, a client that starts from any tick stays within one.
        let is_rounded_plainly = now.carry_fine().abs().cmple(IVec2::splat(FINE_PER_CM / 2));
        let velocity_fine = match moved_fine {
            IVec2::ZERO => IVec2::ZERO,
            _ => IVec2::select(moved_fine.cmpeq(stride_fine()) & is_rounded_plainly, moved_fine, IVec2::ZERO),
        };
        let is_on_course = velocity_fine == record.velocity_fine
            && (velocity_fine.cmpne(IVec2::ZERO) | now.cm().cmpeq(before.cm())).all();
        if !is_on_course {
            (record.velocity_fine, record.strayed_at) = (velocity_fine, self.tick);
            record.seat.inspect(|&seat| self.chunks.touch(seat, self.tick));
        }
        if cell != record.cell {
            record.cell = cell;
            self.unseated.push((index, record.seat.take().map(|seat| self.chunks.vacate(seat, self.tick))));
        }
    }

    #[cold]
    fn add(&mut self, entity: Entity, id: UnitId, cell: Cell, position: Position) {
        let index = self.spare_indexes.pop().map_or(self.records.len(), |index| index as usize);
        self.indexes.resize(self.indexes.len().max(entity.index_u32() as usize + 1), NO_RECORD);
        self.indexes[entity.index_u32() as usize] = index as u32;
        if self.records.len() <= index {
            self.records.resize_with(index + 1, || None);
            self.wholes.resize(index + 1, Bits::default());
            self.values.resize((index + 1) * self.component_count, Bits::default());
            self.changed_at.resize((index + 1) * self.component_count, 0);
        }
        self.values[index * self.component_count..][..self.component_count].fill(Bits::default());
        let framing = Bits::pack(|writer| {
            SlotNews::Filled.write(writer);
            id.write(writer);
            writer.varint(self.masks.public | PLACE_BIT, MASK_GROUP_BITS);
        });
        self.records[index] = Some(Record {
            entity,
            id,
            side: Side::of(id, None, None),
            cell,
            position,
            shown: position,
            is_hidden: false,
            seat: None,
            velocity_fine: IVec2::ZERO,
            strayed_at: self.tick,
            changed_at: self.tick,
            reshaped_at: self.tick,
            confided_at: 0,
            present_mask: 0,
            public_bits: framing.count() + self.places.course_bits(),
            all_bits: 0,
        });
        self.newcomers.push(entity);
        self.unseated.push((index as u32, None));
        self.stale_wholes.push(index as u32);
    }

    pub fn set_hidden(&mut self, entity: Entity, is_hidden: bool) {
        if let Some((index, _)) = self.find(entity)
            && let Some(record) = self.records[index as usize].as_mut().filter(|record| record.is_hidden != is_hidden)
        {
            record.is_hidden = is_hidden;
            self.unseated.push((index, record.seat.take().map(|seat| self.chunks.vacate(seat, self.tick))));
        }
    }

    /// Takes a component's value, leaving `value` to be reused. If the unit would be too large, withdraws the component and gives the size.
    pub fn set(&mut self, entity: Entity, component: usize, value: &mut Bits) -> Result<(), u32> {
        let Some((index, record)) = self.find(entity) else { return Ok(()) };
        let old = &self.values[index as usize * self.component_count + component];
        let unit_bytes = (record.all_bits - old.count() + value.count()).div_ceil(8);
        if unit_bytes > UNIT_BYTES_MAX {
            self.withdraw(entity, component);
            return Err(unit_bytes);
        }
        if old != value || record.present_mask & component_bit(component) == 0 {
            self.replace(index, component, Some(value));
        }
        Ok(())
    }

    pub fn withdraw(&mut self, entity: Entity, component: usize) {
        if let Some((index, record)) = self.find(entity)
            && record.present_mask & component_bit(component) != 0
        {
            self.replace(index, component, None);
        }
    }

    fn replace(&mut self, index: u32, component: usize, value: Option<&mut Bits>) {
        let record = self.records[index as usize].as_mut().expect("the caller found it");
        let (entry, bit) = (index as usize * self.component_count + component, component_bit(component));
        let is_removed = value.is_none();
        let old_bits = self.values[entry].count();
        std::mem::swap(&mut self.values[entry], value.unwrap_or(&mut Bits::default()));
        let resized = |bits: u32| bits - old_bits + self.values[entry].count();
        (self.changed_at[entry], record.changed_at) = (self.tick as u16, self.tick);
        record.all_bits = resized(record.all_bits);
        record.present_mask |= bit;
        if is_removed {
            record.present_mask &= !bit;
            record.reshaped_at = self.tick;
        }
        if self.masks.siding & bit != 0 {
            self.turncoats.push(record.entity);
        }
        if self.masks.team & bit != 0 {
            record.confided_at = self.tick;
            match record.present_mask & self.masks.team {
                0 => self.confiding.remove(&record.id),
                _ => self.confiding.insert(record.id, index),
            };
        }
        if self.masks.public & bit != 0 {
            record.public_bits = resized(record.public_bits);
            self.stale_wholes.push(index);
            let Some(seat) = record.seat else { return };
            self.chunks.touch(seat, self.tick);
            if is_removed || !self.chunks.resize(seat, record.public_bits) {
                record.seat = None;
                self.unseated.push((index, Some(self.chunks.vacate(seat, self.tick))));
            }
        }
    }

    /// Follows this tick's changes of side, once its components are in.
    pub fn update_sides(&mut self, world: &World) {
        while let Some(entity) = self.turncoats.pop() {
            let side = world.get_entity(entity).ok().and_then(Side::of_entity);
            if let Some(((index, _), side)) = self.find(entity).zip(side) {
                self.records[index as usize].iter_mut().for_each(|record| record.side = side);
            }
        }
    }

    /// Ends a tick's changes: packs the units that they touched, and gives every unit a place in a chunk.
    pub fn finish_tick(&mut self) {
        self.newcomers.clear();
        self.stale_wholes.sort_unstable();
        self.stale_wholes.dedup();
        for index in self.stale_wholes.drain(..).map(|index| index as usize) {
            let Some(record) = &self.records[index] else { continue };
            self.wholes[index].repack(&mut self.scratch, |writer| {
                record.id.write(writer);
                let values = &self.values[index * self.component_count..];
                write_values(values, record.present_mask & self.masks.public | PLACE_BIT, writer);
            });
        }
        for (index, origin) in self.unseated.drain(..) {
            let Some(record @ Record { seat: None, .. }) = &mut self.records[index as usize] else { continue };
            // Even a hidden unit's player sees from its cell.
            let cell_index = self.chunks.centre_index(record.cell, self.tick);
            // One that has lost a component has to be sent whole.
            let (origin, unit) = (origin.filter(|_| record.reshaped_at < self.tick), (index, record.public_bits));
            record.seat = (!record.is_hidden).then(|| self.chunks.seat(cell_index, unit, origin, self.tick));
        }
        for &index in self.confiding.values() {
            let Record { cell, side, .. } = self.records[index as usize].as_ref().expect("it has not been removed");
            self.chunks.spread(*cell, self.tick, |news| news.confiding.push((*side, index)));
        }
        self.chunks.drop_idle_parts(self.tick);
    }

    /// Writes what everyone may know of a unit: all of it, or what changed after `baseline`.
    #[inline]
    pub fn write_public(&self, index: u32, baseline: Option<Tick>, writer: &mut BitWriter) {
        let (record, mask) = (self.record(index), self.public_mask(index, baseline));
        match baseline {
            Some(_) => write_values(self.values_of(index), mask, writer),
            None => writer.append(&self.wholes[index as usize]),
        }
        if mask & PLACE_BIT != 0 {
            let striding = record.velocity_fine.cmpne(IVec2::ZERO);
            self.places.write_course(record.cell, record.shown.cm(), striding, writer);
        }
    }

    /// Writes everything about a unit for its owner, who can then predict it from this alone.
    #[inline]
    pub fn write_own(&self, index: u32, baseline: Option<Tick>, writer: &mut BitWriter) {
        let record = self.record(index);
        baseline.is_none_or(|baseline| baseline < record.reshaped_at).then_some(record.id).write(writer);
        write_values(self.values_of(index), self.own_mask(index, baseline), writer);
        self.places.write_exact(record.cell, record.position, writer);
    }

    /// Writes all of a unit's components for its team.
    pub fn write_for_team(&self, index: u32, writer: &mut BitWriter) {
        write_values(self.values_of(index), self.record(index).present_mask & self.masks.team, writer);
    }

    /// What their values take.
    pub fn team_bytes(&self, index: u32) -> usize {
        let components = components_in(self.record(index).present_mask & self.masks.team);
        components.map(|component| self.values_of(index)[component].count() as usize).sum::<usize>().div_ceil(8)
    }

    /// What everyone who has `baseline` is to be told of a unit.
    #[inline]
    pub fn public_mask(&self, index: u32, baseline: Option<Tick>) -> u64 {
        let record = self.record(index);
        let Some(baseline) = baseline else { return record.present_mask & self.masks.public | PLACE_BIT };
        self.changed_mask(index, baseline) & self.masks.public
            | if record.strayed_at > baseline { PLACE_BIT } else { 0 }
    }

    /// The components that an owner who has `baseline` is to be told of.
    #[inline]
    pub fn own_mask(&self, index: u32, baseline: Option<Tick>) -> u64 {
        let record = self.record(index);
        let baseline = baseline.filter(|&baseline| baseline >= record.reshaped_at);
        baseline.map_or(record.present_mask, |baseline| self.changed_mask(index, baseline))
    }

    #[inline]
    pub fn values_of(&self, index: u32) -> &[Bits] {
        &self.values[index as usize * self.component_count..]
    }

    /// The components that a unit has, and that changed after a baseline.
    #[inline]
    fn changed_mask(&self, index: u32, baseline: Tick) -> u64 {
        let record = self.record(index);
        if record.changed_at <= baseline {
            return 0;
        }
        let changed_at = self.changed_at[index as usize * self.component_count..][..self.component_count].iter();
        let is_new = |tick: u16| u64::from((self.tick as u16).wrapping_sub(tick)) < self.tick - baseline;
        changed_at.rfold(0, |mask, &tick| (mask | u64::from(is_new(tick))) << 1) & record.present_mask
    }
}

#[inline]
fn write_values(values: &[Bits], mask: u64, writer: &mut BitWriter) {
    writer.varint(mask, MASK_GROUP_BITS);
    components_in(mask).for_each(|component| writer.append(&values[component]));
}
