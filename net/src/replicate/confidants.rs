//! Components for the team are in no chunk. Each viewer is sent those of the allies in view, when they change.

use std::cmp::Reverse;

use smallvec::SmallVec;
use tickwright_sim::{Tick, UnitId};

use super::{
    allies::FIRST_PART_BYTES_MAX,
    receipts::{Flight, Receipt},
    roll::Roll,
};
use crate::wire::{BitWriter, MASK_GROUP_BITS, Packed};

/// Past this, the rest take turns, which leaves room for events.
const BYTES_PER_TICK_MAX: usize = 400;
/// For a unit's id and its mask.
const ENTRY_BYTES_MAX: usize = 24;

/// The allies whose team components one viewer has been sent, in order of id.
#[derive(Default)]
pub(super) struct Confidants(Vec<Confidant>);

struct Confidant {
    unit: UnitId,
    /// Absent once the viewer may no longer know, until it has confirmed that.
    record: Option<u32>,
    seen_at: Tick,
    changed_at: Tick,
    receipt: Receipt,
}

impl Confidants {
    /// `records` are the allies in view that have such components. `start_bytes` is where the datagram began.
    #[inline]
    pub fn write(
        &mut self,
        records: impl Iterator<Item = u32>,
        (roll, flight): (&Roll, &Flight),
        start_bytes: usize,
        writer: &mut BitWriter,
    ) {
        records.for_each(|index| self.see(index, roll));
        if !self.0.is_empty() {
            self.write_owed(roll, flight, start_bytes, writer);
        }
        writer.flag(false);
    }

    fn see(&mut self, index: u32, roll: &Roll) {
        let (record, tick) = (roll.record(index), roll.tick);
        let place = self.0.binary_search_by_key(&record.id, |known| known.unit).unwrap_or_else(|place| {
            let receipt = Receipt::default();
            self.0.insert(place, Confidant { unit: record.id, record: None, seen_at: tick, changed_at: tick, receipt });
            place
        });
        let known = &mut self.0[place];
        known.changed_at =
            if known.record.is_some() { known.changed_at.max(roll.confiding[&record.id].1) } else { tick };
        (known.record, known.seen_at) = (Some(index), tick);
    }

    fn write_owed(&mut self, roll: &Roll, flight: &Flight, start_bytes: usize, writer: &mut BitWriter) {
        let is_owed = |known: &mut Confidant| known.receipt.baseline(flight) < Some(known.changed_at);
        self.0.retain_mut(|known| {
            if known.seen_at != roll.tick && known.record.take().is_some() {
                known.changed_at = roll.tick;
            }
            known.record.is_some() || is_owed(known)
        });
        let mut owed: SmallVec<[_; 16]> = self.0.iter_mut().filter_map(|it| is_owed(it).then_some(it)).collect();
        owed.sort_by_key(|known| Reverse(known.receipt.datagrams_missed(flight)));
        let end_bytes = writer.byte_count() + BYTES_PER_TICK_MAX;
        for known in owed {
            let bytes = ENTRY_BYTES_MAX + known.record.map_or(0, |index| roll.team_bytes(index));
            if writer.byte_count() > end_bytes || writer.byte_count() - start_bytes + bytes > FIRST_PART_BYTES_MAX {
                continue;
            }
            writer.flag(true);
            known.unit.write(writer);
            match known.record {
                Some(index) => roll.write_for_team(index, writer),
                None => writer.varint(0, MASK_GROUP_BITS),
            }
            known.receipt.note(flight.last_sent());
        }
    }
}
