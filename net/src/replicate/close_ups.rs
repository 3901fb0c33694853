//! The units close to a viewer whose chunks have to take turns. They are sent in every tick, whatever chunks they are in.
//!
//! A close-up holds what has changed in the last few ticks, so it needs no baseline and is the same for everyone. Those
//! around a cell are encoded row by row, and a viewer copies a stretch of each row.

use std::ops::Range;

use glam::IVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::roll::{Record, Roll};
use crate::wire::{BitWriter, CLOSE_UP_TICKS, Packed};

/// How far close-ups reach.
pub(super) const NEAR_CM: i32 = 500;
const ROW_CM: i32 = 100;
/// In a press that would take more, they reach less far.
const BYTES_MAX: usize = 800;

/// This tick's.
#[derive(Default)]
pub(super) struct CloseUps {
    /// By the index of a cell that has been asked about: its stretch of `units`.
    by_cell: FxHashMap<u32, Range<usize>>,
    units: Vec<Entry>,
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
        self.units.clear();
        self.bytes.clear();
    }

    /// How many units are close to a viewer of a cell, and their bytes.
    pub fn around(&mut self, roll: &Roll, centre_index: u32, at_cm: IVec2) -> (usize, SmallVec<[&[u8]; 12]>) {
        let listed = self.by_cell.get(&centre_index).cloned().unwrap_or_else(|| self.encode(roll, centre_index));
        let (units, bytes) = (&self.units[listed], &self.bytes);
        let within = |reach_cm: i32| {
            let rows = (at_cm.y - reach_cm).div_euclid(ROW_CM)..=(at_cm.y + reach_cm).div_euclid(ROW_CM);
            let mut count = 0;
            let mut byte_count = 0;
            let mut pieces = SmallVec::new();
            for row in rows {
                let away_cm = at_cm.y - at_cm.y.clamp(row * ROW_CM, (row + 1) * ROW_CM);
                let half_cm = (reach_cm.pow(2) - away_cm.pow(2)).isqrt() + 1;
                let place = |x_cm| units.partition_point(|unit| unit.key < sort_key(row, x_cm));
                let stretch = &units[place(at_cm.x - half_cm)..place(at_cm.x + half_cm)];
                if let (Some(first), Some(last)) = (stretch.first(), stretch.last()) {
                    count += stretch.len();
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

    fn encode(&mut self, roll: &Roll, centre_index: u32) -> Range<usize> {
        let (chunks, grid, first) = (&roll.chunks, &roll.places.grid, self.units.len());
        let (centre, since) = (&chunks.cells[centre_index as usize], roll.tick.saturating_sub(CLOSE_UP_TICKS));
        let least_cm = grid.corner_cm(centre.cell) - NEAR_CM;
        let parts = centre.in_view.iter().flat_map(|&cell| &chunks.cells[cell as usize].parts);
        for record in parts.flat_map(|&chunk| &chunks.all[chunk as usize].slots).filter_map(|slot| slot.record) {
            let &Record { position, reshaped_at, .. } = roll.record(record);
            let (at_cm, span_cm) = (position.cm(), grid.span_cm() + 2 * NEAR_CM);
            if reshaped_at <= since && (at_cm - least_cm).as_uvec2().max_element() <= span_cm.unsigned_abs() {
                self.units.push(Entry { key: sort_key(at_cm.y.div_euclid(ROW_CM), at_cm.x), record, start: 0, end: 0 });
            }
        }
        self.units[first..].sort_unstable_by_key(|unit| unit.key);
        for unit in &mut self.units[first..] {
            unit.start = self.bytes.len() as u32;
            let (record, mut writer) = (roll.record(unit.record), BitWriter::new(&mut self.bytes));
            roll.places.write_cell(record.cell, &mut writer);
            record.id.write(&mut writer);
            roll.write_public(unit.record, Some(since), &mut writer);
            drop(writer);
            unit.end = self.bytes.len() as u32;
        }
        self.by_cell.insert(centre_index, first..self.units.len());
        first..self.units.len()
    }
}

/// Orders by row and then by x. One integer compares faster than a pair.
#[inline]
fn sort_key(row: i32, x_cm: i32) -> i64 {
    (i64::from(row) << 32) + i64::from(x_cm)
}
