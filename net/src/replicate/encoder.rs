//! Encodes each chunk once for each baseline in use, so that a viewer only copies bytes.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tickwright_sim::Tick;

use super::{close_ups::CloseUps, units::ReplicatedUnits};
use crate::wire::{BitWriter, SLOT_COUNT_BITS, Section, SectionContent, SlotNews, bits_of};

/// A viewer with an older baseline gets the whole chunk, which bounds how many encodings a chunk can need.
const BASELINE_AGE_S_MAX: u64 = 2;
/// Stands for the age of the baseline when there is none.
const WHOLE: u16 = 0;

/// The encodings of one space in one tick. Spaces that tick on one thread share it, which keeps it in the CPU cache.
#[derive(Default)]
pub struct Encoder {
    age_ticks_max: u64,
    bytes: Vec<u8>,
    /// By chunk, and by the cell at a view's centre.
    chunks: Cache,
    views: Cache,
    /// Encodings for views that already know some of a chunk's new units, by chunk, age and those units' slots.
    variants: FxHashMap<(u32, u16, u64), Range<usize>>,
    spans: Vec<Range<usize>>,
    pub(super) close_ups: CloseUps,
}

/// For each centre cell, a bit for each baseline age at which its view was asked for.
#[derive(Default)]
pub(super) struct AskedViews(Vec<u64>);

impl Encoder {
    pub(super) fn begin(&mut self, tick_hz: u32) {
        self.age_ticks_max = BASELINE_AGE_S_MAX * u64::from(tick_hz);
        self.bytes.clear();
        self.chunks.clear();
        self.views.clear();
        self.variants.clear();
        self.close_ups.clear();
    }

    /// Encodes the views that were asked for in the last tick.
    pub(super) fn prepare(&mut self, units: &ReplicatedUnits, AskedViews(asked_ages): &mut AskedViews) {
        asked_ages.resize(units.chunks.cells.len(), 0);
        for &centre_index in units.chunks.indexes_in_order.values() {
            for age_ticks in bits_of(std::mem::take(&mut asked_ages[centre_index as usize])) {
                self.join(units, centre_index, age_ticks as u16);
            }
        }
    }

    /// The section that brings a client from `baseline`, or any later state of the chunk, to the present.
    #[inline]
    pub(super) fn chunk(&mut self, units: &ReplicatedUnits, chunk: u32, baseline: Option<Tick>) -> &[u8] {
        let span = self.encode_chunk(units, chunk, baseline);
        self.bytes(span)
    }

    /// As [`chunk`](Self::chunk), but returns a span to pass to [`bytes`](Self::bytes) later in the tick.
    #[inline]
    pub(super) fn encode_chunk(&mut self, units: &ReplicatedUnits, chunk: u32, baseline: Option<Tick>) -> Range<usize> {
        self.chunk_span(units, chunk, self.age_ticks(units, baseline))
    }

    #[inline]
    pub(super) fn bytes(&self, span: Range<usize>) -> &[u8] {
        &self.bytes[span]
    }

    /// The sections of every chunk in view of a cell, all from one baseline.
    #[inline]
    pub(super) fn view(
        &mut self,
        units: &ReplicatedUnits,
        centre_index: u32,
        baseline: Option<Tick>,
        AskedViews(asked_ages): &mut AskedViews,
    ) -> &[u8] {
        let age_ticks = self.age_ticks(units, baseline);
        if let Some(asked) = asked_ages.get_mut(centre_index as usize) {
            *asked |= 1u64.unbounded_shl(age_ticks.into());
        }
        let span = self.views.get(centre_index, age_ticks).unwrap_or_else(|| self.join(units, centre_index, age_ticks));
        &self.bytes[span]
    }

    /// The baseline that a chunk is actually encoded from, for a client that has `baseline`.
    pub(super) fn usable(&self, units: &ReplicatedUnits, chunk: u32, baseline: Option<Tick>) -> Option<Tick> {
        units.chunks.all[chunk as usize].usable_baseline(baseline_at(units, self.age_ticks(units, baseline)))
    }

    #[inline]
    fn age_ticks(&self, units: &ReplicatedUnits, baseline: Option<Tick>) -> u16 {
        let age_ticks = baseline.map(|baseline| units.tick - baseline).filter(|&age| age <= self.age_ticks_max);
        age_ticks.map_or(WHOLE, |age| age as u16)
    }

