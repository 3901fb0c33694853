//! Each unit's components, packed, and when each last changed.
//!
//! Encoding visits units in the order of the map, so each cache line that it reads is a miss. Most values take
//! a few bytes, and those that change most share a unit's first line.

use slab::Slab;

use super::change_ticks::ChangeTicks;
use crate::wire::{BitWriter, Bits, MASK_GROUP_BITS, bits_of, components_in};
use tickwright_sim::Tick;

const ENTRIES_PER_LINE: usize = ChangeTicks::COUNT;

pub(super) struct Values {
    lines_per_unit: usize,
    lines: Vec<Line>,
    long_values: Slab<Bits>,
}

/// The fields of several [`Entry`]s, and when each changed.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line {
    changed_at: ChangeTicks,
    bit_counts: [u16; ENTRIES_PER_LINE],
    words: [u32; ENTRIES_PER_LINE],
}

/// One component's packed value.
#[derive(Clone, Copy)]
struct Entry {
    bit_count: u16,
    /// The bits or, if there are too many, their key in `long_values`.
    word: u32,
}

impl Line {
    #[inline]
    fn entry(&self, index: usize) -> Entry {
        Entry { bit_count: self.bit_counts[index], word: self.words[index] }
    }
}

impl Entry {
    fn long_key(self) -> Option<usize> {
        (u32::from(self.bit_count) > u32::BITS).then_some(self.word as usize)
    }
}

/// The bit that stands for a component's line, among a unit's.
pub(super) fn line_bit(component: usize) -> u8 {
    1 << (component / ENTRIES_PER_LINE)
}

impl Values {
    pub fn new(component_count: usize) -> Self {
        Self { lines_per_unit: component_count.div_ceil(ENTRIES_PER_LINE), lines: Vec::new(), long_values: Slab::new() }
    }

    /// Makes room for a new unit, and frees the values of any earlier unit at that index.
    pub fn begin(&mut self, unit: u32) {
        let start = unit as usize * self.lines_per_unit;
        self.lines.resize(self.lines.len().max(start + self.lines_per_unit), Line::default());
        for line in self.lines[start..][..self.lines_per_unit].iter_mut().map(std::mem::take) {
            for key in (0..ENTRIES_PER_LINE).filter_map(|index| line.entry(index).long_key()) {
                self.long_values.remove(key);
            }
        }
    }

    #[inline]
    fn line(&self, unit: u32, index: usize) -> &Line {
        &self.lines[unit as usize * self.lines_per_unit + index]
    }

    #[inline]
    fn entry(&self, unit: u32, component: usize) -> Entry {
        self.line(unit, component / ENTRIES_PER_LINE).entry(component % ENTRIES_PER_LINE)
    }

    /// The total size of the values that a mask names.
    pub fn bit_count(&self, unit: u32, mask: u64) -> u32 {
        components_in(mask).map(|component| u32::from(self.entry(unit, component).bit_count)).sum()
    }

    pub fn holds(&self, unit: u32, component: usize, value: &Bits) -> bool {
        let entry = self.entry(unit, component);
        u32::from(entry.bit_count) == value.count()
            && entry.long_key().map_or(entry.word == value.first_word(), |key| self.long_values[key] == *value)
    }

    pub fn copy(&self, unit: u32, component: usize) -> Bits {
        Bits::pack(|writer| self.write_entry(self.entry(unit, component), writer))
    }

    /// Stores a value, and leaves `value` as a buffer to reuse.
    pub fn set(&mut self, unit: u32, component: usize, value: &mut Bits, tick: Tick) {
        let line = &mut self.lines[unit as usize * self.lines_per_unit + component / ENTRIES_PER_LINE];
        let index = component % ENTRIES_PER_LINE;
        let spare = line.entry(index).long_key().map(|key| self.long_values.remove(key));
        line.changed_at.set(index, tick);
        line.bit_counts[index] = value.count() as u16;
        line.words[index] = match line.entry(index).long_key() {
            Some(_) => self.long_values.insert(std::mem::replace(value, spare.unwrap_or_default())) as u32,
            None => value.first_word(),
        };
    }

    /// A mask of the components on these lines that changed after `baseline`.
    #[inline]
    pub fn changed(&self, unit: u32, line_bits: u8, baseline: Tick, tick: Tick) -> u64 {
        let mut mask = 0;
        for index in bits_of(line_bits.into()) {
            mask |= self.line(unit, index).changed_at.after(baseline, tick) << (index * ENTRIES_PER_LINE + 1);
        }
        mask
    }

    /// Reads a little of each of these lines. The result means nothing.
    #[inline]
    pub fn prefetch(&self, unit: u32, line_bits: u8) -> u64 {
        bits_of(line_bits.into()).map(|index| u64::from(self.line(unit, index).words[0])).sum()
    }

    /// Writes a mask, and the values that it names.
    #[inline(always)]
    pub fn write(&self, unit: u32, mask: u64, writer: &mut BitWriter) {
        writer.varint(mask, MASK_GROUP_BITS);
        for component in components_in(mask) {
            self.write_entry(self.entry(unit, component), writer);
        }
    }

    #[inline(always)]
    fn write_entry(&self, entry: Entry, writer: &mut BitWriter) {
        match entry.long_key() {
            Some(key) => self.write_long(key, writer),
            None => writer.bits(entry.word, entry.bit_count.into()),
        }
    }

    /// Kept out of line, so that the common case stays small enough to inline.
    #[inline(never)]
    fn write_long(&self, key: usize, writer: &mut BitWriter) {
        writer.append(&self.long_values[key]);
    }
}
