//! Each unit's components, packed, and when each last changed.
//!
//! Encoding visits units in the order of the map, so every cache line that it needs of one is a miss. Most values take
//! a few bytes, and those that change most share a unit's first line.

use slab::Slab;

use crate::wire::{BitWriter, Bits, MASK_GROUP_BITS, bits_of, components_in};
use tickwright_sim::Tick;

const ENTRIES_PER_LINE: usize = 8;

pub(super) struct Values {
    lines_per_unit: usize,
    lines: Vec<Line>,
    long_values: Slab<Bits>,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([Entry; ENTRIES_PER_LINE]);

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The low bits of a tick. Once in their period an old change passes for new, and is merely sent again.
    changed_at: u16,
    bit_count: u16,
    /// The bits or, if there are too many, their key in `long_values`.
    word: u32,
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

    /// Makes room for a unit with no values, in place of any that had the index.
    pub fn begin(&mut self, unit: u32) {
        let start = unit as usize * self.lines_per_unit;
        self.lines.resize(self.lines.len().max(start + self.lines_per_unit), Line::default());
        let entries = self.lines[start..][..self.lines_per_unit].iter_mut().flat_map(|line| std::mem::take(line).0);
        entries.filter_map(Entry::long_key).for_each(|key| drop(self.long_values.remove(key)));
    }

    #[inline]
    fn lines_of(&self, unit: u32) -> &[Line] {
        &self.lines[unit as usize * self.lines_per_unit..][..self.lines_per_unit]
    }

    #[inline]
    fn entry(&self, unit: u32, component: usize) -> Entry {
        self.lines_of(unit)[component / ENTRIES_PER_LINE].0[component % ENTRIES_PER_LINE]
    }

    /// What the values that a mask names take together.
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

    /// Takes a value, and leaves `value` to be reused.
    pub fn set(&mut self, unit: u32, component: usize, value: &mut Bits, tick: Tick) {
        let line = &mut self.lines[unit as usize * self.lines_per_unit + component / ENTRIES_PER_LINE];
        let entry = &mut line.0[component % ENTRIES_PER_LINE];
        let spare = entry.long_key().map(|key| self.long_values.remove(key));
        *entry = Entry { changed_at: tick as u16, bit_count: value.count() as u16, word: value.first_word() };
        if entry.long_key().is_some() {
            entry.word = self.long_values.insert(std::mem::replace(value, spare.unwrap_or_default())) as u32;
        }
    }

    /// A mask of the components on these lines that changed after `baseline`.
    #[inline]
    pub fn changed(&self, unit: u32, line_bits: u8, baseline: Tick, tick: Tick) -> u64 {
        let is_new = |entry: &Entry| u64::from((tick as u16).wrapping_sub(entry.changed_at)) < tick - baseline;
        let of_line = |Line(entries): &Line| entries.iter().rfold(0, |mask, it| (mask | u64::from(is_new(it))) << 1);
        let lines = self.lines_of(unit);
        bits_of(line_bits.into()).fold(0, |mask, line| mask | of_line(&lines[line]) << (line * ENTRIES_PER_LINE))
    }

    /// Writes a mask, and the values that it names.
    #[inline]
    pub fn write(&self, unit: u32, mask: u64, writer: &mut BitWriter) {
        writer.varint(mask, MASK_GROUP_BITS);
        components_in(mask).for_each(|component| self.write_entry(self.entry(unit, component), writer));
    }

    #[inline]
    fn write_entry(&self, entry: Entry, writer: &mut BitWriter) {
        match entry.long_key() {
            Some(key) => writer.append(&self.long_values[key]),
            None => writer.bits(entry.word, entry.bit_count.into()),
        }
    }
}
