//! Components that are in no chunk and not in the owner's part: those of allies for their team, and the private ones of
//! a character whose player steers another unit. Each viewer is sent them when they change.

use std::cmp::Reverse;

use smallvec::SmallVec;
use tickwright_sim::{Tick, UnitId};

use super::{
    receipts::{Flight, Receipt},
    roll::Roll,
};
use crate::wire::{BitWriter, MASK_GROUP_BITS, Packed};

/// With the header and the owner's part. Any further entries wait until there is room.
const FIRST_PART_BYTES_MAX: usize = 1100;
/// Past this, the rest take turns, which leaves room for events.
const BYTES_PER_TICK_MAX: usize = 400;
/// For a unit's id and its mask.
const ENTRY_BYTES_MAX: usize = 24;

/// The units whose components one viewer has been sent in this way, in order of id.
#[derive(Default)]
pub(super) struct Confidants(Vec<Confidant>);

struct Confidant {
    unit: UnitId,
    /// Absent once the viewer may no longer know, until it has confirmed that.
    record: Option<u32>,
    /// Whether it is the viewer's own character, and not just an ally.
    is_character: bool,
    seen_at: Tick,
    changed_at: Tick,
    receipt: Receipt,
}

impl Confidants {
    /// `allies` are the records in view that have components for the team. `start_bytes` is where the datagram began.
    #[inline]
    pub fn write(
        &mut self,
        (allies, character): (impl Iterator<Item = u32>, Option<u32>),
        (roll, flight): (&Roll, &Flight),
        start_bytes: usize,
        writer: &mut BitWriter,
    ) {
        for index in allies.filter(|&index| Some(index) != character) {
            self.see(index, false, roll.confiding[&roll.record(index).id].1 == roll.tick, roll);
        }
        if let Some(index) = character {
            self.see(index, true, roll.has_just_changed(index, roll.masks.character), roll);
        }
        if !self.0.is_empty() {
            self.write_owed(roll, flight, start_bytes, writer);
        }
        writer.flag(false);
    }

    fn see(&mut self, index: u32, is_character: bool, has_changed: bool, roll: &Roll) {
        let (unit, tick) = (roll.record(index).id, roll.tick);
        let place = self.0.binary_search_by_key(&unit, |known| known.unit).unwrap_or_else(|place| {
            let receipt = Receipt::default();
            self.0.insert(
                place,
                Confidant { unit, record: None, is_character, seen_at: tick, changed_at: tick, receipt },
            );
            place
        });
        let known = &mut self.0[place];
        if has_changed || known.record.is_none() || known.is_character != is_character {
            known.changed_at = tick;
        }
        (known.record, known.is_character, known.seen_at) = (Some(index), is_character, tick);
    }

    fn write_owed(&mut self, roll: &Roll, flight: &Flight, start_bytes: usize, writer: &mut BitWriter) {
        let is_owed = |known: &mut Confidant| known.receipt.baseline(flight) < Some(known.changed_at);
        self.0.retain_mut(|known| {
            if known.seen_at != roll.tick && known.record.take().is_some() {
                (known.is_character, known.changed_at) = (false, roll.tick);
            }
            known.record.is_some() || is_owed(known)
        });
        let mut owed: SmallVec<[_; 16]> = self.0.iter_mut().filter_map(|it| is_owed(it).then_some(it)).collect();
        owed.sort_by_key(|known| Reverse(known.receipt.datagrams_missed(flight)));
        let end_bytes = writer.byte_count() + BYTES_PER_TICK_MAX;
        for known in owed {
            let mask = if known.is_character { roll.masks.character } else { roll.masks.team };
            let bytes = ENTRY_BYTES_MAX + known.record.map_or(0, |index| roll.bytes_of(index, mask));
            if writer.byte_count() > end_bytes || writer.byte_count() - start_bytes + bytes > FIRST_PART_BYTES_MAX {
                continue;
            }
            writer.flag(true);
            known.unit.write(writer);
            writer.flag(known.is_character);
            match known.record {
                Some(index) => roll.write_all_of(index, mask, writer),
                None => writer.varint(0, MASK_GROUP_BITS),
            }
            known.receipt.note(flight.last_sent());
        }
    }
}
