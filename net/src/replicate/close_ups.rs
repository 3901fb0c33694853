//! The units close to a viewer whose chunks have to take turns. They are sent in every tick, from any chunk.
//!
//! A close-up holds what has changed in the last few ticks, so it needs no baseline and is the same for everyone. Those
//! around a cell are encoded row by row, and a viewer copies a range of each row.

use std::ops::Range;

use glam::IVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::units::{Record, ReplicatedUnits};
use crate::wire::{BitWriter, CLOSE_UP_TICKS, Packed};

/// How far close-ups reach.
pub(super) const NEAR_CM: i32 = 500;
const ROW_CM: i32 = 100;
/// In a crowd whose close-ups would take more than this, they reach less far.
const BYTES_MAX: usize = 800;

/// This tick's close-ups.
#[derive(Default)]
pub(super) struct CloseUps {
    /// The range of `entries` for each cell that has been encoded.
    by_cell: FxHashMap<u32, Range<usize>>,
    entries: Vec<Entry>,
    bytes: Vec<u8>,
}

struct Entry {
    key: i64,
    record: u32,
    start: u32,
    end: u32,
}

impl CloseUps {
    pub fn clear(&mut self) {
        self.by_cell.clear();
        self.entries.clear();
        self.bytes.clear();
    }

    /// How many units are close to a viewer of a cell, and their bytes.
    pub fn around(
        &mut self,
        units: &ReplicatedUnits,
        centre_index: u32,
        at_cm: IVec2,
    ) -> (usize, SmallVec<[&[u8]; 12]>) {
        let listed = self.by_cell.get(&centre_index).cloned().unwrap_or_else(|| self.encode(units, centre_index));
        let entries = &self.entries[listed];
        let bytes = &self.bytes;
        let within = |reach_cm: i32| {
            let rows = (at_cm.y - reach_cm).div_euclid(ROW_CM)..=(at_cm.y + reach_cm).div_euclid(ROW_CM);
            let mut count = 0;
            let mut byte_count = 0;
            let mut pieces = SmallVec::new();
            for row in rows {
                let away_cm = at_cm.y - at_cm.y.clamp(row * ROW_CM, (row + 1) * ROW_CM);
                let half_cm = (reach_cm.pow(2) - away_cm.pow(2)).isqrt() + 1;
                let place = |x_cm| entries.partition_point(|entry| entry.key < sort_key(row, x_cm));
                let in_row = &entries[place(at_cm.x - half_cm)..place(at_cm.x + half_cm)];
                if let (Some(first), Some(last)) = (in_row.first(), in_row.last()) {
                    count += in_row.len();
                    byte_count += (last.end - first.start) as usize;
                    if byte_count > BYTES_MAX {
                        return None;
                    }
                    pieces.push(&bytes[first.start as usize..last.end as usize]);
                }
            }
            Some((count, pieces))
        };
        (1..=NEAR_CM / ROW_CM).rev().find_map(|rows| within(rows * ROW_CM)).unwrap_or_default()
    }

    fn encode(&mut self, units: &ReplicatedUnits, centre_index: u32) -> Range<usize> {
        let chunks = &units.chunks;
        let grid = &units.places.grid;
        let first = self.entries.len();
        let centre = &chunks.cells[centre_index as usize];
        let since = units.tick.saturating_sub(CLOSE_UP_TICKS);
        let least_cm = grid.corner_cm(centre.cell) - NEAR_CM;
        let parts = centre.in_view.iter().flat_map(|&cell| &chunks.cells[cell as usize].parts);
        for record in parts.flat_map(|&chunk| &chunks.all[chunk as usize].slots).filter_map(|slot| slot.record) {
            let &Record { ref motion, component_removed_at, .. } = units.record(record);
            let at_cm = motion.shown().cm();
            let span_cm = grid.span_cm() + 2 * NEAR_CM;
            if component_removed_at <= since && (at_cm - least_cm).as_uvec2().max_element() <= span_cm.unsigned_abs() {
                self.entries.push(Entry {
                    key: sort_key(at_cm.y.div_euclid(ROW_CM), at_cm.x),
                    record,
                    start: 0,
                    end: 0,
                });
            }
        }
        self.entries[first..].sort_unstable_by_key(|entry| entry.key);
        for entry in &mut self.entries[first..] {
            entry.start = self.bytes.len() as u32;
            let record = units.record(entry.record);
            let mut writer = BitWriter::new(&mut self.bytes);
            units.places.write_cell(record.cell, &mut writer);
            record.id.write(&mut writer);
            units.write_public(entry.record, units.public_mask(entry.record, Some(since)), Some(since), &mut writer);
            drop(writer);
            entry.end = self.bytes.len() as u32;
        }
        self.by_cell.insert(centre_index, first..self.entries.len());
        first..self.entries.len()
    }
}

/// Orders by row and then by x. One integer compares faster than a pair.
#[inline]
fn sort_key(row: i32, x_cm: i32) -> i64 {
    (i64::from(row) << 32) + i64::from(x_cm)
}
