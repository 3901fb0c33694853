//! Hidden units are in no chunk. Each viewer is sent those of its own side, beside the owner's part.

use tickwright_sim::{Tick, UnitId};

use super::roll::Roll;
use crate::wire::{BitWriter, Packed};

/// With the header and the owner's part. Any further allies are left out until there is room.
pub(super) const FIRST_PART_BYTES_MAX: usize = 1000;

/// The hidden units that one viewer is being sent, each with the tick since which it has been, without a gap.
#[derive(Default)]
pub(super) struct Allies(Vec<(UnitId, Tick)>);

impl Allies {
    /// Lists the units of these records. `start_bytes` is the writer's count where the datagram began.
    #[inline]
    pub fn write(
        &mut self,
        records: impl Iterator<Item = u32>,
        roll: &Roll,
        baseline: Option<Tick>,
        start_bytes: usize,
        writer: &mut BitWriter,
    ) {
        let earlier_count = self.0.len();
        for index in records {
            let record = roll.record(index);
            if writer.byte_count() - start_bytes + record.public_bits as usize / 8 > FIRST_PART_BYTES_MAX {
                continue;
            }
            let since = self.0.iter().find(|(unit, _)| *unit == record.id).map_or(roll.tick, |(_, since)| *since);
            let baseline = baseline.filter(|&baseline| baseline >= since.max(record.reshaped_at));
            writer.flag(true);
            roll.places.write_cell(record.cell, writer);
            baseline.map(|_| record.id).write(writer);
            roll.write_public(index, baseline, writer);
            self.0.push((record.id, since));
        }
        writer.flag(false);
        if earlier_count > 0 {
            self.0.drain(..earlier_count);
        }
    }
}
