//! Components that travel outside the chunks and the owner's part: allies' team components, and the private ones of
//! a character whose player steers another unit. Each viewer is sent them when they change.

use std::cmp::Reverse;

use smallvec::SmallVec;
use tickwright_sim::{Tick, UnitId};

use super::{
    receipts::{Receipt, SentDatagrams},
    units::ReplicatedUnits,
};
use crate::wire::{BitWriter, MASK_GROUP_BITS, Packed};

/// The limit for the header, the owner's part and these entries together. Further entries wait.
const FIRST_PART_BYTES_MAX: usize = 1100;
/// Past this, the remaining entries take turns, which leaves room for events.
const BYTES_PER_TICK_MAX: usize = 400;
/// The most that a unit's id and mask take.
const ENTRY_BYTES_MAX: usize = 24;

/// The units whose components one viewer has been sent in this way, in order of id.
#[derive(Default)]
pub(super) struct TeamComponents(Vec<Entry>);

struct Entry {
    unit: UnitId,
    /// `None` once the viewer may no longer see the components. The entry stays until the client confirms that.
    record: Option<u32>,
    /// Whether it is the viewer's own character, and not just an ally.
    is_character: bool,
    seen_at: Tick,
    changed_at: Tick,
    receipt: Receipt,
}

impl TeamComponents {
    /// `allies` are the records in view that have components for the team. `start_bytes` is where the datagram began.
    #[inline]
    pub fn write(
        &mut self,
        (allies, character): (impl Iterator<Item = u32>, Option<u32>),
        (units, datagrams): (&ReplicatedUnits, &SentDatagrams),
        start_bytes: usize,
        writer: &mut BitWriter,
    ) {
        for index in allies.filter(|&index| Some(index) != character) {
            self.track(index, false, units.with_team_components[&units.record(index).id].1 == units.tick, units);
        }
        if let Some(index) = character {
            self.track(index, true, units.has_just_changed(index, units.masks.character), units);
        }
        if !self.0.is_empty() {
            self.write_unconfirmed(units, datagrams, start_bytes, writer);
        }
        writer.flag(false);
    }

    fn track(&mut self, index: u32, is_character: bool, has_changed: bool, units: &ReplicatedUnits) {
        let unit = units.record(index).id;
        let tick = units.tick;
        let place = self.0.binary_search_by_key(&unit, |entry| entry.unit).unwrap_or_else(|place| {
            let receipt = Receipt::default();
            self.0.insert(place, Entry { unit, record: None, is_character, seen_at: tick, changed_at: tick, receipt });
            place
        });
        let entry = &mut self.0[place];
        if has_changed || entry.record.is_none() || entry.is_character != is_character {
            entry.changed_at = tick;
        }
        entry.record = Some(index);
        entry.is_character = is_character;
        entry.seen_at = tick;
    }

    fn write_unconfirmed(
        &mut self,
        units: &ReplicatedUnits,
        datagrams: &SentDatagrams,
        start_bytes: usize,
        writer: &mut BitWriter,
    ) {
        let is_unconfirmed = |entry: &mut Entry| entry.receipt.baseline(datagrams) < Some(entry.changed_at);
        self.0.retain_mut(|entry| {
            if entry.seen_at != units.tick && entry.record.take().is_some() {
                entry.is_character = false;
                entry.changed_at = units.tick;
            }
            entry.record.is_some() || is_unconfirmed(entry)
        });
        let mut unconfirmed: SmallVec<[_; 16]> =
            self.0.iter_mut().filter_map(|it| is_unconfirmed(it).then_some(it)).collect();
        unconfirmed.sort_by_key(|entry| Reverse(entry.receipt.datagrams_missed(datagrams)));
        let end_bytes = writer.byte_count() + BYTES_PER_TICK_MAX;
        for entry in unconfirmed {
            let mask = if entry.is_character { units.masks.character } else { units.masks.team };
            let bytes = ENTRY_BYTES_MAX + entry.record.map_or(0, |index| units.bytes_of(index, mask));
            if writer.byte_count() > end_bytes || writer.byte_count() - start_bytes + bytes > FIRST_PART_BYTES_MAX {
                continue;
            }
            writer.flag(true);
            entry.unit.write(writer);
            writer.flag(entry.is_character);
            match entry.record {
                Some(index) => units.write_all_of(index, mask, writer),
                None => writer.varint(0, MASK_GROUP_BITS),
            }
            entry.receipt.note(datagrams.last_sent());
        }
    }
}