    #[inline]
    fn chunk_span(&mut self, units: &ReplicatedUnits, index: u32, age_ticks: u16) -> Range<usize> {
        self.chunks.get(index, age_ticks).unwrap_or_else(|| {
            let span = write_chunk(units, index, age_ticks, 0, &mut self.bytes);
            self.chunks.insert(index, age_ticks, span)
        })
    }

    fn join(&mut self, units: &ReplicatedUnits, centre_index: u32, age_ticks: u16) -> Range<usize> {
        let cells = &units.chunks.cells;
        let baseline = baseline_at(units, age_ticks);
        let in_view = &cells[centre_index as usize].in_view;
        for &index in in_view.iter().flat_map(|&cell| &cells[cell as usize].parts) {
            let span = match units.chunks.all[index as usize].taken_from(in_view, baseline) {
                0 => self.chunk_span(units, index, age_ticks),
                taken => {
                    let write = || write_chunk(units, index, age_ticks, taken, &mut self.bytes);
                    self.variants.entry((index, age_ticks, taken)).or_insert_with(write).clone()
                }
            };
            self.spans.push(span);
        }
        let start = self.bytes.len();
        self.spans.drain(..).for_each(|span| self.bytes.extend_from_within(span));
        self.views.insert(centre_index, age_ticks, start..self.bytes.len())
    }
}

/// Spans of bytes, by the age of a baseline and then by an index. An empty span means not yet encoded.
#[derive(Default)]
struct Cache {
    spans: Vec<Vec<Range<u32>>>,
    used: Vec<(u32, u16)>,
}

impl Cache {
    #[inline]
    fn get(&self, index: u32, age_ticks: u16) -> Option<Range<usize>> {
        let span = self.spans.get(usize::from(age_ticks))?.get(index as usize)?;
        (!span.is_empty()).then_some(span.start as usize..span.end as usize)
    }

    fn insert(&mut self, index: u32, age_ticks: u16, span: Range<usize>) -> Range<usize> {
        *grown_to(grown_to(&mut self.spans, age_ticks.into()), index as usize) = span.start as u32..span.end as u32;
        self.used.push((index, age_ticks));
        span
    }

    fn clear(&mut self) {
        self.used.drain(..).for_each(|(index, age_ticks)| self.spans[usize::from(age_ticks)][index as usize] = 0..0);
    }
}

fn grown_to<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if items.len() <= index {
        items.resize_with(index + 1, T::default);
    }
    &mut items[index]
}

#[inline]
fn baseline_at(units: &ReplicatedUnits, age_ticks: u16) -> Option<Tick> {
    (age_ticks != WHOLE).then(|| units.tick - u64::from(age_ticks))
}

/// Returns the span that it wrote. `taken` has a bit for each slot whose new unit the client already knows.
fn write_chunk(units: &ReplicatedUnits, index: u32, age_ticks: u16, taken: u64, bytes: &mut Vec<u8>) -> Range<usize> {
    let chunk = &units.chunks.all[index as usize];
    let start = bytes.len();
    let baseline = chunk.usable_baseline(baseline_at(units, age_ticks));
    let is_new = |tick: Tick| Some(tick) > baseline;
    let content = match baseline {
        _ if !is_new(chunk.changed_at) => SectionContent::Quiet,
        Some(_) => SectionContent::Delta,
        None => SectionContent::Whole,
    };
    let cell = &units.chunks.cells[chunk.cell_index as usize];
    let mut writer = BitWriter::new(bytes);
    let part_count = if cell.is_hidden { Section::HIDDEN } else { cell.parts.len() as u16 };
    Section { cell: cell.cell, part_index: chunk.part_index, part_count, content }.write(&units.places, &mut writer);
    if content != SectionContent::Quiet {
        writer.flag(is_new(chunk.resized_at));
        if is_new(chunk.resized_at) {
            writer.bits(chunk.slots.len() as u32, SLOT_COUNT_BITS);
        }
        let changed = chunk.changed_slots(baseline);
        units.prefetch(bits_of(changed).filter_map(|place| chunk.slots[place].record), baseline.is_none());
        let mut written_count = 0;
        for place in bits_of(changed) {
            let (news, unit_baseline) = chunk.slot_news(place, baseline, taken);
            let same_count = place - std::mem::replace(&mut written_count, place + 1);
            match chunk.slots[place].record {
                Some(record) => units.write_slot(record, (same_count, news), unit_baseline, &mut writer),
                None => news.write_after(same_count, &mut writer),
            }
        }
        SlotNews::write_same(chunk.slots.len() - written_count, &mut writer);
    }
    drop(writer);
    start..bytes.len()
}
