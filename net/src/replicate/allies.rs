//! Hidden units are in no chunk. Each viewer is sent those of its own side, beside the owner's part.

use bevy_ecs::entity::Entity;
use smallvec::SmallVec;
use tickwright_sim::{Cell, Side, Tick, UnitId};

use super::roll::Roll;
use crate::wire::{BitWriter, Packed, write_cell};

/// With the header and the owner's part. Any further allies are left out until there is room.
const FIRST_PART_BYTES_MAX: usize = 1000;

/// The hidden units that one viewer is being sent, each with the tick since which it has been, without a gap.
#[derive(Default)]
pub(super) struct Allies(SmallVec<[(UnitId, Tick); 1]>);

impl Allies {
    /// `start_bytes` is the writer's count where the datagram began.
    pub fn write(
        &mut self,
        hidden: &[(Side, UnitId, Entity)],
        roll: &Roll,
        (centre, baseline): (Cell, Option<Tick>),
        start_bytes: usize,
        writer: &mut BitWriter,
    ) {
        let mut listed = SmallVec::<[(UnitId, Tick); 16]>::new();
        for (index, record) in hidden.iter().filter_map(|&(.., entity)| roll.find(entity)) {
            let end_bytes = writer.byte_count() - start_bytes + record.public_bits as usize / 8;
            if !roll.places.grid.sees(centre, record.cell) || end_bytes > FIRST_PART_BYTES_MAX {
                continue;
            }
            let since = self.0.iter().find(|(unit, _)| *unit == record.id).map_or(roll.tick, |(_, since)| *since);
            let baseline = baseline.filter(|&baseline| baseline >= since.max(record.reshaped_at));
            writer.flag(true);
            write_cell(record.cell, writer);
            baseline.map(|_| record.id).write(writer);
            roll.write_public(index, baseline, writer);
            listed.push((record.id, since));
        }
        writer.flag(false);
        self.0.clear();
        self.0.extend(listed);
    }
}
